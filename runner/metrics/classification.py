"""Metrics as Weka defines them, computed for many fits at once.

Fits of one shape are stacked and scored by array operations, so the cost per fit is that of its rows. A row counts
by its weight. An undefined figure is NaN. ``docs/statistics.md`` gives the definitions.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

import numpy as np

from runner.settings import ONE_CLASS_METRICS, Metric
from runner.study import Predictions

METRICS: tuple[str, ...] = get_args(Metric)
COSTS = ("learning_seconds", "complexity")
"""Columns of results.csv that are tested like metrics wherever learners report them."""
_PROBABILITY_ERRORS = ("log_loss", "brier", "mae", "rmse")
HIGHER_IS_BETTER = {name: name not in _PROBABILITY_ERRORS for name in METRICS} | dict.fromkeys(COSTS, False)
LABELS = {
    "accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "kappa": "kappa", "mcc": "MCC",
    "f1_macro": "macro F1", "f1_weighted": "weighted F1", "precision_weighted": "weighted precision",
    "recall_weighted": "weighted recall", "mcc_weighted": "weighted MCC", "auc": "ROC area", "log_loss": "log loss",
    "brier": "Brier score", "mae": "mean absolute error", "rmse": "root mean squared error", "f1": "F1",
    "precision": "precision", "recall": "recall", "pr_auc": "precision-recall area", "score": "score",
    "learning_seconds": "learning time", "complexity": "complexity", "calls": "calls",
}  # fmt: skip
"""Each column's name inside a sentence."""

_STACK_CELLS = 200_000  # rows × classes scored at once: small enough to stay in the processor's cache


class Scorable(NamedTuple):
    """Predictions, with what must be known of their dataset to score them."""

    predictions: Predictions
    n_classes: int
    positive: int | None = None


class Stack:
    """Fits with equally many test rows, of which all or none give probabilities, and likewise decision scores.

    ``hits``, ``support`` and ``chosen`` are fits × classes: the weight of the rows that are rightly predicted as the
    class, that belong to it, and that are predicted as it.
    """

    def __init__(self, fits: Sequence[Predictions], n_classes: int) -> None:
        self.n_classes = n_classes
        self.actual = np.array([fit.actual for fit in fits], dtype=np.intp)
        predicted = np.array([fit.predicted for fit in fits], dtype=np.intp)
        ones = np.ones(self.actual.shape[1])
        self.weights = np.array([ones if fit.weights is None else fit.weights for fit in fits], dtype=float)
        self.probabilities = self.confidences = None
        if fits[0].probabilities is not None:
            self.probabilities = self.confidences = np.array([fit.probabilities for fit in fits], dtype=float)
        if fits[0].scores is not None:
            self.confidences = np.array([fit.scores for fit in fits], dtype=float)
        self.right = self.actual == predicted
        self.hits = self._by_class(self.actual, self.weights * self.right)
        self.support = self._by_class(self.actual, self.weights)
        self.chosen = self._by_class(np.maximum(predicted, 0), self.weights * (predicted >= 0))
        self.total = self.support.sum(axis=1)

    def _by_class(self, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cells = classes + self.n_classes * np.arange(len(classes))[:, None]
        return np.bincount(cells.ravel(), weights.ravel(), len(classes) * self.n_classes).reshape(len(classes), -1)

    @np.errstate(divide="ignore", invalid="ignore")
    def per_class(self) -> dict[str, np.ndarray]:
        """Each class against the rest, as fits × classes: the columns of Weka's "Detailed Accuracy By Class"."""
        hits, support, chosen, total = self.hits, self.support, self.chosen, self.total[:, None]
        auc, pr_auc = self._areas()
        spread = support * (total - support) * chosen * (chosen.sum(axis=1, keepdims=True) - chosen)
        return {
            "recall": hits / support,
            "false_positive_rate": _ratio(chosen - hits, total - support),
            "precision": hits / chosen,
            "f1": 2 * hits / (support + chosen),
            "mcc": _ratio(hits * total - support * chosen, np.sqrt(spread)),
            "auc": auc,
            "pr_auc": pr_auc,
        }

    def _areas(self) -> tuple[np.ndarray, np.ndarray]:
        """Areas under the ROC curve (trapezoids) and the precision-recall curve (steps). Tied rows are one point."""
        if self.confidences is None:
            return np.full(self.hits.shape, np.nan), np.full(self.hits.shape, np.nan)
        doubt = -np.ascontiguousarray(self.confidences.transpose(0, 2, 1))
        order = np.argsort(doubt, axis=2)
        doubt = np.take_along_axis(doubt, order, axis=2)
        order += self.actual.shape[1] * np.arange(len(order))[:, None, None]
        weights = self.weights.ravel()[order]
        in_class = weights * (self.actual.ravel()[order] == np.arange(self.n_classes)[:, None])
        is_point = np.ones(doubt.shape, dtype=bool)
        is_point[..., :-1] = doubt[..., :-1] != doubt[..., 1:]
        # Between points the curves stand still, so only the last of tied rows adds area.
        true = np.maximum.accumulate(np.cumsum(in_class, axis=2) * is_point, axis=2)
        false = np.maximum.accumulate(np.cumsum(weights - in_class, axis=2) * is_point, axis=2)
        gained, lost = np.diff(true, axis=2, prepend=0), np.diff(false, axis=2, prepend=0)
        auc = (lost * (true - gained / 2)).sum(axis=2) / (true[..., -1] * false[..., -1])
        pr_auc = np.where(gained > 0, gained * true / (true + false), 0).sum(axis=2) / true[..., -1]
        unusable = np.isnan(doubt[..., -1])
        return np.where(unusable, np.nan, auc), np.where(unusable, np.nan, pr_auc)

    def _probability_errors(self) -> dict[str, np.ndarray]:
        if self.probabilities is None:
            return dict.fromkeys(_PROBABILITY_ERRORS, np.full(len(self.total), np.nan))
        errors = self.probabilities - (self.actual[..., None] == np.arange(self.n_classes))
        of_actual = np.take_along_axis(self.probabilities, self.actual[..., None], axis=2)[..., 0]
        squared = np.einsum("frc,frc,fr->f", errors, errors, self.weights) / self.total
        surprise = -np.log(np.maximum(of_actual, np.finfo(float).eps))
        return {
            "log_loss": (surprise * self.weights).sum(axis=1) / self.total,
            "brier": squared / 2 if self.n_classes == 2 else squared,
            "mae": np.einsum("frc,fr->f", np.abs(errors), self.weights) / self.total / self.n_classes,
            "rmse": np.sqrt(squared / self.n_classes),
        }

    @np.errstate(divide="ignore", invalid="ignore")
    def metrics(self, positive: int | None) -> dict[str, np.ndarray]:
        """Every metric and ``n_correct``, a value per fit."""
        by_class = self.per_class()
        present = self.support > 0

        def average(name: str, weights: np.ndarray) -> np.ndarray:
            return np.where(present, by_class[name] * weights, 0).sum(axis=1) / weights.sum(axis=1)

        correct, square = self.hits.sum(axis=1), self.total**2
        chance = (self.support * self.chosen).sum(axis=1)
        beyond_chance = correct * self.total - chance
        spread = (square - (self.support**2).sum(axis=1)) * (square - (self.chosen**2).sum(axis=1))
        varied = (present.sum(axis=1) > 1) & ((self.chosen > 0).sum(axis=1) > 1)
        undefined = np.full(len(correct), np.nan)
        return {
            "n_correct": self.right.sum(axis=1),
            "accuracy": 100 * correct / self.total,
            "balanced_accuracy": average("recall", present),
            "kappa": _ratio(beyond_chance, square - chance),
            "mcc": np.where(varied, beyond_chance / np.sqrt(spread), np.nan),
            "f1_macro": average("f1", present),
            "auc": average("auc", self.support),
            **{f"{name}_weighted": average(name, self.support) for name in ("f1", "precision", "recall", "mcc")},
            **{name: undefined if positive is None else by_class[name][:, positive] for name in ONE_CLASS_METRICS},
            **self._probability_errors(),
        }


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero, even if rounding has left something of the numerator."""
    return np.where(denominator > 0, numerator / denominator, np.nan)


def score_all(fits: Sequence[Scorable | None]) -> dict[str, np.ndarray]:
    """Every metric and ``n_correct``, with a value per fit. None, or a fit without test rows, gives NaN."""
    columns = {name: np.full(len(fits), np.nan) for name in ("n_correct", *METRICS)}
    alike = defaultdict(list)
    for position, fit in enumerate(fits):
        if fit is not None and len(fit.predictions.actual):
            found = fit.predictions
            shape = len(found.actual), fit.n_classes, fit.positive, found.probabilities is None, found.scores is None
            alike[shape].append((position, found))
    for (n_rows, n_classes, positive, *_), members in alike.items():
        step = max(1, _STACK_CELLS // (n_rows * n_classes))
        for start in range(0, len(members), step):
            positions, predictions = zip(*members[start : start + step], strict=True)
            index = np.array(positions)
            for name, values in Stack(predictions, n_classes).metrics(positive).items():
                columns[name][index] = values
    return columns


def score(metric: str, predictions: Predictions, n_classes: int, positive: int | None = None) -> float:
    """One metric of one fit; NaN where it is undefined.

    >>> three_of_four = Predictions(None, np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), None)
    >>> score("accuracy", three_of_four, 2), score("kappa", three_of_four, 2), score("auc", three_of_four, 2)
    (75.0, 0.5, nan)
    """
    return float(score_all([Scorable(predictions, n_classes, positive)])[metric][0])


def pool(parts: Iterable[Predictions]) -> Predictions:
    """Several folds' test rows as one set. Probabilities and scores are kept only if every fold has them."""
    folds = list(parts)

    def joined(name: str) -> np.ndarray | None:
        arrays = [getattr(fold, name) for fold in folds]
        return None if any(array is None for array in arrays) else np.concatenate(arrays)

    return Predictions(
        rows=joined("rows"),
        actual=np.concatenate([fold.actual for fold in folds]),
        predicted=np.concatenate([fold.predicted for fold in folds]),
        probabilities=joined("probabilities"),
        scores=joined("scores"),
        weights=np.concatenate([np.ones(len(f.actual)) if f.weights is None else f.weights for f in folds]),
    )
