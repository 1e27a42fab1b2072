"""Conditions on descriptors, the rows that they select, and the conditions by which a subgroup can be refined."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from runner.kernels import kernel
from runner.networks.bitsets import n_words, pack, unpack

AT_MOST, AT_LEAST, IS, IS_NOT, BELOW, ABOVE = range(6)
"""The search uses the first four; users may write all."""


class Condition(NamedTuple):
    column: int
    operator: int
    value: float


Pattern = tuple[Condition, ...]
"""A conjunction. The empty one selects all rows."""


@dataclass(frozen=True)
class Refinements:
    """Many conditions, as parallel arrays."""

    columns: np.ndarray
    operators: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, which: slice | np.ndarray) -> "Refinements":
        return Refinements(self.columns[which].copy(), self.operators[which].copy(), self.values[which].copy())

    def condition(self, i: int) -> Condition:
        return Condition(int(self.columns[i]), int(self.operators[i]), float(self.values[i]))


@dataclass(frozen=True)
class Descriptors:
    """The columns that subgroups are described by. Sets of their rows are bitsets."""

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    """Each nominal column's values; empty for any other."""
    dates: tuple[bool, ...]
    data: np.ndarray
    """float64, columns × rows. A nominal value is its position, a date is in milliseconds, and NaN is missing."""

    @property
    def n_rows(self) -> int:
        return self.data.shape[1]

    def select(self, pattern: Pattern) -> np.ndarray:
        """The rows that meet every condition. A missing value meets none."""
        rows = pack(np.ones(self.n_rows, bool))
        for column, operator, value in pattern:
            one = Refinements(np.array([column], np.int64), np.array([operator], np.int64), np.array([float(value)]))
            rows = self.narrow(rows, one)[0]
        return rows

    def narrow(self, rows: np.ndarray, by: Refinements) -> np.ndarray:
        """For each condition, those of the rows that meet it."""
        row_sets = np.empty((len(by), n_words(self.n_rows)), np.uint64)
        _meet(self.data, rows, by.columns, by.operators, by.values, row_sets)
        return row_sets

    def refinements(self, rows: np.ndarray, bins: int, min_size: int, columns: slice = slice(None)) -> Refinements:
        """The conditions that keep at least ``min_size`` of the rows, and not all of them.

        A numeric column is cut, with ≤ and ≥, between equal-frequency bins of these rows. Where equal values straddle
        a cut, it is made on both sides of them. A nominal column gives = and ≠ for each value among the rows.
        """
        ordered = self.data[columns].compress(unpack(rows, self.n_rows), axis=1)
        ordered.sort(axis=1)
        cards = np.array([len(labels) for labels in self.labels[columns]], np.int64)
        room = int(np.where(cards, 2 * cards, 4 * bins).sum())
        found = Refinements(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
        n = _find_cuts(ordered, cards, bins, min_size, found.columns, found.operators, found.values)
        found.columns[:n] += columns.start or 0
        return found[:n]


def extend(pattern: Pattern, new: Condition) -> Pattern:
    """Add a refinement to a pattern, and drop the conditions that it implies.

    >>> extend((Condition(0, AT_MOST, 5.0),), Condition(0, AT_MOST, 3.0))
    (Condition(column=0, operator=0, value=3.0),)
    """
    implied = {IS: IS_NOT, AT_MOST: AT_MOST, AT_LEAST: AT_LEAST}.get(new.operator)
    return (*(old for old in pattern if (old.column, old.operator) != (new.column, implied)), new)


@kernel(error_model="numpy")
def _meet(
    data: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    operators: np.ndarray,
    values: np.ndarray,
    row_sets: np.ndarray,
) -> None:
    for i in range(len(columns)):
        column, operator, value = data[columns[i]], operators[i], values[i]
        less = operator in (AT_MOST, BELOW, IS_NOT)
        more = operator in (AT_LEAST, ABOVE, IS_NOT)
        same = operator in (AT_MOST, AT_LEAST, IS)
        for w in range(len(rows)):
            word = np.uint64(0)
            for b in range(min(64, len(column) - 64 * w)):
                x = column[np.uint64(64 * w + b)]
                word |= np.uint64((less & (x < value)) | (more & (x > value)) | (same & (x == value))) << np.uint64(b)
            row_sets[i, w] = word & rows[w]


@kernel(error_model="numpy")
def _find_cuts(
    ordered: np.ndarray,
    cards: np.ndarray,
    bins: int,
    min_size: int,
    columns: np.ndarray,
    operators: np.ndarray,
    values: np.ndarray,
) -> int:
    """Write the conditions of `Descriptors.refinements`, from the sorted columns. Returns how many there are."""
    found, n_rows = 0, ordered.shape[1]
    for j in range(len(ordered)):
        column, known = ordered[j], n_rows
        while known and np.isnan(column[known - 1]):
            known -= 1
        for upper in range(2):  # All of a column's = come before its ≠, which with two values select the same rows.
            start, bound, previous_cut = 0, 1, False
            place = known // bins
            while start < known:
                end = start + 1
                while end < known and column[end] == column[start]:
                    end += 1
                straddled, cut = False, False
                while bound < bins and place <= end:
                    straddled |= start < place < end
                    cut |= start < place
                    bound += 1
                    place = bound * known // bins
                if cards[j]:
                    operator, size = (IS_NOT, known - end + start) if upper else (IS, end - start)
                elif upper:
                    operator, size = AT_LEAST, known - start if start > 0 and (previous_cut or straddled) else 0
                else:
                    if straddled and not previous_cut and min_size <= start:
                        columns[found], operators[found], values[found] = j, AT_MOST, column[start - 1]
                        found += 1
                    operator, size = AT_MOST, end if cut and end < known else 0
                if min_size <= size < n_rows:
                    columns[found], operators[found], values[found] = j, operator, column[start]
                    found += 1
                start, previous_cut = end, cut
    return found
