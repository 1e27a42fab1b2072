"""Scoring predictions: one fit by one metric, or many fits by all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from runner.metrics.costs import CostMatrix, cost_matrix
from runner.metrics.nominal import ClassStack
from runner.metrics.numeric import NumberStack
from runner.metrics.registry import CLASSIFICATION, REGRESSION, find, names, of_task

if TYPE_CHECKING:
    from runner.settings import Cost
    from runner.study import DatasetInfo, Predictions

_STACK_CELLS = 200_000  # rows × classes scored at once: small enough to stay in the processor's cache


class Scorable(NamedTuple):
    """Predictions, with what must be known of their dataset to score them."""

    predictions: "Predictions"
    n_classes: int
    """0 for a numeric class."""
    positive: int | None = None
    costs: CostMatrix | None = None

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.n_classes else REGRESSION


def scorable(predictions: "Predictions", dataset: "DatasetInfo", costs: "Sequence[Cost]" = ()) -> Scorable:
    """Add a dataset's facts to predictions. Where it names no classes, the predictions tell their number."""
    if dataset.task == REGRESSION:
        return Scorable(predictions, 0)
    if classes := dataset.classes:
        positive = classes.index(dataset.positive) if dataset.positive in classes else None
        return Scorable(predictions, len(classes), positive, cost_matrix(costs, dataset.name, classes))
    if predictions.probabilities is not None:
        return Scorable(predictions, predictions.probabilities.shape[1])
    return Scorable(predictions, 1 + int(max(predictions.actual.max(initial=0), predictions.predicted.max(initial=0))))


@np.errstate(divide="ignore", invalid="ignore")
def score(
    name: str, predictions: "Predictions", n_classes: int, positive: int | None = None, costs: CostMatrix | None = None
) -> float:
    """Compute one metric of one fit; NaN where it is undefined. ``n_classes`` is 0 for a numeric class.

    >>> from runner.study import Predictions
    >>> three_of_four = Predictions(None, np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), None)
    >>> score("accuracy", three_of_four, 2), score("auc", three_of_four, 2), score("rmse", three_of_four, 0)
    (75.0, nan, 0.5)
    """
    fit = Scorable(predictions, n_classes, positive, costs)
    compute = find(name, fit.task).compute
    return float(compute(_stack([fit]))[0]) if compute and len(predictions.actual) else np.nan


@np.errstate(divide="ignore", invalid="ignore")
def score_all(fits: Iterable[Scorable | None]) -> dict[str, np.ndarray]:
    """Compute ``n_correct`` and every metric of `names`, with a value per fit.

    None, a fit without test rows, and a metric of the other task give NaN. Given a generator, it holds only a few
    fits' predictions at a time.
    """
    scored, n_fits = [], 0
    for batch in _batches(fits):
        alike = defaultdict(list)
        for position, fit in enumerate(batch, n_fits):
            if fit is not None and len((found := fit.predictions).actual):
                shape = len(found.actual), found.probabilities is None, found.scores is None
                alike[shape, fit.n_classes, fit.positive, fit.costs].append((position, fit))
        for members in alike.values():
            positions, group = zip(*members, strict=True)
            stack = _stack(group)
            values = {metric.name: metric.compute(stack) for metric in of_task(group[0].task) if metric.compute}
            if isinstance(stack, ClassStack):
                values["n_correct"] = stack.right.sum(axis=1)
            scored.append((list(positions), values))
        n_fits += len(batch)
    columns = {name: np.full(n_fits, np.nan) for name in ("n_correct", *names())}
    for rows, values in scored:
        for name, column in values.items():
            columns[name][rows] = column
    return columns


def _batches(fits: Iterable[Scorable | None]) -> Iterator[list[Scorable | None]]:
    batch, cells = [], 0
    for fit in fits:
        batch.append(fit)
        cells += 0 if fit is None else len(fit.predictions.actual) * max(fit.n_classes, 1)
        if cells >= _STACK_CELLS:
            yield batch
            batch, cells = [], 0
    yield batch


def _stack(alike: Sequence[Scorable]) -> ClassStack | NumberStack:
    first, predictions = alike[0], [fit.predictions for fit in alike]
    if first.task == REGRESSION:
        return NumberStack(predictions)
    return ClassStack(predictions, first.n_classes, first.positive, first.costs)


def pool(parts: "Iterable[Predictions]") -> "Predictions":
    """Join several folds' test rows. Probabilities and scores are kept only if every fold has them."""
    folds = list(parts)

    def joined(name: str) -> np.ndarray | None:
        values = [getattr(fold, name) for fold in folds]
        if any(value is None for value in values):
            return None
        # A fold's training mean is one number, which each of its rows takes along.
        return np.concatenate(
            [v if np.ndim(v) else np.full(len(f.actual), v) for f, v in zip(folds, values, strict=True)]
        )

    return replace(
        folds[0],
        rows=joined("rows"),
        actual=np.concatenate([fold.actual for fold in folds]),
        predicted=np.concatenate([fold.predicted for fold in folds]),
        probabilities=joined("probabilities"),
        scores=joined("scores"),
        weights=np.concatenate([np.ones(len(f.actual)) if f.weights is None else f.weights for f in folds]),
        training_mean=joined("training_mean"),
    )
