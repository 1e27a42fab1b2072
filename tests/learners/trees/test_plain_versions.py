"""The trees' kernels against plain NumPy and scikit-learn, and what must hold of any tree."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import runner
from runner.learners.inputs import as_rows, training_table
from runner.learners.trees.ranks import training_data
from runner.learners.trees.tree import LEAF

seeds = st.integers(0, 10**6)


def mixed_rows(seed, n_rows=80, gaps=0.1):
    """Two numeric and two nominal attributes, three classes, and weights that are whole for even seeds."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"fine": random.normal(size=n_rows).round(2), "coarse": random.integers(5, size=n_rows) / 2})
    codes = random.integers([2, 6], size=(n_rows, 2))
    y = ((X["fine"] > 0) + codes[:, 1] // 4 + (random.random(n_rows) < 0.2)).to_numpy() % 3
    X["flag"], X["site"] = pd.Categorical(codes[:, 0], range(2)), pd.Categorical(codes[:, 1], range(7))
    weights = random.lognormal(size=n_rows) if seed % 2 else random.integers(1, 4, n_rows).astype(float)
    return X.mask(random.random(X.shape) < gaps), y, weights


def impurity(y, weights, branches, nominal):
    """The entropy, or the squared deviations, summed over the branches."""
    total = 0.0
    for rows in filter(np.any, branches):
        if nominal:
            counts = np.bincount(y[rows], weights[rows])
            total -= xlogy(counts, counts / counts.sum()).sum()
        else:
            total += weights[rows] @ (y[rows] - np.average(y[rows], weights=weights[rows])) ** 2
    return total


@given(values=st.lists(st.floats(allow_infinity=False) | st.sampled_from([0.0, -0.0, 1.0]), min_size=1, max_size=60))
def test_ranks_are_positions_among_the_sorted_distinct_values(values):
    table, _ = training_table(as_rows(np.array(values)[:, None]), np.zeros(len(values), int), None, "classification")
    data = training_data(table)
    distinct = np.unique(np.append(values, np.nan))
    np.testing.assert_array_equal(data.values[0, : data.missing[0] + 1], distinct)
    np.testing.assert_array_equal(distinct[data.ranks[0]], values)


@given(seed=seeds, nominal=st.booleans())
def test_no_test_is_better_than_the_stumps(seed, nominal):
    X, y, weights = mixed_rows(seed)
    stump = (runner.DecisionStump() if nominal else runner.DecisionStumpRegressor()).fit(X, y, weights)

    def score(attribute, value):
        column = X.iloc[:, attribute].astype(float).to_numpy()
        true, missing = column <= value if attribute < 2 else column == value, np.isnan(column)
        return impurity(y, weights, [true, ~true & ~missing, missing], nominal)

    tests = [(j, value) for j in range(4) for value in np.unique(X.iloc[:, j].dropna())[: -1 if j < 2 else None]]
    assert score(stump.attribute_, stump.value_) == pytest.approx(min(score(*test) for test in tests))


@given(seed=seeds, nominal=st.booleans())
def test_a_random_tree_that_draws_every_attribute_is_scikit_learns_tree(seed, nominal):
    random = np.random.default_rng(seed)
    X, weights = random.permuted(np.tile(np.arange(300.0), (3, 1)), axis=1).T, 1 + random.random(300)
    y = X[:, 0] - X[:, 1] + random.normal(0, 100, 300)
    if nominal:
        ours, theirs = runner.RandomTree(), DecisionTreeClassifier(criterion="entropy", random_state=0)
        y, answer = np.digitize(y, [-60, 60]), "predict_proba"
    else:
        ours, theirs, answer = runner.RandomTreeRegressor(), DecisionTreeRegressor(random_state=0), "predict"
    ours.set_params(n_attributes=3, max_depth=3).fit(X, y, weights)
    theirs.set_params(max_depth=3).fit(X, y, weights)
    np.testing.assert_allclose(getattr(ours, answer)(X), getattr(theirs, answer)(X), atol=1e-9)


def test_a_tree_of_far_more_nodes_than_rows_fits_its_training_rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame({j: pd.Categorical(random.integers(4, size=200), range(300)) for j in range(12)})
    y = random.integers(2, size=200)
    tree = runner.RandomTree().fit(X, y)
    assert tree.n_nodes_ > 50 * len(y)
    assert tree.predict(X).tolist() == y.tolist()


@given(seed=seeds, nominal=st.booleans())
def test_a_pruned_tree_counts_every_row_once_in_its_leaves(seed, nominal):
    X, y, weights = mixed_rows(seed)
    tree = (runner.REPTree() if nominal else runner.REPTreeRegressor()).fit(X, y, weights).tree_
    counted = tree.counts[tree.attribute == LEAF].sum(axis=0)
    expected = np.bincount(y, weights) if nominal else [weights @ y**power for power in range(3)]
    np.testing.assert_allclose(counted, expected, atol=1e-4)


@given(seed=seeds, pruned=st.booleans(), binary=st.booleans())
def test_parts_rules_count_every_row_once(seed, pruned, binary):
    X, y, weights = mixed_rows(seed)
    rules = runner.PART(pruned=pruned, binary_splits=binary).fit(X, y, weights).rules_
    np.testing.assert_allclose(rules.counts.sum(axis=0), np.bincount(y, weights), atol=1e-4)
    assert rules.start[-2] == rules.start[-1]  # the last rule has no test


def test_a_forests_importances_are_scikit_learns_for_trees_that_draw_every_attribute():
    random = np.random.default_rng(0)
    X = random.random((400, 4))
    y = X @ [0, 1, 2, 3] + random.normal(0, 0.1, 400)
    ours = runner.RandomForestRegressor(n_attributes=4, n_trees=40).fit(X, y)
    theirs = RandomForestRegressor(40, random_state=0).fit(X, y)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.02)


@given(seed=seeds)
def test_an_unsmoothed_model_tree_finds_the_lines_on_both_sides_of_a_step(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([np.arange(200) % 2, random.random(200)])
    slopes = random.uniform(15, 30, 2) * [1, -1]
    y = np.where(X[:, 0], 60 + slopes[0] * X[:, 1], slopes[1] * X[:, 1])
    tree = runner.M5P(smoothed=False).fit(X, y)
    assert tree.n_leaves_ == 2
    np.testing.assert_allclose(tree.predict([[1, 2], [0, 2]]), 2 * slopes + [60, 0], rtol=1e-6)
