import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from runner.api import run_experiment
from runner.datasets.reading import read_arff
from runner.errors import InputError
from runner.learners.adapters.java import WekaError, check_scheme, run_scheme


@pytest.fixture
def awkward(weka):
    return read_arff(weka / "cases/awkward.arff")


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

    monkeypatch.setattr(subprocess, "run", spy)
    predicted, _ = run_scheme(
        weka_jar, "IBk", awkward, replace(awkward, frame=awkward.frame.iloc[[7, 0, 4]], weights=None)
    )
    assert predicted.tolist() == [3, 0, 2]
    assert seen[0].y.isna().tolist() == [True] * 3


def test_wekas_complaint_is_passed_on_and_no_shell_reads_the_line(weka_jar, awkward, tmp_path):
    with pytest.raises(WekaError, match="Illegal options: -Z ; touch"):
        run_scheme(weka_jar, f"J48 -Z ; touch {tmp_path}/x", awkward, awkward)
    assert not (tmp_path / "x").exists()


def test_lines_and_jars_are_checked_before_java_starts(weka_jar, weka):
    assert check_scheme(weka_jar, "RandomForest -I 5") == ("weka.classifiers.trees.RandomForest", ["-I", "5"])
    for jar, line, message in [
        (weka_jar, "RandomForrest", 'did you mean "RandomForest"'),
        (weka_jar, "J48 -x 5", "-x is an option of Weka's evaluation"),
        (weka / "README.md", "J48", "not Weka's jar"),
    ]:
        with pytest.raises(InputError, match=message):
            check_scheme(jar, line)
