"""A report as data, which the HTML, Markdown and LaTeX renderers each turn into their own format.

Every string here is plain text. Only the renderers escape, so a name such as ``<b>`` or ``50%_x`` is passed as it is.

>>> from runner.report.formats import number_cells
>>> table = Table(
...     "accuracy",
...     "Accuracy (%), stratified 10-fold cross-validation; bold is best.",
...     ["Dataset", "NB", "TAN"],
...     [["iris", *number_cells([96.0, 92.667], best="high")]],
... )
>>> [(cell.text, cell.bold) for cell in table.body()[0]]
[('iris', False), ('96.00', True), ('92.67', False)]
>>> section = Section("Accuracy", [Paragraph("NB is ahead."), Details("Per dataset", [table])])
>>> [type(block).__name__ for block in walk([section])]
['Section', 'Paragraph', 'Details', 'Table']
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

ABSENT = "–"

Level = Literal["short", "detail"]
"""Level "short" is report.md, and what report.html opens on. "detail" is details.md, and a view of the page."""


@dataclass(frozen=True, slots=True)
class Cell:
    """One cell of a table. `runner.report.formats` makes the numeric ones."""

    text: str
    sort: float | None = None
    """What the column sorts by. A column with any such cell is aligned as numbers; other columns sort by text."""
    bold: bool = False
    mark: str = ""
    """A short sign, such as ``v``, ``*`` or ``†``, after the text. The table's caption or note says what it means."""


Value = Cell | str | int | float | None
"""What a row may hold: an int is shown with thousands separators, a float to four digits, None and NaN as a dash."""


def as_cell(value: Value) -> Cell:
    """Format a value of a row.

    >>> [as_cell(value).text for value in ("a", 12000, 0.123456, None, float("nan"))]
    ['a', '12,000', '0.1235', '–', '–']
    """
    if isinstance(value, Cell):
        return value
    if isinstance(value, str):
        return Cell(value)
    if value is None or value != value:
        return Cell(ABSENT)
    if isinstance(value, Integral) or (isinstance(value, Real) and abs(value) >= 1000):
        return Cell(f"{value:,.0f}", float(value))
    if isinstance(value, Real):
        return Cell(f"{value:.4g}", float(value))
    return Cell(str(value))


@dataclass
class Table:
    """A table. It is numbered in the report, and written to ``tables/NAME.tex``."""

    name: str
    """The file's stem. It may hold users' text: it is made safe and unique when the report is written."""
    caption: str
    """Stands alone: what the figures are, their unit, the validation, and what bold and the marks mean."""
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    footer: Sequence[Sequence[Value]] = ()
    """Summary rows, such as means, set under a rule and left in place by sorting."""
    groups: Sequence[str] = ()
    """A heading above each column, or ""; neighbours with the same heading share it."""
    note: str = ""
    """Small print under the table."""
    key_columns: int = 1
    """How many leading columns name the row. They are repeated where a wide table is split for the page."""

    def __post_init__(self) -> None:
        widths = {len(row) for row in (*self.rows, *self.footer, self.groups or self.columns)}
        if widths != {len(self.columns)}:
            raise ValueError(f"table {self.name!r} has {len(self.columns)} columns but rows of {sorted(widths)} cells")

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """The rows and then the footer's, as cells."""
        return [[as_cell(value) for value in row] for row in (*self.rows, *self.footer)]

    def body(self) -> list[list[Cell]]:
        return self.cells[: len(self.rows)]

    def foot(self) -> list[list[Cell]]:
        return self.cells[len(self.rows) :]

    def numeric(self) -> list[bool]:
        """Tell for each column whether it is aligned as numbers."""
        body = self.body()
        return [any(row[i].sort is not None for row in body) for i in range(len(self.columns))]

    def spans(self) -> list[tuple[str, int]]:
        """List the groups' headings, each with its number of columns."""
        return [(group, len(list(members))) for group, members in groupby(self.groups)]

    def headings(self) -> list[str]:
        """List the columns, each with its group in front, for formats that have a single header row."""
        groups = self.groups or [""] * len(self.columns)
        return [": ".join(filter(None, pair)) for pair in zip(groups, self.columns, strict=True)]


@dataclass
class Figure:
    """A figure. It is numbered in the report, and written to ``figures/NAME.svg`` and ``.pdf``.

    ``draw`` is called with an empty matplotlib figure of ``size`` inches and the style of `runner.report.style`
    in force; never use pyplot. No label is smaller than ``style.SMALL``. Dollar signs in labels stay text.
    The saved picture is cropped or extended to what was
    drawn, so labels outside the axes are kept. For several axes, call ``canvas.set_layout_engine("constrained")``.
    Draw for white paper: dark mode inverts the lightness and keeps the hues.
    """

    name: str
    caption: str
    draw: "Callable[[Canvas], None]"
    size: tuple[float, float] = (6.4, 3.6)
    alt: str = ""
    """What it shows, for a reader who cannot see it; by default the caption."""


@dataclass
class Paragraph:
    text: str
    tone: Literal["plain", "note", "warning"] = "plain"
    """A note is small print; a warning is set apart and starts with the word."""
    lead: str = ""
    """Opening words in bold, with their own punctuation."""


@dataclass
class Bullets:
    items: Sequence[str]


@dataclass
class Code:
    """Text shown verbatim."""

    text: str
    language: str = ""


@dataclass
class Link:
    """A line that points to another output file."""

    path: str
    """Relative to the report, with forward slashes; shown as the link."""
    text: str = ""
    """What the file holds."""


@dataclass
class Details:
    """Blocks that are folded away under one line."""

    summary: str
    blocks: "Sequence[Block]"


@dataclass
class Section:
    """A heading and its blocks. A section among the blocks is a subsection."""

    title: str
    blocks: "Sequence[Block]"
    level: Level = "short"
    """Where a section of the document goes. A subsection goes where its section does."""


Block = Section | Details | Paragraph | Bullets | Code | Link | Table | Figure


@dataclass
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section] = field(default_factory=list)

    def at(self, level: Level) -> list[Section]:
        return [section for section in self.sections if section.level == level]


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield every block in reading order, those inside sections and details included."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Details):
            yield from walk(block.blocks)
