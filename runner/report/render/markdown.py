"""The report as GitHub's Markdown."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from tabulate import tabulate

from runner.report.document import (
    Block,
    Bullets,
    Cell,
    Code,
    Details,
    Document,
    Figure,
    Link,
    Paragraph,
    Section,
    Table,
)
from runner.report.render.catalogue import Catalogue

_MARKUP = re.compile(
    r"""[\\`*\[\]|~$]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore inside a word is text already
    | &(?=\#?\w+;)                  # an entity
    | :(?=//|[a-z0-9_+-]+:) | (?<=www)\.    # an address, an emoji
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    r"""Escape a text, so that it stays text inside a line or a table's cell.

    >>> print(escape("a|b <script> best_logl _x_ p < 0.05"))
    a\|b &lt;script> best_logl \_x\_ p < 0.05
    """
    return re.sub("<(?![ =])", "&lt;", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def format_markdown(document: Document, catalogue: Catalogue) -> dict[str, str]:
    """Write report.md and, if there are details, details.md."""
    details = document.at("detail")
    pages = {"report.md": [_heading(document.title, 1), _line(document.subtitle)]}
    pages["report.md"] += _blocks(document.at("short"), catalogue, 2)
    if details:
        pages["report.md"] += ["---", f"**More in [details.md](details.md):** {_contents(details, 'details.md')}"]
        pages["details.md"] = [
            _heading(f"{document.title}: details", 1),
            f"The short report is [report.md](report.md). **Contents:** {_contents(details, '')}",
            *_blocks(details, catalogue, 2),
        ]
    return {name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in pages.items()}


def _contents(sections: Iterable[Section], page: str) -> str:
    return " · ".join(f"[{escape(section.title)}]({page}#{_anchor(section.title)})" for section in sections)


def _anchor(title: str) -> str:
    """Make the id that GitHub gives a heading."""
    return quote(re.sub(r"[^\w -]", "", " ".join(title.lower().split())).replace(" ", "-"))


def _heading(title: str, level: int) -> str:
    return "#" * min(level, 6) + " " + escape(title).replace("#", r"\#")


def _line(text: str) -> str:
    """Escape a text that starts a line."""
    return _BLOCK_START.sub(r"\1\\", escape(text))


def _blocks(blocks: Iterable[Block], catalogue: Catalogue, level: int) -> list[str]:
    parts = []
    for block in blocks:
        match block:
            case Section():
                parts += [_heading(block.title, level), *_blocks(block.blocks, catalogue, level + 1)]
            case Details():
                opening = f"<details>\n<summary>{html.escape(' '.join(block.summary.split()), quote=False)}</summary>"
                parts += [opening, *_blocks(block.blocks, catalogue, level), "</details>"]
            case Paragraph():
                lead = block.lead or ("Warning:" if block.tone == "warning" else "")
                text = f"**{escape(lead)}** {escape(block.text)}".strip() if lead else _line(block.text)
                parts.append(f"> {text}" if block.tone == "warning" else text)
            case Bullets():
                parts.append("\n".join(f"- {_line(item)}" for item in block.items))
            case Code():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                parts.append(f"{fence}{block.language}\n{block.text.rstrip()}\n{fence}")
            case Link():
                parts.append(
                    f"[{escape(block.path)}]({quote(block.path)})" + (block.text and f": {escape(block.text)}")
                )
            case Table():
                parts += [f"**Table {catalogue[block].number}.** {escape(block.caption)}", _table(block)]
                parts.append(_line(block.note))
            case Figure():
                number, name = catalogue[block]
                parts.append(f"![{escape(block.alt or block.caption)}](figures/{name}.svg)")
                parts.append(f"**Figure {number}.** {escape(block.caption)}")
    return parts


def _table(table: Table) -> str:
    rows = [[_cell(cell) for cell in row] for row in table.body()]
    rows += [[f"*{escape(row[0].text)}*" if row[0].text.strip() else "", *map(_cell, row[1:])] for row in table.foot()]
    sides = ["right" if numeric else "left" for numeric in table.numeric()] if rows else None
    return tabulate(rows, [escape(name) for name in table.headings()], "pipe", disable_numparse=True, colalign=sides)


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    return (f"**{text}**" if cell.bold and text else text) + (cell.mark and f"\N{NO-BREAK SPACE}{escape(cell.mark)}")
