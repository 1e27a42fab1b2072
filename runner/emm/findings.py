"""A mining's stored tasks, put together: ranked subgroups with their p-values. Needs no data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from runner.emm.distance.significance import NullDistribution
from runner.emm.results import (
    DependenceSearch,
    Detail,
    LinkChange,
    Members,
    Networks,
    Overview,
    RandomQualities,
    SearchResult,
    ShuffledSearch,
    Summary,
)
from runner.emm.settings import EmmSettings
from runner.study import Mining, TaskResult

COLUMNS = (
    "rank", "description", "size", "quality", "distance", "entropy", "p_subsets", "p_patterns", "p_permutation",
    "p_subsets_empirical", "p_patterns_empirical", "quality_sd", "quality_min", "quality_max", "leading",
    "p_dependence",
)  # fmt: skip


class Subgroup(Summary):
    """A subgroup that was found, or that the user listed. A p-value is NaN where its test was not made."""

    rank: int | None
    """None for one that the user listed."""
    leading: bool
    members: Members | None
    networks: Networks | None
    links: list[LinkChange]
    subsets: NullDistribution
    patterns: NullDistribution
    permutations: NullDistribution

    @property
    def p_dependence(self) -> float:
        return math.nan if self.p is None else self.p

    @property
    def p_subsets(self) -> float:
        return self.subsets.p_normal(self.quality)

    @property
    def p_patterns(self) -> float:
        return self.patterns.p_normal(self.quality)

    @property
    def p_permutation(self) -> float:
        return self.permutations.p_empirical(self.quality)

    @property
    def p_subsets_empirical(self) -> float:
        return self.subsets.p_empirical(self.quality)

    @property
    def p_patterns_empirical(self) -> float:
        return self.patterns.p_empirical(self.quality)

    @property
    def p_verdict(self) -> float:
        """The p-value that allows for the search: of the test of dependence, or else of the permutation test."""
        return self.p_permutation if self.p is None else self.p


@dataclass(frozen=True)
class Findings:
    """One dataset's results by one quality. What failed or has not run is absent."""

    dataset: str
    overview: Overview
    n_candidates: int | None
    """None if the search has no result."""
    ranking: list[Subgroup]
    listed: list[Subgroup]
    permutations: NullDistribution
    """The best quality of each search on shuffled data."""
    dependence: DependenceSearch | None
    failures: list[TaskResult]

    @property
    def settings(self) -> EmmSettings:
        return self.overview.settings

    @property
    def leading(self) -> list[Subgroup]:
        """The best subgroups that overlap little."""
        return [subgroup for subgroup in self.ranking if subgroup.leading]


def assemble(mining: Mining) -> Findings:
    """Join each subgroup with its details and its tests."""

    def values(stage: str, key: str) -> dict[Any, dict[str, Any]]:
        of_stage = (result for result in mining.results if result.identity["stage"] == stage)
        return {result.identity[key]: result.value for result in of_stage if result.status == "ok" and result.value}

    overview = Overview(**mining.overview)
    search = next((SearchResult(**value) for value in values("search", "stage").values()), None)
    dependence = search.dependence if search else None
    details = {text: Detail(**value) for text, value in values("leading", "description").items()}
    details |= {detail.summary.description: detail for detail in (dependence.leading if dependence else ())}
    leaders = {*details, *(r.identity["description"] for r in mining.results if r.identity["stage"] == "leading")}
    subsets, patterns = values("subsets", "size"), values("patterns", "conditions")
    shuffled = sorted(values("permutation", "number").items())
    permutations = NullDistribution(tuple(ShuffledSearch(**value).best for _, value in shuffled))

    def subgroup(summary: Summary, rank: int | None, detail: Detail | None) -> Subgroup:
        leading = rank is not None and summary.description in leaders

        def null(value: dict[str, Any] | None) -> NullDistribution:
            drawn = value and (leading or rank is None)
            return NullDistribution(tuple(RandomQualities.model_validate(value).qualities) if drawn else ())

        detail = detail or Detail(summary=summary)
        return Subgroup(
            **dict(summary),
            rank=rank,
            leading=leading,
            members=detail.members or detail.portrait,
            networks=detail.portrait,
            links=detail.links,
            subsets=null(subsets.get(summary.size)),
            patterns=null(patterns.get(summary.conditions)),
            permutations=permutations,
        )

    stored = values("listed", "description")
    listed = [Detail(**stored[text]) for text in overview.listed if text in stored]
    summaries = _corrected([detail.summary for detail in listed])
    ranked = enumerate(search.subgroups if search else (), 1)
    return Findings(
        dataset=mining.dataset,
        overview=overview,
        n_candidates=search.candidates if search else None,
        ranking=[subgroup(summary, rank, details.get(summary.description)) for rank, summary in ranked],
        listed=[subgroup(summary, None, detail) for summary, detail in zip(summaries, listed, strict=True)],
        permutations=permutations,
        dependence=dependence,
        failures=[result for result in mining.results if result.status != "ok"],
    )


def _corrected(listed: list[Summary]) -> list[Summary]:
    """Correct the listed subgroups' tests of dependence for each other, by Holm's method."""
    if len(listed) < 2 or listed[0].p is None:
        return listed
    from statsmodels.stats.multitest import multipletests

    corrected = multipletests(np.array([summary.p for summary in listed]), method="holm")[1]
    return [summary.model_copy(update={"p": p}) for summary, p in zip(listed, corrected.tolist(), strict=True)]


def as_frame(subgroups: Sequence[Subgroup]) -> pd.DataFrame:
    """A row per subgroup, with `COLUMNS`."""
    frame = pd.DataFrame([[getattr(subgroup, name) for name in COLUMNS] for subgroup in subgroups], columns=COLUMNS)
    unranked = any(subgroup.rank is None for subgroup in subgroups)
    types = {"rank": "Int64" if unranked else int, "description": str, "size": int, "leading": bool}
    return frame.astype(dict.fromkeys(COLUMNS, float) | types)


def subgroups_frame(minings: Sequence[Mining], *, listed: bool = False) -> pd.DataFrame:
    """Every dataset's plain ranking, as in subgroups.csv; or else the subgroups that the user listed."""
    chosen = [
        (findings, subgroup)
        for findings in map(assemble, minings)
        for subgroup in (findings.listed if listed else findings.ranking)
    ]
    frame = as_frame([subgroup for _, subgroup in chosen])
    frame.insert(0, "dataset", [findings.dataset for findings, _ in chosen])
    frame["measure"] = [findings.settings.quality for findings, _ in chosen]
    return frame.drop(columns=["rank", "leading"]) if listed else frame
