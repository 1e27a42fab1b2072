"""Naive Bayes with Weka's numbers."""

import math
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import View
from runner.kernels import kernel
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import option

_FLOOR = 1e-75
_DEFAULT_PRECISION = 0.01


@dataclass
class NaiveBayesModel(Model):
    prior: np.ndarray
    offsets: np.ndarray
    """Attribute j's values have the columns ``offsets[j]:offsets[j + 1]`` of `shares`."""
    precisions: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    shares: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    by_class = ("prior",)

    def apply(self, X: np.ndarray) -> Output:
        X = _finite(_as_floats(X), self.lowest, self.highest)
        joint = _multiply(X, self.prior, self.offsets, self.precisions, self.shares, self.means, self.deviations)
        return Output(joint / joint.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        from tabulate import tabulate

        rows = [["prior", *self.prior]]
        for j, column in enumerate(self.view_header.predictors):
            shares = self.shares[:, self.offsets[j] : self.offsets[j + 1]].T
            rows += [[f"{column.name} = {value}", *share] for value, share in zip(column.values, shares, strict=True)]
            if not column.values:
                rows += [[f"{column.name}: mean", *self.means[:, j]], [f"{column.name}: sd", *self.deviations[:, j]]]
        return tabulate(rows, ["", *self.header.classes], floatfmt=".4f")


class NaiveBayes(Learner):
    """Attributes are independent given the class. Missing values are skipped, and every count starts at 1.

    A numeric attribute is normal within each class, at a precision that is the mean gap between its distinct values.

    >>> from runner import NaiveBayes
    >>> NaiveBayes().fit([[1.0], [1.2], [3.0], [3.3]], ["low", "low", "high", "high"]).predict([[2.9]]).tolist()
    ['high']
    """

    kind = "naive_bayes"
    method = "naive Bayes"
    weka = "weka.classifiers.bayes.NaiveBayes"
    weka_ignored = "-O"
    depends_on = VALUES_ONLY

    discretize: bool = option(False, "-D", "Give numeric attributes MDL bins.")

    def view(self) -> View:
        return "binned_missing" if self.discretize else "raw"

    def learn(self, table: Table, seed: int) -> NaiveBayesModel:
        X, cards = _as_floats(table.X), table.cards
        numeric = X.T[cards == 0].copy(order="C")
        numeric.sort()
        offsets = np.concatenate([[0], np.cumsum(cards)])
        ranges = np.zeros((3, len(cards)))
        ranges[:, cards == 0] = _ranges(numeric)
        precisions, lowest, highest = ranges
        estimates = _estimate(_finite(X, lowest, highest), table.y, table.weights, table.n_classes, offsets, precisions)
        prior = class_prior(table.y, table.n_classes, table.weights)
        return NaiveBayesModel(prior, offsets, precisions, lowest, highest, *estimates)


def _as_floats(X: np.ndarray) -> np.ndarray:
    return np.where(X < 0, np.nan, X) if X.dtype.kind == "i" else X


def _finite(X: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """Replace an infinite value by the nearest finite one of the training rows."""
    infinite = np.isinf(X)
    return np.where(infinite, np.clip(X, lowest, highest), X) if infinite.any() else X


@kernel
def _ranges(ascending: np.ndarray) -> np.ndarray:
    """A column per row of sorted values: the mean gap between the distinct finite ones, the least, the greatest."""
    ranges = np.zeros((3, len(ascending)))
    for attribute in range(len(ascending)):
        # Summed gap by gap: the last bit decides which way a value halfway between two multiples is rounded.
        total, n_distinct, lowest, highest = 0.0, 0, 0.0, 0.0
        for value in ascending[attribute]:
            if math.isfinite(value) and (n_distinct == 0 or value > highest):
                if n_distinct == 0:
                    lowest = highest = value
                total += value - highest
                highest = value
                n_distinct += 1
        ranges[0, attribute] = total / (n_distinct - 1) if n_distinct > 1 else _DEFAULT_PRECISION
        ranges[1, attribute], ranges[2, attribute] = lowest, highest
    return ranges


@kernel(error_model="numpy")
def _estimate(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int, offsets: np.ndarray, precisions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per class: each nominal value's probability, and each numeric attribute's mean and deviation."""
    n_rows, n_attributes = X.shape
    shares = np.zeros((n_classes, offsets[-1]))
    known = np.zeros((n_classes, n_attributes))
    means, deviations = np.zeros((n_classes, n_attributes)), np.zeros((n_classes, n_attributes))
    for row in range(n_rows):
        c, weight = y[row], weights[row]
        for j in range(n_attributes):
            if not math.isnan(X[row, j]):
                known[c, j] += weight
                if precisions[j] > 0:
                    means[c, j] += weight * (np.rint(X[row, j] / precisions[j]) * precisions[j])
                else:
                    shares[c, offsets[j] + int(X[row, j])] += weight
    for c in range(n_classes):
        for j in range(n_attributes):
            means[c, j] = means[c, j] / known[c, j] if known[c, j] else 0.0
            for slot in range(offsets[j], offsets[j + 1]):
                shares[c, slot] = (shares[c, slot] + 1) / (known[c, j] + offsets[j + 1] - offsets[j])
    for row in range(n_rows):
        for j in range(n_attributes):
            if precisions[j] > 0 and not math.isnan(X[row, j]):
                distance = np.rint(X[row, j] / precisions[j]) * precisions[j] - means[y[row], j]
                deviations[y[row], j] += weights[row] * distance * distance
    for c in range(n_classes):
        for j in range(n_attributes):
            deviation = math.sqrt(deviations[c, j] / known[c, j]) if known[c, j] else 0.0
            deviations[c, j] = max(deviation, precisions[j] / 6)
    return shares, means, deviations


@kernel
def _normal_below(z: float) -> float:
    tail = 0.5 * math.erfc(abs(z) * math.sqrt(0.5))
    return 1 - tail if z > 0 else tail


@kernel(error_model="numpy")
def _multiply(
    X: np.ndarray,
    prior: np.ndarray,
    offsets: np.ndarray,
    precisions: np.ndarray,
    shares: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
) -> np.ndarray:
    """Rows × classes, proportional to the posterior. A product, not a sum of logs, so that ties fall as Weka's do."""
    joint = np.empty((len(X), len(prior)))
    for row in range(len(X)):
        for c in range(len(prior)):
            joint[row, c] = prior[c]
        for j in range(X.shape[1]):
            value, precision = X[row, j], precisions[j]
            if math.isnan(value):
                continue
            greatest = 0.0
            for c in range(len(prior)):
                if precision > 0:
                    distance = np.rint(value / precision) * precision - means[c, j]
                    upper = _normal_below((distance + precision / 2) / deviations[c, j])
                    likelihood = (upper - _normal_below((distance - precision / 2) / deviations[c, j])) / precision
                else:
                    likelihood = shares[c, offsets[j] + int(value)]
                joint[row, c] *= likelihood if likelihood > _FLOOR else _FLOOR
                greatest = max(greatest, joint[row, c])
            if not _FLOOR <= greatest <= 1 / _FLOOR:
                for c in range(len(prior)):
                    joint[row, c] *= 1 / _FLOOR if greatest < 1 else _FLOOR
    return joint
