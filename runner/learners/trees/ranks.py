"""Training rows as ranks. A node counts its rows by rank, and so never has to sort them."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from runner.datasets.table import Table
from runner.filters.weka_sort import weka_sort
from runner.kernels import inner, kernel

LN2 = math.log(2)
_FEW = 24
"""Up to this many ranks are sorted faster by comparing all pairs than by a set of bits."""
_ONE, _SIX, _LOW_SIX = np.uint64(1), np.uint64(6), np.uint64(63)
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_POSITIONS = np.argsort(_DE_BRUIJN << np.arange(64, dtype=np.uint64)).astype(np.uint64)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Data(NamedTuple):
    """The training rows, attribute by attribute."""

    ranks: np.ndarray
    """Attributes × rows: a value's position in its attribute's line of ``values``."""
    values: np.ndarray
    """For each attribute, its distinct numbers in rising order, or all its codes; and then NaN."""
    missing: np.ndarray
    """For each attribute, the position of that NaN, which is the rank of a row without a value."""
    cards: np.ndarray
    labels: np.ndarray
    """Class codes; empty for a numeric class."""
    targets: np.ndarray
    """The numeric class; empty for a nominal one."""
    terms: np.ndarray
    """For `x_log_x`."""


def training_data(table: Table) -> Data:
    n_rows, cards = len(table), np.array(table.cards)
    ranks, missing = np.empty((len(cards), n_rows), np.uint32), np.empty_like(cards)
    values = np.empty((len(cards), cards.max(initial=n_rows) + 1))
    slots, order = np.empty(2 << n_rows.bit_length(), np.uint32), np.empty(n_rows + 1, np.uint32)
    _rank(table.X if table.X.flags.carray else table.X.copy(), cards, ranks, values, missing, slots, order)
    terms = _terms(min(n_rows.bit_length(), 20) if n_rows > 1 << 14 else 14)
    return with_class(Data(ranks, values, missing, cards, labels=table.y, targets=table.y, terms=terms), table)


def with_class(data: Data, table: Table) -> Data:
    """The same attributes with a table's class."""
    labels, targets = (table.y, table.y[:0]) if table.n_classes else (table.y[:0], table.y)
    return data._replace(labels=labels.astype(np.uint32), targets=targets.astype(np.float64))


@kernel(_nrt=False)
def _rank(
    X: np.ndarray,
    cards: np.ndarray,
    ranks: np.ndarray,
    values: np.ndarray,
    missing: np.ndarray,
    slots: np.ndarray,
    order: np.ndarray,
) -> None:
    """Find each numeric attribute's distinct values with the hash table ``slots``, and sort only those."""
    mask = np.uint64(len(slots) - 1)
    for attribute in range(len(cards)):
        distinct, codes, n_values = values[attribute], ranks[attribute], cards[attribute]
        if n_values:
            for code in range(n_values):
                distinct[code] = code
            for row in range(len(X)):
                codes[row] = X[row, attribute] if X[row, attribute] < n_values else n_values
        else:
            for slot in range(len(slots)):
                slots[slot] = 0
            for row in range(len(X)):  # at first a code is 0 for a missing value, and counts the others from 1
                value, code = X[row, attribute] + 0.0, 0  # the sum makes -0 into 0
                if not math.isnan(value):
                    bits = np.float64(value).view(np.uint64)
                    at = (bits ^ bits >> np.uint64(32)) * _GOLDEN >> np.uint64(32) & mask
                    while slots[at] and distinct[slots[at] - np.uint32(1)] != value:
                        at = at + _ONE & mask
                    if not slots[at]:
                        distinct[n_values], order[n_values] = value, n_values + 1
                        slots[at] = n_values = n_values + 1
                    code = slots[at]
                codes[row] = code
            weka_sort(distinct, order, n_values)
            order[n_values] = 0
            for rank in range(n_values + 1):
                slots[order[rank]] = rank
            for row in range(len(X)):
                codes[row] = slots[codes[row]]
        distinct[n_values], missing[attribute] = math.nan, n_values


@inner
def sort_distinct(ranks: np.ndarray, count: int, bits: np.ndarray, spare: np.ndarray) -> None:
    """Sort the first ranks, which all differ. ``bits`` is zeros before and after.

    Its first line gets a bit for each rank, and its second a bit for each word of the first that is in use.
    """
    if count <= _FEW:
        for i in range(_FEW):
            spare[i] = ranks[i] if i < count else 0xFFFFFFFF
        for i in range(count):
            n_smaller = np.uint32(0)
            for other in range(_FEW):
                n_smaller = np.uint32(n_smaller + (spare[other] < spare[i]))
            ranks[n_smaller] = spare[i]
        return
    for i in range(count):
        word = np.uint64(ranks[i]) >> _SIX
        bits[0, word] |= _ONE << (np.uint64(ranks[i]) & _LOW_SIX)
        bits[1, word >> _SIX] |= _ONE << (word & _LOW_SIX)
    n_sorted = upper = np.uint64(0)
    while n_sorted < np.uint64(count):
        words, bits[1, upper] = bits[1, upper], 0
        while words:
            word, words = upper << _SIX | _lowest_bit(words), words & words - _ONE
            members, bits[0, word] = bits[0, word], 0
            while members:
                ranks[n_sorted], members = word << _SIX | _lowest_bit(members), members & members - _ONE
                n_sorted += _ONE
        upper += _ONE


@inner
def _lowest_bit(word: np.uint64) -> np.uint64:
    """The position of the lowest bit that is set (Leiserson, Prokop and Randall, 1998)."""
    return _BIT_POSITIONS[(word & ~word + _ONE) * _DE_BRUIJN >> np.uint64(58)]


@cache
def _terms(n_bits: int) -> np.ndarray:
    return np.array([0.0] + [size * math.log(size) for size in range(1, 1 << n_bits)])


@inner
def x_log_x(size: float, terms: np.ndarray, least: float = 0.0) -> float:
    """x·ln(x), or 0 unless x exceeds ``least``. It is looked up for the whole numbers that most sizes are."""
    whole = int(size) & len(terms) - 1
    if whole == size:
        return terms[np.uint64(whole)]
    return size * math.log(size) if size > least else 0.0
