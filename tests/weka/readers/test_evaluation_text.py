import math
import re

import pandas as pd
import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.metrics import pool, score


@pytest.mark.parametrize(
    ("name", "dataset", "learner", "correct", "total", "kappa", "mae", "auc"),
    [
        ("3.9.7/cli-J48-diabetes.txt", "diabetes", "J48", 567, 768, 0.4164, 0.3158, 0.751),
        ("3.9.7-de/cli-J48-diabetes.txt", "diabetes", "J48", 567, 768, 0.4164, 0.3158, 0.751),
        ("3.9.7/cli-IBk3-vote.txt", "vote", "IBk -I -K 3", 404, 435, 0.8518, 0.0808, 0.981),
        ("3.6.14/cli-IBk3-vote.txt", "vote", "IBk -I -K 3", 404, 435, 0.8518, 0.0808, math.nan),
        ("3.9.7/cli-ZeroR-iris-cv-only.txt", "iris", "ZeroR", 50, 150, 0, 0.4444, 0.5),
        ("3.9.7/cli-NaiveBayes-labor-unlabelled.txt", "labor-unlabelled", "NaiveBayes", 46, 48, 0.9064, 0.0693, 0.894),
        ("3.9.7/explorer-J48-labor.txt", "labor", "J48", 42, 57, 0.4415, 0.3192, 0.695),
        ("3.6.14/explorer-J48-labor.txt", "labor", "J48", 42, 57, 0.4415, 0.3192, 0.695),
        ("cases/awkward-summary.txt", "summary", "awkward", 2, 8.5, 0.009, 0.3819, 0.608),
    ],
)
def test_text_gives_the_cross_validation_block(weka, name, dataset, learner, correct, total, kappa, mae, auc):
    (row,) = results_frame(read_source(weka / name)).itertuples()
    assert (row.dataset, row.learner, row.fold, row.n_correct, row.n_test) == (dataset, learner, 0, correct, total)
    expected = (100 * correct / total, kappa, mae, auc)
    assert (row.accuracy, row.kappa, row.mae, row.auc) == pytest.approx(expected, abs=5e-5, nan_ok=True)


def test_a_percentage_split_gives_its_test_block(weka):
    study = read_source(weka / "cases/NaiveBayes-iris-split.txt")
    assert (study.fits[0].n_test, study.datasets[0].validation) == (51, "percentage split")


def test_explorer_buffers_may_follow_each_other(weka):
    text = read_text(weka / "3.9.7/explorer-J48-labor.txt")
    study = parse_source(text + text.replace("-M 2", "-M 9"), "all.txt")
    assert [fit.learner for fit in study.fits] == ["J48", "J48 -M 9"]


@pytest.mark.slow
def test_every_reference_text_and_listing_has_wekas_pooled_accuracy(shared):
    expected = pd.read_csv(shared / "weka/predictions/accuracy.csv").set_index(["dataset", "classifier"])
    paths = [path for path in (shared / "weka/outputs").glob("*/*") if re.match("cli|pred|explorer", path.name)]
    assert len(paths) == 33
    for path in (path for path in paths if "unlabelled" not in path.name):
        study = read_source(path)
        key = study.datasets[0].name, study.learners[0].name.replace("IBk -I -K 3", "IBk3-I")
        accuracy = score("accuracy", pool(fit.predictions for fit in study.fits), len(study.datasets[0].classes))
        assert accuracy == pytest.approx(expected.loc[key, "Percent_correct"], abs=1e-4), path


def test_a_locale_that_prints_no_incorrect_instances(weka):
    (fit,) = read_source(weka / "cases/turkish/J48-pond.txt").fits
    assert (fit.metrics["accuracy"], fit.n_test) == (70, 40)


def test_a_re_evaluation_in_the_buffer_is_left_out_with_a_note(weka):
    study = read_source(weka / "cases/re-evaluation.txt")
    assert [(fit.dataset, fit.metrics["accuracy"]) for fit in study.fits] == [("hives", 78)]
    assert "hives-autumn is left out" in study.notes[0]


def test_a_message_names_the_real_cause(weka):
    with pytest.raises(InputError, match="no test row has a class"):
        read_source(weka / "cases/no-test-classes.txt")
    with pytest.raises(InputError, match=r"Weka stopped: .*Cannot handle string"):
        parse_source("weka.core.UnsupportedAttributeTypeException: J48: Cannot handle string attributes!\n", "a.txt")


@pytest.mark.parametrize("name", ["explorer-PlainText.txt", "explorer-CSV.txt"])
def test_regression_text_gives_its_summary_and_predictions(weka, name):
    study = read_source(weka / "regression" / name)
    (fit,) = study.fits
    assert (study.task, study.datasets[0].n_rows, len(fit.predictions.actual)) == ("regression", 57, 56)
    assert fit.metrics == {"correlation": 0.1671, "mae": 0.7091, "rmse": 0.8428, "rae": 118.8616, "rrse": 116.2929}
    assert score("mae", fit.predictions, 0) == pytest.approx(0.7091, abs=5e-4)
