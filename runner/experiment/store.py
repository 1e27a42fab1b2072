"""results.sqlite: results by key, and what the latest run asked for. docs/architecture.md describes the format."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from runner.errors import InputError
from runner.experiment.execution.task import KeyParts, Outcome
from runner.study import Predictions, Status

FILE_NAME = "results.sqlite"
FORMAT_VERSION = 2
"""Format 2 names each array's type, so that it can hold a numeric class, and has more fields in its manifest."""
NO_LOCKS = "its disk does not lock files, as some network disks do not; choose a folder on another disk with --out"
_APPLICATION_ID = int.from_bytes(b"ARFF")
_COMMIT_SECONDS = 0.5
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE results (
    key TEXT PRIMARY KEY, data TEXT NOT NULL, split TEXT NOT NULL, settings TEXT NOT NULL, code TEXT NOT NULL,
    status TEXT NOT NULL, timeout REAL NOT NULL, record TEXT NOT NULL, arrays BLOB NOT NULL, checksum INTEGER NOT NULL
);
CREATE TABLE names (
    dataset TEXT, learner TEXT, repeat INTEGER, fold INTEGER, share REAL, key TEXT,
    PRIMARY KEY (dataset, learner, repeat, fold, share, key)
) WITHOUT ROWID;
CREATE TABLE study (manifest TEXT NOT NULL, checksum INTEGER NOT NULL);
COMMIT;
"""
_INTEGER, _FLOAT = "<i4", "<f8"
_CODES = ("rows", "actual", "predicted")
"""The arrays that hold integers, unless the class is numeric. In format 1 they always do."""

Name = tuple[str, str, int, int, float, str]
"""Dataset, learner, repeat, fold and share under which a key has been asked for, and that key."""


class Stored(NamedTuple):
    """What is known of a result without reading it."""

    parts: KeyParts
    status: Status
    timeout: float
    """The limit that it ran under."""


def _checksum(*values: Any) -> int:
    total = 0
    for value in values:
        total = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), total)
    return total


def _to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda item: getattr(item, "tolist", item.__str__)())


def _pack(outcome: Outcome) -> tuple[str, bytes]:
    """Turn an outcome into a JSON record, and its arrays' bytes end to end."""
    arrays = {}
    if predictions := outcome.predictions:
        integers = ("rows",) if np.asarray(predictions.actual).dtype.kind == "f" else _CODES
        for name, array in vars(predictions).items():
            if array is not None:
                arrays[name] = np.asarray(array, dtype=_INTEGER if name in integers else _FLOAT)
    record = {name: getattr(outcome, name) for name in ("error", "details", "seconds", "machine")}
    record["arrays"] = [(name, array.shape, array.dtype.str) for name, array in arrays.items()]
    return _to_json(record), b"".join(array.tobytes() for array in arrays.values())


def _unpack(status: Status, text: str, blob: bytes) -> Outcome:
    """Read what `_pack` wrote, in this format or an earlier one."""
    record, offset = json.loads(text), 0
    arrays: dict[str, Any] = dict.fromkeys(field.name for field in fields(Predictions))
    layout = record.pop("arrays")
    for name, shape, *dtype in layout:
        array = np.ndarray(shape, dtype[0] if dtype else _INTEGER if name in _CODES else _FLOAT, blob, offset)
        arrays[name] = array.copy() if shape else array.item()
        offset += array.nbytes
    return Outcome(status, predictions=Predictions(**arrays) if layout else None, **record)


def _connect(path: PurePath, mode: str) -> sqlite3.Connection:
    """Open the file at an absolute path.

    The URI never has a host, which SQLite refuses and ``Path.as_uri`` gives to a network drive on Windows.
    """
    text = path.as_posix()
    if not text.startswith("/"):  # a drive letter
        text = f"/{text}"
    return sqlite3.connect(f"file://{quote(os.fsencode(text), safe='/:')}?mode={mode}", timeout=30, uri=True)


def read_predictions(path: Path, key: str) -> Predictions:
    """Read one result's predictions from a store that was opened, and so checked, before."""
    try:
        with closing(_connect(path, "ro")) as database:
            row = database.execute("SELECT status, record, arrays FROM results WHERE key = ?", (key,)).fetchone()
    except sqlite3.Error:
        row = None
    if row is None or (predictions := _unpack(*row).predictions) is None:
        raise InputError(f"a large study's predictions stay in {path}, which has since been moved or changed")
    return predictions


class Store:
    """An open results.sqlite.

    Only the holder of the folder's lock writes. A file that is not a sound store of ours is never changed.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.path = folder / FILE_NAME
        self.index: dict[str, Stored] = {}
        self._pending: list[tuple[Any, ...]] = []
        self._committed = time.monotonic()
        with self._errors():
            self._db = _connect(self.path.resolve(), "rwc" if create else "rw")
            try:
                self._open(create)
            except BaseException:
                self._db.close()
                raise

    def _open(self, create: bool) -> None:
        owner, version, pages = (
            self._one(f"PRAGMA {name}") for name in ("application_id", "user_version", "page_count")
        )
        self._blank = not pages and not self.path.stat().st_size
        if self._blank:
            if create:
                self._db.executescript(_SCHEMA)
                self._blank = False
            return
        if owner != _APPLICATION_ID:
            raise self._refusal("is not a store of arff-runner")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} is from a newer version of arff-runner (format {version}; this one reads up to "
                f"{FORMAT_VERSION}) and is left untouched; upgrade, or choose another folder with --out"
            )
        if version < 1 or self._one("PRAGMA integrity_check(1)") != "ok":
            raise self._refusal("is damaged")
        for *row, checksum in self._db.execute("SELECT * FROM results"):
            if _checksum(*row) != checksum:
                raise self._refusal("is damaged (a result does not match its checksum)")
            self.index[row[0]] = Stored(KeyParts(*row[1:5]), row[5], row[6])
        self.manifest()

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]

    def _refusal(self, problem: str) -> InputError:
        advice = "restore a copy, move it away, or choose another folder with --out"
        return InputError(f"{self.path} {problem} and is left untouched; {advice}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith("SQLITE_IOERR") and name.endswith("LOCK"):
                raise InputError(f"cannot use {self.path}: {NO_LOCKS}") from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "is the disk full? What is stored is safe, and the same command goes on from there"
                raise InputError(f"cannot write {self.path} ({error}); {advice}") from None
            if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM", "SQLITE_BUSY")):
                raise InputError(f"cannot use {self.path}: {error}") from None
            raise self._refusal(f"is damaged ({error})") from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """One transaction. It also migrates an older store, so a kill leaves either the old store or the new one.

        Every row of format 1 is valid in format 2, so only the number changes. It makes release 1.0 refuse the store,
        whose new rows it could not read. A store that is only read keeps its format.
        """
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self._one("PRAGMA user_version") < FORMAT_VERSION:
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield

    def close(self) -> None:
        try:
            self.commit()
        finally:
            self._db.close()

    def put(self, key: str, parts: KeyParts, outcome: Outcome, timeout: float) -> None:
        """Add a result. It is safe after the next `commit`."""
        record, arrays = _pack(outcome)
        if len(record) + len(arrays) > 0.99 * self._db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH):
            problem = f"its predictions take {len(arrays) / 1e6:,.0f} MB, more than one result can hold; use more folds"
            outcome = Outcome("failed", problem, machine=outcome.machine)
            record, arrays = _pack(outcome)
        row = key, *parts, outcome.status, float(timeout), record, arrays
        self._pending.append((*row, _checksum(*row)))
        self.index[key] = Stored(parts, outcome.status, timeout)

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed >= _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._pending:
            with self._writing():
                self._db.executemany("INSERT OR REPLACE INTO results VALUES (?,?,?,?,?,?,?,?,?,?)", self._pending)
            self._pending, self._committed = [], time.monotonic()

    def get(self, key: str) -> Outcome | None:
        self.commit()
        with self._errors():
            row = self._db.execute("SELECT status, record, arrays FROM results WHERE key = ?", (key,)).fetchone()
        return _unpack(*row) if row else None

    def names(self) -> list[Name]:
        with self._errors():
            return [] if self._blank else self._db.execute("SELECT * FROM names").fetchall()

    def manifest(self) -> dict[str, Any] | None:
        with self._errors():
            row = None if self._blank else self._db.execute("SELECT manifest, checksum FROM study").fetchone()
        if row and _checksum(row[0]) != row[1]:
            raise self._refusal("is damaged (its plan does not match its checksum)")
        return json.loads(row[0]) if row else None

    def begin(self, manifest: dict[str, Any], names: Iterable[Name] = (), forget: Iterable[str] = ()) -> None:
        """Say what is now asked for, and drop the results that are to be redone, in one transaction."""
        text, forget = _to_json(manifest), list(forget)
        with self._writing():
            self._db.executemany("DELETE FROM results WHERE key = ?", ((key,) for key in forget))
            self._db.executemany("INSERT OR IGNORE INTO names VALUES (?,?,?,?,?,?)", names)
            if self._db.execute("SELECT manifest FROM study").fetchone() != (text,):
                self._db.execute("DELETE FROM study")
                self._db.execute("INSERT INTO study VALUES (?, ?)", (text, _checksum(text)))
        for key in forget:
            self.index.pop(key, None)
