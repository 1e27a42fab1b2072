"""The rows that local models are fitted to and asked about."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from runner.datasets.table import Table

_RELEVANCE_BINS = 5


class Rows(NamedTuple):
    """Rows to score. Each is first taken out of the counts of its class ``y``, by the weight ``left_out``."""

    X: np.ndarray
    y: np.ndarray
    left_out: np.ndarray

    @classmethod
    def new(cls, X: np.ndarray) -> Self:
        """Rows that the models were not fitted to."""
        return cls(X, np.zeros(len(X), np.int32), np.zeros(len(X)))

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.X[rows], self.y[rows], self.left_out[rows])


@dataclass
class Scale:
    """Brings numeric attributes within ±1, with the median at 0, so that no later sum overflows."""

    lowest: np.ndarray
    highest: np.ndarray
    median: np.ndarray
    numeric: np.ndarray
    has_gaps: np.ndarray
    """Whether each attribute was ever missing in training."""

    @classmethod
    def fit(cls, table: Table) -> Self:
        lowest, median, highest = np.zeros((3, len(table.cards)))
        for j, column in enumerate(table.X.T):
            if len(known := np.sort(column[np.isfinite(column)])):
                lowest[j], median[j], highest[j] = known[[0, len(known) // 2, -1]]
        return cls(lowest, highest, median, table.cards == 0, np.isnan(table.X).any(axis=0))

    def apply(self, X: np.ndarray) -> np.ndarray:
        """A number beyond the training range counts as the range's end. Nominal and missing values stay as they are."""
        half_range = self.highest / 2 - self.lowest / 2
        scaled = (X.clip(self.lowest, self.highest) / 2 - self.median / 2) / np.where(half_range > 0, half_range, 1)
        return np.ascontiguousarray(np.where(self.numeric, scaled, X))


def read_weights(table: Table) -> tuple[Table, np.ndarray]:
    """The rows that have weight, and how much of each row to leave out when it is scored.

    In a frequency table, whose rows repeat each other's attribute values, a row of weight 3 is three rows, and one of
    them is left out. Elsewhere it is one row that matters more. It is then left out whole, or the models would be
    rewarded for remembering it, and the weights are scaled to a mean of 1.
    """
    table = table.take(np.flatnonzero(table.weights))
    if (table.weights == 1).all():
        return table, table.weights
    _, groups, sizes = np.unique(np.nan_to_num(table.X, nan=np.inf), axis=0, return_inverse=True, return_counts=True)
    if table.weights.min() >= 1 and np.average(sizes[groups.ravel()] > 1, weights=table.weights) > 0.5:
        return table, np.ones(len(table))
    weights = table.weights / table.weights.mean()
    return replace(table, weights=weights), weights


def mid_ranks(column: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A column's distinct known values, the weight of each, and its mid-rank as a share between 0 and 1.

    >>> mid_ranks(np.array([7, 5, np.nan, 7]), np.ones(4))
    (array([5., 7.]), array([1., 2.]), array([0.25 , 0.625]))
    """
    known = ~np.isnan(column)
    if (weights == 1).all():  # counting is several times as fast
        values, counts = np.unique(column[known], return_counts=True)
        masses = counts.astype(float)
    else:
        values, codes = np.unique(column[known], return_inverse=True)
        masses = np.bincount(codes, weights[known])
    return values, masses, (masses.cumsum() - masses / 2 + 0.5) / (masses.sum() + 1)


def relevance(table: Table) -> np.ndarray:
    """Each attribute's mutual information with the class, less what chance gives. Numbers get five equal bins."""
    from scipy.special import rel_entr

    information, total = np.zeros(len(table.cards)), table.weights.sum()
    for j, column in enumerate(table.X.T if total else ()):
        values, _, ranks = mid_ranks(column, table.weights)
        bins = np.arange(len(values)) if table.cards[j] else (ranks * _RELEVANCE_BINS).astype(np.int64)
        missing = bins.max(initial=0) + 1
        codes = np.append(bins, missing)[np.searchsorted(values, column)]  # NaN sorts last
        counts = np.bincount(codes * table.n_classes + table.y, table.weights, (missing + 1) * table.n_classes)
        counts = counts.reshape(-1, table.n_classes)
        by_value, by_class = counts.sum(axis=1), counts.sum(axis=0)
        chance = (np.count_nonzero(by_value) - 1) * (np.count_nonzero(by_class) - 1) / 2
        information[j] = (rel_entr(counts, np.outer(by_value, by_class) / total).sum() - chance) / total
    return information.round(12)
