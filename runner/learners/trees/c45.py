"""The C4.5 decision tree."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from runner.datasets.header import Header
from runner.datasets.table import Table
from runner.errors import InputError
from runner.learners.base import VALUES_ONLY, Learner, Output
from runner.learners.trees.c45_splits import new_search
from runner.learners.trees.c45_tree import grow, prune
from runner.learners.trees.display import TreeModel
from runner.learners.trees.growing import Scratch, Store, put_at_root, with_room
from runner.learners.trees.ranks import training_data
from runner.learners.trees.rep_tree import prune_on_held_out
from runner.learners.trees.tree import EPSILON, Tree, answers, without_pruned_nodes
from runner.resampling.folds import stratified_parts
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options
from runner.schemes.words import java_double

_PESSIMISTIC = {"pruned": True, "reduced_error": False}


@dataclass
class C45Model(TreeModel):
    def apply(self, X: np.ndarray) -> Output:
        return Output(answers([self.tree], X, self.header.cards, prior=float(self.learner.laplace)))

    def leaf_text(self, node: int, parent: int) -> str:
        counts = self.tree.counts
        return conclusion_text(counts[node], counts[node if self.tree.size[node] > 0 else parent], self.header)

    def branch_text(self, node: int, branch: int) -> str:
        values = self.header.values[self.tree.attribute[node]]
        return outcome_text(values, self.tree.threshold[node], branch, self.learner.binary_splits)

    def describe(self) -> str:
        outline = self.outline(lambda node, parent: f": {self.leaf_text(node, parent)}")
        return (
            f"J48 {'pruned' if self.learner.pruned else 'unpruned'} tree\n------------------\n{outline}\n\n"
            f"Number of Leaves  : \t{self.n_leaves}\n\nSize of the tree : \t{self.n_nodes}"
        )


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
    weka = "weka.classifiers.trees.J48 [-O] [-U] [-S] [-R] [-B] [-A] [-J] -N 3 -Q 1 -C 0.25 -M 2"
    weka_ignored = "-L"
    depends_on = VALUES_ONLY

    confidence: float = option(0.25, "-C", "Smaller values prune more.", gt=0, le=0.5, when=_PESSIMISTIC)
    min_leaf: int = option(2, "-M", "A test needs two branches with at least this weight of rows.", gt=0)
    pruned: bool = option(True, "-U", "An unpruned tree keeps every split that lowers the training errors.")
    subtree_raising: bool = option(True, "-S", "Pruning may replace a node by its largest branch.", when=_PESSIMISTIC)
    laplace: bool = option(False, "-A", "Add 1 to each class count of a leaf.")
    binary_splits: bool = option(False, "-B", "A nominal test sets one value against the rest.")
    mdl_correction: bool = option(True, "-J", "A numeric attribute's gain is lowered for its number of cuts.")
    collapse: bool = option(
        True, "-O", "Undo splits that do not lower the training errors.", when={"reduced_error": False}
    )
    reduced_error: bool = option(
        False, "-R", "Prune by the errors on held-out rows, and not by pessimistic estimates.", when={"pruned": True}
    )
    folds: int = option(3, "-N", "One of this many folds is held out.", ge=2, when={"reduced_error": True})
    random_state: int = option(1, "-Q", "Shuffles the rows that are not held out.", when={"reduced_error": True})

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        if "-U" in options and (idle := sorted(options.keys() & {"-C", "-S"})):
            raise InputError(f"J48 {idle[0]} is an option of pruning, and Weka refuses it beside -U, as we do")
        if "-U" in options and "-R" in options:
            raise InputError("J48 -U (no pruning) and -R (reduced-error pruning) exclude each other")
        return bind_options(cls, options)

    def learn(self, table: Table, seed: int) -> C45Model:
        data, rows, held = training_data(table), np.arange(len(table)), np.arange(0)
        if self.reduced_error and len(table) >= self.folds:
            *others, held = stratified_parts(rows, table.y, self.folds)
            rows = JavaRandom(self.random_state).shuffled(np.concatenate(others))

        def grow_and_prune(tree: Tree, store: Store, scratch: Scratch) -> Tree:
            search = new_search(data, table.n_classes, self.min_leaf, self.binary_splits, self.mdl_correction)
            put_at_root(store, rows, table.weights[rows])
            n_nodes = grow(data, search, self.collapse and not self.reduced_error, tree, store, scratch)
            if len(held):
                put_at_root(store, held, table.weights[held])
                tree, counts = _sized(without_pruned_nodes(tree, n_nodes)[0]), np.zeros((n_nodes, table.n_classes))
                prune_on_held_out(data, tree, store, scratch, EPSILON, counts, *np.zeros((2, n_nodes)))
            elif self.pruned and not self.reduced_error:
                put_at_root(store, rows, table.weights)
                z = -NormalDist().inv_cdf(self.confidence)
                prune(data, self.confidence, z, self.subtree_raising, tree, store, scratch, np.empty(table.n_classes))
            return _sized(without_pruned_nodes(tree, n_nodes)[0])

        return C45Model(with_room(data, table.n_classes, grow_and_prune))


def _sized(tree: Tree) -> Tree:
    """Fill in the sizes and shares from the counts, in a tree whose nodes are numbered level by level."""
    sizes = tree.counts.sum(axis=1)
    tree.size[:] = np.where(sizes < EPSILON, 0.0, sizes)
    tree.share[0], tree.share[1:] = 1.0, tree.size[1:] / np.maximum(sizes, EPSILON).repeat(tree.n_children)
    return tree


def outcome_text(values: tuple[str, ...], threshold: float, branch: int, binary_splits: bool) -> str:
    """The outcome of a test on an attribute that has these values, or none if it is numeric."""
    if not values:
        return f"{'>' if branch else '<='} {java_double(float(threshold)) if binary_splits else number_text(threshold)}"
    return f"= {values[branch]}" if math.isnan(threshold) else f"{'!=' if branch else '='} {values[int(threshold)]}"


def conclusion_text(counts: np.ndarray, deciding: np.ndarray, header: Header) -> str:
    """The majority class of the counts ``deciding``, and a leaf's size and errors: ``good (19.4/1.58)``."""
    label, size = int((deciding > deciding.max() - EPSILON).argmax()), sum(counts.tolist())
    numbers = [size, size - counts[label]] if size - counts[label] > EPSILON else [size]
    return f"{header.classes[label]} ({'/'.join(java_double(math.floor(100 * n + 0.5) / 100) for n in numbers)})"
