"""A sheet of an Excel workbook as rows of cells, in the text that a CSV file would hold."""

import io
import re
import warnings
import zipfile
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
    """Rows of the named sheet, or of the first that holds a table. Warnings are appended to ``remarks``."""
    import openpyxl

    try:
        _screen(data, source, limits, remarks)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            rows = list(_rows(_choose(book, source, sheet, limits, remarks), source, limits))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(f"{source}: not a readable xlsx workbook ({error})") from None
    width = max((len(cells) for _, cells in rows), default=0)
    return ((line, cells + [""] * (width - len(cells))) for line, cells in rows)


def _choose(book: Any, source: str, name: str | None, limits: Limits, remarks: list[str]) -> Any:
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


def _screen(data: bytes, source: str, limits: Limits, remarks: list[str]) -> None:
    """Check the limits, and look for cells that would pass for missing values, before openpyxl builds anything."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), source, limits)
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")) and not name.startswith(_NEVER_READ):
                watcher = _SheetWatcher(source, limits)
                with archive.open(name) as member:
                    scan_xml(member, source, limits, watcher.element, watcher.text)
                if watcher.merged:
                    remarks.append(
                        f"The workbook has cells merged across rows, such as {watcher.merged}: only the first of "
                        "their rows has the value, and it is missing in the others."
                    )


class _SheetWatcher:
    """Counts a sheet's cells, and finds merged rows and formulas that have no stored result."""

    def __init__(self, source: str, limits: Limits) -> None:
        self._source, self._limits = source, limits
        self._cell: dict[str, str] = {}
        self._tag, self._cells, self._awaits_result = "", 0, False
        self.merged = ""

    def element(self, tag: str, attributes: dict[str, str]) -> None:
        if self._awaits_result and tag != "v":
            raise InputError(
                f"{self._source}: the formula in cell {self._cell.get('r', '')} has never been calculated; "
                "open the file in a spreadsheet program and save it"
            )
        if tag == "c":
            self._cell = attributes
            self._cells += 1
            check_cells(self._cells, self._source, self._limits)
        elif tag == "f" and self._tag == "c" and self._cell.get("t", "n") == "n":
            self._awaits_result = True
        elif tag == "mergeCell" and len(set(re.findall(r"\d+", attributes.get("ref", "")))) > 1:
            self.merged = attributes["ref"]
        self._tag = tag

    def text(self, text: str) -> None:
        self._awaits_result &= self._tag != "v"
