"""What reusing Markov blankets across classes saves and gains: MultiDN's strategies against learning without reuse."""

from dataclasses import dataclass

import pandas as pd

from runner.analysis.comparison import TIME, Analysis
from runner.analysis.grids import along_axis, by_entry
from runner.analysis.measure import Measure
from runner.analysis.pairs import Pair
from runner.study import LearnerInfo

TESTS = {"bic": "BIC", "g2": "G²", "chi2": "χ²"}
"""The independence tests, as the names of files spell them."""


@dataclass
class ReuseGrid:
    """The variants of one entry that differ only in ``reuse``."""

    none: LearnerInfo
    strategies: dict[str, str]
    """The learner for each strategy other than none."""

    @property
    def learners(self) -> dict[str, str]:
        return {"none": self.none.name} | self.strategies

    @property
    def file_label(self) -> str:
        others = [f"{key}={value}" for key, value in self.none.grid.items() if key not in ("reuse", "test")]
        return ", ".join([f"{self.none.entry} with {TESTS[self.none.settings.get('test', 'bic')]}", *others])

    def pairs(self, measure: Measure | None) -> dict[str, Pair]:
        """Each strategy's test against no reuse, from the family of the entry's ``reuse`` axis."""
        family = measure.families.get(f"{self.none.entry}: reuse") if measure else None
        tested = {pair.a: pair for pair in family.pairs} if family else {}
        return {strategy: tested[name] for strategy, name in self.strategies.items() if name in tested}

    def differences(self, values: pd.DataFrame) -> pd.DataFrame:
        """Datasets × strategies: each one's score less that without reuse."""
        table = values[list(self.strategies.values())].sub(values[self.none.name], axis=0)
        return table.set_axis(list(self.strategies), axis=1)


def reuse_grids(learners: list[LearnerInfo]) -> list[ReuseGrid]:
    """Find every MultiDN without reuse that has variants with it."""
    variants = {each.name: each for each in learners if each.kind == "multidn" and "reuse" in each.grid}
    grids: dict[str, ReuseGrid] = {}
    for entry in by_entry(list(variants.values())).values():
        for name, reference in along_axis(entry, "reuse"):
            if variants[reference].grid["reuse"] == "none":
                grid = grids.setdefault(reference, ReuseGrid(variants[reference], {}))
                grid.strategies[variants[name].grid["reuse"]] = name
    return list(grids.values())


def mean_efforts(analysis: Analysis, grid: ReuseGrid) -> tuple[pd.DataFrame, list[str]]:
    """Average each strategy's efforts over the datasets on which none has a gap, and name those datasets.

    The columns are ``calls``, ``complexity`` and ``milliseconds`` per fit, and the complexity ``per_network``: a fit
    learns one network for each declared class. Datasets count equally, so two rows compare as their totals do.
    """
    n_networks = [len(dataset.classes) or 1 for dataset in analysis.study.datasets]
    tables = {
        "calls": analysis.scores("calls"),
        "complexity": analysis.scores("complexity"),
        "per_network": analysis.scores("complexity").div(n_networks, axis=0),
        "milliseconds": 1000 * analysis.scores(TIME),
    }
    learners = list(grid.learners.values())
    datasets = (
        pd.concat([table[learners] for table in tables.values()], axis=1).dropna(axis=1, how="all").dropna().index
    )
    means = pd.DataFrame({name: table.loc[datasets, learners].mean() for name, table in tables.items()})
    return means.set_axis(list(grid.learners)), datasets.tolist()


def percent_change(means: pd.DataFrame) -> pd.DataFrame:
    """Compare each strategy's row with that of no reuse; NaN where that is zero."""
    return (100 * (means / means.loc["none"].where(means.loc["none"] > 0) - 1)).drop("none").reindex(means.index)
