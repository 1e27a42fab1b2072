"""What all growing trees do with rows: keep them by node, count them by an attribute, and deal them to children.

The kernels allocate nothing, which makes them quick to compile and to run, and keep their own stacks, so that a tree
may be as deep as its data makes it.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from runner.kernels import inner
from runner.learners.trees.ranks import Data, sort_distinct, x_log_x
from runner.learners.trees.tree import EPSILON, SQUARES, SUM, WEIGHT, Tree, branch_of, empty_tree

SIZE, SCORE = -2, -1
"""The last lines of `Scratch.sums`."""
_Result = TypeVar("_Result")


class Store(NamedTuple):
    """The rows of the nodes that wait. Those of a node are ``rows[start[node]:end[node]]``."""

    rows: np.ndarray
    weights: np.ndarray
    start: np.ndarray
    end: np.ndarray
    stack: np.ndarray


class Scratch(NamedTuple):
    """The rows of the node at hand, and room to work on them."""

    rows: np.ndarray
    weights: np.ndarray
    labels: np.ndarray
    targets: np.ndarray
    order: np.ndarray
    """Positions in the arrays above."""
    keys: np.ndarray
    """Ranks, in rising order."""
    bins: np.ndarray
    """A line of counts for each rank. Like ``seen`` and ``bits``, it is all zeros between attributes."""
    seen: np.ndarray
    bits: np.ndarray
    spare: np.ndarray
    sums: np.ndarray
    """For `add_up_bins`."""


class NoRoom(Exception):
    """The tree or the store is too small."""


def new_scratch(data: Data, width: int) -> Scratch:
    n_rows = data.ranks.shape[1]
    n_ranks = n_rows + int(data.cards.max(initial=0)) + 64
    return Scratch(
        rows=np.empty(n_rows, np.uint32),
        weights=np.empty(n_rows),
        labels=np.empty_like(data.labels),
        targets=np.empty_like(data.targets),
        order=np.empty(n_rows, np.uint32),
        keys=np.empty(n_ranks, np.uint32),
        bins=np.zeros((n_ranks, width)),
        seen=np.zeros(n_ranks, np.uint32),
        bits=np.zeros((2, n_ranks // 64 + 1), np.uint64),
        spare=np.empty(64, np.uint32),
        sums=np.empty((width + 2, n_ranks)),
    )


def with_room(data: Data, width: int, job: Callable[[Tree, Store, Scratch], _Result]) -> _Result:
    """Do a job in arrays that are nearly always large enough; if they are not, start again with larger ones."""
    n_rows = data.ranks.shape[1]
    n_nodes, n_stored = 2 * n_rows + int(data.cards.max(initial=0)) + 256, 32 * n_rows
    while True:
        store = Store(np.empty(n_stored, np.uint32), np.empty(n_stored), *np.empty((3, n_nodes), np.int64))
        try:
            return job(empty_tree(n_nodes, width), store, new_scratch(data, width))
        except NoRoom:
            n_nodes, n_stored = 3 * n_nodes, 3 * n_stored


def put_at_root(store: Store, rows: np.ndarray, weights: np.ndarray) -> None:
    store.rows[: len(rows)], store.weights[: len(rows)] = rows, weights
    store.start[0], store.end[0] = 0, len(rows)


@inner
def load(data: Data, store: Store, node: int, scratch: Scratch) -> int:
    """Make a node the one at hand, and return its number of rows."""
    rows, weights = store.rows[store.start[node] : store.end[node]], store.weights[store.start[node] :]
    for i in range(len(rows)):
        scratch.rows[i], scratch.weights[i], scratch.order[i] = rows[i], weights[i], i
        if len(data.labels):
            scratch.labels[i] = data.labels[rows[i]]
        else:
            scratch.targets[i] = data.targets[rows[i]]
    return len(rows)


@inner
def add_row(table: np.ndarray, line: int, scratch: Scratch, i: int, share: float) -> None:
    """Add a share of a row at hand to a line of counts."""
    weight = scratch.weights[i]
    if len(scratch.labels):
        table[line, scratch.labels[i]] += share * weight
    else:
        y = scratch.targets[i]
        table[line, WEIGHT] += share * weight
        table[line, SUM] += share * y * weight
        table[line, SQUARES] += share * y * y * weight


@inner
def count_by_rank(data: Data, attribute: int, n_rows: int, scratch: Scratch) -> int:
    """Add the rows at hand to the bins, put the ranks that occur in ``keys``, and return their number."""
    ranks, keys, seen, n_keys = data.ranks[attribute], scratch.keys, scratch.seen, 0
    if data.missing[attribute] < 3 * n_rows:  # most ranks occur, so look at all
        for i in range(n_rows):
            rank = ranks[scratch.rows[i]]
            seen[rank] = 1
            add_row(scratch.bins, rank, scratch, i, 1.0)
        for key in range(data.missing[attribute] + 1):
            keys[np.uint64(n_keys)] = key
            n_keys, seen[key] = n_keys + seen[key], 0
        return n_keys
    for i in range(n_rows):
        keys[np.uint64(n_keys)] = rank = ranks[scratch.rows[i]]
        n_keys, seen[rank] = n_keys + 1 - seen[rank], 1
        add_row(scratch.bins, rank, scratch, i, 1.0)
    for i in range(n_keys):
        seen[keys[i]] = 0
    sort_distinct(keys, n_keys, scratch.bits, scratch.spare)
    return n_keys


@inner
def add_up_bins(
    n_keys: int,
    scratch: Scratch,
    totals: np.ndarray,
    present: np.ndarray,
    terms: np.ndarray,
    in_table: bool,
    running: bool,
) -> None:
    """Empty the bins into ``sums``: for each key, the counts up to it or, unless ``running``, its own.

    For a nominal class, `SIZE` gets their total, and `SCORE` minus the entropy, times the size, that is left when they
    are set against the rest of ``totals``. ``in_table`` says that all counts are whole numbers which ``terms`` holds.
    """
    keys, bins, sizes, scores, size = scratch.keys, scratch.bins, scratch.sums[SIZE], scratch.sums[SCORE], 0.0
    for i in range(n_keys):
        sizes[i] = scores[i] = 0.0
    for j in present:
        sums, count, total = scratch.sums[j], 0.0, totals[j]
        size += total
        for i in range(n_keys):
            sums[i] = count = bins[keys[i], j] + (count if running else 0.0)
            bins[keys[i], j] = 0.0
            if len(scratch.labels):
                sizes[i] += count
                scores[i] += terms_of_two(count, total, terms, in_table)
    for i in range(n_keys if len(scratch.labels) else 0):
        scores[i] -= terms_of_two(sizes[i], size, terms, in_table)


@inner
def terms_of_two(part: float, total: float, terms: np.ndarray, in_table: bool) -> float:
    """The sum of x·ln(x) over a part and the rest."""
    if in_table:
        return terms[np.uint64(np.int64(part))] + terms[np.uint64(np.int64(total) - np.int64(part))]
    return x_log_x(part, terms, EPSILON) + x_log_x(total - part, terms, EPSILON)


@inner
def deal(
    data: Data, n_rows: int, scratch: Scratch, tree: Tree, node: int, store: Store, at: int, new_shares: bool
) -> None:
    """Store the children's rows from position ``at``, the first child's last.

    A row without a value goes to all by their shares, which with ``new_shares`` are those of the other rows at hand.
    """
    attribute, first, n_children = tree.attribute[node], tree.first_child[node], tree.n_children[node]
    ranks, values, card = data.ranks[attribute], data.values[attribute], data.cards[attribute]
    starts, ends, shares, branches = store.start[first:], store.end[first:], tree.share[first:], scratch.keys
    for branch in range(n_children):
        ends[branch] = 0
    threshold, n_missing, n_second = tree.threshold[node], 0, 0
    for i in range(n_rows):
        branch = branch_of(values[ranks[scratch.rows[i]]], threshold, card)
        branches[i] = branch if branch >= 0 else n_children
        if branch < 0:
            n_missing += 1
        elif n_children == 2:
            n_second += branch
        else:
            ends[np.uint64(branch)] += 1
    if n_children == 2:
        ends[0], ends[1] = n_rows - n_missing - n_second, n_second
    if n_missing and new_shares:
        known = 0.0
        for branch in range(n_children):
            shares[branch] = 0.0
        for i in range(n_rows):
            if branches[i] < n_children:
                known += scratch.weights[i]
                shares[branches[i]] += scratch.weights[i]
        for branch in range(n_children):
            share = shares[branch] / known if known >= EPSILON else 1 / n_children
            shares[branch] = share if share > EPSILON else 0.0
    for branch in range(n_children - 1, -1, -1):
        count = ends[branch] + (n_missing if shares[branch] > 0 else 0)
        starts[branch] = ends[branch] = at
        at += count
    if at > len(store.rows):
        raise NoRoom
    if n_children == 2 and not n_missing:  # the usual case, with the two ends in registers
        first_end, second_end = ends[0], ends[1]
        for position in range(n_rows):
            i = scratch.order[position]
            second = np.int64(branches[i])
            _put(store, first_end + second * (second_end - first_end), scratch.rows[i], scratch.weights[i])
            first_end, second_end = first_end + 1 - second, second_end + second
        ends[0], ends[1] = first_end, second_end
        return
    for position in range(n_rows):
        i = scratch.order[position]
        if branches[i] < n_children:
            ends[branches[i]] = _put(store, ends[branches[i]], scratch.rows[i], scratch.weights[i])
            continue
        for branch in range(n_children):
            if shares[branch] > 0:
                ends[branch] = _put(store, ends[branch], scratch.rows[i], scratch.weights[i] * shares[branch])


@inner
def _put(store: Store, at: int, row: int, weight: float) -> int:
    """Store a row, and return the next position."""
    store.rows[np.uint64(at)], store.weights[np.uint64(at)] = row, weight
    return at + 1


@inner
def push_children(tree: Tree, node: int, stack: np.ndarray, top: int) -> int:
    """Put a node's children on a stack, the first on top, and return its new height."""
    for branch in range(tree.n_children[node]):
        stack[top + tree.n_children[node] - 1 - branch] = tree.first_child[node] + branch
    return top + tree.n_children[node]
