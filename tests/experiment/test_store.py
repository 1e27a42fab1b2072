import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from runner.errors import InputError
from runner.experiment.execution.task import KeyParts, Outcome
from runner.experiment.load import load_study
from runner.experiment.store import FORMAT_VERSION, Store, _connect, read_predictions
from runner.study import Predictions

PARTS = KeyParts("data", "split", "settings", "code")
ZERO_R = 'datasets = ["builtin:zoo"]\nvalidation.folds = 2\nlearners = [{ kind = "zero_r" }]'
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
    lab.fit(ZERO_R)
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


def execute(statement):
    def harm(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return harm


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_bytes(b"my notes\n" * 100), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "is damaged"),
        (execute("UPDATE results SET arrays = zeroblob(length(arrays))"), "is damaged"),
        (execute("UPDATE study SET manifest = '{}'"), "is damaged"),
        (execute("DROP TABLE results"), "is damaged"),
        (execute("PRAGMA user_version = 99"), "newer version"),
        (execute("PRAGMA application_id = 0"), "not a store of arff-runner"),
    ],
)
def test_a_store_that_is_damaged_newer_or_foreign_stays_untouched(lab, harm, message):
    lab.fit(ZERO_R)
    path = lab.out / "results.sqlite"
    harm(path)
    before = path.read_bytes()
    for command in ([lab.file, "--out"], [lab.file, "--fresh", "--out"], ["check", lab.file, "--out"], ["report"]):
        status, _, error = lab.cli(*command, lab.out)
        assert status == 2
        assert message in error
        assert path.read_bytes() == before


def test_a_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "50% of #1?é"
    folder.mkdir()
    Store(folder, create=True).close()
    assert [path.relative_to(tmp_path).parts for path in tmp_path.glob("*/*")] == [(folder.name, "results.sqlite")]


@pytest.mark.parametrize(("path", "opened"), [(r"\\server\a b\r", "//server/a b/r"), (r"C:\a\r", "/C:/a/r")])
def test_a_windows_path_is_given_to_sqlite_without_a_host(monkeypatch, path, opened):
    monkeypatch.setattr(sqlite3, "connect", lambda address, **keywords: urlsplit(address))
    uri = _connect(PureWindowsPath(path), "rw")
    assert (uri.netloc, unquote(uri.path)) == ("", opened)


def test_a_disk_without_locks_is_not_called_full(lab, monkeypatch):
    def refuse(error):
        def call(*arguments, **keywords):
            raise error

        return call

    monkeypatch.setattr("filelock.FileLock.acquire", refuse(OSError(errno.ENOLCK, "No locks available")))
    status, _, error = lab.cli(lab.study(ZERO_R), "--out", lab.out)
    assert status == 2
    assert "does not lock files" in error

    from_sqlite = sqlite3.OperationalError("disk I/O error")
    from_sqlite.sqlite_errorname = "SQLITE_IOERR_LOCK"
    monkeypatch.setattr(sqlite3, "connect", refuse(from_sqlite))
    with pytest.raises(InputError, match="does not lock files"):
        Store(lab.out, create=True)


def test_predictions_too_large_for_sqlite_fail_that_fit_only(tmp_path):
    rows = np.arange(1000)
    with closing(Store(tmp_path, create=True)) as store:
        store._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 5000)
        store.put("key", PARTS, Outcome(predictions=Predictions(rows, rows, rows, None)), 60)
        assert store.get("key").status == "failed"
        assert "use more folds" in store.get("key").error
