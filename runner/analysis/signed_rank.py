"""Two learners over several datasets: Wilcoxon's test, the size of the difference, and the Bayesian test."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit
from scipy.stats import rankdata

from runner.analysis.scores import denoise

MOST_EXACT = 200
"""Up to this many non-zero differences, p is exact."""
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

    @property
    def smallest_p(self) -> float:
        """What p would be if every difference had one sign. Above alpha, significance is out of reach."""
        return min(1.0, 2.0 ** (1 - self.n))


class Estimate(NamedTuple):
    """A figure with its confidence interval, whose ends are NaN where there are too few datasets for one."""

    value: float
    low: float
    high: float


class Posterior(NamedTuple):
    """How probable it is that the first learner is, on most datasets, better, practically equivalent, or worse."""

    better: float
    equivalent: float
    worse: float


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
    ranks = rankdata(np.abs(signed))
    plus, minus = float(ranks[signed > 0].sum()), float(ranks[signed < 0].sum())
    statistic = min(plus, minus)
    if len(signed) <= MOST_EXACT:
        tail = _null_cdf(tuple(sorted((2 * ranks).astype(int).tolist())))[int(2 * statistic)]
    else:
        tail = ndtr(-abs(plus - minus) / np.sqrt(ranks @ ranks))
    return Wilcoxon(len(signed), statistic, min(1.0, 2 * float(tail)), (plus - minus) / (plus + minus))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment. A NaN is no test: it stays NaN and does not count.

    >>> holm(np.array([0.01, 0.04, 0.03])).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


def mean_difference(differences: np.ndarray, alpha: float) -> Estimate:
    """The mean, with Student's interval."""
    n = len(differences)
    if n < 2:
        return Estimate(float(differences[0]) if n else np.nan, np.nan, np.nan)
    mean, margin = differences.mean(), stdtrit(n - 1, 1 - alpha / 2) * differences.std(ddof=1) / np.sqrt(n)
    return Estimate(float(mean), float(mean - margin), float(mean + margin))


def hodges_lehmann(differences: np.ndarray, alpha: float) -> Estimate:
    """The median of all pairwise averages, with the interval that belongs to the signed-rank test. Zeros count."""
    n = len(differences)
    if not 0 < n <= _MOST_WALSH:
        return Estimate(np.nan, np.nan, np.nan)
    averages = np.sort(np.add.outer(differences, differences)[np.triu_indices(n)]) / 2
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
    return Posterior(*(leading / leading.sum(axis=0)).mean(axis=1).tolist())
