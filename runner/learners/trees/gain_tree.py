"""Growing the unpruned tree of RandomTree, RandomForest and REPTree."""

import math
from typing import NamedTuple

import numpy as np

from runner.kernels import inner, kernel
from runner.learners.trees.gain_splits import ABOVE, BELOW, MISSING, TOTAL, add_row, best_cut, clear, impurity, size_of
from runner.learners.trees.growing import (
    Data,
    NoRoom,
    Scratch,
    Store,
    count_known,
    deal,
    load,
    sort_as_weka,
    sort_by_rank,
)
from runner.learners.trees.tree import EPSILON, LEAF, SQUARES, SUM, WEIGHT, Tree
from runner.resampling.java_random import next_int


class Rules(NamedTuple):
    """How a tree grows."""

    n_drawn: int
    """The attributes drawn at a node; 0 tries all in order."""
    min_leaf: float
    needs_two_branches: bool
    """Whether the best split is given up unless two of its branches have the size ``min_leaf``."""
    min_variance: float
    """As a share of the variance at the root."""
    max_depth: int
    """-1 for no limit."""
    first_drawn_wins: bool
    """Of attributes with equal gains; otherwise the first declared does."""
    sorts_in_place: bool
    """Whether each numeric attribute reorders the rows by Weka's sort. Otherwise ranks sort them, which is faster."""


class Search(NamedTuple):
    """Room for the search at a node, and what it found over all nodes."""

    tables: np.ndarray
    """The moving cut, the attribute at hand, and the best attribute."""
    shares: np.ndarray
    """Of the branches of the attribute at hand, and of the best."""
    present: np.ndarray
    attributes: np.ndarray
    depths: np.ndarray
    gains: np.ndarray
    """For each attribute: the nodes that test it, the sum of their gains, and the impurity that they remove."""


def new_search(data: Data, tree: Tree) -> Search:
    n_nodes, width = tree.counts.shape
    n_lines = BELOW + max(int(data.cards.max(initial=0)), 2) + 1
    return Search(
        tables=np.zeros((3, n_lines, width)),
        shares=np.empty((2, n_lines)),
        present=np.empty(width, np.uint32),
        attributes=np.empty(len(data.cards), np.int64),
        depths=np.empty(n_nodes, np.int64),
        gains=np.zeros((len(data.cards), 3)),
    )


@inner
def _try_attribute(
    attribute: int, n_rows: int, data: Data, scratch: Scratch, search: Search, present: np.ndarray, in_place: bool
) -> tuple[float, float]:
    """The gain and the threshold of an attribute's best split. Its table and shares are left in ``search``."""
    moving, table, shares = search.tables[0], search.tables[1], search.shares[0]
    column, card, order, weight_of = data.columns[attribute], data.cards[attribute], scratch.rows, scratch.weight_of
    threshold, end = math.nan, BELOW + (card if card else 2)
    clear(table, end + 1, present)
    if card:
        codes, n_missing = data.ranks[attribute], 0
        for i in range(n_rows):
            add_row(table, BELOW + codes[order[i]], data, order[i], weight_of[order[i]], 1.0)
            n_missing += codes[order[i]] == card
        first_missing = 0 if n_missing else n_rows
        for line in range(BELOW, end):
            for j in present:
                table[TOTAL, j] += table[line, j]
    else:
        if in_place:
            sort_as_weka(column, order, n_rows, scratch.keys)
        elif sort_by_rank(data.ranks[attribute], n_rows, scratch):
            order = scratch.order
        else:
            return 0.0, threshold
        first_missing = count_known(column, order, n_rows)
        clear(moving, MISSING, present)
        for i in range(first_missing):
            add_row(moving, ABOVE, data, order[i], weight_of[order[i]], 1.0)
        for j in present:
            table[TOTAL, j] = moving[ABOVE, j]
        position = best_cut(column, order, first_missing, weight_of, data, present, False, moving, table)
        if position < 0:
            return 0.0, threshold
        low, high = column[order[position]], column[order[position + 1]]
        middle = (low + high) / 2
        threshold = np.nextafter(middle if low < middle <= high else high, -math.inf)  # the midpoint itself goes right

    known = 0.0
    for line in range(BELOW, end):
        shares[line] = size_of(table, line, data, present)
        known += shares[line]
    for line in range(BELOW, end):
        shares[line] = shares[line] / known if known >= EPSILON else 1 / (end - BELOW)
    for i in range(first_missing, n_rows):
        if math.isnan(column[order[i]]):
            for line in range(end):
                add_row(table, line, data, order[i], weight_of[order[i]], shares[line] if line else 1.0)
    if len(data.labels):  # Weka sums the classes over the completed branches
        for j in present:
            table[TOTAL, j] = 0.0
            for line in range(BELOW, end):
                table[TOTAL, j] += table[line, j]
    return impurity(table, TOTAL, BELOW, data, present) - impurity(table, BELOW, end, data, present), threshold


@inner
def _variance(counts: np.ndarray, node: int) -> float:
    return (counts[node, SQUARES] - counts[node, SUM] * counts[node, SUM] / counts[node, WEIGHT]) / counts[node, WEIGHT]


@kernel(_nrt=False, error_model="numpy")
def grow(
    data: Data, rules: Rules, random: np.ndarray, tree: Tree, store: Store, scratch: Scratch, search: Search
) -> int:
    """Grow a tree, depth first, on the rows at the store's root, and return its number of nodes."""
    counts, width, n_attributes = tree.counts, tree.counts.shape[1], len(data.cards)
    table, best_table, nominal = search.tables[1], search.tables[2], len(data.labels) > 0
    for attribute in range(n_attributes):
        search.attributes[attribute] = attribute
    for j in range(width):
        counts[0, j], search.present[j] = 0.0, j
    for i in range(store.end[0]):
        add_row(counts, 0, data, store.rows[i], store.weights[i], 1.0)
    tree.size[0], tree.share[0] = size_of(counts, 0, data, search.present), 1.0
    min_variance = 0.0 if nominal else rules.min_variance * _variance(counts, 0)
    store.stack[0] = search.depths[0] = 0
    n_nodes = top = 1
    while top:
        top -= 1
        node = store.stack[top]
        tree.attribute[node], tree.threshold[node], tree.first_child[node], tree.n_children[node] = LEAF, 0.0, 0, 0
        if store.end[node] == store.start[node]:
            tree.size[node] = 0.0
        size, n_present, largest = tree.size[node], 0, 0.0
        for j in range(width):
            search.present[n_present] = j
            n_present += counts[node, j] != 0 or not nominal
            largest = counts[node, j] if counts[node, j] > largest else largest
        pure = size - largest < EPSILON if nominal else _variance(counts, node) < min_variance
        if size <= 0 or size < 2 * rules.min_leaf or pure or search.depths[node] == rules.max_depth:
            continue

        present, n_rows = search.present[:n_present], load(store, node, scratch)
        best, best_gain, best_threshold, n_children = LEAF, EPSILON, 0.0, 0
        for n_tried in range(n_attributes):
            attribute = n_tried
            if rules.n_drawn:
                if n_tried >= rules.n_drawn and best != LEAF:
                    break
                last = n_attributes - 1 - n_tried
                position = next_int(random, last + 1)
                attribute = search.attributes[position]
                search.attributes[position], search.attributes[last] = search.attributes[last], attribute
            gain, threshold = _try_attribute(attribute, n_rows, data, scratch, search, present, rules.sorts_in_place)
            if gain > best_gain or (gain == best_gain and attribute < best and not rules.first_drawn_wins):
                best, best_gain, best_threshold = attribute, gain, threshold
                n_children = data.cards[best] if data.cards[best] else 2
                for line in range(BELOW, BELOW + n_children):
                    search.shares[1, line] = search.shares[0, line]
                    for j in present:
                        best_table[line, j] = table[line, j]

        if n_nodes + n_children > len(tree.size):
            raise NoRoom
        n_large = n_used = 0
        for branch in range(n_children):
            child = n_nodes + branch
            for j in range(width):
                counts[child, j] = 0.0
            for j in present:
                counts[child, j] = best_table[BELOW + branch, j]
            tree.size[child], tree.share[child] = (
                size_of(counts, child, data, present),
                search.shares[1, BELOW + branch],
            )
            search.depths[child] = search.depths[node] + 1
            store.stack[top + n_children - 1 - branch] = child
            n_large += tree.size[child] >= rules.min_leaf
            n_used += tree.share[child] > 0
        if n_used < 2 or (rules.needs_two_branches and n_large < 2):
            continue
        tree.attribute[node], tree.threshold[node] = best, best_threshold
        tree.first_child[node], tree.n_children[node] = n_nodes, n_children
        deal(data, n_rows, scratch, tree, node, store, store.start[node])
        n_nodes, top = n_nodes + n_children, top + n_children
        search.gains[best, 0] += 1
        search.gains[best, 1] += best_gain
        search.gains[best, 2] += best_gain * size if nominal else best_gain
    return n_nodes
