"""Two learners over several datasets: Wilcoxon's test, the size of the difference, and the Bayesian test."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from runner.analysis.scores import denoise

MOST_EXACT = 200
"""Up to this many non-zero differences, p is exact."""
CREDIBLE, FEWEST_TO_DECIDE = 0.95, 6
"""The Bayesian test decides from this probability on, given this many datasets: as few as Wilcoxon's test needs."""
_MOST_WALSH = 2000  # datasets; the Hodges-Lehmann estimate sorts the square of their number


@dataclass(frozen=True)
class Wilcoxon:
    """The two-sided signed-rank test. Zeros are dropped, and ties get mid-ranks."""

    n: int
    """Differences that are not zero."""
    statistic: float
    """The smaller of the two rank sums."""
    p: float
    rank_biserial: float
    """From -1 (all differences negative) to 1 (all positive): the direction of the test, and an effect size."""


class Estimate(NamedTuple):
    """A value with its confidence interval, whose ends are NaN where there is too little data for one."""

    value: float
    low: float
    high: float


class Posterior(NamedTuple):
    """How probable it is that the first learner is, on most datasets, better, practically equivalent, or worse."""

    better: float
    equivalent: float
    worse: float
    n: int
    """The number of datasets."""

    def decides(self, probability: float) -> bool:
        """Whether one of the probabilities is a verdict. Two like differences would reach 0.96 on their own."""
        return probability >= CREDIBLE and self.n >= FEWEST_TO_DECIDE


@lru_cache(maxsize=256)
def _null_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    """P(sum ≤ s) when each of the ranks is counted or not at the toss of a coin."""
    mass = np.zeros(sum(ranks) + 1)
    mass[0], end = 1.0, 1
    for rank in ranks:
        mass[rank : end + rank] += mass[:end].copy()
        end += rank
    return np.cumsum(mass) / 2.0 ** len(ranks)


def wilcoxon(differences: np.ndarray) -> Wilcoxon:
    """Test whether paired differences are centred on zero; NaN is left out. Demšar (2006), section 3.1.3.

    >>> wilcoxon(np.array([0, 0, 1, 1, 2, -2, 3, 4, 5, 5])).p
    0.046875
    """
    rounded = denoise(differences[~np.isnan(differences)])
    signed = rounded[rounded != 0]
    if not len(signed):
        return Wilcoxon(0, 0.0, 1.0, 0.0)
    sizes = np.sort(np.abs(signed))
    ranks = (np.searchsorted(sizes, np.abs(signed), "left") + np.searchsorted(sizes, np.abs(signed), "right") + 1) / 2
    plus, minus = float(ranks[signed > 0].sum()), float(ranks[signed < 0].sum())
    statistic = min(plus, minus)
    if len(signed) <= MOST_EXACT:
        tail = _null_cdf(tuple(sorted((2 * ranks).astype(int).tolist())))[int(2 * statistic)]
    else:
        tail = ndtr(-abs(plus - minus) / np.sqrt(ranks @ ranks))
    return Wilcoxon(len(signed), statistic, min(1.0, 2 * float(tail)), (plus - minus) / (plus + minus))


def datasets_needed(alpha: float, n_tests: int = 1) -> int:
    """Count the differences of one sign that it takes to be significant, after Holm's correction for ``n_tests``.

    >>> datasets_needed(0.05), datasets_needed(0.05, 4)
    (6, 8)
    """
    return int(np.ceil(1 - np.log2(alpha / max(n_tests, 1))))


def hodges_lehmann(differences: np.ndarray, alpha: float) -> Estimate:
    """Estimate the typical difference as the median of all pairwise averages, with the signed-rank interval.

    Zeros are dropped, as in the test, so this is the difference where there is one.
    """
    signed = differences[differences != 0]
    n = len(signed)
    if not 0 < n <= _MOST_WALSH:
        return Estimate(0.0 if len(differences) and not n else np.nan, np.nan, np.nan)
    averages = np.sort(np.add.outer(signed, signed)[np.triu_indices(n)]) / 2
    if n <= MOST_EXACT:
        outside = int(np.searchsorted(_null_cdf(tuple(range(1, n + 1))), alpha / 2, side="right"))
    else:
        outside = int(len(averages) / 2 + ndtri(alpha / 2) * np.sqrt(n * (n + 1) * (2 * n + 1) / 24)) + 1
    low, high = (averages[outside - 1], averages[-outside]) if outside > 0 else (np.nan, np.nan)
    return Estimate(float(np.median(averages)), float(low), float(high))


@lru_cache(maxsize=2)
def _dirichlet_draws(n: int) -> np.ndarray:
    """Weights × draws, seeded: the prior's pseudo-observation, of strength 0.5, and then n datasets."""
    n_draws = int(np.clip(1_000_000 // (n + 1), 1000, 20_000))
    return np.random.default_rng(1).dirichlet([0.5] + [1.0] * n, n_draws).T.astype(np.float32, order="C")


def bayesian_signed_rank(gains: np.ndarray, rope: float) -> Posterior:
    """Benavoli, Corani, Demšar and Zaffalon's (2017) test; differences within ±rope count as none.

    Each draw weighs the datasets anew, and votes for the region that holds most of the pairwise averages.
    """
    values = np.concatenate([[0.0], np.sort(denoise(gains))])
    order = np.argsort(values, kind="stable")
    values, weights = values[order], _dirichlet_draws(len(gains))[order]
    cumulative = np.zeros((len(values) + 1, weights.shape[1]), dtype=np.float32)
    for row, weight in enumerate(weights):  # several times faster than cumsum along the first axis
        np.add(cumulative[row], weight, out=cumulative[row + 1])

    def mass_below(limit: float) -> np.ndarray:
        """The weight of the pairs whose average is below the limit; a pair on it counts half."""
        partners = denoise(2 * limit - values)
        under, up_to = np.searchsorted(values, partners, "left"), np.searchsorted(values, partners, "right")
        return np.einsum("id,id->d", weights, cumulative[under] + cumulative[up_to]) / 2

    worse, not_better, everything = mass_below(-rope), mass_below(rope), cumulative[-1] ** 2
    regions = np.array([everything - not_better, not_better - worse, worse])
    leading = regions >= regions.max(axis=0) - 1e-6
    votes = (leading / leading.sum(axis=0)).mean(axis=1).tolist()
    return Posterior(better=votes[0], equivalent=votes[1], worse=votes[2], n=len(gains))
