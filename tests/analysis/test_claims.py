"""Verdicts on made-up runs: one built from the slides' own figures, and others changed so that a claim fails."""

from dataclasses import replace

import pytest

from runner.analysis.comparison import analyse
from runner.analysis.slides import slide_table
from runner.report.document import Paragraph, walk
from runner.report.published import published_sections
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo
from tests.analysis.studies import STRATEGIES, grid, hard, study_of, tables_of

COLUMN_OF = {"kdb": "kDB", "multibn": "MultiBN", "multidn": "MultiDN", "svm": "SVM", "naive_bayes": "SVM"}
LEARNERS = [
    *grid("dn", settings={"test": "bic", "penalty": 1.442695}, reuse=STRATEGIES),
    *(LearnerInfo(kind, kind, kind) for kind in ("kdb", "multibn", "svm", "naive_bayes")),
]
CLAIMS = ["best", "comparable", "no other", "faster", "alike", "complexity", "only", "overhead", "robust", "hepatitis"]


@pytest.fixture(scope="module")
def slides_run():
    accuracy, time, savings = (slide_table(name) for name in ("accuracy", "time", "savings"))
    fits = []
    for dataset in accuracy.index:
        for learner in LEARNERS:
            column, reuse = COLUMN_OF[learner.kind], learner.grid.get("reuse", "none")
            gain = -5 if learner.kind == "naive_bayes" else 0.01 * (reuse != "none")
            fit = Fit(dataset, learner.name, metrics={"accuracy": accuracy.at[dataset, column] + gain})
            fit.fit_seconds = time.at[dataset, column] * savings.at[reuse, "time"] / savings.at["none", "time"]
            if learner.kind == "multidn":
                fit.details = {"calls": 1, "complexity": savings.at[reuse, "complexity"]}
                fit.predictions = hard([1, 1, 0, 0, 0], [1, reuse == "first", 0, 0, 1])
            fits.append(fit)
    datasets = [DatasetInfo(name, classes=["LIVE", "DIE"]) for name in accuracy.index]
    return study_of(fits, datasets, LEARNERS, options=ReportOptions(claims="multidn_2008"))


def sections(study):
    return published_sections(study, analyse(study))


def verdicts(study):
    return dict(zip(CLAIMS, (row[1] for row in tables_of(sections(study))["claims"]), strict=True))


def test_the_slides_own_figures_have_no_gap(slides_run):
    found = sections(slides_run)
    tables = tables_of(found)
    assert [row[3:7] for row in tables["slides-gaps"]] == [
        [mean, mean, "0.00", "0.00"] for mean in ("85.72", "85.91", "85.40", "86.62")
    ]
    assert tables["slides-savings"][3] == ["First", "-6.4%", "-6.4%", "-3.1%", "-3.1%"]
    assert tables["slides-time"][0][:3] == ["australian", "218", "218"]
    assert len(tables["slides-robustness-dn"]) == 17 + 1
    assert tables["slides-hepatitis"][2:] == [
        ["First", "DIE", "22.6", "9.4", "2.0", "0.0"],
        ["First", "LIVE", "11.6", "111.4", "1.0", "2.0"],
    ]
    opening = next(block.text for block in walk(found) if isinstance(block, Paragraph))
    assert "after seeing them" in opening and "does not follow the inferred protocol" in opening


def test_the_slides_own_figures_bear_out_their_claims(slides_run):
    assert verdicts(slides_run) == dict.fromkeys(CLAIMS, "holds")


@pytest.mark.parametrize(
    ("learner", "change", "failing"),
    [
        ("naive_bayes", lambda fit: {"metrics": {"accuracy": 100}}, {"best", "no other"}),
        ("kdb", lambda fit: {"metrics": {"accuracy": 10}}, {"comparable"}),
        ("svm", lambda fit: {"fit_seconds": 1e9}, {"faster", "alike"}),
        ("dn (reuse=union)", lambda fit: {"details": {"calls": 1, "complexity": 3000}}, {"complexity"}),
        ("dn (reuse=best_logl)", lambda fit: {"fit_seconds": 0.0}, {"only", "overhead"}),
        ("dn (reuse=first)", lambda fit: {"metrics": {"accuracy": 10}}, {"robust"}),
        ("dn (reuse=first)", lambda fit: {"predictions": hard([1, 1, 0, 0, 0], [1, 0, 0, 0, 0])}, {"hepatitis"}),
    ],
)
def test_each_claim_can_fail(slides_run, learner, change, failing):
    fits = [replace(fit, **change(fit)) if fit.learner == learner else fit for fit in slides_run.fits]
    assert {claim for claim, word in verdicts(replace(slides_run, fits=fits)).items() if word != "holds"} == failing


def test_what_a_run_lacks_is_not_tested(slides_run):
    def part(learners, datasets):
        names = {each.name for each in (*learners, *datasets)}
        fits = [fit for fit in slides_run.fits if {fit.learner, fit.dataset} <= names]
        return replace(slides_run, learners=learners, datasets=datasets, fits=fits)

    assert set(verdicts(part(LEARNERS[-1:], slides_run.datasets)).values()) == {"not tested"}
    assert set(verdicts(part(LEARNERS, [DatasetInfo("mine")])).values()) == {"not tested"}
    few = verdicts(part(LEARNERS, slides_run.datasets[:4]))
    assert few["comparable"] == few["alike"] == "not tested"
