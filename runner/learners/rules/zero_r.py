"""The baseline that ignores the attributes."""

import numpy as np
from sklearn.utils import Tags

from runner.datasets.table import View
from runner.learners.base import Classifier, Output


def class_prior(y: np.ndarray, n_classes: int, weights: np.ndarray, smoothing: float = 1.0) -> np.ndarray:
    """Each declared class's share of the weight, after ``smoothing`` is added to every one."""
    counts = np.bincount(y, weights, n_classes) + smoothing
    return counts / counts.sum()


class ZeroR(Classifier):
    """Predicts the most frequent class. Its probabilities add 1 to every class count, as Weka's do.

    >>> ZeroR().fit([[0], [1], [2]], ["a", "b", "b"]).predict_proba([[7]]).tolist()
    [[0.4, 0.6]]
    """

    @property
    def view(self) -> View:
        return "raw"

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self.prior_ = class_prior(y, n_classes, weights)

    def predict_arrays(self, X: np.ndarray) -> Output:
        return Output(np.tile(self.prior_, (len(X), 1)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
