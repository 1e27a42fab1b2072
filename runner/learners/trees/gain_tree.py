"""Growing the unpruned tree of RandomTree, RandomForest and REPTree."""

import math
from typing import Any, NamedTuple

import numpy as np

from runner.filters.weka_sort import weka_sort
from runner.kernels import inner, kernel
from runner.learners.trees.gain_splits import (
    BELOW,
    MISSING,
    TOTAL,
    best_cut_of_bins,
    best_cut_of_rows,
    clear,
    impurity,
    size_of,
)
from runner.learners.trees.growing import NoRoom, Scratch, Store, add_row, count_by_rank, deal, load, push_children
from runner.learners.trees.ranks import Data, sort_distinct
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
    exact_sums: bool
    """If not, rounding depends on the order of equal values, and rows must be sorted as Weka sorts them."""
    places: np.ndarray
    """Attributes × rows: each row's place after one sort at the root. If empty, each attribute reorders each node."""


class Search(NamedTuple):
    """Room for the search at a node, and what it found over all nodes."""

    tables: np.ndarray
    """The moving cut, the attribute at hand, and the best attribute."""
    sizes: np.ndarray
    """Of the lines of the last two tables, without the rows that lack the value."""
    present: np.ndarray
    attributes: np.ndarray
    depths: np.ndarray
    path: np.ndarray
    """By depth, the nodes from the root to the one at hand."""
    constant_below: np.ndarray
    """For each attribute, the latest node below which it is known to be constant, or -1."""
    gains: np.ndarray
    """For each attribute: the nodes that test it, the sum of their gains, and the impurity that they remove."""


def new_search(data: Data, tree: Tree) -> Search:
    n_nodes, width = tree.counts.shape
    n_lines = BELOW + max(int(data.cards.max(initial=0)), 2) + 1
    return Search(
        tables=np.zeros((3, n_lines, width)),
        sizes=np.empty((2, n_lines)),
        present=np.empty(width, np.uint32),
        attributes=np.empty(len(data.cards), np.int64),
        depths=np.empty(n_nodes, np.int64),
        path=np.empty(n_nodes, np.int64),
        constant_below=np.empty(len(data.cards), np.int64),
        gains=np.zeros((len(data.cards), 3)),
    )


@inner
def _sort_rows(attribute: int, n_rows: int, data: Data, places: np.ndarray, scratch: Scratch) -> int:
    """Sort the rows at hand as Weka does, put their ranks in ``keys``, and return how many of them have a value."""
    ranks, rows, order, keys = data.ranks[attribute], scratch.rows, scratch.order, scratch.keys
    if len(places):
        for i in range(n_rows):
            keys[i] = place = places[attribute, rows[i]]
            scratch.seen[place] = i  # nothing is counted by rank in this tree, so it need not stay 0
        sort_distinct(keys, n_rows, scratch.bits, scratch.spare)
        for i in range(n_rows):
            order[i] = scratch.seen[keys[i]]
    for i in range(n_rows):
        keys[i] = ranks[rows[order[i]]]
    if not len(places):
        weka_sort(keys, order, n_rows)
    while n_rows and keys[n_rows - 1] == data.missing[attribute]:
        n_rows -= 1
    return n_rows


@inner
def _try_attribute(
    attribute: int,
    node: int,
    n_rows: int,
    data: Data,
    rules: Rules,
    counts: np.ndarray,
    scratch: Scratch,
    search: Search,
    present: np.ndarray,
) -> tuple[float, float]:
    """The gain and the threshold of an attribute's best split. Its table and known sizes are left in ``search``."""
    moving, table, sizes, order = search.tables[0], search.tables[1], search.sizes[0], scratch.order
    ranks, values, card = data.ranks[attribute], data.values[attribute], data.cards[attribute]
    threshold, end, first_missing = math.nan, BELOW + (card if card else 2), n_rows
    clear(table, end + 1, present)
    if card:
        for position in range(n_rows):
            i: Any = np.uint32(position) if rules.exact_sums else order[position]
            add_row(table, BELOW + ranks[scratch.rows[i]], scratch, i, 1.0)
        first_missing = 0 if size_of(table, end, data, present) > 0 else n_rows
        for line in range(BELOW, end):
            for j in present:
                table[TOTAL, j] += table[line, j]
    else:
        if rules.exact_sums:
            for j in present:
                table[TOTAL, j] = counts[node, j]
            n_keys = count_by_rank(data, attribute, n_rows, scratch)
            position = best_cut_of_bins(n_keys, data, scratch, present, MISSING, table)
        else:
            first_missing = _sort_rows(attribute, n_rows, data, rules.places, scratch)
            for position in range(first_missing):
                add_row(table, TOTAL, scratch, order[position], 1.0)
            for j in present:
                moving[TOTAL, j] = table[TOTAL, j]
            position = best_cut_of_rows(first_missing, order, data, scratch, present, MISSING, moving, table)
        if position < 0:
            search.constant_below[attribute] = node
            return 0.0, threshold
        low, high = values[scratch.keys[position]], values[scratch.keys[position + 1]]
        threshold = (low + high) / 2 if low < (low + high) / 2 <= high else high

    known = 0.0
    for line in range(BELOW, end):
        sizes[line] = size_of(table, line, data, present)
        known += sizes[line]
    sizes[TOTAL] = known
    for line in range(BELOW, end if card else 0):
        if sizes[line] == known:
            search.constant_below[attribute] = node
    if first_missing < n_rows:
        for position in range(first_missing, n_rows):
            if ranks[scratch.rows[order[position]]] == data.missing[attribute]:
                for line in range(end):
                    share = sizes[line] / known if known >= EPSILON else 1 / (end - BELOW)
                    add_row(table, line, scratch, order[position], share if line else 1.0)
    if len(data.labels) and not rules.exact_sums:  # Weka sums the classes over the completed branches
        for j in present:
            table[TOTAL, j] = 0.0
            for line in range(BELOW, end):
                table[TOTAL, j] += table[line, j]
    return impurity(table, TOTAL, BELOW, data, present) - impurity(table, BELOW, end, data, present), threshold


@inner
def _is_constant(attribute: int, node: int, search: Search) -> bool:
    above = search.constant_below[attribute]
    return above >= 0 and search.depths[above] < search.depths[node] and search.path[search.depths[above]] == above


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
        search.attributes[attribute], search.constant_below[attribute] = attribute, -1
    for j in range(width):
        counts[0, j], search.present[j] = 0.0, j
    for i in range(load(data, store, 0, scratch)):
        add_row(counts, 0, scratch, i, 1.0)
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

        present, n_rows = search.present[:n_present], load(data, store, node, scratch)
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
            if rules.exact_sums and _is_constant(attribute, node, search):
                continue
            gain, threshold = _try_attribute(attribute, node, n_rows, data, rules, counts, scratch, search, present)
            for i in range(n_rows if len(rules.places) else 0):
                scratch.order[i] = i
            if gain > best_gain or (gain == best_gain and attribute < best and not rules.first_drawn_wins):
                best, best_gain, best_threshold = attribute, gain, threshold
                n_children = data.cards[best] if data.cards[best] else 2
                for line in range(BELOW + n_children):
                    search.sizes[1, line] = search.sizes[0, line]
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
            tree.size[child] = size_of(counts, child, data, present)
            known = search.sizes[1, TOTAL]
            tree.share[child] = search.sizes[1, BELOW + branch] / known if known >= EPSILON else 1 / n_children
            search.depths[child] = search.depths[node] + 1
            n_large += tree.size[child] >= rules.min_leaf
            n_used += tree.share[child] > 0
        if n_used < 2 or (rules.needs_two_branches and n_large < 2):
            continue
        tree.attribute[node] = best
        tree.threshold[node] = np.nextafter(best_threshold, -math.inf)  # a midpoint goes right
        tree.first_child[node], tree.n_children[node] = n_nodes, n_children
        deal(data, n_rows, scratch, tree, node, store, store.start[node], False)
        n_nodes, top = n_nodes + n_children, push_children(tree, node, store.stack, top)
        search.path[search.depths[node]] = node
        if data.cards[best]:
            search.constant_below[best] = node
        search.gains[best, 0] += 1
        search.gains[best, 1] += best_gain
        search.gains[best, 2] += best_gain * size if nominal else best_gain
    return n_nodes
