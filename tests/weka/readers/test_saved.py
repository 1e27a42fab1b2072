import shutil
import tomllib

import pytest

from runner.comparing.sources import read_source
from runner.errors import InputError
from runner.schemes.words import split_options
from runner.shipped import DATA
from runner.weka.readers.saved import convert

UCI = DATA / "uci"


@pytest.fixture
def changed(weka, tmp_path):
    """Convert a saved experiment after replacing some of its text."""

    def run(name, old, new):
        text = (weka / name).read_text()
        assert old in text
        (tmp_path / "saved.xml").write_text(text.replace(old, new))
        return convert(tmp_path / "saved.xml", [DATA], tmp_path)

    return run


def test_one_scheme_later_runs_and_another_computers_paths(weka, tmp_path):
    (tmp_path / "all/data").mkdir(parents=True)
    for folder in ("all", "all/data"):
        shutil.copy(UCI / "wine.arff", tmp_path / folder / "Wine.arff")
    file = tomllib.loads(convert(weka / "cases/single-scheme-3.6.xml", [tmp_path / "all"], tmp_path / "study"))
    assert file["datasets"] == ["../all/data/Wine.arff"]
    assert file["validation"] == {"folds": 5, "repeats": 2, "seed": 3}
    assert file["learners"] == [{"name": "J48 -M 7", "weka": "weka.classifiers.trees.J48 -C 0.25 -M 7"}]


def test_datasets_beside_the_file_are_found_and_absent_ones_named(weka, tmp_path):
    saved = tmp_path / "saved.xml"
    shutil.copy(weka / "cases/single-scheme-3.6.xml", saved)
    with pytest.raises(InputError, match=r"cannot find C:/Users/me/data/wine.arff.*--data"):
        convert(saved, [], tmp_path)
    shutil.copy(UCI / "wine.arff", tmp_path)
    assert tomllib.loads(convert(saved, [], tmp_path))["datasets"] == ["wine.arff"]


def test_a_scheme_that_we_lack_is_kept_for_the_jar(changed, monkeypatch):
    monkeypatch.delenv("WEKA_JAR", raising=False)
    text = changed("experiments/crossvalidation.xml", ">-I<", ">-X<")
    assert (tomllib.loads(text)["jar"], text.count("jar =")) == ("weka.jar", 1)
    assert "# Note: IBk -X is not implemented" in text


def test_a_scheme_that_we_have_only_for_classes_runs_in_the_jar_for_regression(changed):
    text = changed("experiments/regression.xml", "rules.ZeroR", "meta.AdaBoostM1")
    assert "jar" in tomllib.loads(text)["learners"][0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">-O<", ">-R<", "preserves the order"),
        ("RandomSplitResultProducer", "LearningRateResultProducer", "LearningRateResultProducer"),
        ("ClassifierSplitEvaluator", "DensityBasedClustererSplitEvaluator", "Clusterer"),
        ('"property">classifier<', '"property">attributeID<', "iterates over"),
        (">66.0<", ">most<", "the percentage"),
        ("resultProducer", "other", "not an experiment"),
        ("</object>\n</object>", "", "not valid XML"),
        ("]\n>", '<!ENTITY a "b">]>', "entities"),
    ],
)
def test_what_cannot_be_converted_is_named(changed, old, new, message):
    with pytest.raises(InputError, match=message):
        changed("experiments/percentage-split.xml", old, new)


def test_the_binary_form_is_told_how_to_become_xml(tmp_path):
    (tmp_path / "mine.exp").write_bytes(b"\xac\xed\x00\x05sr\x00\x1aweka.experiment.Experiment")
    with pytest.raises(InputError, match=r"binary.*Save.*\*\.xml"):
        convert(tmp_path / "mine.exp", [], tmp_path)


def test_nested_schemes_get_the_lines_that_weka_gives_them_in_its_results(weka, tmp_path):
    learners = tomllib.loads(convert(weka / "experiments/applied.xml", [UCI], tmp_path))["learners"]
    theirs = read_source(weka / "experiments/applied.results.arff.gz").learners

    def words(line):
        return [word.strip() for word in split_options(line)]

    assert [words(each["weka"]) for each in learners] == [words(each.scheme) for each in theirs]
    assert [each.title for each in theirs[4:6]] == ["AdaBoostM1 (J48)", "J48 after Discretize"]


def test_a_regression_experiment_converts_as_one(weka, tmp_path):
    file = tomllib.loads(convert(weka / "experiments/regression.xml", [DATA], tmp_path))
    assert [each["task"] for each in file["datasets"]] == ["regression", "regression"]
    assert file["validation"] == {"folds": 5, "repeats": 2, "seed": 1}
