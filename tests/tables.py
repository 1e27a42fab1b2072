"""Fixtures that make tables, and that hand them to the real Weka."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from runner.datasets.header import Header, predictor
from runner.datasets.reading import read_arff
from runner.datasets.table import Table
from runner.datasets.to_table import to_table


@pytest.fixture(scope="session")
def load():
    """Reads one of the UCI files as a table, with all its columns, as Weka was given it."""

    @cache
    def load(path):
        dataset = read_arff(path)
        dataset.class_name = "class" if path.stem == "wine" else None
        return to_table(dataset)

    return load


@pytest.fixture(scope="session")
def make_table():
    """Makes a table from class codes and whatever else a test cares about."""

    def make(y, X=None, cards=None, weights=None, n_classes=None, **fields):
        y = np.asarray(y, np.int32)
        X = np.arange(len(y), dtype=float)[:, None] if X is None else np.asarray(X, float)
        cards = np.zeros(X.shape[1], np.int64) if cards is None else np.asarray(cards, np.int64)
        weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
        columns = (predictor(f"a{j}", (f"v{i}" for i in range(card))) for j, card in enumerate(cards))
        target = predictor("class", map(str, range(n_classes or y.max() + 1)))
        return Table(Header.of(columns, target), X, y, weights, **fields)

    return make


@pytest.fixture
def witness(tmp_path):
    """Runs jobs of WekaWitness.java, each a (verb, numeric table, arguments…), and yields the lines it prints."""
    if not (os.environ.get("WEKA_JAR") and shutil.which("javac")):
        pytest.skip("needs a Java development kit, and Weka's jar in WEKA_JAR")

    def run(jobs):
        command = ["java", "-Duser.language=en", "-cp", str(Path(os.environ["WEKA_JAR"]).resolve())]
        command.append(str(Path(__file__).with_name("WekaWitness.java")))
        for i, (verb, table, *arguments) in enumerate(jobs):
            lines = ["@relation r", *(f"@attribute {name} numeric" for name in table.header.names)]
            lines += [f"@attribute class {{{','.join(table.header.classes)}}}", "@data"]
            for row, label, weight in zip(table.X.tolist(), table.y, table.weights.tolist(), strict=True):
                cells = [*map(repr, row), "?" if label < 0 else str(label), f"{{{weight!r}}}"]
                lines.append(",".join(cells).replace("nan", "?"))
            (tmp_path / f"{i}.arff").write_text("\n".join(lines))
            command.append(" ".join(map(str, [verb, f"{i}.arff", *arguments])))
        output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        return map(json.loads, output.splitlines())

    return run
