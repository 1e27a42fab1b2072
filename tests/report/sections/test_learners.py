"""The comparison of learners with which a report opens."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import matthews_corrcoef
from statsmodels.stats.multitest import multipletests

from runner.report.document import Figure, Table
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, Predictions, SplitScheme
from tests.analysis.studies import study_of
from tests.report.reading import Report, fail, grid, steady


def test_a_clear_winner_with_its_size_test_and_marks(make_study):
    report = Report(make_study(steady(8, 0, 10), ["NB", "TAN"], folds=10))
    assert report.verdict == "TAN is best."
    assert re.findall(r"\d+\.\d+", report.answer) == ["83.50", "73.50", f"{stats.binomtest(8, 8).pvalue:.3f}"]
    assert [type(block) for block in report.document.sections[0].blocks[1:]] == [Table, Figure]
    rows = report.rows("accuracy")
    assert (rows["d0"], rows["Mean rank"], rows["Number of v / *"]) == (
        ["70.00", "80.00v"],
        ["2.00", "1.00"],
        ["", "8 / 0"],
    )
    assert "Friedman" not in report.text and "1979" not in report.text


def test_the_test_decides_where_the_mean_goes_the_other_way(make_study):
    report = Report(make_study({f"d{d}": [50, 51] for d in range(15)} | {"odd": [95, 20]}, "AB"))
    assert report.verdict == "B is best." and "A has the highest mean" in report.answer


@pytest.mark.parametrize(("n_datasets", "k", "needed"), [(5, 2, "6"), (6, 2, None), (7, 5, "8"), (8, 5, None)])
def test_it_says_when_significance_is_out_of_reach(make_study, n_datasets, k, needed):
    report = Report(make_study(steady(n_datasets, *range(0, -3 * k, -3)), "ABCDE"[:k], against_rest="A"))
    assert re.findall(r"at least (\d+)", report.answer) == ([needed] if needed else [])
    assert report.column("summary", "p")["B"].bold == (needed is None)


def test_it_says_where_a_named_baseline_comes(make_study):
    scores = steady(6, 5, 0, 9)
    assert "baseline, A, comes 2nd of 3" in Report(make_study(scores, "ABC", baseline="A")).answer
    assert "baseline" not in Report(make_study(scores, "ABC", baseline="C")).answer


def test_equal_learners_share_first_place(make_study):
    assert Report(make_study(steady(6, 0, 0, 0), "ABC")).verdict == "A, B and C share first place."


def test_one_dataset_rests_on_the_corrected_t_test(make_study):
    study = make_study({"iris": [80, 81]}, ["NB", "TAN"], folds=10)
    right = np.reshape([(fit.predictions.actual == fit.predictions.predicted).sum() for fit in study.fits], (2, 10))
    error = stats.tstd(right[1] - right[0]) * (1 / 10 + 100 / 400) ** 0.5
    report = Report(study)
    assert f"p = {2 * stats.t.sf(1 / error, 9):.3f}" in report.answer and "Wilcoxon" not in report.text
    assert report.column("accuracy", "95% interval")["TAN"].sort == pytest.approx(stats.t.ppf(0.025, 9, 1, error))


def test_a_single_split_rests_on_mcnemars_test(make_study):
    report = Report(make_study({"iris": [80, 90]}, "AB", folds=1))
    assert (
        report.verdict == "B is best." and f"McNemar's test, p = {stats.binomtest(0, 10).pvalue:.3f}" in report.answer
    )
    assert "mean over folds" not in report.text and "t-test" not in report.text
    assert not Report(
        make_study({"iris": [80, 90]}, "AB", folds=1, metrics=["kappa"])
    ).context.analysis.standings.tested


def test_one_learner_claims_no_test(make_study):
    alone = Report(make_study(steady(3, 0), ["NB"]))
    assert "71.00%" in alone.answer and "signific" not in alone.text


def test_lower_is_better_in_a_score_table_without_folds_or_times(make_score_table):
    report = Report(make_score_table({"a": [0.12, 0.2], "b": [0.3, 0.31], "c": [0.1, None]}, "XY", "lower"))
    assert report.verdict.startswith("X") and "2 of the 3 datasets" in report.answer and "0.210" in report.answer
    assert report.rows("score")["a"] == ["0.12", "0.20"] and report.tables["score"].body()[0][1].bold
    assert not re.search("[Tt]ime(?! for a change)|/home|[Ff]ailed|fits", report.text)


def test_a_failed_fit_leaves_a_gap_with_its_reason(make_study):
    study = fail(make_study(steady(7, 0, 5), "AB"), lambda fit: (fit.dataset, fit.learner, fit.fold) == ("d6", "B", 2))
    report = Report(study)
    assert report.rows("summary")["A"][:2] == ["72.50", "0/0/6"]
    assert (report.rows("accuracy")["d6"], report.rows("accuracy")["Mean of 6"]) == (
        ["76.00", "failed"],
        ["72.50", "77.50"],
    )
    assert report.rows("failures")["B"] == ["d6", "1 of 5 fits failed", 'File "mine.py", line 3: ZeroDivisionError']


def test_a_learner_that_mostly_fails_is_shown_apart(make_study):
    report = Report(fail(make_study(steady(7, 0, 5, 9), "ABC"), lambda fit: fit.learner == "C" and fit.dataset > "d1"))
    means = {name: cell.text for name, cell in report.column("summary", "Accuracy (%)").items()}
    assert (report.verdict, means) == ("B is best.", {"B": "78.00", "A": "73.00", "C": "–"})
    assert "2 of the 7" in report.answer


def test_everything_or_the_baseline_may_fail(make_study):
    nothing = Report(fail(make_study(steady(2, 0, 5), "AB"), lambda fit: True, "timeout"))
    assert nothing.verdict == "No result." and "5 of 5 fits timed out" in nothing.text
    assert Report(fail(make_study(steady(7, 0, 5, 9), "ABC"), lambda fit: fit.learner == "A")).verdict == "C is best."


def test_any_variant_of_a_grid_can_come_first(make_study):
    report = Report(make_study(steady(9, 0, 6, 3, 9), ["NB", "SVM", *grid("knn", 1, 3)]))
    assert report.verdict.startswith("knn (k=3)") and "flatters" in report.warnings[0]
    assert list(report.figures["critical-difference accuracy"].draw.keywords["ranks"]) == list(report.rows("summary"))


def test_a_wide_study_keeps_the_baseline_and_the_best_in_the_short_report(make_study):
    report = Report(make_study(steady(3, *range(16)), [f"L{i}" for i in range(16)], folds=2, baseline="L1"))
    assert report.tables["accuracy main learners"].columns[1:4] == ["L1", "L15", "L14"]
    assert report.rows("accuracy main learners")["Mean"][:2] == ["72.00", "86.00"]
    assert len(report.tables["accuracy"].columns) == 17


def test_an_undefined_metric_is_pooled_for_all_and_has_no_spread_over_some_folds(make_study):
    study = make_study({"d": [70, 75]}, "AB", metrics=["mcc"])
    for fit in study.fits[7:]:
        fit.predictions.predicted[:] = 0
    actual, predicted = (
        np.concatenate([getattr(f.predictions, k) for f in study.fits[5:]]) for k in ("actual", "predicted")
    )
    report = Report(study)
    assert report.verdict.startswith("A") and "undefined in 3 folds of B" in report.warnings[0]
    assert report.rows("summary")["B"][:2] == [f"{matthews_corrcoef(actual, predicted):.3f}", "–"]


def test_regression_has_ranks_and_relative_errors_but_no_mean_of_raw_errors():
    actual, scheme = np.array([-1.0, 1.0]), SplitScheme.decode("cv:2:1")
    fits = [
        Fit(
            f"d{unit}", learner, fold=fold, split_scheme=scheme, n_train=2,
            predictions=Predictions(None, unit * actual, unit * (actual + error), None, training_mean=0.0),
        )
        for unit in (1, 10, 1000)
        for learner, error in (("A", 0.5), ("B", 0.4))
        for fold in (1, 2)
    ]  # fmt: skip
    report = Report(study_of(fits, [DatasetInfo(f"d{unit}", task="regression") for unit in (1, 10, 1000)]))
    assert re.findall(r"[\d.]+%", report.answer) == ["40.00%", "50.00%"]
    assert [row[0] for row in report.rows("summary").values()] == ["40.00", "50.00"]
    assert report.rows("rmse")["d1000"] == ["500.0", "400.0"] and "Mean" not in report.rows("rmse")
    assert list(report.figures["predicted of B"].draw.keywords["panels"]) == ["d1", "d10", "d1000"]
    for fit in fits:
        fit.predictions.training_mean = None
    report = Report(study_of(fits, [DatasetInfo(f"d{unit}", task="regression") for unit in (1, 10, 1000)]))
    assert "of B is on average 20.0% lower" in report.answer


def claimed(report):
    """The learners that the opening calls significantly worse than its subject, and those that it calls better."""
    text = report.answer.removeprefix(report.verdict)
    found = (re.search(rf"{word} than (L\d(?:(?:, | and )L\d)*)", text) for word in ("better", "worse"))
    return [set(re.findall(r"L\d", match[1])) if match else set() for match in found]


@pytest.mark.slow
@settings(max_examples=25, deadline=None)
@given(
    st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 25), st.sampled_from(["higher", "lower"]), st.booleans()
)
def test_opening_table_and_figure_agree_with_each_other_and_with_scipy(make_score_table, seed, k, n, better, named):
    random, names = np.random.default_rng(seed), [f"L{i}" for i in range(k)]
    scores = random.normal(50, 3, k) + random.normal(0, 2, (n, k))
    study = make_score_table({f"d{d}": row for d, row in enumerate(scores.tolist())}, names, better)
    study.options = ReportOptions(against_rest="L1" if named else None)
    report, losses = Report(study), -scores if better == "higher" else scores
    order, figure = list(report.rows("summary")), report.document.sections[0].blocks[-1].draw.keywords
    subject = "L1" if named else order[0]
    others = [name for name in names if name != subject]
    shown = report.column("summary", "p") if "p" in report.tables["summary"].columns else {}
    bold = {name for name, cell in shown.items() if cell.bold}
    assert report.verdict.startswith(subject) and set.union(*claimed(report)) == bold
    if named or k == 2:
        p = [stats.wilcoxon(losses[:, names.index(name)], losses[:, names.index(subject)]).pvalue for name in others]
        expected = multipletests(p, method="holm")[1]
        assert {effect.label for effect in figure["effects"] if effect.significant} == bold
    else:
        ranks = dict(zip(names, stats.rankdata(losses, axis=1).mean(axis=0), strict=True))
        gaps = np.array([ranks[name] - ranks[subject] for name in others])
        expected = stats.studentized_range.sf(gaps / np.sqrt(k * (k + 1) / (12 * n)), k, np.inf)
        joined = {name for bar in figure["cliques"] if subject in bar for name in bar}
        assert list(figure["ranks"]) == order and figure["ranks"] == pytest.approx(ranks) and gaps.min() >= 0
        assert set(others) - joined == bold == claimed(report)[0]
    if shown:
        assert [shown[name].sort for name in others] == pytest.approx(expected, abs=1e-8)


@settings(max_examples=25, deadline=None)
@given(
    st.integers(0, 10**6), st.sampled_from([1, 2, 7]), st.sampled_from([1, 3]), st.sampled_from(["", "best", "rest"])
)
def test_gaps_and_ties_never_part_the_opening_from_its_table(make_study, seed, n, folds, question):
    random = np.random.default_rng(seed)
    options = {"rest": {"against_rest": "L0"}, "best": {}, "": {"effect_of": "k"}}[question]
    learners = ["L0", "L1", "L2", *([] if question else grid("knn", 1, 3))]
    scores = {f"d{d}": random.choice([60, 70, 90], len(learners)) for d in range(n)}
    report = Report(fail(make_study(scores, learners, folds=folds, **options), lambda fit: random.random() < 0.06))
    if question and "summary" in report.tables and "p" in report.tables["summary"].columns:
        assert set.union(*claimed(report)) == {
            name for name, cell in report.column("summary", "p").items() if cell.bold
        }


@pytest.mark.parametrize(("n_datasets", "said"), [(2, True), (3, False)])
def test_it_says_when_friedmans_test_is_out_of_reach(make_study, n_datasets, said):
    report = Report(make_study(steady(n_datasets, 0, 5, 9), "ABC"))
    assert ("cannot be significant" in report.answer) == said == ("is not significant" in report.verdict)
