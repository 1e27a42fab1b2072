"""The tree with reduced-error pruning."""

from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.table import Table
from runner.filters.weka_sort import weka_sort
from runner.kernels import kernel
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Learner
from runner.learners.trees.display import TreeModel, prediction_text, size_and_error_text
from runner.learners.trees.gain_splits import has_exact_sums
from runner.learners.trees.gain_tree import Rules, grow, new_search
from runner.learners.trees.growing import Scratch, Store, add_row, deal, load, put_at_root, with_room
from runner.learners.trees.ranks import Data, training_data
from runner.learners.trees.tree import LEAF, SUM, WEIGHT, Tree, without_pruned_nodes
from runner.resampling.folds import cross_validation
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option


@dataclass
class REPTreeModel(TreeModel):
    """The tree's counts are the sum of those of the growing rows and of the held-out rows."""

    grown: np.ndarray
    held_out: np.ndarray
    held_out_errors: np.ndarray

    def leaf_text(self, node: int, parent: int) -> str:
        counts, header = self.tree.counts[node if self.tree.size[node] > 0 else parent], self.header
        label, size = int(counts.argmax()), self.held_out[node, WEIGHT]
        if header.classes:
            held_out = size_and_error_text(self.held_out[node], label, header)
        else:
            held_out = f"{number_text(size, 2)}/{number_text(self.held_out_errors[node] / (size or 1), 2)}"
        return (
            f"{prediction_text(counts, header)} ({size_and_error_text(self.grown[node], label, header)}) [{held_out}]"
        )

    def describe(self) -> str:
        outline = self.outline(lambda node, parent: f" : {self.leaf_text(node, parent)}")
        return f"REPTree\n============\n{outline}\n\nSize of the tree : {self.n_nodes}"


class REPTree(Learner):
    """Weka's REPTree: grown by information gain or by variance, and pruned on held-out rows, which then count too."""

    kind = "rep_tree"
    method = "a tree with reduced-error pruning (Quinlan, 1987)"
    papers = ("Quinlan, J. R. (1987). Simplifying decision trees. Int. J. Man-Machine Studies 27, 221–234.",)
    weka = "weka.classifiers.trees.REPTree -M 2 -V 0.001 -N 3 -S 1 -L -1 [-P] -I 0.0"
    tasks = BOTH_TASKS
    seed_setting = "random_state"
    depends_on = VALUES_ONLY

    min_leaf: int = option(2, "-M", "A test needs two branches with at least this weight of rows.", ge=0)
    min_variance: float = option(
        0.001, "-V", "With a numeric class, a node with less than this share of the root's variance is a leaf.", ge=0
    )
    folds: int = option(3, "-N", "One of this many folds is held out for pruning.", ge=2)
    random_state: int = option(1, "-S", "The seed of the folds.")
    max_depth: int = option(-1, "-L", "The most tests on a path; -1 means no limit.", ge=-1)
    pruned: bool = option(True, "-P", "An unpruned tree grows on all rows.")

    def learn(self, table: Table, seed: int) -> REPTreeModel:
        growing, held = self._split(table)
        data = training_data(table)
        exact_sums = has_exact_sums(table) and not np.isnan(table.X).any()
        places = data.ranks[:0] if exact_sums else _places_after_sorting(data, growing)
        rules = Rules(
            n_drawn=0,
            min_leaf=float(self.min_leaf),
            needs_two_branches=True,
            min_variance=float(self.min_variance),
            max_depth=self.max_depth,
            first_drawn_wins=False,
            exact_sums=exact_sums,
            places=places,
        )

        def grow_and_prune(tree: Tree, store: Store, scratch: Scratch) -> REPTreeModel:
            put_at_root(store, growing, table.weights[growing])
            n_nodes = grow(data, rules, np.zeros(1, np.int64), tree, store, scratch, new_search(data, tree))
            counts, errors = np.zeros((n_nodes, tree.counts.shape[1])), np.zeros((2, n_nodes))
            if len(held):
                put_at_root(store, held, table.weights[held])
                prune_on_held_out(data, tree, store, scratch, 0.0, counts, errors[0], errors[1])
            tree, kept = without_pruned_nodes(tree, n_nodes)
            both = tree.counts + counts[kept]
            size = both.sum(axis=1) if table.n_classes else both[:, WEIGHT].copy()
            return REPTreeModel(tree._replace(counts=both, size=size), tree.counts, counts[kept], errors[0, kept])

        return with_room(data, table.n_classes or 3, grow_and_prune)

    def _split(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """The rows to grow on and to prune on. With fewer rows than folds, none is held out."""
        rows = np.arange(len(table))
        if len(table) >= self.folds:
            folds = cross_validation(replace(table, groups=None), self.folds, JavaRandom(self.random_state))
            if self.pruned:
                return folds[0]
            rows = np.concatenate([test for _, test in folds])
        return rows, rows[:0]


def _places_after_sorting(data: Data, rows: np.ndarray) -> np.ndarray:
    places, positions = np.empty_like(data.ranks), np.arange(len(rows))
    for attribute in np.flatnonzero(data.cards == 0):
        order = rows.astype(np.uint32)
        weka_sort(data.ranks[attribute, rows], order, len(rows))
        places[attribute, order] = positions
    return places


@kernel(_nrt=False, error_model="numpy")
def prune_on_held_out(
    data: Data,
    tree: Tree,
    store: Store,
    scratch: Scratch,
    tolerance: float,
    counts: np.ndarray,
    errors: np.ndarray,
    least: np.ndarray,
) -> None:
    """Count the stored rows and their errors at each node. Then cut each subtree that has no fewer than its root."""
    predictions, nominal = least, len(data.labels) > 0  # the least errors are not needed before the second pass
    store.stack[0], top = 0, 1
    while top:
        top -= 1
        node = store.stack[top]
        if tree.size[node] > 0:
            label = 0
            for j in range(counts.shape[1]):
                label = j if tree.counts[node, j] > tree.counts[node, label] + tolerance else label
            predictions[node] = label if nominal else tree.counts[node, SUM] / tree.counts[node, WEIGHT]
        n_rows = load(data, store, node, scratch)
        for i in range(n_rows):
            add_row(counts, node, scratch, i, 1.0)
            miss = 1.0 * (scratch.labels[i] != predictions[node]) if nominal else predictions[node] - scratch.targets[i]
            errors[node] += miss * miss * scratch.weights[i]
        if tree.attribute[node] != LEAF:
            deal(data, n_rows, scratch, tree, node, store, store.start[node], False)
            for child in range(tree.first_child[node] + tree.n_children[node] - 1, tree.first_child[node] - 1, -1):
                predictions[child], store.stack[top] = predictions[node], child
                top += 1
    for node in range(len(errors) - 1, -1, -1):
        least[node] = 0.0
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            least[node] += least[child]
        if tree.attribute[node] == LEAF or least[node] + tolerance >= errors[node]:
            tree.attribute[node], tree.n_children[node], least[node] = LEAF, 0, errors[node]
