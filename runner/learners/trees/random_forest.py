"""Random forests."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.weka_sort import weka_argsort
from runner.learners.base import Graph, Model, Output
from runner.learners.trees.display import as_output
from runner.learners.trees.random_tree import RandomTreeModel, RandomTrees, Sample
from runner.learners.trees.tree import Tree, answers
from runner.resampling.bootstrap import Bootstrap
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option


@dataclass
class RandomForestModel(Model):
    trees: list[Tree]
    n_tests: np.ndarray
    """For each attribute, the nodes that test it."""
    mean_gains: np.ndarray
    """The mean gain of those nodes, which is Weka's attribute importance."""
    feature_importances: np.ndarray
    """Each attribute's share of the impurity that all tests remove. Here a large node counts more than a small one."""

    def apply(self, X: np.ndarray) -> Output:
        return as_output(answers(self.trees, X, self.header.cards), self.header)

    def describe(self) -> str:
        names = self.header.names
        lines = [f"RandomForest\n\nBagging with {len(self.trees)} iterations and base learner\n\nRandomTree\n"]
        lines.append("Each attribute's share of the impurity that all tests remove\n")
        for j in np.argsort(-self.feature_importances, kind="stable"):
            lines.append(f"{self.feature_importances[j]:10.1%}  {names[j]}")
        lines.append(
            "\nAttribute importance based on average impurity decrease (and number of nodes using that attribute)\n"
        )
        for j in weka_argsort(np.append(self.mean_gains, 0.0))[::-1]:  # Weka sorts the class too, which settles ties
            if j < len(names):
                whole, point, decimals = number_text(self.mean_gains[j], 2).partition(".")
                lines.append(f"{whole:>7}{point + decimals:<3} ({self.n_tests[j]:6})  {names[j]}")
        return "\n".join(lines)

    def details(self) -> dict[str, int]:
        return {"nodes": sum(len(tree.size) for tree in self.trees)}

    def graphs(self) -> list[Graph]:
        first = RandomTreeModel(self.trees[0])
        first.learner, first.header = self.learner, self.header
        (graph,) = first.graphs()
        return [Graph(f"The first of {len(self.trees)} trees", graph.nodes, graph.edges, is_tree=True)]


class RandomForest(RandomTrees):
    """The mean of random trees, each grown on a bootstrap sample. With the same seed it has Weka's trees.

    A fitted estimator has ``feature_importances_``, and Weka's measure of importance as ``mean_gains_``.
    """

    kind = "random_forest"
    method = "a random forest (Breiman, 2001)"
    always_described = ("n_trees",)
    weka = "weka.classifiers.trees.RandomForest -P 100 -I 100 -num-slots 1 -K 0 -M 1.0 -V 0.001 -S 1 [-depth] [-B]"
    weka_ignored = (
        "-num-slots -O -attribute-importance -print -store-out-of-bag-predictions "
        "-output-out-of-bag-complexity-statistics"
    )

    n_trees: int = option(100, "-I", "The number of trees.", gt=0)
    bag_percent: int = option(100, "-P", "The size of each tree's sample, in percent of the rows.", gt=0, le=100)

    def learn(self, table: Table, seed: int) -> RandomForestModel:
        bootstrap, bag_size = Bootstrap(table.weights), int(len(table) * (self.bag_percent / 100))
        if not bag_size:
            raise InputError(f"bag_percent = {self.bag_percent} of {len(table)} training rows is less than one row")

        def samples() -> Iterator[Sample]:
            seeds = JavaRandom(self.random_state)
            for number in range(self.n_trees):
                draws = np.bincount(bootstrap.draw(bag_size, JavaRandom(self.random_state + number)))
                (rows,) = (draws > 0).nonzero()
                yield rows, draws[rows], seeds.next_int()

        trees, gains = self.grow_trees(table, samples, by_bootstrap=True)
        n_tests, gain_sums, removed = gains.T
        return RandomForestModel(
            trees=trees,
            n_tests=n_tests.astype(np.int64),
            mean_gains=gain_sums / np.maximum(n_tests, 1),
            feature_importances=removed / (removed.sum() or 1),
        )
