import re

import pytest
from sklearn.metrics import matthews_corrcoef

from runner.cli import main
from runner.metrics import pool
from runner.report.context import ReportContext
from runner.report.warnings import warnings
from runner.study import LearnerInfo, SplitScheme
from tests.report.reading import fail, steady


def warned(study):
    return warnings(ReportContext(study))


def test_a_sound_study_has_none(make_study):
    assert warned(make_study(steady(2, 0, 5), "AB", metrics=["accuracy", "auc"])) == []


def test_a_winner_that_finds_no_positive(make_study):
    study = make_study({"d": [20, 30]}, "AB")
    for fit in study.fits[5:]:
        fit.predictions.predicted[:] = 0
    (text,) = warned(study)
    assert text.startswith('B finds none of the 250 test rows of class "yes"')


@pytest.mark.parametrize(
    ("status", "said", "unsaid"), [("failed", "failed", "interrupted"), ("not run", "interrupted", "failed")]
)
def test_fits_that_never_ran_are_not_called_failed(make_study, status, said, unsaid):
    (text,) = warned(fail(make_study(steady(2, 0, 5), "AB"), lambda fit: fit.dataset == "d1", status))
    assert "10 of 20 fits" in text and said in text and unsaid not in text


def test_leaks_caveats_other_folds_and_the_datas_own_warnings(make_study):
    study = make_study(steady(2, 0, 5), [LearnerInfo("W", "w", "W", caveat="W is a guess."), "B"])
    study.fit_on, study.datasets[0].warnings, study.datasets[1].warnings = "dataset", ["Twins."], ["Twins."]
    for fit in study.fits[:5]:
        fit.split_scheme = SplitScheme.decode("cv:5:2")
    folds, leak, caveat, data = warned(study)
    assert "same folds" in folds and "leaks" in leak and (caveat, data) == ("W is a guess.", "d0 and d1: Twins.")


@pytest.mark.slow
def test_check_the_run_and_the_report_show_the_same_list(tmp_path, capsys):
    rows = "".join(f"{i % 7},{'yes' if i < 3 else 'no'}\n" for i in range(60))
    (tmp_path / "rare.csv").write_text(f"x,class\n{rows}")
    (tmp_path / "e.toml").write_text(
        'datasets = [{ path = "rare.csv", positive = "yes" }]\n'
        'report = { metrics = ["accuracy", "recall"] }\nlearners = [{ kind = "zero_r" }]\n'
    )

    def shown(*verb):
        assert main([*verb, str(tmp_path / "e.toml"), "--out", str(tmp_path / "out")]) == 0
        return re.findall(r"(?m)^Warning: (.*)", "".join(capsys.readouterr()))

    before, run, after = shown("check"), shown("run", "--jobs", "1"), shown("check")
    report = (tmp_path / "out" / "report.md").read_text().replace("\\", "")
    assert run == after == re.findall(r"\*\*Warning:\*\* (.*)", report)
    assert any("7 of 10" in text for text in before) and set(before) < set(run)
    assert "finds none of the 3" in run[0]


def test_the_only_learner_with_an_mcc_is_not_scored_on_its_better_folds(make_study):
    study = make_study({"d": [50, 90]}, "AB", metrics=["mcc"])
    for fit in study.fits[:8]:
        fit.predictions.predicted[:] = 0
    rows = pool(fit.predictions for fit in study.fits[5:])
    report = ReportContext(study)
    assert report.analysis.scores("mcc").at["d", "B"] == pytest.approx(matthews_corrcoef(rows.actual, rows.predicted))
    assert "undefined in 3 folds of B" in warnings(report)[0]


def test_winners_that_miss_the_same_class_share_a_warning(make_study):
    study = make_study({"d": [50, 50]}, "AB")
    for fit in study.fits:
        fit.predictions.predicted[:] = 0
    (text,) = warned(study)
    assert text.startswith("A and B find none of the 250")


def test_a_roc_area_from_decision_scores_is_said_to_differ_from_wekas(lab):
    learners = '[[learners]]\nweka = "SMO"\n[[learners]]\nweka = "NaiveBayes"\n'
    report = ReportContext(lab.fit(f'datasets = ["builtin:labor"]\n[report]\nmetrics = ["auc", "kappa"]\n{learners}'))
    auc, kappa = map(report.definition, report.analysis.metrics)
    assert (auc, kappa) == ("For SMO, the ROC area comes from decision scores, which Weka does not use.", "")
