"""The sections on exceptional model mining."""

from collections.abc import Callable

from runner.report.document import Block
from runner.report.registry import Level, SectionSpec
from runner.report.sections.emm import answer, details
from runner.report.sections.emm.common import Mined, minings


def mining_section(name: str, level: Level, build: Callable[[list[Mined]], list[Block]]) -> SectionSpec:
    """Declare a section that only a study with minings has."""
    return SectionSpec(
        name,
        level,
        lambda report: build(minings(report.study)),
        applies=lambda report: bool(report.study.minings),
        on_subgroups=True,
    )


SECTIONS = [
    mining_section("Is there a subgroup in which the targets relate differently?", "opening", answer.opening),
    mining_section("What differs in the subgroups", "short", answer.what_differs),
    mining_section("Methods", "methods", answer.methods),
    mining_section("Subgroups", "detail", details.details),
]
