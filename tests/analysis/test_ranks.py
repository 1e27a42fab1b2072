from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, studentized_range

from runner.analysis.ranks import Ranking, friedman, nemenyi_p


@given(st.sampled_from([(2, 5), (3, 4), (5, 3)]), st.integers(0, 10**6))
def test_the_exact_p_equals_a_count_over_all_shuffles(shape, seed):
    ranks = rankdata(np.random.default_rng(seed).integers(0, 4, shape), axis=1)
    if np.ptp(ranks):
        tables = np.array(list(product([ranks[0]], *map(permutations, ranks[1:]))))
        share = np.mean((tables.sum(axis=1) ** 2).sum(axis=1) >= (ranks.sum(axis=0) ** 2).sum())
        assert friedman(ranks).exact_p == pytest.approx(share)


def test_three_datasets_that_nearly_agree_are_no_evidence():
    ranking = Ranking(pd.DataFrame([[3, 2, 1], [3, 2, 1], [2, 3, 1]]), True, 0.05, "learners")
    assert ranking.friedman.f_p < 0.05
    assert (ranking.friedman.exact_p, ranking.significant) == (pytest.approx(7 / 36), False)


@pytest.mark.parametrize("k", [3, 11, 200])
@pytest.mark.parametrize("q", [0, 1.5, 3.2, 6])
def test_nemenyis_p_equals_scipys(k, q):
    assert nemenyi_p(q, k) == pytest.approx(studentized_range.sf(q * np.sqrt(2), k, np.inf), abs=1e-9)


def test_large_tables_are_left_to_iman_and_davenport():
    test = friedman(rankdata(np.random.default_rng(0).random((10, 7)), axis=1))
    assert (test.exact_p, test.deciding_p) == (None, test.f_p)
