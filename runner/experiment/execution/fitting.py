"""One fit: a pure function of the data, the split and the learner."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from runner.cores import cpu_seconds
from runner.datasets.header import Attribute, Header, predictor
from runner.datasets.table import Split, Table
from runner.errors import InputError
from runner.experiment.execution.task import Outcome
from runner.learners.base import Learner, as_predictions

_warmed_up: set[tuple[str, str, bool, bool]] = set()


class FitJob(NamedTuple):
    """Positions in the lists of a `FitInputs`."""

    split: int
    learner: int


class _Fold(NamedTuple):
    split: int
    train: Table
    test: Table
    seconds: float


@dataclass
class FitInputs:
    """One dataset, its splits and the learners."""

    table: Table
    learners: list[Learner]
    splits: Sequence[Split]
    identities: list[str] = field(default_factory=list)
    """Each split's `Table.identity`."""
    _last: _Fold | None = field(default=None, repr=False)
    """The learners of one split share its rows and their views."""

    def warm_up(self, job: FitJob) -> None:
        for scheme in self.learners[job.learner].walk():
            if isinstance(scheme, Learner):
                _compile(scheme.for_warm_up(), self.table)

    def run(self, job: FitJob) -> Outcome:
        learner, fold = self.learners[job.learner], self._fold(job.split)
        prepared = learner.prepare(fold.train)
        seed, rows = learner.seed_for(fold.train), fold.test.without_classes()
        start = cpu_seconds()
        model = learner.train(fold.train, seed)
        middle = cpu_seconds()
        output = model.output(rows)
        seconds = {
            "prepare": fold.seconds + prepared.seconds,
            "fit": middle - start,
            "predict": max(0.0, cpu_seconds() - middle - output.repeated_seconds),
        }
        predictions = as_predictions(output, fold.train.class_mean, fold.test, self.splits[job.split].test)
        libraries = {name: version for scheme in learner.walk() for name, version in scheme.libraries().items()}
        return Outcome("ok", "", predictions, model.details(), seconds, libraries)

    def _fold(self, position: int) -> _Fold:
        if self._last is None or self._last.split != position:
            self._last = None  # frees the old fold first
            split, start = self.splits[position], cpu_seconds()
            train = replace(self.table.take(split.train), identity=self.identities[position])
            self._last = _Fold(position, train, self.table.take(split.test), cpu_seconds() - start)
        return self._last


def _compile(learner: Learner, like: Table) -> None:
    """Train on a few made-up rows, so that no timed fit imports or compiles anything."""
    key = learner.settings_digest(), like.header.task, like.is_sparse, bool(like.texts)
    if key in _warmed_up:
        return
    for counts_only in (False, True):
        with suppress(InputError):  # Some learners take only counts.
            table = _made_up_rows(like, counts_only)
            learner.train(table).output(table.without_classes())
            break
    _warmed_up.add(key)


def _made_up_rows(like: Table, counts_only: bool) -> Table:
    """Rows of the same task and form that reach every kernel: both types of attribute, gaps, three classes."""
    rows = np.arange(60)
    y = (rows % 3).astype(np.int32 if like.n_classes else np.float64)
    X = np.column_stack([1 + y + np.sin(rows), rows // 3 % 2, rows // 3 % 2, rows // 6 % 3]).astype(np.float64)
    X[0] = 0 if counts_only else np.nan
    values = ["", "", "", ""] if counts_only else ["", "ab", "ab", "abc"]
    columns = list(map(predictor, "wxyz", values))
    texts = (np.array(["one", "two", "three"] * 20, dtype=object),) if like.texts else ()
    columns += [Attribute("text", "string") for _ in texts]
    header = Header.of(columns, predictor("class", "abc" if like.n_classes else ""))
    return Table(replace(header, sparse=like.is_sparse), csr_array(X) if like.is_sparse else X, y, np.ones(60), texts)
