"""One metric across a study: its scores, its ranks and its tests, each computed when first asked for."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from runner.analysis.grids import by_entry, first_variants
from runner.analysis.pairs import MOST_LEARNERS_IN_PAIRS, Family, Pair, all_pairs, corrected, plan_families
from runner.analysis.per_dataset import DatasetTests
from runner.analysis.ranks import Ranking
from runner.analysis.scores import Cells, denoise
from runner.analysis.signed_rank import datasets_needed, wilcoxon
from runner.metrics import Metric, efforts


class Measure:
    """A metric, with what a study found by it."""

    def __init__(self, cells: Cells, metric: Metric, baseline: str, subject: str | None = None) -> None:
        self.cells, self.metric, self.baseline, self.subject = cells, metric, baseline, subject
        self.name, self.label, self.higher_is_better = metric.name, metric.label, metric.higher_is_better
        self.alpha = cells.study.options.alpha
        self.scores = cells.scores(metric.name)
        self.is_effort = metric in efforts()
        self.relative = metric.task == "regression" and metric.digits is None and len(cells.datasets) > 1
        """Whether each dataset has a scale of its own. There is then no mean over datasets, and a difference is in
        percent of the larger of the two scores."""

    def on(self, cells: Cells) -> "Measure":
        """The same metric on other fits, such as those of one point of the learning curves."""
        return Measure(cells, self.metric, self.baseline, self.subject)

    @cached_property
    def too_fast(self) -> list[str]:
        """For a time, the datasets on which the clock was too coarse: it recorded a fit as taking none."""
        if self.metric.unit != "s":
            return []
        return [name for name in self.cells.datasets if (self.cells.by_split(name, self.name)[0] == 0).any()]

    @cached_property
    def comparable(self) -> pd.DataFrame:
        """The scores that are ranked and tested. An effort is compared among the learners that report it."""
        values = self.scores.values.copy()
        values.loc[self.too_fast] = np.nan
        if self.relative:
            values = values.div(values.max(axis=1).replace(0, 1), axis=0)
        return values.dropna(axis=1, how="all") if self.is_effort else values

    def rank(self, learners: Iterable[str], name: str) -> Ranking:
        known = [learner for learner in learners if learner in self.comparable]
        return Ranking(self.comparable[known], self.higher_is_better, self.alpha, name)

    @cached_property
    def overall(self) -> Ranking:
        """The ranks of all learners."""
        return self.rank(self.cells.learners, "all variants")

    @cached_property
    def rankings(self) -> dict[str | None, Ranking]:
        """The ranks of the entries' first variants, under None, and those within each grid, under its entry."""
        entries = by_entry(self.cells.study.learners)
        grids = {entry: variants for entry, variants in entries.items() if len(entries) > 1 and len(variants) > 1}
        within = {entry: self.rank((each.name for each in grid), f"{entry} grid") for entry, grid in grids.items()}
        return {None: self.rank(first_variants(self.cells.study.learners), "learners")} | within

    @cached_property
    def families(self) -> dict[str, Family]:
        """The tests of every planned family that has any, by its name."""
        planned = plan_families(self.cells.study.learners, self.baseline, self.subject)
        tested = (replace(family, pairs=self.test(family.members)) for family in planned)
        return {family.name: family for family in tested if family.pairs}

    def test(self, members: list[tuple[str, str]], datasets: list[str] | None = None) -> list[Pair]:
        """Test pairs of learners as one family: over the datasets by Wilcoxon's test or, if there is one, on that."""
        datasets = self.cells.datasets if datasets is None else datasets
        if len(datasets) == 1:
            found = [] if self.is_effort else [self._on_dataset[datasets[0]].test(a, b) for a, b in members]
            return corrected([pair for pair in found if pair], self.alpha)
        table = self.comparable.loc[datasets].dropna(axis=1, how="all")
        columns = dict(zip(table.columns, table.to_numpy().T, strict=True))
        known = [(a, b) for a, b in members if a in columns and b in columns]
        return corrected([self._wilcoxon(a, b, columns, datasets) for a, b in known], self.alpha)

    def differences(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Subtract one learner's comparable scores from another's."""
        if self.relative:
            larger = np.maximum(one, other)
            return denoise(100 * (one - other) / np.where(larger == 0, 1, larger))
        return denoise(one - other)

    def _wilcoxon(self, a: str, b: str, columns: dict[str, np.ndarray], datasets: list[str]) -> Pair:
        every = self.differences(columns[a], columns[b])
        differences, test = every[~np.isnan(every)], wilcoxon(every)
        notes = []
        if left_out := [datasets[row] for row in np.flatnonzero(np.isnan(every))]:
            notes.append(f"left out for lack of scores: {', '.join(left_out)}")
        if len(differences) and not test.n:
            notes.append("no difference on any dataset")
        elif 0 < test.n < datasets_needed(self.alpha):
            notes.append(f"significance cannot be reached with differences on only {test.n} of the datasets")
        return Pair(
            a=a, b=b, test="wilcoxon", differences=differences, higher_is_better=self.higher_is_better,
            statistic=test.statistic if len(differences) else np.nan, p=test.p if len(differences) else np.nan,
            favoured=a if (test.rank_biserial > 0) == self.higher_is_better else b, note="; ".join(notes),
        )  # fmt: skip

    @cached_property
    def _on_dataset(self) -> dict[str, DatasetTests]:
        datasets = [] if self.is_effort else self.cells.datasets
        return {dataset: DatasetTests(self.cells, dataset, self.metric) for dataset in datasets}

    @cached_property
    def against_baseline(self) -> dict[str, dict[str, Pair]]:
        """Each learner's unadjusted test against the baseline, by dataset and learner."""
        members = [(learner, self.baseline) for learner in self.cells.learners if learner != self.baseline]
        return {dataset: {pair.a: pair for pair in self._unadjusted(dataset, members)} for dataset in self._on_dataset}

    @cached_property
    def per_dataset(self) -> dict[str, list[Pair]]:
        """The unadjusted tests on each dataset: of all pairs or, with very many learners, against the baseline."""
        others = [learner for learner in self.cells.learners if learner != self.baseline]
        members = all_pairs(others) if len(others) < MOST_LEARNERS_IN_PAIRS else []
        return {
            name: [*made.values(), *self._unadjusted(name, members)] for name, made in self.against_baseline.items()
        }

    def _unadjusted(self, dataset: str, members: list[tuple[str, str]]) -> list[Pair]:
        found = filter(None, (self._on_dataset[dataset].test(a, b) for a, b in members))
        return [replace(pair, winner=pair.favoured) if pair.p <= self.alpha else pair for pair in found]
