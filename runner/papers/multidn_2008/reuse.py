"""What reusing blankets across classes saves and gains: MultiDN's strategies against learning without reuse."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from runner.analysis.comparison import Analysis
from runner.analysis.families import Family, Pair, along_axis, run_family
from runner.analysis.measure import Measure
from runner.study import LearnerInfo

STRATEGIES = {
    "none": "No reuse", "best_logl": "BESTlogL", "threshold_logl": "THRESHOLDlogL", "first": "First",
    "intersection": "Intersection", "union": "Union",
}  # fmt: skip
"""Each value of ``reuse``, with its name in Gámez et al. (2008)."""
TESTS = {"bic": "BIC", "g2": "G²", "chi2": "χ²"}
EFFORTS = ("calls", "complexity", "learning_seconds")


@dataclass
class ReuseGrid:
    """The variants of one entry that differ only in ``reuse``."""

    none: LearnerInfo
    strategies: dict[str, str]
    """The learner for each strategy other than none."""

    @property
    def settings(self) -> dict[str, Any]:
        return self.none.settings

    @property
    def learners(self) -> dict[str, str]:
        return {"none": self.none.name} | self.strategies

    @property
    def label(self) -> str:
        """For example "multidn with G², alpha=0.01"."""
        others = [f"{key}={value}" for key, value in self.none.grid.items() if key not in ("reuse", "test")]
        return ", ".join([f"{self.none.entry} with {TESTS[self.settings.get('test', 'bic')]}", *others])

    def pairs(self, measure: Measure | None) -> dict[str, Pair]:
        """Each strategy's test against no reuse, from the family of the entry's ``reuse`` axis."""
        family = measure.family(f"{self.none.entry}: reuse") if measure else None
        tested = {pair.a: pair for pair in family.pairs} if family else {}
        return {strategy: tested[name] for strategy, name in self.strategies.items() if name in tested}

    def differences(self, values: pd.DataFrame) -> pd.DataFrame:
        """Datasets × strategies: each one's score less that without reuse."""
        table = values[list(self.strategies.values())].sub(values[self.none.name], axis=0)
        return table.set_axis(list(self.strategies), axis=1)


def reuse_grids(learners: list[LearnerInfo]) -> list[ReuseGrid]:
    """Every MultiDN without reuse that has variants with it."""
    variants = {each.name: each for each in learners if each.kind == "multidn" and "reuse" in each.grid}
    grids: dict[str, ReuseGrid] = {}
    for entry in dict.fromkeys(variant.entry for variant in variants.values()):
        for name, reference in along_axis([each for each in variants.values() if each.entry == entry], "reuse"):
            if variants[reference].grid["reuse"] == "none":
                grid = grids.setdefault(reference, ReuseGrid(variants[reference], {}))
                grid.strategies[variants[name].grid["reuse"]] = name
    return list(grids.values())


def efforts(analysis: Analysis, learners: dict[str, str]) -> tuple[pd.DataFrame, list[str]]:
    """Keys of ``learners`` × ``EFFORTS``, mean per fit, and the datasets of those means: where none has a gap.

    Datasets count equally, so the ratio of two rows is the ratio of their totals.
    """
    tables = {name: analysis.scores(name)[list(learners.values())].set_axis(list(learners), axis=1) for name in EFFORTS}
    datasets = pd.concat(tables.values(), axis=1).dropna(axis=1, how="all").dropna().index
    return pd.DataFrame({name: table.loc[datasets].mean() for name, table in tables.items()}), datasets.tolist()


def percent_change(table: pd.DataFrame, reference: str = "none") -> pd.DataFrame:
    """Each row against the reference row; NaN where that is zero."""
    return 100 * (table / table.loc[reference].where(table.loc[reference] > 0) - 1)


def reuse_by_share(analysis: Analysis, grid: ReuseGrid) -> dict[tuple[float, str], Pair]:
    """Each strategy against no reuse at each share of a learning curve, with Holm's correction over all of them.

    All points use the same datasets, so that they can be compared.
    """
    curves = analysis.curves
    if curves is None or not set(grid.learners.values()) <= set(curves.means.columns):
        return {}
    points = {(share, strategy): name for share in curves.scores for strategy, name in grid.strategies.items()}
    values = pd.DataFrame(
        {
            f"{share} {name}": table.loc[curves.datasets, name]
            for share, table in curves.scores.items()
            for name in grid.learners.values()
        }
    )
    members = [(f"{share} {name}", f"{share} {grid.none.name}") for (share, _), name in points.items()]
    family = run_family(Family(grid.label, members), values, analysis.headline.higher_is_better, analysis.alpha)
    return dict(zip(points, family.pairs, strict=True))
