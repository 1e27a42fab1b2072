"""Hellinger distances between the distributions of networks, with BDeu's posterior means as their parameters.

The distance is √(1 − Σ √(P(x) Q(x))), over the joint states x. Up to `POINTS` states the sum is exact. Beyond that it
is estimated from `POINTS` fixed draws from the reference networks, with a standard error of about 0.01.
"""

import math

import numpy as np

from runner.kernels import kernel
from runner.networks.bdeu.counts import DistinctRows, assign_cells, cell_memory, count_rows, list_members
from runner.networks.bitsets import bit, unpack
from runner.networks.graphs import sort_topologically

POINTS = 4096


class Hellinger:
    """Distances to some reference networks, which were fitted to all the rows of ``codes``."""

    def __init__(
        self, codes: np.ndarray, distinct: DistinctRows, all_rows: np.ndarray, references: np.ndarray, seed: int
    ) -> None:
        self._distinct = distinct
        cards = distinct.cards.tolist()
        exact = math.prod(cards) <= POINTS
        if exact:
            points = np.indices(cards, np.uint8).reshape(len(cards), -1)
        else:
            random, each = np.random.default_rng(seed), -(-POINTS // len(references))
            ordered = codes[np.lexsort(codes.T)]
            draws = [_sample(ordered, distinct.cards, network, each, random) for network in references]
            points, times_drawn = np.unique(np.concatenate(draws).T, axis=1, return_counts=True)
        self._codes, cell, numbers = cell_memory(np.concatenate([distinct.codes, points], axis=1), distinct.cards)
        self._n_points, self._n_cells, self._n_numbers = points.shape[1], len(cell), len(numbers)

        logs = self._log_probabilities(all_rows, references)
        self._scale = logs.max(axis=0)  # Probabilities of wide rows would underflow.
        reference = np.exp(logs - self._scale)
        weights = np.exp(self._scale) if exact else times_drawn / reference.sum(axis=0)
        self._roots = np.sqrt(reference) * weights / (reference * weights).sum(axis=1, keepdims=True)

    def distances(self, row_sets: np.ndarray, networks: np.ndarray) -> np.ndarray:
        """Row sets × their networks × references."""
        overlap = np.zeros((*networks.shape[:2], len(self._roots)))
        for i, rows in enumerate(row_sets):
            logs = self._log_probabilities(rows, networks[i])
            overlap[i] = np.einsum("np,rp->nr", np.exp((logs - self._scale) / 2), self._roots)
        return np.sqrt(np.clip(1 - overlap, 0, 1))

    def _log_probabilities(self, rows: np.ndarray, networks: np.ndarray) -> np.ndarray:
        logs = np.zeros((len(networks), self._n_points))
        cell, numbers = np.empty(self._n_cells, np.uint32), np.empty(self._n_numbers, np.uint32)
        _add_logs(self._distinct, rows, networks, self._codes, cell, numbers, logs)
        return logs


def _sample(
    codes: np.ndarray, cards: np.ndarray, network: np.ndarray, n: int, random: np.random.Generator
) -> np.ndarray:
    """Draw rows from a network, parents first.

    The posterior mean is an urn: a draw copies the value of a row with the same parents or, with the prior's weight,
    is uniform.
    """
    drawn = np.zeros((n, len(cards)), np.uint8)
    is_parent = unpack(network, len(cards))
    for v in _order(network):
        parents = np.flatnonzero(is_parent[v])
        cell = np.zeros(len(codes) + n, np.int64)
        for u in parents:
            cell = np.unique(cell * cards[u] + np.concatenate([codes[:, u], drawn[:, u]]), return_inverse=True)[1]
        by_cell = np.argsort(cell[: len(codes)], kind="stable")
        start, end = (np.searchsorted(cell[by_cell], cell[len(codes) :], side) for side in ("left", "right"))
        pick = start + random.random(n) * (end - start + 1 / np.prod(cards[parents], dtype=float))
        copied = codes[by_cell[np.minimum(pick.astype(np.int64), len(codes) - 1)], v]
        drawn[:, v] = np.where(pick < end, copied, random.integers(cards[v], size=n))
    return drawn


@kernel(error_model="numpy")
def _order(network: np.ndarray) -> np.ndarray:
    order = np.zeros(len(network), np.int64)
    sort_topologically(network, order, np.zeros(network.shape[1], np.uint64))
    return order


@kernel(error_model="numpy")
def _add_logs(
    distinct: DistinctRows,
    rows: np.ndarray,
    networks: np.ndarray,
    codes: np.ndarray,
    cell: np.ndarray,
    numbers: np.ndarray,
    logs: np.ndarray,
) -> None:
    """Add each point's log-probability under each network. ``codes`` holds the distinct rows, then the points."""
    cards, n_distinct, n_points = distinct.cards, distinct.codes.shape[1], logs.shape[1]
    weights, members = np.zeros(n_distinct, np.uint32), np.zeros(len(cards), np.uint32)
    bitset, mass = np.zeros(networks.shape[2], np.uint64), np.empty(len(numbers))
    count_rows(distinct, rows, weights)
    for k in range(len(networks)):
        for v in range(len(cards)):
            for w in range(len(bitset)):
                bitset[w] = networks[k, v, w]
            for sign in (-1, 1):  # P(v | parents) is the mass of both over the mass of the parents.
                inside = members[: list_members(bitset, members)]
                size = assign_cells(inside, -1, cards, codes, n_distinct + n_points, cell, numbers)
                prior = 1.0
                for u in inside:
                    prior /= cards[u]
                for c in range(size):
                    mass[c] = 0
                for p in range(n_distinct):
                    mass[cell[p]] += weights[p]
                for c in range(size):
                    mass[c] = sign * math.log(mass[c] + prior)
                for p in range(n_points):
                    logs[k, p] += mass[cell[np.uint64(n_distinct + p)]]
                bitset[v >> 6] |= bit(v)
