"""Local models that are linear regressions of an attribute on the more relevant ones, with Student's t for errors."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.hybrid.rows import Rows, mid_ranks

MOST_COLUMNS = 200
_MOST_INDICATORS = 16
_MOST_KNOTS = 500
_DEGREES_OF_FREEDOM = 7
CLASS_POOLING = 10.0
FULL_POOLING = 1e7
_MEAN_PRIOR = 0.01
"""The weight of a row of zeros in each class, which gives a mean to a class without rows."""
_STRONG_CORRELATION = 0.3
_MAGNIFIER = 2.0**500
"""Keeps the slope between the closest knots from overflowing."""


class Column(NamedTuple):
    """A number that an attribute is turned into, by interpolating between knots. A missing value gives 0, the mean."""

    attribute: int
    knots: np.ndarray
    numbers: np.ndarray


def make_columns(table: Table, relevance: np.ndarray, normal_scores: bool) -> list[Column]:
    """Standardised numbers and centred indicators of frequent nominal values, the most relevant attribute first."""
    from scipy.special import ndtri

    columns: list[Column] = []
    for j in np.argsort(-relevance, kind="stable").tolist():
        if len(columns) >= MOST_COLUMNS:
            break
        values, masses, ranks = mid_ranks(table.X[:, j], table.weights)
        if len(values) < 2:
            continue
        shares = masses / masses.sum()
        if table.cards[j]:
            declared = np.arange(float(table.cards[j]))
            frequent = np.sort(np.argsort(-masses, kind="stable")[: 1 if len(values) == 2 else _MOST_INDICATORS])
            spread = 2 if len(values) == 2 else 2**0.5  # either way, two different values lie 2 apart
            columns += [Column(j, declared, ((declared == values[k]) - shares[k]) * spread) for k in frequent]
        else:
            numbers = ndtri(ranks) if normal_scores else values
            numbers = numbers - shares @ numbers
            n_knots = min(len(values), _MOST_KNOTS if normal_scores else 2)
            kept = np.linspace(0, len(values) - 1, n_knots).round().astype(np.int64)
            columns.append(Column(j, values[kept], numbers[kept] / max(np.sqrt(shares @ numbers**2), 1e-100)))
    return columns[:MOST_COLUMNS]


@dataclass
class Regressions:
    """Each class's regression of every column on the earlier ones.

    A class's scatter matrix gets ``pooling`` rows' worth of the pooled covariance, which is itself shrunk toward its
    diagonal. The inverse of the sum's Cholesky factor holds all the regressions at once.
    """

    columns: list[Column]
    sizes: np.ndarray
    means: np.ndarray
    factors: np.ndarray
    """Classes × columns × columns."""
    pooling: float
    pooled_size: float

    @property
    def names(self) -> tuple[str]:
        return ("pooled regression" if self.pooling == FULL_POOLING else "regression per class",)

    @classmethod
    def fit(cls, table: Table, columns: list[Column], pooling: float) -> Self:
        from scipy.linalg.lapack import dtrtri

        Z, total = _numbers(columns, table.X).T, table.weights.sum()
        sizes = np.bincount(table.y, table.weights, table.n_classes) + _MEAN_PRIOR
        means, scatters = np.empty((len(sizes), len(columns))), np.empty((len(sizes), len(columns), len(columns)))
        for code, size in enumerate(sizes):
            own, weights = Z[table.y == code], table.weights[table.y == code]
            mean = means[code] = weights @ own / size
            scatters[code] = ((own - mean).T * weights) @ (own - mean) + _MEAN_PRIOR * np.outer(mean, mean)
        within = scatters.sum(axis=0)
        shrinkage = 1 + len(columns) ** 2 / total  # in rows: the wider the data, the more
        pooled = (within + np.diag(shrinkage * (within.diagonal() + 1) / total + 0.01)) / (total + shrinkage)
        factors = np.array([dtrtri(np.linalg.cholesky(own + pooling * pooled), lower=True)[0] for own in scatters])
        return cls(columns, sizes, means, factors, pooling, float(total + shrinkage))

    def log_probabilities(self, rows: Rows) -> np.ndarray:
        """1 × classes × rows × attributes: log densities, up to a constant.

        Leaving a row out takes a matrix of rank one from its class's scatter, and through the pooled covariance from
        every class's. The Sherman-Morrison formula corrects all regressions for that, by sums along the columns.
        """
        training = rows.left_out.any()
        real = np.float32 if training else np.float64  # single precision is enough for fitting the weights
        offsets = (_numbers(self.columns, rows.X) - self.means.T[:, rows.y]).astype(real)
        stretch = self.sizes[rows.y] / (self.sizes[rows.y] - rows.left_out)
        explained, owners = np.unique([column.attribute for column in self.columns], return_inverse=True)
        by_attribute = np.eye(len(explained), dtype=real)[owners]
        earlier = np.tri(len(owners), k=-1, dtype=real)  # multiplying by it sums over the earlier columns
        logs = np.zeros((1, len(self.sizes), *rows.X.shape), np.float32)
        for code, factor in enumerate(self.factors.astype(real)):
            own = rows.y == code
            whitened = factor @ offsets
            errors = (factor @ (self.means - self.means[code]).T).astype(real).take(rows.y, axis=1)
            errors += whitened * np.where(own, stretch, 1).astype(real)
            precisions = (self.sizes[code] - own * rows.left_out + self.pooling).astype(real)
            if training:
                shares = own + self.pooling / self.pooled_size
                removed = whitened * (rows.left_out * stretch * shares).astype(real)
                leverage = removed * whitened
                before = np.maximum(1 - earlier @ leverage, 1e-6)
                errors += removed * (earlier @ (whitened * errors)) / before
                precisions = precisions * before / np.maximum(before - leverage, 1e-6)
            tails = (_DEGREES_OF_FREEDOM + 1) * np.log(1 + errors**2 * precisions / _DEGREES_OF_FREEDOM)
            densities = np.log(precisions * factor.diagonal()[:, None] ** 2) - tails
            logs[0, code][:, explained] = densities.T @ by_attribute / 2
        return logs * ~np.isnan(rows.X)

    def links(self, code: int) -> list[tuple[int, int]]:
        """Each attribute with each earlier one that it has a strong partial correlation with, in one class."""
        if self.pooling == FULL_POOLING:
            return []
        precision = self.factors[code].T @ self.factors[code]
        correlations = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
        pairs = np.argwhere(np.tril(np.abs(correlations) >= _STRONG_CORRELATION, -1))
        return [(self.columns[a].attribute, self.columns[b].attribute) for a, b in pairs]


def _numbers(columns: list[Column], X: np.ndarray) -> np.ndarray:
    """Columns × rows."""
    Z, values = np.empty((len(columns), len(X))), np.ascontiguousarray(X.T * _MAGNIFIER)
    for k, (j, knots, numbers) in enumerate(columns):
        Z[k] = np.interp(values[j], knots * _MAGNIFIER, numbers)
    Z[np.isnan(Z)] = 0
    return Z
