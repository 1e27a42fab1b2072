"""CSV, TSV and xlsx files as tables."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.formats.detect import Content, text_format
from runner.datasets.sources.column_keys import class_column
from runner.datasets.spec import EVERY_COLUMN, DatasetSpec
from runner.datasets.spreadsheet.csv_rows import split_rows, with_standard_quotes
from runner.datasets.spreadsheet.layout import MISSING_WORDS, find_table
from runner.datasets.spreadsheet.numbers import NumberReader, has_comma_numbers, read_number
from runner.datasets.spreadsheet.plain_csv import read_plain
from runner.datasets.spreadsheet.sheet import Cells, Sheet
from runner.datasets.spreadsheet.xlsx import sheet_rows
from runner.datasets.text import quoted, unify_line_ends
from runner.errors import InputError
from runner.settings import DEFAULT_LIMITS, Limits

HEAD_ROWS = 300
"""A longer file's layout is found in this many rows, and pandas is asked to read it."""
_SUMMARY_WORDS = frozenset(
    ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "gesamtergebnis", "mittelwert"]
)
_INDEX_NAMES = ("", "Unnamed: 0")
"""The second is what pandas calls its own index after reading it back."""


def parse_rows(
    content: str | bytes, source: str, *, text_columns: Collection[int] = (), limits: Limits = DEFAULT_LIMITS
) -> pd.DataFrame:
    r"""A table with a header, such as one of scores, from text or a workbook's bytes. The index holds line numbers.

    A number becomes a float, except in the columns at the positions ``text_columns``; other cells stay text, and an
    empty one is NaN. A column of only numbers and signs for a missing value is float64. An unnamed first column is "".
    ``attrs["remarks"]`` has the text above and below the table.

    >>> parse_rows("Scores\n\ndata;NB\n007;81,5\n", "scores.csv", text_columns=[0]).to_dict("index")
    {4: {'data': '007', 'NB': 81.5}}
    """
    if isinstance(content, bytes):
        file = Content(source, "xlsx", content)
    else:
        file = Content(source, text_format(content, source), unify_line_ends(content))
    sheet = _parse(file, DatasetSpec(header=True), limits, [EVERY_COLUMN])
    reader, columns = NumberReader(sheet), {}
    for position, (name, cells) in enumerate(sheet.columns.items()):
        texts = np.array(cells.texts, object)
        values = np.full(len(texts), np.nan) if position in text_columns else reader.read(name, cells)
        is_text = np.isnan(values) & (texts != "")
        if position in text_columns or any(cell.lower() not in MISSING_WORDS for cell in texts[is_text]):
            values = np.where(is_text, texts, values.astype(object))
        columns[name] = values[cells.codes]
    frame = pd.DataFrame(columns, index=pd.Index(sheet.lines, name="line"))
    frame.attrs["remarks"] = sheet.remarks
    return frame


def read_sheets(contents: Sequence[Content], spec: DatasetSpec, limits: Limits, labels: Collection[str]) -> list[Sheet]:
    """The table of each file of a dataset, less totals and a row index. ``labels`` names columns to keep as text."""
    sheets = [_parse(content, spec, limits, labels) for content in contents]
    kinds = {(one.decimal, frozenset((name, type(column)) for name, column in one.columns.items())) for one in sheets}
    if len(kinds) > 1 and any(sheet.decimal for sheet in sheets):  # the files are typed together, from their text
        sheets = [_parse(content, spec, limits, [EVERY_COLUMN]) for content in contents]
    for sheet, content in zip(sheets, contents, strict=True):
        if not len(sheet.lines):
            raise InputError(f"{content.source}: there are no rows below the header")
        _drop_totals(sheet)
        _drop_index(sheet, {*labels, *chain(*spec.named_columns.values())})
    return sheets


def _parse(content: Content, spec: DatasetSpec, limits: Limits, labels: Collection[str]) -> Sheet:
    source, sheet = content.source, None
    remarks: list[str] = []
    if content.format == "xlsx":
        sheet = find_table(
            sheet_rows(content.data, source, spec.sheet, limits, remarks), source, "", spec.header, limits
        )
        sheet.warnings += remarks
        return sheet
    text = with_standard_quotes(content.data, remarks)
    rows, separator = split_rows(text, source, spec.separator, limits)
    first_rows = list(islice(rows, HEAD_ROWS))
    if len(first_rows) == HEAD_ROWS and separator in ",;\t|":
        with suppress(InputError):  # it is raised again below, unless later rows settle it
            head = find_table(iter(first_rows), source, separator, spec.header, limits)
            if len(head.lines) > HEAD_ROWS // 2:
                sheet = read_plain(text, head, spec.decimal, _text_columns(head, spec, labels))
    sheet = sheet or find_table(chain(first_rows, rows), source, separator, spec.header, limits)
    sheet.notes += remarks
    return sheet


def _text_columns(head: Sheet, spec: DatasetSpec, labels: Collection[str]) -> set[str]:
    """The columns in which the spelling of a number may matter, as it does in a label."""
    if EVERY_COLUMN in (*labels, *spec.missing):
        return set(head.columns)
    named = {*labels, *chain(*(names for key, names in spec.named_columns.items() if key not in ("drop", "class")))}
    if named & {"column1", *_INDEX_NAMES}:
        named.add("")
    target = class_column(spec, list(head.columns))
    if target in head.columns and spec.task != "regression":
        has_fractions = len({text for text in head.columns[target].texts if read_number(text, ".") % 1 > 0}) > 20
        if spec.task or spec.positive is not None or not has_fractions:
            named.add(target)
    return named


def _drop_totals(sheet: Sheet) -> None:
    """Leave out a last row that starts with a word such as "Total" and holds none of the table's labels."""

    def last_cell(cells: Cells) -> tuple[str, bool]:
        return cells.texts[cells.codes[-1]], bool((cells.codes[:-1] == cells.codes[-1]).any())

    first, *others = sheet.columns.values()
    if len(sheet.lines) < 3 or not isinstance(first, Cells):
        return
    word, recurs = last_cell(first)
    below = [last_cell(cells) for cells in others if isinstance(cells, Cells)]
    has_labels = any(text[:1].isalpha() and is_repeated for text, is_repeated in below)
    if word.lower().rstrip(":") in _SUMMARY_WORDS and not recurs and not has_labels:
        sheet.warnings.append(
            f"{sheet.where(len(sheet.lines) - 1)} starts with {quoted(word)} and is left out as a summary."
        )
        sheet.lines = sheet.lines[:-1]
        for name, column in sheet.columns.items():
            sheet.columns[name] = Cells.of(column.by_row()[:-1]) if isinstance(column, Cells) else column[:-1]


def _drop_index(sheet: Sheet, wanted: set[str]) -> None:
    """Leave out the index that pandas and R write as an unnamed first column, unless a key names it."""
    (written, first), *others = sheet.columns.items()
    if written not in _INDEX_NAMES:
        return
    name, sheet.columns = written or "column1", dict(others)
    if isinstance(first, Cells):
        is_index = all(map(str.isdecimal, first.texts)) or len(first.texts) == len(first.codes)
    else:
        is_index = ((first >= 0) & (first == np.floor(first))).all() or pd.Index(first).is_unique
    if name in sheet.columns or (is_index and name not in wanted):
        sheet.notes.append("The first column has no name and is left out as a row index.")
    else:
        sheet.columns = {name: first} | sheet.columns


def stack(sheets: list[Sheet]) -> Sheet:
    """The rows of several files that have the same columns, so that these are typed together."""
    first = sheets[0]
    if len(sheets) == 1:
        return first
    if len({sheet.separator for sheet in sheets}) > 1:
        for sheet in sheets:
            texts = chain(*(cells.texts for cells in sheet.columns.values() if isinstance(cells, Cells)))
            if number := next((text for text in texts if "," in text and has_comma_numbers([text])), None):
                raise InputError(
                    f"{sheet.sources[0][1]}: the files of this dataset have different separators, so {quoted(number)} "
                    "may not mean the same in each; save them all in one way"
                )
    columns: dict[str, Any] = {}
    for name, column in first.columns.items():
        parts = [sheet.columns[name] for sheet in sheets]
        is_text = isinstance(column, Cells)
        columns[name] = (
            Cells.of(np.concatenate([part.by_row() for part in parts])) if is_text else np.concatenate(parts)
        )
    starts = np.cumsum([0, *(len(sheet.lines) for sheet in sheets)]).tolist()
    return Sheet(
        columns=columns,
        lines=np.concatenate([sheet.lines for sheet in sheets]),
        sources=[(start, sheet.sources[0][1]) for start, sheet in zip(starts, sheets, strict=False)],
        separator=first.separator,
        decimal=first.decimal,
        missing_words=set().union(*(sheet.missing_words for sheet in sheets)),
        notes=list(dict.fromkeys(note for sheet in sheets for note in sheet.notes)),
        warnings=list(dict.fromkeys(warning for sheet in sheets for warning in sheet.warnings)),
    )
