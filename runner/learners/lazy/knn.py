"""Nearest neighbours with Weka's distance for mixed and missing values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Learner, Model, Output
from runner.learners.lazy.neighbours import Search
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options, read_part
from runner.schemes.words import join_options


@dataclass
class KNNModel(Model):
    X: Any
    cards: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    @cached_property
    def _search(self) -> Search:
        return Search(self.X, self.cards)

    def apply(self, X: Any) -> Output:
        n_classes = len(self.header.classes)
        totals = np.full((X.shape[0], n_classes), 1 / len(self.y)) if n_classes else np.zeros((X.shape[0], 2))
        for rows, neighbours, squares in self._search.nearest(X, min(self.learner.k, len(self.y))):
            votes = self._votes(np.sqrt(squares / max(len(self.cards), 1))) * self.weights[neighbours]
            # Summed in order of distance, equal votes are exactly equal, and so the first class wins them.
            if n_classes:
                np.add.at(totals, (rows, self.y[neighbours]), votes)
            else:
                np.add.at(totals[:, 0], rows, votes * self.y[neighbours])
                np.add.at(totals[:, 1], rows, votes)
        if n_classes:
            return Output(totals / totals.sum(axis=1, keepdims=True))
        means = np.full(len(totals), self.y @ self.weights / (self.weights.sum() or 1))
        return Output(values=np.divide(totals[:, 0], totals[:, 1], out=means, where=totals[:, 1] > 0))

    def _votes(self, distances: np.ndarray) -> np.ndarray:
        if self.learner.weighting == "inverse":
            return 1 / (distances + 0.001)
        return np.maximum(1 - distances, 0) if self.learner.weighting == "similarity" else np.ones(len(distances))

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
    """The k nearest training rows vote or, for a numeric class, give their mean, as in Weka's IBk.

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
        "Aha, D. W., Kibler, D. and Albert, M. K. (1991). Instance-based learning algorithms. Machine Learning 6, "
        "37–66.",
    )
    always_described = ("k",)
    weka = f"weka.classifiers.lazy.IBk -K 1 -W 0 [-I] [-F] {join_options(['-A', LinearSearch.weka])}"
    weka_ignored = "-E"
    tasks = BOTH_TASKS
    handles = frozenset({"weights", "sparse"})
    depends_on = VALUES_ONLY

    k: int = option(1, "-K", "The number of neighbours.", gt=0)
    weighting: Literal["none", "inverse", "similarity"] = option(
        "none",
        {"-I": "inverse", "-F": "similarity"},
        '"inverse" divides each vote by its distance, and "similarity" multiplies it by 1 − distance.',
    )

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        read_part(options, "-A", LinearSearch, LinearSearch())
        return bind_options(cls, options)

    def learn(self, table: Table, seed: int) -> KNNModel:
        return KNNModel(table.X.copy(), table.cards, table.y.copy(), table.weights.copy())
