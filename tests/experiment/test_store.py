import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from runner.experiment.execution.task import Outcome, Parts
from runner.experiment.load import load_study
from runner.experiment.store import FORMAT_VERSION, Store, read_predictions
from runner.study import Predictions

PARTS = Parts("data", "split", "settings", "code")
KILLED_WHILE_WRITING = """
import os, signal, sys
from pathlib import Path
from runner.experiment.store import Store

def names():
    for repeat in range(200_000):  # more than SQLite's cache holds, so that the file itself is written to
        yield "dataset", "learner", repeat, 1, 100.0, "key"
    os.kill(os.getpid(), signal.SIGKILL)

store = Store(Path(sys.argv[1]))
store.begin({}, names(), forget=list(store.index))
"""


def contents(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], db.execute("SELECT * FROM results").fetchall()


@pytest.mark.parametrize("predicted", [np.array([2.7, -1e-300, 3e12]), np.array([3, 0, 2**40])])
def test_a_regression_fit_comes_back_exactly(tmp_path, predicted):
    actual = np.array([2.5, 0.1, 4e12])
    given = Predictions(np.array([4, 0, 9]), actual, predicted, None, training_mean=1 / 3)
    with closing(Store(tmp_path, create=True)) as store:
        store.put("key", PARTS, Outcome(predictions=given), 60)
    with closing(Store(tmp_path)) as store:
        found = [store.get("key").predictions, read_predictions(store.path, "key")]
    for back in found:
        assert back.actual.tolist() == actual.tolist()
        assert back.predicted.tolist() == predicted.tolist()
        assert (back.rows.dtype, back.predicted.dtype) == (np.int32, np.float64)
        assert (back.training_mean, type(back.training_mean), back.probabilities) == (1 / 3, float, None)


def test_the_first_write_migrates_a_store_and_keeps_every_result(fixtures, lab):
    lab.out.mkdir()
    shutil.copy(fixtures / "stores" / "format-1" / "results.sqlite", lab.out)
    version, before = contents(lab.out)
    assert version == 1
    lab.fit('datasets = ["builtin:zoo"]\nvalidation.folds = 2\nlearners = [{ kind = "zero_r" }]')
    version, after = contents(lab.out)
    assert version == FORMAT_VERSION
    assert after[:-2] == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_kill_during_migration_leaves_the_old_store(fixtures, tmp_path):
    old = fixtures / "stores" / "format-1" / "results.sqlite"
    shutil.copy(old, tmp_path)
    process = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path], cwd=fixtures.parents[1])
    assert process.returncode == -signal.SIGKILL
    assert (tmp_path / "results.sqlite").read_bytes() != old.read_bytes()
    assert load_study(tmp_path).title == "Format 1"
    assert (tmp_path / "results.sqlite").read_bytes() == old.read_bytes()
