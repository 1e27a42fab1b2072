"""Numbers and dates as people write them in tables."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from runner.datasets.java_dates import DatePattern

_DRESSED = re.compile(r"([-+]?)[$€£¥]?\s*(.*?)\s*[%$€£¥]?")
_GROUPING = re.compile(r"[.,\s'’]")
_STYLES = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}\s'’]\d{{3}})+)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_DATE_START = re.compile(r"\d{1,4}([-/.])\d\d?\1\d|\d\d?[- ][A-Za-z]{3}|[A-Za-z]{3,9} \d")
_TIMES = ["", " H:mm", " H:mm:ss", " H:mm:ss.SSS", " h:mm a", " h:mm:ss a", " H:mmX", " H:mm:ssX", " H:mm:ss.SSSX"]
_DAYS = [
    "yyyy-M-d", "yyyy/M/d", "yyyy.M.d", "d.M.yyyy", "d.M.yy", "d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy",
    "d/M/yy", "M/d/yy", "d-M-yy", "M-d-yy", "yy-M-d", "d MMM yyyy", "d-MMM-yyyy", "d-MMM-yy", "MMM d, yyyy", "MMM d yyyy",
]  # fmt: skip


def read_number(cell: str, mark: str) -> float:
    """The cell's value with that decimal mark, or NaN. Digit groups and a percent or currency sign are allowed.

    >>> read_number("1.234,5 €", ","), read_number("1,5", ".")
    (1234.5, nan)
    """
    match = _DRESSED.fullmatch(cell.replace("−", "-")) if len(cell) < 400 else None
    if not match or not _STYLES[mark].fullmatch(text := match[1] + match[2]):
        return np.nan
    whole, point, fraction = text.partition(mark)
    return float(_GROUPING.sub("", whole) + "." * len(point) + fraction)


def looks_like_date(cell: str) -> bool:
    return bool(_DATE_START.match(cell))


def date_readings(cells: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Each usual order of day, month and year that fits one of the first cells, and the milliseconds it gives."""
    cells = [_plain_time(cell) for cell in cells]
    for day in _DAYS:
        patterns = [DatePattern(day + time) for time in _TIMES]
        if not np.isnan(read_dates(cells[:20], patterns)).all():
            yield day, read_dates(cells, patterns)


def _plain_time(cell: str) -> str:
    """With a space for ISO's T, and three digits in a fraction of a second."""
    cell = re.sub(r"(?<=\d)T(?=\d)", " ", cell)
    return re.sub(r"(?<=:\d\d)\.(\d+)", lambda match: "." + match[1].ljust(3, "0")[:3], cell)


def read_dates(cells: list[str], patterns: list[DatePattern]) -> np.ndarray:
    """Milliseconds since 1970 by the first pattern that fits, or NaN."""
    values = np.full(len(cells), np.nan)
    for pattern in patterns:
        for position in np.flatnonzero(np.isnan(values)).tolist():
            with suppress(ValueError):
                values[position] = pattern.milliseconds(cells[position], whole=True)
    return values
