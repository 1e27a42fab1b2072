"""Verdicts on made-up runs: the slides' own figures, and those figures changed so that claims hold or fail."""

from dataclasses import replace

import pytest

from runner.analysis.comparison import analyse
from runner.papers.multidn_2008.slides import Replication, slides_as_study
from runner.papers.multidn_2008.verdicts import Judge
from runner.report.document import Paragraph, walk
from runner.report.sections.published import published_sections
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo
from tests.analysis.studies import hard, tables_of

CLAIMS = ["best", "comparable", "no other", "faster", "alike", "complexity", "only", "overhead", "robust", "hepatitis"]


def changed(study, learner, **fields):
    return replace(study, fits=[replace(fit, **fields) if fit.learner == learner else fit for fit in study.fits])


def verdicts(study):
    run = Replication(study, analyse(study))
    return dict(zip(CLAIMS, (each.holds for each in Judge(run, run.first("MultiDN")).verdicts()), strict=True))


@pytest.fixture(scope="module")
def agreeable():
    """A run in which every claim holds."""
    study = slides_as_study()
    study.learners.append(LearnerInfo("NB", "naive_bayes", "NB"))
    study.fits += [Fit(dataset.name, "NB", metrics={"accuracy": 10}) for dataset in study.datasets]
    multidn = {fit.dataset: fit.metrics["accuracy"] for fit in study.fits if fit.learner == "MultiDN"}
    for fit in study.fits:
        if fit.learner in ("kDB", "BESTlogL", "THRESHOLDlogL", "First"):
            fit.metrics = {"accuracy": multidn[fit.dataset] + 0.01}
    return changed(study, "kDB", fit_seconds=1e8)


def test_the_slides_own_figures_have_no_gap_and_fail_three_claims():
    study = replace(slides_as_study(), options=ReportOptions(claims="multidn_2008"))
    found = published_sections(study, analyse(study))
    tables = tables_of(found)
    assert [row[3:7] for row in tables["slides-gaps"]] == [
        [mean, mean, "0.00", "0.00"] for mean in ("85.72", "85.91", "85.40", "86.62")
    ]
    assert tables["slides-savings"][3] == ["First", "-6.4%", "-6.4%", "-3.1%", "-3.1%"]
    assert tables["slides-time"][0][:3] == ["australian", "218", "218"]
    assert tables["slides-robustness-MultiDN"][-1][1:5] == ["+0.13"] * 4
    assert tables["slides-hepatitis"][2] == ["First", "DIE", "22.6", "9.4", "22.6", "9.4"]
    # By SciPy, on the published figures: kDB against SVM has p < 0.01 in accuracy and 0.07 in time, BESTlogL 0.05.
    expected = dict.fromkeys(CLAIMS, "holds") | dict.fromkeys(["comparable", "faster", "robust"], "does not hold")
    assert [row[1:] for row in tables["claims"]] == [
        [word] * 2 for word in (expected | {"no other": "not tested"}).values()
    ]


def test_the_report_owns_up_to_a_fitted_penalty_and_another_protocol():
    study = replace(slides_as_study(), options=ReportOptions(claims="multidn_2008"))
    study.learners[2].settings["penalty"] = 1.442695
    opening = next(each.text for each in walk(published_sections(study, analyse(study))) if isinstance(each, Paragraph))
    assert "after seeing them" in opening and "does not follow the inferred protocol" in opening


def test_every_claim_can_hold(agreeable):
    assert verdicts(agreeable) == dict.fromkeys(CLAIMS, True)


@pytest.mark.parametrize(
    ("learner", "fields", "failing"),
    [
        ("NB", {"metrics": {"accuracy": 100}}, {"best", "no other"}),
        ("kDB", {"metrics": {"accuracy": 10}}, {"comparable"}),
        ("SVM", {"fit_seconds": 1e9}, {"faster", "alike"}),
        ("Union", {"details": {"complexity": 3000}}, {"complexity"}),
        ("BESTlogL", {"fit_seconds": 0.0}, {"only", "overhead"}),
        ("First", {"metrics": {"accuracy": 10}}, {"robust"}),
        ("First", {"predictions": hard([0] * 32 + [1] * 123, [0] * 22 + [1] * 133)}, {"hepatitis"}),
    ],
)
def test_each_claim_can_fail(agreeable, learner, fields, failing):
    assert verdicts(changed(agreeable, learner, **fields)) == {claim: claim not in failing for claim in CLAIMS}


def test_a_saving_that_one_dataset_makes_is_no_saving(agreeable):
    seconds = {fit.dataset: fit.fit_seconds for fit in agreeable.fits if fit.learner == "MultiDN"}
    seconds["spambase"] /= 2
    fits = [replace(fit, fit_seconds=seconds[fit.dataset]) if fit.learner == "First" else fit for fit in agreeable.fits]
    assert verdicts(replace(agreeable, fits=fits)) == {claim: claim != "only" for claim in CLAIMS}


def test_what_a_run_lacks_is_not_tested(agreeable):
    def part(learners, datasets):
        names = {each.name for each in (*learners, *datasets)}
        fits = [fit for fit in agreeable.fits if {fit.learner, fit.dataset} <= names]
        return replace(
            agreeable, learners=learners, datasets=datasets, fits=fits, options=ReportOptions(claims="multidn_2008")
        )

    for study in (part(agreeable.learners[-1:], agreeable.datasets), part(agreeable.learners, [DatasetInfo("mine")])):
        assert {row[1] for row in tables_of(published_sections(study, analyse(study)))["claims"]} == {"not tested"}
    few = verdicts(part(agreeable.learners, agreeable.datasets[:4]))
    assert few["comparable"] is few["alike"] is few["only"] is None
