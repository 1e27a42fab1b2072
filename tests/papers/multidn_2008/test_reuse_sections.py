from dataclasses import replace

from runner.analysis.comparison import analyse
from runner.papers.multidn_2008.reuse_tables import multidn_sections, scarce_answers
from runner.report.context import ReportContext
from runner.report.document import Paragraph, walk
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
    return study_of(fits, learners=learners)


def sections(study):
    return multidn_sections(study, analyse(study))


def test_savings_are_ratios_of_totals():
    tables = tables_of(sections(reuse_study()))
    assert tables["savings-DN with BIC"] == tables["savings-DN with G²"]
    assert tables["savings-DN with BIC"][1] == [
        "First", "150", "-29.4%", "450", "-29.4%", "1.000", "150.00", "-29.4%", "1.000",
    ]  # fmt: skip


def test_a_significant_cost_shows_its_direction_when_the_total_goes_the_other_way():
    study = reuse_study(LEARNERS[:2], n_datasets=20)
    for fit in study.fits:
        if fit.learner == LEARNERS[1].name and fit.dataset != "d0":
            fit.fit_seconds += 0.001
    *_, change, p = tables_of(sections(study))["savings-DN with BIC"][1]
    assert change.startswith("-") and p.endswith("‡")


def test_one_independence_test_against_the_other_per_strategy():
    rows = tables_of(sections(reuse_study()))["independence-tests-DN-BIC-G²"]
    assert rows[1] == ["First", "73.50", "71.50", "-2.00", "0/0/8", "0.016", "0.0%", "0.0%"]


def test_a_failed_fit_leaves_its_dataset_out_of_every_row():
    study = reuse_study()
    study.fits[2] = replace(study.fits[2], status="failed", metrics={})
    tables = tables_of(sections(study))
    assert [row[1] for row in tables["savings-DN with BIC"]] == ["100", "100"]
    robustness = tables["robustness-DN with BIC"]
    assert (robustness[0], robustness[8]) == (["d0", "70.00", "–"], ["Mean", "74.00", "0.00"])


def test_learning_curves_tell_at_which_shares_reuse_helps():
    found = sections(study := reuse_study(LEARNERS[:2], shares=(10.0, 50.0, 100.0)))
    assert [row[2:] for row in tables_of(found)["scarce-data-DN with BIC"]] == [
        ["+1.00†", "0.023"],
        ["0.00", "1.000"],
        ["0.00", "1.000"],
    ]
    (answer,) = (block.text for block in walk(found) if isinstance(block, Paragraph))
    assert answer.startswith("It helps significantly with First at 10%.")
    assert answer.endswith("95% interval for its mean difference lies between 0.00 and +1.00.")
    assert [each.text for each in scarce_answers(ReportContext(study, analyse(study)))] == [answer]


def test_one_dataset_gets_its_tables_but_no_finding():
    found = sections(reuse_study(LEARNERS[:2], shares=(10.0, 100.0), n_datasets=1))
    assert tables_of(found)["savings-DN with BIC"][1][2] == "-50.0%"
    assert next(block.text for block in walk(found) if isinstance(block, Paragraph)).startswith("This run does not")


def test_without_a_reference_there_is_no_section():
    assert sections(reuse_study(grid("DN", reuse=["first", "union"]))) == []
