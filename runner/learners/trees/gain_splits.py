"""Splits by information gain or, for a numeric class, by the fall in squared deviations.

A split is a table with a line of counts for each branch, of which only the columns in ``present`` are used.
Rounding decides between splits that are equally good, so every sum here is made in the order that Weka makes it.
"""

import numpy as np

from runner.datasets.table import Table
from runner.kernels import inner
from runner.learners.trees.growing import SCORE, Scratch, add_up_bins
from runner.learners.trees.ranks import LN2, Data, x_log_x
from runner.learners.trees.tree import EPSILON, SQUARES, SUM, WEIGHT

TOTAL, BELOW, ABOVE, MISSING = range(4)
"""The lines of a table: the whole node, and then the branches. A nominal split has its values from `BELOW` on."""


def has_exact_sums(table: Table, by_bootstrap: bool = False) -> bool:
    """Whether no sum over whole rows is rounded. Their order then does not matter, and they can be counted by rank."""
    total = len(table) if by_bootstrap else table.weights.sum()
    whole_weights = by_bootstrap or bool(total < 2**53 and (table.weights == table.weights.round()).all())
    if table.n_classes or not whole_weights:
        return whole_weights
    largest = (2**53 / max(len(table), total)) ** 0.5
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
def best_cut_of_bins(
    n_keys: int, data: Data, scratch: Scratch, present: np.ndarray, end: int, table: np.ndarray
) -> int:
    """The position of the last key below the first best cut, or -1. Its branches are left in the table.

    The table starts with the rows that have a value in `TOTAL`, and its branches stop before the line ``end``: only a
    stump has `MISSING` as a branch.
    """
    known = size_of(table, TOTAL, data, present)
    add_up_bins(n_keys, scratch, table[TOTAL], present, data.terms, known < len(data.terms), True)
    if n_keys < 2:
        return -1
    sums, scores = scratch.sums, scratch.sums[SCORE]
    for i in range(0 if len(data.labels) else n_keys - 1):
        size, rest, total = sums[WEIGHT, i], table[TOTAL, WEIGHT] - sums[WEIGHT, i], table[TOTAL, SUM] - sums[SUM, i]
        scores[i] = sums[SUM, i] * sums[SUM, i] / (size if size else 1.0) + total * total / (rest if rest else 1.0)
    position, highest, second = 0, -np.inf, -np.inf
    for i in range(n_keys - 1):
        position, lower = (i, highest) if scores[i] > highest else (position, scores[i])
        highest, second = scores[i] if scores[i] > highest else highest, lower if lower > second else second
    # The scores are rounded otherwise than in Weka, so if several are near the highest they are worked out again.
    near = highest - 1e-12 * (100 * known if len(data.labels) else table[TOTAL, SQUARES])
    if second >= near:
        before, best_gain = impurity(table, TOTAL, BELOW, data, present) if end == MISSING else 0.0, -np.inf
        for i in range(n_keys - 1):
            if scores[i] >= near:
                for j in present:
                    table[BELOW, j], table[ABOVE, j] = sums[j, i], table[TOTAL, j] - sums[j, i]
                gain = before - impurity(table, BELOW, end, data, present)
                if gain > best_gain:
                    position, best_gain = i, gain
    for j in present:
        table[BELOW, j], table[ABOVE, j] = sums[j, position], table[TOTAL, j] - sums[j, position]
    return position


@inner
def best_cut_of_rows(
    n_rows: int,
    order: np.ndarray,
    data: Data,
    scratch: Scratch,
    present: np.ndarray,
    end: int,
    moving: np.ndarray,
    best: np.ndarray,
) -> int:
    """The same for the rows ``order``, whose ranks are the keys. It starts in ``moving``, and ends in ``best``."""
    for j in present:
        moving[BELOW, j], moving[ABOVE, j] = 0.0, moving[TOTAL, j]
    before = impurity(moving, TOTAL, BELOW, data, present) if end == MISSING else 0.0
    keys, labels, weights = scratch.keys, scratch.labels, scratch.weights
    position, best_gain, alone = -1, -np.inf, True
    for i in range(n_rows - 1):
        row, following = order[i], order[i + 1]
        weight, is_cut, inside_run = weights[row], keys[i] < keys[i + 1], False
        if len(labels):
            moving[BELOW, labels[row]] += weight
            moving[ABOVE, labels[row]] -= weight
            # The best cut never parts two rows of one class, if each is alone at its value (Fayyad and Irani, 1992).
            inside_run = alone & (labels[row] == labels[following]) & (position >= 0)
            if inside_run:
                inside_run = weights[following] > EPSILON and (i + 2 == n_rows or keys[i + 1] < keys[i + 2])
        else:
            y = scratch.targets[row]
            square = y * (y * weight) if end == MISSING else y * y * weight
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
