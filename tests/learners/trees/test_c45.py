import pickle
import sys
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from runner import C45
from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN
from runner.learners.trees.c45_tree import pessimistic_errors
from runner.learners.trees.tree import LEAF


@pytest.mark.parametrize(
    ("name", "leaves", "nodes"), [("iris", 5, 9), ("diabetes", 20, 39), ("labor", 3, 5), ("soybean", 61, 93)]
)
def test_the_tree_has_the_size_that_weka_prints(name, leaves, nodes):
    data = read_arff(BUILTIN[name].path)
    assert C45().fit(data.X, data.y).details() == {"leaves": leaves, "nodes": nodes}


@pytest.mark.parametrize("size", [1, 6, 9, 100])
def test_the_limit_for_a_leaf_without_errors_is_the_exact_binomial_one(size):
    errors = pessimistic_errors(np.array([size, 0.0]), 0.25, NormalDist().inv_cdf(0.75))
    assert binom.cdf(0, size, errors / size) == pytest.approx(0.25)


def test_a_missing_value_follows_every_branch_and_an_empty_branch_answers_as_its_parent():
    colours = pd.CategoricalDtype(["red", "green", "blue"])
    tree = C45().fit(pd.DataFrame({"colour": ["red"] * 6 + ["green"] * 2}, dtype=colours), ["a"] * 6 + ["b"] * 2)
    probabilities = tree.predict_proba(pd.DataFrame({"colour": ["green", "blue", None]}, dtype=colours))
    assert probabilities.tolist() == [[0, 1], [0.75, 0.25], [0.75, 0.25]]


@pytest.mark.parametrize("pruned", [False, True])
def test_a_tree_may_be_deeper_than_pythons_stack(pruned):
    n_runs = sys.getrecursionlimit() + 100
    X = np.repeat(np.arange(n_runs), 2)[:, None]
    y = X[:, 0] % 2
    tree = C45(pruned=pruned, subtree_raising=False).fit(X, y, sample_weight=np.full(len(y), 20.0))

    depths = np.zeros(tree.n_nodes_, int)
    for node in np.flatnonzero(tree.tree_.attribute != LEAF):
        depths[tree.tree_.first_child[node] :][:2] = depths[node] + 1
    assert depths.max() > sys.getrecursionlimit()
    # As J48 -S reports on these rows: however heavy, the last rows are too few to be cut, and 24 are misclassified.
    assert tree.details() == {"leaves": n_runs - 24, "nodes": 2 * (n_runs - 24) - 1}
    assert np.count_nonzero(pickle.loads(pickle.dumps(tree)).predict(X) != y) == 24


@given(seed=st.integers(0, 10**6), pruned=st.booleans())
def test_no_weight_is_lost_between_a_node_and_its_children(seed, pruned):
    random = np.random.default_rng(seed)
    X = random.integers(4, size=(120, 4)).astype(float)
    y = ((X[:, 0] > 1) + (X[:, 1] == 2) + (random.random(120) < 0.2)).astype(np.int32) + (X[:, 2] == 0)
    X[random.random(X.shape) < 0.15] = np.nan
    weights = random.lognormal(size=120)
    learner = C45(pruned=pruned)
    learner.fit_arrays(X, np.array([0, 4, 4, 0]), y, 3, weights)

    tree = learner.tree_
    np.testing.assert_allclose(tree.counts[0], np.bincount(y, weights, 3))
    for node in np.flatnonzero(tree.attribute != LEAF):
        children = tree.counts[tree.first_child[node] :][: tree.n_children[node]]
        np.testing.assert_allclose(children.sum(axis=0), tree.counts[node], atol=1e-4)


def test_reduced_error_pruning_gives_the_tree_of_weka_3_6():
    """J48 -R fails in Weka 3.9.7."""
    data = read_arff(BUILTIN["iris"].path)
    assert C45(reduced_error=True, folds=4, random_state=3).fit(data.X, data.y).describe().splitlines()[3:7] == [
        "petalwidth <= 0.6: Iris-setosa (38.0)",
        "petalwidth > 0.6",
        "|   petalwidth <= 1.7: Iris-versicolor (40.0/4.0)",
        "|   petalwidth > 1.7: Iris-virginica (35.0/1.0)",
    ]
