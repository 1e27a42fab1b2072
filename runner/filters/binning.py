"""Supervised cut points by Fayyad and Irani's (1993) minimum description length rule, equal to Weka's.

An attribute is sorted once and packed into runs of one class. Each range is then scanned with a running entropy, which
costs the same for any number of classes, and only the candidates that come within rounding error of the best are
summed afresh. Those sums run in class order, so that rounding settles exact ties as it does in Weka.
"""

import math
import sys
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from runner.filters.sorting import sort_known
from runner.kernels import kernel

_LARGEST = sys.float_info.max
_LN2 = math.log(2)
_ROUNDING = 1e-10
"""A bound on the running entropy's error, relative to the largest of its terms."""


def mdl_cuts(
    X: Any,
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    *,
    as_repeats: bool = False,
    count_candidates: bool = False,
) -> list[np.ndarray]:
    """The rising cut points of each of ``columns``. Missing values are ignored; every row must have a class.

    As in Weka, weights count in the entropies, but naming a cut costs log2(rows - 1) bits whatever the rows weigh.
    So a row of weight 2 is nearly, but not quite, two rows. With ``as_repeats`` it is exactly two, and a row of
    weight 0 is absent, which is what scikit-learn's ``sample_weight`` promises.

    With ``count_candidates`` a cut costs log2(candidate cuts) bits instead, and ``X`` may be a ``csc_array``.

    >>> X = np.arange(8.0).reshape(8, 1)
    >>> mdl_cuts(X, np.array([0]), np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.ones(8))
    [array([3.5])]
    """
    if as_repeats and not weights.all():
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    if not len(columns) or not len(y):
        return [np.empty(0) for _ in columns]
    y, weights = np.asarray(y, np.int32), np.asarray(weights, np.float64)
    n_classes = int(y.max()) + 1
    # Whole weights add up to the same in any order. Others are taken row by row, because in Weka what rounding
    # leaves of a class's weight counts as that class being present.
    whole = bool((weights == np.floor(weights)).all() and weights.sum() < 2**53)
    counts = np.arange(len(y) + 1.0 if whole else 1.0)
    table = counts * np.log(np.maximum(counts, 1))
    totals, cuts = np.bincount(y, weights), []
    for column in columns:
        if isinstance(X, np.ndarray):
            cells, labels, sizes = X[:, column], y, weights
        else:
            cells, labels, sizes = _with_zeros(X, column, y, weights, totals)
        values, rows = sort_known(cells)
        classes, masses, ends, may_cut = _pack_runs(values, labels[rows], sizes[rows], n_classes, whole)
        counted = (
            np.append(0, values[1:] != values[:-1]).cumsum().take(ends - 1, mode="clip") + 1
            if count_candidates
            else ends
        )
        is_cut = _split_runs(classes, masses, counted, may_cut, n_classes, table, as_repeats and not count_candidates)
        cuts.append(_midpoints(values, ends[is_cut]))
    return cuts


def _with_zeros(
    X: Any, column: int, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sparse column's values with their classes and weights. One row for each class stands for all its zeros."""
    stored = slice(X.indptr[column], X.indptr[column + 1])
    labels, sizes = y[X.indices[stored]], weights[X.indices[stored]]
    left = totals - np.bincount(labels, sizes, len(totals))
    present = left.nonzero()[0].astype(np.int32)
    return (
        np.concatenate([X.data[stored], np.zeros(len(present))]),
        np.concatenate([labels, present]),
        np.concatenate([sizes, left[present]]),
    )


def bin_labels(cuts: np.ndarray) -> tuple[str, ...]:
    """Weka's names for the bins, quotes included. Cuts get six decimals, or as many more as tell the bins apart.

    >>> bin_labels(np.array([2.45, 6.0]))
    ("'(-inf-2.45]'", "'(2.45-6]'", "'(6-inf)'")
    """
    if not len(cuts):
        return ("'All'",)
    decimals = 6
    while True:
        edges = [_format_cut(cut, decimals) for cut in cuts.tolist()]
        labels = (*(f"'({low}-{high}]'" for low, high in pairwise(["-inf", *edges])), f"'({edges[-1]}-inf)'")
        if len(set(labels)) == len(labels) or len(set(edges)) >= len(np.unique(cuts)):
            return labels
        decimals += 1


def _format_cut(cut: float, decimals: int) -> str:
    if abs(cut) >= _LARGEST:
        return str(cut)
    if 1e-6 < abs(cut) < 1e9 and cut * 2 ** (decimals + 1) % 2 != 1:  # no tie, so Python rounds as Java does
        return f"{cut:.{decimals}f}".rstrip("0").rstrip(".")
    # Java rounds the binary value, but goes by the shortest digits of whole numbers and of half the last decimal.
    exact = Decimal(repr(cut)) if cut.is_integer() or abs(cut) == 5e-7 else Decimal(cut)
    rounded = exact.quantize(Decimal(1).scaleb(-decimals), context=Context(prec=700, rounding=ROUND_HALF_UP))
    return f"{rounded:f}".rstrip("0").rstrip(".")


@kernel
def _midpoints(values: np.ndarray, above: np.ndarray) -> np.ndarray:
    """The cut just below each of the sorted positions ``above``. It parts infinite values from finite ones too."""
    cuts = np.empty(len(above))
    for i in range(len(above)):
        low, high = values[above[i] - 1], values[above[i]]
        if high == np.inf:
            cuts[i] = _LARGEST
        elif abs(low + high) == np.inf:
            cuts[i] = low / 2 + high / 2
        else:
            cuts[i] = (low + high) / 2
    return cuts


@kernel
def _pack_runs(
    values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int, merge: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sorted rows as runs: each one's class and weight, and whether a cut may follow it, after how many rows.

    With ``merge``, the rows of one value make one run per class, and neighbouring values that hold one and the same
    class make a single run, since the best cut never lies between them (Fayyad and Irani's boundary points).
    """
    n_rows = len(values)
    classes = np.empty(n_rows, np.int32)
    masses = np.empty(n_rows)
    ends = np.empty(n_rows, np.int64)
    may_cut = np.zeros(n_rows, np.bool_)
    run_of_class = np.full(n_classes, -1)
    n_runs = first_of_value = 0
    previous_pure = False
    for row in range(n_rows):
        if merge and run_of_class[y[row]] >= first_of_value:
            masses[run_of_class[y[row]]] += weights[row]
        else:
            classes[n_runs], masses[n_runs] = y[row], weights[row]
            run_of_class[y[row]] = n_runs
            n_runs += 1
        if row + 1 < n_rows and values[row] == values[row + 1]:
            continue
        pure = merge and n_runs == first_of_value + 1 and masses[first_of_value] > 0
        if pure and previous_pure and classes[n_runs - 2] == y[row]:
            n_runs -= 1
            masses[n_runs - 1] += masses[n_runs]
            run_of_class[y[row]] = -1
        ends[n_runs - 1], may_cut[n_runs - 1] = row + 1, True
        first_of_value, previous_pure = n_runs, pure
    return classes[:n_runs], masses[:n_runs], ends[:n_runs], may_cut[:n_runs]


@kernel
def _split_runs(
    classes: np.ndarray,
    masses: np.ndarray,
    ends: np.ndarray,
    may_cut: np.ndarray,
    n_classes: int,
    table: np.ndarray,
    as_repeats: bool,
) -> np.ndarray:
    """Whether a cut follows each run. The leftmost unfinished range is cut until the rule refuses, then the next."""
    is_cut = np.zeros(len(classes), np.bool_)
    estimates = np.empty(len(classes))
    stops = np.empty(len(classes) + 1, np.int64)
    stops[0] = len(classes)
    start = depth = 0
    while depth >= 0 and start < len(classes):
        stop = stops[depth]
        n_rows = float(ends[stop - 1] - (ends[start - 1] if start else 0))
        if as_repeats:
            n_rows = masses[start:stop].sum()
        best = _best_cut(
            classes[start:stop], masses[start:stop], may_cut[start:stop], n_rows, n_classes, table, estimates
        )
        if best < 0:
            start = stop
            depth -= 1
        else:
            is_cut[start + best] = True
            depth += 1
            stops[depth] = start + best + 1
    return is_cut


@kernel
def _best_cut(
    classes: np.ndarray,
    masses: np.ndarray,
    may_cut: np.ndarray,
    n_rows: float,
    n_classes: int,
    table: np.ndarray,
    estimates: np.ndarray,
) -> int:
    """The run after which a cut leaves least entropy, the first on a tie; -1 if that cut does not pay for itself."""
    total = np.zeros(n_classes)
    for run in range(len(classes)):
        total[classes[run]] += masses[run]
    size, present, entropy = _describe(total)
    if present < 2:
        return -1
    limit = _estimate(classes, masses, may_cut, total, size, table, estimates) + _ROUNDING * (
        abs(_x_log_x(size)) + size
    )
    below, above = np.zeros(n_classes), total
    best, least, cost = -1, entropy, 0.0
    for run in range(len(classes) - 1):
        below[classes[run]] += masses[run]
        above[classes[run]] -= masses[run]
        if may_cut[run] and estimates[run] <= limit:
            size_below, present_below, entropy_below = _describe(below)
            size_above, present_above, entropy_above = _describe(above)
            nats = _subtract_information(_subtract_information(0.0, below), above)
            remaining = -nats / ((size_below + size_above) * _LN2)
            if remaining < least:
                best, least = run, remaining
                cost = present_below * entropy_below + present_above * entropy_above - present * entropy
    cost += math.log2(max(n_rows - 1, 1.0)) + present * math.log2(3) + math.log2(1 - 2 * math.pow(3, -present))
    return best if entropy - least > cost / size else -1


@kernel
def _estimate(
    classes: np.ndarray,
    masses: np.ndarray,
    may_cut: np.ndarray,
    total: np.ndarray,
    size: float,
    table: np.ndarray,
    estimates: np.ndarray,
) -> float:
    """Fill ``estimates`` with the nats that a cut after each run leaves, less a constant, and return the least."""
    below, terms = np.zeros(len(total)), np.empty(len(total))
    for c in range(len(total)):
        terms[c] = _look_up(total[c], table)
    size_below = sum_of_terms = 0.0
    least = np.inf
    for run in range(len(classes) - 1):
        c = classes[run]
        below[c] += masses[run]
        size_below += masses[run]
        term = _look_up(below[c], table) + _look_up(total[c] - below[c], table)
        sum_of_terms += term - terms[c]
        terms[c] = term
        if may_cut[run]:
            estimates[run] = _look_up(size_below, table) + _look_up(size - size_below, table) - sum_of_terms
            least = min(least, estimates[run])
    return least


@kernel
def _describe(counts: np.ndarray) -> tuple[float, int, float]:
    """The total of class counts, the number of classes present, and the entropy in bits."""
    size, present = 0.0, 0
    for weight in counts:
        size += weight
        present += weight > 0
    return size, present, -_subtract_information(0.0, counts) / (size * _LN2) if size > 0 else 0.0


@kernel
def _subtract_information(nats: float, counts: np.ndarray) -> float:
    """``nats``, less what it takes to name the class of every counted row."""
    size = 0.0
    for weight in counts:
        nats += _x_log_x(weight)
        size += weight
    return nats - _x_log_x(size)


@kernel
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@kernel(inline="always")
def _look_up(x: float, table: np.ndarray) -> float:
    """x ln x. A table of more than one entry means that all weights are whole."""
    return table[int(x)] if len(table) > 1 and x < len(table) else _x_log_x(x)
