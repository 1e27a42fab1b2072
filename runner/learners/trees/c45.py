"""The C4.5 decision tree."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.learners.trees.c45_splits import EPSILON, entropy_terms
from runner.learners.trees.c45_tree import LEAF, Tree, classify, grow, prune
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options


@dataclass
class C45Model(Model):
    tree: Tree

    @property
    def n_nodes(self) -> int:
        return len(self.tree.attribute)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.tree.attribute == LEAF))

    def apply(self, X: np.ndarray) -> Output:
        tree = Tree(*(np.require(array, requirements="W") for array in self.tree))
        sizes = tree.counts.sum(axis=1)
        probabilities = np.zeros((len(X), tree.counts.shape[1]))
        classify(tree, sizes, X, 1.0 if self.learner.laplace or sizes[0] == 0 else 0.0, probabilities)
        return Output(probabilities)

    def describe(self) -> str:
        return f"Number of Leaves  : \t{self.n_leaves}\n\nSize of the tree : \t{self.n_nodes}"

    def details(self) -> dict[str, Any]:
        return {"leaves": self.n_leaves, "nodes": self.n_nodes}


class C45(Learner):
    """Quinlan's C4.5, release 8, with the choices and defaults of Weka's J48.

    Tests are chosen by gain ratio. A nominal attribute has a branch per declared value, and a numeric one a threshold.
    A row without the tested value goes down every branch, with a part of its weight. A fitted estimator has ``tree_``,
    ``n_leaves_`` and ``n_nodes_``.

    >>> from runner import C45
    >>> tree = C45().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> tree.n_leaves_, tree.predict([[0], [8]]).tolist()
    (2, ['a', 'b'])
    """

    kind = "c45"
    method = "C4.5 (Quinlan, 1993)"
    papers = ("Quinlan, J. R. (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.",)
    weka = "weka.classifiers.trees.J48 -C 0.25 -M 2"
    weka_ignored = "-L -N -Q"
    depends_on = VALUES_ONLY

    confidence: float = option(0.25, "-C", "Smaller values prune more.", gt=0, le=0.5, when={"pruned": True})
    min_leaf: int = option(2, "-M", "A test needs two branches with at least this weight of rows.", gt=0)
    pruned: bool = option(True, "-U", "An unpruned tree keeps every split that lowers the training errors.")
    subtree_raising: bool = option(
        True, "-S", "Pruning may replace a node by its largest branch.", when={"pruned": True}
    )
    laplace: bool = option(False, "-A", "Add 1 to each class count of a leaf.")

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        if "-U" in options and (idle := sorted(options.keys() & {"-C", "-S"})):
            raise InputError(f"J48 {idle[0]} is an option of pruning, and Weka refuses it beside -U, as we do")
        return bind_options(cls, options)

    def learn(self, table: Table, seed: int) -> C45Model:
        columns, cards, y, weights = table.X.T.copy(), table.cards.copy(), table.y.copy(), table.weights.copy()
        orders = np.empty((1 + np.count_nonzero(cards == 0), len(y)), np.int32)
        orders[0] = np.arange(len(y))
        orders[1:] = np.argsort(columns[cards == 0], axis=1)
        # Identifier-like attributes have gains so high that no other attribute would reach a mean that held them.
        averaged = cards < 0.3 * len(y) - EPSILON
        averaged |= cards == 0
        if not averaged.any():
            averaged[:] = True

        counts = np.zeros((cards.max(initial=0) + 1, table.n_classes + 1))
        tree = grow(columns, cards, averaged, y, orders, weights, float(self.min_leaf), entropy_terms(len(y)), counts)
        if self.pruned:
            z = -NormalDist().inv_cdf(self.confidence)
            prune(tree, columns, y, (orders[:1], weights), self.confidence, z, self.subtree_raising)
        return C45Model(_without_pruned_nodes(tree))


def _without_pruned_nodes(tree: Tree) -> Tree:
    """The nodes that the root still reaches, numbered level by level."""
    first_child, n_children = tree.first_child.tolist(), tree.n_children.tolist()
    kept = [0]
    for node in kept:
        kept.extend(range(first_child[node], first_child[node] + n_children[node]))
    small = Tree(*(array[kept] for array in tree))
    return small._replace(first_child=1 + np.cumsum(small.n_children) - small.n_children)
