"""Every way that a cable could take round one room."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from edge.cables.zones import Line, Spot, Zones, lines_of
from edge.review.building import Area, ReviewedWall
from edge.review.footing import Footing, corners


class Node(NamedTuple):
    wall: str
    along_mm: int
    height_mm: int


def zone_graph(walls: list[Footing], zones: Zones) -> tuple["nx.Graph[Node]", list[Node]]:
    """Weighted in millimetres, and each device's node. A device that no cable can reach is not in it."""
    graph: nx.Graph[Node] = nx.Graph()
    devices = []
    for wall in (footing.wall for footing in walls):
        spots = [(round(device.along_mm), round(wall.level_mm(device))) for device in wall.devices]
        devices += [Node(wall.name, *spot) for spot in spots]
        if wall.wall.bottom_mm is not None:
            for start, end in _stretches(wall, spots, zones):
                length_mm = end[0] - start[0] + end[1] - start[1]
                graph.add_edge(Node(wall.name, *start), Node(wall.name, *end), weight=length_mm)
    for first, second, gap_mm in corners(walls):
        before, after = zones.levels_mm(first.wall), zones.levels_mm(second.wall)
        for key in sorted(before.keys() & after.keys()):
            ending = Node(first.wall.name, round(first.wall.width_mm), before[key])
            beginning = Node(second.wall.name, 0, after[key])
            if ending in graph and beginning in graph:
                graph.add_edge(ending, beginning, weight=round(gap_mm) + abs(before[key] - after[key]))
    return graph, devices


def _stretches(wall: ReviewedWall, spots: list[Spot], zones: Zones) -> Iterator[tuple[Spot, Spot]]:
    """The lines, cut wherever they meet each other or a device, less the parts in an opening."""
    lines, openings = list(lines_of(wall, spots, zones)), wall.openings
    cuts: defaultdict[tuple[bool, int], set[int]] = defaultdict(set)
    for along_mm, height_mm in spots:
        cuts[True, along_mm].add(height_mm)
        cuts[False, height_mm].add(along_mm)
    for line in lines:
        cuts[line.upright, line.at_mm] |= {line.start_mm, line.end_mm}
        cuts[line.upright, line.at_mm] |= {other.at_mm for other in lines if _crosses(other, line)}
    for line in lines:
        stops = sorted(mm for mm in cuts[line.upright, line.at_mm] if line.start_mm <= mm <= line.end_mm)
        for start, end in pairwise(map(line.spot, stops)):
            if not any(_enters(start, end, opening) for opening in openings):
                yield start, end


def _crosses(other: Line, line: Line) -> bool:
    return other.upright != line.upright and other.start_mm <= line.at_mm <= other.end_mm


def _enters(start: Spot, end: Spot, opening: Area) -> bool:
    # Nothing runs under a door, even where the scan shows a threshold.
    low_mm = min(opening.low_mm, 0) if opening.kind == "door" else opening.low_mm
    across = end[0] >= opening.left_mm and start[0] <= opening.right_mm
    return across and end[1] >= low_mm and start[1] <= opening.high_mm
