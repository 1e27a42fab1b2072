"""The layout that all trees share, and how a row finds its answer in one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from runner.kernels import inner, kernel

LEAF = -1
EPSILON = 1e-6
"""Sizes and gains that differ by less than this are equal, as in Weka."""
WEIGHT, SUM, SQUARES = range(3)
"""The columns of a node's counts for a numeric class y: the sums of w, w·y and w·y² over its rows."""


class Tree(NamedTuple):
    """An entry per node. The root is first, and a node's children are neighbours and come after it."""

    attribute: np.ndarray
    """The attribute tested, or `LEAF`."""
    threshold: np.ndarray
    """The first child gets the numbers up to this, or this one nominal value. With NaN, each value has a child."""
    first_child: np.ndarray
    n_children: np.ndarray
    counts: np.ndarray
    """Nodes × classes: the weight of the training rows that arrive. For a numeric class, see `WEIGHT`."""
    size: np.ndarray
    """The weight of all those rows. A branch of size 0 answers as its parent."""
    share: np.ndarray
    """The part that a node gets of a row that lacks the value which its parent tests."""


def empty_tree(n_nodes: int, width: int) -> Tree:
    """Uninitialised room for nodes with ``width`` counts each."""
    return Tree(
        attribute=np.empty(n_nodes, np.int32),
        threshold=np.empty(n_nodes),
        first_child=np.empty(n_nodes, np.int32),
        n_children=np.empty(n_nodes, np.int32),
        counts=np.empty((n_nodes, width)),
        size=np.empty(n_nodes),
        share=np.empty(n_nodes),
    )


def without_pruned_nodes(tree: Tree, n_nodes: int) -> tuple[Tree, np.ndarray]:
    """The nodes that the root still reaches, numbered level by level, and their old numbers."""
    kept, first_child = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int32)
    kept = kept[: _renumber(tree.first_child, tree.n_children, kept, first_child)]
    small = Tree._make([array.take(kept, axis=0) for array in tree])
    small.first_child[:] = first_child[: len(kept)]
    return small, kept


@kernel(_nrt=False)
def _renumber(first_child: np.ndarray, n_children: np.ndarray, kept: np.ndarray, new_first_child: np.ndarray) -> int:
    kept[0], node, n_kept = 0, 0, 1
    while node < n_kept:
        new_first_child[node] = n_kept
        for branch in range(n_children[kept[node]]):
            kept[n_kept], n_kept = first_child[kept[node]] + branch, n_kept + 1
        node += 1
    return n_kept


def answers(trees: Sequence[Tree], X: np.ndarray, cards: np.ndarray, prior: float = 0.0) -> np.ndarray:
    """For each row, counts / size at its leaf, averaged over the trees. ``prior`` is added to every count.

    A row without a tested value follows every branch, and mixes their answers.
    """
    out = np.zeros((len(X), trees[0].counts.shape[1]))
    longest = max(len(tree.size) for tree in trees)
    nodes, parts = np.empty(longest, np.int32), np.empty(longest)
    X, cards = np.array(X, np.float64, order="C"), np.array(cards)
    for tree in trees:
        if not tree.size.flags.writeable:  # numba would compile again for arrays that are read-only
            tree = Tree(*map(np.array, tree))
        _descend(tree, X, cards, prior if tree.size[0] > 0 else 1.0, nodes, parts, out)
    return out / len(trees)


@inner
def branch_of(value: float, threshold: float, card: int) -> int:
    """The child that a value goes to, counted from 0, or -1 if it is missing."""
    if math.isnan(value):
        return -1
    if card == 0:
        return 1 if value > threshold else 0
    return int(value) if math.isnan(threshold) else 1 if value != threshold else 0


@kernel(_nrt=False, error_model="numpy")
def _descend(
    tree: Tree, X: np.ndarray, cards: np.ndarray, prior: float, nodes: np.ndarray, parts: np.ndarray, out: np.ndarray
) -> None:
    width = out.shape[1]
    for row in range(len(X)):
        nodes[0], parts[0], top = 0, 1.0, 1
        while top:
            top -= 1
            node, part, branch = nodes[top], parts[top], 0
            while tree.attribute[node] != LEAF:
                branch = branch_of(X[row, tree.attribute[node]], tree.threshold[node], cards[tree.attribute[node]])
                if branch < 0 or tree.size[tree.first_child[node] + branch] <= 0:
                    break
                node = tree.first_child[node] + branch
            if branch >= 0:
                for j in range(width):
                    out[row, j] += part * ((tree.counts[node, j] + prior) / (tree.size[node] + prior * width))
                continue
            for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
                if tree.share[child] > 0:
                    nodes[top], parts[top] = child, part * tree.share[child]
                    top += 1
