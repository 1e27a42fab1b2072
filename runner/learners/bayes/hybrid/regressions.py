"""Local models that are linear regressions of an attribute on the more relevant ones, with Student's t for errors."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.hybrid.rows import Rows, mid_ranks

MOST_COLUMNS = 200
_MOST_INDICATORS = 16
_MOST_KNOTS = 1000
_DEGREES_OF_FREEDOM = 7
_CLASS_POOLING = 10.0
_FULL_POOLING = 1e7
_MEAN_PRIOR = 0.01
"""The weight of a row of zeros in each class, which gives a mean to a class without rows."""
_STRONG_CORRELATION = 0.3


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
            kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_KNOTS)).round().astype(np.int64)
            columns.append(Column(j, values[kept], numbers[kept] / max(np.sqrt(shares @ numbers**2), 1e-100)))
    return columns[:MOST_COLUMNS]


@dataclass
class Regressions:
    """Each class's regression of every column on the earlier ones.

    A class's scatter matrix gets ``pooling`` rows' worth of the pooled covariance, which is itself shrunk toward its
    diagonal. The inverse of the sum's Cholesky factor holds all the regressions at once.
    """

    names: tuple[str]
    columns: list[Column]
    sizes: np.ndarray
    means: np.ndarray
    factors: np.ndarray
    """Classes × columns × columns."""
    pooling: float
    pooled_size: float

    @classmethod
    def fit_all(cls, table: Table, relevance: np.ndarray) -> list[Self]:
        """On normal scores, per class and pooled; and per class on the values themselves, if any is numeric."""
        if not (scores := make_columns(table, relevance, normal_scores=True)):
            return []
        fitted = [
            cls.fit("regression on normal scores", table, scores, _CLASS_POOLING),
            cls.fit("pooled regression", table, scores, _FULL_POOLING),
        ]
        if any(table.cards[column.attribute] == 0 for column in scores):
            values = make_columns(table, relevance, normal_scores=False)
            fitted.append(cls.fit("regression on values", table, values, _CLASS_POOLING))
        return fitted

    @classmethod
    def fit(cls, name: str, table: Table, columns: list[Column], pooling: float) -> Self:
        from scipy.linalg.lapack import dtrtri

        Z, total = _numbers(columns, table.X), table.weights.sum()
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
        return cls((name,), columns, sizes, means, factors, pooling, float(total + shrinkage))

    def log_probabilities(self, rows: Rows) -> np.ndarray:
        """1 × classes × rows × attributes: log densities, up to a constant.

        Leaving a row out takes a matrix of rank one from its class's scatter, and through the pooled covariance from
        every class's. The Sherman-Morrison formula corrects all regressions for that, by sums along the columns.
        """
        offsets = (_numbers(self.columns, rows.X) - self.means[rows.y]).T
        stretch = self.sizes[rows.y] / (self.sizes[rows.y] - rows.left_out)
        attributes = np.array([column.attribute for column in self.columns])
        explained, to_attribute = np.unique(attributes, return_inverse=True)
        summing = np.eye(len(explained), dtype=np.float32)[to_attribute]
        earlier = np.tri(len(attributes), k=-1)  # multiplying by it sums over the earlier columns
        logs = np.zeros((1, len(self.sizes), *rows.X.shape), np.float32)
        for code, factor in enumerate(self.factors):
            own = rows.y == code
            whitened = factor @ offsets
            errors = whitened * np.where(own, stretch, 1) + (factor @ (self.means - self.means[code]).T)[:, rows.y]
            precisions = factor.diagonal()[:, None] ** 2 * (self.sizes[code] - own * rows.left_out + self.pooling)
            if rows.left_out.any():
                removed = whitened * (rows.left_out * stretch * (own + self.pooling / self.pooled_size))
                leverage = removed * whitened
                before = np.maximum(1 - earlier @ leverage, 1e-9)
                errors += removed * (earlier @ (whitened * errors)) / before
                precisions *= before / np.maximum(before - leverage, 1e-9)
            squares = (errors**2 * precisions / factor.diagonal()[:, None] ** 2).astype(np.float32)
            tails = (_DEGREES_OF_FREEDOM + 1) * np.log(1 + squares / _DEGREES_OF_FREEDOM)
            logs[0, code][:, explained] = (np.log(precisions.astype(np.float32)) - tails).T @ summing / 2
        return logs * ~np.isnan(rows.X)

    def links(self, code: int) -> list[tuple[int, int]]:
        """Each attribute with each earlier one that it has a strong partial correlation with, in one class."""
        precision = self.factors[code].T @ self.factors[code]
        correlations = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
        pairs = np.argwhere(np.tril(np.abs(correlations) >= _STRONG_CORRELATION, -1))
        return [(self.columns[a].attribute, self.columns[b].attribute) for a, b in pairs]


def _numbers(columns: list[Column], X: np.ndarray) -> np.ndarray:
    return np.nan_to_num([np.interp(X[:, j], knots, numbers) for j, knots, numbers in columns]).T
