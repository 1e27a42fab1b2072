"""Lets pandas read a long CSV file whose rows are all alike, to the same result as reading it row by row."""

import io
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.arff.rows import EXACT_FLOATS
from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.numbers import NumberReader, has_comma_numbers, plain_numbers
from runner.datasets.spreadsheet.sheet import Cells, Sheet

_NOT_TEXT_TO_PANDAS = {"true", "false", "nan", "inf", "infinity"}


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
    has_points = decimal == "." or (
        decimal is None and (head.separator not in ";\t" or b"." not in body or NumberReader(head).marks == {"."})
    )
    numeric = {
        name: {"", "?"} | {cell for cell in cells.texts if cell.lower() in MISSING_WORDS}
        for name, cells in head.columns.items()
        if has_points and name not in as_text and _are_plain_numbers(cells.texts)
    }
    if numeric and (sheet := _read(body, head, numeric)):
        texts = [column.texts for column in sheet.columns.values() if isinstance(column, Cells)]
        if decimal or not any(map(has_comma_numbers, texts)):
            return replace(sheet, decimal=".", missing_words=set().union(*numeric.values()))
    return _read(body, head, {})


def _are_plain_numbers(texts: list[str]) -> bool:
    known = [cell for cell in texts if cell.lower() not in MISSING_WORDS]
    return bool(known) and plain_numbers(known) is not None


def _read(body: bytes, head: Sheet, numeric: dict[str, set[str]]) -> Sheet | None:
    """``numeric`` has the columns to read as floats, each with its words for a missing value."""
    names, separator = list(head.columns), head.separator
    dtypes = [np.float64 if name in numeric else _text_dtype(cells) for name, cells in head.columns.items()]
    try:
        frame = pd.read_csv(
            io.BytesIO(body),
            sep=separator,
            header=None,
            dtype=dict(enumerate(dtypes)),
            na_values={j: list(numeric.get(name, ())) for j, name in enumerate(names)},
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
        cells = columns[name] = _trimmed(column)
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


def _trimmed(column: pd.Series) -> Cells:
    codes, written = pd.factorize(column, use_na_sentinel=False)
    trimmed = Cells.of(np.array([cell.strip() if isinstance(cell, str) else "" for cell in written], object))
    return Cells(trimmed.codes[codes], trimmed.texts)


def _count(body: bytes, character: str) -> int:
    """As ``body.count``, in a fraction of the time."""
    parts = np.array_split(np.frombuffer(body, np.uint8), len(body) // (1 << 18) + 1)
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)
