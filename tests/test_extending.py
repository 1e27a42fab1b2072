"""The architecture page's examples work: a learner, a metric and a section are each one file and at most one line."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import runner
from runner.metrics import registry
from runner.report import outline
from runner.schemes.registry import KINDS

GUIDE = Path(__file__).parents[1] / "docs" / "architecture.md"


@pytest.fixture
def examples(lab, monkeypatch):
    for name, code in re.findall(r"(?ms)^```python file=(\S+)\n(.*?)^```", GUIDE.read_text("utf-8")):
        lab.write(name, code)
    monkeypatch.syspath_prepend(lab.folder)
    yield
    sys.modules.pop("class_means", None)


def test_a_metric_and_a_section_reach_the_report(lab, examples, monkeypatch):
    monkeypatch.setattr(registry, "_REGISTRY", dict(registry._REGISTRY))
    runpy.run_path("error_rate.py")
    monkeypatch.setattr(outline, "SECTIONS", [*outline.SECTIONS, runpy.run_path("row_count.py")["SECTION"]])
    lab.study('datasets = ["builtin:iris"]\nreport.metrics = ["error_rate"]\n[[learners]]\nkind = "zero_r"')
    result = runner.run_experiment(lab.file, lab.out, jobs=1)
    assert result.results.error_rate.mean() == pytest.approx(2 / 3)
    assert "error rate" in (lab.out / "report.md").read_text("utf-8").lower()
    assert "The datasets have 150 rows in all." in (lab.out / "details.md").read_text("utf-8")


def test_one_file_and_one_line_give_a_kind_a_line_an_estimator_and_a_model_file(lab, examples, monkeypatch):
    from sklearn.neighbors import NearestCentroid
    from sklearn.preprocessing import minmax_scale

    monkeypatch.setitem(KINDS["learner"], "class_means", "class_means:ClassMeans")
    study = lab.fit("""
        datasets = ["builtin:iris"]
        validation.folds = 2
        [[learners]]
        kind = "class_means"
        power = [1, 2]
        [[learners]]
        weka = "ClassMeans -P 1"
    """)
    assert [learner.name for learner in study.learners] == [
        "class_means (power=1)",
        "class_means (power=2)",
        "ClassMeans",
    ]
    assert study.learners[0].scheme == study.learners[2].scheme == "weka.classifiers.misc.ClassMeans -P 1"
    assert study.learners[0].description == "the nearest class mean with power = 1"

    iris = runner.read_data("builtin:iris")
    expected = NearestCentroid().fit(minmax_scale(iris.X), iris.y).predict(minmax_scale(iris.X)).tolist()
    assert runner.ClassMeans().fit(iris.X, iris.y).predict(iris.X).tolist() == expected

    status, shown, _ = lab.cli("train", lab.file, "--learner", "class_means (power=2)", "--out", "means.model")
    assert (status, "Iris-setosa" in shown) == (0, True)
    assert runner.load_model("means.model").predict(iris.X).tolist() == expected

    lab.study('datasets = ["builtin:iris"]\n[[learners]]\nweka = "ClassMeans -Z"')
    assert "ClassMeans -Z is not implemented" in lab.cli("check", lab.file)[2]
