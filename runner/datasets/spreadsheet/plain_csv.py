"""Lets pandas read a long CSV file whose rows are all alike, to the same result as reading it row by row."""

import io
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.arff.rows import EXACT_FLOATS
from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.numbers import NumberReader, has_comma_numbers, plain_numbers
from runner.datasets.spreadsheet.sheet import Cells, Sheet

_NOT_TEXT_TO_PANDAS = {"true", "false", "nan", "inf", "infinity"}
_SWAP_MARKS = str.maketrans(".,", ",.")
"""With its points and commas exchanged, a file with decimal commas is read as any other."""


def read_plain(text: str, head: Sheet, decimal: str | None, as_text: Collection[str]) -> Sheet | None:
    """The whole table, of which ``head`` has the first rows; or None if some line needs a closer look.

    Columns of plain numbers become floats at once, unless they are named in ``as_text``.
    """
    body = text.encode(errors="replace")
    start, end = 0, len(body)
    for _ in range(head.lines[0] - 1):
        start = body.index(b"\n", start) + 1
    while body.endswith(b"\n", 0, end):
        end -= 1
    body = body[start:end]
    mark = _sure_mark(body, head, decimal)
    swap = _SWAP_MARKS if mark == "," else {}
    numeric = {
        name: {"", "?"} | {cell for cell in cells.texts if cell.lower() in MISSING_WORDS}
        for name, cells in head.columns.items()
        if mark and name not in as_text and _are_plain_numbers(_swapped(cells.texts, swap))
    }
    if numeric and (sheet := _read(body, head, numeric, swap)):
        texts = [column.texts for column in sheet.columns.values() if isinstance(column, Cells)]
        if decimal or not any(has_comma_numbers(_swapped(column, swap)) for column in texts):
            return replace(sheet, decimal=mark, missing_words=set().union(*numeric.values()))
    return _read(body, head, {}, {})


def _sure_mark(body: bytes, head: Sheet, decimal: str | None) -> str | None:
    """The decimal mark, if the key, the separator or the first rows leave no doubt of it."""
    shown = NumberReader(head).marks if head.separator in ";\t" else {"."}
    if shown == {","} and decimal != ".":
        return ","
    return "." if decimal == "." or (decimal is None and (shown == {"."} or b"." not in body)) else None


def _swapped(texts: Iterable[str], swap: dict[int, int]) -> list[str]:
    return [text.translate(swap) for text in texts] if swap else list(texts)


def _are_plain_numbers(texts: list[str]) -> bool:
    known = [cell for cell in texts if cell.lower() not in MISSING_WORDS]
    return bool(known) and plain_numbers(known) is not None


def _read(body: bytes, head: Sheet, numeric: dict[str, set[str]], swap: dict[int, int]) -> Sheet | None:
    """``numeric`` has the columns to read as floats, each with its words for a missing value."""
    names, separator = list(head.columns), head.separator
    dtypes = [np.float64 if name in numeric else _text_dtype(cells) for name, cells in head.columns.items()]
    try:
        frame = pd.read_csv(
            io.BytesIO(body.translate(bytes.maketrans(b".,", b",.")) if swap else body),
            sep=separator,
            header=None,
            dtype=dict(enumerate(dtypes)),
            na_values={j: _swapped(numeric.get(name, ()), swap) for j, name in enumerate(names)},
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **EXACT_FLOATS,
        )
    except ValueError:
        return None
    if frame.shape != (_count(body, "\n") + 1, len(names)):  # a cell of several lines, or a stray quote
        return None
    columns: dict[str, Any] = {}
    separators = len(frame) * (len(names) - 1)
    is_filled = np.zeros(len(frame), bool)
    for j, (name, (_, column)) in enumerate(zip(names, frame.items(), strict=True)):
        if name in numeric:
            columns[name] = column.to_numpy()
            is_filled |= ~np.isnan(columns[name]) & (j > 0)
            continue
        cells = columns[name] = _trimmed(column, swap)
        if name in cells.texts:  # a repeated header, or a first row that is data
            return None
        separators += np.array([cell.count(separator) for cell in cells.texts])[cells.codes].sum()
        is_filled |= np.array([bool(cell) and j > 0 for cell in cells.texts])[cells.codes]
    # pandas fills a short row up in silence, and a row with only its first cell may be a comment.
    if separators != _count(body, separator) or not is_filled.all():
        return None
    return replace(head, columns=columns, lines=head.lines[0] + np.arange(len(frame)))


def _text_dtype(first_cells: Cells) -> str:
    """Labels that recur are read fastest as categories, and other text as objects.

    Without a word among them, pandas would turn the categories into numbers or truth values.
    """
    words = {cell.lower() for cell in first_cells.texts if cell[:1].isalpha()} - _NOT_TEXT_TO_PANDAS
    return "category" if words and len(first_cells.texts) < len(first_cells.codes) / 2 else "object"


def _trimmed(column: pd.Series, swap: dict[int, int]) -> Cells:
    codes, written = pd.factorize(column, use_na_sentinel=False)
    trimmed = Cells.of(np.array([cell.strip() if isinstance(cell, str) else "" for cell in written], object))
    return Cells(trimmed.codes[codes], _swapped(trimmed.texts, swap))


def _count(body: bytes, character: str) -> int:
    """As ``body.count``, in a fraction of the time."""
    parts = np.array_split(np.frombuffer(body, np.uint8), len(body) // (1 << 18) + 1)
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)
