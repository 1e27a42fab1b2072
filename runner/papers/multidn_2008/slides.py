"""The tables and claims of Gámez, Mateo, Nielsen and Puerta's slides (PGM 2008), and a run's answer to them.

Learners are recognised by kind and settings, whatever their names. ``docs/statistics.md`` says how each claim is read.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from runner.analysis.comparison import Analysis
from runner.analysis.families import Family, Pair, run_family
from runner.analysis.published import FOLDER, on_our_datasets
from runner.papers.multidn_2008.reuse import STRATEGIES, ReuseGrid, reuse_grids
from runner.study import DatasetInfo, Fit, LearnerInfo, Predictions, Study

COLUMNS: dict[str, tuple[str, dict[str, Any]]] = {
    "kDB": ("kdb", {"k": 1}),
    "MultiBN": ("multibn", {}),
    "MultiDN": ("multidn", {"test": "bic", "reuse": "none"}),
    "SVM": ("svm", {"kernel": "linear"}),
}
"""The learners that the slides tabulate. They do not say which search their MultiBN column used."""
_UNTABULATED = ("c45", "mlp", "knn", "naive_bayes", "kdb", "tan", "chisqdn", "multidn")


def slide_table(name: str) -> pd.DataFrame:
    """One of the shipped tables, without a row of averages."""
    return pd.read_csv(FOLDER / f"multidn_2008_{name}.csv", index_col=0).drop("average", errors="ignore")


def slides_as_study() -> Study:
    """The published figures as if they were a run, to learn which claims our tests accept on the authors' own data.

    The slides give savings as totals only, so each dataset gets the same ratio.
    """
    accuracy, time, savings, gains = (slide_table(name) for name in ("accuracy", "time", "savings", "robustness"))
    gains, matrices = gains.reindex(accuracy.index), slide_table("hepatitis")[["DIE", "LIVE"]]
    study = Study("The slides", [DatasetInfo(name) for name in accuracy.index])
    for column, (kind, settings) in COLUMNS.items():
        for reuse in STRATEGIES if kind == "multidn" else ["none"]:
            name, grid = column if reuse == "none" else STRATEGIES[reuse], {"reuse": reuse} if kind == "multidn" else {}
            study.learners.append(LearnerInfo(name, kind, column, settings=settings | grid, grid=grid))
            seconds = time[column] * savings.at[reuse, "time"] / savings.at["none", "time"]
            for dataset, score in (accuracy[column] + gains.get(reuse, 0)).items():
                fit = Fit(dataset, name, metrics={"accuracy": score}, fit_seconds=seconds[dataset])
                fit.details = {"complexity": savings.at[reuse, "complexity"]} if grid else {}
                if grid and dataset == "hepatitis" and reuse in matrices.index:
                    actual, predicted = np.divmod(np.arange(4), 2)
                    weights = matrices.loc[reuse].to_numpy().ravel()
                    fit.predictions = Predictions(None, actual, predicted, None, weights=weights)
                study.fits.append(fit)
    return study


@dataclass
class Replication:
    """A run, as far as it has the slides' learners and datasets."""

    study: Study
    analysis: Analysis

    def published(self, name: str) -> pd.DataFrame:
        """A table's rows for the datasets of this run."""
        return on_our_datasets(slide_table(name), self.study.datasets)

    def answering(self, column: str) -> list[LearnerInfo]:
        """Our learners that answer to one of ``COLUMNS``."""
        kind, settings = COLUMNS[column]
        plain = [learner for learner in self.study.learners if learner.kind == kind and learner.plain]
        return [
            each for each in plain if all(each.settings.get(key, value) == value for key, value in settings.items())
        ]

    def first(self, column: str) -> str | None:
        return next((learner.name for learner in self.answering(column)), None)

    def untabulated(self) -> list[str]:
        """The learners that the slides tried and left out of their tables as not comparable."""
        tabulated = {learner.name for column in COLUMNS for learner in self.answering(column)}
        return [
            learner.name
            for learner in self.study.learners
            if learner.kind in _UNTABULATED
            and learner.plain
            and learner.name not in tabulated
            and learner.settings.get("reuse", "none") == "none"
        ]

    def grid(self, multidn: str | None) -> ReuseGrid | None:
        """The reuse strategies of one of the learners that answer to the MultiDN column."""
        return next((grid for grid in reuse_grids(self.study.learners) if grid.none.name == multidn), None)

    def scores(self, column: str, table: str = "accuracy") -> pd.DataFrame:
        """A column of results.csv on the datasets of one of the slides' tables."""
        return self.analysis.scores(column).loc[self.published(table).index]

    def test(self, column: str, members: list[tuple[str, str]], table: str = "accuracy") -> dict[tuple[str, str], Pair]:
        """Wilcoxon's tests, as one family."""
        family = run_family(Family("", members), self.scores(column, table), column == "accuracy", self.analysis.alpha)
        return {(pair.a, pair.b): pair for pair in family.pairs}

    def hepatitis(self, learner: str) -> pd.DataFrame | None:
        """Actual × predicted class, the smaller class first, in rows per repeat."""
        for dataset in on_our_datasets(pd.DataFrame(index=["hepatitis"]), self.study.datasets).index:
            detail = self.analysis.class_detail(dataset, learner)
            if detail and len(detail.confusion) == 2:
                order = detail.per_class["support"].sort_values(kind="stable").index
                return detail.confusion.loc[order, order]
        return None
