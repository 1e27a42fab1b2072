"""Bayesian networks fitted by BDeu to many sets of rows of one table.

A network is an array of bitsets, one per node: its parents.
"""

import numpy as np

from runner.kernels import kernel
from runner.networks.bdeu.climb import fit_networks, new_climb
from runner.networks.bdeu.counts import (
    SCALE,
    DistinctRows,
    Workspace,
    find_distinct_rows,
    load_rows,
    new_workspace,
    score_neighbours,
)
from runner.networks.bitsets import pack


class NetworkFitter:
    """Fits networks to sets of rows of a rows × variables table of codes. Each thread needs its own.

    A fit depends on its seed and on which values the rows hold, and on nothing else. With ``isolate_constant``, a
    variable that is constant in the rows gets no arcs: they cannot show a dependence, although BDeu's prior pays a
    little for one.
    Each of ``restarts`` drops the arcs of two random nodes from the best network so far, and climbs again.

    >>> codes = np.array([[0, 0, 0], [1, 1, 0], [0, 0, 1], [1, 1, 1]] * 10)
    >>> fitter = NetworkFitter(codes, [2, 2, 2])
    >>> networks, scores = fitter.fit(fitter.all_rows, np.array([1], np.uint64))
    >>> int(np.bitwise_count(networks).sum())
    1
    """

    def __init__(
        self, codes: np.ndarray, cards: np.ndarray, restarts: int = 0, *, isolate_constant: bool = True
    ) -> None:
        self.restarts = restarts
        self.distinct = find_distinct_rows(codes, cards)
        self.all_rows = pack(np.ones((1, len(codes)), bool))
        self._workspace = new_workspace(self.distinct, len(codes), isolate_constant)
        self._climb = new_climb(len(cards))

    def fit(self, row_sets: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network and its score for each bitset of rows (first axis) and each uint64 seed (second axis)."""
        networks = np.zeros((len(row_sets), len(seeds), *self._climb.parents.shape), np.uint64)
        scores = np.empty(networks.shape[:2])
        fit_networks(self.distinct, self._workspace, self._climb, row_sets, seeds, self.restarts, networks, scores)
        return networks, scores

    def local_scores(self, rows: np.ndarray, network: np.ndarray) -> np.ndarray:
        """Each node's BDeu score, in nats, on a bitset of rows. The network's score is their sum."""
        sets = np.concatenate([network | pack(np.eye(len(network), dtype=bool)), network])
        scores = np.empty((len(sets), len(network) + 1), np.int64)
        _score_sets(self.distinct, self._workspace, rows, sets, scores)
        return (scores[: len(network), -1] - scores[len(network) :, -1]) / SCALE


@kernel(error_model="numpy")
def _score_sets(
    distinct: DistinctRows, workspace: Workspace, rows: np.ndarray, sets: np.ndarray, scores: np.ndarray
) -> None:
    n_present, _ = load_rows(distinct, rows, workspace)
    for i in range(len(sets)):
        score_neighbours(distinct, workspace, n_present, sets[i], scores[i])
