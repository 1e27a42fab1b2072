"""From a figure per fit to a figure per dataset and learner, without letting a gap pass for a result."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from runner.analysis.results import scorable
from runner.metrics.classification import METRICS, pool, score_all
from runner.study import Fit, Study

_ROW_MEANS = {"accuracy": 1, "recall_weighted": 1, "log_loss": 1, "brier": 1, "mae": 1, "rmse": 2}
"""Metrics that are, raised to this power, a mean over rows, and so can be pooled without the rows themselves."""

Cell = tuple[str, str]
"""A dataset and a learner."""


def denoise(values: np.ndarray) -> np.ndarray:
    """Round away the error of summation, so that equal scores tie."""
    return np.round(values, 10)


def _is_pooled(fit: Fit) -> bool:
    return fit.fold is None and fit.aggregation == "pooled"


@dataclass(frozen=True)
class Gap:
    """A learner that lacks some or all of its fits on a dataset, and so has no score there."""

    dataset: str
    learner: str
    expected: int
    failed: int
    timed_out: int
    absent: int
    error: str
    """The first failure's message."""

    @property
    def reason(self) -> str:
        """For example "2 of 10 fits failed"."""
        if self.absent == self.expected:
            return "no results"
        counts = {"failed": self.failed, "timed out": self.timed_out, "missing": self.absent}
        return ", ".join(f"{count} of {self.expected} fits {what}" for what, count in counts.items() if count)


@dataclass
class Scores:
    """One column of results.csv per dataset (rows) and learner (columns), in the study's order."""

    values: pd.DataFrame
    """NaN at a gap, and where the figure is undefined in every fold."""
    deviations: pd.DataFrame
    """Sample standard deviation over the folds."""
    counts: pd.DataFrame
    """Folds in which the figure is defined."""
    undefined: pd.DataFrame
    """Folds that were fitted, but in which the figure is undefined. A mean over folds leaves them out."""


class Cells:
    """The fits that used one share of the training rows, sorted by dataset and learner."""

    def __init__(self, study: Study, results: pd.DataFrame, share: float = 100.0) -> None:
        self.study, self.results, self.all_fits = study, results, study.all_fits
        self.datasets = [dataset.name for dataset in study.datasets]
        self.learners = [learner.name for learner in study.learners]
        found = defaultdict(list)
        for position in np.flatnonzero(results["share"].to_numpy() == share).tolist():
            found[self.all_fits[position].dataset, self.all_fits[position].learner].append(position)
        # A figure for the whole validation repeats its folds' figures, and yields to them.
        self.positions = {cell: [i for i in rows if self.all_fits[i].fold] or rows for cell, rows in found.items()}
        self.gaps = self._find_gaps()
        broken = {(gap.dataset, gap.learner) for gap in self.gaps}
        self.complete = {cell: rows for cell, rows in self.positions.items() if cell not in broken}
        whole = {dataset for (dataset, _), rows in self.complete.items() if _is_pooled(self.all_fits[rows[0]])}
        self._scores: dict[str, Scores] = {}
        self.pooled = [name for name in self.datasets if name in whole or study.options.aggregate == "pooled"]

    def fits(self, dataset: str, learner: str) -> list[Fit]:
        """All of a learner's fits on a dataset, or none if any is lacking."""
        return [self.all_fits[position] for position in self.complete.get((dataset, learner), [])]

    def _find_gaps(self) -> list[Gap]:
        """A learner should have every fold of every repeat that any learner from its source has on those splits."""
        sources = {learner.name: learner.source for learner in self.study.learners}
        splits = defaultdict(set)
        for fit in self.all_fits:
            splits[fit.dataset, fit.split_scheme, sources[fit.learner], fit.fold is not None].add(
                (fit.repeat, fit.fold or 1)
            )
        planned = {}
        for key, seen in splits.items():
            last_fold = max(key[1].n_folds or 0, *(fold for _, fold in seen)) if key[3] else 1
            planned[key] = len({repeat for repeat, _ in seen}) * last_fold
        gaps = []
        for dataset in self.datasets:
            for learner in self.learners:
                fits = [self.all_fits[position] for position in self.positions.get((dataset, learner), [])]
                keys = {(dataset, fit.split_scheme, sources[learner], fit.fold is not None) for fit in fits}
                expected = max(sum(planned[key] for key in keys), len(fits))
                statuses = [fit.status for fit in fits]
                if not fits or statuses.count("ok") < expected:
                    error = next((fit.error for fit in fits if fit.status != "ok"), "")
                    failed, timed_out = statuses.count("failed"), statuses.count("timeout")
                    gaps.append(Gap(dataset, learner, expected, failed, timed_out, expected - len(fits), error))
        return gaps

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the complete cells' fits, and each one's place in a flat datasets × learners table."""
        places = [self._place[cell] for cell in self.complete]
        sizes = [len(rows) for rows in self.complete.values()]
        positions = [position for rows in self.complete.values() for position in rows]
        return np.array(positions, dtype=int), np.repeat(np.array(places, dtype=int), sizes)

    @cached_property
    def _place(self) -> dict[Cell, int]:
        cells = ((dataset, learner) for dataset in self.datasets for learner in self.learners)
        return {cell: place for place, cell in enumerate(cells)}

    def scores(self, column: str) -> Scores:
        """The mean over folds; on a pooled dataset, a metric is computed on each repeat's rows together."""
        if column not in self._scores:
            self._scores[column] = self._tabulate(column)
        return self._scores[column]

    def _tabulate(self, column: str) -> Scores:
        positions, places = self._index
        folds = pd.Series(self.results[column].to_numpy(dtype=float)[positions]).groupby(places)
        summary = folds.agg(["mean", "std", "count", "size"]).reindex(range(len(self._place)))
        values, deviations, counts, sizes = summary.to_numpy(dtype=float, copy=True).T
        counts, sizes = np.nan_to_num(counts).astype(int), np.nan_to_num(sizes).astype(int)
        undefined = sizes - counts
        if column in METRICS:
            for place, value in self._pooled[column].items():
                values[place], undefined[place] = value, sizes[place] if np.isnan(value) else 0
        shape = len(self.datasets), len(self.learners)
        tables = (values, deviations, counts, undefined)
        return Scores(*(pd.DataFrame(table.reshape(shape), self.datasets, self.learners) for table in tables))

    @cached_property
    def _pooled(self) -> pd.DataFrame:
        """Every metric of the cells whose folds must be pooled, by place: per repeat, then averaged over repeats."""
        pooled = set(self.pooled)
        datasets = {dataset.name: dataset for dataset in self.study.datasets if dataset.name in pooled}
        repeats = defaultdict(list)
        for cell, rows in self.complete.items():
            if cell[0] in pooled:
                for position in rows:
                    repeats[self._place[cell], cell[0], self.all_fits[position].repeat].append(position)
        joined = []
        for (_, dataset, _), rows in repeats.items():
            parts = [found for position in rows if (found := self.all_fits[position].predictions)]
            joined.append(
                scorable(pool(parts), datasets[dataset], self.study.options.costs)
                if len(parts) == len(rows) > 1
                else None
            )
        figures = score_all(joined)
        given = {name: self.results[name].to_numpy(dtype=float) for name in (*METRICS, "n_test")}
        for number, rows in enumerate(repeats.values()):
            if self.all_fits[rows[0]].aggregation == "mean":
                continue  # a mean over unknown folds cannot be pooled
            if len(rows) == 1:
                for name in METRICS:
                    figures[name][number] = given[name][rows[0]]
            sizes = given["n_test"][rows]
            for name, power in _ROW_MEANS.items():
                if np.isnan(figures[name][number]) and sizes.sum() > 0:
                    figures[name][number] = (given[name][rows] ** power @ sizes / sizes.sum()) ** (1 / power)
        return pd.DataFrame(figures).groupby(np.array([place for place, _, _ in repeats], dtype=int)).mean()


def complete_block(values: pd.DataFrame) -> pd.DataFrame:
    """The part of a datasets × learners table on which learners can be averaged and ranked: it has no holes.

    Learners without any score go first, and then the datasets with a hole. If that would leave fewer than two
    datasets, learners go instead, those with most holes first.
    """
    known = values.notna().to_numpy()
    kept = [column for column in np.argsort(-known.sum(axis=0), kind="stable") if known[:, column].any()]
    if not kept:
        return values.iloc[:0, :0]
    n_datasets = np.logical_and.accumulate(known[:, kept], axis=1).sum(axis=0)
    wanted = min(2, max(1, n_datasets[min(1, len(kept) - 1)]))
    return values.iloc[:, sorted(kept[: np.count_nonzero(n_datasets >= wanted)])].dropna()
