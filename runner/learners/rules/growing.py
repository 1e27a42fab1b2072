"""Growing and pruning one of RIPPER's rules."""

import math
from typing import NamedTuple

import numpy as np

from runner.filters.weka_sort import weka_sort
from runner.kernels import inner, kernel
from runner.resampling.java_random import shuffle

EQUALS, AT_MOST, AT_LEAST = range(3)
"""A condition is a line of an attribute, one of these tests, and the position of one of the attribute's values."""
TOLERANCE = 1e-6


class Rows(NamedTuple):
    """The training rows, with every value replaced by its position among the attribute's sorted or declared values."""

    codes: np.ndarray
    """int32, attributes × rows. A missing value is the attribute's number of values."""
    sizes: np.ndarray
    """Each attribute's number of values."""
    numeric: np.ndarray
    weights: np.ndarray
    positives: np.ndarray
    """The weight of each row of the class whose rules are being learned, and 0 for the others."""


@kernel
def deal(rows: np.ndarray, y: np.ndarray, n_classes: int, n_folds: int, state: np.ndarray) -> np.ndarray:
    """The rows shuffled within each class, dealt into folds, and the folds joined."""
    grouped, dealt = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    end = 0
    for label in range(n_classes):
        start = end
        for row in rows:
            if y[row] == label:
                grouped[end] = row
                end += 1
        shuffle(state, grouped[start:end])
    end = 0
    for fold in range(n_folds):
        for at in range(fold, len(rows), n_folds):
            dealt[end] = grouped[at]
            end += 1
    return dealt


@inner
def _holds(code: int, size: int, test: int, value: int) -> bool:
    return (code <= value or test == AT_LEAST) & (code >= value or test == AT_MOST) & (code < size)


@kernel
def coverage(data: Rows, rule: np.ndarray) -> np.ndarray:
    """Whether the rule covers each training row."""
    covered = np.empty(len(data.weights), np.bool_)
    for row in range(len(covered)):
        covered[row] = True
    for k in range(len(rule)):
        codes, size, test, value = data.codes[rule[k, 0]], data.sizes[rule[k, 0]], rule[k, 1], rule[k, 2]
        for row in range(len(covered)):
            covered[row] &= _holds(codes[row], size, test, value)
    return covered


@kernel(error_model="numpy")
def grow(data: Rows, growing: np.ndarray, start: np.ndarray, least_weight: float, in_order: bool) -> np.ndarray:
    """Add to the rule ``start``, which covers the growing rows, the condition of most FOIL gain until none gains.

    Fractional weights leave ties to rounding. ``in_order`` then sorts and sums the rows as Weka does. Whole weights
    give the same sums in any order, and are counted by value, which is far quicker.
    """
    codes, sizes, numeric, weights, positives = data
    n_rows, length, most_values = len(growing), len(start), len(growing)
    rule = np.empty((length + n_rows, 3), np.int64)  # every condition leaves out a row at least
    for k in range(length):
        rule[k, 0], rule[k, 1], rule[k, 2] = start[k, 0], start[k, 1], start[k, 2]
    for size in sizes:
        most_values = max(most_values, size + 1)
    rows, best_rows, keys = np.empty(n_rows, np.int32), np.empty(n_rows, np.int32), np.empty(most_values)
    total_at, positive_at = np.empty(most_values), np.empty(most_values)
    for value in range(most_values):
        total_at[value] = positive_at[value] = 0.0
    total = positive = 0.0
    for i in range(n_rows):
        rows[i] = growing[i]
        total, positive = total + weights[rows[i]], positive + positives[rows[i]]
    rate = (positive + 1) / (total + 1)

    while rate < 1 - TOLERANCE and length < len(rule):
        best = (0.0, 0.0, 0.0, 0, 0)
        for j in range(len(sizes)):
            column, n_entries = codes[j], 0
            if numeric[j] and (in_order or sizes[j] > 32 * n_rows):
                for i in range(n_rows):
                    keys[i] = column[rows[i]]
                weka_sort(keys, rows, n_rows)
                while n_entries < n_rows and keys[n_entries] < sizes[j]:
                    total_at[n_entries], positive_at[n_entries] = weights[rows[n_entries]], positives[rows[n_entries]]
                    n_entries += 1
            elif numeric[j] or not _is_tested(rule, length, j):
                n_entries = _count_by_value(column, sizes[j], rows, n_rows, data, keys, total_at, positive_at)
            found = _best_condition(keys, total_at, positive_at, n_entries, numeric[j], rate, best[0])
            if found[0] > best[0]:
                best, rule[length, 0] = found, j
                for i in range(n_rows):
                    best_rows[i] = rows[i]
        gain, positive, rate, test, value = best
        if gain <= 0 or positive < least_weight - TOLERANCE:
            break
        j, rule[length, 1], rule[length, 2] = rule[length, 0], test, value
        length, n_before, n_rows = length + 1, n_rows, 0
        for i in range(n_before):
            rows[n_rows] = best_rows[i]
            n_rows += _holds(codes[j, best_rows[i]], sizes[j], test, value)
    return rule[:length]


@inner
def _is_tested(rule: np.ndarray, length: int, attribute: int) -> bool:
    tested = False
    for k in range(length):
        tested |= rule[k, 0] == attribute
    return tested


@inner
def _count_by_value(
    column: np.ndarray,
    size: int,
    rows: np.ndarray,
    n_rows: int,
    data: Rows,
    keys: np.ndarray,
    total_at: np.ndarray,
    positive_at: np.ndarray,
) -> int:
    """Make an entry for each value that the rows have, in rising order, and return their number."""
    for i in range(n_rows):
        row = np.uint32(rows[i])  # unsigned, to spare the check for a negative index
        total_at[np.uint32(column[row])] += data.weights[row]
        positive_at[np.uint32(column[row])] += data.positives[row]
    total_at[size] = positive_at[size] = 0.0
    n_entries = 0
    for value in range(size):
        total, positive = total_at[value], positive_at[value]
        total_at[value] = positive_at[value] = 0.0
        keys[n_entries], total_at[n_entries], positive_at[n_entries] = value, total, positive
        n_entries += total > 0
    return n_entries


@kernel(error_model="numpy", _nrt=False)
def _best_condition(
    keys: np.ndarray, total_at: np.ndarray, positive_at: np.ndarray, count: int, numeric: bool, rate: float, bar: float
) -> tuple[float, float, float, int, int]:
    """The gain, positive weight, rate, test and value of the first best condition whose gain is above ``bar``.

    The entries are in order of value, and are cleared.
    """
    best = (bar, 0.0, 0.0, 0, 0)
    below = positive_below = above = positive_above = 0.0
    for i in range(count):
        above, positive_above = above + total_at[i], positive_above + positive_at[i]
    for i in range(count):
        value = int(keys[i])
        if not numeric:
            best = _better(best, positive_at[i], total_at[i], rate, EQUALS, value)
        else:
            if i == 0 or keys[i] > keys[i - 1]:
                best = _better(best, positive_above, above, rate, AT_LEAST, value)
            below, positive_below = below + total_at[i], positive_below + positive_at[i]
            above, positive_above = above - total_at[i], positive_above - positive_at[i]
            if i == count - 1 or keys[i] < keys[i + 1]:
                best = _better(best, positive_below, below, rate, AT_MOST, value)
        total_at[i] = positive_at[i] = 0.0
    return best


@inner
def _better(
    best: tuple[float, float, float, int, int], positive: float, total: float, old_rate: float, test: int, value: int
) -> tuple[float, float, float, int, int]:
    """The given condition if it gains more than the best so far. As ln x ≤ x - 1, few need a logarithm to tell."""
    before = old_rate * (total + 1)
    if positive * (positive + 1 - before) >= (best[0] * 0.69 - TOLERANCE) * before:
        rate = (positive + 1) / (total + 1)
        gain = positive * (math.log(rate) / math.log(2.0) - math.log(old_rate) / math.log(2.0))
        if gain > best[0]:
            return gain, positive, rate, np.int64(test), value  # type: ignore[return-value]
    return best


@kernel(error_model="numpy")
def pruned_length(data: Rows, pruning: np.ndarray, rule: np.ndarray, by_accuracy: bool) -> int:
    """How many of its first conditions a rule keeps: the fewest that score best on the pruning rows."""
    sums = np.empty((len(rule) + 1, 3))  # for each length: covered positives, covered rows, uncovered negatives
    for k in range(len(sums)):
        sums[k, 0] = sums[k, 1] = sums[k, 2] = 0.0
    for row in pruning:
        for k in range(len(sums)):
            j = rule[k - 1, 0] if k else 0
            if k and not _holds(data.codes[j, row], data.sizes[j], rule[k - 1, 1], rule[k - 1, 2]):
                sums[k, 2] += data.weights[row] - data.positives[row]
                break
            sums[k, 0] += data.positives[row]
            sums[k, 1] += data.weights[row]
    if sums[0, 1] <= TOLERANCE:
        return len(rule)
    length, best, uncovered = 0, 0.0, 0.0
    for k in range(len(sums)):
        uncovered += sums[k, 2]
        score = (sums[k, 0] + uncovered) / sums[0, 1] if by_accuracy and k else (sums[k, 0] + 1) / (sums[k, 1] + 2)
        if score > best:
            length, best = k, score
    return length
