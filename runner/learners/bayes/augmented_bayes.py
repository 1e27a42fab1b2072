"""Naive Bayes with arcs between the attributes, the same in every class: K2's network, TAN and kDB."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.multinet import MultinetModel, NetworkLearner, Parents, rows_by_class, rows_with_class
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options, read_part, write_line, write_options

_WEKA_SCORE_PRIOR = 0.5
Score = Literal["bayes", "bdeu", "mdl", "aic", "entropy"]
_SCORES = {"BAYES": "bayes", "BDeu": "bdeu", "MDL": "mdl", "AIC": "aic", "ENTROPY": "entropy"}


@dataclass
class AugmentedModel(MultinetModel):
    by_class = ("prior",)
    links = "parents beside the class"

    @classmethod
    def count(cls, table: Table, graph: np.ndarray, smoothing: float) -> Self:
        """Fill the tables of ``graph[child, parent]``."""
        tables = [rows.tables(graph) for rows in rows_by_class(table)]
        return cls(tables, class_prior(table.y, table.n_classes, table.weights, smoothing), smoothing)

    @property
    def parents(self) -> Parents:
        """``parents[j]`` lists the positions of attribute j's parents."""
        return self.tables[0].parents()

    def networks(self) -> dict[str, Parents]:
        return {"All classes": self.parents}


@dataclass
class BayesNetModel(MultinetModel):
    has_class: np.ndarray
    """Whether the class is among an attribute's parents. Only those attributes bear on a prediction."""
    by_class = ("prior",)

    @property
    def parents(self) -> Parents:
        """``parents[j]`` lists the positions of attribute j's parents. The class comes after the last attribute."""
        others = self.tables[0].parents()
        return [[len(others), *own] if linked else own for own, linked in zip(others, self.has_class, strict=True)]

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        likelihoods = [tables.log_probabilities(X, self.smoothing) @ self.has_class for tables in self.tables]
        return np.log(self.prior) + np.column_stack(likelihoods)

    def networks(self) -> dict[str, Parents]:
        return {"The network": [*self.parents, []]}


class NetworkSearch(Scheme):
    """What follows ``-Q`` in a line of Weka's BayesNet."""


class TreeSearch(NetworkSearch):
    weka = "weka.classifiers.bayes.net.search.local.TAN -S BAYES"


class K2Search(NetworkSearch):
    weka = "weka.classifiers.bayes.net.search.local.K2 -P 1 [-N] -S BAYES"
    max_parents: int = option(1, "-P", "The most parents.", ge=0)
    start_naive: bool = option(True, "-N", "Start from naive Bayes.")
    criterion: Score = option("bayes", "-S", "The score.", words=_SCORES)

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        """As in Weka, a line that names K2 without ``-P`` has next to no limit."""
        return bind_options(cls, {"-P": ["100000"], **options})


class SimpleEstimator(Scheme):
    """What follows ``-E`` in a line of Weka's BayesNet."""

    weka = "weka.classifiers.bayes.net.estimate.SimpleEstimator -A 0.5"
    smoothing: float = option(0.5, "-A", "Added to every count in the tables.", gt=0)


class BayesNet(NetworkLearner):
    """A Bayesian network found by K2: each attribute gains earlier ones as parents for as long as its score rises.

    The class counts as a parent, so the default, which is Weka's, searches nothing and is naive Bayes on MDL bins.
    As in Weka, a run's search counts rows, and only the tables use their weights. A fitted estimator has ``parents_``.

    >>> from runner import BayesNet
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> BayesNet(max_parents=2).fit(X, ["same"] * 20 + ["other"] * 20).parents_
    [[2], [2, 0]]
    """

    kind = "bayes_net"
    method = "a Bayesian network found by K2 (Cooper and Herskovits, 1992)"
    papers = (
        "Cooper, G. F. and Herskovits, E. (1992). A Bayesian method for the induction of probabilistic networks from "
        "data. Machine Learning 9, 309–347.",
    )
    always_described = ("max_parents",)
    weka = (
        'weka.classifiers.bayes.BayesNet -D -Q "weka.classifiers.bayes.net.search.local.K2 -P 1 -S BAYES" '
        f'-E "{SimpleEstimator.weka}"'
    )
    weka_ignored = "-D -B"
    weka_unquoted = ("-Q", "-E")

    max_parents: int = option(1, "", "The most parents of an attribute, the class included: K2's `-P`.", ge=0)
    start_naive: bool = option(True, "", "Start with the class as every attribute's parent. False is K2's `-N`.")
    criterion: Score = option("bayes", "", "The score that a new parent must raise: K2's `-S`.")
    smoothing: float = option(0.5, "", "Added to every count in the tables: SimpleEstimator's `-A`.", gt=0)

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        search = read_part(options, "-Q", NetworkSearch, K2Search())
        estimator = read_part(options, "-E", SimpleEstimator, SimpleEstimator())
        return bind_options(TAN if isinstance(search, TreeSearch) else cls, options, **dict(search), **dict(estimator))

    def to_weka(self) -> WekaOptions | None:
        search = K2Search(max_parents=self.max_parents, start_naive=self.start_naive, criterion=self.criterion)
        parts = {"-Q": [write_line(search)], "-E": [write_line(SimpleEstimator(smoothing=self.smoothing))]}
        return (write_options(self) or {}) | parts

    def for_warm_up(self) -> Self:
        return self

    def learn(self, table: Table, seed: int) -> BayesNetModel:
        graph, has_class = None, np.full(len(table.cards), self.start_naive)
        if self.max_parents > self.start_naive:
            from runner.networks.k2 import k2_graph

            counts = table.weights if table.weights_are_counts else np.ones(len(table))
            sample = rows_with_class(table)._replace(weights=counts).sample()
            arcs = k2_graph(sample, self.criterion, self.max_parents, self.start_naive)
            graph, has_class = arcs[:-1, :-1], arcs[:-1, -1].copy()
        prior = class_prior(table.y, table.n_classes, table.weights, self.smoothing)
        return BayesNetModel([rows.tables(graph) for rows in rows_by_class(table)], prior, self.smoothing, has_class)


class TAN(NetworkLearner):  # Declared after BayesNet, which so is the one that reads and shortens the lines of both.
    """Tree-augmented naive Bayes: every attribute but one has another as a parent, beside the class.

    Row weights count in the choice of the tree, whereas Weka's own search ignores them. A fitted estimator has
    ``parents_``.

    >>> from runner import TAN
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> TAN(tree="cmi").fit(X, ["same"] * 20 + ["other"] * 20).parents_
    [[], [0]]
    """

    kind = "tan"
    method = "tree-augmented naive Bayes (Friedman et al., 1997)"
    papers = (
        "Friedman, N., Geiger, D. and Goldszmidt, M. (1997). Bayesian network classifiers. Machine Learning 29, "
        "131–163.",
    )
    weka = f'weka.classifiers.bayes.BayesNet -D -Q "{TreeSearch.weka}" -E "{SimpleEstimator.weka}"'
    weka_ignored = "-D -B"
    weka_unquoted = ("-Q", "-E")

    tree: Literal["weka", "cmi"] = option(
        "weka",
        "",
        "Weka's tree, grown by the gain in marginal likelihood, or the paper's: the maximum spanning tree of "
        "conditional mutual information, rooted at the first attribute.",
    )
    smoothing: float = option(0.5, "", "Added to every count in the tables: SimpleEstimator's `-A`.", gt=0)

    def to_weka(self) -> WekaOptions | None:
        estimator = write_line(SimpleEstimator(smoothing=self.smoothing))
        return (write_options(self) or {}) | {"-E": [estimator]} if self.tree == "weka" else None

    def title(self) -> str:
        return "TAN"

    def learn(self, table: Table, seed: int) -> AugmentedModel:
        from runner.networks.trees import pair_gains, rooted_tree, weka_tree

        sample = rows_with_class(table).sample()
        if self.tree == "weka":
            return AugmentedModel.count(table, weka_tree(pair_gains(sample, _WEKA_SCORE_PRIOR)), self.smoothing)
        return AugmentedModel.count(table, rooted_tree(pair_gains(sample, 0.0)), self.smoothing)


class KDB(NetworkLearner):
    """The k-dependence Bayesian classifier, with Laplace smoothing.

    Attributes are ordered by mutual information with the class. Each takes as parents the ``k`` earlier ones with
    which it has the most mutual information given the class. A fitted estimator has ``parents_``.

    >>> from runner import KDB
    >>> KDB(k=2).fit([["a", "a", "a"], ["b", "b", "a"], ["b", "a", "a"]], ["x", "y", "y"]).parents_
    [[], [0], [0, 1]]
    """

    kind = "kdb"
    method = "the k-dependence Bayesian classifier (Sahami, 1996)"
    papers = (
        "Sahami, M. (1996). Learning limited dependence Bayesian classifiers. International Conference on Knowledge "
        "Discovery and Data Mining.",
    )
    always_described = ("k",)

    k: int = option(1, "", "The most parents of an attribute, beside the class. 0 is naive Bayes.", ge=0)

    def learn(self, table: Table, seed: int) -> AugmentedModel:
        from runner.networks.trees import dependence_graph

        return AugmentedModel.count(table, dependence_graph(rows_with_class(table).sample(), self.k), 1.0)
