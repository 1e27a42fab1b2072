"""The sections that MultiDN and its slides add to a report."""

from runner.papers.multidn_2008 import claims, reuse_sections
from runner.papers.multidn_2008.networks import networks
from runner.papers.multidn_2008.reuse import reuse_grids
from runner.report.context import ReportContext
from runner.report.document import Block
from runner.report.registry import SectionSpec
from runner.report.sections import setting


def _checks_claims(report: ReportContext) -> bool:
    return report.compares and report.study.options.claims == "multidn_2008"


def _asks_about_reuse(report: ReportContext) -> bool:
    return report.study.options.effect_of == "reuse" and bool(reuse_grids(report.study.learners))


def _details(report: ReportContext) -> list[Block]:
    blocks = [] if _asks_about_reuse(report) else [*reuse_sections.scarce_data(report), *reuse_sections.savings(report)]
    return [*blocks, *reuse_sections.robustness(report), *reuse_sections.independence_tests(report), *networks(report)]


SECTIONS = [
    SectionSpec("Do the claims of the 2008 slides on MultiDN hold?", "opening", claims.answer, applies=_checks_claims),
    SectionSpec("The evidence for each claim", "short", claims.evidence, applies=_checks_claims),
    SectionSpec("The slides' numbers beside ours", "short", claims.main_tables, applies=_checks_claims),
    SectionSpec("The slides' other tables beside ours", "detail", claims.other_tables, applies=_checks_claims),
    SectionSpec(
        "Does reuse help MultiDN when data is scarce?", "opening", reuse_sections.scarce_data, applies=_asks_about_reuse
    ),
    SectionSpec(
        "Does reuse help MultiDN?",
        "opening",
        reuse_sections.answer,
        applies=_asks_about_reuse,
        replaces=setting.SECTION,
    ),
    SectionSpec("What reuse saves", "short", reuse_sections.savings, applies=_asks_about_reuse),
    SectionSpec("MultiDN", "detail", _details, applies=lambda report: report.compares),
]
