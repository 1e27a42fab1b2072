"""A study in a notebook: no file goes in, and the result shows itself."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import runner

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    random, y = np.random.default_rng(0), np.arange(120) % 2
    frame = pd.DataFrame({"x": y + random.normal(size=120), "class": np.array(["no", "<yes>"])[y]})
    experiment = {
        "datasets": [{"name": "mine", "frame": frame}],
        "learners": [{"kind": "svm", "name": "<SVM>"}, {"kind": "zero_r"}],
        "validation": {"folds": 3},
        "report": {"metrics": ["accuracy", "auc"]},
    }
    return runner.run_experiment(experiment, out=tmp_path_factory.mktemp("out"), jobs=1, quiet=True)


def test_the_predictions_give_the_reports_accuracy_and_roc_area(result):
    assert not (result.report.parent / "predictions.csv").exists()
    results = result.results.set_index(["learner", "fold"])
    folds = result.predictions.query("learner == '<SVM>'").groupby("fold")
    assert sorted(folds.obj["row"]) == [*range(1, 121)]
    for fold, rows in folds:
        area = roc_auc_score(rows["actual"] == "<yes>", [scores[1] for scores in rows["scores"]])
        expected = [100 * (rows["actual"] == rows["predicted"]).mean(), area]
        assert results.loc[("<SVM>", fold), ["accuracy", "auc"]].tolist() == pytest.approx(expected)


def test_a_result_shows_its_answer_table_and_figure(result):
    shown = result._repr_html_()
    assert (shown.count("<table"), shown.count("<svg")) == (1, 1)
    assert "&lt;SVM&gt;" in shown and not any(text in shown for text in ("<SVM>", "<script", 'href="tables'))
