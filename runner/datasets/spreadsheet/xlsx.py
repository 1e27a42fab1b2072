"""A sheet of an Excel workbook as rows of cells, in the text that a CSV file would hold."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from runner.datasets.dataset import number_label
from runner.datasets.size_limits import check_bytes, check_cells
from runner.datasets.spreadsheet.csv_rows import Row
from runner.datasets.text import quoted
from runner.datasets.xml_scan import scan_xml
from runner.errors import InputError, suggest
from runner.settings import Limits

_MOST_ROWS = 1_048_576
_NEVER_READ = ("xl/theme/", "xl/drawings/", "xl/charts/", "customXml/")


def sheet_rows(data: bytes, source: str, sheet: str | None, limits: Limits, remarks: list[str]) -> Iterator[Row]:
    """Rows of the named sheet, or of the one that holds a table. Warnings are appended to ``remarks``."""
    import openpyxl

    try:
        found = _screen(data, source, limits)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            chosen = _choose(book, source, sheet, limits)
            rows = list(_rows(chosen, source, limits))
            if found["formulas"]:
                formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[chosen.title]
                remarks += _check_formulas(chosen, formulas, source, found["recalculate"])
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(f"{source}: not a readable xlsx workbook ({error})") from None
    if found["merged"]:
        remarks.append(
            f"The workbook has cells merged across rows, such as {found['merged']}: only the first of their rows has "
            "the value, and it is missing in the others."
        )
    width = max((len(cells) for _, cells in rows), default=0)
    return ((line, cells + [""] * (width - len(cells))) for line, cells in rows)


def _choose(book: Any, source: str, name: str | None, limits: Limits) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise InputError(f"{source}: there is no sheet {quoted(name)}; {suggest(name, sheets)}")
        return sheets[name]
    tables = [
        title
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible"
        and sum(sum(map(bool, cells)) > 1 for _, cells in islice(_rows(sheet, source, limits), 50)) > 1
    ]
    if len(tables) > 1:
        raise InputError(
            f"{source}: several sheets hold a table ({', '.join(map(quoted, tables))}); "
            f"choose one with the dataset key sheet = {quoted(tables[0])}, or save it as a file of its own"
        )
    return sheets[tables[0]] if tables else book.worksheets[0]


def _rows(sheet: Any, source: str, limits: Limits) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    count = width = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > _MOST_ROWS:
            raise ValueError("it has more rows than Excel allows")
        if values:
            count, width = count + 1, max(width, len(values))
            check_cells(count * width, source, limits)
            if values.count(None) < len(values):
                yield line, ["" if value is None else _text(value) for value in values]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = number_label(value)
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 cannot pass for thousands
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return str(value)


def _screen(data: bytes, source: str, limits: Limits) -> dict[str, Any]:
    """Check the limits before openpyxl builds anything, and note what its reading of values would hide."""
    found: dict[str, Any] = {"cells": 0, "formulas": False, "recalculate": False, "merged": ""}

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            found["cells"] += 1
            check_cells(found["cells"], source, limits)
        elif tag == "f":
            found["formulas"] = True
        elif tag == "calcPr":
            found["recalculate"] = attributes.get("fullCalcOnLoad") in ("1", "true")
        elif tag == "mergeCell" and len(set(re.findall(r"\d+", attributes.get("ref", "")))) > 1:
            found["merged"] = attributes["ref"]

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), source, limits)
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")) and not name.startswith(_NEVER_READ):
                found["cells"] = 0
                with archive.open(name) as member:
                    scan_xml(member, source, limits, on_element)
    return found


def _check_formulas(values: Any, formulas: Any, source: str, asks_to_recalculate: bool) -> list[str]:
    """Refuse formulas that were never calculated, and return warnings for those that may not have been.

    Libraries that write workbooks store no result, or a 0 and a request to calculate when the file is opened.
    """
    formulas.reset_dimensions()
    columns = defaultdict(list)
    for written_row, stored_row in zip(formulas.iter_rows(), values.iter_rows(), strict=True):
        for written, stored in zip(written_row, stored_row, strict=True):
            if written.data_type == "f":
                columns[written.column].append(stored)
    advice = "open the file in a spreadsheet program, recalculate it and save it"
    doubts = []
    for cells in columns.values():
        are_zero = all(cell.value == 0 and cell.data_type == "n" for cell in cells)
        empty = [cell for cell in cells if cell.value is None and cell.data_type == "n"]
        if empty or (are_zero and asks_to_recalculate):
            first = (empty or cells)[0].coordinate
            raise InputError(f"{source}: the formula in cell {first} has never been calculated; {advice}")
        if are_zero and len(cells) > 1:
            doubts.append(f"All formulas in column {cells[0].column_letter} give 0. If that is wrong, {advice}.")
    return doubts
