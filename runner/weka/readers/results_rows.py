"""The rows of an Experimenter results file, ARFF or CSV, as text by column."""

import re
from dataclasses import dataclass, field

import pandas as pd

from runner.datasets.arff.reader import parse_arff
from runner.errors import InputError
from runner.schemes.words import spell, unescape

HEADER = re.compile(r"""^[^\n]*?\bKey_(?:Dataset|Run|Scheme)["']? *+([,;\t|])""", re.MULTILINE | re.IGNORECASE)


@dataclass
class Rows:
    """Column names are in lower case. A missing value is ``?``."""

    columns: dict[str, list[str]]
    places: list[str]
    """Where each row is, for messages."""
    declared: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that an ARFF header, as Weka's experiment wrote it, promises."""


def arff_rows(text: str, source: str) -> Rows:
    dataset = parse_arff(text, source)
    columns = {
        attribute.name.lower(): ["?" if pd.isna(cell) else str(cell) for cell in dataset.frame[attribute.name].tolist()]
        for attribute in dataset.attributes
    }
    untouched = dataset.relation == "InstanceResultListener"
    declared = {attribute.name.lower(): attribute.values for attribute in dataset.attributes if untouched}
    return Rows(columns, [f"{source}, data row {row + 1}" for row in range(len(dataset.frame))], declared)


def csv_rows(text: str, source: str) -> Rows:
    """Weka quotes its CSV as it does ARFF. A spreadsheet that saves it again adds double quotes of its own."""
    header = HEADER.search(text)
    assert header is not None
    separator = re.escape(header[1])
    cell = re.compile(rf""" *+("(?:[^"]|"")*+"|'(?:[^'\\]|\\.)*+'|[^{separator}]*+) *+({separator}|$)""")
    first = text.count("\n", 0, header.start()) + 1
    names: list[str] = []
    rows, places = [], []
    for number, line in enumerate(text[header.start() :].split("\n"), first):
        cells = [_unquote(found[1]) for found in cell.finditer(line) if found.start() < len(line) or found[1]]
        cells += ["?"] * line.rstrip(" ").endswith(header[1])
        if not names:
            names = cells
            width = max(i for i, name in enumerate(names) if name != "?") + 1
        elif any(value != "?" for value in cells) and cells != names:
            if len(cells) < width or any(value != "?" for value in cells[width:]):
                cause = "; the file is cut off" if len(cells) < width else ""
                raise InputError(f"{source}, line {number}: {len(cells)} values for {width} columns{cause}")
            rows.append(cells)
            places.append(f"{source}, line {number}")
    return Rows({name.lower(): [row[i] for row in rows] for i, name in enumerate(names[:width])}, places)


def sheet_rows(frame: pd.DataFrame, source: str) -> Rows:
    """Results that were saved as a workbook."""
    columns = {
        name.lower(): ["?" if pd.isna(cell) else _unquote(spell(cell)) for cell in frame[name].tolist()]
        for name in frame
    }
    return Rows(columns, [f"{source}, line {line}" for line in frame.index])


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"')
    if len(cell) > 1 and cell[0] == cell[-1] == "'":
        return unescape(cell[1:-1])
    return cell or "?"
