"""The conditional probability tables of a network, holding only the configurations that occur.

Each attribute has a trie: a level for each parent's value, then one for its own. All tries share one hash table,
whose places are the nodes, so no number of parents or values can overflow an index.
"""

from typing import NamedTuple

import numpy as np

from runner.kernels import kernel

_FREE = -1
_FIBONACCI = np.uint64(0x9E3779B97F4A7C15)


class Tables(NamedTuple):
    """The weight of the training rows under each node."""

    paths: np.ndarray
    """Attribute j's parents, then j itself, are ``paths[starts[j]:starts[j + 1]]``."""
    starts: np.ndarray
    keys: np.ndarray
    """A node's parent node and value. Attribute j's root is node ``len(keys) + j``."""
    counts: np.ndarray
    cards: np.ndarray
    total: float

    def parents(self) -> list[list[int]]:
        """Each attribute's parents, in ascending order."""
        paths, starts = self.paths.tolist(), self.starts.tolist()
        return [paths[starts[j] : starts[j + 1] - 1] for j in range(len(self.cards))]

    def look_up(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows × attributes, twice: the training weight with the row's parents and value, and with its parents."""
        joint, given = np.zeros(X.shape), np.zeros(X.shape)
        _look_up(self.paths, self.starts, self.keys, self.counts, self.total, X, joint, given)
        return joint, given

    def log_probabilities(self, X: np.ndarray, smoothing: float = 1.0) -> np.ndarray:
        """Rows × attributes: log P(value | parents), with ``smoothing`` added to the count of each declared value."""
        joint, given = self.look_up(X)
        return np.log((joint + smoothing) / (given + smoothing * self.cards))


def count_tables(X: np.ndarray, cards: np.ndarray, weights: np.ndarray, graph: np.ndarray | None = None) -> Tables:
    """Count int32 rows for ``graph[child, parent]``, which may have cycles. Without a graph, the marginals.

    >>> X = np.array([[0, 0], [0, 1], [0, 1], [1, 1]], np.int32)
    >>> tables = count_tables(X, np.array([2, 2]), np.ones(4), np.array([[False, False], [True, False]]))
    >>> np.exp(tables.log_probabilities(X[:1])).round(2).tolist()
    [[0.67, 0.4]]
    """
    n_attributes = len(cards)
    children, parents = np.nonzero(graph) if graph is not None else (np.empty(0, np.int64),) * 2
    owners = np.concatenate([children, np.arange(n_attributes)])
    order = np.argsort(owners, kind="stable")
    paths = np.concatenate([parents, np.arange(n_attributes)])[order]
    starts = np.searchsorted(owners[order], np.arange(n_attributes + 1))
    keys, counts = _count(paths, starts, cards, X, weights)
    return Tables(paths, starts, keys, counts, cards, float(weights.sum()))


@kernel(inline="always")
def _find(keys: np.ndarray, key: np.int64) -> int:
    """The place that holds the key, or the free one where it belongs."""
    mask = len(keys) - 1
    place = np.int64((np.uint64(key) * _FIBONACCI) >> np.uint64(32)) & mask
    while keys[place] != key and keys[place] != _FREE:
        place = (place + 1) & mask
    return int(place)


@kernel
def _count(
    paths: np.ndarray, starts: np.ndarray, cards: np.ndarray, X: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    most_nodes = 0
    for attribute in range(len(cards)):
        on_level = 1
        for level in range(starts[attribute], starts[attribute + 1]):
            on_level = min(on_level * cards[paths[level]], len(X))
            most_nodes += on_level
    size = 2
    while size < 1.5 * most_nodes + 1:
        size *= 2
    keys, counts = np.full(size, _FREE, np.int64), np.zeros(size)
    for row in range(len(X)):
        for attribute in range(len(cards)):
            node = size + attribute
            for level in range(starts[attribute], starts[attribute + 1]):
                key = (np.int64(X[row, paths[level]]) << 32) + node
                node = _find(keys, key)
                keys[node] = key
                counts[node] += weights[row]
    return keys, counts


@kernel
def _look_up(
    paths: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    counts: np.ndarray,
    total: float,
    X: np.ndarray,
    joint: np.ndarray,
    given: np.ndarray,
) -> None:
    for row in range(len(X)):
        for attribute in range(len(starts) - 1):
            node, above, count = len(keys) + attribute, 0.0, total
            for level in range(starts[attribute], starts[attribute + 1]):
                above = count
                if count == 0:
                    break
                node = _find(keys, (np.int64(X[row, paths[level]]) << 32) + node)
                count = counts[node]
            joint[row, attribute], given[row, attribute] = count, above
