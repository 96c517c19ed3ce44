"""The likely wiring of each room."""

from collections import defaultdict
from dataclasses import dataclass, field

import networkx as nx

from edge.cables.graph import zone_graph
from edge.cables.tree import short_tree
from edge.cables.zones import Spot, Zones
from edge.review.building import Building, ReviewedRoom
from edge.review.footing import Footing, footings

WARNING = "Cable routes are an ESTIMATE, not a measurement. Never take them to show a safe place to drill."


@dataclass
class Routes:
    runs: defaultdict[str, list[tuple[Spot, Spot]]] = field(default_factory=lambda: defaultdict(list))
    """By the name of their wall."""
    length_mm: int = 0
    trees: int = 0
    """More than one where no zone leads from some devices to the others."""
    unreached: int = 0
    """Devices in an opening, or on a wall whose heights are unknown."""

    @property
    def summary(self) -> str:
        left_out = f"; devices left out: {self.unreached}" if self.unreached else ""
        parts = f" in {self.trees} parts that no zone joins" if self.trees > 1 else ""
        return f"Estimated cable: {self.length_mm / 1000:.1f} m{parts}{left_out}"


@dataclass(frozen=True)
class Wiring:
    zones: Zones
    rooms: dict[ReviewedRoom, Routes]

    @property
    def length_m(self) -> float:
        return sum(routes.length_mm for routes in self.rooms.values()) / 1000

    @property
    def notes(self) -> list[str]:
        total = f"Estimated cable: {self.length_m:.1f} m in the zones of {self.zones.name}"
        return [WARNING, f"{total}, without the supply to each room."]


def estimate_wiring(building: Building, zones: Zones) -> Wiring:
    return Wiring(zones, {room: room_routes(walls, zones) for room, walls in footings(building).items()})


def room_routes(walls: list[Footing], zones: Zones) -> Routes:
    """One tree for each stretch of walls that a cable can follow."""
    graph, devices = zone_graph(walls, zones)
    routes = Routes(unreached=sum(device not in graph for device in devices))
    wanted = set(devices)
    for nodes in nx.connected_components(graph):
        routes.trees += not wanted.isdisjoint(nodes)
        part = nx.Graph(graph.edges(sorted(nodes), data=True))
        for start, end in short_tree(part, sorted(nodes & wanted)):
            routes.length_mm += graph.edges[start, end]["weight"]
            if start.wall == end.wall:
                routes.runs[start.wall].append((start[1:], end[1:]))
    return routes
