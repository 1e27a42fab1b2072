"""Filters of attributes, against scikit-learn and plain versions."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.impute import SimpleImputer
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score
from sklearn.preprocessing import MinMaxScaler

from runner.errors import InputError
from runner.filters.columns import Normalize, Remove, ReplaceMissingValues, Standardize
from runner.filters.discretize import Discretize, NumericToNominal
from runner.filters.information import BinnedColumns
from runner.filters.selection import BestFirst, Correlations, GainRatio, InfoGain

SEEDS = st.integers(0, 10**6)


def standardized(train, test):
    return (test - np.nanmean(train, axis=0)) / np.nanstd(train, axis=0, ddof=1)


def in_four_bins(train, test):
    cuts = np.linspace(np.nanmin(train, axis=0), np.nanmax(train, axis=0), 5)[1:-1]
    return np.where(np.isnan(test), np.nan, (test[:, None] > cuts).sum(axis=1))


@pytest.mark.parametrize(
    ("ours", "plain"),
    [
        (Normalize(scale=2, translation=-1), lambda train, test: MinMaxScaler((-1, 1)).fit(train).transform(test)),
        (ReplaceMissingValues(), lambda train, test: SimpleImputer().fit(train).transform(test)),
        (Standardize(), standardized),
        (Discretize(n_bins=4), in_four_bins),
        (Remove(attributes="3,1,last", invert=True), lambda train, test: test[:, [2, 0]]),
    ],
    ids=["normalize", "impute", "standardize", "discretize", "remove"],
)
@given(seed=SEEDS)
def test_test_rows_are_changed_by_what_the_training_rows_taught(make_table, ours, plain, seed):
    random = np.random.default_rng(seed)
    X = np.where(random.random((40, 3)) < 0.1, np.nan, random.normal(5, 3, (40, 3)))
    table = make_table(np.arange(40) % 2, X)
    assert_allclose(ours.learn(table.take(np.arange(20))).apply(table).X, plain(X[:20], X), atol=1e-12)


@given(n_bins=st.integers(1, 8), per_bin=st.integers(1, 6), seed=SEEDS)
def test_bins_of_equal_frequency_hold_equally_many_distinct_values(make_table, n_bins, per_bin, seed):
    X = np.random.default_rng(seed).lognormal(size=(n_bins * per_bin, 1))
    rows = Discretize(n_bins=n_bins, equal_frequency=True).fit(make_table(np.zeros(len(X)), X), 0).rows
    assert np.bincount(rows.X[:, 0].astype(int)).tolist() == [per_bin] * n_bins


def test_a_number_that_training_did_not_see_is_no_label(make_table):
    table = make_table([0] * 6, [[2.5], [-1], [np.nan], [0], [7], [2.5000001]])
    rows = NumericToNominal().learn(table.take(np.arange(3))).apply(table)
    assert rows.header.values[0] == ("-1", "2.5")
    assert_array_equal(rows.X[:, 0], [1, 0, np.nan, np.nan, np.nan, 1])


@pytest.mark.parametrize(("attributes", "message"), [("last", 'remove the class "class"'), ("3", "has only 2")])
def test_remove_refuses_the_class_and_attributes_that_are_not_there(make_table, attributes, message):
    with pytest.raises(InputError, match=message):
        Remove(attributes=attributes).learn(make_table([0, 1]))


def noisy_copies(make_table, seed):
    """Five nominal attributes, each of which equals the class in a share of the rows."""
    random = np.random.default_rng(seed)
    y = random.integers(3, size=100)
    X = np.where(random.random((100, 5)) < 0.9 * random.random(5), y[:, None], random.integers(4, size=(100, 5)))
    return make_table(y, X, [4] * 5), X.T, y


@given(seed=SEEDS)
def test_gains_are_scikit_learns_mutual_information(make_table, seed):
    table, columns, y = noisy_copies(make_table, seed)
    information = BinnedColumns.of(table).against(table.y, 3, missing_as_value=False)
    nats = np.array([mutual_info_score(column, y) for column in columns])
    assert_allclose(InfoGain().scores(information), nats / np.log(2))
    assert_allclose(GainRatio().scores(information), nats / [entropy(np.bincount(column)) for column in columns])


@given(seed=SEEDS, direction=st.sampled_from(["forward", "backward", "both"]))
def test_no_single_step_improves_the_merit_of_the_chosen_subset(make_table, seed, direction):
    table, columns, y = noisy_copies(make_table, seed)
    correlations = Correlations(table, missing_as_value=False)
    chosen = BestFirst(direction=direction).choose(correlations)
    relevance = sum(normalized_mutual_info_score(columns[j], y) for j in chosen)
    redundancy = sum(normalized_mutual_info_score(columns[i], columns[j]) for i, j in combinations(chosen, 2))
    merit, after_a_step = correlations.merits(chosen)
    assert merit == pytest.approx(relevance / np.sqrt(len(chosen) + 2 * redundancy), rel=1e-6)
    member = np.isin(np.arange(5), chosen)
    allowed = {"forward": ~member, "backward": member, "both": member | ~member}[direction]
    assert (after_a_step[allowed] <= merit + 1e-5).all()
