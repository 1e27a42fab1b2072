"""The report as one HTML file that needs nothing else, and its opening as a fragment for notebooks."""

import base64
import json
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from runner.report.document import Document, Section, Table
from runner.report.render.catalogue import Catalogue
from runner.report.render.columns import fit
from runner.report.render.pictures import Picture

PIXELS_PER_POINT = 1.55
"""Sets a figure's 9-point labels at about the size of the tables' text."""
SMALLEST_PIXELS = 9.2
"""A figure shrinks to a narrow screen until its smallest label has this size, and then scrolls."""
PRINTED_DIGITS = 96
"""How many digits of 8 points fit across an A4 page, in the widest likely font."""
LONG_TEXT = 32
"""A column with more characters in a cell is wrapped."""
_PLAIN = re.compile(r"[+-]?[\d,]+(\.\d+)?%?")
"""A number that the page's script can sort by as it stands."""


def format_page(
    document: Document,
    catalogue: Catalogue,
    pictures: Mapping[str, Picture],
    explorer: Any | None = None,
    *,
    links: bool = True,
) -> str:
    """Write report.html. ``explorer`` is the data of its Explore view, which it holds as compressed JSON.

    Without ``links``, the page points to no other file.
    """
    packed = explorer and base64.b64encode(zlib.compress(json.dumps(explorer, separators=(",", ":")).encode())).decode()
    template = _environment().get_template("report.html")
    return template.render(
        document=document, entry=catalogue.__getitem__, pictures=pictures, explorer=packed, links=links, for_print=True
    )


def format_opening(sections: Sequence[Section], catalogue: Catalogue, pictures: Mapping[str, Picture]) -> str:
    """Write sections as HTML without links or scripts, whose style touches nothing around it."""
    template = _environment().get_template("notebook.html")
    return template.render(
        sections=sections, entry=catalogue.__getitem__, pictures=pictures, links=False, for_print=False
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("runner.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {
        "kind": lambda block: "Section" if isinstance(block, Section) else type(block).__name__,
        "source": lambda name: Markup((files("runner.report") / "templates" / name).read_text(encoding="utf-8")),
        "inline": _inline,
        "widths": _widths,
        "column_classes": _column_classes,
        "printed_parts": lambda table: [part.table for part in fit(table, PRINTED_DIGITS)],
    }
    environment.filters["breakable"] = _breakable
    environment.filters["needs_sort_key"] = lambda cell: cell.sort is not None and not _PLAIN.fullmatch(cell.text)
    return environment


def _breakable(text: str) -> Markup:
    return Markup(str(escape(text)).replace("/", '/<wbr class="in-print">').replace("_", "_<wbr>"))


def _inline(picture: Picture) -> Markup:
    """Strip an SVG of its prolog, its page-wide style rule, the ids that every picture repeats, and idle decimals."""
    svg = picture.svg[picture.svg.index("<svg") :]
    svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(
        r"<[^>]*>", lambda tag: re.sub(r' xmlns(:\w+)?="[^"]*"|(?<=\.\d\d)\d{3,4}\b(?=[^(]*$)', "", tag[0]), svg
    )
    return Markup(re.sub(r"\s*\n\s*", " ", svg))


def _widths(picture: Picture) -> str:
    """Give a figure's usual and least width as CSS variables."""
    least = picture.width * SMALLEST_PIXELS / picture.smallest_text
    return f"--width:{picture.width * PIXELS_PER_POINT:.0f}px;--least:{least:.0f}px"


def _column_classes(table: Table) -> list[str]:
    """Name each column's CSS class: wrapped text, text, numbers with marks, or none for plain numbers."""
    classes = []
    for index, numeric in enumerate(table.numeric()):
        cells = [row[index] for row in table.cells]
        if any(len(cell.text) > LONG_TEXT for cell in cells):
            classes.append("long")
        else:
            classes.append("text" if not numeric else "marked" if any(cell.mark for cell in cells) else "")
    return classes
