"""What a subgroup's quality is compared with: random subsets, random patterns, and searches on shuffled data."""

import math
from dataclasses import dataclass

import numpy as np

from runner.emm.conditions import Descriptors, Pattern, extend
from runner.emm.settings import EmmSettings
from runner.networks.bitsets import pack

_SHUFFLE, _SUBSETS, _PATTERNS = range(3)
_TRIES_PER_DRAW = 50


def shuffled(targets: np.ndarray, seed: int, number: int) -> np.ndarray:
    """Whole rows of targets in another order: they depend on each other as before, and on no descriptor."""
    return targets[np.random.default_rng([seed, _SHUFFLE, number]).permutation(len(targets))]


def random_subsets(n_rows: int, size: int, settings: EmmSettings) -> np.ndarray:
    """Bitsets of ``size`` rows each."""
    random = np.random.default_rng([settings.seed, _SUBSETS, size])
    return np.array([pack(random.permutation(n_rows) < size) for _ in range(settings.draws)])


def random_patterns(descriptors: Descriptors, length: int, settings: EmmSettings) -> list[Pattern]:
    """Patterns of so many conditions, each one of the search's refinements on a random column.

    There are fewer than ``draws`` only if hardly any such pattern keeps ``min_size`` rows.
    """
    random = np.random.default_rng([settings.seed, _PATTERNS, length])
    at_first = descriptors.refinements(descriptors.select(()), settings.bins, settings.min_size)
    columns = np.unique(at_first.columns)
    patterns: list[Pattern] = []
    for _ in range(_TRIES_PER_DRAW * settings.draws if len(columns) else 0):
        pattern: Pattern = ()
        for column in random.choice(columns, length).tolist():
            rows = descriptors.select(pattern)
            if options := descriptors.refinements(rows, settings.bins, settings.min_size, slice(column, column + 1)):
                pattern = extend(pattern, options.condition(int(random.integers(len(options)))))
        if len(pattern) == length:
            patterns.append(pattern)
        if len(patterns) == settings.draws:
            break
    return patterns


@dataclass(frozen=True)
class NullDistribution:
    """Qualities that arise by chance. With none, every figure is NaN."""

    qualities: tuple[float, ...] = ()

    @property
    def mean(self) -> float:
        return float(np.mean(self.qualities)) if self.qualities else math.nan

    @property
    def sd(self) -> float:
        return float(np.std(self.qualities, ddof=1)) if len(self.qualities) > 1 else math.nan

    def p_empirical(self, quality: float) -> float:
        """(1 + qualities at least as high) / (1 + qualities).

        >>> NullDistribution((0.1, 0.2, 0.5)).p_empirical(0.5)
        0.5
        """
        if not self.qualities:
            return math.nan
        return (1 + sum(other >= quality for other in self.qualities)) / (1 + len(self.qualities))

    def p_normal(self, quality: float) -> float:
        """The paper's test: the upper tail of a fitted normal. If the qualities are all equal, the empirical p."""
        if len(set(self.qualities)) < 2:
            return self.p_empirical(quality)
        return math.erfc((quality - self.mean) / (self.sd * math.sqrt(2))) / 2
