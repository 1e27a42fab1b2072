"""Logistic and linear regression against scikit-learn, and what must hold for any table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der
from sklearn import linear_model

from runner import LinearRegression, Logistic, SimpleLogistic
from runner.learners.functions.bfgs import minimise

seeds = st.integers(0, 10**6)


def overlapping(seed, n_classes):
    """Rows whose classes follow the first two of four columns loosely, and row weights."""
    random = np.random.default_rng(seed)
    y = np.arange(150) % n_classes
    return random.normal(size=(150, 4)) + np.outer(y, [0.5, -0.3, 0, 0]), y, random.uniform(0.5, 3, 150)


@given(seed=seeds, ridge=st.sampled_from([0.01, 1, 30]))
def test_logistic_finds_scikit_learns_optimum_on_standardised_columns(seed, ridge):
    X, y, weights = overlapping(seed, 2)
    centred = X - np.average(X, axis=0, weights=weights)
    standardised = centred / np.sqrt(weights @ centred**2 / (weights.sum() - 1))
    witness = linear_model.LogisticRegression(C=0.5 / ridge, solver="newton-cholesky", tol=1e-10)
    expected = witness.fit(standardised, y, weights).predict_proba(standardised)
    assert_allclose(Logistic(ridge=ridge).fit(X, y, weights).predict_proba(X), expected, atol=1e-4)


@given(seed=seeds, n_classes=st.integers(2, 5))
def test_logistics_errors_are_uncorrelated_with_every_column(seed, n_classes):
    X, y, weights = overlapping(seed, n_classes)
    errors = Logistic().fit(X, y, weights).predict_proba(X) - np.eye(n_classes)[y]
    assert np.abs(np.column_stack([X, np.ones(len(X))]).T * weights @ errors).max() < 0.01


@pytest.mark.parametrize("estimator", [Logistic(), SimpleLogistic(rounds=10)], ids=repr)
@given(seed=seeds)
def test_the_units_of_a_column_do_not_matter(estimator, seed):
    X, y, _ = overlapping(seed, 3)
    other = X * [1e-6, -1, 1e6, 3] + [0, 1e5, 0, -7]
    assert_allclose(estimator.fit(other, y).predict_proba(other), estimator.fit(X, y).predict_proba(X), atol=1e-4)


def test_boosting_for_long_reaches_the_maximum_likelihood():
    X, y, weights = overlapping(1, 2)
    boosted = SimpleLogistic(rounds=300).fit(X, y, weights).predict_proba(X)
    assert_allclose(boosted, Logistic().fit(X, y, weights).predict_proba(X), atol=1e-4)


def test_an_identifier_is_left_out():
    X, y, _ = overlapping(1, 2)
    named = np.column_stack([X.astype(object), [f"row {row}" for row in range(len(X))]])
    assert_allclose(Logistic().fit(named, y).predict_proba(named), Logistic().fit(X, y).predict_proba(X), atol=1e-4)


def test_the_search_follows_rosenbrocks_valley():
    assert_allclose(minimise(lambda x: (rosen(x), rosen_der(x)), np.array([-1.2, 1])), [1, 1], atol=1e-3)


@given(seed=seeds)
def test_plain_least_squares_is_scikit_learns(seed):
    X, y, weights = overlapping(seed, 5)
    ours = LinearRegression(selection="none", drop_collinear=False).fit(X, y * 1.5, weights)
    witness = linear_model.LinearRegression().fit(X, y * 1.5, weights)
    assert_allclose([*ours.coef_, ours.intercept_], [*witness.coef_, witness.intercept_], atol=1e-7)


@pytest.mark.parametrize("selection", ["m5", "greedy"])
@given(seed=seeds)
def test_selection_ends_with_least_squares_on_the_columns_that_it_keeps(selection, seed):
    X, y, _ = overlapping(seed, 5)
    ours = LinearRegression(selection=selection).fit(X, y * 1.5)
    kept = X[:, ours.coef_ != 0]
    assert ours.coef_[0] > 0
    assert_allclose(ours.predict(X), linear_model.LinearRegression().fit(kept, y * 1.5).predict(kept), atol=1e-7)
