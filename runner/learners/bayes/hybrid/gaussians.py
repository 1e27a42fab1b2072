"""Local models that are linear regressions of a numeric attribute on the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from runner.datasets.table import Table

_DEGREES_OF_FREEDOM = 7
_MEAN_PRIOR = 0.01


@dataclass
class Gaussians:
    """A Gaussian per class on normal scores, whose scatter matrix is shrunk toward the pooled one."""

    sorted_values: list[np.ndarray]
    sizes: np.ndarray
    means: np.ndarray
    precisions: np.ndarray
    pooling: float

    @classmethod
    def fit(cls, table: Table, pooling: float) -> Self:
        values = [np.sort(x[~np.isnan(x) & (card == 0)]) for x, card in zip(table.X.T, table.cards, strict=True)]
        Z = _normal_scores(values, table.X)
        members = (table.y == np.arange(table.n_classes)[:, None]) * table.weights
        sizes = members.sum(axis=1) + _MEAN_PRIOR
        means = members @ Z / sizes[:, None]
        scatters = np.array([(Z.T * own) @ Z for own in members]) - np.einsum("c,ci,cj->cij", sizes, means, means)
        pooled = (scatters.sum(axis=0) + np.eye(len(values)) * (1 + len(values) / 10)) / sizes.sum()
        return cls(values, sizes, means, np.linalg.inv(scatters + pooling * pooled), pooling)

    def log_probabilities(self, X: np.ndarray, y: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """Classes × rows × attributes, without the weight ``left_out`` of each row in its class ``y``."""
        Z = _normal_scores(self.sorted_values, X)
        offsets, stretch = Z - self.means[y], self.sizes[y] / (self.sizes[y] - left_out)
        logs = []
        for code, precision in enumerate(self.precisions):
            own = y == code
            residuals = np.where(own[:, None], offsets * stretch[:, None], Z - self.means[code])
            removed = left_out * stretch * (own + self.pooling / self.sizes.sum())
            pulled = offsets @ precision
            gain = (removed / np.maximum(1 - removed * (pulled * offsets).sum(axis=1), 1e-9))[:, None]
            errors = residuals @ precision + gain * pulled * (pulled * residuals).sum(axis=1, keepdims=True)
            diagonal = precision.diagonal() + gain * pulled**2
            size = (self.sizes[code] - own * left_out + self.pooling)[:, None]
            tails = np.log1p(size * errors**2 / diagonal / _DEGREES_OF_FREEDOM)
            logs.append(np.log(size * diagonal) / 2 - (_DEGREES_OF_FREEDOM + 1) / 2 * tails)
        return np.array(logs) * (~np.isnan(X) & (Z != 0))


def _normal_scores(sorted_values: list[np.ndarray], X: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    Z = np.zeros(X.shape)
    for j, known in enumerate(sorted_values):
        ranks = np.searchsorted(known, X[:, j]) + np.searchsorted(known, X[:, j], "right")
        Z[:, j] = ndtri((ranks + 1) / (2 * len(known) + 2))
    return np.where(np.isnan(X), 0, Z)
