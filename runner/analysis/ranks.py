"""Several learners over several datasets: mean ranks, Friedman's test and Nemenyi's. Demšar (2006), section 3.2.2."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, gammaln
from scipy.stats import rankdata, studentized_range

from runner.analysis.scores import complete_block, denoise

MOST_LEARNERS_IN_PAIRS = 60
"""Beyond this many learners, tests of all pairs are left out: nobody reads them, and their number is a square."""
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


@dataclass
class Ranking:
    """A set of learners, averaged and ranked on the datasets on which all of them have a score."""

    name: str
    """"learners" for the entries' first variants, "NAME grid" for one entry's variants."""
    entry: str | None
    """The entry, if this ranks one grid."""
    ranks: pd.DataFrame
    """Datasets × learners, only those that take part; 1 is best, and ties share the mean."""
    means: pd.Series
    """Mean score by learner, in the study's order."""
    mean_ranks: pd.Series
    """By learner, best first."""
    left_out_datasets: list[str]
    left_out_learners: list[str]
    friedman: Friedman | None = None
    """None with fewer than three learners (Wilcoxon's test serves two), or fewer than two datasets."""
    significant: bool = False
    critical_difference: float | None = None
    nemenyi: pd.DataFrame | None = None
    """Learners × learners, p. None without Friedman's test, if all tie everywhere, or with very many learners."""
    groups: tuple[tuple[str, ...], ...] = ()
    """The bars of the diagram, best first: runs of learners that do not differ, none inside another and none of one
    learner alone. If Friedman's test does not reject, one bar joins all."""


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


@lru_cache
def nemenyi_q(k: int, alpha: float) -> float:
    """The critical value for k learners: the studentized range's quantile over √2.

    >>> round(nemenyi_q(3, 0.05), 6)
    2.343701
    """
    return float(studentized_range.ppf(1 - alpha, k, np.inf) / np.sqrt(2))


def indistinct_groups(mean_ranks: pd.Series, critical_difference: float) -> tuple[tuple[str, ...], ...]:
    """The longest runs of learners, given best first, whose mean ranks lie less than the critical difference apart."""
    ends = np.searchsorted(mean_ranks.to_numpy(), mean_ranks.to_numpy() + critical_difference).tolist()
    return tuple(
        tuple(mean_ranks.index[start:end])
        for start, end in enumerate(ends)
        if end - start > 1 and (start == 0 or end > ends[start - 1])
    )


def rank(values: pd.DataFrame, higher_is_better: bool, alpha: float, name: str, entry: str | None = None) -> Ranking:
    """Rank the columns of a datasets × learners table, and test the ranks where that is possible."""
    block = complete_block(values)
    ranks = rankdata(denoise(block.to_numpy()) * (-1 if higher_is_better else 1), axis=1) if block.size else None
    table = pd.DataFrame(ranks, block.index, block.columns, dtype=float)
    ranking = Ranking(
        name,
        entry,
        ranks=table,
        means=block.mean(),
        mean_ranks=table.mean().sort_values(kind="stable"),
        left_out_datasets=values.index.difference(block.index, sort=False).tolist(),
        left_out_learners=values.columns.difference(block.columns, sort=False).tolist(),
    )
    n, k = block.shape
    if n < 2 or k < 3:
        return ranking
    standard_error = float(np.sqrt(k * (k + 1) / (6 * n)))
    ranking.friedman = friedman(table.to_numpy())
    ranking.significant = ranking.friedman.deciding_p <= alpha
    ranking.critical_difference = nemenyi_q(k, alpha) * standard_error
    reach = ranking.critical_difference if ranking.significant else np.inf
    ranking.groups = indistinct_groups(ranking.mean_ranks, reach)
    if k <= MOST_LEARNERS_IN_PAIRS and np.ptp(table.to_numpy()) > 0:
        means = table.mean().to_numpy()
        gaps, where = np.unique(denoise(np.abs(means[:, None] - means)), return_inverse=True)
        p = studentized_range.sf(gaps / standard_error * np.sqrt(2), k, np.inf)
        ranking.nemenyi = pd.DataFrame(p[where].reshape(k, k), block.columns, block.columns)
    return ranking
