"""Kill commands at random moments, give each command again, and compare the end with that of an unbroken one.

    python benchmarks/kills.py [--kills 200] [--seed 1]

The kills are shared among a run, a run that migrates a store of format 1, `train` and `report`. Half of the moments are
spread evenly over the time, and half over the writes to disk, which take little of it. To make this quick, commands
are forked from a process that has imported everything, and the store commits 25 times as often as usual.
It needs Linux. The exit status is 1 if anything was lost or differs.
"""

import argparse
import gc
import io
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from runner.cli import main as command_line
from runner.experiment import store
from runner.report.render.background import load_matplotlib

FORMAT_1 = Path(__file__).parents[1] / "tests/fixtures/stores/format-1/results.sqlite"
STUDY = """\
datasets = ["builtin:iris"]
learners = [{ kind = "naive_bayes" }]
validation.repeats = 2
report.predictions = true
"""
RUN = ["study.toml", "--out", "out", "--jobs", "2", "--quiet"]
TRAIN = ["train", "--out", "out/iris.model"]


@dataclass
class Case:
    name: str
    arguments: list[str]
    prepare: Callable[[], object]
    """Fills the folder ``out`` as it is before the command."""
    fits: bool = False
    """If so, the files that hold times differ from run to run."""
    only_store: bool = False
    """Whether to kill only until the store's first transaction is over."""


def files() -> dict[str, bytes]:
    return {str(path): path.read_bytes() for path in Path("out").rglob("*") if path.is_file() and path.name != ".lock"}


def stored_rows() -> set[tuple]:
    """The store's rows. A copy is read, so that it is the next command that meets what a kill has left."""
    with tempfile.TemporaryDirectory() as copy:
        for path in Path("out").glob(f"{store.FILE_NAME}*"):
            shutil.copy(path, copy)
        with closing(sqlite3.connect(Path(copy, store.FILE_NAME))) as database:
            has_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'results'").fetchone()
            return set(database.execute("SELECT * FROM results")) if has_table else set()


def announce_writes(pipe: int) -> None:
    """Send a byte before each change to a file ("f"), and at the start and end of each transaction ("s")."""
    writing = store.Store._writing

    @contextmanager
    def announced(self: store.Store) -> Iterator[None]:
        with writing(self):
            os.write(pipe, b"s")
            yield
            os.write(pipe, b"s")

    def audit(event: str, arguments: tuple) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "sqlite3.connect"):
            os.write(pipe, b"f")

    store.Store._writing = announced
    sys.addaudithook(audit)


def call(arguments: list[str], kill_after: tuple[int, float] | None = None) -> tuple[int, bytes, np.ndarray]:
    """Run a command; if asked, kill it so many seconds after so many writes.

    Returns its exit status, its writes, and the seconds before each write and after the last.
    """
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        status = 70
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            announce_writes(theirs)
            status = command_line(arguments)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(theirs)
    writes, moments = b"", [time.monotonic()]
    while not (kill_after and len(writes) == kill_after[0]) and (write := os.read(ours, 1)):
        writes += write
        moments.append(time.monotonic())
    if kill_after:
        time.sleep(kill_after[1])
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    while os.read(ours, 4096):  # until its workers have ended too
        pass
    os.close(ours)
    return status, writes, np.diff([*moments, time.monotonic()])


def count_faults(case: Case, n_kills: int, generator: random.Random) -> int:
    def reset() -> None:
        shutil.rmtree("out")
        shutil.copytree(f"before {case.name}", "out")

    shutil.rmtree("out")
    Path("out").mkdir()
    case.prepare()
    shutil.copytree("out", f"before {case.name}")
    before, old_rows = files(), stored_rows()
    status, writes, gaps = call(case.arguments)
    assert status == 0
    unbroken, n_rows = files(), len(stored_rows())
    assert unbroken != before
    weights = gaps / gaps.sum() + 1 / len(gaps)
    if case.only_store:
        weights = np.zeros(len(gaps))
        weights[writes.index(b"s") : writes.index(b"s") + 3] = 1
        gaps = np.minimum(gaps, 0.003)
    compared = ["out/predictions.csv"] if case.fits else list(unbroken)
    visible = [name for name in compared if "/." not in name]  # The hidden list of a report's files has a third state.

    n_faults = 0
    for _ in range(n_kills):
        status = 0
        while status == 0:  # A command that ended before its kill does not count.
            reset()
            [gap] = generator.choices(range(len(gaps)), weights.tolist())
            status = call(case.arguments, (gap, generator.uniform(0, gaps[gap])))[0]
        left, kept = files(), stored_rows()
        again = call(case.arguments)[0]
        end, rows = files(), stored_rows()
        checks = {
            "it failed before the kill": status == -signal.SIGKILL,
            "a file was half written": all(left.get(name) in (before.get(name), unbroken[name]) for name in visible),
            "the command then failed": again == 0,
            "a stored result was lost or made again": old_rows <= kept <= rows and len(rows) == n_rows,
            "the end differs": all(end.get(name) == unbroken[name] for name in compared),
            "files were left behind": case.fits or end.keys() == unbroken.keys(),
            "partial files were left behind": not any(name.endswith((".partial", "-journal")) for name in end),
        }
        if faults := [fault for fault, passed in checks.items() if not passed]:
            n_faults += 1
            print(f"{case.name}, after write {gap} of {len(writes)}: {'; '.join(faults)}", file=sys.stderr)
    return n_faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    cases = [
        Case("run", RUN, lambda: None, fits=True),
        Case("migration", RUN, lambda: shutil.copy(FORMAT_1, "out"), fits=True, only_store=True),
        Case("train", [*TRAIN, "study.toml"], lambda: call([*TRAIN, "other.toml"])),
        Case("report", ["report", "out", "--metrics", "kappa"], lambda: call(RUN)),
    ]
    store._COMMIT_SECONDS /= 25
    generator, total, n_kills = random.Random(args.seed), 0, args.kills // len(cases)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("study.toml").write_text(STUDY)
        Path("other.toml").write_text(STUDY.replace("naive_bayes", "zero_r"))
        with redirect_stdout(io.StringIO()):
            command_line([*RUN, "--jobs", "1"])
            command_line([*TRAIN, "study.toml"])
        load_matplotlib()
        import_module("statsmodels.stats.multitest")
        del sys.modules["runner.report.write"]  # so that a second process writes a run's report, as from a shell
        gc.freeze()
        print("| command | kills | faults |\n|---|--:|--:|", flush=True)
        for case in cases:
            total += (n_faults := count_faults(case, n_kills, generator))
            print(f"| {case.name} | {n_kills} | {n_faults} |", flush=True)
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())
