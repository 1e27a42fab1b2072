"""The dual problem of a two-class support vector machine.

The problem is decomposed into working sets (Joachims, 1999). Each is solved two rows at a time (Platt, 1998), with the
pair chosen by second-order gain (Fan, Chen and Lin, 2005). Kernel values come from matrix products, a block at a time.

A row's coefficient is its multiplier times its sign, and its residual is its sign less the machine's output without
the bias. The optimum is reached when no row that can rise has a larger residual than one that can fall.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from runner.errors import InputError

TOLERANCE = 1e-3
"""By how much the residuals may still be out of order at the end."""
WORKING_SET = 256


class Kernel(NamedTuple):
    """exp(-gamma·‖x - y‖²) if ``name`` is "rbf", (x·y)^degree if it is "poly", and otherwise x·y."""

    name: str
    degree: int
    gamma: float

    def between(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        if self.name == "linear":
            return _product(A, B.T)
        values = A @ B.T
        if self.name == "poly":
            with np.errstate(over="ignore"):
                values **= self.degree
        else:
            values *= 2
            values -= np.einsum("ij,ij->i", A, A)[:, None]
            values -= np.einsum("ij,ij->i", B, B)
            values = np.exp(self.gamma * np.minimum(values, 0, out=values), out=values)
        return values

    def combine(self, A: np.ndarray, coefficients: np.ndarray, B: np.ndarray) -> np.ndarray:
        """``coefficients @ between(A, B)``, which the linear kernel gets without the matrix."""
        if self.name == "linear":
            return _product(_product(coefficients[None], A), B.T)[0]
        return coefficients @ self.between(A, B)


def _product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """``A @ B``, with the same rounding on every processor, which BLAS does not give.

    On discrete data many rows lie exactly on a linear machine's boundary, where rounding decides their class.
    """
    return _multiply(np.require(A, requirements="CW"), np.require(B, requirements="CW"))


@njit(cache=True, nogil=True)
def _multiply(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    result = np.zeros((A.shape[0], B.shape[1]))
    for i in range(A.shape[0]):
        for k in range(A.shape[1]):
            factor = A[i, k]
            if factor != 0:
                for j in range(B.shape[1]):
                    result[i, j] += factor * B[k, j]
    return result


def solve(X: np.ndarray, signs: np.ndarray, costs: np.ndarray, kernel: Kernel) -> tuple[np.ndarray, float]:
    """Each row's coefficient, and the bias. ``signs`` has both -1 and 1, and ``costs`` are positive."""
    X = np.asfortranarray(X)  # each round multiplies by its transpose
    lower, upper = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    coefficients, residuals = np.zeros(len(X)), signs.astype(float)
    working = np.arange(0)
    while True:
        rising = np.where(coefficients < upper, residuals, -np.inf)
        falling = np.where(coefficients > lower, residuals, np.inf)
        highest, lowest = rising.max(), falling.min()
        if highest - lowest < TOLERANCE:
            return coefficients, (highest + lowest) / 2

        working = _next_working_set(working, rising, falling)
        rows, before = X[working], coefficients[working]
        enough = TOLERANCE / 2 if len(working) == len(X) else max(TOLERANCE / 2, (highest - lowest) / 10)
        gram = kernel.between(rows, rows)
        after = _optimise(gram, before, residuals[working], lower[working], upper[working], enough)
        moved = after != before
        if not (moved.any() and np.isfinite(gram).all()):
            raise InputError("the SVM's numbers are too large to compute with: lower degree, c or the row weights")
        coefficients[working] = after
        residuals -= kernel.combine(rows[moved], (after - before)[moved], X)


def _next_working_set(last: np.ndarray, rising: np.ndarray, falling: np.ndarray) -> np.ndarray:
    """The rows that are most out of order, and the last set's rows on the margin, which stop the sets from zigzagging."""
    if len(rising) <= WORKING_SET:
        return np.arange(len(rising))
    kept = last[rising[last] == falling[last]][: WORKING_SET * 3 // 4]
    wanted = (WORKING_SET - len(kept)) // 2
    fresh = np.union1d(_smallest(-rising, wanted), _smallest(falling, wanted))
    return np.concatenate([fresh, kept[~np.isin(kept, fresh)]])


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the smallest values. Ties go to the first, where `argpartition` would leave it to the CPU."""
    limit = np.partition(values, count)[count]
    below = np.flatnonzero(values < limit)
    return np.concatenate([below, np.flatnonzero(values == limit)[: count - len(below)]])


@njit(cache=True, nogil=True, error_model="numpy")
def _optimise(
    gram: np.ndarray, start: np.ndarray, residuals: np.ndarray, lower: np.ndarray, upper: np.ndarray, enough: float
) -> np.ndarray:
    """The working set's coefficients, once its residuals are out of order by less than ``enough``."""
    n_rows = len(start)
    coefficients, diagonal, gains = start.copy(), np.empty(n_rows), np.empty(n_rows)
    for row in range(n_rows):
        diagonal[row] = gram[row, row]
    for _ in range(100 * n_rows):
        up, highest, lowest = 0, -np.inf, np.inf
        for row in range(n_rows):
            if residuals[row] > highest and coefficients[row] < upper[row]:
                up, highest = row, residuals[row]
            if residuals[row] < lowest and coefficients[row] > lower[row]:
                lowest = residuals[row]
        if not highest - lowest >= enough:
            break

        for row in range(n_rows):
            slope = max(highest - residuals[row], 0.0) if coefficients[row] > lower[row] else 0.0
            gains[row] = slope * slope / max(diagonal[up] + diagonal[row] - 2 * gram[up, row], 1e-12)
        down, best = 0, 0.0
        for row in range(n_rows):
            if gains[row] > best:
                down, best = row, gains[row]

        room_up, room_down = upper[up] - coefficients[up], coefficients[down] - lower[down]
        curvature = max(diagonal[up] + diagonal[down] - 2 * gram[up, down], 1e-12)
        step = min((highest - residuals[down]) / curvature, room_up, room_down)
        # A coefficient that rounding left just short of its bound would pass for a row on the margin and move the bias.
        coefficients[up] = upper[up] if room_up < step * (1 + 1e-9) else coefficients[up] + step
        coefficients[down] = lower[down] if room_down < step * (1 + 1e-9) else coefficients[down] - step
        for row in range(n_rows):
            residuals[row] -= step * (gram[up, row] - gram[down, row])
    return coefficients
