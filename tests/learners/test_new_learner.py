"""A learner with a Weka line is one new file, and one line in the registry. The file is the one in the docs."""

import re
import sys
from pathlib import Path

import pytest

import runner
from runner.schemes.registry import KINDS

GUIDE = Path(__file__).parents[2] / "docs" / "architecture.md"


@pytest.fixture
def registered(lab, monkeypatch):
    lab.write("class_means.py", re.search(r"(?ms)^```python file=class_means.py\n(.*?)^```", GUIDE.read_text("utf-8"))[1])
    monkeypatch.syspath_prepend(lab.folder)
    monkeypatch.setitem(KINDS["learner"], "class_means", "class_means:ClassMeans")
    yield
    sys.modules.pop("class_means", None)


def test_one_file_and_one_line_give_a_kind_a_line_an_estimator_and_a_model_file(lab, registered):
    from sklearn.neighbors import NearestCentroid
    from sklearn.preprocessing import minmax_scale

    study = lab.fit("""
        datasets = ["builtin:iris"]
        validation.folds = 2
        [[learners]]
        kind = "class_means"
        power = [1, 2]
        [[learners]]
        weka = "ClassMeans -P 1"
    """)
    assert [learner.name for learner in study.learners] == ["class_means (power=1)", "class_means (power=2)", "ClassMeans"]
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
