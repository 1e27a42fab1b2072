"""Minimisation by BFGS, with the line search of Dennis and Schnabel (1983, algorithm A6.3.1mod).

Where classes are separable, logistic regression stops well short of its optimum, and the path taken decides the model.
So this has the start, steps and stopping rules of Weka's optimiser, which SciPy's do not. Newton's method
would be quicker, but its exact optimum gives other predictions: 8% of them on vowel, and more on small tables.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from runner.kernels import kernel

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Gives the value and the gradient at a point."""

_RESTART = 200
_MOST_REMEMBERED = 1 << 24
"""Numbers kept of past steps. With so many parameters that 200 steps exceed this, the oldest are forgotten."""
_TOLERANCE = 2.0**-26
_DECREASE, _CURVATURE, _LEAST_STEP = 1e-4, 0.9, 1e-6


class _Point(NamedTuple):
    """A point on the line of search, ``step`` times the direction away from the line's start."""

    step: float
    x: np.ndarray
    value: float
    gradient: np.ndarray
    slope: float


def minimise(objective: Objective, x: np.ndarray, most_iterations: int | None = None) -> np.ndarray:
    """The point at which the search from ``x`` stops.

    >>> minimise(lambda x: ((x - 3) @ (x - 3), 2 * (x - 3)), np.zeros(2)).tolist()
    [3.0, 3.0]
    """
    value, gradient = objective(x)
    memory = min(max(_MOST_REMEMBERED // max(2 * len(x), 1), 5), _RESTART)
    moves, changes, curvatures = np.empty((memory, len(x))), np.empty((memory, len(x))), np.empty(memory)
    iteration = 0
    while iteration != most_iterations:
        n_steps = iteration % _RESTART
        if n_steps == 0:
            longest = 100 * max(math.sqrt(gradient @ gradient), len(x))
        direction = -gradient
        _apply_inverse_hessian(direction, moves, changes, curvatures, n_steps)
        end = _search_line(objective, _Point(0.0, x, value, gradient, 0.0), direction, longest)
        slot = n_steps % memory
        move, change = np.subtract(end.x, x, out=moves[slot]), np.subtract(end.gradient, gradient, out=changes[slot])
        curvatures[slot] = curvature = move @ change
        _, x, value, gradient, _ = end
        steepest = _largest_scaled(gradient, direction, False) / max(abs(value), 1)
        if not min(_largest_scaled(move, x, True), steepest, curvature) >= _TOLERANCE:
            break
        iteration += 1
    return x


def _search_line(objective: Objective, start: _Point, direction: np.ndarray, longest: float) -> _Point:
    """A point that meets Wolfe's two conditions, or failing that the first. ``direction`` is cut to ``longest``."""
    length = math.sqrt(direction @ direction)
    if length > longest:
        direction *= longest / length
    slope = float(start.gradient @ direction)
    if not slope < -_TOLERANCE:
        return start
    least = _LEAST_STEP / _largest_scaled(direction, start.x, True)
    start = start._replace(slope=slope)

    def at(step: float) -> _Point:
        x = start.x + step * direction
        value, gradient = objective(x)
        return _Point(step, x, value, gradient, float(gradient @ direction))

    def is_lower(point: _Point) -> bool:
        return point.value <= start.value + _DECREASE * point.step * slope

    def is_steep(point: _Point) -> bool:
        return point.slope < _CURVATURE * slope

    low, high = at(1.0), None
    while not is_lower(low):
        if low.step < least:
            return start
        low, high = at(_shorter_step(start, low, high)), low
    while high is None and is_steep(low) and low.step * length < longest:
        further = at(min(2 * low.step, longest / length))
        low, high = (further, None) if is_lower(further) else (low, further)
    while high is not None and is_steep(low):
        width = high.step - low.step
        to_minimum = -low.slope * width * width / (2 * (high.value - low.value - low.slope * width))
        between = at(low.step + max(0.2 * width, to_minimum))
        low, high = (between, high) if is_lower(between) else (low, between)
        if high.step - low.step < least:
            break
    return low


def _shorter_step(start: _Point, last: _Point, before: _Point | None) -> float:
    """The minimum of the parabola, or the cubic, through the points so far, within 0.1 to 0.5 of the last step."""
    bend = (last.value - start.value - last.step * start.slope) / last.step**2
    if before is None:
        step = -start.slope / (2 * bend)
    else:
        earlier_bend = (before.value - start.value - before.step * start.slope) / before.step**2
        cubic = (bend - earlier_bend) / (last.step - before.step)
        square = bend - cubic * last.step
        root = math.sqrt(max(0.0, square * square - 3 * cubic * start.slope))
        step = (root - square) / (3 * cubic) if cubic else -start.slope / (2 * square)
    return max(0.1 * last.step, min(step, 0.5 * last.step))  # in this order, NaN gives the shortest step


@kernel(_nrt=False)
def _largest_scaled(values: np.ndarray, scales: np.ndarray, divide: bool) -> float:
    """The largest value in size, each first divided or multiplied by the size of its scale, if that exceeds 1."""
    largest = 0.0
    for i in range(len(values)):
        scale = max(abs(scales[i]), 1.0)
        largest = max(largest, abs(values[i]) / scale if divide else abs(values[i]) * scale)
    return largest


@kernel(fastmath={"reassoc"}, error_model="numpy")
def _apply_inverse_hessian(
    vector: np.ndarray, moves: np.ndarray, changes: np.ndarray, curvatures: np.ndarray, n_steps: int
) -> None:
    """Multiply in place by the estimate that the steps so far give, in Nocedal's (1980) two loops over them."""
    n_known = min(n_steps, len(moves))
    amounts = np.empty(len(moves))
    for turn in range(2 * n_known):
        backwards = turn < n_known
        slot = (n_steps - 1 - turn if backwards else n_steps - 2 * n_known + turn) % len(moves)
        measured, added = (moves[slot], changes[slot]) if backwards else (changes[slot], moves[slot])
        product = 0.0
        for i in range(len(vector)):
            product += measured[i] * vector[i]
        amount = (0.0 if backwards else -amounts[slot]) - product / curvatures[slot]
        amounts[slot] = amount
        for i in range(len(vector)):
            vector[i] += amount * added[i]
