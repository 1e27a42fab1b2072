"""Metrics for a numeric class, as Weka defines them. A row counts by its weight."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from runner.metrics.registry import REGRESSION, Metric, register

if TYPE_CHECKING:
    from runner.study import Predictions


class NumberStack:
    """The predictions of several fits with equally many test rows, as arrays of fits × rows.

    A row predicted as NaN counts for the error of the training mean, but not for the learner's.
    """

    def __init__(self, fits: "Sequence[Predictions]") -> None:
        self.actual = np.array([fit.actual for fit in fits], dtype=float)
        ones = np.ones(self.actual.shape[1])
        self.weights = np.array([ones if fit.weights is None else fit.weights for fit in fits], dtype=float)
        self.training_mean = np.array([ones * np.array(fit.training_mean, dtype=float) for fit in fits])
        predicted = np.array([fit.predicted for fit in fits], dtype=float)
        self.answered = self.weights * ~np.isnan(predicted)
        self.predicted = np.where(self.answered > 0, predicted, 0)

    def error(self, power: int) -> np.ndarray:
        """The mean absolute error for power 1, and the root mean squared error for power 2."""
        return _mean(np.abs(self.predicted - self.actual) ** power, self.answered) ** (1 / power)

    def relative_error(self, power: int) -> np.ndarray:
        """`error`, in percent of that of predicting the training rows' mean."""
        prior = _mean(np.abs(self.training_mean - self.actual) ** power, self.weights) ** (1 / power)
        return np.where(prior > 0, 100 * self.error(power) / prior, np.nan)

    def correlation(self) -> np.ndarray:
        """Pearson's correlation; like Weka, 0 if either side is constant."""
        actual, predicted = self._centred(self.actual), self._centred(self.predicted)
        spread = np.sqrt(_mean(actual**2, self.answered) * _mean(predicted**2, self.answered))
        return np.where(spread == 0, 0, _mean(actual * predicted, self.answered) / spread)

    def r2(self) -> np.ndarray:
        variance = _mean(self._centred(self.actual) ** 2, self.answered)
        return np.where(variance > 0, 1 - self.error(2) ** 2 / variance, np.nan)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        """Subtract each fit's mean. One of the values is subtracted first, so that a constant gives exact zeros."""
        shifted = values - np.take_along_axis(values, self.answered.argmax(axis=1)[:, None], axis=1)
        return shifted - _mean(shifted, self.answered)[:, None]


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=1) / weights.sum(axis=1)


_metric = partial(Metric, task=REGRESSION)
_error = partial(_metric, higher_is_better=False, maximum=None)

register(
    _error("rmse", "root mean squared error", lambda fits: fits.error(2), digits=None, row_mean_power=2,
           weka="Root_mean_squared_error", description="the typical error, in the unit of the class"),
    _error("mae", "mean absolute error", lambda fits: fits.error(1), digits=None, row_mean_power=1,
           weka="Mean_absolute_error", description="the mean error, in the unit of the class"),
    _error("rae", "relative absolute error", lambda fits: fits.relative_error(1), unit="%", digits=2,
           weka="Relative_absolute_error", description="the absolute error; predicting the training mean gives 100%"),
    _error("rrse", "root relative squared error", lambda fits: fits.relative_error(2), unit="%", digits=2,
           weka="Root_relative_squared_error",
           description="the root squared error; predicting the training mean gives 100%"),
    _metric("correlation", "correlation", NumberStack.correlation, weka="Correlation_coefficient",
            description="Pearson's correlation of predicted and actual values"),
    _metric("r2", "R²", NumberStack.r2, description="the share of the test rows' variance that is explained"),
)  # fmt: skip
