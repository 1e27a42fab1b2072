"""An experiment's datasets, read and split."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import Dataset
from runner.datasets.header import Header
from runner.datasets.spec import DatasetSpec
from runner.datasets.table import Split, Table
from runner.datasets.to_table import table_notes, table_warnings, to_table
from runner.digest import digest, seed_from
from runner.errors import InputError, suggest
from runner.experiment.file.reader import ExperimentFile
from runner.experiment.file.schema import Validation
from runner.experiment.plan.keys import content_digest
from runner.filters.views import DatasetBins
from runner.learners.base import Learner
from runner.resampling import folds
from runner.study import DatasetInfo
from runner.words import listing, quoted_listing


@dataclass
class Data:
    """One dataset of an experiment, as learners get it."""

    info: DatasetInfo
    table: Table
    splits: folds.SplitsByRepeat
    family: str
    """Its `SplitScheme`, as the store holds it."""

    def samples(self, shares: list[float]) -> folds.SplitsByRepeat:
        """Each split with each of these percentages of its training rows."""
        return folds.SplitsByRepeat(partial(self._samples, shares), self.splits.repeats)

    def _samples(self, shares: list[float], repeat: int) -> list[Split]:
        samples = []
        for split in self.splits.of_repeat(repeat):
            seed = seed_from(self.info.digest, split.train) if min(shares) < 100 else 0
            for share in shares:
                train = folds.subsample(split.train, self.table.strata, self.table.groups, share, seed)
                samples.append(replace(split, train=train))
        return samples


def _make_repeat(table: Table, given: list[Split] | None, validation: Validation, repeat: int) -> list[Split]:
    options = validation.model_dump(include={"folds", "train_percent"})
    splits = folds.make_splits(table, given=given, seed=validation.seed + repeat - 1, **options)
    return splits if repeat == 1 else [replace(split, repeat=repeat) for split in splits]


@contextmanager
def about(file: ExperimentFile, dataset: str) -> Iterator[None]:
    """Name the file and the dataset in errors from code that knows neither."""
    try:
        yield
    except InputError as error:
        raise file.error((), f'dataset "{dataset}": {error}') from None


def check_learner(file: ExperimentFile, dataset: str, name: str, learner: Learner, table: Table) -> None:
    """Refuse a learner that cannot learn from a dataset, before any fit."""
    try:
        learner.check(table)
    except InputError as error:
        raise file.error((), f'dataset "{dataset}", learner "{name}": {error}') from None


def read_table(
    file: ExperimentFile, spec: DatasetSpec, dataset: Dataset, learners: Sequence[Learner]
) -> tuple[Table, DatasetInfo]:
    """A dataset's table as an experiment's learners get it, and its summary."""
    with about(file, dataset.name):
        table = to_table(dataset, group=spec.group)
        table = replace(table, header=replace(table.header, positive=_positive(spec.positive, table.header)))
        info = _summary(dataset, table, spec, learners)
        if file.experiment.preprocessing.fit_on == "dataset":
            table = _binned(table, info)
    info.digest = content_digest(table)
    return table, info


def prepare_data(file: ExperimentFile, spec: DatasetSpec, dataset: Dataset, learners: Sequence[Learner] = ()) -> Data:
    validation, given = file.experiment.validation, dataset.given
    table, info = read_table(file, spec, dataset, learners)
    with about(file, dataset.name):
        repeats = validation.repeats if given is None else 1
        splits = folds.SplitsByRepeat(partial(_make_repeat, table, given, validation), repeats)
        for repeat in range(2, repeats + 1):
            splits.of_repeat(repeat)  # A split with an empty side is refused here, where the message names the dataset.
    info.validation = _describe(validation, table, given, spec.group)
    if given is None and table.groups is None:
        scheme = f"split:{validation.train_percent:g}" if validation.train_percent else f"cv:{validation.folds}"
        return Data(info, table, splits, f"{scheme}:{validation.seed}")
    if given is not None and validation.model_fields_set - {"curve"}:
        info.notes.append("Its given split is kept, so the folds, repeats and seed under [validation] do not apply.")
    return Data(info, table, splits, digest(info.digest, *(split.test for split in splits)))


def _binned(table: Table, info: DatasetInfo) -> Table:
    """The table binned as a whole. ``info`` is told what that changed."""
    numeric = [column.name for column in table.header.predictors if not column.values]
    table = DatasetBins.fit(table).apply(table)
    info.attributes = list(table.header.names)
    dropped = [name for name in numeric if name not in info.attributes]
    info.n_numeric = len(numeric) - len(dropped)
    if info.n_numeric == 1 and table.cards.tolist() == [1]:
        info.warnings.append("Binning found no cut point in any attribute, so learners see only the class frequencies.")
    elif dropped:
        info.notes.append(f"Left out, as binning found no cut point: {quoted_listing(dropped)}.")
    return table


def _positive(name: str | None, header: Header) -> int | None:
    if name is None:
        return None
    if not header.classes:
        raise InputError(f'positive is "{name}", but the class "{header.target.name}" is numeric')
    if name in header.classes:
        return header.classes.index(name)
    alike = [code for code, label in enumerate(header.classes) if label.casefold() == name.casefold()]
    if len(alike) != 1:
        raise InputError(f'positive is "{name}", no value of "{header.target.name}"; {suggest(name, header.classes)}')
    return alike[0]


def _summary(dataset: Dataset, table: Table, spec: DatasetSpec, learners: Sequence[Learner]) -> DatasetInfo:
    header = table.header
    # Whether a scheme in Weka's jar reads text is not known until it runs.
    text_is_read = all(learner.can_use("text") and learner.kind != "weka" for learner in learners)
    altered_by = [key for key in ("drop", "missing", "group") if getattr(spec, key)]
    if spec.class_ and header.target.name != dataset.attributes[-1].name:
        altered_by.append("class")
    counts = np.bincount(table.y[table.labelled], minlength=table.n_classes).tolist() if table.n_classes else []
    return DatasetInfo(
        name=dataset.name,
        relation=dataset.relation,
        n_rows=len(table),
        attributes=list(header.names),
        n_numeric=int((header.cards == 0).sum()),
        n_missing=int(np.isnan(table.X.data if table.is_sparse else table.X).sum()),
        class_name=header.target.name,
        classes=list(header.classes),
        class_counts=counts,
        positive=None if header.positive is None else header.classes[header.positive],
        weighted=bool((table.weights != 1).any()),
        altered_by=altered_by,
        notes=table_notes(dataset, table, spec.group, text_is_read=text_is_read),
        warnings=[
            *table_warnings(dataset, table, spec.group),
            *dataset_warnings(dataset, ignore=[spec.group] if spec.group else []),
            *_unused_weights(table, learners),
        ],
        task=header.task,
    )


def _unused_weights(table: Table, learners: Sequence[Learner]) -> Iterator[str]:
    titles = dict.fromkeys(learner.title() for learner in learners if not learner.can_use("weights"))
    if titles and table.has_unequal_weights:
        yield f"The row weights count in every score, but are wholly or partly ignored in training {listing(titles)}."


def _describe(validation: Validation, table: Table, given: list[Split] | None, group: str | None) -> str:
    if given is not None:
        return "the given train/test split" if len(given) == 1 else f"the {len(given)} given train/test splits"
    percent, repeats, seed = validation.train_percent, validation.repeats, validation.seed
    scheme = f"{percent:g}% training split" if percent else f"{validation.folds}-fold cross-validation"
    grouped = f" grouped by {group}" if group else ""
    runs = f"seed {seed}" if repeats == 1 else f"{repeats} repeats, seeds {seed} to {seed + repeats - 1}"
    return f"{'stratified ' if table.n_classes else ''}{scheme}{grouped}, {runs}"
