"""``select``: choosing among a grid's variants by inner cross-validation."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner import metrics
from runner.datasets.table import Table
from runner.digest import digest, seed_from
from runner.errors import InputError
from runner.learners.adapters.components import explain
from runner.learners.base import BOTH_TASKS, HoldingModel, Learner, as_predictions
from runner.metrics import Metric
from runner.schemes.declaration import show
from runner.settings import Cost
from runner.words import with_choices


@dataclass
class TunedModel(HoldingModel):
    chosen: int
    inner_scores: list[float | None]
    """Each candidate's mean over the inner folds; None for one that failed."""

    def describe(self) -> str:
        from tabulate import tabulate

        points, metric = self.learner.points, self.learner.metric_for(self.header.task)
        rows = [
            [
                *map(show, point.values()),
                "failed" if score is None else f"{score:.4f}",
                "chosen" if at == self.chosen else "",
            ]
            for at, (point, score) in enumerate(zip(points, self.inner_scores, strict=True))
        ]
        keys = list(dict.fromkeys(key for point in points for key in point))
        scores = tabulate(rows, [*keys, metric.label, ""], disable_numparse=True)
        return f"Chosen by {self.learner.folds}-fold inner cross-validation:\n\n{scores}\n\n{self.inner.describe()}"

    def details(self) -> dict[str, Any]:
        return self.inner.details() | {"selected": self.learner.points[self.chosen], "inner_scores": self.inner_scores}


class Tuned(Learner):
    """Trains the candidate with the best mean score over inner folds of the training rows; the first on a tie.

    A candidate that raises an error is passed over with a warning, unless all do.
    """

    kind = "select"
    tasks = BOTH_TASKS

    candidates: list[Learner]
    points: list[dict[str, Any]]
    """Each candidate's place in the grid."""
    metric: str | None = None
    """None is the default metric of the data's task."""
    folds: int = 5
    costs: list[Cost] = []
    """What the metric ``cost`` is computed from."""

    @property
    def depends_on(self) -> frozenset[str]:  # type: ignore[override]
        one_class = self.metric in [metric.name for metric in metrics.of_task("classification") if metric.one_class]
        return frozenset({"groups", "positive"} if one_class else {"groups"})

    def metric_for(self, task: Any) -> Metric:
        if self.metric and self.metric not in [metric.name for metric in metrics.of_task(task)]:
            raise InputError(f"select cannot choose by {self.metric}, which is no metric of {task}")
        return metrics.find(self.metric, task) if self.metric else metrics.default(task)

    def can_use(self, what: str) -> bool:
        return all(candidate.can_use(what) for candidate in self.candidates)

    def check(self, table: Table) -> None:
        self.metric_for(table.header.task)
        for candidate in self.candidates:
            candidate.check(table)

    def settings(self, changed_only: bool = False) -> dict[str, Any]:
        """The first candidate's settings, with all the values to choose among in place of its own."""
        among = {key: list({show(p[key]): p[key] for p in self.points if key in p}.values()) for key in self.points[0]}
        settings: dict[str, Any] = self.candidates[0].settings()
        settings |= {"select": self.metric or "accuracy", "inner_folds": self.folds}
        if "params" in settings:
            settings["params"] = {key: value for key, value in settings["params"].items() if key not in among}
        if "steps" in settings:
            settings["steps"] = [step["estimator"] for step in settings["steps"]]
        return settings | among | ({"digest": self.settings_digest()} if changed_only else {})

    def settings_digest(self) -> str:
        grid = [(point, learner.settings_digest()) for point, learner in zip(self.points, self.candidates, strict=True)]
        return digest(grid, self.metric or "accuracy", self.folds, *(dict(cost) for cost in self.costs))

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        yield "adapter", self.kind

    def title(self) -> str:
        return " or ".join(dict.fromkeys(candidate.title() for candidate in self.candidates))

    def description(self) -> str:
        choices = {key: [*map(show, self.settings()[key])] for key in self.points[0]}
        how = f"chosen by {self.metric}" if self.metric else "chosen"
        method = with_choices(self.candidates[0].description(), choices)
        if len({candidate.title() for candidate in self.candidates}) > 1:
            method = " or ".join(dict.fromkeys(candidate.description() for candidate in self.candidates))
        return f"{method}, {how} in {self.folds}-fold inner cross-validation"

    def for_warm_up(self) -> Learner:
        return self.with_settings(candidates=[self.candidates[0].for_warm_up()], points=[{}], metric=None, folds=2)

    def learn(self, table: Table, seed: int) -> TunedModel:
        metric = self.metric_for(table.header.task)
        means = self._inner_means(table, metric)
        if np.isnan(means).all():
            raise InputError(f"select cannot choose, as {metric.name} is undefined in the inner folds")
        chosen = int(np.nanargmax(means if metric.higher_is_better else -means))
        best = self.candidates[chosen]
        scores = [None if np.isnan(mean) else mean for mean in means.tolist()]
        return TunedModel(best.train(table, best.seed_for(table)), chosen, scores)

    def _inner_means(self, table: Table, metric: Metric) -> np.ndarray:
        from runner.resampling.folds import inner_splits

        header, rows, errors = table.header, [], {}
        costs = metrics.cost_matrix(self.costs, "", header.classes)
        for split in inner_splits(table, self.folds, seed_from(table.identity)):
            train = replace(table.take(split.train), identity=f"{table.identity}/{split.fold}")
            test = table.take(split.test)
            rows.append(row := np.full(len(self.candidates), np.nan))
            for position, candidate in enumerate(self.candidates):
                try:
                    model = candidate.train(train, candidate.seed_for(train))
                    predictions = as_predictions(model.output(test.without_classes()), train.class_mean, test)
                except (ValueError, ArithmeticError) as error:
                    errors[position] = error
                else:
                    row[position] = metrics.score(metric.name, predictions, table.n_classes, header.positive, costs)
        if len(errors) == len(self.candidates):
            raise errors[0]
        for position, failure in errors.items():
            warnings.warn(f"select passed over {self.points[position]}: {explain(failure)}", stacklevel=1)
        scores = np.array(rows, dtype=np.float64)
        scores[:, list(errors)] = np.nan
        scores = scores[~np.isnan(scores).all(axis=1)]
        return np.round(scores.mean(axis=0), 10) if len(scores) else np.full(len(self.candidates), np.nan)
