"""What attributes say about the class and about each other, in bits. Sparse rows stay sparse."""

import math
from typing import NamedTuple, Self

import numpy as np

from runner.datasets.table import Table
from runner.filters.binning import mdl_cuts
from runner.filters.views import BinEncoder
from runner.kernels import inner, kernel

_LN2 = math.log(2)


class Information(NamedTuple):
    """For each attribute, in its two-way table with one other column."""

    gain: np.ndarray
    entropy: np.ndarray
    other_entropy: np.ndarray


class BinnedColumns(NamedTuple):
    """The attributes in MDL bins, without the cells that were 0. A missing value's code is the number of values."""

    starts: np.ndarray
    rows: np.ndarray
    codes: np.ndarray
    """Attribute j has ``codes[i]`` in the row ``rows[i]``, for i from ``starts[j]`` up to ``starts[j + 1]``."""
    zero_codes: np.ndarray
    """Each attribute's code in all other rows."""
    cards: np.ndarray
    n_rows: int

    @classmethod
    def of(cls, table: Table) -> Self:
        if table.is_sparse:
            X = table.X.tocsc()
            starts, rows, cells = X.indptr, X.indices, X.data
        else:
            X, stored = table.X, table.X.T != 0
            starts, rows, cells = np.append(0, stored.sum(axis=1).cumsum()), stored.nonzero()[1], X.T[stored]
        cuts = mdl_cuts(X, np.flatnonzero(table.cards == 0), table.y, np.ones(len(table)), count_candidates=True)
        bins, starts = BinEncoder.of(table.cards, cuts), starts.astype(np.int64)
        arrays = bins.cards, bins.numeric, bins.cuts, bins.starts
        zero_codes = _bin_cells(np.arange(len(starts)), np.zeros(len(bins.cards)), *arrays)
        return cls(
            starts, rows.astype(np.int32), _bin_cells(starts, cells, *arrays), zero_codes, bins.cards, len(table)
        )

    def column(self, attribute: int) -> np.ndarray:
        codes = np.full(self.n_rows, self.zero_codes[attribute], np.int32)
        stored = slice(self.starts[attribute], self.starts[attribute + 1])
        codes[self.rows[stored]] = self.codes[stored]
        return codes

    def against(self, other: np.ndarray, card: int, missing_as_value: bool) -> Information:
        """Set every attribute against a column of codes with ``card`` values."""
        found, totals = np.zeros((3, len(self.cards))), np.bincount(other, minlength=card + 1).astype(np.float64)
        tables = np.zeros((2, int(self.cards.max(initial=0)) + 2, card + 2))
        _cross_tabulate(self, np.array(other, np.int32), totals, missing_as_value, tables, found)
        return Information(gain=found[0], entropy=found[1], other_entropy=found[2])


@kernel
def _bin_cells(
    starts: np.ndarray, cells: np.ndarray, cards: np.ndarray, numeric: np.ndarray, cuts: np.ndarray, first: np.ndarray
) -> np.ndarray:
    codes = np.zeros(len(cells), np.int32)
    for j in range(len(cards)):
        for i in range(starts[j], starts[j + 1]):
            if np.isnan(cells[i]):
                codes[i] = cards[j]
            elif not numeric[j]:
                codes[i] = int(cells[i])
            for cut in range(first[j], first[j + 1]):
                codes[i] += cells[i] > cuts[cut]
    return codes


@kernel(_nrt=False, error_model="numpy")
def _cross_tabulate(
    columns: BinnedColumns,
    other: np.ndarray,
    totals: np.ndarray,
    missing_as_value: bool,
    tables: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill in `Information`. In a table the missing values come after the others, and then the totals."""
    counts, spread, width = tables[0], tables[1], len(totals) - 1
    for attribute in range(len(columns.cards)):
        height, zero = columns.cards[attribute], columns.zero_codes[attribute]
        for i in range(height + 1):
            for j in range(width + 1):
                counts[i, j] = 0.0
        for at in range(columns.starts[attribute], columns.starts[attribute + 1]):
            counts[columns.codes[at], other[columns.rows[at]]] += 1.0
        for j in range(width + 1):
            left = totals[j]
            for i in range(height + 1):
                left -= counts[i, j]
            counts[zero, j] += left
        total = _add_totals(counts, height + 1, width + 1)
        no_row, no_column, neither = counts[height, width + 1], counts[height + 1, width], counts[height, width]
        complete = total - no_row - no_column + neither
        table, n_rows, n_columns = counts, height + 1, width + 1
        if not missing_as_value and 0 < complete < total:
            for i in range(height):
                for j in range(width):
                    spread[i, j] = counts[i, j] + counts[i, width + 1] / (total - no_row) * counts[height, j]
                    spread[i, j] += counts[height + 1, j] / (total - no_column) * counts[i, width]
                    spread[i, j] += counts[i, j] / complete * neither
            table, n_rows, n_columns = spread, height, width
            total = _add_totals(spread, height, width)
        elif not missing_as_value and complete == 0:
            continue
        by_rows = by_columns = after = 0.0
        for i in range(n_rows):
            by_rows -= _x_log_x(table[i, n_columns])
            for j in range(n_columns):
                after += _x_log_x(table[i, j])
            after -= _x_log_x(table[i, n_columns])
        for j in range(n_columns):
            by_columns -= _x_log_x(table[n_rows, j])
        found[1, attribute] = (by_rows + _x_log_x(total)) / (total * _LN2)
        found[2, attribute] = (by_columns + _x_log_x(total)) / (total * _LN2)
        found[0, attribute] = found[2, attribute] + after / (total * _LN2)


@inner
def _add_totals(table: np.ndarray, n_rows: int, n_columns: int) -> float:
    """Put the totals after the rows and the columns, and return the grand total."""
    total = 0.0
    for j in range(n_columns):
        table[n_rows, j] = 0.0
    for i in range(n_rows):
        table[i, n_columns] = 0.0
        for j in range(n_columns):
            table[i, n_columns] += table[i, j]
            table[n_rows, j] += table[i, j]
        total += table[i, n_columns]
    return total


@inner
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0
