"""Naive Bayes with arcs between the attributes, the same in every class: TAN and kDB."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.multinet import MultinetModel, NetworkLearner, Parents, rows_by_class, rows_with_class
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import NotImplementedHere, bind_options, read_part, write_line, write_options

_WEKA_SCORE_PRIOR = 0.5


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


class NetworkSearch(Scheme):
    """What follows ``-Q`` in a line of Weka's BayesNet."""


class TreeSearch(NetworkSearch):
    weka = "weka.classifiers.bayes.net.search.local.TAN -S BAYES"


class SimpleEstimator(Scheme):
    """What follows ``-E`` in a line of Weka's BayesNet."""

    weka = "weka.classifiers.bayes.net.estimate.SimpleEstimator -A 0.5"
    smoothing: float = option(0.5, "-A", "Added to every count in the tables.", gt=0)


class TAN(NetworkLearner):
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

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        if "-Q" not in options:
            raise NotImplementedHere("BayesNet -Q K2 is not implemented")
        read_part(options, "-Q", TreeSearch, TreeSearch())
        estimator = read_part(options, "-E", SimpleEstimator, SimpleEstimator())
        return bind_options(cls, options, smoothing=estimator.smoothing)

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
