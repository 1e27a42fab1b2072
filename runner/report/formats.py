"""How numbers, p-values and lists are written, in cells and in sentences."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from runner.report.document import ABSENT, Cell


def number(value: float | None, digits: int = 2, *, signed: bool = False, unit: str = "") -> str:
    """A fixed number of decimals. What rounds to zero has no sign. The minus is ASCII, so that spreadsheets read it.

    >>> number(1234.567), number(-0.001), number(0.5, 1, signed=True, unit="%"), number(None)
    ('1,234.57', '0.00', '+0.5%', '–')
    """
    if value is None or math.isnan(value):
        return ABSENT
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if round(float(value), digits) == 0:
        return f"{0:.{digits}f}{unit}"
    return f"{value:{'+' if signed else ''},.{digits}f}{unit}"


def number_cell(
    value: float | None, digits: int = 2, *, signed: bool = False, unit: str = "", bold: bool = False, mark: str = ""
) -> Cell:
    """`number` as a cell that sorts by its value."""
    sort = None if value is None or math.isnan(value) else float(value)
    return Cell(number(value, digits, signed=signed, unit=unit), sort, bold, mark)


def number_cells(
    values: Iterable[float | None],
    digits: int = 2,
    *,
    best: Literal["high", "low"] | None = None,
    signed: bool = False,
    unit: str = "",
    marks: Sequence[str] = (),
) -> list[Cell]:
    """Cells with the best in bold, and with it every other that prints the same. A lone figure is not bold.

    >>> [cell.bold for cell in number_cells([1.0, 2.001, 2.0, None], best="high")]
    [False, True, True, False]
    """
    values = list(values)
    known = [value for value in values if value is not None and not math.isnan(value)]
    top = number((max if best == "high" else min)(known), digits) if best and len(known) > 1 else None
    return [
        number_cell(value, digits, signed=signed, unit=unit, bold=number(value, digits) == top, mark=mark)
        for value, mark in zip(values, marks or [""] * len(values), strict=True)
    ]


def p_value(p: float | None, alpha: float | None = None) -> str:
    """Three decimals, or as many more as it takes to stay on the right side of ``alpha``.

    >>> p_value(0.0312), p_value(1e-9), p_value(0.04996, 0.05), p_value(0.05004, 0.05), p_value(None)
    ('0.031', '< 0.001', '0.04996', '0.05004', '–')
    """
    if p is None or math.isnan(p):
        return ABSENT
    if p < 0.001 and (alpha is None or alpha >= 0.001):
        return "< 0.001"
    if p < 0.001:
        return f"{p:.2g}" if p else "0"
    digits = 3
    while alpha is not None and p != alpha and digits < 8 and (round(float(p), digits) - alpha) * (p - alpha) <= 0:
        digits += 1
    return f"{p:.{digits}f}"


def p_phrase(p: float | None, alpha: float | None = None) -> str:
    """For a sentence.

    >>> p_phrase(0.0312), p_phrase(1e-9)
    ('p = 0.031', 'p < 0.001')
    """
    text = p_value(p, alpha)
    return "p undefined" if text == ABSENT else f"p {text}" if text.startswith("<") else f"p = {text}"


def p_cell(p: float | None, alpha: float | None = None) -> Cell:
    """`p_value` as a cell, bold if it is at most ``alpha``."""
    if p is None or math.isnan(p):
        return Cell(ABSENT)
    return Cell(p_value(p, alpha), float(p), bold=bool(alpha is not None and p <= alpha))
