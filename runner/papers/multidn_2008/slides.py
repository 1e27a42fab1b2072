"""The slides' tables, and the learners and datasets of a run that answer to them.

Learners are recognised by kind and settings, whatever their names. ``docs/replication.md`` says how each claim is read.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from runner.analysis.classes import confusion_matrix
from runner.analysis.pairs import Pair
from runner.analysis.published import FOLDER, on_our_datasets
from runner.papers.multidn_2008.reuse import ReuseGrid, reuse_grids
from runner.report.context import ReportContext
from runner.study import DatasetInfo, Fit, LearnerInfo, Predictions, Study

STRATEGIES = ["none", "best_logl", "threshold_logl", "first", "intersection", "union"]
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
    """Present the published numbers as a run, to learn which claims hold on the authors' own data.

    The slides give the complexity as a mean only, so each dataset gets that mean.
    """
    accuracy, savings, gains = (slide_table(name) for name in ("accuracy", "savings", "robustness"))
    gains, matrices = gains.reindex(accuracy.index), slide_table("hepatitis")[["DIE", "LIVE"]]
    study = Study("The slides", [DatasetInfo(name) for name in accuracy.index])
    for column, (kind, settings) in COLUMNS.items():
        for reuse in STRATEGIES if kind == "multidn" else ["none"]:
            name, grid = column if reuse == "none" else reuse, {"reuse": reuse} if kind == "multidn" else {}
            study.learners.append(LearnerInfo(name, kind, column, settings=settings | grid, grid=grid))
            for dataset, score in (accuracy[column] + gains.get(reuse, 0)).items():
                fit = Fit(dataset, name, metrics={"accuracy": score})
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

    report: ReportContext

    @property
    def study(self) -> Study:
        return self.report.study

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

    def scores(self, column: str) -> pd.DataFrame:
        """A column of results.csv on the slides' datasets."""
        return self.report.analysis.scores(column).loc[self.published("accuracy").index]

    def test(self, members: list[tuple[str, str]], table: str) -> dict[str, Pair]:
        """Test pairs by accuracy, as one family, on the datasets of one of the slides' tables. By first learner."""
        known = [pair for pair in members if all(pair)]
        pairs = self.report.analysis.measure("accuracy").test(known, self.published(table).index.tolist())
        return {pair.a: pair for pair in pairs}

    def hepatitis(self, learner: str) -> pd.DataFrame | None:
        """Actual × predicted class, the smaller class first, in rows per repeat."""
        for dataset in on_our_datasets(pd.DataFrame(index=["hepatitis"]), self.study.datasets).index:
            matrix = confusion_matrix(self.report.analysis.cells.fits(dataset, learner), self.report.datasets[dataset])
            if matrix is not None and len(matrix) == 2:
                order = matrix.sum(axis=1).sort_values(kind="stable").index
                return matrix.loc[order, order]
        return None
