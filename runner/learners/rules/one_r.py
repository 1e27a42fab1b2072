"""Rules on the one attribute that classifies the training rows best."""

import math
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.filters.sorting import sort_known
from runner.kernels import inner, kernel
from runner.learners.base import Learner, Model, Output
from runner.schemes.declaration import option
from runner.schemes.words import java_double


@dataclass
class OneRModel(Model):
    attribute: int
    """-1 if no attribute has any value, so that every row counts as missing."""
    limits: np.ndarray
    """Between a numeric attribute's buckets. A value equal to a limit goes up."""
    targets: np.ndarray
    """The class of each value or bucket, and lastly that of a missing value."""
    saw_missing: bool
    n_right: int
    n_rows: int

    def apply(self, X: np.ndarray) -> Output:
        column = X[:, self.attribute] if self.attribute >= 0 else np.full(len(X), np.nan)
        codes = np.searchsorted(self.limits, column, side="right") if not self._labels_of_values() else column
        predicted = self.targets[np.where(np.isnan(column), -1, codes).astype(np.int64)]
        return Output((predicted[:, None] == np.arange(len(self.header.classes))).astype(np.float64))

    def describe(self) -> str:
        limits = [java_double(limit) for limit in self.limits]
        buckets = [*(f"< {limit}" for limit in limits), f">= {limits[-1]}"] if limits else ["not ?"]
        cases = [*(self._labels_of_values() or buckets)[: len(self.targets) - 1], *(["?"] if self.saw_missing else [])]
        lines = [f"\t{case}\t-> {self.header.classes[code]}" for case, code in zip(cases, self.targets, strict=False)]
        name = self.header.names[self.attribute] if self.attribute >= 0 else "(no attribute)"
        return "\n".join([f"{name}:", *lines, f"({self.n_right}/{self.n_rows} instances correct)"])

    def _labels_of_values(self) -> tuple[str, ...]:
        return self.header.values[self.attribute] if self.attribute >= 0 else ()


class OneR(Learner):
    """Predicts the most frequent class of each value of one attribute: the first that gets most training rows right.

    A numeric attribute is cut into buckets, and missing is one more value. Row weights are ignored, and the
    probabilities are 0 or 1.

    >>> from runner import OneR
    >>> OneR(min_bucket=2).fit([[5, 1], [5, 2], [5, 7], [6, 8]], list("aabb")).predict([[5, 6]]).tolist()
    ['b']
    """

    kind = "one_r"
    is_weak = True
    method = "OneR (Holte, 1993)"
    papers = (
        "Holte, R. C. (1993). Very simple classification rules perform well on most commonly used datasets. Machine "
        "Learning 11, 63–91.",
    )
    weka = "weka.classifiers.rules.OneR -B 6"
    handles = frozenset()

    min_bucket: int = option(6, "-B", "The fewest rows of its own class in a bucket of numbers.", gt=0)

    def learn(self, table: Table, seed: int) -> OneRModel:
        starts = np.concatenate([[0], np.cumsum(table.cards + 1)])
        counts = np.zeros((starts[-1], table.n_classes), np.int64)
        _count(table.X, table.cards, starts, table.y, counts)
        majorities, n_right = counts.argmax(axis=1), np.add.reduceat(counts.max(axis=1), starts[:-1])
        buckets = {}
        for j in np.flatnonzero(table.cards == 0).tolist():
            values, rows = sort_known(table.X[:, j])
            limits, targets = np.empty(len(rows)), np.empty(len(rows), np.int64)
            n_buckets, right = _make_buckets(values, table.y[rows], table.n_classes, self.min_bucket, limits, targets)
            n_right[j] = n_right[j] + right if n_buckets else 0
            buckets[j] = limits[1:n_buckets].copy(), targets[:n_buckets].copy()
        if not n_right.any():
            sizes = np.bincount(table.y)
            return OneRModel(-1, np.empty(0), np.array([sizes.argmax()]), True, int(sizes.max()), len(table))
        best = int(n_right.argmax())
        missing = starts[best + 1] - 1
        limits, targets = buckets.get(best, (np.empty(0), majorities[starts[best] : missing]))
        return OneRModel(
            attribute=best,
            limits=limits,
            targets=np.append(targets, majorities[missing]),
            saw_missing=bool(counts[missing].any()),
            n_right=int(n_right[best]),
            n_rows=len(table),
        )


@kernel(_nrt=False)
def _count(X: np.ndarray, cards: np.ndarray, starts: np.ndarray, y: np.ndarray, counts: np.ndarray) -> None:
    """Count the classes of each attribute's declared values, and after those of its missing values."""
    for row in range(len(y)):
        for j in range(len(cards)):
            if math.isnan(X[row, j]):
                counts[starts[j] + cards[j], y[row]] += 1
            elif cards[j]:
                counts[starts[j] + int(X[row, j]), y[row]] += 1


@kernel
def _make_buckets(
    values: np.ndarray, y: np.ndarray, n_classes: int, least: int, limits: np.ndarray, targets: np.ndarray
) -> tuple[int, int]:
    """Fill in each bucket's lower limit and class, from sorted values. Returns how many buckets, and rows right."""
    bucket, group = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    n_buckets = n_right = majority = first = start = 0
    while first < len(y):
        end, own = start, 0
        while end < len(y) and values[end] == values[start]:
            own = _add(group, y[end], own)
            end += 1
        if start == len(y) or (bucket[majority] >= least and own != majority):
            if n_buckets == 0 or targets[n_buckets - 1] != majority:
                below = values[max(first - 1, 0)]
                middle = below / 2 + values[first] / 2
                limits[n_buckets], targets[n_buckets] = middle if middle > below else values[first], majority
                n_buckets += 1
            n_right += bucket[majority]
            for row in range(first, start):
                bucket[y[row]] = 0
            first = start
        for row in range(start, end):
            majority, group[y[row]] = _add(bucket, y[row], majority), 0
        start = end
    return n_buckets, n_right


@inner
def _add(counts: np.ndarray, label: int, majority: int) -> int:
    """Count one more row, and return the first most frequent class."""
    counts[label] += 1
    leads = counts[label] > counts[majority] or (counts[label] == counts[majority] and label < majority)
    return np.int64(label) if leads else majority  # type: ignore[return-value]
