"""RIPPER's search for one class's rules (Cohen, 1995): building a list, optimising it, and its description length."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from runner.learners.rules.growing import TOLERANCE, Rows, coverage, deal, grow, pruned_length
from runner.resampling.java_random import JavaRandom

_SURPLUS = 64
"""Rules are added until the description is this many bits longer than the shortest so far."""
_NO_CONDITIONS = np.empty((0, 3), np.int64)


class Rule(NamedTuple):
    conditions: np.ndarray
    covers: np.ndarray
    """For every training row."""
    bits: float
    """The length of the rule's own description."""


class Counts(NamedTuple):
    """The weight of some rows, and of the positives among them."""

    total: float
    positive: float


@dataclass
class Search:
    """The search for one class's rules among ``rows``, which are those that earlier classes' rules leave."""

    data: Rows
    rows: np.ndarray
    y: np.ndarray
    """Classes are numbered in the order in which they get rules."""
    share: float
    """The class's weight over that of itself and all later classes."""
    random: JavaRandom
    folds: int
    least_weight: float
    pruned: bool
    check_error_rate: bool

    def __post_init__(self) -> None:
        self.whole = self._count(self.rows)
        self.n_classes = int(self.y.max()) + 1
        self.n_conditions = int(self.data.sizes @ (1 + self.data.numeric))
        self.in_order = bool((self.data.weights % 1).any())

    def run(self, optimisations: int) -> list[Rule]:
        rules: list[Rule] = []
        self._extend(rules, [], None, self.rows)
        for _ in range(optimisations if self.pruned else 0):
            rules = self._optimise(rules)
        return [rule._replace(conditions=_without_implied(rule.conditions)) for rule in rules]

    def _extend(self, rules: list[Rule], counts: list[Counts], rows: np.ndarray | None, order: np.ndarray) -> None:
        """Add rules, and their counts, for the rows that the given ones leave.

        The first split starts from those rows in ``order``, and the later ones from their order in ``rows``. Without
        ``rows``, that is the order which the first split gives them.
        """
        length = shortest = 0.0
        while self.data.positives[order].any():
            dealt, growing, pruning = self._split(order)
            rows = dealt if rows is None else rows
            rule = self._make_rule(growing, pruning, _NO_CONDITIONS, by_accuracy=False)
            covered = rule.covers[rows]
            count = self._count(rows[covered])
            length += rule.bits + self._data_bits(_sum([*counts, count])) - self._data_bits(_sum(counts))
            if length > shortest + _SURPLUS or count.positive <= TOLERANCE or self._errs_too_often(count):
                break
            shortest = min(shortest, length)
            rules.append(rule)
            counts.append(count)
            rows = order = rows[~covered]

    def _optimise(self, rules: list[Rule]) -> list[Rule]:
        """Weigh each rule against a replacement and a revision, add rules for what is left, and drop needless ones."""
        settled: list[Rule] = []
        counts: list[Counts] = []
        rows = order = self.rows
        for position, rule in enumerate(rules):
            if not self.data.positives[rows].any():
                break
            order, growing, pruning = self._split(order)
            if rule.covers[rows].any():
                later = rules[position + 1 :]
                first_later = first_match(later, len(self.y))
                pruning = pruning[first_later[pruning] == len(later)]
                replacement = self._make_rule(growing, pruning, _NO_CONDITIONS, by_accuracy=True)
                revision = self._make_rule(growing[rule.covers[growing]], pruning, rule.conditions, by_accuracy=True)
                variants = {one.conditions.tobytes(): one for one in (rule, revision, replacement)}.values()
                if len(variants) > 1:
                    before = _sum(counts)
                    without = self._reduced_bits(before, later, first_later, rows)
                    rule = min(
                        variants, key=lambda one: self._bits_with(one, before, later, first_later, rows) - without
                    )
                order = rows[~rule.covers[rows]]
            settled.append(rule)
            counts.append(self._count(rows[rule.covers[rows]]))
            rows = rows[~rule.covers[rows]]
        self._extend(settled, counts, rows, order)

        covered = _sum(counts)
        for position in reversed(range(len(settled))):
            covered, saving = self._without_if_needless(covered, settled[position], counts[position])
            if saving is not None:
                del settled[position]
        return settled

    def _split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows in a new order, and that order cut into growing and pruning rows."""
        if not self.pruned:
            return rows, rows, rows[:0]
        rows = deal(rows, self.y, self.n_classes, self.folds, self.random.state)
        n_growing = len(rows) * (self.folds - 1) // self.folds
        return rows, rows[:n_growing], rows[n_growing:]

    def _make_rule(self, growing: np.ndarray, pruning: np.ndarray, start: np.ndarray, *, by_accuracy: bool) -> Rule:
        conditions = grow(self.data, growing, start, self.least_weight, self.in_order)
        k = pruned_length(self.data, pruning, conditions, by_accuracy)
        conditions, bits = conditions[:k].copy(), 0.0
        if k:
            bits = _log2(k) + (2 * _log2(_log2(k)) if k > 1 else 0.0)
            bits = (bits + _subset_bits(self.n_conditions, k, k / self.n_conditions)) / 2
        return Rule(conditions, coverage(self.data, conditions), bits)

    def _count(self, rows: np.ndarray) -> Counts:
        return Counts(float(self.data.weights[rows].sum()), float(self.data.positives[rows].sum()))

    def _errs_too_often(self, count: Counts) -> bool:
        return self.check_error_rate and count.total > 0 and 1 - count.positive / count.total >= 0.5 - TOLERANCE

    def _bits_with(self, rule: Rule, before: Counts, later: list[Rule], first: np.ndarray, rows: np.ndarray) -> float:
        covered = rule.covers[rows]
        so_far = _sum([before, self._count(rows[covered])])
        return rule.bits + self._reduced_bits(so_far, later, first, rows[~covered])

    def _reduced_bits(self, before: Counts, later: list[Rule], first: np.ndarray, rows: np.ndarray) -> float:
        """The bits of the list's errors once its needless later rules are gone, less what dropping those saves."""
        sums = (
            np.bincount(first[rows], part[rows], len(later) + 1) for part in (self.data.weights, self.data.positives)
        )
        counts = list(map(Counts, *(part[:-1].tolist() for part in sums)))
        covered, saved = _sum([before, *counts]), 0.0
        for rule, count in zip(later, counts, strict=True):
            covered, saving = self._without_if_needless(covered, rule, count)
            saved += saving or 0.0
        return self._data_bits(covered) - saved

    def _without_if_needless(self, covered: Counts, rule: Rule, count: Counts) -> tuple[Counts, float | None]:
        """What a list covers once a needless rule is gone, and the bits saved. A rule that stays saves None."""
        rest = Counts(covered.total - count.total, covered.positive - count.positive)
        saving = rule.bits + self._data_bits(covered) - self._data_bits(rest)
        if saving >= -TOLERANCE or self._errs_too_often(count):
            return rest, None if math.isnan(saving) else saving
        return covered, None

    def _data_bits(self, covered: Counts) -> float:
        """The bits that say which rows a list gets wrong (Quinlan, 1995)."""
        inside, outside = covered.total, self.whole.total - covered.total
        wrong_inside, wrong_outside = inside - covered.positive, self.whole.positive - covered.positive
        expected_inside, expected_outside = wrong_inside, wrong_outside
        if inside > outside + TOLERANCE:
            expected_inside = self.share * (wrong_inside + wrong_outside)
        else:
            expected_outside = (1 - self.share) * (wrong_inside + wrong_outside)
        bits = _log2(inside + outside + 1)
        if inside > TOLERANCE:
            bits += _subset_bits(inside, wrong_inside, expected_inside / inside)
        if outside > TOLERANCE:
            bits += _subset_bits(outside, wrong_outside, expected_outside / outside)
        return bits


def first_match(rules: list[Rule], n_rows: int) -> np.ndarray:
    """For every training row, the position of the first rule that covers it, or else the number of rules."""
    first = np.full(n_rows, len(rules))
    for position in reversed(range(len(rules))):
        np.copyto(first, position, where=rules[position].covers)
    return first


def _without_implied(conditions: np.ndarray) -> np.ndarray:
    """Of the same test on the same attribute, keep the last, which is the strictest."""
    last = {(attribute, test): k for k, (attribute, test, _) in enumerate(conditions.tolist())}
    return conditions[sorted(last.values())]


def _sum(counts: list[Counts]) -> Counts:
    return Counts(sum(count.total for count in counts), sum(count.positive for count in counts))


def _subset_bits(size: float, chosen: float, chance: float) -> float:
    """The bits that pick some items from a set, each expected with this chance. NaN if all are, and all must be."""
    return (-chosen * _log2(chance) if chance > TOLERANCE else 0.0) - (size - chosen) * _log2(1 - chance)


def _log2(number: float) -> float:
    return math.log2(number) if number > 0 else -math.inf if number == 0 else math.nan
