"""Weighted least squares that selects its columns, as in M5 (Wang and Witten, 1997), and its 0/1 columns for labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runner.filters.weka_sort import weka_argsort
from runner.kernels import inner, kernel

SELECTIONS = ("m5", "none", "greedy")
_M5, _NONE, _GREEDY = range(3)
_COLLINEAR = 1.5
"""A standardised coefficient above this is taken as a sign that its column is collinear with others."""


@dataclass(frozen=True)
class OrderedIndicators:
    """Turns a nominal attribute of k labels into k - 1 columns: column j is 1 for all but the j lowest labels.

    Labels are ranked by their mean class (Breiman et al., 1984). Numeric attributes and missing values stay.
    """

    cards: np.ndarray
    ranks: np.ndarray
    """Each label's rank within its attribute, attribute after attribute."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        return _spread(X, self.cards, self.ranks) if self.cards.any() else X

    def names(self, names: Sequence[str], values: Sequence[Sequence[str]]) -> list[str]:
        """The columns' names, such as ``size=medium,large``."""
        result = []
        for name, labels, ranks in zip(names, values, np.split(self.ranks, np.cumsum(self.cards)), strict=False):
            rising = [labels[label] for label in np.argsort(ranks)]
            result += [f"{name}={','.join(rising[j:])}" for j in range(1, len(rising))] if rising else [name]
        return result


def order_labels(X: np.ndarray, cards: np.ndarray, y: np.ndarray, weights: np.ndarray) -> OrderedIndicators:
    """Rank each nominal attribute's labels. A label without rows takes the mean class of all rows with a value."""
    ranks, weighted = [np.empty(0, np.int64)], weights * y
    for j in np.flatnonzero(cards):
        codes = np.fmin(X[:, j], cards[j]).astype(np.int64)  # missing values come last, and are cut off
        sizes, sums = (np.bincount(codes, part, cards[j] + 1)[:-1] for part in (weights, weighted))
        means = np.full(cards[j], sums.sum() / (sizes.sum() or 1))
        ranks.append(weka_argsort(np.divide(sums, sizes, out=means, where=sizes > 0)).argsort())
    return OrderedIndicators(cards, np.concatenate(ranks))


@kernel
def _spread(X: np.ndarray, cards: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    width = 0
    for card in cards:
        width += card - 1 if card else 1
    columns = np.empty((len(X), width))
    for row in range(len(X)):
        column = first_label = 0
        for j in range(len(cards)):
            value = X[row, j]
            for lowest in range(1, cards[j] if cards[j] else 2):
                as_it_is = cards[j] == 0 or math.isnan(value)
                columns[row, column] = value if as_it_is else 1.0 if ranks[first_label + int(value)] >= lowest else 0.0
                column += 1
            first_label += cards[j]
    return columns


def least_squares(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    selection: str = "m5",
    ridge: float = 1e-8,
    drop_collinear: bool = True,
) -> np.ndarray:
    """A coefficient for each column of finite numbers, 0 for one that was dropped, and then the intercept.

    >>> X = np.array([[0.0, 5], [1, 5], [2, 5], [4, 5]])
    >>> least_squares(X, 2 * X[:, 0] + 1, np.ones(4)).round(6).tolist()
    [2.0, 0.0, 1.0]
    """
    columns = np.empty((X.shape[1] + 1, len(y)))
    columns[:-1], columns[-1] = X.T, y
    return fit_columns(columns, weights, SELECTIONS.index(selection), float(ridge), drop_collinear)


@kernel(error_model="numpy")
def fit_columns(
    columns: np.ndarray, weights: np.ndarray, selection: int, ridge: float, drop_collinear: bool
) -> np.ndarray:
    """`least_squares` for kernels. ``columns`` is attributes × rows with the class last, and is overwritten."""
    target, n_rows = len(columns) - 1, len(weights)
    means, deviations, products = np.empty(target + 1), np.empty(target + 1), np.empty((target + 1, target + 1))
    residuals, factor, trial = np.empty(n_rows), np.empty((target + 1, target + 1)), np.empty(target + 1)
    slopes, kept = np.empty(target + 1), np.empty(target + 1)
    n_kept = 0
    for j in range(target + 1):
        means[j], deviations[j] = _standardise(columns[j], weights)
        kept[j] = j < target and deviations[j] > 0
        n_kept += int(kept[j])
        for row in range(n_rows):
            residuals[row] = columns[j, row] * weights[row]
        for other in range(j + 1):
            products[j, other] = _dot(residuals, columns[other], n_rows)
        products[j, j] += ridge

    # The class is standardised too, so a slope's size is its column's strength.
    while True:
        _solve(products, kept, factor, slopes)
        strongest = _extreme(slopes, kept, 1.0)
        if not (drop_collinear and n_kept and abs(slopes[strongest]) > _COLLINEAR):
            break
        kept[strongest] = 0
        n_kept -= 1

    # Akaike's criterion, with the error variance estimated by the full model.
    full_error, freedom = _squared_error(columns, slopes, residuals), n_rows - n_kept - 1
    best = freedom + 2.0 * (n_kept + 1)
    while selection != _NONE:
        weakest, dropped = _extreme(slopes, kept, -1.0), -1
        for j in range(target):
            if kept[j] and (selection == _GREEDY or j == weakest):
                kept[j] = 0
                _solve(products, kept, factor, trial)
                kept[j] = 1
                score = _squared_error(columns, trial, residuals) / full_error * freedom + 2 * n_kept
                if score < best:
                    best, dropped = score, j
                    for other in range(target):
                        slopes[other] = trial[other]
        if dropped < 0:
            break
        kept[dropped] = 0
        n_kept -= 1

    slopes[target] = means[target]
    for j in range(target):
        slopes[j] = slopes[j] * deviations[target] / deviations[j] if kept[j] else 0.0
        slopes[target] -= slopes[j] * means[j]
    return slopes


@inner
def _standardise(column: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Standardise in place, and return the mean and deviation. A constant column becomes exactly 0."""
    first = column[0]
    for row in range(len(column)):
        if weights[row] > 0:
            first = column[row]
            break
    total = offset = squares = 0.0
    for row in range(len(column)):
        total += weights[row]
        offset += weights[row] * (column[row] - first)
    mean = first + offset / total
    for row in range(len(column)):
        column[row] -= mean
        squares += weights[row] * column[row] * column[row]
    deviation = math.sqrt(squares / (total - 1 if total > 1 else total))
    scale = 1 / deviation if deviation > 0 else 0.0
    for row in range(len(column)):
        column[row] *= scale
    return mean, deviation


@inner
def _dot(one: np.ndarray, other: np.ndarray, count: int) -> float:
    """Four running sums, which the processor adds side by side."""
    a = b = c = d = 0.0
    for quad in range(count // 4):
        i = 4 * quad
        a, b = a + one[i] * other[i], b + one[i + 1] * other[i + 1]
        c, d = c + one[i + 2] * other[i + 2], d + one[i + 3] * other[i + 3]
    for i in range(count - count % 4, count):
        a += one[i] * other[i]
    return a + b + c + d


@kernel(error_model="numpy", _nrt=False)
def _solve(products: np.ndarray, kept: np.ndarray, factor: np.ndarray, slopes: np.ndarray) -> None:
    """Solve the normal equations of the kept columns by Cholesky's method. The class's line is the right-hand side.

    A column that the earlier ones determine, which only a ridge of about 0 allows, gets no slope.
    """
    target = len(kept) - 1
    for j in range(target + 1):
        factor[j, j] = 0.0
        if kept[j] or j == target:
            for k in range(j):
                pivot = factor[k, k]
                factor[j, k] = (products[j, k] - _dot(factor[j], factor[k], k)) / pivot if pivot else 0.0
            rest = products[j, j] - _dot(factor[j], factor[j], j)
            factor[j, j] = math.sqrt(rest) if rest > 1e-14 * products[j, j] else 0.0
    for j in range(target - 1, -1, -1):
        slopes[j] = factor[target, j] / factor[j, j] if factor[j, j] else 0.0
        if slopes[j]:
            for k in range(j):
                factor[target, k] -= slopes[j] * factor[j, k]


@inner
def _extreme(slopes: np.ndarray, kept: np.ndarray, sign: float) -> int:
    """The first kept column of the largest slope in size, or for ``sign`` -1 of the smallest."""
    found = -1
    for j in range(len(kept) - 1):
        if kept[j] and (found < 0 or sign * abs(slopes[j]) > sign * abs(slopes[found])):
            found = j
    return found


@kernel(_nrt=False)
def _squared_error(columns: np.ndarray, slopes: np.ndarray, residuals: np.ndarray) -> float:
    """Not weighted, as in Weka."""
    for row in range(len(residuals)):
        residuals[row] = columns[len(columns) - 1, row]
    for j in range(len(columns) - 1):
        slope = slopes[j]
        if slope:
            for row in range(len(residuals)):
                residuals[row] -= slope * columns[j, row]
    return _dot(residuals, residuals, len(residuals))
