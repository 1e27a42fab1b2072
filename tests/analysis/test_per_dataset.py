"""Against the output of Weka 3.9.7's PairedCorrectedTTester for 6 schemes, 5 datasets and 10 × 10 folds."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from runner.analysis.comparison import analyse
from runner.settings import ReportOptions
from runner.study import Fit, LearnerInfo, SplitScheme
from tests.analysis.studies import folds_of, study_of

SCHEMES = ["NaiveBayes", "J48", "IBk1", "IBk3-I", "SMO", "TAN"]
DATASETS = ["iris", "labor", "vote", "breast-cancer", "diabetes"]


@pytest.fixture(scope="module")
def accuracy(fixtures):
    rows = pd.read_csv(fixtures / "analysis" / "experiment-accuracy.csv.gz").itertuples(index=False)
    fits = [
        Fit(
            dataset,
            learner,
            repeat=run,
            fold=fold,
            split_scheme=SplitScheme(method="cv", n_folds=10, seed=1),
            n_train=n_train,
            n_test=n_test,
            metrics={"accuracy": value},
        )
        for dataset, learner, run, fold, n_train, n_test, value in rows
    ]
    return analyse(study_of(fits, DATASETS)).headline


def test_every_pair(fixtures, accuracy):
    weka = pd.read_csv(fixtures / "analysis" / "ttest-pairs.csv")
    ours = accuracy.t_tests.pairs.set_index(["dataset", "b", "a"])
    assert len(ours) == len(weka) == 75
    for row in weka.itertuples():
        dataset, first = {"labor-neg-data": "labor", "pima_diabetes": "diabetes"}.get(row.dataset, row.dataset), row.a
        test = ours.loc[dataset, SCHEMES[first - 1], SCHEMES[row.b - 1]]
        assert (test.n, test.p, -test.difference, -test.outcome) == approx(
            (row.n, row.p, row.mean_diff, row.significance), rel=1e-6, abs=1e-12
        )
        assert (test.low > 0 or test.high < 0) == bool(row.significance)
        assert accuracy.scores.values.loc[dataset, SCHEMES[first - 1]] == approx(row.mean_a)
        assert accuracy.scores.deviations.loc[dataset, SCHEMES[first - 1]] == approx(row.sd_a)


def test_marks_and_tally(fixtures, accuracy):
    text = (fixtures / "analysis" / "ttest-table.txt").read_text()
    marks = [mark.strip() for mark in re.findall(r"\d\( ?\d+\.\d+\) ([v* ])", text)]
    assert accuracy.t_tests.marks[SCHEMES[1:]].to_numpy().ravel().tolist() == marks
    tally = [[*map(int, found), 0] for found in re.findall(r"\((\d)/(\d)/(\d)\)", text)]
    assert accuracy.t_tests.against_baseline.to_numpy().tolist() == tally


def test_summary_and_ranking(fixtures, accuracy):
    summary = (fixtures / "analysis" / "ttest-summary.txt").read_text()
    column_beats_row = [int(wins or 0) for wins in re.findall(r"(?:\d \((\d)\)|   -)(?=.*\| [a-f] =)", summary)]
    assert accuracy.t_tests.wins.T.to_numpy().ravel().tolist() == column_beats_row
    ranking = re.findall(r"(?m)^ +(-?\d) +(\d) +(\d) ", (fixtures / "analysis" / "ttest-ranking.txt").read_text())
    assert sorted(accuracy.t_tests.ranking.to_numpy().tolist()) == sorted([*map(int, row)] for row in ranking)
    assert accuracy.t_tests.ranking.index[[0, 1, -2, -1]].tolist() == ["SMO", "J48", "NaiveBayes", "IBk1"]


def test_for_an_error_v_still_means_higher_but_is_a_loss():
    fits = folds_of("d", "B", [0.1, 0.2, 0.1], "rmse") + folds_of("d", "A", [0.5, 0.61, 0.5], "rmse")
    tests = analyse(study_of(fits, options=ReportOptions(metrics=["rmse"]))).headline.t_tests
    assert (tests.marks.loc["d", "A"], tests.against_baseline.loc["A", "losses"]) == ("v", 1)
    assert tests.ranking.index.tolist() == ["B", "A"]


@pytest.mark.parametrize(("one", "other"), [("cv:3:1", "cv:3:2"), ("", "")])
def test_folds_that_are_not_known_to_be_the_same_are_never_paired(one, other):
    fits = folds_of("d", "B", [70, 80, 75], folds=one) + folds_of("d", "A", [90, 95, 99], folds=other)
    analysis = analyse(study_of(fits))
    assert analysis.headline.t_tests is None
    assert "not known to be the same" in analysis.notes[0]


def test_a_single_split_has_no_test():
    fits = folds_of("d", "B", [70], folds="split:66:1") + folds_of("d", "A", [90], folds="split:66:1")
    assert analyse(study_of(fits)).tests.empty


def test_without_row_counts_the_correction_comes_from_the_number_of_folds_or_there_is_no_test():
    def tests(**fields):
        return analyse(study_of(folds_of("d", "B", [7, 8, 6], **fields) + folds_of("d", "A", [9] * 3, **fields))).tests

    assert tests(n_train=None, n_test=None).statistic.tolist() == approx([2 / np.sqrt(1 / 3 + 1 / 2)])
    assert tests(n_train=None, n_test=None, folds="abc").empty


def test_a_source_with_more_repeats_is_paired_on_the_shared_ones_and_makes_no_gap():
    fits = folds_of("d", "B", [70, 80, 75]) + folds_of("d", "A", [71, 82, 75]) + folds_of("d", "A", [0] * 3, repeat=2)
    learners = [LearnerInfo("B", "c45", "B"), LearnerInfo("A", "weka", "A", source="old.arff")]
    analysis = analyse(study_of(fits, learners=learners))
    (row,) = analysis.tests.itertuples()
    assert (analysis.gaps, row.n, row.difference, row.note[-1]) == ([], 3, 1, "3")
