"""A linear two-class support vector machine, by sequential minimal optimisation of its dual (Platt, 1998).

This is the two-threshold form of Keerthi, Shevade, Bhattacharyya and Murthy (2001; their modification 1), which Weka's
SMO uses too. On discrete data many rows lie exactly on the optimal boundary, so the solver's path decides their class,
and libsvm's answer differs from Weka's. For the same reason every sum here runs in a fixed order, without BLAS.

A row's error is the machine's output without the bias, less the row's sign. A row is free if its multiplier is strictly
between 0 and its cost. The optimum is reached when no row whose signed multiplier can fall has a larger error than one
whose signed multiplier can rise.
"""

from typing import Any, NamedTuple

import numpy as np

from runner.filters.cells import Cells, cells_of, column_at
from runner.kernels import inner, kernel
from runner.resampling.java_random import JavaRandom

TOLERANCE = 1e-3
"""How far an error may be on the wrong side of the threshold at the end (SMO's ``-L``)."""
LEAST_STEP = 1e-12
"""A multiplier does not move by less than this share of its size (``-P``)."""


class Machine(NamedTuple):
    """A row's margin is its product with the normal, plus the bias."""

    normal: np.ndarray
    bias: float
    multipliers: np.ndarray


class _Rows(NamedTuple):
    """The training rows, whole and as their non-zero cells, which for row i are ``starts[i]:starts[i + 1]``."""

    X: np.ndarray
    """Has no columns where the rows are mostly zeros. ``by_column`` then takes its place, and is otherwise empty."""
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    squares: np.ndarray
    by_column: Cells


class _Free(NamedTuple):
    """The free rows, side by side in the first slots, so that a step updates their errors with vector instructions."""

    slot_of: np.ndarray
    """For every training row; -1 if it is not free."""
    rows: np.ndarray
    since: np.ndarray
    """The step at which the row became free."""
    errors: np.ndarray
    X: np.ndarray
    """Columns × slots."""
    products: np.ndarray
    """Scratch space of 2 × slots, and one more for slot -1."""


def solve(X: Any, signs: np.ndarray, costs: np.ndarray) -> Machine:
    """``signs`` has both -1 and 1, and ``costs`` are positive. Rows are examined in their order.

    Dense and sparse rows give the same machine, to the last bit.
    """
    n_rows, n_columns = X.shape
    cells, by_column = _non_zero_cells(cells_of(X)), cells_of(np.empty((0, 0)))
    if not isinstance(X, np.ndarray):
        if 10 * X.nnz < n_rows * n_columns:
            X, by_column = np.empty((n_rows, 0)), cells_of(X.T.tocsr())
        else:
            X = X.toarray()
    rows, since = np.zeros((2, n_rows), np.int64)
    free = _Free(np.full(n_rows, -1), rows, since, np.empty(n_rows), np.empty(X.T.shape), np.zeros((2, n_rows + 1)))
    normal, multipliers = np.zeros(n_columns), np.zeros(n_rows)
    bias = _optimise(_Rows(X, *cells, by_column), signs, costs, free, normal, multipliers)
    return Machine(normal, bias, multipliers)


def solve_by_rows(X: Any, signs: np.ndarray, costs: np.ndarray) -> Machine:
    """The optimum of `solve`, within its tolerance, by steps that each cost no more than one sparse row has cells.

    This is dual coordinate descent (Hsieh et al., 2008). The bias is the Lagrange multiplier of the constraint that the
    signed multipliers sum to 0, and is found by the method of multipliers, so it is not penalised.
    """
    data = _Rows(np.empty((0, 0)), *_non_zero_cells(cells_of(X)), cells_of(np.empty((0, 0))))
    normal, multipliers, random = np.zeros(X.shape[1]), np.zeros(len(signs)), JavaRandom(1)
    penalty, bias = 0.1 * data.squares.mean() or 1.0, 0.0
    everyone = active = np.arange(len(signs))
    while True:
        violations = np.empty(len(active := random.shuffled(active)))
        bias, balance = _descend(data, active, signs, costs, penalty, bias, normal, multipliers, violations)
        worst = max(violations.max(initial=0), abs(balance) * max(penalty, 1))
        if worst <= TOLERANCE and len(active) == len(everyone):
            return Machine(normal, bias, multipliers)
        # Rows that rest firmly on a bound are left alone until the others have settled.
        active = everyone if worst <= TOLERANCE or (violations < -worst).all() else active[violations >= -worst]


@kernel(error_model="numpy", _nrt=False)
def _descend(
    data: _Rows,
    rows: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    penalty: float,
    bias: float,
    normal: np.ndarray,
    alphas: np.ndarray,
    violations: np.ndarray,
) -> tuple[float, float]:
    """Optimise each row's multiplier in turn, noting how far it was from optimal. Returns the bias and the balance."""
    balance = 0.0
    for row in range(len(signs)):
        balance += signs[row] * alphas[row]
    for turn in range(len(rows)):
        row = rows[turn]
        slope = signs[row] * (_dot(data, row, normal) + bias + penalty * balance) - 1
        violations[turn] = -slope if alphas[row] == 0 else slope if alphas[row] == costs[row] else abs(slope)
        alpha = min(max(alphas[row] - slope / (data.squares[row] + penalty), 0.0), costs[row])
        change, alphas[row] = signs[row] * (alpha - alphas[row]), alpha
        if change:
            balance += change
            for at in range(data.starts[row], data.starts[row + 1]):
                normal[data.columns[at]] += change * data.values[at]
    return bias + penalty * balance, balance


@kernel
def products(cells: Cells, normals: np.ndarray) -> np.ndarray:
    """``X @ normals``, with the same rounding on every processor."""
    result = np.zeros((len(cells.starts) - 1, normals.shape[1]))
    for row in range(len(result)):
        for at in range(cells.starts[row], cells.starts[row + 1]):
            column, value = column_at(cells, row, at), cells.values[at]
            if value != 0:
                for machine in range(normals.shape[1]):
                    result[row, machine] += value * normals[column, machine]
    return result


@kernel
def _non_zero_cells(cells: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    starts, squares = np.zeros(len(cells.starts), np.uint64), np.zeros(len(cells.starts) - 1)
    columns, values = np.empty(len(cells.values), np.uint32), np.empty(len(cells.values))
    end = 0
    for row in range(len(squares)):
        for at in range(cells.starts[row], cells.starts[row + 1]):
            value = cells.values[at]
            if value != 0:
                columns[end], values[end] = column_at(cells, row, at), value
                squares[row] += value * value
                end += 1
        starts[row + 1] = end
    return starts, columns, values, squares


@kernel(error_model="numpy")
def _optimise(
    data: _Rows, signs: np.ndarray, costs: np.ndarray, free: _Free, normal: np.ndarray, alphas: np.ndarray
) -> float:
    """Fill ``normal`` and the multipliers ``alphas``, and return the bias.

    A pass over all rows alternates with passes over the free ones. ``up`` is the row of least known error, ``b_up``,
    among those that can rise; ``low`` and ``b_low`` are the greatest among those that can fall.
    """
    up, b_up, low, b_low = np.flatnonzero(signs > 0)[-1], -1.0, np.flatnonzero(signs < 0)[-1], 1.0
    n_free = clock = 0
    all_rows = True
    while True:
        moved = False
        for two in range(len(signs)):
            if free.slot_of[two] >= 0:
                can_rise, can_fall, error2 = True, True, free.errors[free.slot_of[two]]
            elif all_rows:
                can_rise = (alphas[two] == 0) == (signs[two] > 0)
                can_fall, error2 = not can_rise, _dot(data, two, normal) - signs[two]
                if can_rise and error2 < b_up:
                    up, b_up = two, error2
                elif can_fall and error2 > b_low:
                    low, b_low = two, error2
            else:
                continue

            rise, fall = b_low - error2 if can_rise else 0.0, error2 - b_up if can_fall else 0.0
            one, error1 = (low, b_low) if rise > fall else (up, b_up)
            if max(rise, fall) > 2 * TOLERANCE and one != two:
                k11, k12, k22 = data.squares[one], _product(data, one, two), data.squares[two]
                slope, curvature = signs[two] * (error1 - error2), 2 * k12 - k11 - k22
                alpha1, alpha2 = _best_pair(
                    alphas[one], alphas[two], costs[one], costs[two], signs[one] * signs[two], slope, curvature
                )
                if alpha2 != alphas[two]:
                    change1, change2 = signs[one] * (alpha1 - alphas[one]), signs[two] * (alpha2 - alphas[two])
                    alphas[one], alphas[two], moved = alpha1, alpha2, True
                    _shift(data, one, change1, two, change2, normal, free, n_free)
                    error1 += change1 * k11 + change2 * k12
                    error2 += change1 * k12 + change2 * k22
                    for row, error in ((one, error1), (two, error2)):
                        clock += 1
                        n_free = _place(free, n_free, data.X, row, 0 < alphas[row] < costs[row], error, clock)
                    up, b_up, low, b_low = _extremes(free, n_free)
                    for row, error in ((one, error1), (two, error2)):
                        can_rise = (alphas[row] == 0) == (signs[row] > 0)
                        if can_rise and error < b_up:
                            up, b_up = row, error
                        elif not can_rise and error > b_low:
                            low, b_low = row, error

            if not all_rows and b_up > b_low - 2 * TOLERANCE:
                moved = False
                break
        if all_rows and not moved:
            return -(b_low + b_up) / 2
        all_rows = not moved


@inner
def _dot(data: _Rows, row: int, vector: np.ndarray) -> float:
    total = 0.0
    for at in range(data.starts[row], data.starts[row + 1]):
        total += vector[data.columns[at]] * data.values[at]
    return total


@inner
def _product(data: _Rows, one: int, two: int) -> float:
    if data.X.shape[1]:
        return _dot(data, two, data.X[one])
    total, i, j = 0.0, np.int64(data.starts[one]), np.int64(data.starts[two])
    while i < data.starts[one + 1] and j < data.starts[two + 1]:
        left, right = data.columns[i], data.columns[j]
        if left == right:
            total += data.values[i] * data.values[j]
        i, j = i + (left <= right), j + (right <= left)
    return total


@kernel(error_model="numpy")
def _best_pair(
    alpha1: float, alpha2: float, cost1: float, cost2: float, sign: float, slope: float, curvature: float
) -> tuple[float, float]:
    """Two multipliers at the dual's maximum along their line, or unchanged if that is no real step away."""
    if sign < 0:
        least, most = max(0.0, alpha2 - alpha1), min(cost2, cost1 + alpha2 - alpha1)
    else:
        least, most = max(0.0, alpha1 + alpha2 - cost1), min(cost2, alpha1 + alpha2)
    best = alpha2 - slope / curvature if curvature < 0 else np.copysign(np.inf, slope)  # equal rows: a straight line
    best = min(max(best, least), most)
    if least < most and abs(best - alpha2) >= LEAST_STEP * (best + alpha2 + LEAST_STEP):
        return min(max(alpha1 + sign * (alpha2 - best), 0.0), cost1), best
    return alpha1, alpha2


@inner
def _shift(
    data: _Rows, one: int, change1: float, two: int, change2: float, normal: np.ndarray, free: _Free, n_free: int
) -> None:
    """Add multiples of two rows to the normal, and what follows from that to the free rows' errors."""
    size = np.uint64(n_free)  # an unsigned index needs no check for wrapping around
    for side, row, change in ((0, one, change1), (1, two, change2)):
        for slot in range(size):
            free.products[side, slot] = 0.0
        for at in range(data.starts[row], data.starts[row + 1]):
            column, value = data.columns[at], data.values[at]
            normal[column] += change * value
            if len(free.X):
                for slot in range(size):
                    free.products[side, slot] += value * free.X[column, slot]
            else:
                starts, rows, values = data.by_column
                for other in range(starts[column], starts[column + 1]):
                    free.products[side, free.slot_of[rows[other]]] += value * values[other]
    for slot in range(size):
        free.errors[slot] += change1 * free.products[0, slot] + change2 * free.products[1, slot]


@inner
def _place(free: _Free, n_free: int, X: np.ndarray, row: int, is_free: bool, error: float, clock: int) -> int:
    """Put a row among the free ones, or take it out. Returns their number."""
    slot = free.slot_of[row]
    if is_free:
        if slot < 0:
            slot, n_free = n_free, n_free + 1
            free.slot_of[row], free.rows[slot], free.since[slot] = slot, row, clock
            for column in range(X.shape[1]):
                free.X[column, slot] = X[row, column]
        free.errors[slot] = error
    elif slot >= 0:
        n_free -= 1
        free.rows[slot], free.since[slot] = free.rows[n_free], free.since[n_free]
        free.errors[slot] = free.errors[n_free]
        for column in range(X.shape[1]):
            free.X[column, slot] = free.X[column, n_free]
        free.slot_of[free.rows[slot]], free.slot_of[row] = slot, -1
    return n_free


@inner
def _extremes(free: _Free, n_free: int) -> tuple[int, float, int, float]:
    """The free row of least error and that error, then the same for the greatest. A tie goes to the latest freed."""
    lowest, least, highest, most = 0, np.inf, 0, -np.inf
    for slot in range(n_free):
        error = free.errors[slot]
        if error <= least and (error < least or free.since[slot] > free.since[lowest]):
            lowest, least = slot, error
        if error >= most and (error > most or free.since[slot] > free.since[highest]):
            highest, most = slot, error
    return free.rows[lowest], least, free.rows[highest], most
