"""What all growing trees do with rows: keep them by node, sort them by an attribute, and deal them to children.

The kernels allocate nothing, which makes them quick to compile and to run, and keep their own stacks, so that a tree
may be as deep as its data makes it.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from runner.datasets.table import Table
from runner.filters.weka_sort import LARGEST, weka_sort
from runner.kernels import inner, kernel
from runner.learners.trees.tree import Tree, branch_of, empty_tree

LN2 = math.log(2)
_TABULATED = 0x3FFF
_Result = TypeVar("_Result")


class Data(NamedTuple):
    """The training rows, attribute by attribute."""

    columns: np.ndarray
    ranks: np.ndarray
    """Whole numbers that sort as a numeric column does, or a nominal column's codes. Missing values are highest."""
    cards: np.ndarray
    labels: np.ndarray
    """Class codes; empty for a numeric class."""
    targets: np.ndarray
    """The numeric class; empty for a nominal one."""
    terms: np.ndarray
    """For `x_log_x`."""


class Store(NamedTuple):
    """The rows of the nodes that wait. Those of a node are ``rows[start[node]:end[node]]``."""

    rows: np.ndarray
    weights: np.ndarray
    start: np.ndarray
    end: np.ndarray
    stack: np.ndarray


class Scratch(NamedTuple):
    """The node at hand."""

    rows: np.ndarray
    weight_of: np.ndarray
    """By row number."""
    order: np.ndarray
    """Its rows, sorted by one attribute."""
    keys: np.ndarray
    buckets: np.ndarray
    """Three lines of whole numbers for `sort_by_rank`."""


class NoRoom(Exception):
    """The tree or the store is too small."""


def training_data(table: Table, ranked: bool = True) -> Data:
    """A table's columns. Unless ``ranked``, the numeric columns' ranks are left for the caller to fill in."""
    columns, cards = table.X.T.copy(), np.array(table.cards)
    ranks = np.empty(columns.shape, np.uint32)
    numeric = cards == 0
    if not numeric.all():
        ranks[~numeric] = np.fmin(columns[~numeric], cards[~numeric, None])
    if ranked and numeric.any():
        _rank(columns, np.flatnonzero(numeric), columns[numeric].argsort(axis=1), ranks)
    return with_class(Data(columns, ranks, cards, labels=table.y, targets=table.y, terms=_terms()), table)


def with_class(data: Data, table: Table) -> Data:
    """The same columns with a table's class."""
    labels, targets = (table.y, table.y[:0]) if table.n_classes else (table.y[:0], table.y)
    return data._replace(labels=labels.astype(np.uint32), targets=targets.astype(np.float64))


def new_scratch(n_rows: int) -> Scratch:
    return Scratch(
        rows=np.empty(n_rows, np.uint32),
        weight_of=np.empty(n_rows),
        order=np.empty(n_rows, np.uint32),
        keys=np.empty(n_rows),
        buckets=np.empty((3, n_rows + 2), np.uint32),
    )


def with_room(table: Table, job: Callable[[Tree, Store, Scratch], _Result]) -> _Result:
    """Do a job in arrays that are nearly always large enough; if they are not, start again with larger ones."""
    n_rows = len(table)
    n_nodes, n_stored = 2 * n_rows + int(table.cards.max(initial=0)) + 256, 32 * n_rows
    while True:
        store = Store(np.empty(n_stored, np.uint32), np.empty(n_stored), *np.empty((3, n_nodes), np.int64))
        try:
            return job(empty_tree(n_nodes, table.n_classes or 3), store, new_scratch(n_rows))
        except NoRoom:
            n_nodes, n_stored = 3 * n_nodes, 3 * n_stored


def put_at_root(store: Store, rows: np.ndarray, weights: np.ndarray) -> None:
    store.rows[: len(rows)], store.weights[: len(rows)] = rows, weights
    store.start[0], store.end[0] = 0, len(rows)


@cache
def _terms() -> np.ndarray:
    return np.array([0.0] + [size * math.log(size) for size in range(1, _TABULATED + 1)])


@inner
def x_log_x(size: float, terms: np.ndarray) -> float:
    """x·ln(x), which is looked up for the small whole numbers that most sizes are."""
    whole = int(size) & _TABULATED
    if whole == size:
        return terms[whole]
    return size * math.log(size) if size > 0 else 0.0


@kernel(_nrt=False)
def _rank(columns: np.ndarray, attributes: np.ndarray, orders: np.ndarray, ranks: np.ndarray) -> None:
    """A value's rank is the number of smaller values."""
    for line in range(len(attributes)):
        attribute, rank, last = attributes[line], 0, -math.inf
        for i in range(orders.shape[1]):
            value = columns[attribute, orders[line, i]]
            if value != last and last == last:
                rank, last = i, value
            ranks[attribute, orders[line, i]] = rank


@inner
def load(store: Store, node: int, scratch: Scratch) -> int:
    """Make a node the one at hand, and return its number of rows."""
    start = store.start[node]
    for i in range(store.end[node] - start):
        scratch.rows[i] = store.rows[start + i]
        scratch.weight_of[scratch.rows[i]] = store.weights[start + i]
    return store.end[node] - start


@inner
def deal(data: Data, n_rows: int, scratch: Scratch, tree: Tree, node: int, store: Store, at: int) -> None:
    """Store the children's rows from position ``at``, the first child's last. A row without a value goes by shares."""
    column, card = data.columns[tree.attribute[node]], data.cards[tree.attribute[node]]
    first, threshold = tree.first_child[node], tree.threshold[node]
    last = first + tree.n_children[node] - 1
    for child in range(first, last + 1):
        store.end[child] = 0
    n_missing = 0
    for i in range(n_rows):
        branch = branch_of(column[scratch.rows[i]], threshold, card)
        if branch < 0:
            n_missing += 1
        else:
            store.end[first + branch] += 1
    free = at
    for child in range(last, first - 1, -1):
        count = store.end[child] + (n_missing if tree.share[child] > 0 else 0)
        store.start[child] = store.end[child] = free
        free += count
    if free > len(store.rows):
        raise NoRoom
    for i in range(n_rows):
        row = scratch.rows[i]
        branch = branch_of(column[row], threshold, card)
        if branch >= 0:
            position = store.end[first + branch]
            store.rows[position], store.weights[position] = row, scratch.weight_of[row]
            store.end[first + branch] = position + 1
            continue
        for child in range(first, last + 1):
            if tree.share[child] > 0:
                position = store.end[child]
                store.rows[position], store.weights[position] = row, scratch.weight_of[row] * tree.share[child]
                store.end[child] = position + 1


@inner
def sort_by_rank(ranks: np.ndarray, n_rows: int, scratch: Scratch) -> bool:
    """Sort the rows at hand into ``scratch.order``, or return False if they all have one rank.

    They are dealt to at most as many buckets as there are rows, after which an insertion sort has little to do.
    """
    rows, order = scratch.rows, scratch.order
    keys, starts, dealt = scratch.buckets[0], scratch.buckets[1], scratch.buckets[2]
    low = high = ranks[rows[0]]
    for i in range(n_rows):
        keys[i] = rank = ranks[rows[i]]
        low, high = rank if rank < low else low, rank if rank > high else high
    if low == high:
        return False
    shift = np.uint64(0)
    while (high - low) >> shift > n_rows:
        shift += np.uint64(1)
    n_buckets = int((high - low) >> shift) + 1
    for bucket in range(np.int64(n_buckets)):
        starts[bucket] = 0
    for i in range(n_rows):
        starts[(keys[i] - low) >> shift] += 1
    position = 0
    for bucket in range(np.int64(n_buckets)):
        starts[bucket], position = position, position + starts[bucket]
    for i in range(n_rows):
        target = (keys[i] - low) >> shift
        dealt[starts[target]], order[starts[target]] = keys[i], rows[i]
        starts[target] += 1
    for i in range(1, n_rows):
        rank, row, j = dealt[i], order[i], i
        if dealt[i - 1] > rank:
            while j > 0 and dealt[j - 1] > rank:
                dealt[j], order[j] = dealt[j - 1], order[j - 1]
                j -= 1
            dealt[j], order[j] = rank, row
    return True


@kernel(_nrt=True)
def sort_as_weka(column: np.ndarray, rows: np.ndarray, n_rows: int, keys: np.ndarray) -> None:
    """Sort the first rows in place by a column, missing values last, and equal values in the order that Weka gives."""
    for i in range(n_rows):
        value = column[rows[i]]
        keys[i] = math.inf if math.isnan(value) else LARGEST if value > LARGEST else value
    weka_sort(keys, rows, n_rows)


@inner
def count_known(column: np.ndarray, order: np.ndarray, n_rows: int) -> int:
    """How many of the sorted rows have a value."""
    n_known = n_rows
    while n_known > 0 and math.isnan(column[order[n_known - 1]]):
        n_known -= 1
    return n_known
