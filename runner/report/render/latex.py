"""A table as LaTeX that needs only booktabs, and fits both one-column and two-column classes.

Type is never under 8 points. A table that is too wide or too long for that continues below, or on further pages,
under one caption and one number. A file also has a layout for the width of two columns, if that is better.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from runner.report.document import Cell, Table
from runner.report.render.columns import GAP, Part, fit, mark_width, text_width, words
from runner.report.render.latex_text import escape, transliteration

PROOF = "tables/all_tables.tex"
"""A document that sets every table. No table's own file has an underscore in its name."""
TEXT_WIDTH, COLUMN_WIDTH, TEXT_HEIGHT = 345, 229, 540
"""Points in the article class, which is about the smallest: its text, a column of two, and a page."""
BOTH_COLUMNS_WIDTH = 469
DIGIT = 0.532
"""A digit's width in ems, in Computer Modern at 8 points; at 9 it is a little less."""
LONGEST_CELL = 600
FLOATS_AT_ONCE = 10


def format_tables(tables: Mapping[str, Table]) -> dict[str, str]:
    """Write ``tables/NAME.tex`` for each table, and a document that sets them all."""
    in_latin = transliteration(text for table in tables.values() for text in _texts(table))
    files = {f"tables/{name}.tex": format_table(_reworded(table, in_latin), name) for name, table in tables.items()}
    inputs = "".join(f"\\input{{{name}.tex}}\\clearpage\n" for name in tables)
    proof = f"\\documentclass{{article}}\n\\usepackage{{booktabs}}\n\\begin{{document}}\n{inputs}\\end{{document}}\n"
    return files | {PROOF: proof} if tables else {}


def _texts(table: Table) -> list[str]:
    return [table.caption, table.note, *table.columns, *table.groups, *(c.text for row in table.cells for c in row)]


def _reworded(table: Table, reword: Callable[[str], str]) -> Table:
    def cell(old: Cell) -> Cell:
        text = reword(old.text if len(old.text) <= LONGEST_CELL else f"{old.text[:LONGEST_CELL]} …")
        return old if text == old.text else replace(old, text=text)

    return replace(
        table,
        caption=reword(table.caption),
        note=reword(table.note),
        columns=list(map(reword, table.columns)),
        groups=list(map(reword, table.groups)),
        rows=[list(map(cell, row)) for row in table.body()],
        footer=[list(map(cell, row)) for row in table.foot()],
    )


def format_table(table: Table, label: str) -> str:
    """Write a file for ``\\input``, with the label ``tab:LABEL``."""
    parts = fit(table, TEXT_WIDTH / (8 * DIGIT))
    lines = _floats(table, label, parts, TEXT_WIDTH)
    whole = fit(table, BOTH_COLUMNS_WIDTH / (8 * DIGIT))
    if len(whole) == 1 and (len(parts) > 1 or _wraps_names(parts[0]) > _wraps_names(whole[0])):
        lines = [
            rf"\ifdim\textwidth>{BOTH_COLUMNS_WIDTH - 1}pt % The layout for a page with two columns.",
            *_floats(table, label, whole, BOTH_COLUMNS_WIDTH),
            r"\else % The same table for a narrower page.",
            *lines,
            r"\fi",
        ]
    remark = r"% Needs \usepackage{booktabs}. arff-runner writes this file anew with each report: edit a copy."
    return "\n".join([remark, *lines]) + "\n"


def _wraps_names(part: Part) -> bool:
    return any(text_width(row[0].text) > part.widths[0] for row in part.table.cells)


def _floats(table: Table, label: str, parts: list[Part], page_width: float) -> list[str]:
    widest = max(part.width for part in parts) * DIGIT
    in_column = 8 * widest <= COLUMN_WIDTH and len(parts) == 1
    width = COLUMN_WIDTH if in_column else page_width
    size = 9 if 9 * widest <= width and len(parts) == 1 else 8
    # A line of the caption is 12 points high, with digits 5 points wide.
    caption_height = 12 * (3 + 5 * text_width(table.caption + table.note) / width)
    room = max((TEXT_HEIGHT - caption_height) / (size + 2), 12)

    floats: list[list[str]] = []
    used = math.inf
    for tabular, height in (piece for part in parts for piece in _pieces(part, room)):
        if used + height > room:
            floats.append([])
            used = 0
        floats[-1] += [r"\par\medskip", tabular] if used else [tabular]
        used += height
    if table.note:
        floats[-1].append(
            rf"\par\smallskip\parbox{{\linewidth}}{{\fontsize{{8}}{{10}}\selectfont {_prose(table.note)}}}"
        )

    kind, place = ("table", "htbp") if in_column else ("table*", "tbp")
    lines = []
    for index, content in enumerate(floats):
        if index and index % FLOATS_AT_ONCE == 0:
            lines.append(r"\clearpage")
        first = rf"\caption{{{_prose(table.caption)}}}" + "\n" + rf"\label{{tab:{label}}}"
        lines += [
            rf"\begin{{{kind}}}[{place}]",
            rf"\centering\tablename~\ref{{tab:{label}}}, continued\par" if index else first,
            rf"\smallskip\centering\fontsize{{{size}}}{{{size + 2}}}\selectfont",
            rf"\setlength{{\tabcolsep}}{{{GAP * DIGIT * size / 2:.1f}pt}}",
            *content,
            rf"\end{{{kind}}}",
        ]
    return lines


def _pieces(part: Part, room: float) -> Iterator[tuple[str, float]]:
    """Split a part's rows into tabulars of about equal height, at most ``room`` lines. Yield each with its height."""
    table, body = part.table, part.table.body()

    def lines(texts: Sequence[str]) -> int:
        sizes = zip(map(text_width, texts), part.widths, strict=True)
        return max(math.ceil(1.2 * size / width) if size > width else 1 for size, width in sizes)

    frame = 3 + lines(table.columns) + 2 * any(table.groups) + sum(lines([c.text for c in row]) for row in table.foot())
    heights = [lines([cell.text for cell in row]) for row in body]
    free = max(room - frame, 6)
    target = sum(heights) / max(math.ceil(sum(heights) / free), 1)
    start = used = 0
    for end, height in enumerate(heights):
        if used and (used >= target or used + height > free):
            yield _tabular(part, body[start:end], []), frame + used
            start, used = end, 0
        used += height
    yield _tabular(part, body[start:], table.foot()), frame + used


def _tabular(part: Part, body: list[list[Cell]], foot: list[list[Cell]]) -> str:
    table, widths, numeric = part.table, part.widths, part.table.numeric()
    marks = [mark_width(table, i) if numeric[i] else 0 for i in range(len(widths))]

    def lines(rows: list[list[Cell]]) -> list[str]:
        return [" & ".join(map(_cell, row, widths, marks)) + r" \\" for row in rows]

    headings = [
        _box(heading, width, "b", r"\raggedleft" if right else r"\raggedright")
        for heading, width, right in zip(table.columns, widths, numeric, strict=True)
    ]
    return "\n".join([
        rf"\begin{{tabular}}{{@{{}}{''.join('r' if right else 'l' for right in numeric)}@{{}}}}",
        r"\toprule",
        *_group_lines(part),
        " & ".join(headings) + r" \\",
        r"\midrule",
        *lines(body),
        *([r"\midrule", *lines(foot)] if foot else []),
        r"\bottomrule",
        r"\end{tabular}",
    ])  # fmt: skip


def _group_lines(part: Part) -> list[str]:
    cells, rules, start = [], [], 0
    for group, span in part.table.spans():
        width = sum(part.widths[start : start + span]) + GAP * (span - 1)
        heading = _box(group, width - GAP / 2, "b", r"\centering")
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{heading}}}" if group else "&" * (span - 1))
        if group:
            rules.append(rf"\cmidrule(lr){{{start + 1}-{start + span}}}")
        start += span
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []


def _cell(cell: Cell, width: float, mark_room: float) -> str:
    text = cell.text if cell.sort is None else re.sub(r"(?<![^\s\[(])-(?=[\d∞])", "−", cell.text)
    text = _box(text, width, "t", r"\raggedright") if text_width(cell.text) > width else escape(text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    mark = rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else ""
    return text + (rf"\makebox[{mark_room / 2:.2f}em][l]{{{mark}}}" if mark_room else mark)


def _box(text: str, width: float, anchor: str, alignment: str) -> str:
    """Escape a text, and have TeX wrap it if it is wider than ``width``."""
    if text_width(text) <= width:
        return escape(text)
    return rf"\parbox[{anchor}]{{{width / 2:.1f}em}}{{{alignment} {_prose(text, width)}\strut}}"


def _prose(text: str, width: float = 20) -> str:
    """Escape a text. A word that is wider than ``width`` may break after its signs or, without any, anywhere."""

    def breakable(word: str) -> str:
        if text_width(word) <= width:
            return escape(word)
        pieces = [piece for each in words(word) for piece in ([each] if text_width(each) <= width else each)]
        return r"\allowbreak{}".join(map(escape, pieces))

    return " ".join(map(breakable, text.split()))
