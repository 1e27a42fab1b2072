"""Growing, pruning and applying a C4.5 tree.

Every walk keeps its own stack, so a tree may be as deep as its data makes it. A set of rows is a matrix of row numbers
with a weight for each entry of its first line; while growing, the further lines hold the same rows sorted by each
numeric attribute, so that nothing is sorted twice.
"""

from typing import NamedTuple

import numpy as np

from runner.kernels import kernel
from runner.learners.trees.c45_splits import EPSILON, choose_split

LEAF = -1


class Tree(NamedTuple):
    """An entry per node. The root is first, and a node's children are neighbours and come after it."""

    attribute: np.ndarray
    """The attribute tested, or `LEAF`."""
    threshold: np.ndarray
    """Values up to this go to the first child; NaN for a nominal test, which has a child per declared value."""
    first_child: np.ndarray
    n_children: np.ndarray
    counts: np.ndarray
    """Nodes × classes: the weight of the training rows that arrive."""


@kernel
def _branch(value: float, threshold: float) -> int:
    """The child that a value goes to, or -1 if it is missing."""
    if np.isnan(value):
        return -1
    return int(value) if np.isnan(threshold) else int(value > threshold)


@kernel
def _deal(
    column: np.ndarray, threshold: float, n_children: int, orders: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each child's rows and weights. A row without a value goes to all children, in proportion to their sizes."""
    n_lines, n_rows = orders.shape
    shares = np.zeros(n_children)
    starts = np.zeros(n_children + 1, np.int64)
    known, n_missing = 0.0, 0
    for i in range(n_rows):
        child = _branch(column[orders[0, i]], threshold)
        if child < 0:
            n_missing += 1
        else:
            known += weights[i]
            shares[child] += weights[i]
            starts[child + 1] += 1
    for child in range(n_children):
        shares[child] = shares[child] / known if known >= EPSILON else 1 / n_children
        starts[child + 1] += starts[child] + (n_missing if shares[child] > EPSILON else 0)

    dealt = np.empty((n_lines, starts[n_children]), np.int32)
    dealt_weights = np.empty(starts[n_children])
    for line in range(n_lines):
        cursors = starts.copy()
        for i in range(n_rows):
            row = orders[line, i]
            child = _branch(column[row], threshold)
            if child >= 0:
                dealt[line, cursors[child]] = row
                if line == 0:
                    dealt_weights[cursors[child]] = weights[i]
                cursors[child] += 1
                continue
            for child in range(n_children):
                if shares[child] > EPSILON:
                    dealt[line, cursors[child]] = row
                    if line == 0:
                        dealt_weights[cursors[child]] = weights[i] * shares[child]
                    cursors[child] += 1
    # Copies, so that a small child that waits on a stack does not keep its large sibling's rows alive.
    return [
        (dealt[:, starts[child] : starts[child + 1]].copy(), dealt_weights[starts[child] : starts[child + 1]].copy())
        for child in range(n_children)
    ]


@kernel
def _count(y: np.ndarray, orders: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    counts[:] = 0.0
    for i in range(len(weights)):
        counts[y[orders[0, i]]] += weights[i]


@kernel
def _size_and_errors(counts: np.ndarray) -> tuple[float, float]:
    """A node's size, and how much of it a leaf there would get wrong."""
    size = largest = 0.0
    for count in counts:
        size += count
        largest = max(largest, count)
    return size, size - largest


@kernel
def _threshold(column: np.ndarray, by_value: np.ndarray, midpoint: float) -> float:
    """The greatest value in the whole training set that does not exceed the midpoint."""
    low, high = 0, len(by_value)
    while high - low > 1:
        middle = (low + high) // 2
        if column[by_value[middle]] <= midpoint:
            low = middle
        else:
            high = middle
    return column[by_value[low]]


@kernel
def grow(
    columns: np.ndarray,
    cards: np.ndarray,
    averaged: np.ndarray,
    y: np.ndarray,
    all_orders: np.ndarray,
    all_weights: np.ndarray,
    min_leaf: float,
    terms: np.ndarray,
    table: np.ndarray,
) -> Tree:
    """Split until no test is allowed; then undo each split whose subtree makes no fewer training errors than a leaf."""
    n_classes = table.shape[1] - 1
    weight_of = np.empty(len(y))
    n_nodes = 1
    visited = [(0, LEAF, np.nan, 0, 0, np.empty(n_classes)) for _ in range(0)]
    stack = [(0, all_orders, all_weights)]
    while stack:
        node, orders, weights = stack.pop()
        counts = np.empty(n_classes)
        _count(y, orders, weights, counts)
        size, errors = _size_and_errors(counts)
        attribute, threshold, n_children = LEAF, np.nan, 0
        if size > 2 * min_leaf - EPSILON and errors >= EPSILON:
            for i in range(len(weights)):
                weight_of[orders[0, i]] = weights[i]
            attribute, midpoint = choose_split(
                columns, cards, averaged, y, orders, weight_of, size, min_leaf, terms, table
            )
            if attribute != LEAF:
                n_children = cards[attribute]
                if n_children == 0:
                    line = 1
                    for earlier in range(attribute):
                        line += cards[earlier] == 0
                    n_children, threshold = 2, _threshold(columns[attribute], all_orders[line], midpoint)
                parts = _deal(columns[attribute], threshold, n_children, orders, weights)
                for child in range(n_children):
                    stack.append((n_nodes + child, parts[child][0], parts[child][1]))
        visited.append((node, attribute, threshold, n_nodes, n_children, counts))
        n_nodes += n_children

    # The tree is put together last: numba drops stores made through a named tuple that the same function built.
    attributes, thresholds, all_counts = np.empty(n_nodes, np.int64), np.empty(n_nodes), np.empty((n_nodes, n_classes))
    first_child, child_counts = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    subtree_errors = np.empty(n_nodes)
    while visited:
        node, attribute, threshold, first, n_children, counts = visited.pop()
        errors = _size_and_errors(counts)[1]
        subtree_errors[node] = 0.0 if n_children else errors
        for child in range(first, first + n_children):
            subtree_errors[node] += subtree_errors[child]
        if subtree_errors[node] >= errors - 1e-3:
            attribute, n_children = LEAF, 0
        attributes[node], thresholds[node] = attribute, threshold
        first_child[node], child_counts[node] = first, n_children
        for label in range(n_classes):
            all_counts[node, label] = counts[label]
    return Tree(attributes, thresholds, first_child, child_counts, all_counts)


@kernel
def _wilson_errors(size: float, errors: float, z: float) -> float:
    if errors + 0.5 >= size:
        return max(size, errors)
    rate = (errors + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
    return size * (rate + z * z / (2 * size) + spread) / (1 + z * z / size)


@kernel
def pessimistic_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors; ``z`` is the normal quantile of 1 - confidence."""
    size, errors = _size_and_errors(counts)
    if size < EPSILON:
        return 0.0
    if errors >= 1:
        return _wilson_errors(size, errors, z)
    at_none = size * (1 - confidence ** (1 / size))
    return at_none + errors * (_wilson_errors(size, 1.0, z) - at_none)


@kernel
def _errors_below(
    tree: Tree, top: int, columns: np.ndarray, y: np.ndarray, rows: tuple, confidence: float, z: float
) -> float:
    """The pessimistic errors of the subtree at ``top``, were these its training rows."""
    counts = np.empty(tree.counts.shape[1])
    errors = 0.0
    stack = [(top, rows)]
    while stack:
        node, (orders, weights) = stack.pop()
        if tree.attribute[node] == LEAF:
            _count(y, orders, weights, counts)
            errors += pessimistic_errors(counts, confidence, z)
        elif len(weights):
            parts = _deal(columns[tree.attribute[node]], tree.threshold[node], tree.n_children[node], orders, weights)
            for child in range(len(parts)):
                stack.append((tree.first_child[node] + child, parts[child]))
    return errors


@kernel
def prune(
    tree: Tree, columns: np.ndarray, y: np.ndarray, all_rows: tuple, confidence: float, z: float, raising: bool
) -> None:
    """Bottom up, replace a subtree by a leaf or by its largest branch where that has no more pessimistic errors."""
    estimates = np.empty(len(tree.attribute))
    stack = [(0, all_rows, False)]
    while stack:
        node, rows, children_done = stack.pop()
        attribute, first, n_children = tree.attribute[node], tree.first_child[node], tree.n_children[node]
        if not children_done:
            _count(y, rows[0], rows[1], tree.counts[node])
            estimates[node] = pessimistic_errors(tree.counts[node], confidence, z)
            if attribute != LEAF:
                stack.append((node, rows, True))
                parts = _deal(columns[attribute], tree.threshold[node], n_children, rows[0], rows[1])
                for child in range(n_children):
                    stack.append((first + child, parts[child], False))
            continue

        as_leaf, as_tree = estimates[node], 0.0
        largest, largest_size = first, 0.0
        for child in range(first, first + n_children):
            as_tree += estimates[child]
            size = _size_and_errors(tree.counts[child])[0]
            if size > largest_size - EPSILON:
                largest, largest_size = child, size
        as_branch = _errors_below(tree, largest, columns, y, rows, confidence, z) if raising else np.inf
        if as_leaf < min(as_tree, as_branch) + 0.1 + EPSILON:
            tree.attribute[node], tree.n_children[node] = LEAF, 0
        elif as_branch < as_tree + 0.1 + EPSILON:
            tree.attribute[node], tree.threshold[node] = tree.attribute[largest], tree.threshold[largest]
            tree.first_child[node], tree.n_children[node] = tree.first_child[largest], tree.n_children[largest]
            stack.append((node, rows, False))
        else:
            estimates[node] = as_tree


@kernel
def classify(tree: Tree, sizes: np.ndarray, X: np.ndarray, prior: float, out: np.ndarray) -> None:
    """Add each row's class probabilities to ``out``, with ``prior`` added to every count of a leaf.

    A row without the tested value follows every branch, by size. An empty branch answers as its parent would.
    """
    n_classes = out.shape[1]
    stack = [(0, 1.0) for _ in range(0)]
    for row in range(len(X)):
        stack.append((0, 1.0))
        while stack:
            node, share = stack.pop()
            if tree.attribute[node] != LEAF:
                first = tree.first_child[node]
                branch = _branch(X[row, tree.attribute[node]], tree.threshold[node])
                if branch < 0:
                    for child in range(first, first + tree.n_children[node]):
                        if sizes[child] >= EPSILON:
                            stack.append((child, share * (sizes[child] / sizes[node])))
                    continue
                if sizes[first + branch] >= EPSILON:
                    stack.append((first + branch, share))
                    continue
            for label in range(n_classes):
                out[row, label] += share * ((tree.counts[node, label] + prior) / (sizes[node] + prior * n_classes))
