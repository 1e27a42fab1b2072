"""Multinomial logistic regression on a small dense design, and score tests of further variables.

A mining fits hundreds of these, often to rare outcomes on which plain maximum likelihood diverges. So this is a short
Newton's method with a weak penalty, and statsmodels is its witness in the tests.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

PENALTY = 0.05
"""The precision of a normal prior on each coefficient: a standard deviation of 4.5 in log odds."""
_MOST_STEPS = 50
_CONVERGED = 1e-3
"""Twice the log-likelihood that is left to gain. A score test corrects for the last step by itself."""
_RARE, _VERY_RARE, _SAMPLED = 0.1, 0.002, 8
"""Newton's steps use an approximate information matrix, which leads to the same maximum several times as fast.
In a row where the values but the reference are rare together, it ignores their slight correlation. Of those rows in
which a value is very rare, it takes one in `_SAMPLED`, with so many times the weight."""


class Logistic:
    """A fit of ``outcomes`` (one-hot rows × values, the reference last) to a ``design`` whose first column is 1."""

    def __init__(self, design: np.ndarray, outcomes: np.ndarray) -> None:
        self.design, self._outcomes = design, outcomes
        self.coefficients = np.zeros((outcomes.shape[1] - 1, design.shape[1]))
        counts = outcomes.sum(axis=0) + 0.5
        self.coefficients[:, 0] = np.log(counts[:-1] / counts[-1])
        self.probabilities, objective = self._evaluate(self.coefficients)
        for _ in range(_MOST_STEPS):
            self.residuals = outcomes - self.probabilities
            factor = self._factor_information(exact=self.probabilities[:, -1] < 1 - _RARE)
            gradient = self.residuals[:, :-1].T @ design - PENALTY * self.coefficients
            step = cho_solve(factor, gradient.ravel(), check_finite=False).reshape(gradient.shape)
            if (gradient * step).sum() < _CONVERGED:
                break
            while (tried := self._evaluate(self.coefficients + step))[1] < objective:
                step /= 2
            self.coefficients += step
            self.probabilities, objective = tried

    def solve(self, right: np.ndarray) -> np.ndarray:
        """Multiply by the coefficients' covariance matrix, which is the inverse of the information."""
        return cho_solve(self._factor, right, check_finite=False)

    def score_terms(self, added: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Score the variables ``added`` (variables × rows × values), each of which might be added to the log odds.

        Returns each row's term of each score (variables × rows), and each score's variance under the model. Both are
        net of what the design explains, so the sum of the terms, squared and divided by the variance, is Rao's test.
        """
        weighted = self._weigh(added)
        explained = (self.design.T @ weighted[:, :, :-1]).transpose(2, 1, 0)
        slopes = self.solve(explained.reshape(-1, len(added))).reshape(explained.shape)
        net = added.copy()
        net[:, :, :-1] -= self.design @ slopes.transpose(2, 1, 0)
        return np.einsum("lnv,nv->ln", net, self.residuals), np.einsum("lnv,lnv->l", net, self._weigh(net))

    def _weigh(self, added: np.ndarray) -> np.ndarray:
        """Multiply each row by the covariance matrix of its outcome."""
        return self.probabilities * (added - np.einsum("lnv,nv->ln", added, self.probabilities)[:, :, np.newaxis])

    def _evaluate(self, coefficients: np.ndarray) -> tuple[np.ndarray, float]:
        """The probabilities, and the penalised log-likelihood."""
        log_odds = np.vstack([coefficients @ self.design.T, np.zeros(len(self.design))])
        log_odds -= log_odds.max(axis=0)
        odds = np.exp(log_odds)
        totals = odds.sum(axis=0)
        likelihood = (log_odds.T * self._outcomes).sum() - np.log(totals).sum()
        return (odds / totals).T, likelihood - PENALTY / 2 * (coefficients**2).sum()

    @cached_property
    def _factor(self) -> tuple[np.ndarray, bool]:
        return self._factor_information(exact=np.ones(len(self.design), bool))

    def _factor_information(self, exact: np.ndarray) -> tuple[np.ndarray, bool]:
        """The information matrix's Cholesky factor. The rows that are not ``exact`` are approximated."""
        free, width = self.probabilities[:, :-1], self.design.shape[1]
        size = free.shape[1] * width
        information = np.zeros((size, size))
        if free.shape[1] > 1:
            scaled = (free[exact, :, np.newaxis] * self.design[exact, np.newaxis]).reshape(-1, size)
            information -= scaled.T @ scaled
        for start, probabilities in zip(range(0, size, width), free.T, strict=True):
            weights = probabilities * (1 - probabilities)
            very_rare = np.flatnonzero(~exact & (probabilities < _VERY_RARE))
            weights[very_rare] *= np.where(very_rare % _SAMPLED, 0, _SAMPLED)
            rows = np.flatnonzero(weights)
            scaled = self.design.take(rows, axis=0)
            scaled *= np.sqrt(weights[rows])[:, np.newaxis]
            information[start : start + width, start : start + width] = scaled.T @ scaled
        return cho_factor(information + PENALTY * np.eye(size), check_finite=False)
