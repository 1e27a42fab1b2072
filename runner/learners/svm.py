"""Support vector machines, one per pair of classes, set up as Weka's SMO sets them up."""

from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from runner.datasets.arrays import View
from runner.learners.base import Classifier, Output


class SVM(Classifier):
    """A soft-margin support vector machine for each pair of classes; the pairs vote."""

    def __init__(self, c: float = 1.0, kernel: str = "linear", degree: int = 2, gamma: float = 0.01) -> None:
        self.c = c
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma

    @property
    def view(self) -> View:
        return "scaled"

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        counted = weights > 0
        self.n_classes_ = n_classes
        self.present_ = np.unique(y[counted])
        self.machine_ = None
        if len(self.present_) > 1:
            gamma = self.gamma if self.kernel == "rbf" else 1.0
            machine = SVC(C=self.c, kernel=self.kernel, degree=self.degree, gamma=gamma, decision_function_shape="ovo")
            self.machine_ = machine.fit(X[counted], y[counted], sample_weight=weights[counted])

    def predict_arrays(self, X: np.ndarray) -> Output:
        votes = np.zeros((len(X), self.n_classes_))
        scores = np.zeros_like(votes)
        votes[:, self.present_] = self.n_classes_ - len(self.present_)
        if self.machine_ is not None and len(X):
            margins = self.machine_.decision_function(X)
            margins = margins[:, None] if margins.ndim == 1 else -margins
            for margin, (first, second) in zip(margins.T, combinations(self.present_, 2), strict=True):
                votes[:, first] += margin <= 0
                votes[:, second] += margin > 0
                scores[:, first] -= margin
                scores[:, second] += margin
        votes[votes.sum(axis=1) == 0] = 1
        return Output(votes / votes.sum(axis=1, keepdims=True), scores)
