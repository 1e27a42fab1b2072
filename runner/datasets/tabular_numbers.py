"""Reads a table's columns as numbers, deciding between decimal points and decimal commas."""

from functools import cached_property

import numpy as np
import pandas as pd

from runner.datasets.tabular_layout import MISSING_WORDS, Table
from runner.datasets.tabular_values import read_number
from runner.datasets.text import quoted
from runner.errors import InputError


class NumberReader:
    """The decimal mark is the one given, or the one that a column's cells show, or else the one its table shows."""

    def __init__(self, table: Table, decimal: str | None = None) -> None:
        self._table, self._decimal = table, decimal
        self.comma_columns: list[str] = []
        """The columns that were read with decimal commas."""

    def read(self, name: str, cells: np.ndarray) -> np.ndarray:
        """The values, with NaN for every cell that is not a number."""
        if self._decimal != "," and (values := _plain_numbers(cells)) is not None:
            has_point_thousands = (
                not self._decimal and "," in self._table_marks and (np.strings.find(cells, ".") >= 0).any()
            )
            if not has_point_thousands:
                return values
        codes, distinct = pd.factorize(cells.astype(object))
        point, comma = _both_ways(distinct.tolist())
        mark = self._decimal or _shown_mark(point, comma)
        if mark is None and (differ := np.flatnonzero(np.abs(point - comma) > 0)).size:
            mark = self._break_tie(name, distinct[differ[0]], int(np.argmax(codes == differ[0])))
        if mark == "," and not np.array_equal(point, comma, equal_nan=True):
            self.comma_columns.append(name)
        return (comma if mark == "," else point)[codes]

    def _break_tie(self, name: str, cell: str, row: int) -> str:
        """For a column whose cells, such as 1,234, all read both ways."""
        marks = self._table_marks
        if "," in cell and len(marks) == 1:
            return next(iter(marks))
        if "," in cell and not marks and self._table.separator == ";":
            return ","
        if "." in cell and marks != {","}:
            return "."
        raise InputError(
            f"{self._table.where(row)}: {quoted(cell)} in {quoted(name)} may have decimals or thousands; "
            'state the decimal mark with the dataset key decimal = "," or decimal = "."'
        )

    @cached_property
    def _table_marks(self) -> set[str]:
        """The marks that the columns of numbers show beyond doubt, in rows from all over the table."""
        cells = self._table.cells
        marks = set()
        for column in cells[:: len(cells) * cells.shape[1] // 50_000 + 1].T:
            written = [cell for cell in set(column.tolist()) if cell.lower() not in MISSING_WORDS]
            point, comma = _both_ways(written)
            if (mark := _shown_mark(point, comma)) and not np.isnan(comma if mark == "," else point).any():
                marks.add(mark)
        return marks


def _plain_numbers(cells: np.ndarray) -> np.ndarray | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    known = (cells != "") & (cells != "?")
    values = np.full(len(cells), np.nan)
    try:
        values[known] = cells[known].astype(np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values[known]).all() and not (np.strings.find(cells, "_") >= 0).any() else None


def _both_ways(cells: list[str]) -> tuple[np.ndarray, np.ndarray]:
    point, comma = (np.array([read_number(cell, mark) for cell in cells], float) for mark in ".,")
    return point, comma


def _shown_mark(point: np.ndarray, comma: np.ndarray) -> str | None:
    """The mark that reads more of the cells."""
    points, commas = np.count_nonzero(~np.isnan(point)), np.count_nonzero(~np.isnan(comma))
    return None if points == commas else "." if points > commas else ","
