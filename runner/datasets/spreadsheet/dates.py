"""Reads a table's column as dates, in whichever usual form it has."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from runner.datasets.arff.dates import EARLIEST_TWO_DIGIT_YEAR, DatePattern
from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.sheet import Cells, Sheet
from runner.datasets.text import quoted
from runner.errors import InputError

DATE_START = re.compile(r"\d{1,4}([-/.])\d\d?\1\d|\d\d?[- ][A-Za-z]{3}|[A-Za-z]{3,9} \d")
_DAYS = [
    "yyyy-M-d", "yyyy/M/d", "yyyy.M.d", "d.M.yyyy", "d.M.yy", "d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy",
    "d/M/yy", "M/d/yy", "d-M-yy", "M-d-yy", "yy-M-d", "d MMM yyyy", "d-MMM-yyyy", "d-MMM-yy", "MMM d, yyyy",
]  # fmt: skip
"""In Java's letters, as the ``dates`` key takes them."""
_STRFTIME = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "M": "%m", "d": "%d"}
_TIME = re.compile(r"[ T](?=\d\d?:\d\d[\d:.]*+ ?(?i:[ap]m|z|utc|gmt|[-+][\d:]+)?$)")
_MONTH_ENDING = re.compile(r"(?i)(?<=\b[a-z]{3})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b")


def read_dates(sheet: Sheet, name: str, cells: Cells, pattern: str | None = None) -> np.ndarray | None:
    """The column as datetime64, or None if no pattern is given and most cells fit no usual form."""
    is_known = np.array([cell.lower() not in MISSING_WORDS for cell in cells.texts])
    try:
        readings = {pattern: _by_pattern(cells.texts, pattern)} if pattern else _usual_readings(cells.texts)
    except ValueError as error:
        raise InputError(f"{sheet.sources[0][1]}: `dates` of {quoted(name)}: {error}") from None
    failed = {form: np.isnat(values) & is_known for form, values in readings.items()}
    best = min(failed, key=lambda form: failed[form].sum(), default=None)
    if best is None or (not pattern and failed[best].sum() > is_known.sum() / 2):
        return None
    if failed[best].any():
        raise InputError(
            f"{sheet.first_cell(name, cells, failed[best])} is not a date of the form {best}; "
            "correct it or list it under `missing`"
        )
    for form, values in readings.items():
        if not failed[form].any() and (differ := (values != readings[best]) & is_known).any():
            raise InputError(
                f"{sheet.first_cell(name, cells, differ)} may be {best} or {form}; write dates as 2024-12-31, "
                f'or add a dataset key like dates = {{ {quoted(name)} = "{best}" }}'
            )
    return readings[best][cells.codes]


def _by_pattern(texts: list[str], pattern: str) -> np.ndarray:
    reader, milliseconds = DatePattern(pattern), np.full(len(texts), np.nan)
    for position, text in enumerate(texts):
        with suppress(ValueError):
            milliseconds[position] = reader.milliseconds(text, whole=True)
    return milliseconds.astype("datetime64[ms]")


def _usual_readings(texts: list[str]) -> dict[str, np.ndarray]:
    """The dates by each order of day, month and year that fits one of the first cells. A zone is turned into UTC."""
    pieces = [_TIME.split(text, maxsplit=1) for text in texts]
    days = Cells.of(np.array([day if DATE_START.match(day) else "" for day, *_ in pieces], object))
    times = Cells.of(np.array([f"1970-01-01 {piece[1] if piece[1:] else '0:00'}" for piece in pieces], object))
    time_of_day = (_parse(times.texts, "mixed") - np.datetime64(0, "ms"))[times.codes]
    written = [_MONTH_ENDING.sub("", day) for day in days.texts]
    readings = {}
    for form in _DAYS:
        directives = re.sub("y+|M+|d", lambda letters: _STRFTIME[letters[0]], form)
        if not np.isnat(_parse(written[:20], directives)).all():
            readings[form] = _parse(written, directives)[days.codes] + time_of_day
    return readings


def _parse(texts: list[str], directives: str) -> np.ndarray:
    dates = pd.to_datetime(texts, format=directives, errors="coerce", utc=True).tz_localize(None)
    if "%y" in directives:
        dates = dates.where(dates.year < EARLIEST_TWO_DIGIT_YEAR + 100, dates - pd.DateOffset(years=100))
    return dates.to_numpy().astype("datetime64[ms]")
