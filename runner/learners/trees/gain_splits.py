"""Splits by information gain or, for a numeric class, by the fall in squared deviations.

A split is a table with a line of counts for each branch, of which only the columns in ``present`` are used.
Rounding decides between splits that are equally good, so every sum here is made in the order that Weka makes it.
"""

import numpy as np

from runner.kernels import inner
from runner.learners.trees.growing import LN2, Data, x_log_x
from runner.learners.trees.tree import EPSILON, SQUARES, SUM, WEIGHT

TOTAL, BELOW, ABOVE, MISSING = range(4)
"""The lines of a table: the whole node, and then the branches. A nominal split has its values from `BELOW` on."""


@inner
def clear(table: np.ndarray, n_lines: int, present: np.ndarray) -> None:
    for line in range(n_lines):
        for column in present:
            table[line, column] = 0.0


@inner
def add_row(table: np.ndarray, line: int, data: Data, row: int, weight: float, share: float) -> None:
    if len(data.labels):
        table[line, data.labels[row]] += share * weight
    else:
        y = data.targets[row]
        table[line, WEIGHT] += share * weight
        table[line, SUM] += share * y * weight
        table[line, SQUARES] += share * y * y * weight


@inner
def size_of(table: np.ndarray, line: int, data: Data, present: np.ndarray) -> float:
    if not len(data.labels):
        return table[line, WEIGHT]
    size = 0.0
    for label in present:
        size += table[line, label]
    return size


@inner
def impurity(table: np.ndarray, first: int, end: int, data: Data, present: np.ndarray) -> float:
    """The entropy within some lines, in bits, or the sum of their squared deviations."""
    result = total = 0.0
    if not len(data.labels):
        for line in range(first, end):
            if table[line, WEIGHT] > 0:
                result += table[line, SQUARES] - table[line, SUM] * table[line, SUM] / table[line, WEIGHT]
        return result
    for line in range(first, end):
        size = 0.0
        for label in present:
            result += x_log_x(table[line, label], data.terms)
            size += table[line, label]
        result -= x_log_x(size, data.terms)
        total += size
    return -result / (total * LN2) if total >= EPSILON else 0.0


@inner
def best_cut(
    column: np.ndarray,
    order: np.ndarray,
    n_known: int,
    weight_of: np.ndarray,
    data: Data,
    present: np.ndarray,
    for_stump: bool,
    moving: np.ndarray,
    best: np.ndarray,
) -> int:
    """The position in ``order`` of the last row below the first best cut, or -1. Its table is written to ``best``.

    ``moving`` starts with all rows that have a value in `ABOVE`. A stump counts `MISSING` as a third branch.
    """
    before = 0.0 if for_stump else impurity(moving, ABOVE, ABOVE + 1, data, present)
    end = MISSING + 1 if for_stump else MISSING
    position, best_gain, alone = -1, -np.inf, True
    for i in range(n_known - 1):
        row, following = order[i], order[i + 1]
        weight, is_cut, inside_run = weight_of[row], column[row] < column[following], False
        if len(data.labels):
            moving[BELOW, data.labels[row]] += weight
            moving[ABOVE, data.labels[row]] -= weight
            # The best cut never parts two rows of one class, if each is alone at its value (Fayyad and Irani, 1992).
            inside_run = alone & (data.labels[row] == data.labels[following]) & (position >= 0)
            if inside_run:
                inside_run = weight_of[following] > EPSILON and (
                    i + 2 == n_known or column[following] < column[order[i + 2]]
                )
        else:
            y = data.targets[row]
            square = y * y * weight if for_stump else y * (y * weight)
            moving[BELOW, WEIGHT] += weight
            moving[BELOW, SUM] += y * weight
            moving[BELOW, SQUARES] += square
            moving[ABOVE, WEIGHT] -= weight
            moving[ABOVE, SUM] -= y * weight
            moving[ABOVE, SQUARES] -= square
        alone = is_cut
        if is_cut and not inside_run:
            gain = before - impurity(moving, BELOW, end, data, present)
            if gain > best_gain:
                position, best_gain = i, gain
                for j in present:
                    best[BELOW, j], best[ABOVE, j] = moving[BELOW, j], moving[ABOVE, j]
    return position
