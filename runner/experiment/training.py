"""Training one of an experiment's learners on a whole dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runner.datasets.dataset import Dataset
from runner.datasets.sources import entries as sources
from runner.datasets.sources.assembly import NoTestClasses
from runner.datasets.spec import DatasetSpec
from runner.datasets.to_table import to_table
from runner.digest import digest
from runner.errors import InputError, suggest
from runner.experiment.file.learners import NamedLearner
from runner.experiment.file.reader import ExperimentFile
from runner.experiment.plan.data import check_learner, read_table
from runner.filters.views import DatasetBins
from runner.learners.adapters.components import explain
from runner.learners.base import Model, Training
from runner.learners.meta.prebinned import PrebinnedModel
from runner.study import DatasetInfo
from runner.words import quoted_listing


def train_model(
    file: ExperimentFile, learners: list[NamedLearner], learner_name: str | None, dataset_name: str | None
) -> tuple[Model, DatasetInfo]:
    """Train on all rows that have a class, in the file's order. Of one given split, only the training file is used."""
    if not learners:
        raise file.error((), "it has no [[learners]], so there is nothing to train")
    titles = [named.info.title for named in learners]
    info, learner = learners[_choose(file, "learner", learner_name, [named.info.name for named in learners], titles)]
    specs = sources.expand(file.experiment.datasets, file.folder)[0]
    spec = specs[_choose(file, "dataset", dataset_name, [spec.name or "" for spec in specs])]
    dataset = _load(file, spec)
    table, summary = read_table(file, spec, dataset, [learner])
    check_learner(file, dataset.name, info.name, learner, table)

    rows, test = np.flatnonzero(table.labelled), np.empty(0, np.int64)
    if dataset.given and len(dataset.given) == 1:
        [split] = dataset.given
        rows, test = split.train[table.labelled[split.train]], split.test[table.labelled[split.test]]
        summary.notes.append(f"The rows of {spec.test} are left out, so that it can still test the model.")
    elif dataset.given:  # The files of given folds repeat each row, and those of one fold hold it once.
        rows = np.intersect1d(rows, np.concatenate([dataset.given[0].train, dataset.given[0].test]))
    train = replace(table.take(rows), identity=digest(summary.digest, digest(rows, test)))
    try:
        model = learner.train(train, learner.seed_for(train))
    except Exception as error:
        raise file.error((), f'"{info.name}" failed on "{dataset.name}": {explain(error)}') from error
    if file.experiment.preprocessing.fit_on == "dataset":
        raw = to_table(dataset, group=spec.group)
        model = PrebinnedModel(model, DatasetBins.fit(raw))
        model.learner, model.header = learner, replace(raw.header, positive=table.header.positive)
    model.training = Training(len(train), train.class_mean, dataset.name, spec.model_dump(include={"missing", "dates"}))
    return model, summary


def _load(file: ExperimentFile, spec: DatasetSpec) -> Dataset:
    try:
        return sources.load(spec, file.folder, file.experiment.limits)
    except NoTestClasses:
        training_file = spec.model_copy(update={"path": spec.train, "train": None, "test": None})
        return sources.load(training_file, file.folder, file.experiment.limits)


def _choose(file: ExperimentFile, what: str, wanted: str | None, names: list[str], titles: Sequence[str] = ()) -> int:
    """The position of a name, or of the one name or title that equals it in another letter case."""
    if wanted is None and len(names) != 1:
        raise file.error((), f"it has {len(names)} {what}s; choose one with --{what}: {quoted_listing(names)}")
    if wanted is None or wanted in names:
        return names.index(wanted) if wanted else 0
    for labels in (names, titles):
        if len(found := [at for at, label in enumerate(labels) if label.casefold() == wanted.casefold()]) == 1:
            return found[0]
    raise InputError(f'{file.path} has no {what} "{wanted}"; {suggest(wanted, names)}')
