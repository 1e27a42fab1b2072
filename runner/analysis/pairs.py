"""Tests of one learner against another, and the families of tests that are corrected together."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from runner.analysis.grids import along_axis, by_entry, first_variants
from runner.study import LearnerInfo

BASELINE, ALL_PAIRS = "against the baseline", "all pairs"
MOST_LEARNERS_IN_PAIRS = 60
"""Beyond this many learners, tests of all pairs are left out: their number is a square, and nobody reads them."""

Test = Literal["wilcoxon", "nemenyi", "corrected_t", "mcnemar"]


@dataclass(frozen=True, kw_only=True)
class Pair:
    """Learner ``a`` against learner ``b``."""

    a: str
    b: str
    test: Test
    differences: np.ndarray
    """a − b on each dataset on which both have a score; for the t-test, on each fold; for McNemar's, on the split."""
    higher_is_better: bool
    statistic: float
    p: float
    """NaN if no test was possible."""
    favoured: str | None = None
    """The learner to which the test leans. A test of ranks can lean against the mean difference."""
    note: str = ""
    """What the test left out, or why it could not be significant."""
    p_adjusted: float = np.nan
    """Corrected for the number of tests in its family."""
    winner: str | None = None
    """``favoured``, if the adjusted p is at most alpha."""

    @property
    def n(self) -> int:
        return len(self.differences)

    @property
    def difference(self) -> float:
        return float(self.differences.mean()) if self.n else np.nan

    @property
    def gains(self) -> np.ndarray:
        """The differences, positive where ``a`` is better."""
        return self.differences if self.higher_is_better else -self.differences

    @cached_property
    def record(self) -> tuple[int, int, int]:
        """How often ``a`` is better, equal and worse."""
        return int((self.gains > 0).sum()), int((self.gains == 0).sum()), int((self.gains < 0).sum())

    def against(self, b: str) -> "Pair":
        """The same test, with the given one of its learners as ``b``."""
        return self if b == self.b else replace(self, a=self.b, b=self.a, differences=-self.differences)


@dataclass(frozen=True, kw_only=True)
class Family:
    """Tests that answer one question together."""

    name: str
    """As in tests.csv: ``BASELINE``, ``ALL_PAIRS``, "against NAME", or "ENTRY: AXIS" for one axis of a grid."""
    members: list[tuple[str, str]]
    entry: str | None = None
    axis: str | None = None
    pairs: list[Pair] = field(default_factory=list)
    """The tests, once they are made."""


def all_pairs(learners: list[str]) -> list[tuple[str, str]]:
    return [(later, earlier) for earlier, later in combinations(learners, 2)]


def plan_families(learners: list[LearnerInfo], baseline: str, subject: str | None) -> list[Family]:
    """List the families: all against the baseline, and against the ``subject`` of the question; each axis of each
    grid; and all pairs of the entries' first variants."""
    references = {subject or baseline: f"against {subject}"} | {baseline: BASELINE}
    families = [
        Family(name=name, members=[(each.name, reference) for each in learners if each.name != reference])
        for reference, name in references.items()
    ]
    for entry, variants in by_entry(learners).items():
        for axis in variants[0].grid:
            families.append(Family(name=f"{entry}: {axis}", members=along_axis(variants, axis), entry=entry, axis=axis))
    if len(learners) > 2 and len(firsts := first_variants(learners)) <= MOST_LEARNERS_IN_PAIRS:
        families.append(Family(name=ALL_PAIRS, members=all_pairs(firsts)))
    return families


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjust p-values by Holm's method. A NaN is no test: it stays NaN and does not count.

    statsmodels has this too, but importing it would add a tenth to a short run.

    >>> holm(np.array([0.01, 0.04, np.nan, 0.03])).round(2).tolist()
    [0.03, 0.06, nan, 0.06]
    """
    adjusted = np.array(p_values, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def corrected(pairs: list[Pair], alpha: float) -> list[Pair]:
    """Apply Holm's correction to a family's tests, and name the winners."""
    adjusted = holm(np.array([pair.p for pair in pairs])).tolist()
    return [
        replace(pair, p_adjusted=p, winner=pair.favoured if p <= alpha else None)
        for pair, p in zip(pairs, adjusted, strict=True)
    ]
