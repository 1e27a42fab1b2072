"""Reads a table's columns as numbers, deciding between decimal points and decimal commas."""

import re
from functools import cached_property

import numpy as np

from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.sheet import Cells, Sheet
from runner.datasets.text import quoted
from runner.errors import InputError

_GAPS = frozenset(["", "?", "NA"])
_LETTER = re.compile(r"[A-DF-Za-df-z:]")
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
    if len(cell) > 300 or _LETTER.search(cell):
        return np.nan
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    match = _DRESSED.fullmatch(cell.replace("−", "-"))
    if not match or not _STYLES[mark].fullmatch(text := match[1] + match[2]):
        return np.nan
    whole, point, fraction = text.partition(mark)
    return float(_GROUPING.sub("", whole) + "." * len(point) + fraction)


def plain_numbers(texts: list[str]) -> np.ndarray | None:
    """The values, if there is nothing but plain numbers and the gaps that pandas, Weka and R write."""
    try:
        values = np.array([np.nan if text in _GAPS else float(text) for text in texts])
    except ValueError:
        return None
    gaps = sum(text in _GAPS for text in texts)
    return values if np.count_nonzero(~np.isfinite(values)) == gaps and "_" not in "".join(texts) else None


def has_comma_numbers(texts: list[str]) -> bool:
    """Whether some text, such as 1,5 or 1.000.000, could show that the table has decimal commas."""
    return any(("," in text or text.count(".") > 1) and not np.isnan(_both_ways([text])).all() for text in texts)


class NumberReader:
    """The decimal mark is the one given, or the one that a column's cells show, or else the one its table shows."""

    def __init__(self, sheet: Sheet, decimal: str | None = None) -> None:
        self._sheet, self._decimal = sheet, decimal or sheet.decimal
        self._has_warned = False
        self.has_commas = sheet.decimal == ","
        """Whether a column was read with decimal commas."""

    def read(self, name: str, cells: Cells) -> np.ndarray:
        """The value of each distinct text, with NaN where it is not a number."""
        texts = cells.texts
        plain = None if self._decimal == "," else plain_numbers(texts)
        if plain is not None and (self._decimal or "." not in "".join(texts) or not self._may_group_by_points):
            return plain
        point, comma = _both_ways(texts)
        mark = self._decimal or _shown_mark(point, comma)
        if mark is None and (differ := (point < comma) | (point > comma)).any():
            mark = self._break_tie(name, cells, differ)
        values = comma if mark == "," else point
        is_percent = np.array([cell.endswith("%") for cell in texts], bool)
        if (np.abs(values[~is_percent]) > 0).any():  # beside 0.2 or 20, there is no telling what 15% is
            values[is_percent] = np.nan
        if all(_NEGATIVE.fullmatch(texts[i]) for i in np.flatnonzero(~np.isnan(values))):  # ranges, as (1,5) and 60-
            values[:] = np.nan
        if mark == "," and (values != point)[~np.isnan(values)].any():
            self.has_commas = True
            if not self._decimal and "." in self.marks:
                self._sheet.warnings.append(
                    f"{quoted(name)} is read with decimal commas, though other columns have points."
                )
        return values

    def _break_tie(self, name: str, cells: Cells, differ: np.ndarray) -> str:
        """Choose the mark of a column whose cells, such as 1,234, all read both ways."""
        cell, marks, separator = cells.texts[differ.argmax()], self.marks, self._sheet.separator
        if "," in cell and len(marks) == 1:
            return next(iter(marks))
        if "," in cell and not marks and separator == ";":
            return ","
        if "." in cell and marks != {","} and (marks or separator != ";"):
            if not marks and separator == "\t" and not self._has_warned:
                self._has_warned = True
                self._sheet.warnings.append(
                    f"{quoted(cell)} in {quoted(name)} is read with a decimal point. "
                    'Set decimal = "." to confirm that, or decimal = "," if the point marks thousands.'
                )
            return "."
        raise InputError(
            f"{self._sheet.first_cell(name, cells, differ)} may have decimals or thousands; "
            'state the decimal mark with the dataset key decimal = "," or decimal = "."'
        )

    @cached_property
    def _may_group_by_points(self) -> bool:
        """Whether the table has decimal commas, or the separator that goes with them and no sure decimal point."""
        if self._sheet.separator in (";", "\t") and not self.marks:
            return True
        return any("," in cell for column in self._sample for cell in column) and "," in self.marks

    @cached_property
    def _sample(self) -> list[set[str]]:
        """For each column, its texts in rows from all over the table."""
        columns = self._sheet.columns.values()
        step = len(columns) * len(self._sheet.lines) // 50_000 + 1
        return [{cells.texts[code] for code in cells.codes[::step].tolist()} for cells in columns]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that the columns of numbers show beyond doubt."""
        marks = set()
        for column in self._sample:
            point, comma = _both_ways([cell for cell in column if cell.lower() not in MISSING_WORDS])
            if (mark := _shown_mark(point, comma)) and not np.isnan(comma if mark == "," else point).any():
                marks.add(mark)
        return marks


def _both_ways(cells: list[str]) -> tuple[np.ndarray, np.ndarray]:
    point, comma = (np.array([read_number(cell, mark) for cell in cells], float) for mark in ".,")
    return point, comma


def _shown_mark(point: np.ndarray, comma: np.ndarray) -> str | None:
    """The mark that reads more of the cells."""
    points, commas = np.count_nonzero(~np.isnan(point)), np.count_nonzero(~np.isnan(comma))
    return None if points == commas else "." if points > commas else ","
