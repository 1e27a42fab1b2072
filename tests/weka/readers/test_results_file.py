import re

import pandas as pd
import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.weka.columns import FIRST_CLASS

CSV = "3.9.7-de/two-runs.csv.gz"
ARFF = "experiments/percentage-split.results.arff"


def figures(study):
    return results_frame(study)[["dataset", "learner", "repeat", "fold", "n_test", "n_correct", "accuracy", "auc"]]


def test_one_class_figures_say_whose_they_are(weka):
    study = read_source(weka / ARFF)
    assert {info.positive for info in study.datasets} == {FIRST_CLASS}
    never_predicted = results_frame(study).query("dataset == 'labor' and learner == 'ZeroR'")
    assert never_predicted["f1"].tolist() == [0] * 5


def test_a_split_in_file_order_is_not_taken_for_a_random_one(weka):
    assert {fit.split_scheme.encode() for fit in read_source(weka / "cases/order-preserved.arff").fits} == {""}
    assert {fit.split_scheme.encode() for fit in read_source(weka / "cases/split-70.arff").fits} == {"split:?:1"}


def test_files_that_share_a_relation_name_are_not_pooled(weka):
    study = parse_source(read_text(weka / CSV).replace("\nlabor,", "\niris,"), "r.csv")
    assert [(info.name, info.n_rows) for info in study.datasets] == [("iris", 150), ("iris (2)", 57)]
    assert "share a relation name" in study.warnings[0]


def test_repeated_rows_count_once(weka):
    text = read_text(weka / CSV)
    assert figures(parse_source(text + text, "r.csv")).equals(figures(parse_source(text, "r.csv")))


def test_a_scheme_that_cannot_handle_a_dataset_leaves_a_gap(weka):
    lines = [line for line in read_text(weka / CSV).split("\n") if not re.match(r"labor,.*J48", line)]
    assert parse_source("\n".join(lines), "r.csv").warnings == ["r.csv has no results for J48 on labor."]


def test_results_with_their_columns_in_another_order_read_the_same(weka):
    table = pd.read_csv(weka / CSV, quotechar="'", dtype=str, keep_default_na=False)
    turned = table[table.columns[::-1]].to_csv(index=False)
    pd.testing.assert_frame_equal(figures(parse_source(turned, "turned.csv")), figures(read_source(weka / CSV)))
    with pytest.raises(InputError, match="line 2: Key_Dataset is empty"):
        parse_source(table.assign(Key_Dataset="").to_csv(index=False), "blank.csv")


def test_half_the_folds_of_a_single_run_are_refused(weka):
    with pytest.raises(InputError, match="do not cover"):
        parse_source("\n".join(read_text(weka / CSV).split("\n")[:6]), "r.csv")


@pytest.mark.slow
def test_every_reference_experiment_has_the_means_of_wekas_tester(shared):
    pairs = pd.read_csv(shared / "weka/outputs/3.9.7/ttest-pairs.csv")
    expected = pairs.groupby(["dataset", "b"])["mean_b"].first()
    paths = list((shared / "weka/outputs").glob("*/experiment.*"))
    assert len(paths) == 6
    for path in paths:
        study = read_source(path)
        numbers = {learner.name: number for number, learner in enumerate(study.learners, 1)}
        for (dataset, learner), mean in results_frame(study).groupby(["dataset", "learner"])["accuracy"].mean().items():
            assert numbers[learner] == 1 or mean == pytest.approx(expected[dataset, numbers[learner]], abs=1e-5)


def test_regression_results_give_each_fold(weka):
    study = read_source(weka / "experiments/regression.results.arff")
    assert (study.task, len(study.fits)) == ("regression", 60)
    assert study.fits[0].metrics == {"mae": 99.262903, "rmse": 185.29082, "rae": 100, "rrse": 100, "correlation": 0}
