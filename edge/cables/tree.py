"""A short tree that joins given nodes of a graph.

networkx's own Steiner trees may be twice as long as the shortest. This one is exact for a few terminals
(Dreyfus and Wagner), and for more grows a tree from several of them (Takahashi and Matsuyama).
"""

from collections.abc import Iterator
from typing import TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from edge.cables.graph import Node

Edge: TypeAlias = tuple[Node, Node]

MAX_EXACT_TERMINALS = 8
MAX_EXACT_NODES = 300
MAX_STARTS = 12


def short_tree(graph: "nx.Graph[Node]", terminals: list[Node]) -> list[Edge]:
    """`graph` is connected, and the terminals differ."""
    if len(terminals) < 2:
        return []
    exact = len(terminals) <= MAX_EXACT_TERMINALS and len(graph) <= MAX_EXACT_NODES
    edges = _shortest(graph, terminals) if exact else _grown(graph, terminals)
    return sorted({(min(edge), max(edge)) for edge in edges})


def _shortest(graph: "nx.Graph[Node]", terminals: list[Node]) -> Iterator[Edge]:
    nodes = list(graph)
    apart: NDArray[np.float64] = nx.floyd_warshall_numpy(graph, nodes)
    root, *others = map(nodes.index, terminals)
    # Row s of `cost` is the length of the shortest tree that joins the subset s of `others` to each node.
    cost = np.zeros((1 << len(others), len(nodes)))
    fork, part = np.zeros((2, *cost.shape), int)
    for subset in range(1, len(cost)):
        parts = np.flatnonzero(np.arange(subset) & ~subset == 0)[1:]
        if len(parts):
            forked = cost[parts] + cost[subset ^ parts]
            part[subset] = parts[forked.argmin(axis=0)]
            fork[subset] = (apart + forked.min(axis=0)).argmin(axis=1)
            cost[subset] = apart[np.arange(len(nodes)), fork[subset]] + forked.min(axis=0)[fork[subset]]
        else:
            fork[subset] = others[subset.bit_length() - 1]
            cost[subset] = apart[fork[subset, 0]]
    waiting = [(len(cost) - 1, root)]
    while waiting:
        subset, node = waiting.pop()
        junction = fork[subset, node]
        yield from nx.utils.pairwise(nx.dijkstra_path(graph, nodes[node], nodes[junction]))
        if half := part[subset, junction]:
            waiting += [(half, junction), (subset ^ half, junction)]


def _grown(graph: "nx.Graph[Node]", terminals: list[Node]) -> list[Edge]:
    searches = {terminal: nx.dijkstra_predecessor_and_distance(graph, terminal) for terminal in terminals}

    def grow(start: Node) -> list[Edge]:
        """Attach the nearest terminal to the tree, again and again."""
        nearest = {terminal: (searches[terminal][1][start], start) for terminal in terminals}
        edges = []
        while nearest:
            terminal = min(nearest, key=nearest.__getitem__)
            path = [nearest.pop(terminal)[1]]
            while path[-1] != terminal:
                path.append(searches[terminal][0][path[-1]][0])
            edges += nx.utils.pairwise(path)
            for other, best in nearest.items():
                nearest[other] = min(best, *((searches[other][1][node], node) for node in path))
        return edges

    trees = map(grow, terminals[:: -(-len(terminals) // MAX_STARTS)])
    return min(trees, key=lambda edges: sum(graph.edges[edge]["weight"] for edge in edges))
