"""What the report says, on studies whose right answer is plain."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from runner.analysis.comparison import analyse
from runner.report.document import Table, walk
from runner.report.outline import outline
from runner.report.render.catalogue import Catalogue
from runner.report.render.markdown import format_markdown
from runner.study import LearnerInfo


class Report:
    def __init__(self, study):
        document = outline(study, analyse(study))
        self.text = format_markdown(document, Catalogue(document)).replace("\\", "")
        self.summary = self.text.split("**Contents:**")[0]
        self.tables = {block.name: block for block in walk(document.sections) if isinstance(block, Table)}
        assert not re.search(r"\b(nan|None|inf)\b|np\.|\.\.|\(\)", self.text)

    def rows(self, name):
        table = self.tables[name]
        return {row[0].text: [cell.text + cell.mark for cell in row[1:]] for row in table.body() + table.foot()}


def steady(n, *steps):
    """On dataset d, learner i gets 70 + d + steps[i] of 100 rows right."""
    return {f"d{d}": [70 + d + step for step in steps] for d in range(n)}


def fail(study, where, status="failed"):
    error = 'File "/home/ann/mine.py", line 3: ZeroDivisionError'
    broken = {"status": status, "error": error, "predictions": None, "fit_seconds": None}
    study.fits = [replace(fit, **broken) if where(fit) else fit for fit in study.fits]
    return study


def grid(entry, *values):
    return [LearnerInfo(f"{entry} (k={k})", "knn", entry, {"k": k}, {"k": k}) for k in values]


def test_a_clear_winner_with_its_margin_test_and_marks(make_study):
    report = Report(make_study(steady(8, 0, 10), ["NB", "TAN"]))
    assert (
        "TAN has the highest mean accuracy over 8 datasets, 83.50%, which is 10.00 points ahead of NB" in report.summary
    )
    p = stats.binomtest(8, 8).pvalue
    assert f"TAN beats NB on 8 of 8 datasets and loses on none, which is significant (p = {p:.3f})" in report.summary
    rows = report.rows("accuracy")
    assert (rows["d0"], rows["Mean rank"], rows["Win/tie/loss"]) == (
        ["70.00", "80.00v"],
        ["2.00", "1.00"],
        ["", "8/0/0"],
    )
    assert [cell.bold for cell in report.tables["accuracy"].body()[0]] == [False, False, True]
    assert "Friedman" not in report.text and "Holm's (1979)" not in report.text


def test_the_mean_and_the_test_may_disagree(make_study):
    scores = {f"d{d}": [50, 51] for d in range(15)} | {"odd": [95, 20]}
    summary = Report(make_study(scores, ["A", "B"])).summary
    assert "A has the highest mean accuracy" in summary and "By mean rank, B does better" in summary
    assert "A beats B on 1 of 16 datasets and loses on 15, which is significant in favour of B" in summary


@pytest.mark.parametrize(("n_datasets", "n_learners", "needed"), [(5, 2, 6), (6, 2, None), (7, 5, 8), (8, 5, None)])
def test_it_says_when_significance_is_out_of_reach(make_study, n_datasets, n_learners, needed):
    steps = [-3 * n for n in range(n_learners)]
    summary = Report(make_study(steady(n_datasets, *steps), "ABCDE"[:n_learners])).summary
    assert (f"takes a difference on at least {needed}" if needed else "which is significant") in summary


def test_no_difference_can_be_the_finding(make_study):
    scores = {f"d{d}": [80, 80 + (d == 0)] for d in range(20)}
    assert "B is practically equivalent to A: within ±1 point" in Report(make_study(scores, "AB")).summary
    assert "equivalent" not in Report(make_study(steady(20, 0, 4), "AB")).summary
    same = Report(make_study(steady(6, 0, 0, 0), "ABC")).summary
    assert "All 3 learners with a score have the same mean accuracy" in same and "ahead" not in same


def test_one_dataset_rests_on_the_corrected_t_test(make_study):
    study = make_study({"iris": [80, 83]}, ["NB", "TAN"], folds=10)
    nb, tan = (
        [(f.predictions.actual == f.predictions.predicted).sum() for f in study.fits[n : n + 10]] for n in (0, 10)
    )
    error = stats.tstd([b - a for a, b in zip(nb, tan, strict=True)]) * (1 / 10 + 100 / 400) ** 0.5
    low, high = stats.t.interval(0.95, 9, 3, error)
    report = Report(study)
    assert f"95% interval {low:+.2f} to {high:+.2f} points" in report.summary
    assert "One dataset cannot show" in report.summary and "Wilcoxon" not in report.text


def test_a_single_split_or_learner_claims_no_test(make_study):
    split = Report(make_study({"iris": [80, 90]}, "AB", folds=1))
    assert "Nothing was tested" in split.summary and "mean over folds" not in split.text and "t-test" not in split.text
    alone = Report(make_study(steady(3, 0), ["NB"]))
    assert "runs from 70.00% (d0) to 72.00% (d2)" in alone.summary and "signific" not in alone.text


def test_lower_is_better_in_a_score_table_without_folds_or_times(make_score_table):
    report = Report(make_score_table({"a": [0.12, 0.2], "b": [0.3, 0.31], "c": [0.1, None]}, "XY", "lower"))
    assert "X has the lowest mean score over 2 of the 3 datasets, 0.210" in report.summary
    assert report.rows("score")["a"] == ["0.12", "0.20"] and report.tables["score"].body()[0][1].bold
    assert not re.search("fold|[Tt]ime(?! for a change)|/home|[Ff]ailed|fits", report.text)


def test_a_failed_fit_leaves_a_gap_with_its_reason(make_study):
    study = fail(make_study(steady(7, 0, 5), "AB"), lambda fit: (fit.dataset, fit.learner, fit.fold) == ("d6", "B", 2))
    report = Report(study)
    assert "1 of 70 fits failed" in report.summary and "B beats A on 6 of 6 datasets" in report.summary
    assert report.rows("accuracy")["d6"] == ["76.00", "failed"]
    assert report.rows("accuracy")["Mean of 6"] == ["72.50", "77.50"]
    assert report.rows("failures")["B"] == ["d6", "1 of 5 fits failed", 'File "mine.py", line 3: ZeroDivisionError']
    assert "d6" in report.tables["wilcoxon accuracy baseline"].note


def test_everything_or_the_baseline_may_fail(make_study):
    nothing = Report(fail(make_study(steady(2, 0, 5), "AB"), lambda fit: True, "timeout"))
    assert "There is no accuracy to compare" in nothing.summary and "5 of 5 fits timed out" in nothing.text
    no_baseline = Report(fail(make_study(steady(7, 0, 5, 9), "ABC"), lambda fit: fit.learner == "A"))
    assert "The baseline, A, has no score" in no_baseline.summary and "C beats B on 7 of 7" in no_baseline.summary


def test_a_grids_best_row_is_flagged_and_not_passed_off_as_tested(make_study):
    learners = ["NB", "SVM", *grid("knn", 1, 3)]
    summary = Report(make_study(steady(9, 0, 6, 3, 9), learners)).summary
    assert "knn (k=3) has the highest" in summary and "flatters" in summary
    assert "knn (k=3) and SVM were not tested against each other" in summary
    assert "Changing k from 1 to 3 in knn: accuracy is significantly higher;" in summary
    assert "flatter" not in Report(make_study(steady(9, 0, 6), "AB")).summary


def test_caveats_appear_only_where_they_apply(make_study):
    learners = [LearnerInfo("W", "weighted_multidn", "W"), LearnerInfo("C", "chisqdn", "C")]
    study = make_study(steady(2, 0, 5), learners)
    study.fit_on, study.datasets[0].warnings, study.datasets[1].notes = "dataset", ["It has twins."], ["No strings."]
    study.fits[0].machine = {"cpu": "Another CPU"}
    for fit in study.fits[:5]:
        fit.details["selected"] = {"k": 1 if fit.fold < 3 else 5}
    report, plain = Report(study), Report(make_study(steady(2, 0, 5), "AB"))
    for words in ("leaks labels", "optimistic", "reconstruction", "different machines", "d0: It has twins."):
        assert words in report.summary and words not in plain.text
    assert "d1: No strings." in report.text and "different machines" in report.tables["learning_seconds"].note
    assert [[cell.text for cell in row] for row in report.tables["selected W"].body()] == [
        ["d0", "k=5", "3 of 5"],
        ["d0", "k=1", "2 of 5"],
    ]


def test_a_one_class_metric_names_its_class_and_counts_undefined_folds(make_study):
    study = make_study(steady(2, 0, 5), "AB", metrics=["precision", "log_loss"])
    study.datasets[0].positive, study.datasets[1].positive = "yes", "no"
    study.fits[0].predictions.predicted[:] = 0
    report = Report(study)
    assert '"yes" in d0 and "no" in d1' in report.tables["precision"].caption
    assert '"yes" in d0 and "no" in d1' in report.summary
    assert "undefined in 1 of 20 folds" in report.tables["precision"].note
    assert "Bold is the lowest" in report.tables["log_loss"].caption


def test_confusion_matrices_have_the_actual_class_in_rows(make_study):
    study = make_study({"d": [90]}, ["A"], folds=1)
    study.fits[0].predictions.predicted[:] = [1] * 10 + [0, 1] * 45
    rows = Report(study).rows("classes d A")
    assert (rows["no"][:4], rows["yes"][:4]) == (["45", "5", "1.000", "0.900"], ["0", "50", "0.909", "1.000"])


def test_learning_curves_stay_out_of_the_main_tables(make_study):
    report = Report(make_study(steady(2, 0, 5), "AB", shares=(20.0, 100.0)))
    assert report.rows("learning-curves") == {"A": ["62.50", "70.50"], "B": ["67.50", "75.50"]}
    assert report.rows("accuracy")["Mean"] == ["70.50", "75.50"]
    assert "With 20% of the training rows, the highest mean accuracy over 2 datasets is 67.50%, by B." in report.summary


def test_the_references_are_the_works_that_the_methods_cite(make_study):
    text = Report(make_study(steady(7, 0, 5, 9), ["A", "B", LearnerInfo("C", "c45", "C")])).text
    methods, references = text.split("## Methods")[1].split("## Reproducing")[0].split("### References")
    cited = sorted(re.findall(r"\b(?:19|20)\d\d\b", methods))
    assert cited == sorted(re.findall(r"\((\d{4})\)\.", references)) == ["1979", "1993", "2003", "2006", "2017"]


def test_times_from_wekas_jar_are_flagged_wherever_they_appear(make_study):
    report = Report(make_study(steady(7, 0, 5, 9), ["A", "B", LearnerInfo("J48", "weka", "J48")]))
    warning = "For J48, run in Weka itself, the time includes starting Java"
    for name in ("summary", "learning_seconds", "wilcoxon learning_seconds baseline"):
        assert warning in report.tables[name].note
    assert warning in report.text.split("## Methods")[1] and "Learning takes" not in report.summary


def test_the_values_of_a_setting_that_matter_are_named(make_study):
    summary = Report(make_study(steady(9, 0, 0, 5, -5), grid("knn", 1, 3, 5, 7))).summary
    assert "accuracy is significantly higher with 5, and lower with 7, and stays within ±1 point with 3" in summary


def test_a_mean_that_goes_against_a_settings_test_is_owned_up_to(make_study):
    scores = {f"d{d}": [50, 51] for d in range(15)} | {"odd": [95, 20]}
    summary = Report(make_study(scores, grid("knn", 1, 3))).summary
    assert "accuracy is significantly higher, though a few datasets turn the mean the other way" in summary


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10_000), st.integers(2, 5), st.integers(2, 14), st.sampled_from(["higher", "lower"]))
def test_the_opening_sentences_agree_with_scipy(make_score_table, seed, k, n, better):
    rng, names = np.random.default_rng(seed), "ABCDE"[:k]
    scores = rng.normal(50, 3, k) + rng.normal(0, 2, (n, k))
    summary = Report(make_score_table({f"d{d}": row for d, row in enumerate(scores.tolist())}, names, better)).summary
    gains = scores if better == "higher" else -scores
    first, second = np.argsort(-gains.mean(axis=0))[:2]
    wins = (gains[:, first] > gains[:, second]).sum()
    assert f"{names[first]} has the {better[:-2]}est mean score" in summary
    assert f"{names[first]} beats {names[second]} on {wins} of {n} datasets" in summary

    def p(a, b):
        return stats.wilcoxon(gains[:, a], gains[:, b]).pvalue

    family = [(a, b) for a in range(k) for b in range(a) if b == 0 or 0 not in (first, second)]
    ordered = sorted(p(*pair) for pair in family)
    holm = max((len(ordered) - place) * each for place, each in enumerate(ordered) if each <= p(first, second))
    verdict, printed = re.search(r"which is (not )?significant[^(]*\(p [=<] ([\d.]+)", summary).groups()
    assert (verdict is None, float(printed)) == (holm <= 0.05, pytest.approx(min(holm, 1), abs=0.001))
