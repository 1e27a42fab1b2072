"""An experiment as a table of tasks, before anything is fitted."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple

from runner.datasets.dataset import Dataset
from runner.datasets.sources import entries as sources
from runner.datasets.spec import DatasetSpec
from runner.digest import digest
from runner.emm.data import prepare_mining
from runner.experiment.execution.fitting import FitInputs, FitJob
from runner.experiment.execution.task import KeyParts, Task, TaskInputs
from runner.experiment.file.entries import check_size
from runner.experiment.file.learners import NamedLearner
from runner.experiment.file.reader import ExperimentFile
from runner.experiment.plan.attachments import read_attachments
from runner.experiment.plan.data import Data, about, check_learner, prepare_data
from runner.experiment.plan.keys import code_digest, data_digest
from runner.experiment.plan.mining import MiningInputs, MiningPlan
from runner.study import Study

_SECONDS_PER_CELL, _SECONDS_PER_FIT = 2e-7, 1e-3
"""A first guess of a fit's time, which the progress bar corrects as results come in."""


class PlannedFit(NamedTuple):
    """A fit as the user knows it, and the key of its result. Those that ask for the same work share a key."""

    dataset: str
    learner: str
    repeat: int
    fold: int
    share: float
    folds: str
    n_train: int
    n_test: int
    key: str


@dataclass
class Plan:
    file: ExperimentFile
    learners: list[NamedLearner]
    study: Study
    """All but the results."""
    data: list[Data] = field(default_factory=list)
    planned_fits: list[PlannedFit] = field(default_factory=list)
    fits: dict[str, Task] = field(default_factory=dict)
    """By key, in the order in which they best run."""
    minings: list[MiningPlan] = field(default_factory=list)
    inputs: dict[str, TaskInputs] = field(default_factory=dict)
    weka_results: dict[str, str] = field(default_factory=dict)
    """The text of each file in ``[report] weka_results``."""


def make_plan(
    file: ExperimentFile,
    learners: list[NamedLearner],
    on_read: Callable[[DatasetSpec, Dataset], None] = lambda *_: None,
) -> Plan:
    """Read all data and refuse whatever is wrong. ``on_read`` is shown each dataset for learners as it was read."""
    experiment = file.experiment
    study = Study(
        title=experiment.title or file.path.stem,
        learners=[learner.info for learner in learners],
        options=experiment.report,
        fit_on=experiment.preprocessing.fit_on if learners else None,
        experiment_name=file.path.name,
        experiment_text=file.text,
    )
    plan = Plan(file, learners, study)
    specs = _expand(plan, experiment.datasets)
    validation = experiment.validation
    per_split = len(learners) * len({*validation.curve, 100})
    own_splits = validation.repeats * (1 if validation.train_percent else validation.folds)
    check_size(file, per_split * sum(1 if spec.train else own_splits for spec in specs))
    for spec in specs:
        dataset = sources.load(spec, file.folder, experiment.limits)
        on_read(spec, dataset)
        plan.data.append(prepare_data(file, spec, dataset, [named.learner for named in learners]))
    study.datasets = [data.info for data in plan.data]
    _check_one_task(file, study)
    check_size(file, per_split * sum(len(data.splits) for data in plan.data))
    for data in plan.data:
        _add_fits(plan, data)
    if experiment.emm:
        specs = _expand(plan, experiment.emm.datasets)
        check_size(file, len(plan.planned_fits) + len(specs) * (1 + experiment.emm.permutations))
        for spec in specs:
            dataset = sources.load(spec, file.folder, experiment.limits)
            for settings in experiment.emm.settings:
                with about(file, dataset.name):
                    mined = prepare_mining(dataset, spec, settings, experiment.limits)
                plan.minings.append(MiningPlan(dataset.name, mined, settings))
                plan.inputs[plan.minings[-1].inputs_name] = MiningInputs(mined)
    if not plan.planned_fits and not plan.minings:
        raise file.error((), "every dataset is optional and absent, so there is nothing to run")
    study.published, plan.weka_results = read_attachments(file, study)
    return plan


def _expand(plan: Plan, specs: list[DatasetSpec]) -> list[DatasetSpec]:
    expanded, notes, warnings = sources.expand(specs, plan.file.folder)
    plan.study.notes += notes
    plan.study.warnings += warnings
    return expanded


def _check_one_task(file: ExperimentFile, study: Study) -> None:
    by_task = {info.task: info.name for info in reversed(study.datasets)}
    if len(by_task) > 1:
        raise file.error(
            (),
            f'the class of "{by_task["regression"]}" is numeric and that of "{by_task["classification"]}" is nominal, '
            "and no metric scores both; give each kind a file of its own or, if the numbers are labels, add "
            'task = "classification" to that dataset',
        )


def _add_fits(plan: Plan, data: Data) -> None:
    table, content = data.table, data.info.digest
    for info, learner in plan.learners:
        check_learner(plan.file, data.info.name, info.name, learner, table)
    learners = [named.learner for named in plan.learners]
    shares = [*sorted({*plan.file.experiment.validation.curve} - {100}), 100.0]
    inputs, name = FitInputs(table, learners, data.samples(shares)), f"fits-{len(plan.inputs)}"
    plan.inputs[name] = inputs
    digests = [(data_digest(content, table, one), one.settings_digest(), code_digest(one)) for one in learners]
    cells_per_row = table.X.size / len(table)
    for batch, (split, share) in enumerate(zip(inputs.splits, cycle(shares))):
        rows, n_train, n_test = digest(split.train, split.test), len(split.train), len(split.test)
        inputs.identities.append(digest(content, rows))
        cost = _SECONDS_PER_FIT + _SECONDS_PER_CELL * n_train * cells_per_row
        tasks = []
        for position, (info, (seen, settings, code)) in enumerate(zip(plan.study.learners, digests, strict=True)):
            parts = KeyParts(seen, rows, settings, code)
            key = digest("".join(parts).encode())
            place = data.info.name, info.name, split.repeat, split.fold, share
            plan.planned_fits.append(PlannedFit(*place, data.family, n_train, n_test, key))
            tasks.append(Task(key, parts, name, FitJob(batch, position), batch, info.name, cost))
        # A fit is a little faster after one that has warmed the processor's caches, so no learner keeps its place.
        random.Random(inputs.identities[-1]).shuffle(tasks)
        for task in tasks:
            plan.fits.setdefault(task.key, task)
