"""``fit`` from Python gives the probabilities that an experiment stores."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tomli_w

from runner import MultiDN, read_arff, read_data, run_experiment
from runner.datasets.arff.writer import format_arff
from runner.learners.estimators import estimator_class

KINDS = ("zero_r", "naive_bayes", "tan", "multidn", "c45", "knn", "svm", "mlp")
SETTINGS = {kind: {} for kind in KINDS} | {"mlp": {"random_state": 1, "epochs": 20}}
CASES = {"mixed": ("labor", False), "mixed-weighted": ("labor", True), "nominal-weighted": ("breast-cancer", True)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Learners of every view, run on a given split of each case. Both datasets have missing values."""
    folder = tmp_path_factory.mktemp("run")
    for case, (name, weighted) in CASES.items():
        data = read_data(f"builtin:{name}")
        for side, rows in (("train", data.frame.index % 4 > 0), ("test", data.frame.index % 4 == 0)):
            weights = np.random.default_rng(1).choice([0.5, 1, 3], rows.sum()) if weighted else None
            part = replace(data, frame=data.frame[rows], weights=weights)
            (folder / f"{case}-{side}.arff").write_text(format_arff(part), encoding="utf-8")
    experiment = {
        "datasets": [{"name": case, "train": f"{case}-train.arff", "test": f"{case}-test.arff"} for case in CASES],
        "report": {"predictions": True},
        "learners": [{"kind": kind, **settings} for kind, settings in SETTINGS.items()],
    }
    (folder / "all.toml").write_text(tomli_w.dumps(experiment), encoding="utf-8")
    assert not run_experiment(folder / "all.toml", folder / "out", jobs=1, quiet=True).failures
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_the_probabilities_are_the_same(folder, kind):
    learner, stored = estimator_class(kind)(**SETTINGS[kind]), pd.read_csv(folder / "out" / "predictions.csv")
    for case in CASES:
        if case == "mixed-weighted" and learner.view == "binned":
            continue  # The two bin weighted numbers differently: see the next test.
        train, test = (read_arff(folder / f"{case}-{side}.arff") for side in ("train", "test"))
        rows = stored[(stored.dataset == case) & (stored.learner == kind)]
        learner.fit(train.X, train.y, train.weights)
        assert learner.predict(test.X).tolist() == rows.predicted.tolist()
        expected = np.array(rows.probabilities.map(json.loads).tolist())[:, learner.model_.class_order]
        assert learner.predict_proba(test.X) == pytest.approx(expected, abs=1e-12)


def test_in_python_a_whole_weight_is_that_many_rows(shipped):
    data = shipped("iris")
    weights = np.random.default_rng(1).integers(0, 5, len(data.y))
    repeated = data.frame.index.repeat(weights)
    expected = MultiDN().fit(data.X.loc[repeated], data.y.loc[repeated]).predict_proba(data.X)
    assert MultiDN().fit(data.X, data.y, weights).predict_proba(data.X) == pytest.approx(expected)
