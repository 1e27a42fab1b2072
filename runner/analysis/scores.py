"""From a value per fit to a score per dataset and learner, without letting a gap pass for a result."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from runner import metrics
from runner.study import Fit, Study

Cell = tuple[str, str]
"""A dataset and a learner."""
_LACKING = {"failed": "failed", "timeout": "timed out", "not run": "not run yet", "absent": "missing"}


def denoise(values: np.ndarray) -> np.ndarray:
    """Round away the error of summation, so that equal scores tie."""
    return np.round(values, 10)


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A learner that lacks some or all of its fits on a dataset, and so has no score there."""

    dataset: str
    learner: str
    expected: int
    lacking: Counter[str]
    """The number of fits by their status, or "absent" for those that the source does not have."""
    errors: list[str]
    """The failures' messages, the most frequent first."""

    @property
    def reason(self) -> str:
        """For example "2 of 10 fits failed"."""
        if self.lacking["absent"] == self.expected:
            return "no results"
        return ", ".join(f"{n} of {self.expected} fits {_LACKING[status]}" for status, n in self.lacking.items())


@dataclass(kw_only=True)
class Scores:
    """One column of results.csv as tables of datasets × learners, in the study's order."""

    values: pd.DataFrame
    """NaN at a gap, and where the metric is undefined."""
    deviations: pd.DataFrame
    """Sample standard deviation over the folds."""
    undefined: pd.DataFrame
    """How many fitted folds have no value."""
    pooled: list[str]
    """Datasets scored on all test rows of a repeat together, not by the mean over folds."""
    uneven: list[str]
    """Datasets on which a learner's own predictions leave folds without a value, so that its mean would mislead. They
    are pooled or, if that takes predictions that a source does not give, those learners have no score."""


class Cells:
    """The fits that used one share of the training rows, grouped by dataset and learner."""

    def __init__(self, study: Study, results: pd.DataFrame, share: float = 100.0) -> None:
        self.study, self.results, self.all_fits = study, results, study.all_fits
        self.datasets = [dataset.name for dataset in study.datasets]
        self.learners = [learner.name for learner in study.learners]
        found = defaultdict(list)
        for position, fit in enumerate(self.all_fits):
            if fit.share == share:
                found[fit.dataset, fit.learner].append(position)
        # A value for the whole validation repeats those of its folds, and yields to them.
        self.positions = {cell: [i for i in rows if self.all_fits[i].fold] or rows for cell, rows in found.items()}
        self.gaps = self._find_gaps()
        broken = {(gap.dataset, gap.learner) for gap in self.gaps}
        self.complete = {cell: rows for cell, rows in self.positions.items() if cell not in broken}
        firsts = [self.all_fits[rows[0]] for rows in self.complete.values()]
        whole = {fit.dataset for fit in firsts if fit.fold is None and fit.aggregation == "pooled"}
        self.pooled = [name for name in self.datasets if name in whole or study.options.aggregate == "pooled"]
        """Datasets on which every metric is pooled: by choice, or because a source gives only a pooled value."""
        self._scores: dict[str, Scores] = {}
        self._pooled_values: dict[Cell, dict[str, float]] = {}

    def fits(self, dataset: str, learner: str) -> list[Fit]:
        """All of a learner's fits on a dataset, or none if any is lacking."""
        return [self.all_fits[position] for position in self.complete.get((dataset, learner), [])]

    def _find_gaps(self) -> list[Gap]:
        """A learner should have every fold of every repeat that any learner from its source has on those splits."""
        sources = {learner.name: learner.source for learner in self.study.learners}

        def validation(fit: Fit) -> tuple:
            return fit.dataset, sources[fit.learner], fit.split_scheme, fit.fold is None

        repeats, n_folds = defaultdict(set), Counter[tuple]()
        for fit in self.all_fits:
            key = validation(fit)
            repeats[key].add(fit.repeat)
            n_folds[key] = max(n_folds[key], fit.fold, fit.split_scheme.n_folds or 0) if fit.fold else 1
        gaps = []
        for dataset in self.datasets:
            for learner in self.learners:
                fits = [self.all_fits[position] for position in self.positions.get((dataset, learner), [])]
                expected = max(len(fits), sum(len(repeats[key]) * n_folds[key] for key in {*map(validation, fits)}))
                lacking = Counter[str](fit.status for fit in fits if fit.status != "ok")
                lacking += Counter(absent=expected - len(fits))
                if lacking or not fits:
                    errors = [text for text, _ in Counter(f.error for f in fits if f.status != "ok").most_common()]
                    gaps.append(
                        Gap(dataset=dataset, learner=learner, expected=expected, lacking=lacking, errors=errors)
                    )
        return gaps

    @cached_property
    def splits(self) -> dict[str, np.ndarray]:
        """For each dataset, learners × splits: the fit's position in ``all_fits``, or -1.

        Two fits share a column only if they are known to have the same test rows.
        """
        tables = {}
        for dataset in self.datasets:
            columns: dict[tuple, np.ndarray] = defaultdict(lambda: np.full(len(self.learners), -1))
            for row, learner in enumerate(self.learners):
                copies = Counter[tuple]()
                for position in self.complete.get((dataset, learner), []):
                    fit = self.all_fits[position]
                    known = fit.fold and fit.split_scheme.is_known
                    key = (fit.split_scheme, fit.repeat, fit.fold) if known else (learner,)
                    copies[key] += 1
                    columns[key, copies[key]][row] = position
            tables[dataset] = np.array(list(columns.values()), dtype=int).reshape(-1, len(self.learners)).T
        return tables

    def by_split(self, dataset: str, column: str) -> tuple[np.ndarray, np.ndarray]:
        """A column's values in the shape of `splits`, NaN where there is none; and where a fit's value is undefined."""
        positions = self.splits[dataset]
        values = np.where(positions >= 0, self.results[column].to_numpy(dtype=float)[positions], np.nan)
        return values, (positions >= 0) & np.isnan(values)

    def scores(self, column: str) -> Scores:
        """Score each learner on each dataset. All learners' scores on a dataset are formed alike."""
        if column not in self._scores:
            self._scores[column] = self._tabulate(column)
        return self._scores[column]

    @np.errstate(divide="ignore", invalid="ignore")
    def _tabulate(self, column: str) -> Scores:
        means, deviations, n_undefined = np.zeros((3, len(self.datasets), len(self.learners)))
        pooled, uneven = [], []
        for row, dataset in enumerate(self.datasets):
            values, undefined = self.by_split(dataset, column)
            n = np.count_nonzero(~np.isnan(values), axis=1)
            means[row], n_undefined[row] = np.nansum(values, axis=1) / n, undefined.sum(axis=1)
            squares = np.nansum((values - means[row, :, None]) ** 2, axis=1)
            deviations[row] = np.where(n > 1, np.sqrt(squares / (n - 1)), np.nan)
            if column not in metrics.names():
                continue
            to_pool = dataset in self.pooled
            if not to_pool and self._is_uneven(row, undefined & (n > 0)[:, None], n > 0):
                uneven.append(dataset)
                means[row, undefined.any(axis=1)] = deviations[row, undefined.any(axis=1)] = np.nan
                to_pool = all(fit.predictions for name in self.learners for fit in self.fits(dataset, name))
            if to_pool:
                pooled.append(dataset)
                means[row] = [self._pool(dataset, learner).get(column, np.nan) for learner in self.learners]
        return Scores(
            values=pd.DataFrame(means, self.datasets, self.learners),
            deviations=pd.DataFrame(deviations, self.datasets, self.learners),
            undefined=pd.DataFrame(n_undefined.astype(int), self.datasets, self.learners),
            pooled=pooled,
            uneven=uneven,
        )

    def _is_uneven(self, row: int, undefined: np.ndarray, scored: np.ndarray) -> bool:
        """Tell whether a metric is undefined because of what learners predict, and not because a fold lacks a class.

        The folds that remain are then the learner's better ones, even if it is the only learner with a value.
        """
        if (undefined[scored] != undefined[scored][:1]).any():
            return True
        n_classes = int(np.count_nonzero(self.study.datasets[row].class_counts))
        found = (self.all_fits[position].predictions for position in self.splits[self.datasets[row]][undefined])
        return n_classes > 1 and any(each and len(np.unique(each.actual)) == n_classes for each in found)

    def _pool(self, dataset: str, learner: str) -> dict[str, float]:
        """Compute every metric on each repeat's test rows together, and average the repeats."""
        if (dataset, learner) not in self._pooled_values:
            repeats = defaultdict(list)
            for position in self.complete.get((dataset, learner), []):
                repeats[self.all_fits[position].repeat].append(position)
            found = [self._pool_repeat(positions) for positions in repeats.values()]
            means = {name: sum(each[name] for each in found) / len(found) for name in found[0]} if found else {}
            self._pooled_values[dataset, learner] = means
        return self._pooled_values[dataset, learner]

    def _pool_repeat(self, positions: list[int]) -> dict[str, float]:
        fits = [self.all_fits[position] for position in positions]
        parts = [fit.predictions for fit in fits if fit.predictions]
        joined = None
        if len(parts) == len(fits) > 1:
            info = self.study.datasets[self.datasets.index(fits[0].dataset)]
            joined = metrics.scorable(metrics.pool(parts), info, self.study.options.costs)
        values = {name: float(column[0]) for name, column in metrics.score_all([joined]).items()}
        if fits[0].aggregation == "mean":  # over folds that we do not have, so it cannot be pooled
            return values
        sizes = self._columns["n_test"][positions]
        for metric in metrics.of_task(self.study.task):
            given, power = self._columns[metric.name][positions], metric.row_mean_power
            if len(fits) == 1:
                values[metric.name] = given[0]
            elif power and np.isnan(values[metric.name]):
                values[metric.name] = (given**power @ sizes / sizes.sum()) ** (1 / power)
        return values

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.results.items()}


def complete_block(values: pd.DataFrame) -> pd.DataFrame:
    """Cut a datasets × learners table down to one without holes, on which learners can be averaged and ranked.

    Either the learners with most holes go, or the datasets of those holes, whichever keeps more scores.
    """
    known = values.notna().to_numpy()
    if not known.any():
        return values.iloc[:0, :0]
    fullest_first = np.argsort(-known.sum(axis=0), kind="stable")
    n_datasets = np.logical_and.accumulate(known[:, fullest_first], axis=1).sum(axis=0)
    sizes = n_datasets * np.arange(1, len(fullest_first) + 1)
    n_learners = len(sizes) - int(np.argmax(sizes[::-1]))
    return values.iloc[:, sorted(fullest_first[:n_learners])].dropna()
