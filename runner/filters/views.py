"""Views: the predictors binned, imputed, one-hot or scaled, as learned from training rows and applied to any rows."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from runner.cores import cpu_seconds
from runner.datasets.header import Header, predictor
from runner.datasets.table import MOST_DENSE_CELLS, Table
from runner.errors import InputError
from runner.filters.binning import bin_labels, mdl_cuts
from runner.filters.cells import Cells, cells_of, column_at
from runner.kernels import kernel

VERSION = 1
"""Part of every stored result's key. Raise it when a change here or in `binning` alters any output."""

View = Literal["raw", "binned", "binned_missing", "numeric", "scaled"]
"""The form in which a learner needs the predictors:

- ``raw``: float64 as in `Table.X`.
- ``binned``: int32 codes. MDL bins for numeric attributes, then the mode for missing values.
- ``binned_missing``: the same bins, with -1 for a missing value.
- ``numeric``: float64. The mean or mode for missing values; then one 0/1 column for a two-valued attribute, and one
  column per declared value for any other nominal one.
- ``scaled``: ``numeric``, with the training range of each column mapped to [0, 1].

Sparse rows stay sparse in ``raw``, ``numeric`` and ``scaled``. If they are too many to be made dense, ``scaled`` only
divides a column with negative values by its range, so that its zeros remain.
"""


@dataclass(frozen=True)
class Encoder:
    """Turns rows of `Table.X` into one view. This base class is the view ``raw``."""

    cards: np.ndarray
    """int64: each output column's number of values, 0 for a numeric one."""

    def transform(self, X: Any) -> Any:
        """The rows in this view. ``X`` is left as it is."""
        return _dense(X) if isinstance(X, np.ndarray) else X

    def header(self, header: Header) -> Header:
        """The header of the output, given that of the input."""
        return header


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

    @classmethod
    def of(cls, cards: np.ndarray, cuts: list[np.ndarray]) -> "BinEncoder":
        """The encoder with these cut points for each numeric attribute. A missing value gets -1."""
        numeric, n_cuts = cards == 0, np.zeros(len(cards), np.int64)
        n_cuts[numeric] = [len(points) for points in cuts]
        return cls(
            cards=np.where(numeric, n_cuts + 1, cards),
            numeric=numeric,
            cuts=np.concatenate([np.empty(0), *cuts]),
            starts=np.concatenate([[0], np.cumsum(n_cuts)]),
            fill=np.full(len(cards), -1, np.int32),
        )

    def transform(self, X: np.ndarray) -> np.ndarray:
        _check_width(X, len(self.cards))
        arrays = (self.cards, self.numeric, self.cuts, self.starts, self.fill)
        return _bin_rows(_dense(X), *(np.require(array, requirements=["C", "W"]) for array in arrays))

    def header(self, header: Header) -> Header:
        cuts = np.split(self.cuts, self.starts[1:-1])
        return header.with_predictors(
            predictor(column.name, bin_labels(cuts[j])) if self.numeric[j] else column
            for j, column in enumerate(header.predictors)
        )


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

    def transform(self, X: Any) -> Any:
        _check_width(X, len(self.input_cards))
        if isinstance(X, np.ndarray):
            return self._scale(_one_hot(self.finite(_dense(X), ...), self.input_cards), ...)
        from scipy.sparse import csr_array

        spread, starts = _layout(self.input_cards)
        X = _with_stored_zeros(X, spread | (self._scale(np.zeros(len(starts)), starts) != 0))
        values, is_code = self.finite(X.data, X.indices), spread[X.indices]
        columns = starts[X.indices] + np.where(is_code, values, 0).astype(np.int64)
        values = self._scale(np.where(is_code, 1.0, values), columns)
        result = csr_array((values, columns.astype(X.indices.dtype), X.indptr.copy()), (X.shape[0], len(self.cards)))
        result.eliminate_zeros()
        return result

    def finite(self, values: np.ndarray, attributes: Any) -> np.ndarray:
        """A copy without missing or infinite values. ``attributes`` gives each value's, or is ``...`` for rows."""
        values = np.where(np.isnan(values), self.fill[attributes], values)
        if (infinite := np.isinf(values)).any():
            return np.where(infinite, np.clip(values, self.lowest[attributes], self.highest[attributes]), values)
        return values

    def _scale(self, values: np.ndarray, columns: Any) -> np.ndarray:
        """Scale in place. ``columns`` gives each value's output column, or is ``...`` for whole rows."""
        if self.ranges is not None:
            low, high = self.ranges[0] / 2, self.ranges[1] / 2  # in halves, no difference overflows
            values /= 2
            values -= low[columns]
            values /= np.where(high > low, high - low, 1)[columns]
            values[..., (high == low)[columns]] = 0
        return values

    @property
    def sources(self) -> np.ndarray:
        """The attribute that each output column comes from."""
        return np.repeat(np.arange(len(self.input_cards)), _widths(self.input_cards))

    def header(self, header: Header) -> Header:
        names = []
        for name, declared in zip(header.names, header.values, strict=True):
            names += [f"{name}={value}" for value in (declared[1:] if len(declared) == 2 else declared)] or [name]
        return header.with_predictors(map(predictor, names))


class Prepared(NamedTuple):
    """Training rows in a view."""

    encoder: Encoder
    rows: Table
    seconds: float
    """The CPU time that it took. Every learner that uses it is charged this in full."""

    def table(self) -> Table:
        """The rows for one fit, so that the views which a fit makes of them do not outlive it."""
        return replace(self.rows)


def prepare(table: Table, view: View, dense_for: str | None = None) -> Prepared:
    """A table in a view, made once and kept with the table. ``dense_for`` names a learner that needs it dense."""
    if view == "raw" and not table.is_sparse and _dense(table.X) is table.X and table.view_cards is None:
        return Prepared(Encoder(table.cards), table, 0.0)  # at once, as every member of an ensemble comes this way
    if (key := (view, dense_for is None)) not in table.views:
        start = cpu_seconds()
        rows = table.dense(dense_for) if dense_for else table
        if view.startswith("binned") and not table.n_classes:
            raise InputError(f'MDL bins need a nominal class, and "{table.header.target.name}" is numeric')
        encoder = fit_encoder(
            view, rows.X, rows.cards, rows.y, rows.n_classes, rows.weights, as_repeats=rows.weights_are_counts
        )
        rows = replace(rows, X=encoder.transform(rows.X), view_cards=None if view == "raw" else encoder.cards)
        table.views[key] = Prepared(encoder, rows, cpu_seconds() - start)
    return table.views[key]


def fit_encoder(
    view: View,
    X: Any,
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
    weights = np.require(weights, np.float64, ["C", "W"])
    if view in ("binned", "binned_missing"):
        X = _dense(X)
        bins = _fit_bins(X, cards, y, weights, as_repeats)
        return replace(bins, fill=_modes(bins.transform(X), bins.cards, weights)) if view == "binned" else bins
    if view in ("numeric", "scaled"):
        return fit_numbers(X, cards, weights, scale=view == "scaled")
    raise ValueError(f"unknown view {view!r}")


@dataclass(frozen=True)
class DatasetBins:
    """What ``fit_on = "dataset"`` learns: it imputes, bins, and drops the numeric attributes that get no cut.

    The cut points have seen the test rows' classes, so scores on the result are optimistic.
    """

    imputer: NumberEncoder
    bins: BinEncoder

    @classmethod
    def fit(cls, table: Table) -> "DatasetBins":
        if not table.n_classes:
            raise InputError('fit_on = "dataset" makes MDL bins, which need a nominal class, and this one is numeric')
        table = table.dense('fit_on = "dataset"')
        imputer = fit_numbers(table.X, table.cards, table.weights, scale=False)
        return cls(imputer, _fit_bins(imputer.impute(table.X), table.cards, table.y, table.weights))

    def apply(self, table: Table) -> Table:
        """If no attribute would be left, the first one is kept, as most classifiers refuse a table without columns."""
        X = self.bins.transform(self.imputer.impute(table.dense('fit_on = "dataset"').X)).astype(np.float64)
        uncut = np.array(table.header.predictor_positions)[self.bins.numeric & (self.bins.cards == 1)]
        dropped = set(uncut[1:] if len(uncut) == len(self.bins.cards) else uncut)
        binned = replace(table, header=self.bins.header(table.header), X=X)
        return binned.keep([j for j in range(len(table.header.columns)) if j not in dropped])


def _dense(X: Any) -> np.ndarray:
    """Rows as a writable array in C order, which is the one layout that kernels are compiled for."""
    return np.require(X if isinstance(X, np.ndarray) else X.toarray(), np.float64, ["C", "W"])


def _check_width(X: np.ndarray, width: int) -> None:
    if X.ndim != 2 or X.shape[1] != width:
        raise ValueError(f"expected rows of {width} attributes, but got an array of shape {X.shape}")


def _fit_bins(
    X: np.ndarray, cards: np.ndarray, y: np.ndarray, weights: np.ndarray, as_repeats: bool = False
) -> BinEncoder:
    if not (labelled := y >= 0).all():
        X, y, weights = X[labelled], y[labelled], weights[labelled]
    return BinEncoder.of(cards, mdl_cuts(X, np.flatnonzero(cards == 0), y, weights, as_repeats=as_repeats))


def fit_numbers(X: Any, cards: np.ndarray, weights: np.ndarray, *, scale: bool) -> NumberEncoder:
    if not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    offsets, sums = np.cumsum(cards) - cards, np.zeros((4, len(cards)))
    summary, counts = np.zeros((3, len(cards))), np.zeros(cards.sum())
    _summarise(cells_of(X), np.require(weights, requirements=["C", "W"]), cards, offsets, sums, counts, summary)
    fill, lowest, highest = summary

    sources = np.repeat(np.arange(len(cards)), _widths(cards))
    ranges = None
    if scale:
        low, high, spread = lowest[sources], highest[sources], _layout(cards)[0]
        high[spread[sources]] = counts[np.repeat(spread, cards)] > 0
        low = np.where(spread[sources], high * (lowest == highest)[sources], low)
        if not isinstance(X, np.ndarray) and X.shape[0] * X.shape[1] > MOST_DENSE_CELLS:
            low, high = np.maximum(low, 0), high - np.minimum(low, 0)
        ranges = low, high
    return NumberEncoder(np.zeros(len(sources), np.int64), cards, fill, lowest, highest, ranges)


@kernel(error_model="numpy", _nrt=False)
def _summarise(
    cells: Cells,
    weights: np.ndarray,
    cards: np.ndarray,
    offsets: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    summary: np.ndarray,
) -> None:
    """Fill ``summary`` with each attribute's mean or mode, least and greatest finite value, and ``counts`` by label.

    Sums run in row order as in Weka, because whether a mean equals one of the values decides a cut.
    """
    fill, lowest, highest = summary[0], summary[1], summary[2]
    stored, known, weighted, shrunk = sums[0], sums[1], sums[2], sums[3]
    total = 0.0
    for row in range(len(weights)):
        total += weights[row]
    for row in range(len(weights)):
        weight, share = weights[row], weights[row] / total
        for at in range(cells.starts[row], cells.starts[row + 1]):
            j, value = column_at(cells, row, at), cells.values[at]
            stored[j] += weight
            if math.isfinite(value):
                lowest[j] = min(lowest[j], value) if known[j] else value
                highest[j] = max(highest[j], value) if known[j] else value
                known[j] += weight
                weighted[j] += value * weight
                shrunk[j] += value * share  # for where the other sum overflows
                if 0 <= value < cards[j]:
                    counts[offsets[j] + int(value)] += weight
    for j in range(len(cards)):
        if stored[j] < total:  # Sparse rows leave out their zeros.
            lowest[j], highest[j] = min(lowest[j], 0.0), max(highest[j], 0.0)
            known[j] = total - (stored[j] - known[j])
            if cards[j]:
                counts[offsets[j]] += total - stored[j]
        for code in range(cards[j]):
            if counts[offsets[j] + code] > counts[offsets[j] + int(fill[j])]:
                fill[j] = code
        if known[j] and not cards[j]:
            mean = weighted[j] / known[j] if math.isfinite(weighted[j]) else shrunk[j] * (total / known[j])
            fill[j] = min(max(mean, lowest[j]), highest[j])  # rounding must not give a constant column a second value


def _with_stored_zeros(X: Any, wanted: np.ndarray) -> Any:
    """Sparse rows in which the wanted columns have a stored cell in every row."""
    from scipy.sparse import coo_array

    if not wanted.any():
        return X
    old, columns = X.tocoo(), np.flatnonzero(wanted).astype(X.indices.dtype)
    rows = np.append(old.row, np.arange(X.shape[0], dtype=old.row.dtype).repeat(len(columns)))
    values = np.append(old.data, np.zeros(len(rows) - old.nnz))
    return coo_array((values, (rows, np.append(old.col, np.tile(columns, X.shape[0])))), X.shape).tocsr()


def _widths(cards: np.ndarray) -> np.ndarray:
    """How many columns of numbers each attribute becomes."""
    return np.where(cards > 2, cards, 1)


def _layout(cards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each attribute gets a 0/1 column per value, and its first column."""
    widths = _widths(cards)
    return (cards > 2) | (cards == 1), np.cumsum(widths) - widths


def _one_hot(X: np.ndarray, cards: np.ndarray) -> np.ndarray:
    spread, starts = _layout(cards)
    if not spread.any():
        return X
    result = np.zeros((len(X), _widths(cards).sum()))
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
