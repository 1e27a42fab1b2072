"""Growing and pruning a C4.5 tree, in steps that PART takes too."""

import math

import numpy as np

from runner.kernels import inner, kernel
from runner.learners.trees.c45_splits import Search, choose_test
from runner.learners.trees.growing import Data, NoRoom, Scratch, Store, deal, load
from runner.learners.trees.tree import EPSILON, LEAF, Tree, branch_of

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
def _send_down(data: Data, n_rows: int, scratch: Scratch, tree: Tree, node: int, store: Store, at: int) -> None:
    """Deal the rows at hand to a node's children. Those without a value go in proportion to those with one."""
    column, card = data.columns[tree.attribute[node]], data.cards[tree.attribute[node]]
    first, n_children, threshold, known = tree.first_child[node], tree.n_children[node], tree.threshold[node], 0.0
    for child in range(first, first + n_children):
        tree.share[child] = 0.0
    for i in range(n_rows):
        row = scratch.rows[i]
        branch = branch_of(column[row], threshold, card)
        if branch >= 0:
            known += scratch.weight_of[row]
            tree.share[first + branch] += scratch.weight_of[row]
    for child in range(first, first + n_children):
        share = tree.share[child] / known if known >= EPSILON else 1 / n_children
        tree.share[child] = share if share > EPSILON else 0.0
    deal(data, n_rows, scratch, tree, node, store, at)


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
    n_rows = load(store, node, scratch)
    attribute, threshold = choose_test(data, scratch, n_rows, tree.counts[node], search)
    if attribute == LEAF:
        return 0
    n_children = data.cards[attribute] if math.isnan(threshold) else 2
    if n_nodes + n_children > len(tree.size):
        raise NoRoom
    tree.attribute[node], tree.threshold[node], tree.n_children[node] = attribute, threshold, n_children
    _send_down(data, n_rows, scratch, tree, node, store, at)
    for child in range(n_nodes, n_nodes + n_children):
        count(data.labels, store, child, tree.counts[child])
    return n_children


@kernel(_nrt=False, error_model="numpy")
def grow(data: Data, search: Search, collapse: bool, tree: Tree, store: Store, scratch: Scratch) -> int:
    """Split the rows at the store's root until no test is allowed, and return the number of nodes.

    ``collapse`` then undoes each split whose subtree makes no fewer training errors than a leaf.
    """
    store.stack[0] = 0
    count(data.labels, store, store.stack[0], tree.counts[0])
    n_nodes = top = store.stack[0] + 1  # for a plain 1, numba would compile `split` twice
    while top:
        top -= 1
        node = store.stack[top]
        n_children = split(data, search, tree, store, scratch, node, n_nodes, store.start[node])
        for branch in range(n_children):
            store.stack[top + n_children - 1 - branch] = n_nodes + branch
        n_nodes, top = n_nodes + n_children, top + n_children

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


@inner
def _push_children(data: Data, tree: Tree, store: Store, scratch: Scratch, node: int, top: int) -> int:
    """Send a node's rows down, keeping its own. Put its children on the stack, and return the new top."""
    _send_down(data, load(store, node, scratch), scratch, tree, node, store, store.end[node])
    for branch in range(tree.n_children[node]):
        store.stack[top + tree.n_children[node] - 1 - branch] = tree.first_child[node] + branch
    return top + tree.n_children[node]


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

    A node is on the stack first as itself, and then as ``-1 - node`` until its children are done. A trial of its
    largest branch, with all its rows, uses the stack above it. ``counts`` is room for a leaf of that trial.
    """
    estimates, stack = tree.size, store.stack  # the sizes are not needed until the tree is finished
    stack[0] = 0
    top = stack[0] + 1
    while top:
        node = stack[top - 1] if stack[top - 1] >= 0 else -1 - stack[top - 1]
        first, n_children = tree.first_child[node], tree.n_children[node]
        if stack[top - 1] >= 0:
            count(data.labels, store, node, tree.counts[node])
            estimates[node] = pessimistic_errors(tree.counts[node], confidence, z)
            stack[top - 1] = -1 - node
            top = _push_children(data, tree, store, scratch, node, top) if n_children else top - 1
            continue

        as_leaf, as_tree, largest, largest_size = estimates[node], 0.0, first, 0.0
        for child in range(first, first + n_children):
            as_tree += estimates[child]
            size = size_and_errors(tree.counts[child])[0]
            if size > largest_size - EPSILON:
                largest, largest_size = child, size
        as_branch, trial = 0.0 if raising else math.inf, top + 1 if raising else top
        stack[top], store.start[largest], store.end[largest] = largest, store.start[node], store.end[node]
        while trial > top:
            trial -= 1
            below = stack[trial]
            if not tree.n_children[below]:
                count(data.labels, store, below, counts)
                as_branch += pessimistic_errors(counts, confidence, z)
            elif store.end[below] > store.start[below]:
                trial = _push_children(data, tree, store, scratch, below, trial)

        if as_leaf < as_tree + MARGIN and as_leaf < as_branch + MARGIN:
            tree.attribute[node], tree.n_children[node], top = LEAF, 0, top - 1
        elif as_branch < as_tree + MARGIN:
            tree.attribute[node], tree.threshold[node] = tree.attribute[largest], tree.threshold[largest]
            tree.first_child[node], tree.n_children[node] = tree.first_child[largest], tree.n_children[largest]
            stack[top - 1] = node
        else:
            estimates[node], top = as_tree, top - 1
