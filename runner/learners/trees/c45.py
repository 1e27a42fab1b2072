"""The C4.5 decision tree."""

from statistics import NormalDist
from typing import Any

import numpy as np

from runner.datasets.table import View
from runner.learners.base import Classifier, Output
from runner.learners.trees.c45_splits import EPSILON, entropy_terms
from runner.learners.trees.c45_tree import LEAF, Tree, classify, grow, prune


class C45(Classifier):
    """Quinlan's C4.5, release 8 (Quinlan, 1993 and 1996), with the choices and defaults of Weka's J48.

    Tests are chosen by gain ratio. A nominal attribute has a branch per declared value, and a numeric one a threshold.
    A row without the tested value goes down every branch, with a part of its weight.

    Parameters
    ----------
    confidence : float, default 0.25
        The confidence level of pruning; smaller values prune more (J48's ``-C``).
    min_leaf : int, default 2
        A test needs two branches with at least this weight of rows (``-M``).
    pruned : bool, default True
        False keeps every split that lowers the training errors (``-U``).
    subtree_raising : bool, default True
        Whether pruning may replace a node by its largest branch (False is ``-S``).
    laplace : bool, default False
        Whether 1 is added to each class count of a leaf (``-A``).

    Attributes
    ----------
    tree_ : Tree
        The nodes, as arrays.
    n_leaves_, n_nodes_ : int
        What Weka prints as "Number of Leaves" and "Size of the tree".

    Examples
    --------
    >>> tree = C45().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> tree.n_leaves_, tree.predict([[0], [8]]).tolist()
    (2, ['a', 'b'])
    """

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: int = 2,
        pruned: bool = True,
        subtree_raising: bool = True,
        laplace: bool = False,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.pruned = pruned
        self.subtree_raising = subtree_raising
        self.laplace = laplace

    @property
    def view(self) -> View:
        return "raw"

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        columns, cards, y, weights = X.T.copy(), cards.copy(), y.copy(), weights.copy()
        orders = np.empty((1 + np.count_nonzero(cards == 0), len(y)), np.int32)
        orders[0] = np.arange(len(y))
        orders[1:] = np.argsort(columns[cards == 0], axis=1)
        # Identifier-like attributes have gains so high that no other attribute would reach a mean that held them.
        averaged = cards < 0.3 * len(y) - EPSILON
        averaged |= cards == 0
        if not averaged.any():
            averaged[:] = True

        table = np.zeros((cards.max(initial=0) + 1, n_classes + 1))
        tree = grow(columns, cards, averaged, y, orders, weights, float(self.min_leaf), entropy_terms(len(y)), table)
        if self.pruned:
            z = -NormalDist().inv_cdf(self.confidence)
            prune(tree, columns, y, (orders[:1], weights), float(self.confidence), z, bool(self.subtree_raising))
        self.tree_ = _without_pruned_nodes(tree)
        self.n_nodes_ = len(self.tree_.attribute)
        self.n_leaves_ = int(np.count_nonzero(self.tree_.attribute == LEAF))

    def predict_arrays(self, X: np.ndarray) -> Output:
        tree = Tree(*(np.require(array, requirements="W") for array in self.tree_))
        sizes = tree.counts.sum(axis=1)
        probabilities = np.zeros((len(X), tree.counts.shape[1]))
        prior = 1.0 if self.laplace or sizes[0] == 0 else 0.0
        classify(tree, sizes, np.require(X, requirements=["C", "W"]), prior, probabilities)
        return Output(probabilities)

    def details(self) -> dict[str, Any]:
        return {"leaves": self.n_leaves_, "nodes": self.n_nodes_}


def _without_pruned_nodes(tree: Tree) -> Tree:
    """The nodes that the root still reaches, numbered level by level."""
    first_child, n_children = tree.first_child.tolist(), tree.n_children.tolist()
    kept = [0]
    for node in kept:
        kept.extend(range(first_child[node], first_child[node] + n_children[node]))
    small = Tree(*(array[kept] for array in tree))
    return small._replace(first_child=1 + np.cumsum(small.n_children) - small.n_children)
