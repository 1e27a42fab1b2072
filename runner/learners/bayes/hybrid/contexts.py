"""Local models that hold in a context: how often each class has ``x < 3`` among the rows with ``u < 1 and v = a``.

The contexts are the nodes of random trees. A node's test on an attribute is a local model of that attribute, given the
tests above it.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from runner.datasets.table import Table
from runner.kernels import inner, kernel
from runner.learners.bayes.hybrid.rows import Rows
from runner.resampling.java_random import JavaRandom, next_double

N_TREES = 40
_MOST_NODES = 4096
_PRIOR_STRENGTH = 1.0
_MISSING = -2.0
"""Below every scaled number and every nominal code."""
_ROWS_PER_CANDIDATE = 30
_MOST_CANDIDATES = 8
_MOST_JUDGES = 128
"""The most rows on which a node compares its candidate tests."""
_MOST_DRAWS = 30
_MOST_LOOKS = 8


class Tree(NamedTuple):
    """Node 0 is the root. Rows that pass a node's test go to its first child, the others to the node after that."""

    attributes: np.ndarray
    cuts: np.ndarray
    """A numeric value passes if it is below the cut, and a nominal one if it equals it."""
    children: np.ndarray
    """The first child, or 0 in a leaf."""
    counts: np.ndarray
    """Nodes × classes."""


@dataclass
class Contexts:
    """The trees, which the classes share, with each class's counts."""

    trees: list[Tree]
    nominal: np.ndarray
    fill: np.ndarray
    """What stands for a missing value: a value of its own or, if there was none in training, a usual value."""
    names = ("contexts",)

    @classmethod
    def fit(cls, table: Table, relevance: np.ndarray) -> Self:
        """Grow trees that draw relevant attributes more often."""
        nominal, fill = table.cards > 0, np.where(np.isnan(table.X).any(axis=0), _MISSING, 0.0)
        for j in np.flatnonzero(nominal & (fill == 0)):
            fill[j] = np.bincount(table.X[:, j].astype(np.int64), table.weights).argmax()
        columns = np.where(np.isnan(table.X), fill, table.X).T.copy()
        chances = np.maximum(relevance, 0)
        chances = np.cumsum(chances + 0.1 * chances.mean() + 1e-9)
        urn = np.searchsorted(chances, np.linspace(0, chances[-1], 100 * len(chances), endpoint=False), "right")
        size, random, trees = min(2 * len(table), _MOST_NODES), JavaRandom(1), []
        for _ in range(N_TREES):
            counts = np.zeros((size, table.n_classes))
            counts[0] = np.bincount(table.y, table.weights, table.n_classes)
            tree = Tree(np.zeros(size, np.int32), np.zeros(size), np.zeros(size, np.int32), counts)
            work = np.arange(len(table)), np.zeros((size, 2), np.int64), np.zeros((2, table.n_classes))
            n_nodes = _grow(tree, columns, table.y, table.weights, nominal, urn, random.state, *work)
            trees.append(Tree._make(array[:n_nodes].copy() for array in tree))
        return cls(trees, nominal, fill)

    def log_probabilities(self, rows: Rows) -> np.ndarray:
        """1 × classes × rows × attributes: the mean over the trees, relative to all classes together."""
        X = np.where(np.isnan(rows.X), self.fill, rows.X)
        ratios = np.ones((*X.shape, self.trees[0].counts.shape[1]))
        for tree in self.trees:
            _multiply_ratios(tree, tree.counts.sum(axis=1), X, rows.y, rows.left_out, self.nominal, ratios)
        return (np.log(ratios.clip(1e-300, 1e300)) / len(self.trees)).transpose(2, 0, 1)[None]

    def links(self, code: int) -> list[tuple[int, int]]:
        """None are listed, as nearly every attribute is in some context of every other."""
        return []


@inner
def _side(value: float, cut: float, nominal: bool) -> int:
    return int(value != cut if nominal else value >= cut)


@inner
def _draw(state: np.ndarray, bound: int) -> int:
    return int(next_double(state) * bound)


@kernel(error_model="numpy")
def _grow(
    tree: Tree,
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    nominal: np.ndarray,
    urn: np.ndarray,
    state: np.ndarray,
    rows: np.ndarray,
    spans: np.ndarray,
    sides: np.ndarray,
) -> int:
    """Fill a tree level by level, and return its number of nodes. ``rows``, ``spans`` and ``sides`` are for work.

    A test separates two random rows of the node. A large node takes the best of several by Gini's index. A small one
    does not look at the classes, because leaving a row out of the counts cannot undo its part in such a choice.
    """
    attributes, cuts, children, counts = tree
    n_classes, n_nodes, node = counts.shape[1], 1, -1
    spans[0, 1] = len(rows)
    while node + 1 < n_nodes and n_nodes + 2 <= len(cuts):
        node += 1
        start, size = spans[node, 0], spans[node, 1] - spans[node, 0]
        total, n_present = 0.0, 0
        for code in range(n_classes):
            total += counts[node, code]
            n_present += counts[node, code] > 0
        if total <= 2 or n_present < 2:
            continue

        wanted, found, best = min(1 + int(total / _ROWS_PER_CANDIDATE), _MOST_CANDIDATES), 0, -1.0
        for _ in range(_MOST_DRAWS):
            j = urn[_draw(state, len(urn))]
            cut = other = columns[j, rows[start + _draw(state, size)]]
            for _ in range(_MOST_LOOKS):
                other = columns[j, rows[start + _draw(state, size)]]
                if other != cut:
                    break
            if other == cut:
                continue
            if not nominal[j]:
                between = cut + (other - cut) * next_double(state)
                cut = between if between > min(cut, other) else max(cut, other)
            purity = 0.0
            if wanted > 1:
                for i in range(start, start + size, 1 + size // _MOST_JUDGES):
                    sides[_side(columns[j, rows[i]], cut, nominal[j]), y[rows[i]]] += weights[rows[i]]
                for side in range(2):
                    squares, weight = 0.0, 1e-9
                    for code in range(n_classes):
                        squares += sides[side, code] * sides[side, code]
                        weight += sides[side, code]
                        sides[side, code] = 0
                    purity += squares / weight
            if purity > best:
                best, attributes[node], cuts[node] = purity, j, cut
            found += 1
            if found == wanted:
                break
        if not found:
            continue

        j, middle = attributes[node], start
        for i in range(start, start + size):
            row = rows[i]
            side = _side(columns[j, row], cuts[node], nominal[j])
            counts[n_nodes + side, y[row]] += weights[row]
            rows[i], rows[middle] = rows[middle], row
            middle += 1 - side
        children[node] = n_nodes
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, start + size
        n_nodes += 2
    return n_nodes


@kernel(error_model="numpy")
def _multiply_ratios(
    tree: Tree,
    totals: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    left_out: np.ndarray,
    nominal: np.ndarray,
    ratios: np.ndarray,
) -> None:
    """Multiply ``ratios[row, attribute, class]`` by P(side | node, class) / P(side | node), along each row's path."""
    attributes, cuts, children, counts = tree
    for row in range(len(X)):
        node = 0
        while children[node]:
            j = attributes[node]
            child = children[node] + _side(X[row, j], cuts[node], nominal[j])
            if totals[child] - left_out[row] < 1e-9:
                break  # Without this row, the node would not have this test.
            inverse_share = (totals[node] - left_out[row]) / (totals[child] - left_out[row])
            for code in range(counts.shape[1]):
                own = left_out[row] if code == y[row] else 0.0
                above = (counts[child, code] - own) * inverse_share + _PRIOR_STRENGTH
                ratios[row, j, code] *= above / (counts[node, code] - own + _PRIOR_STRENGTH)
            node = child
