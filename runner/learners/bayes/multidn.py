"""MultiDN: a dependency network per class, with blankets reused from class to class."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.multinet import GAMEZ_2008, ClassRows, MultinetModel, NetworkLearner, rows_by_class
from runner.learners.rules.zero_r import class_prior
from runner.networks.tables import Tables
from runner.schemes.declaration import option


@dataclass
class MultiDNModel(MultinetModel):
    calls: int
    """How often IAMB asked "does T depend on X given B?"."""
    complexity: int
    """The sum of |B| + 2 over those questions."""
    by_class = ("prior", "blankets")
    links = "Markov blanket"

    @property
    def blankets(self) -> list[list[list[int]]]:
        """``blankets[c][j]`` lists the positions of the attributes in the blanket of attribute j, in class c."""
        return self.parents

    def details(self) -> dict[str, Any]:
        return {"calls": self.calls, "complexity": self.complexity, "blankets": self.blankets}


class MultiDN(NetworkLearner):
    """A dependency network per class, in which each attribute is predicted from its Markov blanket.

    Classes are learned from most rows to fewest, each attribute's blanket by IAMB. The tests and the ways of reuse are
    those of Gámez et al. (2008), who state no ``alpha``, ``penalty``, ``df`` or smoothing; we smooth by Laplace's rule.
    A fitted estimator has ``blankets_``, ``calls_`` and ``complexity_``.

    >>> from runner import MultiDN
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> model = MultiDN(reuse="first").fit(X, ["same"] * 20 + ["other"] * 20)
    >>> model.predict([["b", "b"]]).tolist(), model.blankets_[0]
    (['same'], [[1], [0]])
    """

    kind = "multidn"
    method = "MultiDN (Gámez et al., 2008)"
    papers = (GAMEZ_2008,)

    test: Literal["bic", "g2", "chi2"] = option("bic", "", "How dependence is judged: by BIC, or by a G² or χ² test.")
    reuse: Literal["none", "best_logl", "threshold_logl", "first", "intersection", "union"] = option(
        "none", "", "What the search for a blanket starts from, among that attribute's blankets in earlier classes."
    )
    alpha: float = option(0.05, "", "The level of the tests.", gt=0, lt=1, when={"test": ("g2", "chi2")})
    penalty: float = option(
        1.0, "", "BIC is the log-likelihood less this × (ln N / 2) × free parameters.", gt=0, when={"test": "bic"}
    )
    df: Literal["full", "adjusted"] = option(
        "full", "", "Adjusted degrees of freedom leave out empty rows and columns.", when={"test": ("g2", "chi2")}
    )

    def learn(self, table: Table, seed: int) -> MultiDNModel:
        from runner.networks.iamb import learn_blankets
        from runner.networks.independence import make_criterion

        criterion = make_criterion(self.test, alpha=self.alpha, penalty=self.penalty, df=self.df)
        classes = rows_by_class(table)
        learned: dict[int, _Network] = {}
        all_calls = all_complexity = 0
        for code in np.argsort(-np.bincount(table.y, table.weights, table.n_classes).round(9), kind="stable"):
            rows = classes[code]
            graph, calls, complexity = learn_blankets(rows.sample(), criterion, self._seeds([*learned.values()], rows))
            marginals = rows.tables() if self.reuse.endswith("logl") else None
            learned[code] = _Network(graph, rows.tables(graph), marginals)
            all_calls += calls
            all_complexity += complexity
        tables = [learned[code].tables for code in range(table.n_classes)]
        prior = class_prior(table.y, table.n_classes, table.weights)
        return MultiDNModel(tables, prior, smoothing=1.0, calls=all_calls, complexity=all_complexity)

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
