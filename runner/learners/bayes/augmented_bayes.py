"""Naive Bayes with arcs between the attributes, the same in every class: TAN and kDB."""

from abc import abstractmethod
from typing import Any

import numpy as np

from runner.learners.bayes.multinet import Multinet, rows_by_class, sample_with_class
from runner.networks.counting import Sample
from runner.networks.trees import dependence_graph, pair_gains, rooted_tree, weka_tree

_WEKA_SCORE_PRIOR = 0.5


class _Augmented(Multinet):
    smoothing: float = 1.0

    @abstractmethod
    def _graph(self, sample: Sample) -> np.ndarray:
        """``[child, parent]`` over the attributes of a sample whose last column is the class."""

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        graph = self._graph(sample_with_class(X, cards, y, n_classes, weights))
        classes = rows_by_class(X, cards, y, n_classes, weights)
        self._keep((rows.tables(graph) for rows in classes), y, weights, self.smoothing)
        self.parents_ = self._tables[0].parents()

    def details(self) -> dict[str, Any]:
        return {"parents": self.parents_}


class TAN(_Augmented):
    """Tree-augmented naive Bayes: every attribute but one has another as a parent, beside the class.

    Parameters
    ----------
    tree : {"weka", "cmi"}
        Weka's tree, grown by the gain in marginal likelihood, or that of Friedman, Geiger and Goldszmidt (1997): the
        maximum spanning tree of conditional mutual information, rooted at the first attribute. Row weights count in
        both trees, whereas Weka's own search ignores them.
    smoothing : float
        Added to every count in the tables. The default is Weka's.

    Attributes
    ----------
    parents_ : list
        ``parents_[j]`` lists the column number of column j's parent, and is empty for the root.

    Examples
    --------
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> TAN(tree="cmi").fit(X, ["same"] * 20 + ["other"] * 20).parents_
    [[], [0]]
    """

    def __init__(self, tree: str = "weka", smoothing: float = 0.5) -> None:
        self.tree = tree
        self.smoothing = smoothing

    def _graph(self, sample: Sample) -> np.ndarray:
        if self.tree == "weka":
            return weka_tree(pair_gains(sample, _WEKA_SCORE_PRIOR))
        return rooted_tree(pair_gains(sample, 0.0))


class KDB(_Augmented):
    """The k-dependence Bayesian classifier of Sahami (1996), with Laplace smoothing.

    Attributes are ordered by mutual information with the class. Each takes as parents the ``k`` earlier ones with
    which it has the most mutual information given the class.

    Parameters
    ----------
    k : int
        The most parents of an attribute, beside the class. 0 is naive Bayes.

    Attributes
    ----------
    parents_ : list
        ``parents_[j]`` lists the column numbers of column j's parents.

    Examples
    --------
    >>> KDB(k=2).fit([["a", "a", "a"], ["b", "b", "a"], ["b", "a", "a"]], ["x", "y", "y"]).parents_
    [[], [0], [0, 1]]
    """

    def __init__(self, k: int = 1) -> None:
        self.k = k

    def _graph(self, sample: Sample) -> np.ndarray:
        return dependence_graph(sample, self.k)
