"""Random rooms, and their exact shortest tree by a method that shares nothing with the product's."""

from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from edge.cables.graph import zone_graph
from edge.cables.zones import Zones
from edge.review.building import Area, Building, ReviewedRoom, ReviewedWall, Storey
from edge.review.footing import footings
from edge.review.matching import entries_of
from protocol.status import WallStatus
from tests.handover.surveys import found, room_walls


def room_of(devices, openings, **changes):
    """From the detections and the openings of each of four walls."""
    walls = [
        ReviewedWall(
            WallStatus(wall, finished=True), "Room", "Storey", list(entries_of(wall, own, [])), areas
        )
        for wall, own, areas in zip(
            (replace(w, **changes) for w in room_walls()), devices, openings, strict=True
        )
    ]
    (placed,) = footings(Building("", [Storey("", [ReviewedRoom("Room", walls)])])).values()
    return placed


def random_room(seed, count):
    rng = np.random.default_rng(seed)
    kinds = [("door", 0, 2050), ("door", 0, 2250), ("window", 900, 2100), ("window", 250, 2000)]
    openings = [
        [Area(kind, left, low, left + 900, high)] * (rng.random() < 0.7)
        for (kind, low, high), left in zip(
            rng.permutation(np.array(kinds, object)), rng.integers(200, 1900, 4), strict=True
        )
    ]
    devices = [[], [], [], []]
    while sum(map(len, devices)) < count:
        wall, along = rng.integers(4), int(rng.integers(60, 2940))
        if not any(area.left_mm - 40 < along < area.right_mm + 40 for area in openings[wall]):
            devices[wall].append(
                found("socket", along, int(rng.choice([300, 1050, 1150, rng.integers(100, 2400)])))
            )
    return room_of(devices, openings)


def shortest_mm(walls):
    """An integer programme: a unit flows from the first device to each other, along arcs paid for."""
    graph, devices = zone_graph(walls, Zones())
    arcs, (root, *others) = graph.to_directed(), sorted(set(devices))
    balance = nx.incidence_matrix(arcs, oriented=True)
    lengths = np.array([length for *_, length in arcs.edges(data="weight")])
    demands = [(node == other) - (node == root) for other, node in product(others, arcs)]
    flows = len(others) * len(lengths)
    result = linprog(
        np.concatenate([lengths, np.zeros(flows)]),
        A_ub=sparse.hstack([-sparse.vstack([sparse.eye(len(lengths))] * len(others)), sparse.eye(flows)]),
        b_ub=np.zeros(flows),
        A_eq=sparse.hstack(
            [sparse.csr_array((len(demands), len(lengths))), sparse.block_diag([balance] * len(others))]
        ),
        b_eq=demands,
        integrality=np.arange(len(lengths) + flows) < len(lengths),
    )
    return round(result.fun)
