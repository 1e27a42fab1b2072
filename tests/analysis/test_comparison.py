from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import matthews_corrcoef
from statsmodels.stats.multitest import multipletests

import runner.papers.multidn_2008  # noqa: F401 (registers the call complexity)
from runner.analysis.classes import confusion_matrix
from runner.analysis.comparison import Analysis
from runner.analysis.pairs import ALL_PAIRS, BASELINE
from runner.analysis.results import results_frame
from runner.analysis.scores import complete_block
from runner.analysis.signed_rank import bayesian_signed_rank
from runner.errors import InputError
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo, SplitScheme, Study
from tests.analysis.studies import STRATEGIES, folds_of, grid, hard, score_table, study_of

LEARNERS = [
    *grid("DN", test=["bic", "g2"], reuse=STRATEGIES),
    LearnerInfo("NB", "naive_bayes", "NB"),
    LearnerInfo("TAN", "tan", "TAN"),
]


def reuse_study(learners=LEARNERS, **options):
    random = np.random.default_rng(1)
    fits = [
        fit
        for dataset in "abcdefgh"
        for number, learner in enumerate(learners)
        for fit in folds_of(
            dataset,
            learner.name,
            random.normal(60 + number, 1, 3),
            prepare_seconds=0.5,
            fit_seconds=1 + number,
            details={"complexity": int(random.integers(90, 110))} if learner.kind == "multidn" else {},
        )
    ]
    return study_of(fits, learners=learners, options=ReportOptions(**options))


def test_results_start_with_the_fixed_columns_and_count_rows():
    weighted = replace(hard([0, 1, 1], [0, 1, 0]), weights=np.array([1, 1, 2.0]))
    fits = [
        Fit("d", "L", n_train=6, predictions=weighted, prepare_seconds=1, fit_seconds=2),
        Fit("d", "L", fold=2, status="failed", error="no"),
    ]
    frame = results_frame(study_of(fits, [DatasetInfo("d", classes=["x", "y"], positive="y")]))
    assert ", ".join(frame.columns[:16]) == (
        "dataset, learner, kind, repeat, fold, status, n_train, n_test, n_correct, accuracy, prepare_seconds, "
        "fit_seconds, predict_seconds, calls, complexity, error"
    )
    columns = ["n_test", "n_correct", "accuracy", "recall", "positive", "learning_seconds", "share"]
    assert frame.loc[0, columns].tolist() == [3, 2, 50, approx(1 / 3), "y", 3, 100]
    assert frame.loc[1, columns[:4]].isna().all()


def test_holm_applies_within_each_named_family():
    analysis = Analysis(reuse_study(baseline="NB"))
    tests = analysis.tests.query("test == 'wilcoxon'")
    sizes = {metric: rows.groupby("family").size().to_dict() for metric, rows in tests.groupby("metric")}
    grids = {"DN: reuse": 10, "DN: test": 6}
    assert sizes["accuracy"] == sizes["learning_seconds"] == grids | {BASELINE: 13, ALL_PAIRS: 3}
    assert sizes["complexity"] == grids
    for _, rows in tests.groupby(["metric", "family"]):
        assert rows.p_adjusted.tolist() == multipletests(rows.p, method="holm")[1].tolist()
    members = analysis.headline.families["DN: reuse"].members
    assert ("DN (test=g2, reuse=first)", "DN (test=g2, reuse=none)") in members


def test_strategies_are_tested_against_no_reuse_wherever_it_is_listed():
    analysis = Analysis(reuse_study(grid("DN", reuse=["first", "none", "union"])))
    assert {pair.b for pair in analysis.headline.families["DN: reuse"].pairs} == {"DN (reuse=none)"}


def test_ranks_are_tested_across_entries_and_within_each_grid():
    rankings = Analysis(reuse_study()).headline.rankings
    assert rankings[None].learners[-1] == "DN (test=bic, reuse=none)"
    assert {entry: len(ranking.learners) for entry, ranking in rankings.items()} == {None: 3, "DN": 12}
    (alone,) = Analysis(reuse_study(LEARNERS[:12])).headline.rankings.values()
    assert len(alone.learners) == 12


def test_wins_follow_the_direction_of_the_measure():
    analysis = Analysis(reuse_study(LEARNERS[-2:]))
    (better,), (slower,) = (each.families[BASELINE].pairs for each in (analysis.headline, *analysis.efforts.values()))
    assert (slower.a, slower.record, slower.difference, slower.winner) == ("TAN", (0, 0, 8), 1, "NB")
    assert better.record[0] > 5
    errors = Analysis(score_table({"B": [5, 6, 7, 8, 9, 9], "A": [1, 2, 3, 4, 5, 5]}, score="lower"))
    (pair,) = errors.headline.families[BASELINE].pairs
    assert (errors.rope, pair.winner) == (0.09, "A")
    assert bayesian_signed_rank(pair.gains, errors.rope).better > 0.99


def test_the_baseline_may_be_an_entry_and_a_typo_gets_a_suggestion():
    assert Analysis(reuse_study(baseline="DN")).baseline == "DN (test=bic, reuse=none)"
    with pytest.raises(InputError, match='did you mean "TAN"'):
        Analysis(reuse_study(baseline="tann"))


def test_a_one_class_metric_needs_its_class_and_names_it():
    fits, options = [Fit("d", "L", predictions=hard([0, 1], [1, 1]))], ReportOptions(metrics=["recall"])
    with pytest.raises(InputError, match="positive"):
        Analysis(study_of(fits, options=options)).measure("recall")
    study = study_of(fits, [DatasetInfo("d", classes=["well", "ill"], positive="ill")], options=options)
    assert Analysis(study).headline.label == 'recall of class "ill"'


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        ("failed", "1 of 3 fits failed"),
        ("timeout", "1 of 3 fits timed out"),
        ("not run", "1 of 3 fits not run yet"),
        (None, "1 of 3 fits missing"),
    ],
)
def test_surviving_folds_never_pass_for_a_score(status, reason):
    study = reuse_study()
    lost = study.fits.pop()
    if status:
        study.fits.append(replace(lost, status=status, metrics={}))
    analysis = Analysis(study)
    assert [(gap.dataset, gap.learner, gap.reason) for gap in analysis.cells.gaps] == [("h", "TAN", reason)]
    for measure in (analysis.headline, analysis.efforts["learning_seconds"]):
        assert np.isnan(measure.scores.values.loc["h", "TAN"])
        assert measure.overall.left_out_learners == ["TAN"]
    tests = analysis.tests.query("metric == 'accuracy'")
    touched = tests.query("test != 'corrected_t' and (a == 'TAN' or family == 'learners') and family != 'all variants'")
    assert set(touched.n) == {7} and touched.note.str.contains("left out for lack of scores: h").all()
    assert set(tests.query("family == 'DN grid'").n) == {8}
    assert "TAN" not in analysis.headline.against_baseline["h"]


def test_a_fold_that_no_learner_reached_is_missed_too():
    (gap,) = Analysis(study_of(folds_of("d", "L", [80, 90, 70])[:2])).cells.gaps
    assert gap.reason == "1 of 3 fits missing"


def test_a_learner_that_always_fails_does_not_take_the_others_with_it():
    study = reuse_study()
    study.fits = [replace(fit, status="failed", metrics={}) if fit.learner == "NB" else fit for fit in study.fits]
    accuracy = Analysis(study).headline
    assert (accuracy.overall.left_out_learners, accuracy.overall.left_out_datasets) == (["NB"], [])


def test_studies_without_any_result_or_learner():
    study = reuse_study()
    study.fits = [replace(fit, status="failed", metrics={}) for fit in study.fits]
    for empty in (study, replace(study, fits=[]), Study("Only subgroups")):
        analysis = Analysis(empty)
        assert analysis.tests.empty and analysis.pareto is None
        assert len(analysis.cells.gaps) == len(empty.datasets) * len(empty.learners)


@given(st.lists(st.lists(st.sampled_from([1.0, 2.0, np.nan]), min_size=4, max_size=4), min_size=1, max_size=5))
def test_the_ranked_block_has_no_holes_and_is_empty_only_without_scores(rows):
    table = pd.DataFrame(rows)
    block = complete_block(table)
    assert block.notna().all(axis=None) and block.empty == table.isna().all(axis=None)
    assert block.size >= max(table.dropna().size, table.dropna(axis=1).size)


@pytest.mark.parametrize("with_predictions", [True, False])
def test_a_pooled_figure_is_compared_with_pooled_ones(with_predictions):
    ours = [
        Fit("d", "ours", fold=1, n_test=1, metrics={"accuracy": 100, "rmse": 0.0}, predictions=hard([0], [0])),
        Fit("d", "ours", fold=2, n_test=3, metrics={"accuracy": 0, "rmse": 1.0}, predictions=hard([0] * 3, [1] * 3)),
    ]
    ours = ours if with_predictions else [replace(fit, predictions=None) for fit in ours]
    analysis = Analysis(study_of([*ours, Fit("d", "text", fold=None, metrics={"accuracy": 25})]))
    assert analysis.headline.scores.values.loc["d"].tolist() == [25, 25]
    assert analysis.cells.scores("rmse").values.loc["d", "ours"] == approx(0.75**0.5)
    assert analysis.headline.scores.pooled == ["d"]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=1, max_size=6))
def test_the_pareto_front_is_what_nothing_dominates(points):
    fits = [Fit("d", f"L{i}", metrics={"accuracy": a}, fit_seconds=s) for i, (a, s) in enumerate(points)]
    expected = {
        f"L{i}": not any(b >= a and t <= s and (b, t) != (a, s) for b, t in points) for i, (a, s) in enumerate(points)
    }
    assert Analysis(study_of(fits)).pareto["on_front"].to_dict() == expected


def test_fits_on_part_of_the_rows_enter_the_curves_only():
    fits = [
        fit
        for dataset, level in (("a", 80), ("b", 60), ("c", 10))
        for share in (10.0, 100.0)
        for fit in folds_of(dataset, "L", [level + share / 10] * 2, share=share)
    ]
    fits[8] = replace(fits[8], status="failed", metrics={})
    analysis = Analysis(study_of(fits))
    assert analysis.headline.scores.values["L"].tolist() == [90, 70, 20] and not analysis.cells.gaps
    assert analysis.curves.scores[10]["L"].tolist() == approx([81, 61, np.nan], nan_ok=True)
    assert analysis.curves.datasets == ["a", "b"]


def test_confusion_matrices_sum_folds_and_average_repeats():
    guesses = {(1, 1): [0, 1], (1, 2): [0, 0], (2, 1): [1, 1], (2, 2): [0, 1]}
    fits = [Fit("d", "L", repeat=r, fold=f, predictions=hard([0, 1], guess)) for (r, f), guess in guesses.items()]
    assert confusion_matrix(fits, DatasetInfo("d")).to_numpy().tolist() == [[1.5, 0.5], [0.5, 1.5]]


def test_times_that_the_clock_could_not_measure_are_not_compared():
    study = reuse_study(LEARNERS[-2:])
    for fit in study.fits:
        if fit.dataset in "ab" and fit.fold == 1:
            fit.prepare_seconds = fit.fit_seconds = 0.0
    analysis = Analysis(study)
    assert analysis.efforts["learning_seconds"].overall.datasets == list("cdefgh")
    assert analysis.tests.query("test == 'wilcoxon'").set_index("metric").n.to_dict() == {
        "accuracy": 8,
        "learning_seconds": 6,
    }


def rare_class_fits(learner, found_in):
    """Four folds of three negatives and a positive. Without a positive prediction, a fold has no MCC."""
    guesses = [found_in.get(fold, [0, 0, 0, 0]) for fold in range(4)]
    scheme = SplitScheme(method="cv", n_folds=4, seed=1)
    return [
        Fit("d", learner, fold=fold, split_scheme=scheme, n_train=12, predictions=hard([0, 0, 0, 1], guess))
        for fold, guess in enumerate(guesses, 1)
    ]


def test_means_over_different_folds_are_never_compared():
    shy = rare_class_fits("shy", {0: [0, 0, 0, 1], 1: [0, 0, 0, 1]})
    bold = rare_class_fits("bold", {0: [0, 0, 1, 1], 1: [0, 0, 0, 1], 2: [0, 0, 0, 1], 3: [0, 0, 0, 1]})
    study = study_of(shy + bold, options=ReportOptions(metrics=["mcc"]))
    analysis = Analysis(study)
    pooled = [
        matthews_corrcoef([0, 0, 0, 1] * 4, np.concatenate([fit.predictions.predicted for fit in fits]))
        for fits in (shy, bold)
    ]
    assert analysis.scores("mcc").loc["d"].tolist() == approx(pooled)
    assert (analysis.standings.order, analysis.tests.p.count()) == (["bold", "shy"], 0)
    given = [
        replace(fit, predictions=None, metrics={"mcc": mcc})
        for fit, mcc in zip(study.fits, analysis.results.mcc, strict=True)
    ]
    assert Analysis(replace(study, fits=given)).scores("mcc").loc["d"].isna().tolist() == [True, False]


def regression_study(errors):
    datasets = [DatasetInfo(f"d{row}", task="regression") for row in range(len(errors))]
    fits = [
        Fit(dataset.name, learner, metrics={"rmse": value})
        for dataset, row in zip(datasets, errors, strict=True)
        for learner, value in zip("ABC", row, strict=False)
    ]
    return study_of(fits, datasets)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 3))
def test_a_regressions_findings_do_not_depend_on_the_datasets_units(seed, k):
    random = np.random.default_rng(seed)
    errors = random.uniform(1, 2, (8, k))
    plain, rescaled = (
        Analysis(regression_study(errors * unit)) for unit in (1, 10.0 ** random.integers(-12, 12, (8, 1)))
    )
    assert (plain.headline.name, plain.standings.order) == ("rmse", rescaled.standings.order)
    pd.testing.assert_frame_equal(plain.tests, rescaled.tests)


def test_nominal_and_numeric_classes_are_not_mixed():
    study = regression_study([[1], [2]])
    study.datasets[1].task = "classification"
    with pytest.raises(InputError, match=r'numeric class, in "d0".*nominal one, in "d1"'):
        Analysis(study)
