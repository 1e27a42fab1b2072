from dataclasses import replace

from runner.report.context import ReportContext
from runner.report.document import walk
from runner.report.outline import outline
from runner.settings import ReportOptions
from tests.analysis.studies import folds_of, grid, study_of, tables_of

LEARNERS = grid("DN", test=["bic", "g2"], reuse=["none", "first"])


def reuse_study(learners=LEARNERS, shares=(100.0,), n_datasets=8):
    """First gains a point with few rows, and halves the work on the one large dataset. G² loses two points."""
    fits = []
    for number in range(n_datasets):
        for learner in learners:
            reuses, g2 = learner.grid.get("reuse") == "first", learner.settings.get("test") == "g2"
            work = (500 if reuses else 1000) if number == 0 else 100
            costs = {"fit_seconds": work / 1000, "details": {"calls": work, "complexity": 3 * work}}
            for share in shares:
                accuracy = 70 + number + (reuses and share < 50) - 2 * g2
                fits += folds_of(f"d{number}", learner.name, [accuracy] * 2, share=share, **costs)
    return study_of(fits, learners=learners, options=ReportOptions(effect_of="reuse"))


def sections(study):
    return outline(ReportContext(study)).sections


def test_savings_are_ratios_of_totals_per_network_and_per_fit():
    study = reuse_study()
    study.datasets[0].classes = list("abcde")
    assert tables_of(sections(study))["savings-DN with BIC"][1] == [
        "first", "150", "300", "-11.1%", "450", "-29.4%", "1/7/0", "1.000", "150.00", "-29.4%", "1/7/0", "1.000",
    ]  # fmt: skip


def test_the_opening_says_whether_reuse_saves_work():
    study = reuse_study(LEARNERS[:2])
    assert "not shown to save" in sections(study)[0].blocks[0].lead
    for fit in study.fits:
        if fit.learner == LEARNERS[1].name:
            fit.details = {"complexity": 200}
    answer, explanation, *_ = sections(study)[0].blocks
    assert "it saves" in answer.lead and "-68.6%" in answer.text and "Markov blanket" in explanation.text


def test_a_test_that_goes_against_the_mean_is_explained():
    study = reuse_study(LEARNERS[:2], n_datasets=20)
    for fit in study.fits:
        with_reuse = 130 if fit.dataset == study.datasets[0].name else 99
        fit.details = {"complexity": with_reuse if fit.learner == LEARNERS[1].name else 100}
    (table,) = (block for block in walk(sections(study)) if getattr(block, "name", "").startswith("savings"))
    assert "lowers the call complexity on 19 of 20 datasets, but raises the mean by 0." in table.note


def test_one_independence_test_against_the_other_per_strategy():
    rows = tables_of(sections(reuse_study()))["independence-tests-DN-BIC-G²"]
    assert rows[1] == ["DN (g2, first)", "73.50", "71.50", "-2.00", "0/0/8", "0.016", "0.0%", "0.0%"]


def test_a_failed_fit_leaves_its_dataset_out_of_every_row():
    study = reuse_study()
    study.fits[2] = replace(study.fits[2], status="failed", metrics={})
    tables = tables_of(sections(study))
    assert [row[1] for row in tables["savings-DN with BIC"]] == ["100", "100"]
    robustness = tables["robustness-DN with BIC"]
    assert (robustness[0], robustness[8]) == (["d0", "70.00", "–"], ["Mean", "74.00", "0.00"])


def test_learning_curves_tell_at_which_shares_reuse_helps():
    opening = sections(reuse_study(LEARNERS[:2], shares=(10.0, 50.0, 100.0)))[0]
    rows = tables_of([opening])["scarce-data-DN with BIC"]
    assert [row[2:] for row in rows] == [["+1.00", "0.023"], ["0.00", "1.000"], ["0.00", "1.000"]]
    assert "first at 10%" in opening.blocks[0].text and "first at 50%" not in opening.blocks[0].text


def test_one_dataset_gets_its_tables_but_no_finding():
    found = sections(reuse_study(LEARNERS[:2], shares=(10.0, 100.0), n_datasets=1))
    assert tables_of(found)["savings-DN with BIC"][1][3] == "-50.0%"
    assert "does not show" in found[0].blocks[0].lead


def test_without_a_reference_there_are_no_tables_of_reuse():
    names = tables_of(sections(reuse_study(grid("DN", reuse=["first", "union"]))))
    assert "effect of reuse" in names and not any(name.startswith(("savings", "robustness")) for name in names)
