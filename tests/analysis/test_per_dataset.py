"""Against the output of Weka 3.9.7's PairedCorrectedTTester for 6 schemes, 5 datasets and 10 × 10 folds."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from runner.analysis.comparison import Analysis
from runner.analysis.per_dataset import accuracy_interval, t_estimate
from runner.report.context import ReportContext
from runner.report.sections.scores import mark, scores_table, wins_blocks
from runner.settings import ReportOptions
from runner.study import Fit, LearnerInfo, SplitScheme
from tests.analysis.studies import folds_of, hard, study_of, tables_of

SCHEMES = ["NaiveBayes", "J48", "IBk1", "IBk3-I", "SMO", "TAN"]
DATASETS = ["iris", "labor", "vote", "breast-cancer", "diabetes"]


@pytest.fixture(scope="module")
def report(fixtures):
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
    return ReportContext(study_of(fits, DATASETS))


def test_every_pair(fixtures, report):
    weka = pd.read_csv(fixtures / "analysis" / "ttest-pairs.csv")
    accuracy = report.analysis.headline
    ours = {(dataset, pair.b, pair.a): pair for dataset, pairs in accuracy.per_dataset.items() for pair in pairs}
    assert len(ours) == len(weka) == 75
    for row in weka.itertuples():
        dataset, first = {"labor-neg-data": "labor", "pima_diabetes": "diabetes"}.get(row.dataset, row.dataset), row.a
        test = ours[dataset, SCHEMES[first - 1], SCHEMES[row.b - 1]]
        assert (test.n, test.p, -test.difference, {test.b: 1, test.a: -1, None: 0}[test.winner]) == approx(
            (row.n, row.p, row.mean_diff, row.significance), rel=1e-6, abs=1e-12
        )
        _, low, high = t_estimate(test, 0.05)
        assert (low > 0 or high < 0) == bool(row.significance)
        assert accuracy.scores.values.loc[dataset, SCHEMES[first - 1]] == approx(row.mean_a)
        assert accuracy.scores.deviations.loc[dataset, SCHEMES[first - 1]] == approx(row.sd_a)


def test_marks_and_tally(fixtures, report):
    text = (fixtures / "analysis" / "ttest-table.txt").read_text()
    marks = [mark.strip() for mark in re.findall(r"\d\( ?\d+\.\d+\) ([v* ])", text)]
    table = scores_table(report, report.analysis.headline)
    assert [cell.mark for row in table.body() for cell in row[2:]] == marks
    counts = [f"{higher} / {lower}" for higher, lower in re.findall(r"\((\d)/\d/(\d)\)", text)]
    assert [cell.text for cell in table.foot()[-1][2:]] == counts


def test_the_ranking_by_wins(fixtures, report):
    ranking = re.findall(r"(?m)^ +(-?\d) +(\d) +(\d) ", (fixtures / "analysis" / "ttest-ranking.txt").read_text())
    rows = tables_of(wins_blocks(report, report.analysis.headline))["ranking accuracy"]
    assert sorted(tuple(row[1:]) for row in rows) == sorted(ranking)
    assert [rows[i][0] for i in (0, 1, -2, -1)] == ["SMO", "J48", "NaiveBayes", "IBk1"]


def test_for_an_error_v_still_means_higher_but_is_a_loss():
    fits = folds_of("d", "B", [0.1, 0.2, 0.1], "rmse") + folds_of("d", "A", [0.5, 0.61, 0.5], "rmse")
    pair = Analysis(study_of(fits, options=ReportOptions(metrics=["rmse"]))).headline.against_baseline["d"]["A"]
    assert (mark(pair), pair.winner) == ("v", "B")


@pytest.mark.parametrize("sizes", [[75, 75], [76, 75], [31, 30, 30, 30, 30]])
def test_one_row_more_in_each_of_a_few_folds_is_no_verdict(sizes):
    fits = [
        replace(fit, n_test=n)
        for learner, n_right in (("B", 20), ("A", 21))
        for fit, n in zip(folds_of("d", learner, [100 * n_right / n for n in sizes]), sizes, strict=True)
    ]
    (row,) = Analysis(study_of(fits)).tests.itertuples()
    assert np.isnan(row.p) and "variance" in row.note


@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 30))
@settings(max_examples=20)
def test_a_single_split_gets_mcnemars_exact_test(only_a, only_b, both):
    right = {"B": np.repeat([0, 1, 1], [only_a, only_b, both]), "A": np.repeat([1, 0, 1], [only_a, only_b, both])}
    scheme = SplitScheme.decode("split:66:1")
    fits = [Fit("d", name, split_scheme=scheme, predictions=hard(0 * row + 1, row)) for name, row in right.items()]
    (row,) = Analysis(study_of(fits)).tests.itertuples()
    expected = stats.binomtest(only_a, only_a + only_b).pvalue if only_a + only_b else 1
    assert (row.test, row.statistic, row.p) == ("mcnemar", min(only_a, only_b), approx(expected))


def test_an_accuracy_on_one_test_set_has_wilsons_interval():
    expected = stats.binomtest(13, 14).proportion_ci(0.9, "wilson")
    assert accuracy_interval(100 * 13 / 14, 14, 0.1)[1:] == approx(100 * np.array(expected))


@pytest.mark.parametrize(("one", "other"), [("cv:3:1", "cv:3:2"), ("", "")])
def test_folds_that_are_not_known_to_be_the_same_are_never_paired(one, other):
    fits = folds_of("d", "B", [70, 80, 75], folds=one) + folds_of("d", "A", [90, 95, 99], folds=other)
    analysis = Analysis(study_of(fits))
    assert analysis.tests.empty and not analysis.standings.tested


def test_a_single_split_without_predictions_has_no_test():
    fits = folds_of("d", "B", [70], folds="split:66:1") + folds_of("d", "A", [90], folds="split:66:1")
    assert Analysis(study_of(fits)).tests.empty


def test_without_row_counts_the_correction_comes_from_the_number_of_folds_or_there_is_no_test():
    def tests(**fields):
        return Analysis(study_of(folds_of("d", "B", [7, 8, 6], **fields) + folds_of("d", "A", [9] * 3, **fields))).tests

    assert tests(n_train=None, n_test=None).statistic.tolist() == approx([2 / np.sqrt(1 / 3 + 1 / 2)])
    assert tests(n_train=None, n_test=None, folds="abc").p.isna().all()


def test_a_source_with_more_repeats_is_paired_on_the_shared_ones_and_makes_no_gap():
    fits = folds_of("d", "B", [70, 80, 75]) + folds_of("d", "A", [71, 82, 75]) + folds_of("d", "A", [0] * 3, repeat=2)
    learners = [LearnerInfo("B", "c45", "B"), LearnerInfo("A", "weka", "A", source="old.arff")]
    analysis = Analysis(study_of(fits, learners=learners))
    (row,) = analysis.tests.itertuples()
    assert (analysis.cells.gaps, row.n, row.difference, row.note[-1]) == ([], 3, 1, "3")
