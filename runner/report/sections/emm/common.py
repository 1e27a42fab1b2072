"""What all sections on subgroups share: each mining with its names and verdicts, and a few phrases."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from runner.emm.findings import Findings, Subgroup, assemble
from runner.emm.results import Overview
from runner.report.document import ABSENT, Table
from runner.report.names import safe_names
from runner.study import Study
from runner.words import capital


class Shown(NamedTuple):
    """A leading or listed subgroup."""

    subgroup: Subgroup
    name: str
    """Such as "subgroup 3 of yeast"."""
    stem: str
    """The start of its files' names."""

    @property
    def title(self) -> str:
        return capital(self.name)


@dataclass(frozen=True)
class Mined:
    """One dataset's findings by one quality, as a report names and judges them."""

    findings: Findings
    name: str
    """The dataset's, with the quality's if there are several."""
    stem: str
    alpha: float

    @property
    def by_dependence(self) -> bool:
        return self.findings.settings.quality == "dependence"

    @property
    def tested(self) -> bool:
        """Whether there was a test that could reach ``alpha``."""
        return self.by_dependence or 1 / (len(self.findings.permutations.qualities) + 1) <= self.alpha

    @property
    def shown(self) -> list[Shown]:
        """The leading subgroups, or the best if none is known to lead, and then the listed ones."""
        found = [(each, "subgroup", "rank", each.rank) for each in self.findings.leading or self.findings.ranking[:1]]
        listed = [(each, "listed subgroup", "listed", i) for i, each in enumerate(self.findings.listed, 1)]
        return [
            Shown(subgroup, f"{noun} {number} of {self.name}", f"{self.stem}-{kind}-{number}")
            for subgroup, noun, kind, number in found + listed
        ]

    @property
    def passed(self) -> list[Shown]:
        return [shown for shown in self.shown if shown.subgroup.p_verdict <= self.alpha]

    def is_drawn(self, subgroup: Subgroup) -> bool:
        """Only what passed is drawn. Where nothing was tested, the best and the listed subgroups are."""
        return subgroup.p_verdict <= self.alpha if self.tested else subgroup.rank in (1, None)


def minings(study: Study) -> list[Mined]:
    found = [assemble(mining) for mining in study.minings]
    uses = Counter(findings.dataset for findings in found)
    names = [each.dataset if uses[each.dataset] == 1 else f"{each.dataset} ({each.settings.quality})" for each in found]
    return [
        Mined(findings, name, stem, study.options.alpha)
        for findings, name, stem in zip(found, names, safe_names(names), strict=True)
    ]


def percent(part: float, whole: float = 1) -> str:
    """Write a share in whole percents, of which 0% means none and 100% means all.

    >>> percent(1, 3), percent(1, 500), percent(499, 500), percent(0, 4)
    ('33%', 'under 1%', 'over 99%', '0%')
    """
    share = part / whole
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def state_name(overview: Overview, target: int, state: int) -> str:
    """Name a target's value: just ``fever`` for what a row has or has not, otherwise ``colour = red``."""
    name = overview.targets[target]
    return name if overview.present[target] == state else f"{name} = {overview.states[target][state]}"


def without_empty_columns(table: Table) -> Table:
    """Drop the columns in which every cell is absent, as are those of a test that was not run.

    >>> without_empty_columns(Table("t", "", ["Size", "p"], [[20, None], [30, None]])).columns
    ['Size']
    """
    body = table.body()
    kept = [i for i in range(len(table.columns)) if any(row[i].text != ABSENT for row in body)]
    groups = [table.groups[i] for i in kept] if table.groups else []
    return replace(
        table,
        columns=[table.columns[i] for i in kept],
        rows=[[row[i] for i in kept] for row in table.rows],
        groups=groups if any(groups) else (),
    )
