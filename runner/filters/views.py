"""Binning, imputing, one-hot columns and scaling: learned from training rows, then applied to any rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.table import Problem, View
from runner.filters.binning import bin_labels, mdl_cuts
from runner.kernels import kernel
from runner.words import quoted_listing

VERSION = 1
"""Part of every stored result's key. Raise it when a change here or in `binning` alters any output."""

Values = Sequence[Sequence[str]]
"""Each attribute's declared values; none for a numeric one."""


@dataclass(frozen=True)
class Encoder:
    """Turns rows of `Problem.X` into one view. This base class is the view ``raw``."""

    cards: np.ndarray
    """int64: each output column's number of values, 0 for a numeric one."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        """The rows in this view, writable and in C order. ``X`` is left as it is."""
        return np.require(X, np.float64, ["C", "W"])

    def names(self, names: Sequence[str], values: Values) -> list[str]:
        """The output columns' names, given the attributes' names and declared values."""
        return list(names)

    def values(self, values: Values) -> list[tuple[str, ...]]:
        """The output columns' declared values, given those of the attributes."""
        return [tuple(declared) for declared in values]


@dataclass(frozen=True)
class BinEncoder(Encoder):
    """The views ``binned`` and ``binned_missing``."""

    numeric: np.ndarray
    """Whether each attribute is numeric, and so has cut points."""
    cuts: np.ndarray
    starts: np.ndarray
    """Attribute j's cut points are ``cuts[starts[j]:starts[j + 1]]``."""
    fill: np.ndarray
    """The code that a missing value gets."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        _check_width(X, len(self.cards))
        arrays = (self.cards, self.numeric, self.cuts, self.starts, self.fill)
        return _bin_rows(super().transform(X), *(np.require(array, requirements=["C", "W"]) for array in arrays))

    def values(self, values: Values) -> list[tuple[str, ...]]:
        cuts = np.split(self.cuts, self.starts[1:-1])
        return [bin_labels(cuts[j]) if self.numeric[j] else tuple(declared) for j, declared in enumerate(values)]


@dataclass(frozen=True)
class NumberEncoder(Encoder):
    """The views ``numeric`` and ``scaled``."""

    input_cards: np.ndarray
    fill: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    """For each attribute, what replaces a missing value, minus infinity and infinity."""
    ranges: tuple[np.ndarray, np.ndarray] | None = None
    """For ``scaled``, each output column's least and greatest training value."""

    def impute(self, X: np.ndarray) -> np.ndarray:
        """The attributes as they are, but for missing values."""
        return np.where(np.isnan(X), self.fill, X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        _check_width(X, len(self.input_cards))
        result = self.impute(super().transform(X))
        if (infinite := np.isinf(result)).any():
            result = np.where(infinite, np.clip(result, self.lowest, self.highest), result)
        result = _one_hot(result, self.input_cards)
        if self.ranges is not None:
            low, high = self.ranges[0] / 2, self.ranges[1] / 2  # in halves, no difference overflows
            result /= 2
            result -= low
            result /= np.where(high > low, high - low, 1)
            result[:, high == low] = 0
        return result

    def names(self, names: Sequence[str], values: Values) -> list[str]:
        result = []
        for name, declared in zip(names, values, strict=True):
            result += [f"{name}={value}" for value in (declared[1:] if len(declared) == 2 else declared)] or [name]
        return result

    def values(self, values: Values) -> list[tuple[str, ...]]:
        return [()] * len(self.cards)


def fit_encoder(
    view: View,
    X: np.ndarray,
    cards: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    *,
    as_repeats: bool = False,
) -> Encoder:
    """Learn a view from training rows.

    Means and modes are weighted, and the first value wins a tie. An attribute without any value is filled with 0 or its
    first value. In ``numeric`` and ``scaled``, an infinite value becomes the nearest finite training value, and a
    column that is constant in training is scaled to 0 in every row. For ``as_repeats``, see `mdl_cuts`.
    """
    cards = np.array(cards, dtype=np.int64)
    _check_width(X, len(cards))
    if view == "raw":
        return Encoder(cards)
    X, weights = np.require(X, np.float64, ["C", "W"]), np.require(weights, np.float64, ["C", "W"])
    if view in ("binned", "binned_missing"):
        bins = _fit_bins(X, cards, y, weights, as_repeats)
        return replace(bins, fill=_modes(bins.transform(X), bins.cards, weights)) if view == "binned" else bins
    if view in ("numeric", "scaled"):
        return _fit_numbers(X, cards, weights, scale=view == "scaled")
    raise ValueError(f"unknown view {view!r}")


def bin_whole_dataset(problem: Problem) -> Problem:
    """Impute, then bin, on all rows at once, and drop the numeric attributes that get no cut.

    The cut points have seen the test rows' classes, so scores on the result are optimistic.
    """
    X = _fit_numbers(problem.X, problem.cards, problem.weights, scale=False).impute(problem.X)
    bins = _fit_bins(X, problem.cards, problem.y, problem.weights)
    keep = ~bins.numeric | (bins.cards > 1)
    notes, warnings = list(problem.notes), list(problem.warnings)
    if len(keep) and not keep.any():
        keep[0] = True  # most classifiers refuse a table without columns
        warnings.append("Binning found no cut point in any attribute, so learners see only the class frequencies.")
    elif dropped := [name for name, kept in zip(problem.names, keep, strict=True) if not kept]:
        notes.append(f"Left out, as binning found no cut point: {quoted_listing(dropped)}.")
    values = bins.values(problem.values)
    return replace(
        problem,
        X=np.ascontiguousarray(bins.transform(X)[:, keep], dtype=np.float64),
        cards=bins.cards[keep],
        names=tuple(problem.names[j] for j in np.flatnonzero(keep)),
        values=tuple(values[j] for j in np.flatnonzero(keep)),
        notes=notes,
        warnings=warnings,
    )


def _check_width(X: np.ndarray, width: int) -> None:
    if X.ndim != 2 or X.shape[1] != width:
        raise ValueError(f"expected rows of {width} attributes, but got an array of shape {X.shape}")


def _fit_bins(
    X: np.ndarray, cards: np.ndarray, y: np.ndarray, weights: np.ndarray, as_repeats: bool = False
) -> BinEncoder:
    if not (labelled := y >= 0).all():
        X, y, weights = X[labelled], y[labelled], weights[labelled]
    numeric = cards == 0
    cuts = mdl_cuts(X, np.flatnonzero(numeric), y, weights, as_repeats=as_repeats)
    n_cuts = np.zeros(len(cards), np.int64)
    n_cuts[numeric] = [len(points) for points in cuts]
    return BinEncoder(
        cards=np.where(numeric, n_cuts + 1, cards),
        numeric=numeric,
        cuts=np.concatenate([np.empty(0), *cuts]),
        starts=np.concatenate([[0], np.cumsum(n_cuts)]),
        fill=np.full(len(cards), -1, np.int32),
    )


def _fit_numbers(X: np.ndarray, cards: np.ndarray, weights: np.ndarray, *, scale: bool) -> NumberEncoder:
    if not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    widths = _widths(cards)
    fill, lowest, highest = np.zeros((3, len(cards)))
    low, high = np.zeros((2, widths.sum()))
    for j, (card, end) in enumerate(zip(cards, np.cumsum(widths), strict=True)):
        known = np.isfinite(X[:, j])
        column, column_weights = X[:, j][known], weights[known]
        if not len(column):
            continue
        lowest[j], highest[j] = low[end - 1], high[end - 1] = column.min(), column.max()
        if card == 0:
            fill[j] = _mean(column, column_weights, lowest[j], highest[j])
            continue
        counts = np.bincount(column.astype(np.int64), column_weights, minlength=card)
        fill[j] = counts.argmax()
        if card != 2:
            high[end - card : end] = counts > 0
            low[end - card : end] = (counts > 0) & (lowest[j] == highest[j])
    ranges = (low, high) if scale else None
    return NumberEncoder(np.zeros(len(low), np.int64), cards, fill, lowest, highest, ranges)


def _mean(column: np.ndarray, weights: np.ndarray, lowest: float, highest: float) -> float:
    """The weighted mean, summed in row order as in Weka: whether it equals a value of the column decides a cut."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.cumsum(column * weights)[-1] / np.cumsum(weights)[-1]
    if not np.isfinite(mean):
        mean = np.sum(column * (weights / weights.sum()))
    return min(max(mean, lowest), highest)  # rounding must not give a constant column a second value


def _widths(cards: np.ndarray) -> np.ndarray:
    """How many columns of numbers each attribute becomes."""
    return np.where(cards > 2, cards, 1)


def _one_hot(X: np.ndarray, cards: np.ndarray) -> np.ndarray:
    spread = (cards > 2) | (cards == 1)
    if not spread.any():
        return X
    widths = _widths(cards)
    starts = np.cumsum(widths) - widths
    result = np.zeros((len(X), widths.sum()))
    result[:, starts[~spread]] = X[:, ~spread]
    np.put_along_axis(result, starts[spread] + X[:, spread].astype(np.int64), 1.0, axis=1)
    return result


@kernel
def _bin_rows(
    X: np.ndarray, cards: np.ndarray, numeric: np.ndarray, cuts: np.ndarray, starts: np.ndarray, fill: np.ndarray
) -> np.ndarray:
    """Codes for all cells. A value equal to a cut goes to the lower bin; an undeclared nominal one is missing."""
    codes = np.empty(X.shape, np.int32)
    for row in range(X.shape[0]):
        for j in range(X.shape[1]):
            value = X[row, j]
            if not numeric[j]:
                codes[row, j] = int(value) if 0 <= value < cards[j] else fill[j]
            elif np.isnan(value):
                codes[row, j] = fill[j]
            else:
                low, high = starts[j], starts[j + 1]
                while high - low > 8:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if value > cuts[middle] else (low, middle)
                code = low - starts[j]
                for cut in range(low, high):  # counting the last few is quicker than branching on each
                    code += value > cuts[cut]
                codes[row, j] = code
    return codes


@kernel
def _modes(codes: np.ndarray, cards: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's first code of greatest weight, not counting -1."""
    starts = np.zeros(len(cards) + 1, np.int64)
    for j in range(len(cards)):
        starts[j + 1] = starts[j] + cards[j]
    counts = np.zeros(starts[-1])
    for row in range(codes.shape[0]):
        for j in range(codes.shape[1]):
            if codes[row, j] >= 0:
                counts[starts[j] + codes[row, j]] += weights[row]
    modes = np.zeros(len(cards), np.int32)
    for j in range(len(cards)):
        for code in range(cards[j]):
            if counts[starts[j] + code] > counts[starts[j] + modes[j]]:
                modes[j] = code
    return modes
