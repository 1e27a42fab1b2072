import pytest

from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.weka.naming import UNNAMED, Hints, guess_names


def test_a_meta_classifier_is_not_named_after_the_model_inside_it(weka):
    text = read_text(weka / "3.9.7/cli-J48-diabetes.txt").replace("J48 pruned", "Boosted models:\n\nJ48 pruned")
    assert parse_source(text, "boosted-diabetes.txt").learners[0].name == "boosted"


@pytest.mark.parametrize(
    ("file", "dataset", "learner"),
    [
        ("breast-cancer_j48.out", "breast-cancer", "J48"),
        ("J48-M5-iris.txt.gz", "iris", "J48-M5"),
        ("pred-IBk3-vote.txt", "vote", "IBk3"),
        ("iris/NaiveBayes.txt", "iris", "NaiveBayes"),
        ("SMO/my data.txt", "my data", "SMO"),
        ("results/mine.txt", UNNAMED, "mine"),
    ],
)
def test_names_come_from_the_file(file, dataset, learner):
    found = guess_names(file, Hints())
    assert (found[0], found[1].name) == (dataset, learner)


def test_flags_name_only_what_the_text_does_not(weka):
    hints = Hints(dataset="mine", scheme="J48 -M 5")
    names = ["3.9.7/pred-J48-iris.txt", "3.9.7/cli-IBk3-vote.txt", "3.9.7/explorer-J48-labor.txt"]
    fits = [read_source(weka / name, hints).fits[0] for name in names]
    assert [(f.dataset, f.learner) for f in fits] == [("mine", "J48 -M 5"), ("mine", "IBk -I -K 3"), ("labor", "J48")]


@pytest.mark.parametrize(
    ("name", "dataset", "title"),
    [("iris.txt", "iris", "AdaBoostM1 (J48)"), ("labor.txt", "labor", "J48 after Discretize")],
)
def test_a_meta_classifier_is_known_by_the_model_that_it_prints(weka, name, dataset, title):
    study = read_source(weka / "cases/meta" / name)
    assert study.datasets[0].name == dataset
    assert study.learners[0].title == title


def test_one_rule_is_not_named_after_its_attribute(weka):
    text = read_text(weka / "cases/one-rule.txt").replace("petalwidth:", "Vote:")
    assert parse_source(text, "iris.txt").learners[0].name == "OneR"
