import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from runner.datasets.reading import read_arff, read_data
from runner.datasets.sources.downloads import CACHE_VARIABLE, OPENML_VARIABLE
from runner.datasets.table import Problem
from runner.datasets.to_table import to_problem
from runner.errors import InputError


@pytest.fixture(scope="session")
def load():
    """Reads one of the UCI files as a problem, with all its columns, as Weka was given it."""

    @cache
    def load(path):
        dataset = read_arff(path)
        dataset.class_name = "class" if path.stem == "wine" else None
        return to_problem(dataset)

    return load


@pytest.fixture(scope="session")
def make_problem():
    """Makes a problem from class codes and whatever else a test cares about."""

    def make(y, X=None, cards=None, weights=None, n_classes=None, **fields):
        y = np.asarray(y, np.int32)
        X = np.arange(len(y), dtype=float)[:, None] if X is None else np.asarray(X, float)
        cards = np.zeros(X.shape[1], np.int64) if cards is None else np.asarray(cards, np.int64)
        weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
        names = tuple(f"a{j}" for j in range(len(cards)))
        values = tuple(tuple(f"v{i}" for i in range(card)) for card in cards)
        classes = tuple(map(str, range(n_classes or y.max() + 1)))
        return Problem(X, cards, y, weights, names, values, classes, "class", **fields)

    return make


@pytest.fixture
def weka(tmp_path):
    """Runs jobs of WekaWitness.java, each a (verb, numeric problem, arguments…), and yields the lines it prints."""
    if not (os.environ.get("WEKA_JAR") and shutil.which("javac")):
        pytest.skip("needs a Java development kit, and Weka's jar in WEKA_JAR")

    def run(jobs):
        command = ["java", "-Duser.language=en", "-cp", str(Path(os.environ["WEKA_JAR"]).resolve())]
        command.append(str(Path(__file__).with_name("WekaWitness.java")))
        for i, (verb, problem, *arguments) in enumerate(jobs):
            lines = ["@relation r", *(f"@attribute {name} numeric" for name in problem.names)]
            lines += [f"@attribute class {{{','.join(problem.classes)}}}", "@data"]
            for row, label, weight in zip(problem.X.tolist(), problem.y, problem.weights.tolist(), strict=True):
                cells = [*map(repr, row), "?" if label < 0 else str(label), f"{{{weight!r}}}"]
                lines.append(",".join(cells).replace("nan", "?"))
            (tmp_path / f"{i}.arff").write_text("\n".join(lines))
            command.append(" ".join(map(str, [verb, f"{i}.arff", *arguments])))
        output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        return map(json.loads, output.splitlines())

    return run


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    """Each test has its own folder and cache, and OpenML has no address unless the test starts a server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setenv(OPENML_VARIABLE, "unset://")


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file in the working folder, and returns its name."""

    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read(save):
    """Reads text or bytes as a data file with the given dataset keys."""
    return lambda content, file="data.csv", **keys: read_data(save(file, content), **keys)


@pytest.fixture
def refusal(read):
    """The message with which such a file is refused."""

    def refusal(content, file="data.csv", **keys):
        with pytest.raises(InputError) as caught:
            read(content, file, **keys)
        return str(caught.value)

    return refusal
