"""Growing and pruning a C4.5 tree, in steps that PART takes too."""

import math

import numpy as np

from runner.kernels import inner, kernel
from runner.learners.trees.c45_splits import Search, choose_test
from runner.learners.trees.growing import NoRoom, Scratch, Store, deal, load, push_children
from runner.learners.trees.ranks import Data
from runner.learners.trees.tree import EPSILON, LEAF, Tree

MARGIN = 0.1 + EPSILON
"""The simpler of two trees is kept unless it has this many more pessimistic errors."""


@inner
def count(labels: np.ndarray, store: Store, node: int, counts: np.ndarray) -> None:
    """Count the classes of a node's stored rows."""
    for label in range(len(counts)):
        counts[label] = 0.0
    for i in range(store.start[node], store.end[node]):
        counts[labels[store.rows[i]]] += store.weights[i]


@inner
def size_and_errors(counts: np.ndarray) -> tuple[float, float]:
    """A node's size, and how much of it a leaf there would get wrong."""
    size = largest = 0.0
    for label in range(len(counts)):
        size += counts[label]
        largest = counts[label] if counts[label] > largest else largest
    return size, size - largest


@inner
def split(
    data: Data, search: Search, tree: Tree, store: Store, scratch: Scratch, node: int, n_nodes: int, at: int
) -> int:
    """Give a counted node its best test, if it has any, and return its number of children.

    They are numbered from ``n_nodes``, are counted, and have their rows stored from position ``at``.
    """
    tree.attribute[node], tree.threshold[node], tree.first_child[node], tree.n_children[node] = LEAF, 0.0, n_nodes, 0
    size, errors = size_and_errors(tree.counts[node])
    if size <= 2 * search.min_leaf - EPSILON or errors < EPSILON:
        return 0
    n_rows = load(data, store, node, scratch)
    attribute, threshold = choose_test(data, scratch, n_rows, tree.counts[node], search)
    if attribute == LEAF:
        return 0
    n_children = data.cards[attribute] if math.isnan(threshold) else 2
    if n_nodes + n_children > len(tree.size):
        raise NoRoom
    tree.attribute[node], tree.threshold[node], tree.n_children[node] = attribute, threshold, n_children
    deal(data, n_rows, scratch, tree, node, store, at, True)
    for child in range(n_nodes, n_nodes + n_children):
        count(data.labels, store, child, tree.counts[child])
    return n_children


@kernel(_nrt=False, error_model="numpy")
def grow(data: Data, search: Search, collapse: bool, tree: Tree, store: Store, scratch: Scratch) -> int:
    """Split the rows at the store's root until no test is allowed, and return the number of nodes.

    ``collapse`` then undoes each split whose subtree makes no fewer training errors than a leaf.
    """
    count(data.labels, store, 0, tree.counts[0])
    store.stack[0], n_nodes, top = 0, 1, 1
    while top:
        node = store.stack[top - 1]
        n_nodes += split(data, search, tree, store, scratch, node, n_nodes, store.start[node])
        top = push_children(tree, node, store.stack, top - 1)

    errors_below = tree.share  # the shares are not needed until the tree is finished
    for node in range(n_nodes - 1 if collapse else -1, -1, -1):
        errors = size_and_errors(tree.counts[node])[1]
        errors_below[node] = 0.0 if tree.n_children[node] else errors
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            errors_below[node] += errors_below[child]
        if errors_below[node] >= errors - 1e-3:
            tree.attribute[node], tree.n_children[node] = LEAF, 0
    return n_nodes


@kernel(_nrt=False, error_model="numpy")
def pessimistic_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors; ``z`` is the normal quantile of 1 - confidence."""
    size, errors = size_and_errors(counts)
    if size < EPSILON:
        return 0.0
    whole = errors if errors > 1 else 1.0
    rate = (whole + 0.5) / size
    if rate >= 1:
        wilson = size if size > whole else whole
    else:
        spread = z * math.sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
        wilson = size * (rate + z * z / (2 * size) + spread) / (1 + z * z / size)
    if errors >= 1:
        return wilson
    at_none = size * (1 - confidence ** (1 / size))
    return at_none + errors * (wilson - at_none)


@kernel(_nrt=False, error_model="numpy")
def prune(
    data: Data,
    confidence: float,
    z: float,
    raising: bool,
    tree: Tree,
    store: Store,
    scratch: Scratch,
    counts: np.ndarray,
) -> None:
    """Bottom up, replace a subtree by a leaf or by its largest branch where that has no more pessimistic errors.

    A node waits on the stack as ``-1 - node`` until its children are done. Then its largest branch is tried with all
    its rows, on the stack above it. ``counts`` is room for a leaf of that trial.
    """
    estimates, stack = tree.size, store.stack  # the sizes are not needed until the tree is finished
    stack[0], top = 0, 1
    in_trial, largest, as_tree, as_branch = False, 0, 0.0, 0.0
    while top:
        node = stack[top - 1]
        if node >= 0:
            is_leaf = tree.n_children[node] == 0
            if is_leaf or not in_trial:
                line = counts if in_trial else tree.counts[node]
                count(data.labels, store, node, line)
                estimates[node] = pessimistic_errors(line, confidence, z)
                as_branch += estimates[node]
            stack[top - 1] = -1 - node
            top -= in_trial or is_leaf
            if not is_leaf:
                deal(data, load(data, store, node, scratch), scratch, tree, node, store, store.end[node], True)
                top = push_children(tree, node, stack, top)
            continue

        node = -1 - node
        if not in_trial:
            as_tree, as_branch, largest_size = 0.0, math.inf, 0.0
            for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
                as_tree += estimates[child]
                size = size_and_errors(tree.counts[child])[0]
                if size > largest_size - EPSILON:
                    largest, largest_size = child, size
            if raising:
                store.start[largest], store.end[largest] = store.start[node], store.end[node]
                stack[top], as_branch, in_trial, top = largest, 0.0, True, top + 1
                continue
        in_trial = False
        if estimates[node] < as_tree + MARGIN and estimates[node] < as_branch + MARGIN:
            tree.attribute[node], tree.n_children[node], top = LEAF, 0, top - 1
        elif as_branch < as_tree + MARGIN:
            tree.attribute[node], tree.threshold[node] = tree.attribute[largest], tree.threshold[largest]
            tree.first_child[node], tree.n_children[node] = tree.first_child[largest], tree.n_children[largest]
            stack[top - 1] = node
        else:
            estimates[node], top = as_tree, top - 1
