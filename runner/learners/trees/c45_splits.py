"""How C4.5 chooses the test at a node: gain ratio, with release 8's penalty on numeric attributes.

Sizes are sums of row weights. Entropies are kept multiplied by the size, so that each is a sum of x·ln(x) terms.
"""

import math
from typing import NamedTuple

import numpy as np

from runner.kernels import inner
from runner.learners.trees.growing import SCORE, SIZE, Scratch, add_up_bins, count_by_rank, terms_of_two
from runner.learners.trees.ranks import LN2, Data, x_log_x
from runner.learners.trees.tree import EPSILON, LEAF

MIN_GAP = 1e-5
"""No threshold separates values that are closer than this."""
_LEAST_GAIN = EPSILON * LN2
_GAIN, _RATIO, _THRESHOLD = range(3)


class Search(NamedTuple):
    """How tests are chosen, and room for the search."""

    min_leaf: float
    binary: bool
    """Whether a nominal test sets one value against the rest."""
    penalised: bool
    """Whether a numeric attribute pays for its number of cuts."""
    most_values: float
    """Attributes with more values are like identifiers: no other would reach a mean that held their gains."""
    known: np.ndarray
    """The class counts of the rows that have a value."""
    present: np.ndarray
    found: np.ndarray
    """For each attribute, the gain, gain ratio and threshold of its best test. The gain is -1 if it has none."""


def new_search(data: Data, n_classes: int, min_leaf: float, binary: bool, penalised: bool) -> Search:
    most_values = max(0.3 * len(data.labels) - EPSILON, 0.5)
    return Search(
        min_leaf=float(min_leaf),
        binary=binary,
        penalised=penalised,
        most_values=most_values if (data.cards < most_values).any() else math.inf,
        known=np.empty(n_classes),
        present=np.empty(n_classes, np.uint32),
        found=np.empty((len(data.cards), 3)),
    )


@inner
def _gain_ratio(saved: float, total: float, known: float, branch_terms: float, terms: np.ndarray) -> float:
    """Rows without a value count as a further branch in the split's own information."""
    information = x_log_x(total, terms, EPSILON) - branch_terms - x_log_x(total - known, terms, EPSILON)
    return saved / information if information >= _LEAST_GAIN else 0.0


@inner
def _split_in_many(
    keys: np.ndarray, bins: np.ndarray, unsplit: float, min_leaf: float, present: np.ndarray, terms: np.ndarray
) -> tuple[float, float, float]:
    """The entropy that a branch per value saves, or -1 if that is not allowed; the terms of their sizes; and NaN."""
    cell_terms = branch_terms = 0.0
    n_large = 0
    for i in range(len(keys)):
        key, size = keys[i], 0.0
        for label in present:
            count, bins[key, label] = bins[key, label], 0.0
            size, cell_terms = size + count, cell_terms + x_log_x(count, terms, EPSILON)
        branch_terms += x_log_x(size, terms, EPSILON)
        n_large += size > min_leaf - EPSILON
    saved = unsplit - branch_terms + cell_terms
    return -1.0 if n_large < 2 else saved if saved > 0 else 0.0, branch_terms, math.nan


@inner
def _split_in_two(
    keys: np.ndarray,
    scratch: Scratch,
    values: np.ndarray,
    numeric: bool,
    in_table: bool,
    n_known: int,
    total: float,
    known: float,
    unsplit: float,
    search: Search,
    present: np.ndarray,
    terms: np.ndarray,
) -> tuple[float, float, float]:
    """The same for the first cut of highest gain, or value of highest gain ratio; and then its threshold."""
    min_side = 0.1 * known / len(search.known)
    if not numeric or min_side < search.min_leaf + EPSILON:
        min_side = search.min_leaf
    elif min_side > 25:
        min_side = 25.0
    add_up_bins(len(keys), scratch, search.known, present, terms, in_table, numeric)
    sizes, scores = scratch.sums[SIZE], scratch.sums[SCORE]
    best, n_tests, best_saved, best_ratio = 0, 0, 0.0, -1.0
    for i in range(len(keys) - numeric):
        if min_side - EPSILON < sizes[i] < known - min_side + EPSILON:
            saved = unsplit + scores[i]
            if not numeric:
                ratio = _gain_ratio(saved, total, known, terms_of_two(sizes[i], known, terms, False), terms)
                n_tests += 1
                if ratio - best_ratio > EPSILON:
                    best, best_saved, best_ratio = i, saved if saved > 0 else 0.0, ratio
            elif values[keys[i]] + MIN_GAP < values[keys[i + 1]]:
                n_tests += 1
                if saved - best_saved > _LEAST_GAIN * total:
                    best, best_saved = i, saved
    if not n_tests:
        return -1.0, 0.0, 0.0
    best_terms = terms_of_two(sizes[best], known, terms, False)
    if not numeric:
        return best_saved, best_terms, values[keys[best]]

    best_saved -= math.log(n_tests) if search.penalised else 0.0
    if best_saved < _LEAST_GAIN * total or n_known < 2 * min_side - EPSILON:
        return -1.0, 0.0, 0.0
    # The threshold is the greatest value in the whole training set that does not exceed the midpoint.
    low, high = np.int64(keys[best]), np.int64(keys[best + 1])
    midpoint = values[low] / 2 + values[high] / 2
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if values[middle] <= midpoint else (low, middle)
    return best_saved, best_terms, values[low]


@inner
def choose_test(data: Data, scratch: Scratch, n_rows: int, counts: np.ndarray, search: Search) -> tuple[int, float]:
    """The attribute to test at the node at hand, or `LEAF`, and its threshold.

    The highest gain ratio wins among the tests whose gain reaches the mean.
    """
    bins, found, terms = scratch.bins, search.found, data.terms
    total, n_present = 0.0, 0
    for j in range(len(counts)):
        total += counts[j]
        search.present[n_present] = j
        n_present += counts[j] > 0
    present, gain_sum, n_averaged = search.present[:n_present], 0.0, 0
    in_table = total < len(terms)
    for i in range(n_rows):
        in_table &= scratch.weights[i] == np.floor(scratch.weights[i])

    for attribute in range(len(data.cards)):
        ranks, values, card = data.ranks[attribute], data.values[attribute], data.cards[attribute]
        n_keys, missing, n_known = count_by_rank(data, attribute, n_rows, scratch), data.missing[attribute], n_rows
        if scratch.keys[n_keys - 1] == missing:
            n_keys -= 1
            for i in range(n_rows):
                n_known -= ranks[scratch.rows[i]] == missing
        keys, known, unsplit = scratch.keys[:n_keys], 0.0, 0.0
        for label in present:
            search.known[label], bins[missing, label] = counts[label] - bins[missing, label], 0.0
            known += search.known[label]
            unsplit -= x_log_x(search.known[label], terms, EPSILON)
        unsplit += x_log_x(known, terms, EPSILON)

        if card and not search.binary:
            test = _split_in_many(keys, bins, unsplit, search.min_leaf, present, terms)
        else:
            test = _split_in_two(
                keys, scratch, values, card == 0, in_table, n_known, total, known, unsplit, search, present, terms
            )
        saved, branch_terms, found[attribute, _THRESHOLD] = test
        found[attribute, _GAIN] = -1.0
        if saved >= 0:
            saved = 0.0 if card and saved * known < _LEAST_GAIN * total else saved
            found[attribute, _GAIN] = saved / (LN2 * total)
            found[attribute, _RATIO] = _gain_ratio(saved, total, known, branch_terms, terms)
            if card < search.most_values:
                gain_sum, n_averaged = gain_sum + found[attribute, _GAIN], n_averaged + 1

    best, best_ratio, threshold = LEAF, 0.0, 0.0
    for attribute in range(len(found) if n_averaged else 0):
        if found[attribute, _GAIN] >= gain_sum / n_averaged - 1e-3 and found[attribute, _RATIO] - best_ratio > EPSILON:
            best, best_ratio, threshold = attribute, found[attribute, _RATIO], found[attribute, _THRESHOLD]
    return best, threshold
