"""How a section joins the report."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from runner.report.context import ReportContext
from runner.report.document import Block

Level = Literal["opening", "short", "methods", "detail"]
"""Where a section goes.

- ``opening``: the first screen. The name is the question; the blocks are the answer, one table and one figure.
- ``short``: the rest of the short report.
- ``methods``: paragraphs of the methods section; the works that they cite are listed under it.
- ``detail``: details.md, and the page's detail views.
"""


@dataclass(frozen=True)
class SectionSpec:
    """A section that a report may have. One that does not apply, or builds no block, is left out."""

    name: str | Callable[[ReportContext], str]
    """Its heading, or a function that words it."""
    level: Level
    build: Callable[[ReportContext], Sequence[Block]]
    _: KW_ONLY
    applies: Callable[[ReportContext], bool] = lambda report: True
    on_subgroups: bool = False
    """Such a section comes after those on learners."""
    replaces: "SectionSpec | None" = None
    """A more general section that is left out where this one applies."""

    def heading(self, report: ReportContext) -> str:
        return self.name if isinstance(self.name, str) else self.name(report)
