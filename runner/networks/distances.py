"""Distances between the structures of networks on the same nodes: the share of pairs of nodes on which they differ."""

import numpy as np

from runner.kernels import kernel
from runner.networks.bitsets import popcount
from runner.networks.graphs import essential_graphs, skeletons_and_moral_graphs


def edit_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """For each of these networks and each of those, the share of pairs that differ in the skeleton or the moral graph.

    Duivesteijn et al. (2010), section III-C. A chain and a collider differ in the marriage of the collider's parents:

    >>> from runner.networks.graphs import from_arcs
    >>> chain, collider = from_arcs([(0, 1), (1, 2)], 3), from_arcs([(0, 1), (2, 1)], 3)
    >>> edit_distances(np.array([chain]), np.array([chain, collider])).round(3).tolist()
    [[0.0, 0.333]]
    """
    return _differing_pairs(skeletons_and_moral_graphs(these), skeletons_and_moral_graphs(those))


def essential_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The same for essential graphs, in which a pair is unjoined, undirected, or directed one way or the other."""
    return _differing_pairs(essential_graphs(these), essential_graphs(those))


@kernel(error_model="numpy")
def _differing_pairs(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    n_nodes, half = these.shape[2], these.shape[2] * these.shape[3]
    a, b = these.reshape(len(these), 2, half), those.reshape(len(those), 2, half)
    shares = np.zeros((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            ends = 0  # A differing pair shows at both of its nodes.
            for w in range(half):
                ends += popcount((a[i, 0, w] ^ b[j, 0, w]) | (a[i, 1, w] ^ b[j, 1, w]))
            shares[i, j] = ends / (n_nodes * (n_nodes - 1))
    return shares
