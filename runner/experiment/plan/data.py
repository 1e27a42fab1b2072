"""An experiment's datasets, read and split."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import Dataset, Split
from runner.datasets.spec import DatasetSpec
from runner.datasets.table import Problem
from runner.datasets.to_table import to_problem
from runner.digest import digest
from runner.errors import InputError, suggest
from runner.experiment.execution.fitting import seed_from
from runner.experiment.file.reader import ExperimentFile
from runner.experiment.file.schema import Validation
from runner.filters.views import bin_whole_dataset
from runner.resampling import folds
from runner.study import DatasetInfo


@dataclass
class Data:
    """One dataset of a classification experiment."""

    info: DatasetInfo
    problem: Problem
    positive: int | None
    splits: list[Split]
    family: str
    """Its `SplitScheme`, as the store holds it."""

    def samples(self, curve: list[float]) -> Iterator[tuple[Split, float]]:
        """Each split with each share of its training rows, the whole last."""
        for split in self.splits:
            for share in sorted({*curve} - {100}):
                seed = seed_from(self.info.digest, split.train)
                train = folds.subsample(split.train, self.problem.y, self.problem.groups, share, seed)
                yield replace(split, train=train), share
            yield split, 100.0


@contextmanager
def about(file: ExperimentFile, dataset: str) -> Iterator[None]:
    """Name the file and the dataset in errors from code that knows neither."""
    try:
        yield
    except InputError as error:
        raise file.error((), f'dataset "{dataset}": {error}') from None


def prepare_data(file: ExperimentFile, spec: DatasetSpec, dataset: Dataset) -> Data:
    validation = file.experiment.validation
    with about(file, dataset.name):
        problem = to_problem(dataset, group=spec.group)
        positive = _positive(spec.positive, problem)
        info = _summary(dataset, problem, None if positive is None else problem.classes[positive])
        info.altered_by = [key for key in ("drop", "missing", "group") if getattr(spec, key)]
        if spec.class_ and problem.class_name != dataset.attributes[-1].name:
            info.altered_by.append("class")
        if file.experiment.preprocessing.fit_on == "dataset":
            problem = bin_whole_dataset(problem)
            info.attributes, info.notes, info.warnings = list(problem.names), problem.notes, problem.warnings
            info.n_numeric = sum(name in problem.names for name in _numeric_names(dataset))
        splits = folds.make_splits(problem, **validation.model_dump(exclude={"curve"}))
    info.warnings = [*info.warnings, *dataset_warnings(dataset, ignore=[spec.group] if spec.group else [])]
    info.digest = digest(problem.X, problem.y, problem.weights, problem.values, problem.classes)
    info.validation = _describe(validation, problem, spec.group, len(splits))
    if problem.given is None and problem.groups is None:
        scheme = f"split:{validation.train_percent:g}" if validation.train_percent else f"cv:{validation.folds}"
        return Data(info, problem, positive, splits, f"{scheme}:{validation.seed}")
    if problem.given is not None and validation.model_fields_set - {"curve"}:
        info.notes.append("Its given split is kept, so the folds, repeats and seed under [validation] do not apply.")
    return Data(info, problem, positive, splits, digest(info.digest, *(split.test for split in splits)))


def _numeric_names(dataset: Dataset) -> list[str]:
    return [attribute.name for attribute in dataset.attributes if attribute.type in ("numeric", "date")]


def _positive(name: str | None, problem: Problem) -> int | None:
    if name is None:
        return None
    if name in problem.classes:
        return problem.classes.index(name)
    alike = [code for code, label in enumerate(problem.classes) if label.casefold() == name.casefold()]
    if len(alike) != 1:
        raise InputError(f'positive is "{name}", no value of "{problem.class_name}"; {suggest(name, problem.classes)}')
    return alike[0]


def _summary(dataset: Dataset, problem: Problem, positive: str | None) -> DatasetInfo:
    return DatasetInfo(
        name=dataset.name,
        relation=dataset.relation,
        n_rows=len(problem.y),
        attributes=list(problem.names),
        n_numeric=int((problem.cards == 0).sum()),
        n_missing=int(np.isnan(problem.X).sum()),
        class_name=problem.class_name,
        classes=list(problem.classes),
        class_counts=np.bincount(problem.y[problem.y >= 0], minlength=len(problem.classes)).tolist(),
        positive=positive,
        weighted=bool((problem.weights != 1).any()),
        notes=list(problem.notes),
        warnings=list(problem.warnings),
    )


def _describe(validation: Validation, problem: Problem, group: str | None, n_splits: int) -> str:
    if problem.given is not None:
        return "the given train/test split" if n_splits == 1 else f"the {n_splits} given train/test splits"
    percent, repeats, seed = validation.train_percent, validation.repeats, validation.seed
    scheme = f"{percent:g}% training split" if percent else f"{validation.folds}-fold cross-validation"
    grouped = f" grouped by {group}" if group else ""
    runs = f"seed {seed}" if repeats == 1 else f"{repeats} repeats, seeds {seed} to {seed + repeats - 1}"
    return f"stratified {scheme}{grouped}, {runs}"
