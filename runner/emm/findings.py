"""A mining's stored tasks, put together: ranked subgroups with their p-values. Needs no data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from runner.emm.distance.significance import Null
from runner.emm.settings import EmmSettings
from runner.study import Mining, TaskResult

COLUMNS = (
    "rank", "description", "size", "quality", "distance", "entropy", "p_subsets", "p_patterns", "p_permutation",
    "p_subsets_empirical", "p_patterns_empirical", "quality_sd", "quality_min", "quality_max", "leading",
)  # fmt: skip


@dataclass(frozen=True)
class Subgroup:
    """A subgroup that was found, or that the user listed. A p-value is NaN where its draws were not made."""

    rank: int | None
    """None for one that the user listed."""
    description: str
    words: str
    conditions: int
    size: int
    quality: float
    distance: float
    entropy: float
    quality_sd: float
    quality_min: float
    quality_max: float
    leading: bool
    portrait: dict[str, Any] | None
    subsets: Null
    patterns: Null
    permutations: Null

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


@dataclass(frozen=True)
class Findings:
    """One dataset's results. What failed or has not run is absent."""

    dataset: str
    overview: dict[str, Any]
    settings: EmmSettings
    n_candidates: int | None
    """None if the search has no result."""
    ranking: list[Subgroup]
    listed: list[Subgroup]
    permutations: Null
    """The best quality of each search on shuffled data."""
    failures: list[TaskResult]

    @property
    def leading(self) -> list[Subgroup]:
        """The best subgroups that overlap little."""
        return [subgroup for subgroup in self.ranking if subgroup.leading]


def assemble(mining: Mining) -> Findings:
    """Join each subgroup with its portrait and its draws."""

    def values(stage: str, key: str) -> dict[Any, dict[str, Any]]:
        of_stage = (result for result in mining.results if result.identity["stage"] == stage)
        return {result.identity[key]: result.value for result in of_stage if result.status == "ok" and result.value}

    found = values("search", "stage").get("search", {})
    portraits = values("leading", "description") | (listed := values("listed", "description"))
    subsets, patterns = values("subsets", "size"), values("patterns", "conditions")
    permutations = Null(tuple(value["best"] for _, value in sorted(values("permutation", "number").items())))
    leaders = {result.identity["description"] for result in mining.results if result.identity["stage"] == "leading"}

    def subgroup(summary: dict[str, Any], rank: int | None) -> Subgroup:
        leading = rank is not None and summary["description"] in leaders
        drawn_for = leading or rank is None
        return Subgroup(
            rank=rank,
            leading=leading,
            portrait=portraits.get(summary["description"], {}).get("portrait"),
            subsets=Null(tuple(subsets.get(summary["size"], {}).get("qualities", ())) if drawn_for else ()),
            patterns=Null(tuple(patterns.get(summary["conditions"], {}).get("qualities", ())) if drawn_for else ()),
            permutations=permutations,
            **summary,
        )

    return Findings(
        dataset=mining.dataset,
        overview=mining.overview,
        settings=EmmSettings(**mining.overview["settings"]),
        n_candidates=found.get("candidates"),
        ranking=[subgroup(summary, rank) for rank, summary in enumerate(found.get("subgroups", ()), 1)],
        listed=[subgroup(listed[text]["summary"], None) for text in mining.overview["listed"] if text in listed],
        permutations=permutations,
        failures=[result for result in mining.results if result.status != "ok"],
    )


def as_frame(subgroups: Sequence[Subgroup]) -> pd.DataFrame:
    """A row per subgroup, with `COLUMNS`."""
    frame = pd.DataFrame([[getattr(subgroup, name) for name in COLUMNS] for subgroup in subgroups], columns=COLUMNS)
    unranked = any(subgroup.rank is None for subgroup in subgroups)
    return frame.astype({"rank": "Int64" if unranked else int, "size": int, "quality": float, "leading": bool})


def subgroups_frame(minings: Sequence[Mining], *, listed: bool = False) -> pd.DataFrame:
    """Every dataset's plain ranking, as in subgroups.csv; or else the subgroups that the user listed."""
    chosen = [
        (findings.dataset, subgroup)
        for findings in map(assemble, minings)
        for subgroup in (findings.listed if listed else findings.ranking)
    ]
    frame = as_frame([subgroup for _, subgroup in chosen])
    frame.insert(0, "dataset", [dataset for dataset, _ in chosen])
    return frame.drop(columns=["rank", "leading"]) if listed else frame
