"""Skeletons, moral graphs and essential graphs of many networks at once.

A network is nodes × words bitsets of parents, and each function takes an array of networks.
"""

import numpy as np

from runner.kernels import inner, kernel
from runner.networks.bitsets import ONE, bit, lowest_bit, pack


def from_arcs(arcs: list[tuple[int, int]], n_nodes: int) -> np.ndarray:
    """The network with these (parent, child) arcs."""
    is_parent = np.zeros((n_nodes, n_nodes), bool)
    for parent, child in arcs:
        is_parent[child, parent] = True
    return pack(is_parent)


@inner
def _add_transposed(graph: np.ndarray, into: np.ndarray) -> None:
    for v in range(len(graph)):
        for w in range(graph.shape[1]):
            word = graph[v, w]
            while word:
                into[64 * w + lowest_bit(word), v >> 6] |= bit(v)
                word &= word - ONE


@kernel(error_model="numpy")
def skeletons_and_moral_graphs(networks: np.ndarray) -> np.ndarray:
    """For each network, each node's neighbours in the skeleton (``[:, 0]``) and in the moral graph (``[:, 1]``)."""
    count, n_nodes, words = networks.shape
    graphs = np.zeros((count, 2, n_nodes, words), np.uint64)
    for i in range(count):
        parents, skeleton, moral = networks[i], graphs[i, 0], graphs[i, 1]
        for v in range(n_nodes):
            for w in range(words):
                word = parents[v, w]
                while word:
                    u = 64 * w + lowest_bit(word)
                    word &= word - ONE
                    skeleton[u, v >> 6] |= bit(v)
                    for x in range(words):
                        moral[u, x] |= parents[v, x]
        for v in range(n_nodes):
            for w in range(words):
                skeleton[v, w] |= parents[v, w]
                moral[v, w] |= skeleton[v, w]
            moral[v, v >> 6] &= ~bit(v)
    return graphs


@inner
def sort_topologically(parents: np.ndarray, order: np.ndarray, placed: np.ndarray) -> None:
    """Fill ``order`` with the nodes, parents first. ``placed`` is a bitset to work in."""
    for w in range(len(placed)):
        placed[w] = 0
    n_placed, before = 0, -1
    while n_placed < len(parents):
        if n_placed == before:
            raise ValueError("the network has a cycle")
        before = n_placed
        for v in range(len(parents)):
            waiting = placed[v >> 6] & bit(v)
            for w in range(len(placed)):
                waiting |= parents[v, w] & ~placed[w]
            if not waiting:
                order[n_placed] = v
                n_placed += 1
                placed[v >> 6] |= bit(v)


@kernel(error_model="numpy")
def essential_graphs(networks: np.ndarray) -> np.ndarray:
    """For each network, the nodes that are a node's parent (``[:, 0]``) or child (``[:, 1]``) in some equivalent one.

    An undirected edge of the essential graph is in both. Chickering's (1995) labelling: let x be the latest parent of
    y. All arcs into y are compelled if y has another parent that x lacks, or x has a compelled parent that y lacks;
    otherwise y's compelled parents are x's.
    """
    count, n_nodes, words = networks.shape
    graphs = np.zeros((count, 2, n_nodes, words), np.uint64)
    order, placed = np.zeros(n_nodes, np.int64), np.zeros(words, np.uint64)
    compelled, reversible = np.zeros((n_nodes, words), np.uint64), np.zeros((n_nodes, words), np.uint64)
    for i in range(count):
        parents = networks[i]
        sort_topologically(parents, order, placed)
        for position in range(n_nodes):
            y, earlier = order[position], position - 1
            while earlier >= 0 and not parents[y, order[earlier] >> 6] & bit(order[earlier]):
                earlier -= 1
            x = order[max(earlier, 0)]
            forced = np.uint64(earlier < 0)
            for w in range(words):
                others = parents[y, w] & ~(bit(x) if w == x >> 6 else np.uint64(0))
                forced |= (others & ~parents[x, w]) | (compelled[x, w] & ~parents[y, w])
            for w in range(words):
                compelled[y, w] = parents[y, w] if forced else compelled[x, w]
                reversible[y, w] = parents[y, w] & ~compelled[y, w]
                graphs[i, 0, y, w] = parents[y, w]
        _add_transposed(reversible, graphs[i, 0])
        _add_transposed(graphs[i, 0], graphs[i, 1])
    return graphs
