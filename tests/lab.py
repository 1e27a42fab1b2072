"""The `lab` fixture: a user's folder, in which tests write files and run experiments."""

import os
import subprocess
import sys
import textwrap
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from runner.cli import main
from runner.experiment.execution.progress import Reporter
from runner.experiment.execution.run import Run
from runner.experiment.file.learners import expand_learners
from runner.experiment.file.reader import read_experiment
from runner.experiment.load import study_in
from runner.experiment.plan.status import Redo
from runner.experiment.plan.tasks import make_plan
from runner.experiment.store import Store

ROOT = Path(__file__).parents[1]

MOODY = '''
import faulthandler, os, signal, time
from pathlib import Path

import numpy as np


class Moody:
    """Guesses at random and, on the first `times` fits that find `marks` unspent, misbehaves on request."""

    def __init__(self, act="", marks="", times=1, pause=0.0, random_state=None):
        self.act, self.marks, self.times, self.pause, self.random_state = act, marks, times, pause, random_state

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        time.sleep(self.pause)
        for number in range(self.times if self.act else 0):
            try:
                with open(Path(self.marks, f"{self.act}{number}"), "x") as mark:
                    mark.write(str(os.getpid()))
            except FileExistsError:
                continue
            return getattr(self, "_" + self.act)()

    def predict(self, X):
        return np.random.default_rng(self.random_state).choice(self.classes_, len(X))

    def _raise(self):
        raise RuntimeError("no luck")

    def _hang(self):
        sum(range(10**15))  # holds the interpreter's lock

    def _crash(self):
        faulthandler.disable()
        os.kill(os.getpid(), signal.SIGSEGV)

    def _exit(self):
        raise SystemExit(3)

    def _hoard(self):
        hoard = [np.ones(2**22) for _ in range(40)]
        time.sleep(60)
'''


class Lab:
    """A user's folder."""

    def __init__(self, folder, capsys):
        self.folder, self.out, self.file, self._capsys = folder, folder / "out", folder / "study.toml", capsys
        self._processes = []

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def study(self, text):
        return self.write("study.toml", text)

    def arff(self, name, X, y, weights=None, classes=None):
        lines = ["@relation made", *(f"@attribute x{j} numeric" for j in range(np.shape(X)[1]))]
        lines += [f"@attribute class {{{','.join(map(str, classes or sorted(set(y))))}}}", "@data"]
        for i, (row, label) in enumerate(zip(np.asarray(X).tolist(), y, strict=True)):
            lines.append(",".join([*map(repr, row), str(label), *([] if weights is None else [f"{{{weights[i]}}}"])]))
        return self.write(name, "\n".join(lines) + "\n")

    def moody(self, **params):
        """A `[[learners]]` table for a learner that misbehaves."""
        self.write("moody.py", MOODY)
        given = ", ".join(f"{key} = {value!r}" for key, value in {"marks": str(self.folder), **params}.items())
        return f'[[learners]]\nname = "{params.get("act", "calm")}"\nestimator = "moody.py:Moody"\nparams = {{ {given} }}\n'

    def plan(self):
        file = read_experiment(self.file)
        return make_plan(file, expand_learners(file))

    def fit(self, text=None, *, jobs=1, out=None, scheduler=None, frozen=False, **redo):
        """Run without writing the report, which takes most of a small run's time. Sets `fitted` and `said`."""
        if text is not None:
            self.study(text)
        out = out or self.out
        out.mkdir(exist_ok=True)
        with closing(Store(out, create=True)) as store:
            run = Run(self.plan(), store, Reporter(), jobs, scheduler)
            run.complete(Redo(**redo), frozen)
            self.fitted, self.said = run.done, self._capsys.readouterr().err
            return study_in(store)

    def cli(self, *arguments):
        """The exit status, standard output and standard error."""
        status = main([str(argument) for argument in arguments])
        return status, *self._capsys.readouterr()

    def start(self, *arguments, module="runner", cwd=None, env=None, **options):
        environment = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self._processes.append(subprocess.Popen(command, cwd=cwd or self.folder, env=environment, **options))
        return self._processes[-1]

    def stored(self):
        if not (self.out / "results.sqlite").exists():
            return 0
        with closing(Store(self.out)) as store:
            return len(store.index)

    @staticmethod
    def until(condition, seconds=240):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "what the test waits for never happened"
            time.sleep(0.05)
        return value

    @staticmethod
    def gone(processes):
        def alive(process):
            try:
                return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        return not any(map(alive, processes))

    @staticmethod
    def outputs(study):
        """Every fit's rows, predictions and probabilities, in a form that can be compared."""
        arrays = ("rows", "predicted", "probabilities")
        return {
            (fit.dataset, fit.learner, fit.repeat, fit.fold, fit.share): [
                np.asarray(getattr(fit.predictions, name)).tolist() for name in arrays
            ]
            for fit in study.all_fits
        }

    @staticmethod
    def accuracy(study, learner=None, dataset=None):
        chosen = [f.predictions for f in study.fits if learner in (None, f.learner) and dataset in (None, f.dataset)]
        return 100 * np.concatenate([p.predicted == p.actual for p in chosen]).mean()

    def close(self):
        for process in self._processes:
            process.kill()
            process.communicate()


@pytest.fixture
def lab(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WEKA_JAR", raising=False)  # A test that wants the jar names it in its experiment.
    lab = Lab(tmp_path, capsys)
    yield lab
    lab.close()
