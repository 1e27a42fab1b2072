"""Multinomial logistic regression's penalised likelihood, and its maximum, for dense or sparse rows."""

import math

import numpy as np
from scipy.sparse import csr_array

from runner.kernels import kernel
from runner.learners.functions.bfgs import minimise
from runner.learners.functions.boosted_lines import exp_of_negative

_SMALL = 1 << 20
"""A table of at most this many cells is kept dense, zeros and all."""


def fit_logistic(
    X: np.ndarray | csr_array,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    ridge: float,
    most_iterations: int | None,
) -> np.ndarray:
    """A line of intercepts and a line of coefficients per column of ``X``, for each class but the last.

    The ridge penalises the coefficients of the standardised columns. A constant column gets none.
    """
    columns = _Standardised(X, weights)
    shape = (1 + len(columns.order), n_classes - 1)
    scores = np.empty((n_classes, len(y)))

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = flat.reshape(shape)
        columns.fill_scores(parameters, scores[:-1])
        loss = _turn_into_errors(scores, y, weights)
        gradient = columns.gradient(scores[:-1])
        slopes = parameters[1:]
        gradient[1:] += 2 * ridge * slopes
        return loss + ridge * float(np.vdot(slopes, slopes)), gradient.ravel()

    start, sizes = np.zeros(shape), np.bincount(y, minlength=n_classes) + 1.0
    start[0] = np.log(sizes[:-1]) - np.log(sizes[-1])
    return columns.in_own_units(minimise(objective, start.ravel(), most_iterations).reshape(shape))


class _Standardised:
    """The columns that vary, with mean 0 and deviation 1, behind a column of ones.

    Columns that are mostly 0 stay sparse, and their means are subtracted from the products instead. Which those are
    does not depend on how ``X`` is stored, so dense and sparse rows give the same model.
    """

    def __init__(self, X: np.ndarray | csr_array, weights: np.ndarray) -> None:
        n_rows, self.width = X.shape
        filled = (X != 0).sum(axis=0)
        is_full = (filled > n_rows / 10) | (n_rows * self.width <= _SMALL)
        full, thin = np.flatnonzero(is_full), np.flatnonzero(~is_full & (filled > 0))
        dense = X[:, full] if isinstance(X, np.ndarray) else X[:, full].toarray()
        varies = (dense != dense[0]).any(axis=0)
        dense, total = np.asfortranarray(dense[:, varies]), weights.sum()
        self.sparse = csr_array(X[:, thin]) if len(thin) else None
        self.order = np.concatenate([full[varies], thin])

        self.means = weights @ dense / total
        dense -= self.means
        squares = weights @ dense**2
        if self.sparse is not None:
            means = weights @ self.sparse / total
            self.means = np.append(self.means, means)
            squares = np.append(squares, weights @ self.sparse**2 - total * means**2)
        self.deviations = np.sqrt(squares / (total - 1 if total > 1 else total))
        self.deviations[~(self.deviations > 0)] = np.inf  # lost to rounding: the column then has no effect

        self.n_dense = 1 + dense.shape[1]
        self.dense = np.ones((n_rows, self.n_dense), order="F")
        self.dense[:, 1:] = dense / self.deviations[: self.n_dense - 1]
        if self.sparse is not None:
            self.sparse.data /= self.deviations[self.n_dense - 1 :][self.sparse.indices]
            self.shifts = (self.means / self.deviations)[self.n_dense - 1 :]

    def fill_scores(self, parameters: np.ndarray, scores: np.ndarray) -> None:
        """``scores`` are classes × rows."""
        np.dot(parameters[: self.n_dense].T, self.dense.T, out=scores)
        if self.sparse is not None:
            scores += (self.sparse @ parameters[self.n_dense :] - self.shifts @ parameters[self.n_dense :]).T

    def gradient(self, errors: np.ndarray) -> np.ndarray:
        gradient = np.dot(self.dense.T, errors.T)
        if self.sparse is not None:
            gradient = np.vstack([gradient, self.sparse.T @ errors.T - np.outer(self.shifts, gradient[0])])
        return gradient

    def in_own_units(self, parameters: np.ndarray) -> np.ndarray:
        """The parameters for the columns as they were given."""
        lines = np.zeros((1 + self.width, parameters.shape[1]))
        lines[1 + self.order] = slopes = parameters[1:] / self.deviations[:, None]
        lines[0] = parameters[0] - self.means @ slopes
        return lines


@kernel(error_model="numpy", fastmath={"contract"})
def _turn_into_errors(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Return the negative log-likelihood, and replace each score by its derivative.

    ``scores`` are classes × rows, and the last class's are taken as 0. The inner loops run along rows, in vector
    instructions.
    """
    n_classes, n_rows = scores.shape
    tops, totals = np.empty(n_rows), np.empty(n_rows)
    for row in range(n_rows):
        scores[n_classes - 1, row] = tops[row] = totals[row] = 0.0
    for c in range(n_classes - 1):
        for row in range(n_rows):
            tops[row] = max(tops[row], scores[c, row])
    loss = 0.0
    for row in range(n_rows):
        loss += weights[row] * (tops[row] - scores[y[row], row])
    for c in range(n_classes):
        for row in range(n_rows):
            scores[c, row] = exp_of_negative(scores[c, row] - tops[row])
            totals[row] += scores[c, row]
    for row in range(n_rows):
        loss += weights[row] * math.log(totals[row])
        totals[row] = weights[row] / totals[row]
    for c in range(n_classes - 1):
        for row in range(n_rows):
            scores[c, row] = scores[c, row] * totals[row] - (weights[row] if y[row] == c else 0.0)
    return loss
