"""Small cases on which a direct library call goes wrong. The right values are exact counts, R's, SciPy's or Weka's."""

from math import nan

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.multitest import multipletests

from runner.analysis.comparison import Analysis
from runner.analysis.pairs import holm
from runner.analysis.ranks import indistinct_groups, nemenyi_q
from runner.analysis.signed_rank import wilcoxon
from runner.datasets.arff.reader import parse_arff
from runner.datasets.to_table import to_table
from runner.errors import InputError
from runner.metrics import score
from runner.resampling.folds import make_splits
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, Predictions
from tests.analysis.studies import folds_of, hard, score_table, study_of

M = {
    "A": [0.90, 0.85, 0.70, 0.95, 0.80, 0.88],
    "B": [0.80, 0.85, 0.75, 0.90, 0.80, 0.82],
    "C": [0.70, 0.60, 0.65, 0.90, 0.80, 0.79],
}


def close(value):
    return approx(value, abs=1e-6)


def only_test(a, b=None):
    """The one row of tests.csv for two learners; without b, a holds the differences."""
    (row,) = Analysis(score_table({"B": b or [0] * len(a), "A": a})).tests.itertuples()
    assert row.test == "wilcoxon"
    return row


def ranking_of(columns, **options):
    return Analysis(score_table(columns, **options)).headline.rankings[None]


@pytest.mark.parametrize("n", [1, 6, 20, 60])
def test_all_differences_zero(n):
    assert wilcoxon(np.zeros(n)).p == 1
    if n > 1:
        assert (only_test([0] * n).p, only_test([0] * n).note) == (1, "no difference on any dataset")


def test_float_noise_does_not_split_ties():
    row = only_test([0.81, 0.72, 0.93, 0.64, 0.55, 0.86, 0.77, 0.69], [0.82, 0.71, 0.92, 0.63, 0.53, 0.83, 0.73, 0.64])
    assert (row.statistic, row.p) == (2.5, 0.0390625)


def test_float_noise_does_not_hide_a_zero():
    assert only_test([0.1 + 0.2, 0.8, 0.7, 0.9, 0.6, 0.75], [0.3, 0.79, 0.68, 0.87, 0.56, 0.70]).p == 0.0625
    noisy = ranking_of({"A": [(0.7 + 0.8 + 0.9) / 3] * 2, "B": [(0.9 + 0.8 + 0.7) / 3] * 2, "C": [0.1] * 2})
    assert noisy.mean_ranks.tolist() == [1.5, 1.5, 3]


def test_ties_and_zeros():
    row = only_test([0, 0, 1, 1, 2, -2, 3, 4, 5, 5])
    assert (row.statistic, row.p) == (3.5, 0.046875)


@pytest.mark.parametrize("zeros", [8, 9])
def test_a_zero_does_not_flip_the_verdict(zeros):
    assert only_test([1, 2, 3, 4, 5] + [0] * zeros).p == 0.0625


def test_too_few_datasets():
    five, six = only_test([1, 2, 3, 4, 5]), only_test([1, 2, 3, 4, 5, 6])
    assert (five.p, six.p, six.note) == (0.0625, 0.03125, "")
    assert "significance cannot be reached" in five.note


@pytest.mark.parametrize("hole", [nan, None])
def test_a_failed_run_is_dropped_and_named(hole):
    row = only_test([1, 2, 3, 4, 5, 6, hole])
    assert (row.n, row.p, row.note) == (6, 0.03125, "left out for lack of scores: d7")


def test_two_classifiers_get_wilcoxon_only():
    assert only_test([2, 3, 4, 5, 6, 7], [1] * 6).p == 0.03125


def test_everything_tied():
    ranking = ranking_of({name: [0.5, 0.7, 0.9] for name in "ABCD"})
    assert (ranking.friedman.p, ranking.friedman.f_p, ranking.significant) == (1, 1, False)
    assert ranking.mean_ranks.tolist() == [2.5] * 4


def test_tie_correction():
    ranking = ranking_of(M)
    assert ranking.mean_ranks.to_dict() == close({"A": 1.416667, "B": 1.833333, "C": 2.75})
    test = ranking.friedman
    assert [test.chi2, test.p, test.f, test.f_p, *test.f_df] == close([7.444444, 0.024180, 8.170732, 0.007885, 2, 10])


def test_a_missing_cell_drops_its_dataset():
    tests = Analysis(score_table(M | {"B": [0.80, 0.85, None, 0.90, 0.80, 0.82]})).tests
    (row,) = tests[tests.test == "friedman"].itertuples()
    assert [row.n, row.statistic, row.p] == close([5, 7, 0.030197])
    assert row.note.endswith(": d3")


def test_the_same_order_everywhere():
    test = ranking_of({"A": [3] * 4, "B": [2] * 4, "C": [1] * 4}).friedman
    assert [test.chi2, test.p, test.f_p] == close([8, 0.018316, 0.004630])


def test_friedman_rejects_while_no_pair_differs():
    analysis = Analysis(score_table(M))
    ranking, nemenyi = analysis.headline.rankings[None], analysis.tests.query("test == 'nemenyi'")
    assert ranking.critical_difference == close(1.353136)
    assert dict(zip(nemenyi.b + nemenyi.a, nemenyi.p, strict=True)) == close(
        {"AB": 0.750634, "AC": 0.054501, "BC": 0.250915}
    )
    assert ranking.significant and ranking.groups == (("A", "B", "C"),)


def test_critical_values():
    sizes = [2, 3, 4, 5, 10, 12, 25]
    at_5 = [1.959964, 2.343701, 2.569032, 2.727774, 3.163684, 3.268004, 3.657861]
    at_10 = [1.644854, 2.052293, 2.291341, 2.459516, 2.919889, 3.029694, 3.438651]
    assert [nemenyi_q(k, alpha) for alpha in (0.05, 0.10) for k in sizes] == close(at_5 + at_10)


def test_bars_in_the_diagram():
    ranks = pd.Series([1.5, 2.3, 3.0, 3.6, 4.6], list("ABCDE"))
    assert indistinct_groups(ranks, 1.363887) == (("A", "B"), ("B", "C", "D"), ("D", "E"))
    assert ranking_of(M, score="lower").mean_ranks.to_dict() == close({"C": 1.25, "B": 2.166667, "A": 2.583333})


def test_holm_keeps_the_running_maximum():
    assert holm(np.array([0.01, 0.04, nan, 0.03])) == approx([0.03, 0.06, nan, 0.06], nan_ok=True)


@pytest.mark.parametrize("n", [1, 2, 7, 60])
def test_holm_equals_statsmodels_also_with_ties_and_gaps(n):
    p = (np.random.default_rng(n).random(n) ** 4).round(2)
    assert holm(np.insert(p, 0, nan))[1:].tolist() == multipletests(p, method="holm")[1].tolist()


def ten_folds(*counts):
    rows = "".join(f"1,{name}\n" * count for name, count in zip("ab", counts, strict=True))
    table = to_table(parse_arff(f"@relation r\n@attribute x real\n@attribute c {{a,b}}\n@data\n{rows}", "r.arff"))
    return [table.y[split.test] for split in make_splits(table, folds=10, train_percent=None, repeats=1, seed=1)]


def test_classes_smaller_than_the_number_of_folds():
    assert sum(1 not in fold for fold in ten_folds(18, 2)) == 8
    assert sorted(map(len, ten_folds(9, 5))) == [1] * 6 + [2] * 4
    with pytest.raises(InputError):
        ten_folds(4, 3)


@pytest.mark.parametrize(("aggregate", "expected"), [("mean", 70), ("pooled", 64.285714)])
def test_pooled_or_averaged(aggregate, expected):
    fits = [Fit("d", "ZeroR", fold=i + 1, predictions=hard(y, 0 * y)) for i, y in enumerate(ten_folds(9, 5))]
    analysis = Analysis(study_of(fits, options=ReportOptions(aggregate=aggregate)))
    assert analysis.headline.scores.values.loc["d", "ZeroR"] == close(expected)
    assert analysis.headline.scores.pooled == (["d"] if aggregate == "pooled" else [])


def test_undefined_in_a_fold():
    one_class = Predictions(None, np.array([0, 0]), np.array([0, 0]), np.array([[0.9, 0.1], [0.8, 0.2]]))
    both = Predictions(None, np.array([0, 1]), np.array([0, 0]), one_class.probabilities)
    assert [score(name, one_class, 2) for name in ("auc", "kappa", "f1_macro")] == approx([nan, nan, 1], nan_ok=True)
    fits = [Fit("d", "L", fold=1, predictions=one_class), Fit("d", "L", fold=2, predictions=both)]
    study = study_of(fits, [DatasetInfo("d", classes=["a", "b"])], options=ReportOptions(metrics=["auc"]))
    auc = Analysis(study).headline
    assert auc.scores.values.loc["d", "L"] == 1
    assert auc.scores.undefined.loc["d", "L"] == 1


@pytest.mark.parametrize(
    ("differences", "t", "p"),
    [
        ([0.02, 0.01, 0.03, -0.01, 0.02, 0.04, 0, 0.01, 0.03, 0.01], 2.312973, 0.046012),
        ([0] * 10, 0, 1),
        ([0.1] * 10, np.inf, 0),
    ],
)
def test_folds_are_not_independent(differences, t, p):
    base = np.linspace(0.5, 0.8, 10)
    (row,) = Analysis(study_of(folds_of("d", "B", base) + folds_of("d", "A", base + differences))).tests.itertuples()
    assert (row.test, row.a, row.n, row.statistic, row.p) == ("corrected_t", "A", 10, close(t), close(p))
