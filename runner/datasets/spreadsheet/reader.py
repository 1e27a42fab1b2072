"""CSV, TSV and xlsx files as tables."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute
from runner.datasets.size_limits import check_cells
from runner.datasets.sources.joining import check_same_header
from runner.datasets.spec import DatasetSpec
from runner.datasets.spreadsheet.csv_rows import split_rows
from runner.datasets.spreadsheet.layout import MISSING_WORDS, Table, find_table
from runner.datasets.spreadsheet.numbers import NumberReader
from runner.datasets.spreadsheet.xlsx import sheet_rows
from runner.datasets.text import ZIP_MAGIC, decode, quoted, read_bytes, unify_line_ends
from runner.errors import InputError
from runner.settings import DEFAULT_LIMITS, Limits

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as xlsx or CSV, without a password",
    b"PAR1\x15": "a Parquet file; save it as CSV",
    b"$FL2": "an SPSS file; save it as CSV",
    b"%PDF-": "a PDF document, not a data file",
    b"<?xml": "XML, not a data file; in Weka, save the data as ARFF",
    b"\xac\xed\x00\x05": "a serialised Java object; in Weka, save the data as ARFF",
}
_FOREIGN_TEXT = {
    r"(?i)\s*<(!doctype html|html)": "a web page; download the raw file",
    r"version https://git-lfs": "a Git LFS pointer; fetch the data with `git lfs pull`",
    r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON; save it as CSV",
    r"[-+]?[\d.]++( \d++:[-+\d.eE]++){2}": "in LIBSVM's format; in Weka, save the data as ARFF",
}
_SUMMARY_WORDS = frozenset(
    ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "gesamtergebnis", "mittelwert"]
)
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]*+,\d[\d.,]*+")
_LARGE_BYTES = 50_000_000
_HEADER_CELLS = 1_000_000
"""Room for the separators and line ends of declarations and comments."""
_INDEX_NAMES = ("", "Unnamed: 0")
"""The second is what pandas calls its own index after reading it back."""


def read_rows(
    path: Path | str,
    *,
    text_columns: Collection[int] = (),
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> pd.DataFrame:
    """`parse_rows` for a CSV, TSV or xlsx file."""
    content = read_content(Path(path), str(path), encoding, limits)
    return parse_rows(content, str(path), text_columns=text_columns, limits=limits)


def parse_rows(
    content: str | bytes, source: str, *, text_columns: Collection[int] = (), limits: Limits = DEFAULT_LIMITS
) -> pd.DataFrame:
    r"""A table with a header, such as one of scores, from text or a workbook's bytes. The index holds line numbers.

    A number becomes a float, except in the columns at the positions ``text_columns``; other cells stay text, and an
    empty one is NaN. A column of only numbers and signs for a missing value is float64. An unnamed first column is "".

    >>> parse_rows("Scores\n\ndata;NB\n007;81,5\n", "scores.csv", text_columns=[0]).to_dict("index")
    {4: {'data': '007', 'NB': 81.5}}
    """
    table = parse_table(content, source, DatasetSpec(header=True), limits)
    reader, columns = NumberReader(table), {}
    for position, (name, cells) in enumerate(zip(table.names, table.cells.T, strict=True)):
        values = np.full(len(cells), np.nan) if position in text_columns else reader.read(name, cells)
        is_text = np.isnan(values) & (cells != "")
        if position not in text_columns and all(cell.lower() in MISSING_WORDS for cell in cells[is_text].tolist()):
            columns[name] = values
        else:
            columns[name] = np.where(is_text, cells.astype(object), values.astype(object))
    return pd.DataFrame(columns, index=pd.Index(table.lines, name="line"))


def read_content(path: Path, source: str, encoding: str | None, limits: Limits) -> str | bytes:
    """The file's text, or the bytes of a workbook."""
    content = read_bytes(path, source, limits)
    if content.startswith(ZIP_MAGIC):
        return content
    for magic, what in _FOREIGN.items():
        if content.startswith(magic):
            raise InputError(f"{source}: this is {what}")
    if len(content) > _LARGE_BYTES:  # as text it can take four times the memory, so count before decoding
        *separators, line_ends = _count_bytes(content, b",;\t\n")
        check_cells(max(separators) + line_ends - _HEADER_CELLS, source, limits)
    text = decode(content, source, encoding)
    del content  # or three copies would be held at once
    return unify_line_ends(text)


def _count_bytes(content: bytes, wanted: bytes) -> list[int]:
    """As ``content.count`` for each wanted byte, in a fraction of the time.

    >>> _count_bytes(b"a,b,c;d", b",;|")
    [2, 1, 0]
    """
    parts = np.array_split(np.frombuffer(content, np.uint8), len(content) // (1 << 18) + 1)
    return np.sum([[np.count_nonzero(part == byte) for byte in wanted] for part in parts], axis=0).tolist()


def parse_table(content: str | bytes, source: str, spec: DatasetSpec, limits: Limits) -> Table:
    remarks: list[str] = []
    if isinstance(content, bytes):
        rows, separator = sheet_rows(content, source, spec.sheet, limits, remarks), ""
    elif foreign := next((what for start, what in _FOREIGN_TEXT.items() if re.match(start, content[:1000])), None):
        raise InputError(f"{source}: this is {foreign}")
    elif "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise InputError(f"{source}, line {line}: a NUL character, which text does not have")
    else:
        rows, separator = split_rows(unify_line_ends(content), source, spec.separator, limits)
    table = find_table(rows, source, separator, spec.header, limits)
    table.warnings += remarks
    return table


def drop_margins(table: Table, spec: DatasetSpec) -> None:
    """Remove what is in the table but is not data: a last row of totals, and the index that pandas and R add."""
    first, (label, *others) = table.cells[:, 0], table.cells[-1].tolist()
    has_labels = any(cell[:1].isalpha() and (table.cells[:-1, j] == cell).any() for j, cell in enumerate(others, 1))
    if (
        len(first) > 2
        and label.lower().rstrip(":") in _SUMMARY_WORDS
        and (first == label).sum() == 1
        and not has_labels
    ):
        table.warnings.append(
            f"{table.where(len(first) - 1)} starts with {quoted(label)} and is left out as a summary."
        )
        table.keep_rows(slice(-1))
    if table.names[0] in _INDEX_NAMES:
        name, first = table.names[0] or "column1", table.cells[:, 0]
        is_index = np.strings.isdecimal(first).all() or len(set(first.tolist())) == len(first)
        is_wanted = name in (spec.class_, spec.group, *spec.drop, *spec.nominal, *spec.missing, *spec.dates)
        table.names[0] = name
        if name in table.names[1:] or (is_index and not is_wanted):
            table.notes.append("The first column has no name and is left out as a row index.")
            table.names, table.cells = table.names[1:], table.cells[:, 1:]


def stack(tables: list[Table]) -> Table:
    """The rows of several files as one table, so that their columns are typed together."""
    if len(tables) == 1:
        return tables[0]
    headers = [[Attribute(name, "string") for name in table.names] for table in tables]
    sources = [table.sources[0][1] for table in tables]
    for header, source in zip(headers, sources, strict=True):
        check_same_header(headers[0], header, sources[0], source)
    if len({table.separator for table in tables}) > 1:
        for table, source in zip(tables, sources, strict=True):
            with_commas = table.cells[np.strings.find(table.cells, ",") >= 0].tolist()
            if number := next(filter(_COMMA_NUMBER.fullmatch, with_commas), None):
                raise InputError(
                    f"{source}: the files of this dataset have different separators, so {quoted(number)} may not "
                    "mean the same in each; save them all in one way"
                )
    starts = np.cumsum([0, *(len(table.cells) for table in tables)]).tolist()
    return Table(
        tables[0].names,
        np.concatenate([table.cells for table in tables]),
        np.concatenate([table.lines for table in tables]),
        list(zip(starts, sources, strict=False)),
        tables[0].separator,
        list(dict.fromkeys(note for table in tables for note in table.notes)),
        list(dict.fromkeys(warning for table in tables for warning in table.warnings)),
    )
