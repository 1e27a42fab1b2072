"""What the classifiers built on networks share: binned rows in, a log score per class out."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from runner.datasets.table import View
from runner.learners.base import Classifier, Output
from runner.learners.rules.zero_r import class_prior
from runner.networks.counting import Sample, make_sample
from runner.networks.tables import Tables, count_tables

_CELLS_AT_ONCE = 1 << 18


class ClassRows(NamedTuple):
    """The training rows of one class."""

    X: np.ndarray
    cards: np.ndarray
    weights: np.ndarray

    def sample(self) -> Sample:
        return make_sample(*self)

    def tables(self, graph: np.ndarray | None = None) -> Tables:
        return count_tables(*self, graph)


def rows_by_class(
    X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray
) -> list[ClassRows]:
    """An entry for every declared class, also for one without rows."""
    members = (np.flatnonzero((y == code) & (weights > 0)) for code in range(n_classes))
    return [ClassRows(X[rows], cards, weights[rows]) for rows in members]


def sample_with_class(X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> Sample:
    """All rows, with the class as the last attribute."""
    return make_sample(np.column_stack([X, y]), np.append(cards, n_classes), weights)


class NetworkClassifier(Classifier):
    """Numeric attributes get MDL bins, and missing values the mode."""

    @property
    def view(self) -> View:
        return "binned"

    def predict_arrays(self, X: np.ndarray) -> Output:
        step = max(1, _CELLS_AT_ONCE // max(1, X.shape[1]))
        scores = np.concatenate([self._log_scores(X[start : start + step]) for start in range(0, len(X) or 1, step)])
        # Classes that differ by rounding error alone are tied, and a tie goes to the first.
        best = scores.max(axis=1, keepdims=True)
        return Output(softmax(np.where(scores > best - 1e-11, best, scores), axis=1))

    @abstractmethod
    def _log_scores(self, X: np.ndarray) -> np.ndarray:
        """Rows × classes: the log posterior, up to a constant per row."""


class Multinet(NetworkClassifier):
    """A network per class: P(c | x) ∝ P(c) · Π P(x_i | the parents of i in class c)."""

    def _keep(self, tables: Iterable[Tables], y: np.ndarray, weights: np.ndarray, smoothing: float = 1.0) -> None:
        """End a fit with each class's tables. ``smoothing`` is added to every count, the classes' included."""
        self._tables = list(tables)
        self._smoothing = smoothing
        self.prior_ = class_prior(y, len(self._tables), weights, smoothing)

    def _log_scores(self, X: np.ndarray) -> np.ndarray:
        likelihoods = [tables.log_probabilities(X, self._smoothing).sum(axis=1) for tables in self._tables]
        return np.log(self.prior_) + np.column_stack(likelihoods)
