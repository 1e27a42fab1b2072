"""Nearest neighbours with Weka's distance for mixed and missing values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from runner.datasets.table import Table
from runner.kernels import kernel
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options, read_part
from runner.schemes.words import join_options

BLOCK = 512
"""Training rows compared at a time: their distances stay in the processor's first cache."""


@dataclass
class KNNModel(Model):
    numeric: np.ndarray
    low: np.ndarray
    high: np.ndarray
    blocks: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def apply(self, X: np.ndarray) -> Output:
        votes = np.full((len(X), len(self.header.classes)), 1 / max(len(self.y), 1))
        k, inverse = min(self.learner.k, max(len(self.y), 1)), self.learner.weighting == "inverse"
        # Copies, because a model that joblib has mapped from disk is read-only.
        blocks, numeric, y, weights = (
            np.require(array, requirements="W") for array in (self.blocks, self.numeric, self.y, self.weights)
        )
        _vote(blocks, numeric, y, weights, _scale(X, numeric, self.low, self.high), k, inverse, votes)
        return Output(votes / votes.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        return f"The {self.learner.k} nearest of {len(self.y):,} stored training rows decide."


class EuclideanDistance(Scheme):
    weka = "weka.core.EuclideanDistance -R first-last"


class LinearSearch(Scheme):
    """What follows ``-A`` in a line of Weka's IBk."""

    weka = f'weka.core.neighboursearch.LinearNNSearch -A "{EuclideanDistance.weka}"'
    weka_ignored = "-P"
    distance: EuclideanDistance = option(EuclideanDistance(), "-A", "The distance.")


class KNN(Learner):
    """The k nearest training rows vote, as in Weka's IBk.

    The distance is Euclidean. Numeric attributes are scaled by their training range, and nominal values differ by 0
    or 1. A missing value is as far away as it could be. Every row tied with the k-th neighbour votes too, and a vote
    is multiplied by its row's weight. Unlike IBk, test rows never widen the ranges, so no prediction depends on
    which other rows are tested.

    >>> from runner import KNN
    >>> KNN(k=3).fit([[0], [1], [2], [8], [9]], list("aaabb")).predict([[3], [7]]).tolist()
    ['a', 'b']
    """

    kind = "knn"
    method = "nearest neighbours (Aha et al., 1991)"
    papers = (
        "Aha, D. W., Kibler, D. and Albert, M. K. (1991). Instance-based learning algorithms. Machine Learning 6, 37–66.",
    )
    always_described = ("k",)
    weka = f"weka.classifiers.lazy.IBk -K 1 -W 0 [-I] {join_options(['-A', LinearSearch.weka])}"
    weka_ignored = "-E"
    depends_on = VALUES_ONLY

    k: int = option(1, "-K", "The number of neighbours.", gt=0)
    weighting: Literal["none", "inverse"] = option(
        "none", {"-I": "inverse"}, '"inverse" divides each vote by its distance.'
    )

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        read_part(options, "-A", LinearSearch, LinearSearch())
        return bind_options(cls, options)

    def learn(self, table: Table, seed: int) -> KNNModel:
        numeric = table.cards == 0
        values = table.X[:, numeric]
        low = values.min(axis=0, where=np.isfinite(values), initial=np.inf)
        high = values.max(axis=0, where=np.isfinite(values), initial=-np.inf)
        blocks = _in_blocks(_scale(table.X, numeric, low, high))
        return KNNModel(numeric, low, high, blocks, table.y.copy(), table.weights.copy())


def _scale(X: np.ndarray, numeric: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map each numeric attribute's training range to [0, 1], or all its values to 0 if it has no range.

    An infinite value becomes the nearer end of the range.
    """
    spread = high > low
    low, high = np.where(spread, low, 0) / 2, np.where(spread, high, 1) / 2  # halves never overflow
    values = X[:, numeric]
    scaled = X.copy()
    scaled[:, numeric] = np.where(np.isinf(values), values > 0, (values / 2 - low) / (high - low)) * spread
    return scaled


def _in_blocks(X: np.ndarray) -> np.ndarray:
    """Blocks × attributes × rows of the block, padded with zeros."""
    n_rows, n_attributes = X.shape
    size = max(1, min(BLOCK, n_rows))
    n_blocks = -(-n_rows // size)
    padded = np.zeros((n_blocks * size, n_attributes))
    padded[:n_rows] = X
    return padded.reshape(n_blocks, size, n_attributes).transpose(0, 2, 1).copy()


@kernel
def _squared_distances(block: np.ndarray, numeric: np.ndarray, row: np.ndarray, out: np.ndarray) -> None:
    """Attributes are summed in their declared order, as rounding decides which rows tie."""
    size = len(out)
    for i in range(size):
        out[i] = 0.0
    for attribute in range(len(row)):
        value = row[attribute]
        if not numeric[attribute]:
            for i in range(size):
                out[i] += 0.0 if block[attribute, i] == value else 1.0
        elif np.isnan(value):
            for i in range(size):
                other = block[attribute, i]
                gap = 1.0 if np.isnan(other) else max(other, 1.0 - other)
                out[i] += gap * gap
        else:
            farthest = max(value, 1.0 - value)
            for i in range(size):
                other = block[attribute, i]
                gap = farthest if np.isnan(other) else other - value
                out[i] += gap * gap


@kernel
def _vote(
    blocks: np.ndarray,
    numeric: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    X: np.ndarray,
    k: int,
    inverse: bool,
    votes: np.ndarray,
) -> None:
    """Add each row's neighbours to its line of ``votes``."""
    n_blocks, n_attributes, size = blocks.shape
    distances = np.empty(size)
    nearest, neighbours = np.empty(len(y)), np.empty(len(y), np.int64)  # sorted by distance: k of them, and any ties
    for row in range(len(X)):
        limit, n_found = np.inf, 0
        for block in range(n_blocks):
            _squared_distances(blocks[block], numeric, X[row], distances)
            for i in range(min(size, len(y) - block * size)):
                distance = distances[i]
                if distance <= limit:
                    place = n_found
                    while place > 0 and nearest[place - 1] > distance:
                        nearest[place], neighbours[place] = nearest[place - 1], neighbours[place - 1]
                        place -= 1
                    nearest[place], neighbours[place] = distance, block * size + i
                    n_found += 1
                    if n_found >= k:
                        limit = nearest[k - 1]
                        while nearest[n_found - 1] > limit:
                            n_found -= 1
        # Summed in order of distance, equal votes are exactly equal, and so the first class wins them.
        for i in range(n_found):
            vote = 1 / (np.sqrt(nearest[i] / max(n_attributes, 1)) + 0.001) if inverse else 1.0
            votes[row, y[neighbours[i]]] += vote * weights[neighbours[i]]
