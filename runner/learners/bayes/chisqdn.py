"""ChiSqDN: one dependency network over the attributes and the class."""

from typing import Any

import numpy as np

from runner.learners.bayes.multinet import NetworkClassifier, sample_with_class
from runner.networks.iamb import learn_blankets
from runner.networks.independence import make_criterion
from runner.networks.tables import count_tables


class ChiSqDN(NetworkClassifier):
    """A reconstruction of the baseline that Gámez et al. (2008) name; it was not checked against its own paper.

    Each variable, the class too, gains the parent of lowest χ² p-value given its parents so far, while that is below
    ``alpha``. A class's score is the product of all the Laplace-smoothed conditionals.

    Parameters
    ----------
    alpha : float
        The level of the tests.

    Attributes
    ----------
    parents_ : list
        ``parents_[j]`` lists the column numbers of column j's parents. The class counts as one more, last, column.

    Examples
    --------
    >>> ChiSqDN().fit([["a"], ["b"]] * 10, ["yes", "no"] * 10).parents_
    [[1], [0]]
    """

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        sample = sample_with_class(X, cards, y, n_classes, weights)
        graph = learn_blankets(sample, make_criterion("chi2", alpha=self.alpha), shrink=False).graph
        self._tables = count_tables(_with_class(X, y), np.append(cards, n_classes), weights, graph)
        self.parents_ = self._tables.parents()

    def details(self) -> dict[str, Any]:
        return {"parents": self.parents_}

    def _log_scores(self, X: np.ndarray) -> np.ndarray:
        codes = range(self._tables.cards[-1])
        return np.column_stack([self._tables.log_probabilities(_with_class(X, code)).sum(axis=1) for code in codes])


def _with_class(X: np.ndarray, y: np.ndarray | int) -> np.ndarray:
    rows = np.empty((len(X), X.shape[1] + 1), np.int32)
    rows[:, :-1], rows[:, -1] = X, y
    return rows
