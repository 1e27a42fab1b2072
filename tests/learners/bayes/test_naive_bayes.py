"""Naive Bayes with kernels, and for word counts, against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.naive_bayes import MultinomialNB

from runner import InputError, NaiveBayes, NaiveBayesMultinomial

seeds = st.integers(0, 10**6)


@given(seed=seeds)
def test_kernel_densities_are_within_two_percent_of_the_whole_sum(seed):
    random = np.random.default_rng(seed)
    x, y = np.append(np.arange(30), random.integers(30, size=50)), np.arange(80) % 2
    joint = []
    for own in (x[y == 0], x[y == 1]):
        kernels = stats.norm(own[:, None], np.ptp(own) / np.sqrt(len(own)))
        joint.append((kernels.cdf(x + 0.5) - kernels.cdf(x - 0.5)).mean(axis=0))
    found = NaiveBayes(kernel_density=True).fit(x[:, None], y).predict_proba(x[:, None])
    assert_allclose(found[:, 0] / found[:, 1], joint[0] / joint[1], rtol=0.02)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@given(seed=seeds)
def test_word_counts_give_scikit_learns_probabilities(form, seed):
    random = np.random.default_rng(seed)
    X, y, weights = random.poisson(0.4, (30, 12)) * 1.5, np.arange(30) % 3, random.uniform(0.1, 4, 30)
    prior = np.bincount(y, weights) + 1
    expected = MultinomialNB(class_prior=prior / prior.sum()).fit(X, y, weights).predict_proba(X)
    assert_allclose(NaiveBayesMultinomial().fit(form(X), y, weights).predict_proba(form(X)), expected)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("value", "named"), [(-2, "the value -2"), (np.nan, "a missing value")])
def test_what_is_no_count_is_refused_with_its_attribute(form, value, named):
    with pytest.raises(InputError, match=f'"x1" has {named}'):
        NaiveBayesMultinomial().fit(form([[1.0, 0, 2], [0, value, 1]]), ["a", "b"])
