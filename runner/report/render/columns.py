"""Fitting a table's columns to the width of a printed page.

Widths are estimates, in digits: 1 is the width of a digit in the table's font.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from runner.report.document import Table

GAP = 1.7
"""Between two columns."""
_LONGEST_WORD = 14
"""A longer word in a heading does not widen its column, but is broken."""
_TEXT_WIDTHS = (1000, 60, 48, 40, 34, 28, 24, 20)
"""The widths at which running text is wrapped, tried in turn."""


class Part(NamedTuple):
    """Some of a table's columns, behind those that name the row."""

    table: Table
    widths: list[float]

    @property
    def width(self) -> float:
        return sum(self.widths) + GAP * (len(self.widths) - 1)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Estimate how wide a text is set, rather too wide than too narrow."""
    return sum(
        0.6 if letter in " .,:;'ijl|!f[]" else 0.8 if letter in "()rst-I" else 1.0 if letter in "0123456789acegoz"
        else 1.12 if letter in "bdhknpquvxy_*/" else 2.1 if letter in "MW…" or letter > "\u2e80" else 1.7
        for letter in text
    )  # fmt: skip


def words(text: str) -> list[str]:
    """Split a text wherever a line may break: after spaces, underscores, hyphens, slashes and signs of equality."""
    return re.findall(r"[^ _=/-]+[ _=/-]*|[ _=/-]+", text)


def mark_width(table: Table, column: int) -> float:
    """The room that a column leaves for marks, in every row, so that its digits stay aligned."""
    return 0.8 * max((text_width(row[column].mark) for row in table.cells), default=0)


def fit(table: Table, room: float) -> list[Part]:
    """Wrap text and headings until the table is no wider than ``room``; failing that, split its columns into parts."""
    groups = list(table.groups or [""] * len(table.columns))
    contents = [
        max((text_width(row[i].text) * (1.15 if row[i].bold else 1) for row in table.cells), default=0)
        + mark_width(table, i)
        for i in range(len(groups))
    ]
    for limit in _TEXT_WIDTHS:
        widths = []
        for heading, content, numeric in zip(table.columns, contents, table.numeric(), strict=True):
            word = min(max(map(text_width, words(heading)), default=1), _LONGEST_WORD)
            line = min(text_width(heading), limit / 3)
            widths.append(max(min(content, max(limit, 24) if numeric else limit), word, line))
        if (whole := Part(table, widths)).width <= room:
            return [whole]

    def part(columns: list[int]) -> Part:
        rows, footer = ([[row[i] for i in columns] for row in each] for each in (table.body(), table.foot()))
        headings, above = ([each[i] for i in columns] for each in (table.columns, groups))
        return Part(
            replace(table, columns=headings, rows=rows, footer=footer, groups=above), [widths[i] for i in columns]
        )

    def fits(columns: list[int]) -> bool:
        return sum(widths[i] + GAP for i in columns) - GAP <= room

    keys = list(range(table.key_columns))
    parts = [list(keys)]
    for group, run in groupby(range(len(keys), len(groups)), groups.__getitem__):
        members = list(run)
        for piece in [members] if group and fits(keys + members) else [[i] for i in members]:
            if parts[-1] != keys and not fits(parts[-1] + piece):
                parts.append(list(keys))
            parts[-1] += piece
    return [part(columns) for columns in parts]
