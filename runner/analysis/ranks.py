"""Several learners over several datasets: mean ranks, Friedman's test and Nemenyi's. Demšar (2006), section 3.2.2."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, gammaln, ndtr

from runner.analysis.scores import complete_block, denoise

_EXACT_DATASETS, _EXACT_LEARNERS, _EXACT_STEPS = 10, 7, 300_000


@dataclass(frozen=True)
class Friedman:
    """Whether the learners differ at all. The verdict rests on the exact p, or else on Iman and Davenport's."""

    chi2: float
    """Corrected for ties, on k - 1 degrees of freedom."""
    p: float
    f: float
    """Iman and Davenport's statistic; infinite if all datasets give the same order, and ``f_p`` is then exact."""
    f_p: float
    f_df: tuple[int, int]
    exact_p: float | None = None
    """Only for small tables, on which both approximations reject too often: with 3 × 3, F does so in 19% for 5%."""

    @property
    def deciding_p(self) -> float:
        return self.f_p if self.exact_p is None else self.exact_p


def friedman(ranks: np.ndarray) -> Friedman:
    """Friedman's test on a datasets × learners table of ranks."""
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    between, total = float((centred.sum(axis=0) ** 2).sum()), float((centred**2).sum())
    df = k - 1, (k - 1) * (n - 1)
    if total == 0:
        return Friedman(0.0, 1.0, 0.0, 1.0, df)
    chi2 = (k - 1) * between / total
    if (ranks == ranks[0]).all():
        log_orders = gammaln(k + 1) - gammaln(np.unique(ranks[0], return_counts=True)[1] + 1).sum()
        exact = float(np.exp((1 - n) * log_orders))
        return Friedman(chi2, float(chdtrc(k - 1, chi2)), np.inf, exact, df, exact)
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    return Friedman(chi2, float(chdtrc(k - 1, chi2)), f, float(fdtrc(*df, f)), df, _exact_p(ranks))


def _exact_p(ranks: np.ndarray) -> float | None:
    """The chance of rank sums at least as unequal, if each dataset's ranks are shuffled; None if that is too much work.

    Learners are then interchangeable, so it is enough to follow the sorted sums from dataset to dataset.
    """
    n, k = ranks.shape
    if n > _EXACT_DATASETS or k > _EXACT_LEARNERS:
        return None
    whole = np.rint(2 * ranks).astype(np.int64)
    sums = whole[:1]
    chances: np.ndarray = np.ones(1)
    for row in whole[1:]:
        orders = np.array(list(set(permutations(row.tolist()))))
        if len(sums) * len(orders) > _EXACT_STEPS:
            return None
        reached = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, first, same = np.unique(reached @ (2 * n * k + 1) ** np.arange(k), return_index=True, return_inverse=True)
        sums, chances = reached[first], np.bincount(same, np.repeat(chances / len(orders), len(orders)))
    return min(1.0, float(chances[(sums**2).sum(axis=1) >= (whole.sum(axis=0) ** 2).sum()].sum()))


def nemenyi_p(q: float, k: int) -> float:
    """Find the chance that the range of k standard normal values exceeds q√2.

    This is SciPy's ``studentized_range`` for infinite degrees of freedom, a hundred times as fast.
    """
    z, step = np.linspace(-10, 10, 801, retstep=True)
    density = k * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return min(1.0, float(step * density @ (ndtr(z) ** (k - 1) - (ndtr(z) - ndtr(z - q * np.sqrt(2))) ** (k - 1))))


@lru_cache
def nemenyi_q(k: int, alpha: float) -> float:
    """Find the critical value for k learners, by bisection.

    >>> round(nemenyi_q(3, 0.05), 6)
    2.343701
    """
    low, high = 0.0, 12.0
    while high - low > 1e-13:
        middle = (low + high) / 2
        low, high = (middle, high) if nemenyi_p(middle, k) > alpha else (low, middle)
    return high


def indistinct_groups(mean_ranks: pd.Series, critical_difference: float) -> tuple[tuple[str, ...], ...]:
    """Find the longest runs of two or more learners, given best first, that lie within the critical difference."""
    ends = np.searchsorted(mean_ranks.to_numpy(), mean_ranks.to_numpy() + critical_difference).tolist()
    return tuple(
        tuple(mean_ranks.index[start:end])
        for start, end in enumerate(ends)
        if end - start > 1 and (start == 0 or end > ends[start - 1])
    )


class Ranking:
    """A set of learners, ranked on the datasets on which all of them have a score."""

    def __init__(self, values: pd.DataFrame, higher_is_better: bool, alpha: float, name: str) -> None:
        self.name, self.alpha = name, alpha
        block = complete_block(values)
        losses = denoise(block.to_numpy()) * (-1 if higher_is_better else 1)
        self.ranks = pd.DataFrame(losses, block.index, block.columns).rank(axis=1)
        """Datasets × learners; 1 is best, and ties share the mean."""
        order = np.lexsort((denoise(losses.sum(axis=0)), self.ranks.sum().to_numpy()))
        self.mean_ranks = self.ranks.mean().iloc[order]
        """By learner, best first. The mean score breaks ties."""
        self.learners: list[str] = self.mean_ranks.index.tolist()
        self.datasets: list[str] = block.index.tolist()
        self.left_out_datasets: list[str] = values.index.difference(block.index, sort=False).tolist()
        self.left_out_learners: list[str] = values.columns.difference(block.columns, sort=False).tolist()

    @cached_property
    def friedman(self) -> Friedman | None:
        """None with fewer than three learners (Wilcoxon's test serves two), or fewer than two datasets."""
        return friedman(self.ranks.to_numpy()) if len(self.datasets) > 1 and len(self.learners) > 2 else None

    @property
    def significant(self) -> bool:
        return self.friedman is not None and self.friedman.deciding_p <= self.alpha

    @property
    def critical_difference(self) -> float:
        return nemenyi_q(len(self.learners), self.alpha) * self._standard_error

    @property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        """The bars of the diagram. If Friedman's test does not reject, one bar joins all."""
        return indistinct_groups(self.mean_ranks, self.critical_difference if self.significant else np.inf)

    def nemenyi(self, a: str, b: str) -> tuple[float, float]:
        """Make Nemenyi's test. Gives the distance of two learners' mean ranks, and a p that allows for all pairs."""
        distance = round(abs(self.mean_ranks[a] - self.mean_ranks[b]), 10)
        return distance, nemenyi_p(distance / self._standard_error, len(self.learners))

    @property
    def _standard_error(self) -> float:
        k = len(self.learners)
        return float(np.sqrt(k * (k + 1) / (6 * len(self.datasets))))
