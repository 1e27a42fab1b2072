"""What all our classifiers share: an array core for the runner, and scikit-learn's interface around it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from runner.datasets.arrays import View


class Output(NamedTuple):
    """Rows × classes. The prediction is the first class of highest probability."""

    probabilities: np.ndarray
    scores: np.ndarray | None = None
    """Decision scores, where they rank rows better than the probabilities do."""


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A subclass names the view of the data that it needs, and fits and predicts on those arrays."""

    version: ClassVar[int] = 1
    """Part of every stored result's key. Raise it when a change alters any output."""

    @property
    @abstractmethod
    def view(self) -> View:
        """The form in which the array core takes its data."""

    @abstractmethod
    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        """Learn from C-ordered ``X``, int64 ``cards``, int32 ``y`` and float64 ``weights``, changing none of them."""

    @abstractmethod
    def predict_arrays(self, X: np.ndarray) -> Output:
        """Classify rows that are in the same view."""

    def details(self) -> dict[str, Any]:
        """JSON values to store with a fit. ``calls`` and ``complexity`` become columns of results.csv."""
        return {}
