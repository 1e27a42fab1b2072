import gzip
import math
import re

import numpy as np
import pandas as pd
import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.metrics import pool, score
from runner.weka.columns import FIRST_CLASS
from runner.weka.naming import UNNAMED, Hints, guess_names

CSV = "3.9.7-de/two-runs.csv.gz"
ARFF = "experiments/percentage-split.results.arff"


def figures(study):
    return results_frame(study)[["dataset", "learner", "repeat", "fold", "n_test", "n_correct", "accuracy", "auc"]]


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


def test_a_meta_classifier_is_not_named_after_the_model_inside_it(weka):
    text = read_text(weka / "3.9.7/cli-J48-diabetes.txt").replace("J48 pruned", "Boosted models:\n\nJ48 pruned")
    assert parse_source(text, "boosted-diabetes.txt").learners[0].name == "boosted"


@pytest.mark.parametrize(
    "name", ["3.9.7/pred-J48-iris.txt", "3.9.7/pred-J48-iris-distribution.csv", "3.6.14/pred-J48-iris-distribution.txt"]
)
def test_a_listing_gives_each_fold(weka, name):
    study = read_source(weka / name)
    experimenter = [fit for fit in read_source(weka / CSV).fits if (fit.dataset, fit.learner) == ("iris", "J48")][:10]
    ours = results_frame(study)
    assert ours["n_correct"].tolist() == [fit.metrics["n_correct"] for fit in experimenter]
    assert {fit.split_scheme.encode() for fit in study.fits} == {""}
    assert ours["log_loss"].isna().all()
    if "distribution" in name:
        assert ours["mae"].tolist() == pytest.approx([fit.metrics["mae"] for fit in experimenter], abs=5e-4)


@pytest.mark.parametrize("name", ["awkward-listing.txt", "awkward-listing.csv", "awkward-listing-3.6.txt"])
def test_a_listing_with_awkward_labels_attributes_and_an_unlabelled_row(weka, name):
    study = read_source(weka / "cases" / name)
    rows = pool(fit.predictions for fit in study.fits)
    assert (rows.actual.tolist(), rows.predicted.tolist()) == ([1, 3, 0, 2, 1, 3, 0], [0, 3, 2, 1, 2, 3, 1])
    assert study.datasets[0].classes[1:] == ["a,b", "1:2 +", "it's"]
    assert rows.scores is None if name == "awkward-listing.txt" else rows.scores[0].tolist() == [0.999, 0.001, 0, 0]


def test_experimenter_results_have_the_means_of_wekas_analyse_table(weka):
    folds = results_frame(read_source(weka / "experiments/crossvalidation.results.arff.gz"))
    for name in ("3.9.7/analyse-tab.txt", "3.6.14/ttest-table.txt"):
        table = results_frame(read_source(weka / name))
        both = table.merge(
            folds.groupby(["dataset", "learner"], as_index=False)["accuracy"].mean(), on=["dataset", "learner"]
        )
        assert (len(table), len(both)) == (30, 6)
        assert both["accuracy_x"].tolist() == both["accuracy_y"].round(2).tolist()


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


def as_spreadsheet_saves_it(text):
    rows = [line.split(",") for line in text.splitlines()]
    cells = [[re.sub(r"^(-?\d+)\.(\d)", r"\1,\2", cell) for cell in row] for row in rows]
    return "Results;;\n\n" + "".join(";".join(f'"{cell}"' for cell in row) + ";\r\n" for row in cells) + ";;;\r\n"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (CSV, as_spreadsheet_saves_it),
        (CSV, lambda text: text.replace(",", "\t")),
        (CSV, lambda text: text.replace(",", ", ").replace("Key_", "KEY_")),
        (CSV, lambda text: text.replace(",?", ",")),
        (ARFF, lambda text: "% my experiment\n" + text.replace("\n", "\r\n")),
        ("3.9.7/pred-J48-iris-distribution.csv", lambda text: text.replace(",", ";").replace("0.", "0,")),
        ("3.9.7/pred-J48-iris-distribution.csv", lambda text: text[text.index("inst#") :].replace(",", "\t")),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text)),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: re.sub(r" +", " ", text).replace("\n", "\r\n\r\n")),
        ("3.9.7/cli-IBk3-vote.txt", lambda text: "WARNING: An illegal reflective access operation\n" + text),
        ("3.6.14/cli-IBk3-vote.txt", lambda text: "$ java weka.classifiers.lazy.IBk -t vote.arff\n" + text),
    ],
)
def test_files_as_people_save_them_read_the_same(weka, tmp_path, name, change):
    path = tmp_path / (weka / name).name
    path.write_bytes(gzip.compress(change(read_text(weka / name)).encode("utf-16")))
    pd.testing.assert_frame_equal(figures(read_source(path)), figures(read_source(weka / name)))


@pytest.mark.parametrize(
    "name", [CSV, ARFF, "3.9.7/cli-J48-diabetes.txt", "3.9.7/explorer-J48-labor.txt", "3.9.7/analyse-tab.txt"]
)
def test_a_cut_off_file_is_refused(weka, name):
    text = read_text(weka / name)
    for share in np.linspace(0.08, 0.93, 11):
        cut = text[: int(share * len(text))]
        for part in (cut, cut[: cut.rfind("\n") + 1]):
            if name == CSV and part.count("\n") == 41 and part.endswith("\n"):
                continue  # all of the first scheme and nothing else: a whole experiment
            with pytest.raises(InputError, match=r"cut\.txt"):
                parse_source(part, "cut.txt")


@pytest.mark.parametrize("lines", [9, 26, 101, 150])
def test_a_cut_off_listing_is_refused(weka, lines):
    with pytest.raises(InputError, match="cut off"):
        parse_source("\n".join(read_text(weka / "3.9.7/pred-J48-iris.txt").split("\n")[:lines]), "J48-iris.txt")


def test_results_with_their_columns_in_another_order_read_the_same(weka):
    table = pd.read_csv(weka / CSV, quotechar="'", dtype=str, keep_default_na=False)
    turned = table[table.columns[::-1]].to_csv(index=False)
    pd.testing.assert_frame_equal(figures(parse_source(turned, "turned.csv")), figures(read_source(weka / CSV)))
    with pytest.raises(InputError, match="line 2: Key_Dataset is empty"):
        parse_source(table.assign(Key_Dataset="").to_csv(index=False), "blank.csv")


def test_half_the_folds_of_a_single_run_are_refused(weka):
    with pytest.raises(InputError, match="do not cover"):
        parse_source("\n".join(read_text(weka / CSV).split("\n")[:6]), "r.csv")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("cases/awkward.arff", str, "is a dataset, not results"),
        ("cases/averaged.arff", str, "averages over folds"),
        ("cases/learning-rate.arff", str, "key_total_instances"),
        ("experiments/crossvalidation.xml", str, "init --from-weka"),
        ("3.9.7/ttest-ranking.txt", str, "give the results file"),
        (
            "3.9.7/cli-J48-diabetes.txt",
            lambda text: text[: text.index("=== Stratified")],
            "training data are never used",
        ),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: text + text, "a second evaluation"),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: text.replace(" 407 ", " 406 "), "contradicts"),
        (
            "3.9.7/pred-J48-iris.txt",
            lambda text: text.replace("under cross-validation", "on training data"),
            "training",
        ),
        (CSV, lambda text: text.replace(",100.0,", ",many,", 1), 'line 2: Percent_correct cannot be "many"'),
        (CSV, lambda text: "", "is empty"),
    ],
)
def test_a_foreign_file_gets_its_own_message(weka, name, change, message):
    with pytest.raises(InputError, match=message):
        parse_source(change(read_text(weka / name)), "file")


@pytest.mark.parametrize(
    ("file", "dataset", "learner"),
    [
        ("breast-cancer_j48.out", "breast-cancer", "J48"),
        ("J48-M5-iris.txt.gz", "iris", "J48-M5"),
        ("pred-IBk3-vote.txt", "vote", "IBk3"),
        ("iris/NaiveBayes.txt", "iris", "NaiveBayes"),
        ("SMO/my data.txt", "my data", "SMO"),
        ("results/mine.txt", UNNAMED, "mine"),
    ],
)
def test_names_come_from_the_file(file, dataset, learner):
    found = guess_names(file, Hints())
    assert (found[0], found[1].name) == (dataset, learner)


def test_flags_name_only_what_the_text_does_not(weka):
    hints = Hints(dataset="mine", scheme="J48 -M 5")
    names = ["3.9.7/pred-J48-iris.txt", "3.9.7/cli-IBk3-vote.txt", "3.9.7/explorer-J48-labor.txt"]
    fits = [read_source(weka / name, hints).fits[0] for name in names]
    assert [(f.dataset, f.learner) for f in fits] == [("mine", "J48 -M 5"), ("mine", "IBk -I -K 3"), ("labor", "J48")]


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


def test_regression_results_give_each_fold(weka):
    study = read_source(weka / "experiments/regression.results.arff")
    assert (study.task, len(study.fits)) == ("regression", 60)
    assert study.fits[0].metrics == {"mae": 0.738889, "rmse": 0.845839, "rae": 100, "rrse": 100, "correlation": 0}
