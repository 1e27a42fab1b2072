"""MultiDN: a dependency network per class, with blankets reused from class to class."""

from typing import Any, NamedTuple

import numpy as np

from runner.learners.bayes.multinet import ClassRows, Multinet, rows_by_class
from runner.networks.iamb import learn_blankets
from runner.networks.independence import make_criterion
from runner.networks.tables import Tables


class MultiDN(Multinet):
    """From Gámez, Mateo, Nielsen and Puerta, "Robust Classification using Mixtures of Dependency Networks".

    Classes are learned from most rows to fewest, each attribute's blanket by IAMB. The tests and strategies are those
    of the slides (PGM 2008). They state no ``alpha``, ``penalty``, ``df`` or smoothing; we smooth by Laplace's rule.

    Parameters
    ----------
    test : {"bic", "g2", "chi2"}
        How dependence is judged: by the rise in BIC, or by a G² or χ² test.
    reuse : {"none", "best_logl", "threshold_logl", "first", "intersection", "union"}
        What IAMB starts from, among the blankets that the same attribute has in earlier classes.
    alpha : float
        The level of the G² and χ² tests.
    penalty : float
        BIC is the log-likelihood less ``penalty`` · (ln N / 2) · free parameters.
    df : {"full", "adjusted"}
        Whether the tests' degrees of freedom leave out empty rows and columns.

    Attributes
    ----------
    blankets_ : list
        ``blankets_[c][j]`` lists the column numbers in the blanket of column j, in class ``classes_[c]``.
    calls_ : int
        How often IAMB asked "does T depend on X given B?".
    complexity_ : int
        The sum of |B| + 2 over those questions.

    Examples
    --------
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> model = MultiDN(reuse="first").fit(X, ["same"] * 20 + ["other"] * 20)
    >>> model.predict([["b", "b"]]).tolist(), model.blankets_[0]
    (['same'], [[1], [0]])
    """

    def __init__(
        self, test: str = "bic", reuse: str = "none", alpha: float = 0.05, penalty: float = 1.0, df: str = "full"
    ) -> None:
        self.test = test
        self.reuse = reuse
        self.alpha = alpha
        self.penalty = penalty
        self.df = df

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        criterion = make_criterion(self.test, alpha=self.alpha, penalty=self.penalty, df=self.df)
        classes = rows_by_class(X, cards, y, n_classes, weights)
        learned: dict[int, _Network] = {}
        self.calls_ = self.complexity_ = 0
        for code in np.argsort(-np.bincount(y, weights, n_classes).round(9), kind="stable"):
            rows = classes[code]
            graph, calls, complexity = learn_blankets(rows.sample(), criterion, self._seeds([*learned.values()], rows))
            marginals = rows.tables() if self.reuse.endswith("logl") else None
            learned[code] = _Network(graph, rows.tables(graph), marginals)
            self.calls_ += calls
            self.complexity_ += complexity
        self._keep((learned[code].tables for code in range(n_classes)), y, weights)
        self.blankets_ = [tables.parents() for tables in self._tables]

    def details(self) -> dict[str, Any]:
        return {"calls": self.calls_, "complexity": self.complexity_, "blankets": self.blankets_}

    def _seeds(self, earlier: list["_Network"], rows: ClassRows) -> np.ndarray | None:
        """``[target, member]``: where IAMB starts in the class that has these rows."""
        if self.reuse == "none" or not earlier or not len(rows.X):
            return None
        if self.reuse == "first":
            return earlier[0].graph
        graphs = np.array([network.graph for network in earlier])
        if self.reuse == "intersection":
            return np.logical_and.reduce(graphs)
        if self.reuse == "union":
            return np.logical_or.reduce(graphs)
        scores = np.array([_mean_log_likelihood(network.tables, rows) for network in earlier])
        thresholds = np.array([_mean_log_likelihood(n.marginals, rows) for n in earlier if n.marginals is not None])
        chosen = scores > thresholds + _ROUNDING
        if self.reuse == "best_logl":
            chosen &= scores >= np.where(chosen, scores, -np.inf).max(axis=0) - _ROUNDING
            chosen &= chosen.cumsum(axis=0) == 1  # The earliest of equals.
        return (graphs & chosen[:, :, None]).any(axis=0)


_ROUNDING = 1e-10


class _Network(NamedTuple):
    graph: np.ndarray
    tables: Tables
    marginals: Tables | None
    """The tables of empty blankets, for the strategies that score seeds."""


def _mean_log_likelihood(tables: Tables, rows: ClassRows) -> np.ndarray:
    """Per attribute, how well one class's tables predict it in another's rows."""
    return rows.weights @ tables.log_probabilities(rows.X) / rows.weights.sum()
