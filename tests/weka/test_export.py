import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from runner.analysis.comparison import Analysis
from runner.analysis.results import results_frame
from runner.comparing.agreement import agreement
from runner.comparing.merge import merge
from runner.comparing.sources import parse_source
from runner.datasets.arff.reader import parse_arff
from runner.datasets.reading import read_arff
from runner.experiment.load import load_study
from runner.study import SplitScheme
from runner.weka.export import format_results

KEYS = ["Key_Dataset", "Key_Run", "Key_Fold", "Key_Scheme", "Key_Scheme_options"]


@pytest.fixture(scope="module")
def study(converted_run):
    return load_study(converted_run("crossvalidation"))


def exported(study):
    return format_results(study, results_frame(study))


def test_each_column_that_weka_has_equals_wekas(weka, converted_run):
    ours = read_arff(converted_run("crossvalidation") / "weka_results.arff").frame
    theirs = read_arff(weka / "experiments/crossvalidation.results.arff.gz").frame
    assert list(ours.columns[:13]) == list(theirs.columns[:13])
    both = ours.astype(dict.fromkeys(KEYS, str)).merge(theirs.astype(dict.fromkeys(KEYS, str)), on=KEYS)
    assert len(both) == 1200
    both = both[both["Key_Scheme"].str.endswith("J48")]
    columns = [name for name in ours.columns[7:] if name in theirs.columns and "Time" not in name]
    assert len(columns) >= 25
    for name in columns:
        defined = both[f"{name}_y"].notna()
        np.testing.assert_allclose(both[f"{name}_x"][defined], both[f"{name}_y"][defined], atol=1e-6, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["regression", "regression-split"])
def test_each_error_of_a_numeric_class_equals_wekas_in_every_fold(weka, converted_run, name):
    ours = read_arff(converted_run(name) / "weka_results.arff").frame
    theirs = read_arff(weka / f"experiments/{name}.results.arff").frame
    keys = [key for key in KEYS if key in theirs.columns]
    both = ours.astype(dict.fromkeys(keys, str)).merge(theirs.astype(dict.fromkeys(keys, str)), on=keys)
    assert len(both) == len(theirs)
    both = both[~both["Key_Scheme"].str.endswith("IBk")]  # Weka's widens its ranges with each test row
    for column in ours.loc[:, "Mean_absolute_error":"Correlation_coefficient"]:
        np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-5, err_msg=column)


def test_only_the_export_ranks_by_probabilities_in_place_of_scores(study):
    fit = next(fit for fit in study.fits if (fit.dataset, fit.learner) == ("vote", "NaiveBayes"))
    one = replace(
        study, fits=[replace(fit, predictions=replace(fit.predictions, scores=-fit.predictions.probabilities))]
    )
    area = parse_arff(exported(one), "export").frame["Weighted_avg_area_under_ROC"][0]
    assert results_frame(one)["auc"][0] < 0.1 and area > 0.9


@pytest.mark.parametrize("folds", ["cv:10:5", "a hash of grouped folds"])
def test_an_export_reads_back_with_its_names_and_folds(study, weka, folds):
    name = "it's <b>, 50%_x"
    fits = [
        replace(f, split_scheme=SplitScheme.decode(folds), learner=name)
        for f in study.fits
        if f.learner == "NaiveBayes" and f.repeat == 1
    ]
    fits[0] = replace(fits[0], status="failed", predictions=None)
    mine = replace(study, learners=[replace(study.learners[1], name=name, kind="multidn", settings={})], fits=fits)
    back = parse_source(exported(mine), "weka_results.arff")
    assert (back.learners[0].name, back.fits[0].status) == (name, "failed")
    assert (back.fits[0].split_scheme.encode(), back.fits[0].repeat) == (
        ("cv:10:1", 5) if folds == "cv:10:5" else (folds, 1)
    )
    assert [(len(p.folds), p.differing) for p in agreement(merge([mine, back])).pairs] == [(9, []), (10, []), (10, [])]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "base"), [("crossvalidation", 2), ("percentage-split", 3)])
def test_wekas_tester_reaches_our_verdicts(weka_jar, converted_run, name, base):
    folder = converted_run(name)
    tester = ["java", "-cp", weka_jar, "weka.experiment.PairedCorrectedTTester", "-t", folder / "weka_results.arff"]
    options = f"-D 1 -R 2 -F 3 -G 4-6 -c 13 -b {base}".split()
    printed = subprocess.run([*tester, *options], capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"^(\w+) +\(\d+\).*\|(.*)", printed, re.MULTILINE)
    theirs = {dataset: re.findall(r"\d\.\d\d ?([v*]?)", cells) for dataset, cells in rows if dataset != "Dataset"}
    study = load_study(folder)
    baseline = study.learners[base - 1].name
    analysis = Analysis(replace(study, options=study.options.model_copy(update={"baseline": baseline})))
    assert theirs == {
        dataset: [{None: "", baseline: "*"}.get(pair.winner, "v") for pair in pairs.values()]
        for dataset, pairs in analysis.headline.against_baseline.items()
    }
    assert {mark for row in theirs.values() for mark in row} >= {"*", ""}


@pytest.mark.slow
def test_wekas_tester_reads_a_regression_export_as_its_own_file(weka_jar, weka, tmp_path):
    own = weka / "experiments/regression.results.arff"
    (tmp_path / "ours.arff").write_text(exported(parse_source(own.read_text(), "own.arff")))

    def table(path):
        tester = ["java", "-cp", weka_jar, "weka.experiment.PairedCorrectedTTester", "-t", path]
        options = ["-D", "1", "-R", "2", "-F", "3", "-G", "4-6", "-c", "11", "-b", "1"]
        printed = subprocess.run([*tester, *options], capture_output=True, text=True, check=True).stdout
        return re.findall(r"^(?:Analysing|cpu|engel).*", printed, re.MULTILINE)

    assert len(theirs := table(own)) == 3
    assert table(tmp_path / "ours.arff") == theirs
