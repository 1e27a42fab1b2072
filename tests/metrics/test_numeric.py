import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk
from statsmodels.stats.weightstats import DescrStatsW

from runner.metrics import pool, score
from runner.study import Predictions


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(3, 40))
def test_pooled_metrics_equal_scikit_learns_and_compare_with_each_folds_training_mean(seed, n_rows):
    random = np.random.default_rng(seed)
    (actual, predicted), weights = random.normal(5, 3, (2, 2, n_rows)), random.uniform(0.5, 2, (2, n_rows))
    folds = [Predictions(None, actual[i], predicted[i], None, None, weights[i], 4.0 + i) for i in (0, 1)]
    y, guess, prior, w = actual.ravel(), predicted.ravel(), np.repeat([4.0, 5.0], n_rows), weights.ravel()
    rmse, mae = (
        [error(y, each, sample_weight=w) for each in (guess, prior)]
        for error in (sk.root_mean_squared_error, sk.mean_absolute_error)
    )
    expected = {
        "rmse": rmse[0],
        "mae": mae[0],
        "rrse": 100 * rmse[0] / rmse[1],
        "rae": 100 * mae[0] / mae[1],
        "r2": sk.r2_score(y, guess, sample_weight=w),
        "correlation": DescrStatsW(np.column_stack([y, guess]), w).corrcoef[0, 1],
    }
    assert {name: score(name, pool(folds), 0) for name in expected} == pytest.approx(expected)


def test_a_constant_prediction_has_no_correlation_and_a_constant_class_no_relative_error():
    varied, constant = np.array([1.0, 2.0, 4.0]), np.full(3, 0.1)
    assert score("correlation", Predictions(None, varied, constant, None), 0) == 0
    assert all(
        np.isnan(score(name, Predictions(None, constant, varied, None, training_mean=0.1), 0))
        for name in ("rae", "rrse", "r2")
    )
