"""One fit: a pure function of data, split and recipe."""

import random
import warnings
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from runner.datasets.dataset import Split
from runner.datasets.table import Problem
from runner.digest import digest
from runner.errors import InputError
from runner.experiment.execution.task import Outcome
from runner.experiment.fold_files import as_datasets
from runner.experiment.prepared import Fold, cpu_seconds
from runner.experiment.recipe import Recipe, Selection
from runner.learners.adapters import java as jar
from runner.learners.adapters import outside, steps
from runner.learners.adapters.components import explain, importable
from runner.metrics import classification as metrics
from runner.resampling.folds import inner_splits
from runner.schemes.registry import KINDS
from runner.study import Predictions


class FitJob(NamedTuple):
    """Positions in a cargo's lists."""

    split: int
    recipe: int


class _Fitted(NamedTuple):
    predicted: np.ndarray
    probabilities: np.ndarray | None
    scores: np.ndarray | None
    seconds: dict[str, float]
    details: dict[str, Any]


def seed_from(*parts: Any) -> int:
    return int(digest(*parts)[:8], 16) >> 1


@dataclass
class FitCargo:
    """One dataset, its splits and the learners."""

    problem: Problem
    positive: int | None
    splits: list[Split]
    salts: list[str]
    """For each split, a hash of the data and the rows. Seeds come from it and the settings, never from versions."""
    recipes: list[Recipe]
    jars: dict[str, str]
    """Where each jar is on this machine, by its digest."""
    _last: tuple[int, Fold] | None = field(default=None, repr=False)

    def warm_up(self, job: FitJob) -> None:
        recipe = self.recipes[job.recipe]
        for reference in recipe.references:
            reference.load()
        for leaf in recipe.leaves():
            choices = tuple(item for item in leaf.settings.items() if isinstance(item[1], str | bool))
            _compile(leaf.kind, choices if leaf.kind in KINDS else ())
        if recipe.selection:
            _compile_selection(recipe.selection.metric)

    def run(self, job: FitJob) -> Outcome:
        split, recipe, salt = self.splits[job.split], self.recipes[job.recipe], self.salts[job.split]
        if self._last is None or self._last[0] != job.split:
            self._last = None  # frees the old fold first
            self._last = job.split, Fold.of(self.problem, split)
        details: dict[str, Any] = {}
        start = cpu_seconds()
        if recipe.selection:
            details, recipe = self._select(recipe.selection, split.train, salt)
        choosing = cpu_seconds() - start
        fitted = self._fit(recipe, self._last[1], salt)
        seconds = fitted.seconds | {"fit": fitted.seconds["fit"] + choosing}
        versions = {
            ref.package: ref.version for ref in recipe.references if not ref.bundle and ref.package != "sklearn"
        }
        if recipe.jar:
            versions["weka"] = jar.weka_version(Path(self.jars[recipe.jar.digest]))
        return Outcome("ok", "", self._predictions(fitted, split.test), fitted.details | details, seconds, versions)

    def _predictions(self, fitted: _Fitted, rows: np.ndarray) -> Predictions:
        weights = self.problem.weights[rows]
        return Predictions(rows, self.problem.y[rows], *fitted[:3], None if (weights == 1).all() else weights)

    def _fit(self, recipe: Recipe, fold: Fold, salt: str) -> _Fitted:
        seed = seed_from(salt, recipe.settings_digest)
        if recipe.references:  # for code that draws from the global generators
            random.seed(seed)
            np.random.seed(seed)
        with importable(recipe.references):
            if recipe.estimator:
                return _fit_outside(recipe, fold, seed)
            if recipe.steps:
                labels = outside.Labels(fold.classes, fold.y)
                fold = steps.as_fold(steps.apply_steps(recipe, fold, labels, seed), fold, labels)
        if recipe.jar:
            return _fit_in_weka(
                Path(self.jars[recipe.jar.digest]), recipe.settings["line"], fold, self.problem.class_name
            )
        fitted = _fit_own(recipe.kind, recipe.settings, fold, seed)
        if fold.names != self.problem.names:  # Blankets would point at attributes that the steps have replaced.
            fitted.details.pop("blankets", None)
        return fitted

    def _select(self, selection: Selection, train: np.ndarray, salt: str) -> tuple[dict[str, Any], Recipe]:
        """The candidate with the best mean over inner folds of the training rows; the first on a tie.

        One that raises is passed over with a warning, unless all do.
        """
        problem = self.problem
        groups = None if problem.groups is None else problem.groups[train]
        scores, errors = [], {}
        for inner in inner_splits(problem.y[train], groups, selection.folds, seed_from(salt)):
            split = replace(inner, train=train[inner.train], test=train[inner.test])
            fold = Fold.of(problem, split)
            scores.append(row := np.full(len(selection.candidates), np.nan))
            for position, (_, leaf) in enumerate(selection.candidates):
                try:
                    predictions = self._predictions(self._fit(leaf, fold, f"{salt}/{inner.fold}"), split.test)
                except (ValueError, ArithmeticError) as error:
                    errors[position] = error
                else:
                    row[position] = metrics.score(selection.metric, predictions, len(problem.classes), self.positive)
        if len(errors) == len(selection.candidates):
            raise errors[0]
        for position, failure in errors.items():
            warnings.warn(f"select passed over {selection.candidates[position][0]}: {explain(failure)}", stacklevel=1)
        table = np.array(scores, dtype=np.float64)
        table[:, list(errors)] = np.nan
        table = table[~np.isnan(table).all(axis=1)]
        sign = 1 if metrics.HIGHER_IS_BETTER[selection.metric] else -1
        means = np.round(table.mean(axis=0), 10) if len(table) else np.full(len(selection.candidates), np.nan)
        if np.isnan(means).all():
            raise InputError(f"select cannot choose, as {selection.metric} is undefined in the inner folds")
        point, recipe = selection.candidates[int(np.nanargmax(sign * means))]
        return {
            "selected": point,
            "inner_scores": [None if np.isnan(mean) else mean for mean in means.tolist()],
        }, recipe


def _fit_own(kind: str, settings: dict[str, Any], fold: Fold, seed: int) -> _Fitted:
    seeded = {"random_state": seed} if settings.get("random_state", 0) is None else {}
    learner = KINDS[kind].load()(**settings | seeded)
    data = fold.view(learner.view)
    start = cpu_seconds()
    learner.fit_arrays(data.train, data.cards, data.y, len(data.classes), data.weights)
    middle = cpu_seconds()
    probabilities, scores = learner.predict_arrays(data.test)
    seconds = {"prepare": data.seconds, "fit": middle - start, "predict": cpu_seconds() - middle}
    if not np.isfinite(probabilities).all():
        raise InputError("its probabilities are not numbers; the data may hold values too large to compute with")
    return _Fitted(probabilities.argmax(axis=1), probabilities, scores, seconds, learner.details())


def _fit_outside(recipe: Recipe, fold: Fold, seed: int) -> _Fitted:
    assert recipe.estimator is not None
    labels = outside.Labels(fold.classes, fold.y, {reference.package for reference in recipe.references})
    data = steps.apply_steps(recipe, fold, labels, seed)
    estimator = recipe.estimator.build(seed, labels.by_name)
    weights = outside.weight_arguments(estimator, data.weights)
    y, test = data.y.copy(), data.test.copy()
    start = cpu_seconds()
    estimator.fit(data.train, y, **weights)
    middle = cpu_seconds()
    predicted = estimator.predict(test)
    seconds = {"prepare": data.seconds, "fit": middle - start, "predict": cpu_seconds() - middle}
    codes = outside.predicted_codes(predicted, len(fold.test), labels)
    return _Fitted(codes, *outside.confidence(estimator, data.test, data.y, labels), seconds, {})


def _fit_in_weka(path: Path, line: str, fold: Fold, class_name: str) -> _Fitted:
    """Weka's command line does both in one call, so the time of fitting holds predicting and Java's start too."""
    train, test = as_datasets(fold, "fold", class_name)
    start = cpu_seconds()
    predicted, probabilities = jar.run_scheme(path, line, train, test)
    return _Fitted(predicted, probabilities, None, {"prepare": fold.seconds, "fit": cpu_seconds() - start}, {})


def _toy_fold() -> Fold:
    """Small, but with what reaches every kernel: both types of attribute, missing values, and three classes."""
    rows = np.arange(60)
    y = (rows % 3).astype(np.int32)
    X = np.column_stack([y + np.sin(rows), rows // 3 % 2, rows // 3 % 2, rows // 6 % 3]).astype(np.float64)
    X[0] = np.nan
    values = ((), ("a", "b"), ("a", "b"), ("a", "b", "c"))
    return Fold(X, X, np.array([0, 2, 2, 3], dtype=np.int64), y, np.ones(60), tuple("wxyz"), values, tuple("abc"))


@cache
def _compile(kind: str, choices: tuple[tuple[str, Any], ...]) -> None:
    """Fit on a toy. Numeric settings are left at their defaults, as they choose no code and could take any time."""
    fold = _toy_fold()
    fold.view("binned")
    fold.view("scaled")
    if kind in KINDS:
        _fit_own(kind, KINDS[kind].settings(**dict(choices)).model_dump(), fold, 0)


@cache
def _compile_selection(metric: str) -> None:
    fold = _toy_fold()
    for groups in (None, np.arange(60, dtype=np.int32)):
        inner_splits(fold.y, groups, 2, 0)
    metrics.score(metric, Predictions(None, fold.y, fold.y, np.eye(3)[fold.y]), 3, 0)
