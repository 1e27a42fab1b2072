"""Finding the nearest training rows by Weka's distance, exactly, for dense or sparse rows.

Each row has a point in single precision, such that two points are never farther apart than their rows. One matrix
product gives that bound for all pairs. Only a pair that the bound cannot rule out has its real distance computed.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from runner.filters.cells import Cells, cells_of
from runner.kernels import inner, kernel

PAIRS_AT_ONCE = 1 << 17
_MOST_AXES = 16
"""A nominal attribute's values beyond this many share axes, which only makes the bound weaker."""
_FARTHEST = 1e9
"""Coordinates are clipped to this, so that their products fit in single precision."""


class Neighbours(NamedTuple):
    """An item for each pair of a test row and a neighbour: row by row, and then from near to far."""

    rows: np.ndarray
    neighbours: np.ndarray
    squared_distances: np.ndarray


class Search:
    """The training rows, ready to be searched. ``cards`` counts each attribute's values, and is 0 for a numeric one."""

    def __init__(self, X: Any, cards: np.ndarray) -> None:
        self.cards, self.numeric, self.dense = cards, cards == 0, isinstance(X, np.ndarray)
        low, high = _ranges(X)
        self.varies = (high > low) | ~self.numeric
        scaled = (high > low) & self.numeric
        self.low, self.high = np.where(scaled, low, 0) / 2, np.where(scaled, high, 1) / 2  # halves never overflow
        self.zeros = self._scale(np.zeros(len(cards)), ...)
        rows = self._scaled_rows(X)
        self.centre = np.nan_to_num(np.median(rows[:: 1 + len(rows) // 15], axis=0)) if self.dense else self.zeros
        self.cells, (points, self.squares) = cells_of(rows), self._points(rows)
        self.points = points.T if self.dense else points.T.tocsr()

    def nearest(self, X: Any, k: int) -> Iterator[Neighbours]:
        """Each row's k nearest training rows and all that tie with the last of them, for some rows at a time."""
        from scipy.sparse import csr_array

        if isinstance(X, np.ndarray) != self.dense:
            X = X.toarray() if self.dense else csr_array(X)
        rows = self._scaled_rows(X)
        test, (points, squares) = cells_of(rows), self._points(rows)
        step = min(max(PAIRS_AT_ONCE // len(self.squares), 64), max(len(squares), 1))
        room = max(PAIRS_AT_ONCE, 2 * len(self.squares))
        found = Neighbours(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
        products = np.empty((step, len(self.squares)), np.float32)
        for first in range(0, len(squares), step):
            some = points[first : first + step]
            row, end = first, first + some.shape[0]
            if self.dense:
                np.matmul(some, self.points, out=products[: end - first])
            else:
                (some @ self.points).toarray(out=products[: end - first])
            while row < end:
                bounds = _Bounds(products[row - first : end - first], squares[row:end], self.squares)
                row, count = _select(self.cells, test, row, bounds, self.numeric, self.zeros, k, found)
                yield Neighbours(found.rows[:count], found.neighbours[:count], found.squared_distances[:count])

    def _scaled_rows(self, X: Any) -> Any:
        """Each numeric attribute's training range mapped to [0, 1]. A cell that is not stored stands for `zeros`."""
        if self.dense:
            return self._scale(X, ...)
        rows = X.sorted_indices()
        rows.data = self._scale(rows.data, rows.indices)
        return rows

    def _scale(self, values: np.ndarray, at: Any) -> np.ndarray:
        """Without a range, all values become 0. Infinity becomes the nearer end. ``at`` gives the values' columns."""
        with np.errstate(over="ignore"):
            scaled = (values / 2 - self.low[at]) / (self.high - self.low)[at]
        if (infinite := np.isinf(values)).any():
            scaled[infinite] = values[infinite] > 0
        return scaled * self.varies[at]

    def _points(self, rows: Any) -> tuple[Any, np.ndarray]:
        """The points of scaled rows, and their squared lengths less all that rounding could add to a distance."""
        if self.dense:
            axes = np.where(self.cards > 2, np.minimum(self.cards, _MOST_AXES), 1)
            points, squares = np.zeros((len(rows), axes.sum()), np.float32), np.zeros(len(rows))
            _fill_points(rows, self.numeric, axes, self.centre, points, squares)
            n_terms = points.shape[1]
        else:
            values = np.where(self.numeric[rows.indices], np.nan_to_num(rows.data, nan=0.5), rows.data != 0)
            values = np.clip(values - self.centre[rows.indices], -_FARTHEST, _FARTHEST).astype(np.float32)
            points = type(rows)((values, rows.indices, rows.indptr), rows.shape)
            squares, n_terms = (points.astype(np.float64) ** 2).sum(axis=1), np.diff(rows.indptr)
        return points, (squares * (1 - (n_terms + 16) * 2.0**-23) - 1e-14 * (1 + len(self.cards))).astype(np.float32)


def _ranges(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest finite value; infinite or NaN where it has none."""
    if isinstance(X, np.ndarray):
        finite = np.where(np.isinf(X), np.nan, X)
        return np.fmin.reduce(finite, axis=0), np.fmax.reduce(finite, axis=0)
    low = np.where(np.bincount(X.indices, minlength=X.shape[1]) < X.shape[0], 0, np.nan)
    high, finite = low.copy(), np.where(np.isinf(X.data), np.nan, X.data)
    np.fmin.at(low, X.indices, finite)
    np.fmax.at(high, X.indices, finite)
    return low, high


@kernel(_nrt=False)
def _fill_points(
    rows: np.ndarray, numeric: np.ndarray, axes: np.ndarray, centre: np.ndarray, points: np.ndarray, squares: np.ndarray
) -> None:
    """A number or a two-valued attribute has one axis, and any other an axis per value.

    A missing value lies in the middle, and adds to the squared length what it is at least farther from all others.
    """
    for row in range(len(rows)):
        first, total = 0, 0.0
        for j in range(len(axes)):
            value = rows[row, j]
            if axes[j] > 1:
                total += 0.5
                if not math.isnan(value):
                    points[row, first + int(value) % axes[j]] = math.sqrt(0.5)
            else:
                if math.isnan(value):
                    value, total = 0.5, total + (0.25 if numeric[j] else 0.5)
                value = min(max(value - centre[j], -_FARTHEST), _FARTHEST)
                points[row, first], total = value, total + value * value
            first += axes[j]
        squares[row] = total


class _Bounds(NamedTuple):
    """A pair's squared distance is at least its two squared lengths less twice its product."""

    products: np.ndarray
    """Test rows × training rows."""
    test_squares: np.ndarray
    train_squares: np.ndarray


@kernel(_nrt=False)
def _select(
    train: Cells,
    test: Cells,
    first_row: int,
    bounds: _Bounds,
    numeric: np.ndarray,
    zeros: np.ndarray,
    k: int,
    found: Neighbours,
) -> tuple[int, int]:
    """Fill ``found`` for the rows of ``bounds``, or for as many as it has room. Returns the next row, and the count."""
    rows, neighbours, nearest = found
    squares, n_train, count = bounds.train_squares, len(bounds.train_squares), 0
    for line in range(len(bounds.products)):
        row, start, limit, products = first_row + line, count, np.inf, bounds.products[line]
        if count + n_train > len(rows):
            return row, count
        bar = np.float32(np.inf)
        for block in range(0, n_train, 64):
            others, n_near = range(np.uint64(block), np.uint64(min(block + 64, n_train))), np.int32(0)
            for other in others:  # in vector instructions, and most blocks end here
                n_near = np.int32(n_near + (squares[other] - products[other] - products[other] <= bar))
            if n_near == 0:
                continue
            for other in others:
                if squares[other] - products[other] - products[other] > bar:
                    continue
                distance = _squared_distance(train, np.int64(other), test, row, numeric, zeros)  # type: ignore[arg-type]
                if distance <= limit:
                    place = count
                    while place > start and nearest[place - 1] > distance:
                        nearest[place], neighbours[place] = nearest[place - 1], neighbours[place - 1]
                        place -= 1
                    nearest[place], neighbours[place], rows[count] = distance, other, row
                    count += 1
                    if count - start >= k:
                        limit = nearest[start + k - 1]
                        bar = np.float32(limit * (1 + 1e-6) - bounds.test_squares[line])
                        while nearest[count - 1] > limit:
                            count -= 1
    return first_row + len(bounds.products), count


@inner
def _squared_distance(train: Cells, other: int, test: Cells, row: int, numeric: np.ndarray, zeros: np.ndarray) -> float:
    """Attributes are summed in their declared order, as rounding decides which rows tie."""
    i, i_end, j, j_end = train.starts[other], train.starts[other + 1], test.starts[row], test.starts[row + 1]
    total = 0.0
    if len(train.columns) + len(test.columns) == 0:
        for column in range(np.uint64(i_end - i)):
            one, two = train.values[np.uint64(i) + column], test.values[np.uint64(j) + column]
            total += _squared_gap(one, two, numeric[column])
        return total
    while i < i_end or j < j_end:
        left = train.columns[i] if i < i_end else len(numeric)
        right = test.columns[j] if j < j_end else len(numeric)
        at = min(left, right)
        one, two = train.values[i] if left == at else zeros[at], test.values[j] if right == at else zeros[at]
        total += _squared_gap(one, two, numeric[at])
        i, j = i + (left == at), j + (right == at)
    return total


@inner
def _squared_gap(one: float, two: float, numeric: bool) -> float:
    if not numeric:
        return 0.0 if one == two else 1.0
    gap = one - two
    if math.isnan(gap):  # A missing value is as far away as it could be.
        known = two if math.isnan(one) else one
        gap = 1.0 if math.isnan(known) else max(known, 1.0 - known)
    return gap * gap
