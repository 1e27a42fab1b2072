"""Covariates that stand for the descriptors' effects on the targets' frequencies.

Rows that mix two frequencies of both targets show a dependence that neither kind of row has. So every regression is
adjusted for steps, bends and products of descriptors, chosen by forward selection as in Friedman's MARS (1991). All
targets share them. A cut may fall between any two rows, since one in the wrong place would leave such a mixture.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import chdtri

from runner.emm.conditions import Descriptors
from runner.kernels import kernel

_FEWEST_ROWS = 5
"""On either side of a cut, and with a nominal value that gets a column."""
_MOST_COMPONENTS, _ROWS_PER_COMPONENT = 20, 40
_MOST_TERMS, _ROWS_PER_TERM = 40, 20
_MOST_FACTORS = 11
_RESCANNED = 12
_ALPHA = 0.02
"""The level at which a term enters, before it is divided by the number of products that are tried."""


class Covariates:
    """The covariates of one dataset, from its descriptors and from indicators of its targets' values.

    ``terms`` is rows × covariates, and starts with a constant. ``complete`` is false if the selection ran out of room.
    """

    def __init__(self, descriptors: Descriptors, indicators: np.ndarray) -> None:
        self._columns, self._sources = _numeric_columns(descriptors)
        n_rows = descriptors.n_rows
        linear = _principal_components(self._columns, min(_MOST_COMPONENTS, n_rows // _ROWS_PER_COMPONENT))
        room = min(_MOST_TERMS, n_rows // _ROWS_PER_TERM + 1)
        terms = _select_terms(self._columns, [np.ones(n_rows), *linear], indicators, room)
        self.complete = len(terms) <= len(linear) + room
        self.terms = np.column_stack(terms)

    def columns_of(self, descriptors: list[int]) -> np.ndarray:
        """Some descriptors as plain covariates, rows × columns."""
        return self._columns[np.isin(self._sources, descriptors)].T


def _numeric_columns(descriptors: Descriptors) -> tuple[np.ndarray, np.ndarray]:
    """The descriptors as columns × rows of numbers from 0 to 1, and the descriptor that each column comes from.

    A nominal value, and being missing, get an indicator each. Extreme values are pulled in to the fifth from the end.
    """
    columns, sources = [], []
    for source, (values, labels) in enumerate(zip(descriptors.data, descriptors.labels, strict=True)):
        known = np.sort(values[np.isfinite(values)])
        found = [values == code for code in range(len(labels) == 2, len(labels))] + [np.isnan(values)]
        found = [flags for flags in found if _FEWEST_ROWS <= flags.sum() <= len(values) - _FEWEST_ROWS]
        if not labels and len(known) >= 2 * _FEWEST_ROWS and known[_FEWEST_ROWS - 1] < known[-_FEWEST_ROWS]:
            low, high = known[_FEWEST_ROWS - 1], known[-_FEWEST_ROWS]
            filled = np.where(np.isnan(values), np.median(known), values)
            found.append((filled.clip(low, high) - low) / (high - low))
        columns += found
        sources += [source] * len(found)
    return np.array(columns, float).reshape(len(columns), descriptors.n_rows), np.array(sources, int)


def _principal_components(columns: np.ndarray, most: int) -> np.ndarray:
    """The columns' leading components. Few columns are spanned whole, so even their weak trends are allowed for."""
    standard = (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)
    wide = len(standard) > standard.shape[1]
    variances, vectors = np.linalg.eigh(standard.T @ standard if wide else standard @ standard.T)
    vectors = vectors[:, variances > 1e-6][:, ::-1][:, :most]
    components = vectors.T if wide else vectors.T @ standard
    return components / (2 * components.std(axis=1, keepdims=True))


def _select_terms(columns: np.ndarray, terms: list[np.ndarray], indicators: np.ndarray, room: int) -> list[np.ndarray]:
    """Add to ``terms``, one at a time, the step or bend that best predicts the indicators by least squares.

    A new term is multiplied by a *factor*: the constant or an earlier term. Gains seldom grow, so between two full
    scans only the most promising products are scanned again.
    """
    most, factors = len(terms) + room, terms[:1]
    orders = np.argsort(-columns, axis=1, kind="stable")
    basis = np.linalg.qr(np.column_stack(terms))[0]
    for _ in range(2 if len(columns) else 0):
        gains = np.full((len(factors), len(columns)), np.inf)
        n_before = len(terms)
        while len(terms) < most:
            residuals, degrees = _whitened(indicators - basis @ (basis.T @ indicators))
            table = np.hstack([residuals, basis])
            promising = np.argsort(-gains, axis=None, kind="stable")[: np.isinf(gains).sum() + _RESCANNED]
            found = []
            for f, j in zip(*np.unravel_index(promising, gains.shape), strict=True):
                gains[f, j], cut, bends = _best_cut(columns[j], orders[j], factors[f], table, residuals.shape[1])
                found.append((gains[f, j], f, j, cut, bends))
            gain, f, j, cut, bends = max(found)
            if gain < chdtri(degrees, _ALPHA / gains.size):
                break
            term = factors[f] * (np.maximum(columns[j] - cut, 0) if bends else columns[j] > cut)
            terms.append(term / term.max())
            rest = term - basis @ (basis.T @ term)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            factors = [*factors, terms[-1], *([] if bends else [factors[f] - term])][:_MOST_FACTORS]
            gains = np.vstack([gains, np.full((len(factors) - len(gains), len(columns)), np.inf)])
        if len(terms) == n_before:
            break
    return terms


def _whitened(residuals: np.ndarray) -> tuple[np.ndarray, float]:
    """Decorrelate and scale the columns. A useless term's gain is then about χ², with the returned degrees."""
    n_rows, n_columns = residuals.shape
    standard = residuals / np.maximum(residuals.std(axis=0), 1 / np.sqrt(n_rows))
    root = np.linalg.cholesky(standard.T @ standard / n_rows + n_columns / n_rows * np.eye(n_columns))
    white = solve_triangular(root, standard.T, lower=True, check_finite=False).T
    return np.ascontiguousarray(white), max(1.0, (white**2).sum() / n_rows)


@kernel(error_model="numpy", fastmath=True)
def _best_cut(
    column: np.ndarray, order: np.ndarray, factor: np.ndarray, table: np.ndarray, n_residuals: int
) -> tuple[float, float, bool]:
    """Find the best term ``factor * (column > cut)`` or, if it bends, ``factor * max(column - cut, 0)``.

    ``table`` holds the residuals, then an orthonormal basis of the terms so far. ``order`` lists the rows by falling
    ``column``. Returns the fall in the sum of squared residuals, the cut, and whether the term bends.
    """
    best, best_cut, bends = 0.0, 0.0, False
    step, bend = np.zeros(table.shape[1]), np.zeros(table.shape[1])  # each term's products with the table's columns
    step_square = step_bend = bend_square = 0.0
    n_rows, n_above, previous = np.count_nonzero(factor), 0, 0.0
    for row in order:
        weight = factor[row]
        if weight == 0:
            continue
        drop = previous - column[row]
        if n_above and drop > 0:
            bend_square += drop * (2 * step_bend + drop * step_square)
            step_bend += drop * step_square
            step_all = bend_all = step_gain = bend_gain = 0.0
            for k in range(len(step)):
                bend[k] += drop * step[k]
                step_all += step[k] ** 2
                bend_all += bend[k] ** 2
            for k in range(n_residuals):
                step_gain += step[k] ** 2
                bend_gain += bend[k] ** 2
            step_new, bend_new = step_square - step_all + step_gain, bend_square - bend_all + bend_gain
            if n_above >= _FEWEST_ROWS:
                if n_rows - n_above >= _FEWEST_ROWS and step_new > 1e-6 * step_square and step_gain > best * step_new:
                    best, best_cut, bends = step_gain / step_new, column[row], False
                if bend_new > 1e-6 * bend_square and bend_gain > best * bend_new:
                    best, best_cut, bends = bend_gain / bend_new, column[row], True
        for k in range(len(step)):
            step[k] += weight * table[row, k]
        step_square += weight**2
        n_above, previous = n_above + 1, column[row]
    return best, best_cut, bends
