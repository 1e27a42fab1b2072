"""The report as one HTML file that needs nothing else."""

import re
from collections.abc import Mapping
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from runner.report.document import Cell, Document, Section, Table
from runner.report.render.catalogue import Catalogue
from runner.report.render.pictures import Picture

PIXELS_PER_INCH = 116
"""Sets a figure's 9-point labels at about the size of the tables' text."""
PRINTED_COLUMNS = 14
"""Tables with more are printed on a page of their own, sideways."""
LONG_TEXT = 40
"""A column with more characters in a cell is wrapped."""


def format_page(document: Document, catalogue: Catalogue, pictures: Mapping[str, Picture]) -> str:
    environment = Environment(
        loader=PackageLoader("runner.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("report.html").render(
        document=document,
        entry=catalogue.__getitem__,
        pictures=pictures,
        kind=lambda block: "Section" if isinstance(block, Section) else type(block).__name__,
        inline=_inline,
        grid=_grid,
        ems=_ems,
        pixels_per_inch=PIXELS_PER_INCH,
        printed_columns=PRINTED_COLUMNS,
    )


def _inline(picture: Picture) -> Markup:
    """The SVG without its prolog, its page-wide style rule and the group ids that every picture repeats."""
    svg = picture.svg[picture.svg.index("<svg") :]
    svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(
        r"<[^>]*>", lambda tag: re.sub(r' xmlns(:\w+)?="[^"]*"|(?<=\.\d\d)\d{3,4}\b(?=[^(]*$)', "", tag[0]), svg
    )
    return Markup(re.sub(r"\s*\n\s*", " ", svg))


def _ems(table: Table) -> int:
    """About how wide the table is in the widest likely font, so that print can choose a size at which it fits."""
    total, unbroken = 0.0, 7 if len(table.columns) > PRINTED_COLUMNS else LONG_TEXT
    for heading, *cells in zip(table.columns, *table.body(), *table.foot(), strict=True):
        longest = max((len(cell.text) + bool(cell.mark) for cell in cells), default=0)
        word = max(map(len, re.split(r"[\s_]", heading)))
        total += 0.8 + 0.66 * max(20 if longest > LONG_TEXT else longest, 1.1 * min(word, unbroken))
    return round(total)


def _grid(table: Table) -> Markup:
    """The rows of a table. They are joined here, as a template is several times slower over 100,000 cells."""
    numeric = table.numeric()
    body, foot = table.body(), table.foot()
    marked = [any(row[index].mark for row in body + foot) for index in range(len(numeric))]
    classes = []
    for index, is_numeric in enumerate(numeric):
        long = max((len(row[index].text) for row in body), default=0) > LONG_TEXT
        classes.append(' class="long"' if long else "" if is_numeric else ' class="text"')

    def rows(cells: list[list[Cell]]) -> str:
        return "".join(
            f'<tr><th scope="row"{classes[0]}>{_content(row[0], False)}</th>'
            + "".join(
                f"<td{css}{_sort_key(cell)}>{_content(cell, mark and is_numeric)}</td>"
                for cell, css, mark, is_numeric in zip(row[1:], classes[1:], marked[1:], numeric[1:], strict=True)
            )
            + "</tr>\n"
            for row in cells
        )

    head = ""
    if any(table.groups):
        spans = [(group, len(list(members))) for group, members in groupby(table.groups)]
        head = "".join(
            f'<th colspan="{n}" scope="colgroup">{escape(group)}</th>' if group else f'<td colspan="{n}"></td>'
            for group, n in spans
        )
        head = f'<tr class="groups">{head}</tr>'
    names = "".join(
        f'<th scope="col"{css or (mark and " class=marked") or ""}>{str(escape(name)).replace("_", "_<wbr>")}</th>'
        for name, css, mark in zip(table.columns, classes, marked, strict=True)
    )
    footer = f"<tfoot>{rows(foot)}</tfoot>" if foot else ""
    return Markup(f"<thead>{head}<tr>{names}</tr></thead>\n<tbody>{rows(body)}</tbody>{footer}")


def _content(cell: Cell, room_for_mark: bool) -> str:
    text = str(escape(cell.text))
    text = text.replace("_", "_<wbr>") if len(cell.text) > LONG_TEXT else text
    text = f"<b>{text}</b>" if cell.bold else text
    return f"{text}<sup>{escape(cell.mark)}</sup>" if cell.mark or room_for_mark else text


def _sort_key(cell: Cell) -> str:
    """Left out where the script can read it from the text."""
    if cell.sort is None or re.fullmatch(r"[+-]?[\d,]+(\.\d+)?%?", cell.text):
        return ""
    return f' data-sort="{cell.sort:.6g}"'.replace("inf", "Infinity")
