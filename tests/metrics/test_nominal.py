from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from runner.analysis.classes import confusion_matrix, per_class
from runner.metrics import Scorable, of_task, score, score_all
from runner.study import DatasetInfo, Fit, Predictions
from tests.analysis.studies import hard

METRICS = [metric.name for metric in of_task("classification") if metric.name != "cost"]
WEKA = {
    "n_correct": "Number_correct", "accuracy": "Percent_correct", "kappa": "Kappa_statistic",
    "mae": "Mean_absolute_error", "rmse": "Root_mean_squared_error", "precision": "IR_precision", "recall": "IR_recall",
    "f1": "F_measure", "pr_auc": "Area_under_PRC", "precision_weighted": "Weighted_avg_IR_precision",
    "recall_weighted": "Weighted_avg_IR_recall", "f1_weighted": "Weighted_avg_F_measure",
    "mcc_weighted": "Weighted_avg_matthews_correlation", "auc": "Weighted_avg_area_under_ROC",
    "f1_macro": "Unweighted_macro_avg_F_measure",
}  # fmt: skip


def random_predictions(seed, n_rows=30, k=3):
    """Every class occurs and is predicted, and many probabilities tie."""
    random = np.random.default_rng(seed)
    actual, predicted = (random.permutation(np.r_[:k, random.integers(0, k, n_rows - k)]) for _ in range(2))
    votes = random.integers(0, 3, (n_rows, k)) + np.eye(k)[predicted]
    weights = random.choice([0.5, 1, 3], n_rows)
    return Predictions(None, actual, predicted, votes / votes.sum(axis=1, keepdims=True), None, weights)


@pytest.mark.parametrize("learner", ["NaiveBayes", "J48", "SMO"])
@pytest.mark.parametrize("dataset", ["iris", "labor", "breast-cancer"])
def test_wekas_predictions_give_wekas_figures_in_every_fold(fixtures, dataset, learner):
    listed = pd.read_csv(fixtures / "analysis" / "predictions" / dataset / f"{learner}.csv.gz")
    weka = pd.read_csv(fixtures / "analysis" / "experiment-run1.csv.gz")
    weka = weka[(weka.dataset == dataset) & (weka.learner == learner)].sort_values("Key_Fold")
    classes = pd.Index([column[2:] for column in listed.columns[4:]])
    folds = [
        Predictions(None, *(classes.get_indexer(rows[c]) for c in ("actual", "predicted")), rows.iloc[:, 4:].to_numpy())
        for _, rows in listed.groupby("fold")
    ]
    ours = score_all([Scorable(fold, len(classes), 0) for fold in folds])
    as_in_weka_3_6 = {"f1": 0, "f1_macro": 0.4, "f1_weighted": 8 / 15}  # its figures for labor, SMO, fold 1
    for name, column in (WEKA | ({"mcc": "Matthews_correlation"} if len(classes) == 2 else {})).items():
        expected = weka[column].to_numpy()
        if name.startswith("f1"):  # Weka 3.9 has no F-measure for a class that is never predicted; 3.6 and we have 0
            expected = np.where(np.isnan(expected), as_in_weka_3_6[name], expected)
        assert ours[name] == approx(expected, abs=1e-8, nan_ok=True), name
    if (dataset, learner) == ("breast-cancer", "NaiveBayes"):  # no probability is near 0, where the floors differ
        assert ours["log_loss"] / np.log(2) == approx(weka.SF_mean_scheme_entropy.to_numpy(), abs=1e-6)


def test_weighted_rows_give_the_figures_that_weka_prints(fixtures):
    rows = pd.read_csv(fixtures / "analysis" / "weighted-predictions.csv")
    actual, predicted, weights = (rows[name].to_numpy() for name in ("actual", "predicted", "weight"))
    found = Predictions(None, actual, predicted, rows.iloc[:, 3:].to_numpy(), None, weights)
    summary = {"accuracy": 76.7742, "kappa": 0.6467, "mae": 0.2673, "rmse": 0.3659}
    averages = {"precision_weighted": 0.766, "f1_weighted": 0.756, "mcc_weighted": 0.654, "auc": 0.912}
    assert {name: round(score(name, found, 3), 4) for name in summary} == summary
    assert {name: round(score(name, found, 3), 3) for name in averages} == averages
    assert score_all([Scorable(found, 3)])["n_correct"] == (actual == predicted).sum()
    fits, classes = [Fit("d", "L", predictions=found)], ["a", "b", "c"]
    matrix = confusion_matrix(fits, DatasetInfo("d", classes=classes))
    assert matrix.to_numpy().tolist() == [[13.75, 0, 0.75], [3.75, 6, 2], [0.5, 2, 10]]
    wekas = {"recall": 0.511, "precision": 0.750, "f1": 0.608, "mcc": 0.496, "auc": 0.849, "pr_auc": 0.732}
    assert per_class(fits, classes).loc["b", list(wekas)].round(3).to_dict() == wekas


@given(st.integers(0, 10**6), st.integers(6, 40), st.integers(2, 5))
def test_metrics_equal_scikit_learns(seed, n_rows, k):
    found = random_predictions(seed, n_rows, k)
    y, guess, p, w = found.actual, found.predicted, found.probabilities, {"sample_weight": found.weights}
    expected = {
        "accuracy": 100 * sk.accuracy_score(y, guess, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, guess, **w),
        "kappa": sk.cohen_kappa_score(y, guess, **w),
        "mcc": sk.matthews_corrcoef(y, guess, **w),
        "f1_macro": sk.f1_score(y, guess, average="macro", **w),
        "f1_weighted": sk.f1_score(y, guess, average="weighted", **w),
        "precision_weighted": sk.precision_score(y, guess, average="weighted", **w),
        "auc": sk.roc_auc_score(np.eye(k)[y], p, average="weighted", **w),
        "log_loss": sk.log_loss(y, p, **w),
        "brier": sk.brier_score_loss(y, p, **w),
        "f1": sk.f1_score(y == 1, guess == 1, **w),
        "pr_auc": sk.average_precision_score(y == 1, p[:, 1], **w),
    }
    ours = score_all([Scorable(found, k, 1)])
    assert {name: ours[name][0] for name in expected} == approx(expected, abs=1e-10)


def test_fits_scored_together_get_what_they_get_alone(monkeypatch):
    monkeypatch.setattr("runner.metrics.scoring._STACK_CELLS", 200)
    fits = [Scorable(random_predictions(i, 20 + i % 2, 2 + i % 3), 2 + i % 3, i % 2) for i in range(40)]
    fits += [None, Scorable(hard([], []), 2), Scorable(hard([0, 1] * 10, [1] * 20), 2, 0)]
    together = pd.DataFrame(score_all(fits))
    pd.testing.assert_frame_equal(
        together, pd.concat(pd.DataFrame(score_all([f])) for f in fits).set_axis(together.index)
    )
    assert together.iloc[40:42].isna().all(axis=None)


def test_without_probabilities_their_metrics_are_undefined():
    found = replace(random_predictions(1), probabilities=None)
    undefined = {name for name in METRICS if np.isnan(score(name, found, 3, 0))}
    assert undefined == {"auc", "pr_auc", "log_loss", "brier", "mae", "rmse"}


def test_areas_prefer_decision_scores():
    votes, margins = np.array([[1.0, 0], [1, 0], [1, 0]]), np.array([[3.0, -3], [2, -2], [1, -1]])
    found = Predictions(None, np.array([0, 0, 1]), np.zeros(3, int), votes, margins)
    assert (score("auc", found, 2), score("pr_auc", found, 2, 1)) == (1, 1)
    assert score("auc", replace(found, scores=None), 2) == 0.5


def test_ignoring_a_class_costs_f1_and_leaves_precision_undefined():
    found = hard([0, 0, 0, 1], [0, 0, 0, 0])
    assert (score("f1", found, 2, 1), score("f1_macro", found, 2)) == (0, approx(3 / 7))
    assert np.isnan([score(name, found, 2, 1) for name in ("precision", "precision_weighted", "mcc")]).all()


def test_a_declared_class_without_rows_changes_only_the_errors_per_class():
    found = random_predictions(3)
    wider = replace(found, probabilities=np.c_[found.probabilities, np.zeros(30)])
    changed = {name for name in METRICS if score(name, found, 3, 0) != approx(score(name, wider, 4, 0))}
    assert changed == {"mae", "rmse"}
