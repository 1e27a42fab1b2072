import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from runner.api import run_experiment
from runner.datasets.reading import read_arff
from runner.datasets.to_table import to_table
from runner.errors import InputError
from runner.learners.adapters.java import WekaError, _java, check_scheme, predict, train

pytestmark = pytest.mark.slow


@pytest.fixture
def awkward(weka):
    return to_table(read_arff(weka / "cases/awkward.arff"))


def test_the_real_weka_gives_our_probabilities_in_full(weka_jar, weka, tmp_path):
    (tmp_path / "study.toml").write_text(
        f"datasets = ['{weka / 'cases/awkward.arff'}']\n[validation]\nfolds = 2\n[report]\npredictions = true\n"
        "[[learners]]\nname = 'ours'\nweka = 'NaiveBayes'\n"
        f"[[learners]]\nname = 'theirs'\nweka = 'NaiveBayesUpdateable'\njar = '{weka_jar}'\n"
    )
    run_experiment(tmp_path / "study.toml", out=tmp_path / "out", jobs=1)
    ours, theirs = (rows for _, rows in pd.read_csv(tmp_path / "out/predictions.csv").groupby("learner"))
    assert theirs["predicted"].tolist() == ours["predicted"].tolist()
    assert theirs["confidence"].tolist() == pytest.approx(ours["confidence"].tolist(), abs=1e-12)


def test_weka_never_gets_the_test_rows_classes(weka_jar, awkward, monkeypatch):
    seen, real = [], subprocess.run

    def spy(command, **options):
        seen.append(read_arff(Path(command[command.index("-T") + 1])))
        return real(command, **options)

    saved, _ = train(weka_jar, "weka.classifiers.lazy.IBk", awkward)
    monkeypatch.setattr(subprocess, "run", spy)
    output = predict(weka_jar, "weka.classifiers.lazy.IBk", saved, awkward.take(np.array([7, 0, 4])))
    assert output.predicted.tolist() == [3, 0, 2]
    assert seen[0].y.isna().tolist() == [True] * 3


def test_wekas_complaint_is_passed_on_and_no_shell_reads_the_line(weka_jar, awkward, tmp_path):
    with pytest.raises(WekaError, match="Illegal options: -Z ; touch"):
        train(weka_jar, f"weka.classifiers.trees.J48 -Z ; touch {tmp_path}/x", awkward)
    assert not (tmp_path / "x").exists()


def test_lines_and_jars_are_checked_before_any_fit(weka_jar, weka):
    assert check_scheme(weka_jar, "RandomForest -I 5") == ("weka.classifiers.trees.RandomForest", ["-I", "5"])
    for jar, line, message in [
        (weka_jar, "RandomForrest", 'did you mean "RandomForest"'),
        (weka_jar, "weka.classifiers.trees.RandomForrest", 'did you mean "RandomForest"'),
        (weka_jar, "weka.classifiers.functions.LibSVM", "package manager.*WEKA_HOME"),
        (weka_jar, "J48 -x 5", "-x is an option of Weka's evaluation"),
        (weka / "README.md", "J48", "not Weka's jar"),
    ]:
        with pytest.raises(InputError, match=message):
            check_scheme(jar, line)


def test_the_jar_gets_the_files_own_columns(lab, weka_jar):
    """Column 2 gives the class away, and a string attribute and the class stand before the other one."""
    rows = "".join(f"id{i},{i % 2},{'ab'[i % 2]},7\n" for i in range(20))
    columns = ["id string", "leak real", "c {a,b}", "constant real"]
    lab.write("d.arff", "@relation r\n" + "".join(f"@attribute {column}\n" for column in columns) + f"@data\n{rows}")
    text = 'datasets = [{ path = "d.arff", class = "c" }]\n[validation]\nfolds = 2\n'
    for removed in ("1", "1,2"):
        remove = f"weka.filters.unsupervised.attribute.Remove -R {removed}"
        line = f'FilteredClassifier -F "{remove}" -W weka.classifiers.trees.J48'
        text += f"[[learners]]\nname = '{removed}'\nweka = '{line}'\njar = '{weka_jar}'\n"
    study = lab.fit(text)
    assert (lab.accuracy(study, "1"), lab.accuracy(study, "1,2")) == (100, 50)


def test_a_jar_for_the_file_runs_only_what_we_lack_and_regression_too(lab, weka_jar):
    x = np.arange(12.0)
    lab.write(
        "line.arff",
        "@relation r\n@attribute x real\n@attribute y real\n@data\n" + "".join(f"{a},{a / 3 + 1}\n" for a in x),
    )
    study = lab.fit(
        f"jar = '{weka_jar}'\ndatasets = ['line.arff']\n[validation]\nfolds = 2\n"
        "[[learners]]\nweka = 'ZeroR'\n[[learners]]\nweka = 'SimpleLinearRegression'\n"
    )
    assert [learner.kind for learner in study.learners] == ["zero_r", "weka"]
    assert "run in Weka 3." in study.learners[1].description
    fit = study.fits[-1].predictions
    assert fit.predicted == pytest.approx(fit.actual, abs=1e-12)


@pytest.mark.parametrize("place", ["weka/jre/zulu17/bin", "runtime/Contents/Home/bin"])
def test_the_java_of_wekas_downloads_is_found(tmp_path, monkeypatch, place):
    (tmp_path / place).mkdir(parents=True)
    (tmp_path / place / "java").touch(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert _java(tmp_path / "weka" / "weka.jar") == str(tmp_path / place / "java")
