"""Numbers and tables as Weka lays them out in its printed models."""

from collections.abc import Sequence

from runner.resampling.row_seed import number_text


def aligned_number(number: float, width: int = 12, decimals: int = 4) -> str:
    """A number whose decimal point has a fixed place in ``width`` characters, or that overflows them.

    >>> aligned_number(-7.858), aligned_number(12.0)
    ('     -7.858 ', '     12     ')
    """
    whole, point, fraction = number_text(number, decimals).partition(".")
    room = width - decimals - 1
    return whole + point + fraction if len(whole) > room else f"{whole:>{room}}{point}{fraction}".ljust(width)


def table_lines(rows: Sequence[Sequence[str]], first_width: int, widths: Sequence[int]) -> list[str]:
    """Each row's first cell flush left, and its other cells, if it has any, flush right."""
    return [
        (name.ljust(first_width) + "".join(map(str.rjust, cells, widths))).rstrip() for name, *cells in map(list, rows)
    ]
