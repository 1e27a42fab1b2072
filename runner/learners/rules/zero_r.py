"""The baseline that ignores the attributes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Learner, Model, Output


def class_prior(y: np.ndarray, n_classes: int, weights: np.ndarray, smoothing: float = 1.0) -> np.ndarray:
    """Each declared class's share of the weight, after ``smoothing`` is added to every one."""
    counts = np.bincount(y, weights, n_classes) + smoothing
    return counts / counts.sum()


@dataclass
class ZeroRModel(Model):
    prior: np.ndarray
    """Each class's probability; empty for a numeric class."""
    mean: float = 0.0
    by_class = ("prior",)

    def apply(self, X: Any) -> Output:
        n_rows = X.shape[0]
        return (
            Output(np.tile(self.prior, (n_rows, 1))) if len(self.prior) else Output(values=np.full(n_rows, self.mean))
        )

    def describe(self) -> str:
        value = self.header.classes[self.prior.argmax()] if len(self.prior) else self.mean
        return f"ZeroR predicts class value: {value}"


class ZeroR(Learner):
    """Predicts the most frequent class, or the mean. Its probabilities add 1 to every class count, as Weka's do.

    >>> from runner import ZeroR
    >>> ZeroR().fit([[0], [1], [2]], ["a", "b", "b"]).predict_proba([[7]]).tolist()
    [[0.4, 0.6]]
    """

    kind = "zero_r"
    is_weak = True
    method = "ZeroR, which ignores the attributes"
    weka = "weka.classifiers.rules.ZeroR"
    weka_ignored = "-D"
    tasks = BOTH_TASKS
    handles = frozenset({"weights", "sparse", "text"})
    depends_on = VALUES_ONLY

    def learn(self, table: Table, seed: int) -> ZeroRModel:
        if table.n_classes:
            return ZeroRModel(class_prior(table.y, table.n_classes, table.weights))
        return ZeroRModel(np.empty(0), float(np.average(table.y, weights=table.weights)))
