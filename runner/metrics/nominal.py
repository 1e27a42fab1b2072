"""Metrics for a nominal class, as Weka defines them. A row counts by its weight."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.metrics.registry import CLASSIFICATION, Metric, register

if TYPE_CHECKING:
    from runner.study import Predictions


class ClassStack:
    """The predictions of several fits, stacked so that array operations score them all at once.

    The fits have equally many test rows, and all or none give probabilities, and likewise decision scores.
    ``hits``, ``support`` and ``chosen`` are fits × classes: the weight of the rows that are rightly predicted as the
    class, that belong to it, and that are predicted as it. A row without a prediction has ``predicted`` -1.
    """

    def __init__(
        self,
        fits: "Sequence[Predictions]",
        n_classes: int,
        positive: int | None = None,
        costs: Sequence[Sequence[float]] | None = None,
    ) -> None:
        self.n_classes, self.positive, self.costs = n_classes, positive, costs
        self.actual = np.array([fit.actual for fit in fits], dtype=np.intp)
        self.predicted = np.array([fit.predicted for fit in fits], dtype=np.intp)
        ones = np.ones(self.actual.shape[1])
        self.weights = np.array([ones if fit.weights is None else fit.weights for fit in fits], dtype=float)
        self.probabilities = self.confidences = None
        if fits[0].probabilities is not None:
            self.probabilities = self.confidences = np.array([fit.probabilities for fit in fits], dtype=float)
        if fits[0].scores is not None:
            self.confidences = np.array([fit.scores for fit in fits], dtype=float)
        self.right = self.actual == self.predicted
        self.hits = self._by_class(self.actual, self.weights * self.right)
        self.support = self._by_class(self.actual, self.weights)
        self.chosen = self._by_class(np.maximum(self.predicted, 0), self.weights * (self.predicted >= 0))
        self.total = self.support.sum(axis=1)
        self.present = self.support > 0
        self.undefined = np.full(len(fits), np.nan)

    def _by_class(self, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cells = classes + self.n_classes * np.arange(len(classes))[:, None]
        return np.bincount(cells.ravel(), weights.ravel(), len(classes) * self.n_classes).reshape(len(classes), -1)

    def per_class(self) -> dict[str, np.ndarray]:
        """Each class against the rest, as fits × classes: the columns of Weka's "Detailed Accuracy By Class"."""
        return self._from_counts | self._areas

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def _from_counts(self) -> dict[str, np.ndarray]:
        hits, support, chosen, total = self.hits, self.support, self.chosen, self.total[:, None]
        spread = support * (total - support) * chosen * (chosen.sum(axis=1, keepdims=True) - chosen)
        return {
            "recall": hits / support,
            "false_positive_rate": _ratio(chosen - hits, total - support),
            "precision": hits / chosen,
            "f1": 2 * hits / (support + chosen),
            "mcc": _ratio(hits * total - support * chosen, np.sqrt(spread)),
        }

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def _areas(self) -> dict[str, np.ndarray]:
        """Areas under the ROC curve (trapezoids) and the precision-recall curve (steps). Tied rows are one point."""
        if self.confidences is None:
            return dict.fromkeys(("auc", "pr_auc"), np.full(self.hits.shape, np.nan))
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
        return {"auc": np.where(unusable, np.nan, auc), "pr_auc": np.where(unusable, np.nan, pr_auc)}

    def _column(self, name: str) -> np.ndarray:
        return self._from_counts[name] if name in self._from_counts else self._areas[name]

    def average(self, name: str, *, weighted: bool) -> np.ndarray:
        """Average a column of `per_class` over the classes that have test rows, equally or by their weight."""
        weights = self.support if weighted else self.present
        return np.where(self.present, self._column(name) * weights, 0).sum(axis=1) / weights.sum(axis=1)

    def of_positive(self, name: str) -> np.ndarray:
        """The positive class's value in a column of `per_class`."""
        return self.undefined if self.positive is None else self._column(name)[:, self.positive]

    def g_mean(self) -> np.ndarray:
        logs = np.where(self.present, np.log(self._column("recall")), 0)
        return np.exp(logs.sum(axis=1) / self.present.sum(axis=1))

    def _agreement(self) -> tuple[np.ndarray, np.ndarray]:
        """The agreement beyond chance, and that by chance, each times the squared total weight."""
        chance = (self.support * self.chosen).sum(axis=1)
        return self.hits.sum(axis=1) * self.total - chance, chance

    def kappa(self) -> np.ndarray:
        beyond_chance, chance = self._agreement()
        return _ratio(beyond_chance, self.total**2 - chance)

    def mcc(self) -> np.ndarray:
        square = self.total**2
        spread = (square - (self.support**2).sum(axis=1)) * (square - (self.chosen**2).sum(axis=1))
        varied = (self.present.sum(axis=1) > 1) & ((self.chosen > 0).sum(axis=1) > 1)
        return np.where(varied, self._agreement()[0] / np.sqrt(spread), np.nan)

    def cost(self) -> np.ndarray:
        if self.costs is None:
            return self.undefined
        paid = np.where(self.predicted >= 0, np.array(self.costs)[self.actual, self.predicted], np.nan)
        return (paid * self.weights).sum(axis=1) / self.total

    @cached_property
    def errors(self) -> dict[str, np.ndarray]:
        """The mean errors of the probabilities; "squared" and "absolute" are summed over the classes."""
        if self.probabilities is None:
            return dict.fromkeys(("log", "squared", "absolute"), self.undefined)
        errors = self.probabilities - (self.actual[..., None] == np.arange(self.n_classes))
        of_actual = np.take_along_axis(self.probabilities, self.actual[..., None], axis=2)[..., 0]
        surprise = -np.log(np.maximum(of_actual, np.finfo(float).eps))
        return {
            "log": (surprise * self.weights).sum(axis=1) / self.total,
            "squared": np.einsum("frc,frc,fr->f", errors, errors, self.weights) / self.total,
            "absolute": np.einsum("frc,fr->f", np.abs(errors), self.weights) / self.total,
        }


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide, giving NaN where the denominator is zero, even if rounding has left something of the numerator."""
    return np.where(denominator > 0, numerator / denominator, np.nan)


_metric = partial(Metric, task=CLASSIFICATION)
_error = partial(_metric, higher_is_better=False, row_mean_power=1)


def _weighted(name: str, label: str, column: str, **more: Any) -> Metric:
    text = "each class against the rest, averaged by the classes' sizes"
    return _metric(name, label, lambda fits: fits.average(column, weighted=True), description=text, **more)


def _one_class(name: str, label: str, **more: Any) -> Metric:
    return _metric(name, label, lambda fits: fits.of_positive(name), one_class=True, **more)


register(
    _metric("accuracy", "accuracy", lambda fits: 100 * fits.hits.sum(axis=1) / fits.total, unit="%", digits=2,
            maximum=100, row_mean_power=1, weka="Percent_correct", description="the share of rows predicted rightly"),
    _metric("balanced_accuracy", "balanced accuracy", lambda fits: fits.average("recall", weighted=False),
            description="the mean of the classes' recalls"),
    _metric("kappa", "kappa", ClassStack.kappa, weka="Kappa_statistic",
            description="agreement with the actual class, beyond chance"),
    _metric("mcc", "MCC", ClassStack.mcc, description="Matthews' correlation of predicted and actual class"),
    _metric("f1_macro", "macro F1", lambda fits: fits.average("f1", weighted=False),
            weka="Unweighted_macro_avg_F_measure", description="the mean of the classes' F1"),
    _weighted("f1_weighted", "weighted F1", "f1", weka="Weighted_avg_F_measure"),
    _weighted("precision_weighted", "weighted precision", "precision", weka="Weighted_avg_IR_precision"),
    _weighted("recall_weighted", "weighted recall", "recall", weka="Weighted_avg_IR_recall", row_mean_power=1),
    _weighted("mcc_weighted", "weighted MCC", "mcc", weka="Weighted_avg_matthews_correlation"),
    _weighted("auc", "ROC area", "auc", weka="Weighted_avg_area_under_ROC"),
    _error("log_loss", "log loss", lambda fits: fits.errors["log"], maximum=None,
           description="the mean of −ln of the probability given to the actual class"),
    _error("brier", "Brier score", lambda fits: fits.errors["squared"] / (2 if fits.n_classes == 2 else 1), maximum=2,
           description="the squared error of the probabilities"),
    _error("mae", "mean absolute error", lambda fits: fits.errors["absolute"] / fits.n_classes,
           weka="Mean_absolute_error", description="the error of the probabilities, over rows and classes"),
    _error("rmse", "root mean squared error", lambda fits: np.sqrt(fits.errors["squared"] / fits.n_classes),
           row_mean_power=2, weka="Root_mean_squared_error",
           description="the error of the probabilities, over rows and classes"),
    _one_class("f1", "F1", weka="F_measure", description="the harmonic mean of precision and recall"),
    _one_class("precision", "precision", weka="IR_precision",
               description="the share of right ones among the rows predicted as positive"),
    _one_class("recall", "recall", weka="IR_recall", description="the share of positives that are found"),
    _one_class("pr_auc", "precision-recall area", weka="Area_under_PRC",
               description="the mean precision at which the positives are found"),
    _metric("g_mean", "G-mean", ClassStack.g_mean, description="the geometric mean of the classes' recalls"),
    _metric("specificity", "specificity", lambda fits: 1 - fits.of_positive("false_positive_rate"), one_class=True,
            weka="True_negative_rate", description="the share of negatives that are not predicted as positive"),
    _one_class("false_positive_rate", "false positive rate", higher_is_better=False, weka="False_positive_rate",
               description="the share of negatives that are predicted as positive"),
    _error("cost", "cost", ClassStack.cost, digits=None, maximum=None, weka="Average_cost",
           description="the mean cost of a prediction, by the experiment's costs"),
)  # fmt: skip
