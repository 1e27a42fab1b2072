"""Splits by information gain or, for a numeric class, by the fall in squared deviations.

A split is a table with a line of counts for each branch, of which only the columns in ``present`` are used.
Rounding decides between splits that are equally good, so every sum here is made in the order that Weka makes it.
"""

import numpy as np

from runner.datasets.table import Table
from runner.kernels import inner
from runner.learners.trees.growing import Scratch
from runner.learners.trees.ranks import LN2, Data, x_log_x
from runner.learners.trees.tree import EPSILON, SQUARES, SUM, WEIGHT

TOTAL, BELOW, ABOVE, MISSING = range(4)
"""The lines of a table: the whole node, and then the branches. A nominal split has its values from `BELOW` on."""


def has_exact_sums(table: Table, whole_weights: bool) -> bool:
    """Whether no sum over whole rows is rounded. Their order then does not matter, and they can be counted by rank."""
    if table.n_classes or not whole_weights:
        return whole_weights
    largest = (2**53 / max(len(table), table.weights.sum())) ** 0.5
    return bool(np.abs(table.y).max() < largest / 16 and ((sixteenths := 16 * table.y) == sixteenths.round()).all())


@inner
def clear(table: np.ndarray, n_lines: int, present: np.ndarray) -> None:
    for line in range(n_lines):
        for column in present:
            table[line, column] = 0.0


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
    keys: np.ndarray,
    order: np.ndarray,
    binned: bool,
    data: Data,
    scratch: Scratch,
    present: np.ndarray,
    for_stump: bool,
    moving: np.ndarray,
    best: np.ndarray,
) -> int:
    """The position of the last key below the first best cut, or -1. Its table is written to ``best``.

    The keys are the rising ranks of the rows ``order`` or, if ``binned``, of bins, which are emptied. ``moving`` starts
    with all these in `ABOVE`. A stump counts `MISSING` as a third branch.
    """
    before = 0.0 if for_stump else impurity(moving, ABOVE, ABOVE + 1, data, present)
    bins, labels, weights, n_keys = scratch.bins, scratch.labels, scratch.weights, len(keys)
    position, best_gain, alone = -1, -np.inf, True
    for i in range(n_keys - 1):
        if binned:
            for j in present:
                count, bins[keys[i], j] = bins[keys[i], j], 0.0
                moving[BELOW, j] += count
                moving[ABOVE, j] -= count
        else:
            row, following = order[i], order[i + 1]
            weight, is_cut, inside_run = weights[row], keys[i] < keys[i + 1], False
            if len(labels):
                moving[BELOW, labels[row]] += weight
                moving[ABOVE, labels[row]] -= weight
                # The best cut never parts two rows of one class, each alone at its value (Fayyad and Irani, 1992).
                inside_run = alone & (labels[row] == labels[following]) & (position >= 0)
                if inside_run:
                    inside_run = weights[following] > EPSILON and (i + 2 == n_keys or keys[i + 1] < keys[i + 2])
            else:
                y = scratch.targets[row]
                square = y * y * weight if for_stump else y * (y * weight)
                moving[BELOW, WEIGHT] += weight
                moving[BELOW, SUM] += y * weight
                moving[BELOW, SQUARES] += square
                moving[ABOVE, WEIGHT] -= weight
                moving[ABOVE, SUM] -= y * weight
                moving[ABOVE, SQUARES] -= square
            alone = is_cut
            if inside_run or not is_cut:
                continue
        gain = before - impurity(moving, BELOW, MISSING + 1 if for_stump else MISSING, data, present)
        if gain > best_gain:
            position, best_gain = i, gain
            for j in present:
                best[BELOW, j], best[ABOVE, j] = moving[BELOW, j], moving[ABOVE, j]
    if binned and n_keys:
        for j in present:
            bins[keys[n_keys - 1], j] = 0.0
    return position
