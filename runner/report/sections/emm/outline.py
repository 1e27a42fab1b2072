"""The sections on exceptional model mining."""

from runner.report.context import ReportContext
from runner.report.document import Block, Paragraph
from runner.report.registry import SectionSpec
from runner.report.sections.emm.results import emm_answer, emm_headline, emm_methods, emm_sections


def _mines(report: ReportContext) -> bool:
    return bool(report.study.minings)


def _opening(report: ReportContext) -> list[Block]:
    return [*map(Paragraph, emm_answer(report.study)), emm_headline(report.study)]


SECTIONS = [
    SectionSpec("Are there exceptional subgroups?", "opening", _opening, applies=_mines),
    SectionSpec("Methods", "methods", lambda report: [Paragraph(emm_methods(report.study))], applies=_mines),
    SectionSpec("Subgroups", "detail", lambda report: emm_sections(report.study), applies=_mines),
]
