"""Verdicts on made-up runs: the slides' own numbers, and those numbers changed so that claims hold or fail."""

from dataclasses import replace

import pytest
from scipy import stats

from runner.papers.multidn_2008 import claims
from runner.papers.multidn_2008.slides import Replication, slide_table, slides_as_study
from runner.papers.multidn_2008.verdicts import Judge
from runner.report.context import ReportContext
from runner.report.outline import outline
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo
from tests.analysis.studies import hard, tables_of

CLAIMS = ["best", "comparable", "no other", "complexity", "robust", "hepatitis"]


def changed(study, learner, **fields):
    return replace(study, fits=[replace(fit, **fields) if fit.learner == learner else fit for fit in study.fits])


def verdicts(study):
    run = Replication(ReportContext(study))
    return dict(zip(CLAIMS, (each.holds for each in Judge(run, run.first("MultiDN")).verdicts()), strict=True))


@pytest.fixture(scope="module")
def agreeable():
    """A run in which every claim holds."""
    study = replace(slides_as_study(), options=ReportOptions(claims="multidn_2008"))
    study.learners.append(LearnerInfo("NB", "naive_bayes", "NB"))
    study.fits += [Fit(dataset.name, "NB", metrics={"accuracy": 10}) for dataset in study.datasets]
    multidn = {fit.dataset: fit.metrics["accuracy"] for fit in study.fits if fit.learner == "MultiDN"}
    for fit in study.fits:
        if fit.learner == "kDB":
            fit.metrics = {"accuracy": multidn[fit.dataset]}
    return study


def test_the_slides_own_numbers_open_the_report_and_have_no_gap():
    document = outline(ReportContext(replace(slides_as_study(), options=ReportOptions(claims="multidn_2008"))))
    assert list(tables_of(document.sections[:1])) == ["claims"]
    tables = tables_of(document.sections)
    means = ("85.72", "85.91", "85.40", "86.62")
    assert [row[3:7] for row in tables["slides-gaps"]] == [[mean, mean, "0.00", "0.00"] for mean in means]
    assert tables["slides-savings"][3][:3] == ["first", "1,915", "1,915"]
    assert tables["slides-robustness-MultiDN"][-1][1:5] == ["+0.13"] * 4
    assert tables["slides-hepatitis"][2] == ["first", "DIE", "22.6", "9.4", "22.6", "9.4"]
    assert [row[1] for row in tables["claims"]] == [
        "holds", "does not hold", "not tested", "holds", "holds, but not after correction", "holds",
        "cannot be checked", "cannot be checked",
    ]  # fmt: skip


def test_scipys_one_sided_test_picks_the_strategies_that_the_slides_name():
    gains = slide_table("robustness")
    significant = [name for name in gains if stats.wilcoxon(gains[name], alternative="greater").pvalue <= 0.05]
    assert significant == ["best_logl", "threshold_logl", "first"]


def test_the_report_owns_up_to_a_fitted_penalty_and_another_protocol():
    study = slides_as_study()
    study.learners[2].settings["penalty"] = 1.442695
    text = claims.evidence(ReportContext(study))[0].text
    assert "after seeing them" in text and "does not follow the inferred protocol" in text


def test_every_claim_can_hold(agreeable):
    assert verdicts(agreeable) == dict.fromkeys(CLAIMS, True)


@pytest.mark.parametrize(
    ("learner", "fields", "failing"),
    [
        ("NB", {"metrics": {"accuracy": 100}}, {"best", "no other"}),
        ("kDB", {"metrics": {"accuracy": 10}}, {"comparable"}),
        ("union", {"details": {"complexity": 3000}}, {"complexity"}),
        ("first", {"metrics": {"accuracy": 10}}, {"robust"}),
        ("first", {"predictions": hard([0] * 32 + [1] * 123, [0] * 22 + [1] * 133)}, {"hepatitis"}),
    ],
)
def test_each_claim_can_fail(agreeable, learner, fields, failing):
    assert verdicts(changed(agreeable, learner, **fields)) == {claim: claim not in failing for claim in CLAIMS}


def test_complexity_is_judged_per_network(agreeable):
    """Union raises the total per fit through one dataset, whose 20 classes make that a small rise per network."""
    heavy = {"complexity": 10_000}
    fits = [replace(f, details=heavy) if (f.learner, f.dataset) == ("union", "soybean") else f for f in agreeable.fits]
    datasets = [replace(d, classes=[*map(str, range(20))]) if d.name == "soybean" else d for d in agreeable.datasets]
    assert verdicts(replace(agreeable, fits=fits))["complexity"] is False
    assert verdicts(replace(agreeable, fits=fits, datasets=datasets))["complexity"] is True


def test_what_a_run_lacks_is_not_tested(agreeable):
    def part(learners, datasets):
        names = {each.name for each in (*learners, *datasets)}
        fits = [fit for fit in agreeable.fits if {fit.learner, fit.dataset} <= names]
        return replace(agreeable, learners=learners, datasets=datasets, fits=fits)

    for study in (part(agreeable.learners[-1:], agreeable.datasets), part(agreeable.learners, [DatasetInfo("mine")])):
        assert {row[1] for row in tables_of(outline(ReportContext(study)).sections)["claims"][:6]} == {"not tested"}
    assert verdicts(part(agreeable.learners, agreeable.datasets[:4]))["comparable"] is None
