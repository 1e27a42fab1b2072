import pytest
from scipy import stats

from runner.errors import InputError
from runner.settings import ReportOptions
from tests.report.reading import Report, grid, steady


def test_the_values_of_a_setting_that_matter_are_named(make_study):
    report = Report(make_study(steady(9, 0, 0, 5, -5), grid("knn", 1, 3, 5, 7), effect_of="k"))
    assert "between -5.00 and +5.00 points" in report.answer
    assert "better for knn (k=5)" in report.answer and "worse for knn (k=7)" in report.answer
    p = f"{3 * stats.binomtest(9, 9).pvalue:.3f}"
    assert report.rows("effect of k")["knn (k=5)"] == ["79.00", "+5.00", "9/0/0", p, "+34.5%"]
    assert "Nemenyi" not in report.short.split("We evaluated")[0]


def test_on_one_dataset_the_folds_decide(make_study):
    report = Report(make_study({"d": [70, 70, 80]}, grid("knn", 1, 3, 5), folds=10, effect_of="k"))
    assert [cell.bold for cell in report.column("effect of k", "p").values()] == [False, False, True]


def test_the_question_must_fit_the_study(make_study):
    with pytest.raises(InputError, match='did you mean "k"'):
        Report(make_study(steady(2, 0, 1), grid("knn", 1, 3), effect_of="K"))
    with pytest.raises(ValueError, match="one question"):
        ReportOptions(effect_of="k", against_rest="NB")
