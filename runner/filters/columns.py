"""Filters that scale, fill or remove attributes."""

from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.base import Filter, Mapping, RangeFilter
from runner.filters.views import fit_numbers
from runner.kernels import kernel
from runner.schemes.declaration import option
from runner.words import count


@dataclass
class Rescaled(Mapping):
    """Each column becomes (x − ``origin``) / ``unit`` × ``scale`` + ``shift``. ``summary`` is the filter's name."""

    origin: np.ndarray
    unit: np.ndarray
    scale: np.ndarray
    shift: np.ndarray

    def apply(self, rows: Table) -> Table:
        return replace(rows, X=(rows.dense(self.summary).X - self.origin) / self.unit * self.scale + self.shift)

    def describe(self) -> str:
        return f"{self.summary} has rescaled the numeric attributes, so the model's numbers are on the new scale."


@dataclass
class Filled(Mapping):
    fill: np.ndarray

    def apply(self, rows: Table) -> Table:
        if not rows.is_sparse:
            return replace(rows, X=np.where(np.isnan(rows.X), self.fill, rows.X))
        X = rows.X.copy()
        X.data = np.where(np.isnan(X.data), self.fill[X.indices], X.data)
        X.eliminate_zeros()
        return replace(rows, X=X)


@dataclass
class Kept(Mapping):
    positions: list[int]
    """Among the header's columns."""

    def apply(self, rows: Table) -> Table:
        return rows.keep(self.positions)


class Normalize(Filter):
    """Maps each numeric attribute's training range to [0, 1]. A constant one becomes 0."""

    kind = "normalize"
    method = "scaling to the training range"
    weka = "weka.filters.unsupervised.attribute.Normalize -S 1.0 -T 0.0"

    scale: float = option(1.0, "-S", "The length of the new range.")
    translation: float = option(0.0, "-T", "The start of the new range.")

    def learn(self, table: Table) -> Rescaled:
        X, numeric = table.dense(self.title()).X, table.cards == 0
        finite = np.isfinite(X)
        low, high = X.min(axis=0, where=finite, initial=np.inf), X.max(axis=0, where=finite, initial=-np.inf)
        varies = numeric & (high > low)
        return Rescaled(
            summary=self.title(),
            origin=np.where(varies, low, 0.0),
            unit=np.where(varies, high - low, 1.0),
            scale=np.where(varies, self.scale, ~numeric),
            shift=np.where(varies, self.translation, 0.0),
        )


class Standardize(Filter):
    """Gives each numeric attribute mean 0 and standard deviation 1 in the training rows."""

    kind = "standardize"
    method = "standardisation"
    weka = "weka.filters.unsupervised.attribute.Standardize"

    def learn(self, table: Table) -> Rescaled:
        numeric = table.cards == 0
        means, deviations = _moments(table.dense(self.title()).X, table.weights)
        origin, unit = np.where(numeric, means, 0.0), np.where(numeric & (deviations > 0), deviations, 1.0)
        return Rescaled(self.title(), origin, unit, np.ones(len(unit)), np.zeros(len(unit)))


@kernel(error_model="numpy")
def _moments(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's weighted mean and standard deviation, by Welford's method; 0 where there is none."""
    n_columns = X.shape[1]
    sizes, sums, means, squares = np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns)
    for row in range(len(X)):
        for j in range(n_columns):
            if weights[row] > 0 and np.isfinite(X[row, j]):
                sizes[j] += weights[row]
                sums[j] += weights[row] * X[row, j]
                gap = weights[row] * (X[row, j] - means[j])
                means[j] += gap / sizes[j]
                squares[j] += gap * (X[row, j] - means[j])
    for j in range(n_columns):
        means[j] = sums[j] / sizes[j] if sizes[j] > 0 else 0.0
        squares[j] = np.sqrt(squares[j] / (sizes[j] - 1)) if sizes[j] > 1 and squares[j] > 0 else 0.0
    return means, squares


class ReplaceMissingValues(Filter):
    """Puts the training mean, or the most frequent label, in place of a missing value."""

    kind = "replace_missing_values"
    method = "imputation of means and modes"
    weka = "weka.filters.unsupervised.attribute.ReplaceMissingValues"

    def learn(self, table: Table) -> Filled:
        fill = fit_numbers(table.dense(self.title()).X, table.cards, table.weights, scale=False).fill
        return Filled("ReplaceMissingValues puts the training mean or mode in place of a missing value.", fill)


class Remove(RangeFilter):
    """Removes attributes. With ``invert`` it keeps them instead, in the order listed."""

    kind = "remove"
    method = "removal of attributes"
    weka = "weka.filters.unsupervised.attribute.Remove"

    attributes: str = option("", "-R", 'Their numbers, from 1 and counting the class: "1,3-5,last".')

    def learn(self, table: Table) -> Kept:
        header, removed = table.header, self.chosen(table.header)
        if header.class_index in removed:
            raise InputError(
                f'Remove would remove the class "{header.target.name}", attribute {header.class_index + 1}'
            )
        in_order = self.listed(header) if self.invert and removed else range(len(header.columns))
        names = ", ".join(header.columns[j].name for j in sorted(removed))
        summary = f"Remove leaves out {count(len(removed), 'attribute')}: {names or 'none'}."
        return Kept(summary, [j for j in in_order if j not in removed])
