"""Between a plan and a store's manifest, and from a store to the study that a report is made of."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.errors import InputError
from runner.experiment.execution.task import Outcome
from runner.experiment.file.learners import describe_learner
from runner.experiment.plan.attachments import with_weka_results
from runner.experiment.store import FILE_NAME, Store, read_predictions
from runner.schemes.registry import KINDS, scheme_class
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo, Mining, Predictions, SplitScheme, Study, TaskResult

if TYPE_CHECKING:
    from runner.experiment.plan.tasks import Plan

_COPIED = ("title", "fit_on", "published", "experiment_name", "experiment_text", "notes", "warnings")
_NOT_RUN = Outcome("not run", "not run yet: the run was interrupted, and the same command goes on with it")
_BYTES_HELD = 100_000_000
"""A study holds this much of its predictions in memory. The rest is read from the store whenever it is used."""


class _StoredPredictions(Predictions):
    """Stands in for predictions that stay in the store: each use of an attribute goes to what ``read`` returns."""

    def __init__(self, read: Callable[[], Predictions]) -> None:
        self.read = read

    def __getattribute__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "read")(), name)


def manifest(plan: "Plan") -> dict[str, Any]:
    """All that a report needs besides the results."""
    return {
        **{name: getattr(plan.study, name) for name in _COPIED},
        "options": plan.study.options.model_dump(exclude_unset=True),
        "datasets": [asdict(info) for info in plan.study.datasets],
        "learners": [asdict(info) for info in plan.study.learners],
        "fits": plan.planned_fits,
        "minings": [{"dataset": m.dataset, "overview": m.overview, "tasks": m.identities} for m in plan.minings],
        "weka_results": plan.weka_results,
    }


def task_results(store: Store | None, identities: dict[str, dict[str, Any]]) -> list[TaskResult]:
    """The results of EMM tasks, given by key."""
    outcomes = [(identity, (store and store.get(key)) or _NOT_RUN) for key, identity in identities.items()]
    return [
        TaskResult(identity, outcome.status, outcome.error, outcome.details.get("value"), outcome.seconds.get("fit", 0))
        for identity, outcome in outcomes
    ]


def study_in(store: Store) -> Study:
    stored = store.manifest()
    if stored is None:
        raise InputError(f"{store.path} holds no experiment yet; run the experiment file again")
    return study_of(stored, store)


def study_of(stored: dict[str, Any], store: Store | None) -> Study:
    """Join a manifest with the results that a store has for it."""
    study = Study(
        **{name: stored[name] for name in _COPIED},
        options=ReportOptions.model_validate(stored["options"]),
        datasets=[DatasetInfo(**info) for info in stored["datasets"]],
        learners=[_learner_info(info) for info in stored["learners"]],
        minings=[Mining(m["dataset"], m["overview"], task_results(store, m["tasks"])) for m in stored["minings"]],
    )
    machines: dict[tuple[Any, ...], dict[str, str]] = {}
    size, read = 0, lru_cache(maxsize=1)(read_predictions)
    for dataset, learner, repeat, fold, share, scheme, n_train, n_test, key in stored["fits"]:
        outcome = (store and store.get(key)) or _NOT_RUN
        predictions = outcome.predictions
        if store and predictions:
            size += sum(getattr(array, "nbytes", 0) for array in vars(predictions).values())
            predictions = (
                predictions if size <= _BYTES_HELD else _StoredPredictions(partial(read, store.path.resolve(), key))
            )
        fit = Fit(
            dataset,
            learner,
            repeat=repeat,
            fold=fold,
            share=share,
            split_scheme=SplitScheme.decode(scheme),
            status=outcome.status,
            error=outcome.error,
            n_train=n_train,
            n_test=n_test,
            predictions=predictions,
            prepare_seconds=outcome.seconds.get("prepare"),
            fit_seconds=outcome.seconds.get("fit"),
            predict_seconds=outcome.seconds.get("predict"),
            details=outcome.details,
            machine=machines.setdefault(tuple(outcome.machine.items()), outcome.machine),
        )
        (study.fits if share == 100 else study.curve_fits).append(fit)
    return with_weka_results(study, stored["weka_results"])


def _learner_info(stored: dict[str, Any]) -> LearnerInfo:
    """A stored learner. Release 1.0 stored no title, description or Weka line, so they are made from its settings."""
    info = LearnerInfo(**stored)
    if "title" in stored:
        return info
    if info.kind in KINDS["learner"] and info.plain:
        learner = scheme_class(info.kind)(**info.settings)
        return replace(describe_learner(learner, info.name, info.entry, info.grid), notes=info.notes)
    return replace(info, scheme=info.settings.get("line", "") if info.plain else "")


def store_folder(path: Path) -> Path:
    """The result folder that a user means by a folder, or by its store."""
    folder = path.parent if path.name == FILE_NAME else path
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"there is no {folder / FILE_NAME}; give the folder that a run wrote, such as reports/NAME")
    return folder


def load_study(folder: Path) -> Study:
    """What a result folder holds. It needs neither the data nor the experiment file."""
    with closing(Store(store_folder(folder))) as store:
        return study_in(store)
