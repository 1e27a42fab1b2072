"""Costs, and the other metrics for imbalanced classes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import gmean
from sklearn.metrics import confusion_matrix, recall_score

from runner.metrics import cost_matrix, cost_problem, score
from runner.settings import Cost
from runner.study import DatasetInfo, Predictions


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_for_imbalanced_classes_follow_from_scikit_learns_confusion_matrix(seed, k):
    random, actual = np.random.default_rng(seed), np.arange(30) % k
    predicted, weights, costs = random.integers(k, size=30), random.uniform(0.5, 2, 30), random.uniform(0, 9, (k, k))
    specificity = recall_score(actual != 1, predicted != 1, sample_weight=weights)
    expected = {
        "g_mean": gmean(recall_score(actual, predicted, average=None, sample_weight=weights)),
        "specificity": specificity,
        "false_positive_rate": 1 - specificity,
        "cost": (confusion_matrix(actual, predicted, sample_weight=weights) * costs).sum() / weights.sum(),
    }
    found = Predictions(None, actual, predicted, None, weights=weights)
    assert {name: score(name, found, k, 1, tuple(map(tuple, costs))) for name in expected} == pytest.approx(expected)


def test_unlisted_errors_cost_one_and_a_datasets_own_entry_wins():
    costs = [
        Cost(actual="ill", predicted="well", cost=9.0, dataset="b"),
        Cost(actual="ill", predicted="well", cost=5.0),
    ]
    assert cost_matrix(costs, "a", ["well", "ill"]) == ((0, 1), (5, 0))
    assert cost_matrix(costs, "b", ["ill", "well"]) == ((0, 9), (1, 0))
    assert cost_matrix(costs, "c", ["yes", "no"]) is None


def test_a_misspelt_class_is_refused():
    datasets = [DatasetInfo("a", classes=["well", "sick"])]
    assert 'did you mean "sick"' in cost_problem([Cost(actual="sik", predicted="well", cost=5.0)], datasets)
