"""Naive Bayes with Weka's numbers."""

import math
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.views import View
from runner.kernels import kernel
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.learners.bayes.kernel_densities import FLOOR, Densities, add_log_likelihoods, fit_densities, normal_mass
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options

_LEAST_KERNEL_PRECISION = 1e-6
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
    densities: Densities | None = None
    """The numeric attributes' kernels, where they take the place of the normal distributions."""
    by_class = ("prior",)

    def apply(self, X: np.ndarray) -> Output:
        X, numeric = _finite(_as_floats(X), self.lowest, self.highest), self.precisions > 0
        plain = X if self.densities is None else np.where(numeric, np.nan, X)
        joint = _multiply(plain, self.prior, self.offsets, self.precisions, self.shares, self.means, self.deviations)
        if self.densities is not None:
            with np.errstate(divide="ignore"):
                scores = np.log(joint)
            add_log_likelihoods(self.densities, self.precisions[numeric], _steps(X, self.precisions), scores)
            joint = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Output(joint / joint.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        from tabulate import tabulate

        rows = [["prior", *self.prior]]
        for j, column in enumerate(self.view_header.predictors):
            shares = self.shares[:, self.offsets[j] : self.offsets[j + 1]].T
            rows += [[f"{column.name} = {value}", *share] for value, share in zip(column.values, shares, strict=True)]
            if not column.values:
                rows += [[f"{column.name}: mean", *self.means[:, j]], [f"{column.name}: sd", *self.deviations[:, j]]]
            if not column.values and self.densities is not None:
                deviations = self.densities.deviations[np.count_nonzero(self.precisions[:j])]
                rows.append([f"{column.name}: sd of a kernel", *deviations * self.precisions[j]])
        return tabulate(rows, ["", *self.header.classes], floatfmt=".4f")


class NaiveBayes(Learner):
    """Attributes are independent given the class. Missing values are skipped, and every count starts at 1.

    A numeric attribute is normal within each class, at a precision that is the mean gap between its distinct values.
    With ``kernel_density``, it has a normal kernel at each of those values instead (John and Langley, 1995).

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
    kernel_density: bool = option(
        False, "-K", "Estimate numeric attributes' densities with kernels.", when={"discretize": False}
    )

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        if "-K" in options and "-D" in options:
            raise InputError("NaiveBayes -K and -D exclude each other")
        return bind_options(cls, options)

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
        X, densities = _finite(X, lowest, highest), None
        if self.kernel_density and len(numeric):
            precisions[cards == 0] = np.maximum(precisions[cards == 0], _LEAST_KERNEL_PRECISION)
            densities = fit_densities(_steps(X, precisions), table.y, table.n_classes, table.weights)
        shares, means, deviations = _estimate(X, table.y, table.weights, table.n_classes, offsets, precisions)
        prior = class_prior(table.y, table.n_classes, table.weights)
        return NaiveBayesModel(prior, offsets, precisions, lowest, highest, shares, means, deviations, densities)


def _steps(X: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """Numeric attributes × rows, in whole multiples of each attribute's precision."""
    with np.errstate(over="ignore"):
        return np.rint(X.T[precisions > 0] / precisions[precisions > 0, None], order="C")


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
                    likelihood = normal_mass(distance, precision, deviations[c, j]) / precision
                else:
                    likelihood = shares[c, offsets[j] + int(value)]
                joint[row, c] *= likelihood if likelihood > FLOOR else FLOOR
                greatest = max(greatest, joint[row, c])
            if not FLOOR <= greatest <= 1 / FLOOR:
                for c in range(len(prior)):
                    joint[row, c] *= 1 / FLOOR if greatest < 1 else FLOOR
    return joint
