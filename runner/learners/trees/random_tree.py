"""The unpruned tree that tests the best of a few randomly drawn attributes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import BOTH_TASKS, Learner
from runner.learners.trees.display import TreeModel, prediction_text, size_and_error_text
from runner.learners.trees.gain_splits import has_exact_sums
from runner.learners.trees.gain_tree import Rules, grow, new_search
from runner.learners.trees.growing import Scratch, Store, put_at_root, with_room
from runner.learners.trees.ranks import training_data
from runner.learners.trees.tree import Tree
from runner.resampling.row_seed import data_seeded
from runner.schemes.declaration import option

Sample = tuple[np.ndarray, np.ndarray, int]
"""What one tree learns from: rows, their weights, and a seed."""


@dataclass
class RandomTreeModel(TreeModel):
    def leaf_text(self, node: int, parent: int) -> str:
        counts = self.tree.counts[node]
        answer = prediction_text(self.tree.counts[node if self.tree.size[node] > 0 else parent], self.header)
        return f"{answer} ({size_and_error_text(counts, int(counts.argmax()), self.header)})"

    def describe(self) -> str:
        """As in Weka, an empty leaf shows the first class, or 0. It answers as its parent, which the figure shows."""
        limit = f"\nMax depth of tree: {self.learner.max_depth}" if self.learner.max_depth else ""
        outline = self.outline(lambda node, _: f" : {self.leaf_text(node, node)}")
        return f"RandomTree\n==========\n{outline}\n\nSize of the tree : {self.n_nodes}{limit}"


class RandomTrees(Learner):
    """The settings and the growing that a random tree and a forest of them share."""

    tasks = BOTH_TASKS
    seed_setting = "random_state"
    depends_on = frozenset({"layout", "names"})  # the seed comes from a row's text
    papers = ("Breiman, L. (2001). Random forests. Machine Learning 45, 5–32.",)

    n_attributes: int = option(0, "-K", "The attributes drawn at a node; 0 means log2(attributes) + 1.", ge=0)
    min_leaf: float = option(1.0, "-M", "A node with less than twice this weight of rows is a leaf.", gt=0)
    min_variance: float = option(
        0.001, "-V", "With a numeric class, a node with less than this share of the root's variance is a leaf.", ge=0
    )
    max_depth: int = option(0, "-depth", "The most tests on a path; 0 means no limit.", ge=0)
    break_ties_randomly: bool = option(False, "-B", "Of equally good attributes take the first drawn, not declared.")
    random_state: int = option(1, "-S", "The seed.")

    def grow_trees(
        self, table: Table, samples: Callable[[], Iterable[Sample]], by_bootstrap: bool
    ) -> tuple[list[Tree], np.ndarray]:
        """A tree for each sample, and the gains of each attribute as in `Search`."""
        data, n_attributes = training_data(table), len(table.cards)
        rules = Rules(
            n_drawn=self.n_attributes or int(math.log2(max(n_attributes, 1))) + 1,
            min_leaf=float(self.min_leaf),
            needs_two_branches=False,
            min_variance=float(self.min_variance),
            max_depth=self.max_depth or -1,
            first_drawn_wins=self.break_ties_randomly,
            exact_sums=has_exact_sums(table, by_bootstrap) and not np.isnan(table.X).any(),
            places=data.ranks[:0],
        )

        def grow_all(tree: Tree, store: Store, scratch: Scratch) -> tuple[list[Tree], np.ndarray]:
            trees, search = [], new_search(data, tree)
            for rows, weights, seed in samples():
                random = data_seeded(table, seed, rows)
                put_at_root(store, rows, weights)
                n_nodes = grow(data, rules, random.state, tree, store, scratch, search)
                trees.append(Tree._make([array[:n_nodes].copy() for array in tree]))
            return trees, search.gains

        return with_room(data, table.n_classes or 3, grow_all)


class RandomTree(RandomTrees):
    """One tree of a random forest, as Weka's RandomTree: unpruned, and split by information gain or by variance."""

    kind = "random_tree"
    method = "a random tree (Breiman, 2001)"
    weka = "weka.classifiers.trees.RandomTree -K 0 -M 1.0 -V 0.001 -S 1 [-depth] [-B]"

    def learn(self, table: Table, seed: int) -> RandomTreeModel:
        sample = np.arange(len(table)), table.weights, self.random_state
        (tree,), _ = self.grow_trees(table, lambda: [sample], by_bootstrap=False)
        return RandomTreeModel(tree)
