"""How C4.5 chooses the test at a node: gain ratio, with release 8's penalty on numeric attributes.

Sizes are sums of row weights. Entropies are kept multiplied by the size, so that each is a sum of x·log2(x) terms.
"""

import numpy as np

from runner.kernels import kernel

EPSILON = 1e-6
"""Sizes and gains that differ by less than this are equal, as in Weka."""
MIN_GAP = 1e-5
"""No threshold separates values that are closer than this."""


def entropy_terms(limit: int) -> np.ndarray:
    """x·log2(x) for the whole numbers up to ``limit``, which are most of the sizes that a fit meets.

    >>> entropy_terms(2).tolist()
    [0.0, 0.0, 2.0]
    """
    sizes = np.arange(limit + 1.0)
    return sizes * np.log2(np.maximum(sizes, 1))


@kernel
def _term(size: float, terms: np.ndarray) -> float:
    if size < EPSILON:
        return 0.0
    if size < len(terms) and int(size) == size:
        return terms[int(size)]
    return size * np.log2(size)


@kernel
def _gain_ratio(gain: float, total: float, known: float, branch_terms: float, terms: np.ndarray) -> float:
    """Rows without a value count as a further branch in the split's own information."""
    information = _term(total, terms) - branch_terms - _term(total - known, terms)
    return gain * total / information if information >= EPSILON else 0.0


@kernel
def _nominal_split(
    column: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    weight_of: np.ndarray,
    total: float,
    min_leaf: float,
    terms: np.ndarray,
    table: np.ndarray,
) -> tuple[float, float]:
    """The gain and gain ratio of a branch per value; the gain is -1 if the split is not allowed.

    ``table`` is values × classes with a last line and column for the totals. It is all zeros before and after. Only
    the cells that rows fall in are visited, so thousands of values cost no more than a few.
    """
    n_values, n_classes = table.shape[0] - 1, table.shape[1] - 1
    for row in rows:
        if not np.isnan(column[row]):
            table[int(column[row]), y[row]] += weight_of[row]

    cell_terms = 0.0
    for row in rows:
        if not np.isnan(column[row]):
            value, label = int(column[row]), y[row]
            size = table[value, label]
            if size != 0:
                cell_terms += _term(size, terms)
                table[value, n_classes] += size
                table[n_values, label] += size
                table[value, label] = 0.0

    known = branch_terms = class_terms = 0.0
    n_large = 0
    for row in rows:
        if not np.isnan(column[row]) and table[int(column[row]), n_classes] != 0:
            size = table[int(column[row]), n_classes]
            known += size
            branch_terms += _term(size, terms)
            n_large += size > min_leaf - EPSILON
            table[int(column[row]), n_classes] = 0.0
    for label in range(n_classes):
        class_terms += _term(table[n_values, label], terms)
        table[n_values, label] = 0.0

    if n_large < 2:
        return -1.0, 0.0
    saved = _term(known, terms) - class_terms - branch_terms + cell_terms
    gain = saved / total if saved * known / total >= EPSILON else 0.0
    return gain, _gain_ratio(gain, total, known, branch_terms, terms)


@kernel
def _numeric_split(
    column: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    weight_of: np.ndarray,
    total: float,
    min_leaf: float,
    terms: np.ndarray,
    sides: np.ndarray,
) -> tuple[float, float, float]:
    """The gain, gain ratio and midpoint of the best cut; the gain is -1 if none is worth its penalty.

    ``rows`` are sorted by value, missing last. ``sides`` is scratch space of 4 × classes.
    """
    n_classes = sides.shape[1]
    n_known = len(rows)
    while n_known > 0 and np.isnan(column[rows[n_known - 1]]):
        n_known -= 1
    below, above, below_terms, above_terms = 0, 1, 2, 3
    sides[:] = 0.0
    for i in range(n_known):
        sides[above, y[rows[i]]] += weight_of[rows[i]]
    known = cell_terms = 0.0
    for label in range(n_classes):
        known += sides[above, label]
        sides[above_terms, label] = _term(sides[above, label], terms)
        cell_terms += sides[above_terms, label]

    min_side = 0.1 * known / n_classes
    min_side = min_leaf if min_side < min_leaf + EPSILON else min(min_side, 25.0)
    if n_known < 2 * min_side - EPSILON:
        return -1.0, 0.0, 0.0

    unsplit = _term(known, terms) - cell_terms
    size = best_saved = best_size = 0.0
    best = n_cuts = 0
    for i in range(n_known - 1):
        row = rows[i]
        label, weight = y[row], weight_of[row]
        size += weight
        sides[below, label] += weight
        sides[above, label] -= weight
        lower, upper = _term(sides[below, label], terms), _term(sides[above, label], terms)
        cell_terms += (lower - sides[below_terms, label]) + (upper - sides[above_terms, label])
        sides[below_terms, label], sides[above_terms, label] = lower, upper
        if column[row] + MIN_GAP < column[rows[i + 1]] and min(size, known - size) > min_side - EPSILON:
            n_cuts += 1
            saved = unsplit - _term(size, terms) - _term(known - size, terms) + cell_terms
            if saved - best_saved > EPSILON * total:
                best, best_saved, best_size = i, saved, size

    gain = (best_saved - np.log2(max(n_cuts, 1))) / total
    if gain < EPSILON:
        return -1.0, 0.0, 0.0
    low, high = column[rows[best]], column[rows[best + 1]]
    midpoint = low / 2 + high / 2
    branch_terms = _term(best_size, terms) + _term(known - best_size, terms)
    return gain, _gain_ratio(gain, total, known, branch_terms, terms), midpoint if midpoint < high else low


@kernel
def choose_split(
    columns: np.ndarray,
    cards: np.ndarray,
    averaged: np.ndarray,
    y: np.ndarray,
    orders: np.ndarray,
    weight_of: np.ndarray,
    total: float,
    min_leaf: float,
    terms: np.ndarray,
    table: np.ndarray,
) -> tuple[int, float]:
    """The attribute to test, or -1, and the midpoint of its cut if it is numeric.

    The highest gain ratio wins among the splits whose gain reaches the mean over the ``averaged`` attributes.
    ``orders`` has a first line of the node's rows, and then a line of them sorted by each numeric attribute.
    """
    gains, ratios, midpoints = np.empty(len(cards)), np.empty(len(cards)), np.empty(len(cards))
    sides = np.empty((4, table.shape[1] - 1))
    line = n_averaged = 0
    gain_sum = 0.0
    for attribute in range(len(cards)):
        column, midpoint = columns[attribute], 0.0
        if cards[attribute]:
            gain, ratio = _nominal_split(column, y, orders[0], weight_of, total, min_leaf, terms, table)
        else:
            line += 1
            gain, ratio, midpoint = _numeric_split(column, y, orders[line], weight_of, total, min_leaf, terms, sides)
        gains[attribute], ratios[attribute], midpoints[attribute] = gain, ratio, midpoint
        if gain >= 0 and averaged[attribute]:
            gain_sum += gain
            n_averaged += 1

    best, best_ratio, best_midpoint = -1, 0.0, 0.0
    if n_averaged:
        for attribute in range(len(cards)):
            if gains[attribute] >= gain_sum / n_averaged - 1e-3 and ratios[attribute] - best_ratio > EPSILON:
                best, best_ratio, best_midpoint = attribute, ratios[attribute], midpoints[attribute]
    return best, best_midpoint
