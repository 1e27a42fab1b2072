"""ZeroR, naive Bayes and TAN against what Weka 3.9.7 predicted in stratified 10-fold cross-validation, seed 1."""

import numpy as np
import pandas as pd
import pytest

from runner import TAN, NaiveBayes, ZeroR, read_arff
from runner.datasets.to_table import to_table
from runner.filters.views import fit_encoder
from runner.resampling.folds import make_splits

LEARNERS = {"ZeroR": ZeroR(), "NaiveBayes": NaiveBayes(), "NaiveBayes-D": NaiveBayes(discretize=True), "TAN": TAN()}


def compare(table, name, folder):
    """Per row: whether the prediction is Weka's, and the largest gap between the probabilities."""
    learner, n_classes = LEARNERS[name], len(table.header.classes)
    ours = np.empty((len(table.y), n_classes))
    for split in make_splits(table):
        X, y, weights = table.X[split.train], table.y[split.train], table.weights[split.train]
        encoder = fit_encoder(learner.view, X, table.cards, y, n_classes, weights)
        learner.fit_arrays(encoder.transform(X), encoder.cards, y, n_classes, weights)
        ours[split.test] = learner.predict_arrays(encoder.transform(table.X[split.test])).probabilities
    weka = pd.read_csv(folder / f"{name}.csv.gz", dtype={"predicted": str}).sort_values("row")
    same = np.array(table.header.classes)[ours.argmax(axis=1)] == weka["predicted"].to_numpy()
    return same, np.abs(ours - weka.iloc[:, 4:].to_numpy()).max(axis=1)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("dataset", ["iris", "labor", "vote", "balance"])
def test_probabilities_equal_wekas(fixtures, table_of, dataset, name):
    same, gaps = compare(table_of(dataset), name, fixtures / "bayes" / dataset)
    assert same.all()
    # In one fold of iris and of labor, rounding error decides between equal arcs in Weka.
    assert (gaps < 1e-9).mean() >= (0.89 if name == "TAN" and dataset in ("iris", "labor") else 1)


def test_agreement_on_all_the_reference_datasets(shared):
    agreement = {name: [] for name in LEARNERS}
    for folder in (shared / "weka" / "predictions").glob("*/"):
        dataset = read_arff(shared / "datasets" / "uci" / f"{folder.name}.arff")
        dataset.class_name = "class" if folder.name == "wine" else None
        for name, rows in agreement.items():
            rows.append(compare(to_table(dataset), name, folder)[0])
    tan = agreement.pop("TAN")
    assert all(np.concatenate(rows).sum() == 10_321 for rows in agreement.values())
    assert np.concatenate(tan).mean() >= 0.98
    assert min(same.mean() for same in tan) >= 0.93


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-50, 0), (2.0**60, 0), (1, 2.0**40)])
def test_naive_bayes_does_not_depend_on_the_unit(scale, shift):
    X, y = np.array([[0.0], [1], [2], [3], [4], [5], [6], [7]]), list("aabababb")
    moved = X * scale + shift
    assert NaiveBayes().fit(moved, y).predict_proba(moved) == pytest.approx(NaiveBayes().fit(X, y).predict_proba(X))


def test_naive_bayes_takes_an_infinite_value_as_the_nearest_finite_one():
    y = list("aaabbb")
    finite, infinite = [[1], [1], [2], [3], [5], [5]], [[-np.inf], [1], [2], [3], [5], [np.inf]]
    expected = NaiveBayes().fit(finite, y).predict_proba(finite)
    assert NaiveBayes().fit(infinite, y).predict_proba(infinite) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_naive_bayes_neither_underflows_nor_overflows_on_many_attributes(scale):
    y = np.arange(40) % 2
    X = (np.random.default_rng(0).normal(size=(40, 1000)) + y[:, None]) * scale
    assert NaiveBayes().fit(X, y).predict_proba(X)[:, 1] == pytest.approx(y)
