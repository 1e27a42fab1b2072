"""Reads a table's column as dates, in whichever usual form it has."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from runner.datasets.arff.dates import DatePattern
from runner.datasets.spreadsheet.layout import MISSING_WORDS, Table
from runner.datasets.text import quoted
from runner.errors import InputError

DATE_START = re.compile(r"\d{1,4}([-/.])\d\d?\1\d|\d\d?[- ][A-Za-z]{3}|[A-Za-z]{3,9} \d")
_DAYS = [
    "yyyy-M-d", "yyyy/M/d", "yyyy.M.d", "d.M.yyyy", "d.M.yy", "d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy",
    "d/M/yy", "M/d/yy", "d-M-yy", "M-d-yy", "yy-M-d", "d MMM yyyy", "d-MMM-yyyy", "d-MMM-yy", "MMM d, yyyy",
]  # fmt: skip
_TIMES = ["", " H:mm", " H:mm:ss", " H:mm:ss.SSS", " h:mm a", " h:mm:ss a", " H:mmX", " H:mm:ssX", " H:mm:ss.SSSX"]


def read_dates(table: Table, name: str, cells: np.ndarray, pattern: str | None = None) -> np.ndarray | None:
    """The column as datetime64, or None if no pattern is given and most cells fit no usual one."""
    codes, found = pd.factorize(
        np.array([None if cell.lower() in MISSING_WORDS else cell for cell in cells.tolist()], object)
    )
    distinct = found.tolist()
    try:
        readings = {pattern: _parse(distinct, [DatePattern(pattern)])} if pattern else _usual_readings(distinct)
    except ValueError as error:
        raise InputError(f"{table.sources[0][1]}: `dates` of {quoted(name)}: {error}") from None
    failures = {form: int(np.isnan(values).sum()) for form, values in readings.items()}
    best = min(failures, key=failures.__getitem__, default=None)
    if best is None or (not pattern and failures[best] > len(distinct) / 2):
        return None

    def refusal(is_wrong: np.ndarray, reason: str) -> InputError:
        row = int(np.argmax(codes == is_wrong.argmax()))
        return InputError(f"{table.where(row)}: {quoted(cells[row])} in {quoted(name)} {reason}")

    if failures[best]:
        raise refusal(
            np.isnan(readings[best]), f"is not a date of the form {best}; correct it or list it under `missing`"
        )
    for form, values in readings.items():
        if not failures[form] and (differ := values != readings[best]).any():
            key = f'dates = {{ {quoted(name)} = "{best}" }}'
            raise refusal(
                differ, f"may be {best} or {form}; write dates as 2024-12-31, or add a dataset key like {key}"
            )
    return np.append(readings[best], np.nan)[codes].astype("datetime64[ms]")


def _usual_readings(cells: list[str]) -> dict[str, np.ndarray]:
    """The milliseconds by each order of day, month and year that fits one of the first cells."""
    cells = [_plain_time(cell) for cell in cells]
    forms = {day: [DatePattern(day + time) for time in _TIMES] for day in _DAYS}
    return {
        day: _parse(cells, patterns)
        for day, patterns in forms.items()
        if not np.isnan(_parse(cells[:20], patterns)).all()
    }


def _plain_time(cell: str) -> str:
    """With a space for ISO's T, and three digits in a fraction of a second."""
    cell = re.sub(r"(?<=\d)T(?=\d)", " ", cell)
    return re.sub(r"(?<=:\d\d)\.(\d+)", lambda match: "." + match[1].ljust(3, "0")[:3], cell)


def _parse(cells: list[str], patterns: list[DatePattern]) -> np.ndarray:
    """Milliseconds since 1970 by the first pattern that fits, or NaN."""
    values = np.full(len(cells), np.nan)
    for pattern in patterns:
        for position in np.flatnonzero(np.isnan(values)).tolist():
            with suppress(ValueError):
                values[position] = pattern.milliseconds(cells[position], whole=True)
    return values
