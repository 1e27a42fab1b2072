"""How C4.5 chooses the test at a node: gain ratio, with release 8's penalty on numeric attributes.

Sizes are sums of row weights. Entropies are kept multiplied by the size, so that each is a sum of x·ln(x) terms.
"""

import math
from typing import NamedTuple

import numpy as np

from runner.kernels import inner
from runner.learners.trees.growing import LN2, Data, Scratch, sort_by_rank, x_log_x
from runner.learners.trees.tree import EPSILON, LEAF

MIN_GAP = 1e-5
"""No threshold separates values that are closer than this."""
_LEAST_GAIN = EPSILON * LN2
_GAIN, _RATIO, _THRESHOLD = range(3)

_Test = tuple[float, float, float]
"""The entropy that a test saves, or -1 if it is not allowed; the sum of its branch sizes' terms; and its threshold."""


class Search(NamedTuple):
    """How tests are chosen, and room for the search."""

    min_leaf: float
    binary: bool
    """Whether a nominal test sets one value against the rest."""
    penalised: bool
    """Whether a numeric attribute pays for its number of cuts."""
    most_values: float
    """Attributes with more values are like identifiers: no other would reach a mean that held their gains."""
    table: np.ndarray
    """Values × classes, all zeros between attributes, and a last line for the rows that have a value."""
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
        table=np.zeros((data.cards.max(initial=0) + 2, n_classes)),
        present=np.empty(n_classes, np.uint32),
        found=np.empty((len(data.cards), 3)),
    )


@inner
def _term(size: float, terms: np.ndarray) -> float:
    return x_log_x(size, terms) if size >= EPSILON else 0.0


@inner
def _entropy_in_two(
    table: np.ndarray, line: int, size: float, known: float, present: np.ndarray, terms: np.ndarray
) -> float:
    """The entropy that is left when a line of the table is set against the other rows that have a value."""
    entropy = _term(size, terms) + _term(known - size, terms)
    for label in present:
        entropy -= _term(table[line, label], terms) + _term(table[-1, label] - table[line, label], terms)
    return entropy


@inner
def _gain_ratio(saved: float, total: float, known: float, branch_terms: float, terms: np.ndarray) -> float:
    """Rows without a value count as a further branch in the split's own information."""
    information = _term(total, terms) - branch_terms - _term(total - known, terms)
    return saved / information if information >= _LEAST_GAIN else 0.0


@inner
def _branch_per_value(
    codes: np.ndarray,
    card: int,
    rows: np.ndarray,
    unsplit: float,
    min_leaf: float,
    table: np.ndarray,
    present: np.ndarray,
    terms: np.ndarray,
) -> _Test:
    cell_terms = branch_terms = 0.0
    n_large = 0
    for i in range(card if card < len(rows) else len(rows)):  # thousands of values cost no more than the rows do
        code, size = np.uint32(i) if card < len(rows) else codes[rows[i]], 0.0
        for label in present:
            size += table[code, label]
            cell_terms += _term(table[code, label], terms)
            table[code, label] = 0.0
        branch_terms += _term(size, terms)
        n_large += size > min_leaf - EPSILON
    saved = unsplit - branch_terms + cell_terms
    return -1.0 if n_large < 2 else saved if saved > 0 else 0.0, branch_terms, math.nan


@inner
def _value_against_rest(
    card: int,
    total: float,
    known: float,
    unsplit: float,
    min_leaf: float,
    table: np.ndarray,
    present: np.ndarray,
    terms: np.ndarray,
) -> _Test:
    """The first value of highest gain ratio."""
    best, best_ratio = (-1.0, 0.0, 0.0), -1.0
    for code in range(card):
        size = 0.0
        for label in present:
            size += table[code, label]
        if min_leaf - EPSILON < size < known - min_leaf + EPSILON:
            saved = unsplit - _entropy_in_two(table, code, size, known, present, terms)
            branch_terms = _term(size, terms) + _term(known - size, terms)
            ratio = _gain_ratio(saved, total, known, branch_terms, terms)
            if ratio - best_ratio > EPSILON:
                best, best_ratio = (saved if saved > 0 else 0.0, branch_terms, 1.0 * code), ratio
        for label in present:
            table[code, label] = 0.0
    return best


@inner
def _best_cut(
    column: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    weight_of: np.ndarray,
    total: float,
    known: float,
    unsplit: float,
    search: Search,
    present: np.ndarray,
    terms: np.ndarray,
) -> _Test:
    """The first midpoint of highest gain. ``order`` is the rows that have a value, sorted by it."""
    table = search.table
    min_side = 0.1 * known / table.shape[1]
    min_side = search.min_leaf if min_side < search.min_leaf + EPSILON else 25.0 if min_side > 25 else min_side
    if len(order) < 2 * min_side - EPSILON:
        return -1.0, 0.0, 0.0
    size = best_size = best_saved = 0.0
    best = n_cuts = 0
    for i in range(len(order) - 1):
        row = order[i]
        size += weight_of[row]
        table[0, labels[row]] += weight_of[row]
        if column[row] + MIN_GAP < column[order[i + 1]] and min_side - EPSILON < size < known - min_side + EPSILON:
            n_cuts += 1
            saved = unsplit - _entropy_in_two(table, 0, size, known, present, terms)
            if saved - best_saved > _LEAST_GAIN * total:
                best, best_saved, best_size = i, saved, size
    for label in present:
        table[0, label] = 0.0
    if search.penalised and n_cuts:
        best_saved -= math.log(n_cuts)
    if best_saved < _LEAST_GAIN * total:
        return -1.0, 0.0, 0.0
    low, high = column[order[best]], column[order[best + 1]]
    midpoint = low / 2 + high / 2
    return best_saved, _term(best_size, terms) + _term(known - best_size, terms), midpoint if midpoint < high else low


@inner
def choose_test(data: Data, scratch: Scratch, n_rows: int, counts: np.ndarray, search: Search) -> tuple[int, float]:
    """The attribute to test at the node at hand, or `LEAF`, and its threshold, which for a number is a midpoint.

    The highest gain ratio wins among the tests whose gain reaches the mean.
    """
    table, found, terms, labels, weight_of = search.table, search.found, data.terms, data.labels, scratch.weight_of
    rows, order = scratch.rows[:n_rows], scratch.order
    total, n_present = 0.0, 0
    for j in range(len(counts)):
        total += counts[j]
        search.present[n_present] = j
        n_present += counts[j] > 0
    present, gain_sum, n_averaged = search.present[:n_present], 0.0, 0

    for attribute in range(len(data.cards)):
        column, codes, card, n_known = data.columns[attribute], data.ranks[attribute], data.cards[attribute], n_rows
        found[attribute, _GAIN] = -1.0
        if card:
            for row in rows:
                table[codes[row], labels[row]] += weight_of[row]
        elif sort_by_rank(codes, n_rows, scratch):
            while math.isnan(column[order[n_known - 1]]):
                n_known -= 1
                table[card, labels[order[n_known]]] += weight_of[order[n_known]]
        else:
            continue
        known = unsplit = 0.0
        for label in present:  # line `card` has the rows without a value
            table[-1, label], table[card, label] = counts[label] - table[card, label], 0.0
            known += table[-1, label]
            unsplit -= _term(table[-1, label], terms)
        unsplit += _term(known, terms)

        if not card:
            test = _best_cut(column, order[:n_known], labels, weight_of, total, known, unsplit, search, present, terms)
        elif search.binary:
            test = _value_against_rest(card, total, known, unsplit, search.min_leaf, table, present, terms)
        else:
            test = _branch_per_value(codes, card, rows, unsplit, search.min_leaf, table, present, terms)
        saved, branch_terms, found[attribute, _THRESHOLD] = test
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
