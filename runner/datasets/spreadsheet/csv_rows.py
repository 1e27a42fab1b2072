"""Delimited text as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from runner.datasets.arff.tokens import unquote
from runner.datasets.size_limits import check_cells
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_SEPARATORS = "\t;,|"
"""In order of preference: commas also occur inside numbers, so they lose a tie."""
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FILLED_LINE = re.compile(r"[^\n]+\n?")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SINGLE_QUOTED = re.compile(r"'(?<![^,;\t|\n]')(?:[^'\\\n]|\\.)*+'(?![^,;\t|\n])")
_WEKA_QUOTES_FOR = re.compile(r"""[ '"\\%{}]""")
_IN_QUOTES = str.maketrans({'"': '""', "\n": " ", "\r": " "})
_ESCAPED_QUOTE = re.compile(r'\\"\w')


def with_standard_quotes(text: str, notes: list[str]) -> str:
    r"""Rewrite the single quotes of Weka's CSV files, and the ``\"`` of R's, as standard CSV has them.

    Single quotes count as quotes only if the whole file uses them so. Otherwise they are part of the text.

    >>> with_standard_quotes("'New York',Bonn", []), with_standard_quotes("'90s',modern", [])
    ('"New York",Bonn', "'90s',modern")
    """
    if "'" in text and (cells := _SINGLE_QUOTED.findall(text)):
        rest = _SINGLE_QUOTED.sub("", text)
        are_needed = all(re.search(r"""[ '"\\%{},;\t|]|^\??$""", cell[1:-1]) for cell in cells)
        quotes_all_text = not re.search(r"[^-+\d.eE?,;\t|\n]", rest.partition("\n")[2]) and len(cells) > 1
        if (are_needed and not _WEKA_QUOTES_FOR.search(rest)) or quotes_all_text:
            notes.append(f"Single quotes, as in {quoted(cells[0])}, are read as quotes and not as part of the text.")
            return _SINGLE_QUOTED.sub(lambda cell: f'"{unquote(cell[0]).translate(_IN_QUOTES)}"', text)
    if "\\" in text and _ESCAPED_QUOTE.search(text):
        notes.append('Each \\" is read as a quote inside a value, as R writes it.')
        return text.replace('\\"', '""')
    return text


def split_rows(text: str, source: str, separator: str | None, limits: Limits) -> tuple[Iterator[Row], str]:
    """The rows, and the separator that was given or found."""
    hint = _EXCEL_HINT.match(text)
    start = hint.end() if hint else 0
    sample = [line[0] for line in islice(_FILLED_LINE.finditer(text, start, start + 4_000_000), 200)]
    separator = separator or (hint[1] if hint else _find_separator(sample))
    if separator in "\"'\\\r\n":
        raise InputError(f"{source}: {separator!r} cannot be a separator")
    if len(text) > limits.cells:
        body = text.find("\n", start) + 1  # a row has one cell more than separators
        check_cells(text.count(separator, body) + text.count("\n", body) - text.count("\n\n", body), source, limits)
        check_cells(text.count(separator, 0, body), source, limits)
    lines = (line[0] for line in _LINE.finditer(text, start))
    if separator == " ":
        lines = (line.rstrip() + "\n" for line in lines)
    return _rows(lines, 2 if hint else 1, source, separator), separator


def _find_separator(sample: list[str]) -> str:
    """The one that gives the most rows the same number of cells. Spaces count only if nothing else does."""

    def regular_rows(separator: str) -> int:
        try:
            rows = csv.reader((line.strip(" \n") for line in sample), delimiter=separator, skipinitialspace=True)
            return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        except csv.Error:
            return 0

    best = max(_SEPARATORS, key=regular_rows)
    if regular_rows(best) <= len(sample) / 2 and regular_rows(" ") >= 0.75 * len(sample):
        return " "
    return best if regular_rows(best) else ","


def _rows(lines: Iterable[str], first_line: int, source: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            following = first_line + reader.line_num
            if following > line + 1 and _swallowed_rows(cells, separator):
                raise csv.Error
            if cells:
                yield line, cells
            line = following
    except csv.Error:
        raise InputError(f"{source}, line {line}: a quote is not closed, or a cell is far too long") from None


def _swallowed_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is really other rows, run together by a stray quote."""
    for cell in cells:
        inner = [line for line in cell.split("\n")[1:] if line.strip()]
        if inner and all(line.count(separator) >= max(len(cells) - 1, 1) for line in inner):
            return True
    return False
