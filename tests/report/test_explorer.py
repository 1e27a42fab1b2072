import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from runner.report.explorer.datasets import GRID, curves
from runner.study import Predictions


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(10, 2000), st.integers(0, 3))
def test_the_areas_under_the_drawn_curves_are_scikit_learns(seed, n_rows, digits):
    random, actual = np.random.default_rng(seed), np.arange(n_rows) % 3 == 0
    scores, weights = (actual + random.normal(size=n_rows)).round(digits), random.uniform(0.5, 2, n_rows)
    found = curves(Predictions(None, actual.astype(int), actual, None, np.column_stack([-scores, scores]), weights), 1)
    roc, pr = (np.vstack([[0, 0], np.reshape(found[name], (-1, 2)).cumsum(axis=0) / GRID]).T for name in ("roc", "pr"))
    assert np.trapezoid(roc[1], roc[0]) == pytest.approx(roc_auc_score(actual, scores, sample_weight=weights), abs=0.01)
    precision = average_precision_score(actual, scores, sample_weight=weights)
    assert np.diff(pr[0]) @ pr[1][1:] == pytest.approx(precision, abs=0.015)
