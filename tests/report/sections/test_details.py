"""The sections after the opening."""

import re

from runner.study import LearnerInfo
from tests.report.reading import Report, grid, steady


def test_confusion_matrices_have_the_actual_class_in_rows(make_study):
    study = make_study({"d": [90]}, ["A"], folds=1)
    study.fits[0].predictions.predicted[:] = [1] * 10 + [0, 1] * 45
    rows = Report(study).rows("classes d A")
    assert (rows["no"][:4], rows["yes"][:4]) == (["45", "5", "1.000", "0.900"], ["0", "50", "0.909", "1.000"])


def test_learning_curves_stay_out_of_the_main_tables(make_study):
    report = Report(make_study(steady(2, 0, 5), "AB", shares=(20.0, 100.0)))
    assert report.rows("learning-curves") == {"A": ["62.50", "70.50"], "B": ["67.50", "75.50"]}
    assert report.rows("accuracy")["Mean"] == ["70.50", "75.50"]


def test_a_one_class_metric_names_its_classes(make_study):
    study = make_study(steady(2, 0, 5), "AB", metrics=["precision", "log_loss"])
    study.datasets[0].positive, study.datasets[1].positive = "yes", "no"
    tables = Report(study).tables
    assert all('"yes" in d0 and "no" in d1' in text for text in (tables["summary"].note, tables["precision"].caption))
    assert "lowest" in tables["log_loss"].caption


def test_chosen_settings_are_counted(make_study):
    study = make_study(steady(2, 0, 5), "AB")
    for fit in study.fits[:5]:
        fit.details["selected"] = {"k": 1 if fit.fold < 3 else 5}
    rows = [[cell.text for cell in row] for row in Report(study).tables["selected A"].body()]
    assert rows == [["d0", "k=5", "3 of 5"], ["d0", "k=1", "2 of 5"]]


def test_the_methods_use_each_learners_own_words_and_list_what_they_cite(make_study):
    tree = LearnerInfo(
        "ada_boost", "ada_boost", "ada_boost", title="AdaBoostM1 (J48)",
        description="boosted C4.5 (Quinlan, 1993) after SMOTE", references=["Quinlan, J. R. (1993). C4.5."],
    )  # fmt: skip
    report = Report(make_study(steady(7, 0, 5, 9), ["A", "B", tree]))
    paragraph, references = report.document.at("short")[-1].blocks
    assert tree.description in paragraph.text and report.verdict.startswith("AdaBoostM1 (J48)")
    listed = re.findall(r"\((\d{4})\)\.", " ".join(references.blocks[0].items))
    assert sorted(re.findall(r"\b(?:19|20)\d\d\b", paragraph.text)) == sorted(listed) == ["1993", "2003", "2006"]
    assert "classes d0 ada_boost" in report.tables


def test_the_methods_give_every_value_of_a_grid(make_study):
    learners = grid("knn", 1, 3, 10)
    for each in learners:
        each.description = f"nearest neighbours with k = {each.grid['k']}"
    assert (
        "nearest neighbours with k = 1, 3 or 10, called knn, in 3 variants."
        in Report(make_study(steady(2, 0, 1, 2), learners)).short
    )


def test_doubtful_times_are_flagged_wherever_they_appear(make_study):
    study = make_study(steady(7, 0, 5, 9), ["A", "B", LearnerInfo("J48", "weka", "J48")])
    study.fits[0].machine, study.fits[0].prepare_seconds, study.fits[0].fit_seconds = {"cpu": "Another"}, 0.0, 0.0
    tables = Report(study).tables
    for name in ("summary", "learning_seconds", "wilcoxon learning_seconds baseline"):
        assert all(words in tables[name].note for words in ("Java", "different machines", "clock"))
    assert not any(cell.bold for cell in tables["learning_seconds"].body()[0])


def test_the_costs_are_stated_beside_the_scores_and_in_the_methods(make_study):
    costs = [{"actual": "yes", "predicted": "no", "cost": 20}]
    report = Report(make_study({"d": [80, 90]}, "AB", metrics=["cost"], costs=costs))
    words = '"yes" as "no" costs 20'
    assert words in report.tables["summary"].note and words in report.document.at("short")[-1].blocks[0].text
