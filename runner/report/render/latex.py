"""A table as booktabs. One that is too large for a page is set smaller, wrapped, or split into several floats."""

import math
import textwrap
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from anyascii import anyascii

from runner.report.document import ABSENT, Cell, Table
from runner.report.render.latex_text import escape

TEXT_WIDTH = 345.0
"""Points: that of the article class, and about the narrowest among one-column journals."""
PAGE_LINES = {"small": 44, "footnotesize": 50, "scriptsize": 58}
SIZES = {"small": 4.65, "footnotesize": 4.3, "scriptsize": 4.0}
"""Points per digit."""
GAP = 7.0
WRAPPED = 16.0
"""The narrowest column of running text, in digits."""
LONGEST_CELL = 1200
FLOATS_AT_ONCE = 10


@dataclass
class _Column:
    heading: list[str]
    group: str
    numeric: bool
    width: float
    """In digits."""
    mark_width: float
    wrapped: bool = False


def format_table(table: Table, label: str) -> str:
    """The text of a ``.tex`` file for ``\\input``, whose first float has the label ``tab:LABEL``."""
    body, foot = table.body(), table.foot()
    columns = _measure(table, body + foot)
    size, column_parts = _fit(columns, table.key_columns)
    room = PAGE_LINES[size] - len(foot) - len(table.caption) // 45 - len(table.note) // 70
    floats = []
    for part in column_parts:
        row_parts = _split_rows(body, columns, part, room)
        for rows in row_parts:
            floats.append(_tabular(columns, part, rows, foot if rows is row_parts[-1] else [], SIZES[size]))
    bold = any(cell.bold for row in body for cell in row)
    across = "; bold is decided over all parts" * (len(floats) > 1 and bold)
    lines = [r"% Needs \usepackage{booktabs}. arff-runner writes this file anew with each report: edit a copy."]
    for index, tabular in enumerate(floats):
        if index and index % FLOATS_AT_ONCE == 0:
            lines.append(r"\clearpage")
        caption = escape(table.caption) + (f" Part {index + 1} of {len(floats)}{across}." if len(floats) > 1 else "")
        lines += [
            r"\begin{table}[htbp]",
            rf"\caption{{{caption}}}",
            rf"\label{{tab:{label}{f':{index + 1}' if index else ''}}}",
            rf"\smallskip\centering\{size}\setlength{{\tabcolsep}}{{{GAP / 2}pt}}",
            *tabular,
            *([rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize {escape(table.note)}}}"] if table.note else []),
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def format_proof(names: list[str]) -> str:
    """A document that sets every table, to be compiled in the folder ``tables``."""
    inputs = "".join(f"\\input{{{name}.tex}}\\clearpage\n" for name in names)
    return f"\\documentclass{{article}}\n\\usepackage{{booktabs}}\n\\begin{{document}}\n{inputs}\\end{{document}}\n"


@lru_cache(maxsize=4096)
def _width(text: str) -> float:
    """Roughly how many digits wide Computer Modern sets the text."""
    return sum(
        0.6 if letter in " .,:;'ijl|!f[]" else 0.8 if letter in "()rst-I" else 2.0 if letter in "MW"
        else 1.6 if letter.isupper() or letter in "mw%+=<>&@#" else 1.0 if letter in "0123456789acegoz" else 1.11
        for letter in anyascii(text)
    )  # fmt: skip


def _measure(table: Table, rows: list[list[Cell]]) -> list[_Column]:
    columns = []
    groups = table.groups or [""] * len(table.columns)
    for index, (name, group, numeric) in enumerate(zip(table.columns, groups, table.numeric(), strict=True)):
        cells = {(row[index].text, row[index].bold) for row in rows}
        mark_width = 0.8 * max(map(_width, {row[index].mark for row in rows}), default=0)
        width = max((_width(text) * (1.15 if bold else 1) for text, bold in cells), default=0) + mark_width
        line = min(max(round(width), len(name) // 3, *map(len, name.split()), 1), 24)
        heading = textwrap.wrap(name, line, break_on_hyphens=False) or [""]
        columns.append(_Column(heading, group, numeric, max(width, *map(_width, heading)), mark_width))
    return columns


def _points(columns: list[_Column], digit: float) -> float:
    total = -GAP
    for group, members in groupby(columns, lambda column: column.group):
        spanned = sum(column.width * digit + GAP for column in members)
        total += max(spanned, max(map(_width, group.split()), default=0) * digit + GAP)
    return total


def _fit(columns: list[_Column], n_keys: int) -> tuple[str, list[list[int]]]:
    """The type size, and the columns of each part. Columns of text are narrowed in place."""
    everything = list(range(len(columns)))
    for size in ("small", "footnotesize"):
        if _points(columns, SIZES[size]) <= TEXT_WIDTH:
            return size, [everything]
    natural = [column.width for column in columns]

    def narrow(limit: float) -> None:
        for column, width in zip(columns, natural, strict=True):
            column.wrapped = width > limit and (not column.numeric or width > 2 * WRAPPED)
            column.width = max(limit, *map(_width, column.heading)) if column.wrapped else width

    for size, limits in (("footnotesize", range(80, 23, -2)), ("scriptsize", range(40, int(WRAPPED) - 1, -2))):
        for limit in limits:
            narrow(limit)
            if _points(columns, SIZES[size]) <= TEXT_WIDTH:
                return size, [everything]
    narrow(24)
    keys, rest = everything[:n_keys], everything[n_keys:]

    def fits(part: list[int]) -> bool:
        return _points([columns[index] for index in part], SIZES["scriptsize"]) <= TEXT_WIDTH

    parts = [list(keys)]
    for group, run in groupby(rest, lambda index: columns[index].group):
        members = list(run)
        for piece in [members] if group and fits(keys + members) else [[index] for index in members]:
            if len(parts[-1]) > n_keys and not fits(parts[-1] + piece):
                parts.append(list(keys))
            parts[-1] += piece
    return "scriptsize", parts


def _split_rows(rows: list[list[Cell]], columns: list[_Column], part: list[int], room: int) -> list[list[list[Cell]]]:
    """Runs of about equal height, each of which fits in ``room`` lines with its heading."""
    wrapped = [index for index in part if columns[index].wrapped]
    heights = [
        max((math.ceil(1.15 * _width(row[i].text[:LONGEST_CELL]) / columns[i].width) for i in wrapped), default=1) or 1
        for row in rows
    ]
    room = max(room - max(len(columns[index].heading) for index in part), 10)
    target = sum(heights) / max(math.ceil(sum(heights) / room), 1)
    runs: list[list[list[Cell]]] = [[]]
    used = 0
    for row, height in zip(rows, heights, strict=True):
        if used >= target or (used and used + height > room):
            runs.append([])
            used = 0
        runs[-1].append(row)
        used += height
    return runs


def _tabular(
    columns: list[_Column], part: list[int], body: list[list[Cell]], foot: list[list[Cell]], digit: float
) -> list[str]:
    shown = [columns[index] for index in part]
    spec = "".join("r" if column.numeric else "l" for column in shown)

    def lines(rows: list[list[Cell]]) -> list[str]:
        return [" & ".join(_cell(row[index], columns[index], digit) for index in part) + r" \\" for row in rows]

    return [
        rf"\begin{{tabular}}{{@{{}}{spec}@{{}}}}",
        r"\toprule",
        *_group_lines(shown),
        " & ".join(_stack(column.heading, "r" if column.numeric else "l") for column in shown) + r" \\",
        r"\midrule",
        *lines(body),
        *([r"\midrule", *lines(foot)] if foot else []),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _group_lines(columns: list[_Column]) -> list[str]:
    cells, rules, start = [], [], 1
    for group, run in groupby(columns, lambda column: column.group):
        members = list(run)
        room = round(sum(column.width + 1.5 for column in members)) - 2
        heading = textwrap.wrap(group, max(room, 4), break_long_words=False) or [""]
        cells += [rf"\multicolumn{{{len(members)}}}{{c}}{{{_stack(heading, 'c')}}}"] if group else [""] * len(members)
        if group:
            rules.append(rf"\cmidrule(lr){{{start}-{start + len(members) - 1}}}")
        start += len(members)
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []


def _stack(lines: list[str], align: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    return rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}" + r"\\".join(map(escape, lines)) + r"\end{tabular}"


def _cell(cell: Cell, column: _Column, digit: float) -> str:
    wrapped = column.wrapped and _width(cell.text) * (1.15 if cell.bold else 1) > column.width
    if wrapped:
        words = textwrap.shorten(cell.text, LONGEST_CELL, placeholder=" …").split() or [cell.text[:LONGEST_CELL]]
        text = " ".join(_breakable(word, column.width) for word in words)
    else:
        text = escape(cell.text.replace("-", "−") if cell.sort is not None and _is_figure(cell) else cell.text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    mark = rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else ""
    if column.numeric and column.mark_width:  # every row leaves room for a mark, which keeps the digits aligned
        mark = rf"\makebox[{column.mark_width * digit:.0f}pt][l]{{{mark}}}"
    if wrapped:
        return rf"\parbox[t]{{{column.width * digit:.0f}pt}}{{\raggedright {text}{mark}\strut}}"
    return "--" if text + mark == escape(ABSENT) else text + mark


def _is_figure(cell: Cell) -> bool:
    """Whether a hyphen in the cell is a minus."""
    return cell.text.lstrip("[(+-<> ")[:1].isdigit() and not any(
        before.isalnum() and sign == "-" for before, sign in zip(cell.text, cell.text[1:], strict=False)
    )


def _breakable(word: str, width: float) -> str:
    """A word that is wider than its column may break anywhere."""
    if _width(word) <= width:
        return escape(word)
    return r"\allowbreak{}".join(escape(word[start : start + 3]) for start in range(0, len(word), 3))
