from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from runner.analysis.ranks import friedman
from runner.analysis.signed_rank import bayesian_signed_rank, hodges_lehmann, wilcoxon

# Hollander and Wolfe's depression scores, the example of R's wilcox.test.
DEPRESSION = np.array([1.83, 0.50, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.30]) - np.array(
    [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29]
)


@given(st.lists(st.integers(-4, 4).filter(bool), min_size=1, max_size=10))
def test_p_is_the_count_over_all_sign_patterns(values):
    ranks = stats.rankdata(np.abs(values))
    sums = np.array(list(product([-1, 1], repeat=len(values)))) @ ranks
    assert wilcoxon(np.array(values, float)).p == approx(np.mean(np.abs(sums) >= abs(np.sign(values) @ ranks)))


@pytest.mark.parametrize(("n", "method", "decimals"), [(40, "exact", 9), (200, "exact", 9), (300, "approx", 1)])
def test_many_pairs_equal_scipy(n, method, decimals):
    differences = np.random.default_rng(n).normal(0.15, 1, n).round(decimals)
    expected, ours = stats.wilcoxon(differences, method=method), wilcoxon(differences)
    assert (ours.statistic, ours.p) == approx((expected.statistic, expected.pvalue), rel=1e-6)


@given(st.integers(0, 10**6), st.integers(3, 8), st.integers(5, 12))
def test_friedman_equals_scipy_with_ties(seed, k, n):
    table = np.random.default_rng(seed).integers(0, 4, (n, k))
    ours = friedman(stats.rankdata(table, axis=1))
    assert (ours.chi2, ours.p) == approx(tuple(stats.friedmanchisquare(*table.T)))


def test_the_estimate_leaves_out_ties_as_the_test_does():
    differences = np.r_[np.zeros(20), np.arange(1.0, 9)]
    assert wilcoxon(differences).p < 0.05 and hodges_lehmann(differences, 0.05).low > 0
    assert hodges_lehmann(np.zeros(7), 0.05).value == 0


@pytest.mark.parametrize(("n", "decided"), [(3, False), (6, True)])
def test_the_bayesian_test_decides_nothing_on_few_datasets(n, decided):
    found = bayesian_signed_rank(np.full(n, 0.1), 1.0)
    assert (found.equivalent > 0.95, found.decides(found.equivalent)) == (True, decided)


@pytest.mark.parametrize("n", [6, 9, 40, 250])
def test_the_medians_interval_holds_the_shifts_that_the_test_accepts(n):
    differences = np.random.default_rng(n).normal(1, 1, n)
    median, low, high = hodges_lehmann(differences, 0.05)
    shifts = (low - 1e-8, low + 1e-8, high - 1e-8, high + 1e-8)
    assert [wilcoxon(differences - shift).p <= 0.05 for shift in shifts] == [True, False, False, True]
    assert wilcoxon(differences - median).p > 0.95


def test_five_datasets_have_no_distribution_free_interval():
    assert hodges_lehmann(np.arange(1.0, 6), 0.05) == approx((3, np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize("rope", [0.2, 0.45])
def test_the_bayesian_test_equals_a_plain_version(rope):
    values = np.r_[0, DEPRESSION]
    weights = np.random.default_rng(7).dirichlet([0.5] + [1] * len(DEPRESSION), 40_000)
    averages = np.add.outer(values, values) / 2
    regions = (averages > rope, np.abs(averages) < rope, averages < -rope)
    winners = np.argmax([np.einsum("di,ij,dj->d", weights, region * 1.0, weights) for region in regions], axis=0)
    ours = bayesian_signed_rank(DEPRESSION, rope)
    assert ours[:3] == approx(np.bincount(winners, minlength=3) / 40_000, abs=0.012)
    assert bayesian_signed_rank(DEPRESSION[::-1], rope) == ours
    assert bayesian_signed_rank(-DEPRESSION, rope)[:3] == approx(ours[2::-1], abs=0.015)


def test_equal_learners_are_equivalent_and_without_a_rope_neither_is_favoured():
    assert bayesian_signed_rank(np.zeros(10), 1.0)[:3] == (0, 1, 0)
    assert bayesian_signed_rank(np.zeros(10), 0.0)[:3] == (0.5, 0, 0.5)
