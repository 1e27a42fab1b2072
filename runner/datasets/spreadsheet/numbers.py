"""Reads a table's columns as numbers, deciding between decimal points and decimal commas."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from runner.datasets.spreadsheet.layout import MISSING_WORDS, Table
from runner.datasets.text import quoted
from runner.errors import InputError

_NEGATIVE = re.compile(r"\((.+)\)|(.*\d)-")
_DRESSED = re.compile(r"([-+]?)[$€£¥]?\s*(.*?)\s*[%$€£¥]?")
_GROUPING = re.compile(r"[.,\s'’]")
_STYLES = {
    mark: re.compile(
        rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}\s'’][0-9]{{3}})+)(?:\{mark}[0-9]*)?|\{mark}[0-9]+)"
        r"(?:[eE][-+]?[0-9]{1,3})?"
    )
    for mark, other in (".,", ",.")
}


def read_number(cell: str, mark: str) -> float:
    """The cell's value with that decimal mark, or NaN. Digit groups and a percent or currency sign are allowed.

    >>> read_number("1.234,5 €", ","), read_number("(2.5)", "."), read_number("1,5", ".")
    (1234.5, -2.5, nan)
    """
    if len(cell) > 300:
        return np.nan
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    match = _DRESSED.fullmatch(cell.replace("−", "-"))
    if not match or not _STYLES[mark].fullmatch(text := match[1] + match[2]):
        return np.nan
    whole, point, fraction = text.partition(mark)
    return float(_GROUPING.sub("", whole) + "." * len(point) + fraction)


class NumberReader:
    """The decimal mark is the one given, or the one that a column's cells show, or else the one its table shows."""

    def __init__(self, table: Table, decimal: str | None = None) -> None:
        self._table, self._decimal = table, decimal
        self._has_warned = False
        self.comma_columns: list[str] = []
        """The columns that were read with decimal commas."""

    def read(self, name: str, cells: np.ndarray) -> np.ndarray:
        """The values, with NaN for every cell that is not a number."""
        plain = None if self._decimal == "," else _plain_numbers(cells)
        if plain is not None and (self._decimal or not self._may_group_by_points or _lack(cells, ".")):
            return plain
        codes, distinct = pd.factorize(cells.astype(object))
        point, comma = _both_ways(distinct.tolist())
        mark = self._decimal or _shown_mark(point, comma)
        if mark is None and (differ := np.flatnonzero((point < comma) | (point > comma))).size:
            mark = self._break_tie(name, distinct[differ[0]], int(np.argmax(codes == differ[0])))
        values = comma if mark == "," else point
        is_percent = np.array([cell.endswith("%") for cell in distinct], bool)
        if (np.abs(values[~is_percent]) > 0).any():  # beside 0.2 or 20, there is no telling what 15% is
            values[is_percent] = np.nan
        if all(_NEGATIVE.fullmatch(cell) for cell in distinct[~np.isnan(values)]):  # ranges, such as (1,5) and 60-
            values[:] = np.nan
        if mark == "," and (values != point)[~np.isnan(values)].any():
            self.comma_columns.append(name)
            if not self._decimal and "." in self._table_marks:
                self._table.warnings.append(
                    f"{quoted(name)} is read with decimal commas, though other columns have points."
                )
        return values[codes]

    def _break_tie(self, name: str, cell: str, row: int) -> str:
        """For a column whose cells, such as 1,234, all read both ways."""
        marks = self._table_marks
        if "," in cell and len(marks) == 1:
            return next(iter(marks))
        if "," in cell and not marks and self._table.separator == ";":
            return ","
        if "." in cell and marks != {","} and (marks or self._table.separator != ";"):
            if not marks and self._table.separator == "\t" and not self._has_warned:
                self._has_warned = True
                self._table.warnings.append(
                    f"{quoted(cell)} in {quoted(name)} is read with a decimal point. "
                    'Set decimal = "." to confirm that, or decimal = "," if the point marks thousands.'
                )
            return "."
        raise InputError(
            f"{self._table.where(row)}: {quoted(cell)} in {quoted(name)} may have decimals or thousands; "
            'state the decimal mark with the dataset key decimal = "," or decimal = "."'
        )

    @cached_property
    def _sample(self) -> np.ndarray:
        cells = self._table.cells
        return cells[:: cells.size // 50_000 + 1]

    @cached_property
    def _may_group_by_points(self) -> bool:
        """Whether the table has decimal commas, or the separator that goes with them and no sure decimal point."""
        if self._table.separator in (";", "\t") and not self._table_marks:
            return True
        return not _lack(self._sample, ",") and "," in self._table_marks

    @cached_property
    def _table_marks(self) -> set[str]:
        """The marks that the columns of numbers show beyond doubt, in rows from all over the table."""
        marks = set()
        for column in self._sample.T:
            written = [cell for cell in set(column.tolist()) if cell.lower() not in MISSING_WORDS]
            point, comma = _both_ways(written)
            if (mark := _shown_mark(point, comma)) and not np.isnan(comma if mark == "," else point).any():
                marks.add(mark)
        return marks


def _plain_numbers(cells: np.ndarray) -> np.ndarray | None:
    """The quick way, for a column of nothing but plain numbers and the gaps that pandas, Weka and R write."""
    known = (cells != "") & (cells != "?") & (cells != "NA")
    values = np.full(len(cells), np.nan)
    try:
        values[known] = cells[known].astype(np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values[known]).all() and _lack(cells, "_") else None


def _lack(cells: np.ndarray, character: str) -> bool:
    return bool((np.strings.find(cells, character) < 0).all())


def _both_ways(cells: list[str]) -> tuple[np.ndarray, np.ndarray]:
    point, comma = (np.array([read_number(cell, mark) for cell in cells], float) for mark in ".,")
    return point, comma


def _shown_mark(point: np.ndarray, comma: np.ndarray) -> str | None:
    """The mark that reads more of the cells."""
    points, commas = np.count_nonzero(~np.isnan(point)), np.count_nonzero(~np.isnan(comma))
    return None if points == commas else "." if points > commas else ","
