"""Running an experiment from Python. The command line is a thin layer over this."""

import errno
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.cores import count_jobs
from runner.errors import InputError, memory_errors_explained
from runner.experiment.execution.machine import exit_if_starting_worker
from runner.experiment.file.learners import expand_learners
from runner.experiment.file.reader import read_experiment

if TYPE_CHECKING:
    import pandas as pd

    from runner.learners.base import Model
    from runner.report.write import Written
    from runner.study import Study
    from runner.weka.naming import Hints

_LOCK_SECONDS = 1
"""Long enough for the workers of a run that was just killed to be gone."""
_SMALL_STORE_BYTES = 20_000_000


@dataclass
class Result:
    """A report that has been written, and its tables. Text in the frames is never escaped."""

    study: "Study" = field(repr=False)
    written: "Written" = field(repr=False)
    report: Path
    """The path of report.html."""
    fitted: int = 0
    """How many tasks this call ran; the others were stored."""

    @property
    def results(self) -> "pd.DataFrame":
        """A row per fit, as in results.csv."""
        return self.written.results

    @property
    def tests(self) -> "pd.DataFrame":
        """A row per significance test, as in tests.csv."""
        return self.written.tests

    @property
    def predictions(self) -> "pd.DataFrame":
        """A row per test row of each fit, as in predictions.csv. It is built anew on each use, and can be large."""
        from runner.report.files.predictions import predictions_frame

        return predictions_frame(self.study)

    def _repr_html_(self) -> str:
        """Show the answer, the headline table and the diagram in a notebook."""
        return self.written.opening_html

    @property
    def subgroups(self) -> "pd.DataFrame":
        """A row per ranked subgroup, as in subgroups.csv."""
        from runner.emm.findings import subgroups_frame

        return subgroups_frame(self.study.minings)

    @property
    def failures(self) -> list[str]:
        """For each task without a result, its learner and dataset and the reason."""
        fits = [f"{fit.learner} on {fit.dataset}: {fit.error}" for fit in self.study.all_fits if fit.status != "ok"]
        minings = self.study.minings
        return fits + [
            f"EMM on {m.dataset}: {task.error}" for m in minings for task in m.results if task.status != "ok"
        ]


def default_folder(path: Path) -> Path:
    return Path("reports") / path.stem


@contextmanager
def _in_use(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, which the system frees however the process ends."""
    from filelock import FileLock, Timeout

    from runner.experiment.store import NO_LOCKS

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --out needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise InputError(
            f"{folder} is in use by another run; wait for it, or choose another folder with --out"
        ) from None
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        raise InputError(f"cannot use {folder}: {NO_LOCKS}") from None
    try:
        yield
    finally:
        lock.release()


@memory_errors_explained()
def run_experiment(
    path: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    refit: str | Sequence[str] = (),
    retry_failed: bool = False,
    frozen: bool = False,
    quiet: bool = False,
) -> Result:
    """Run what an experiment file asks for and ``out`` does not hold yet, then write the report there.

    ``path`` may also be a dictionary of the file's shape, in which a dataset may be ``{"name": …, "frame": frame}``.
    The arguments are the command line's flags. ``out`` defaults to ``reports/<the file's stem>``, and ``jobs`` to all
    cores. Bad input raises `InputError`; a fit that fails does not, and is listed in `Result.failures`.
    """
    exit_if_starting_worker()
    file = read_experiment(path)
    learners = expand_learners(file)
    jobs = count_jobs(jobs)

    from runner.experiment.execution.progress import Reporter

    folder, reporter = default_folder(file.path) if out is None else Path(out), Reporter(quiet)
    with _report_writer(folder, jobs) as write:
        from runner.experiment.execution.run import Run
        from runner.experiment.load import study_in
        from runner.experiment.plan.status import Redo
        from runner.experiment.plan.tasks import make_plan
        from runner.experiment.store import Store
        from runner.report.files.folder import check_folder

        with reporter.when_slow("Reading the data."):
            plan = make_plan(file, learners)
        for note in plan.study.notes:
            reporter.tell(note)
        redo = Redo(fresh, (refit,) if isinstance(refit, str) else tuple(refit), retry_failed)
        with _in_use(folder):
            check_folder(folder)
            with closing(Store(folder, create=True)) as store:
                run = Run(plan, store, reporter, jobs, scheduler)
                run.complete(redo, frozen)
                study = study_in(store)
            written = write(study)
    return Result(study, written, written.path, run.done)


@contextmanager
def _report_writer(folder: Path, jobs: int) -> Iterator[Callable[["Study"], "Written"]]:
    """Give a function that writes the report of the study in ``folder``.

    Importing the report's libraries is a quarter of a short run, so a second process does it while this one plans.
    That process then writes the report, unless the study is too large to be read twice.
    """
    from runner.experiment.execution.pool import start_method
    from runner.experiment.execution.standby import Standby
    from runner.experiment.store import FILE_NAME
    from runner.report.render import fonts

    def write(study: "Study") -> "Written":
        if standby and (folder / FILE_NAME).stat().st_size < _SMALL_STORE_BYTES:
            return standby.call(partial(_write_stored, folder, jobs + 1))  # This process only waits.
        if standby:
            standby.close()
        from runner.report.write import write_report

        return write_report(study, folder, jobs)

    standby = None
    if jobs > 1 and start_method() == "fork" and "runner.report.write" not in sys.modules:
        for module in ("pandas", "scipy.linalg", "scipy.sparse", "scipy.special"):  # Both processes need these.
            import_module(module)
        fonts.folder()  # made here, as a forked process never clears up
        standby = Standby(_import_report)
    try:
        yield write
    finally:
        if standby:
            standby.close()


def _import_report() -> None:
    from runner.report.render.background import load_matplotlib

    for module in ("runner.report.write", "runner.experiment.load"):
        import_module(module)
    load_matplotlib()


def _write_stored(folder: Path, jobs: int) -> "Written":
    from runner.experiment.load import load_study
    from runner.report.write import write_report

    return write_report(load_study(folder), folder, jobs)


@memory_errors_explained()
def train(
    path: str | PathLike[str] | Mapping[str, Any], learner: str | None = None, dataset: str | None = None
) -> "Model":
    """Train one of an experiment's learners on all rows of one of its datasets, as a fold would.

    A name may be left out where there is one choice. The model has ``predict``, ``describe`` and ``save``.
    """
    file = read_experiment(path)
    learners = expand_learners(file)

    from runner.experiment.training import train_model

    return train_model(file, learners, learner, dataset)[0]


@memory_errors_explained()
def render_report(folder: str | PathLike[str], metrics: Sequence[str] | None = None) -> Result:
    """Write a result folder's report again from its store, if wanted with other ``metrics``. Nothing is fitted."""
    from runner.experiment.file.reader import Source
    from runner.experiment.load import load_study, store_folder
    from runner.experiment.plan.attachments import metrics_problem
    from runner.report.write import write_report
    from runner.settings import ReportOptions

    out = store_folder(Path(folder))
    chosen = None if metrics is None else Source(Path("--metrics"), "").validate(ReportOptions, {"metrics": [*metrics]})
    with _in_use(out):
        study = load_study(out)
        if chosen is not None:
            study.options = study.options.model_copy(update={"metrics": chosen.metrics})
            if problem := metrics_problem(study):
                raise InputError(f"--metrics {problem}")
        written = write_report(study, out, count_jobs(None))
    return Result(study, written, written.path)


@memory_errors_explained()
def compare(
    *sources: "str | PathLike[str] | pd.DataFrame | Result",
    out: str | PathLike[str] | None = None,
    metrics: str | Sequence[str] | None = None,
    baseline: str | None = None,
    positive: str | None = None,
    lower_is_better: bool = False,
    keep: str | Sequence[str] = (),
    leave_out: str | Sequence[str] = (),
    dataset: str | None = None,
    scheme: str | None = None,
    seed: int | None = None,
    match: str | Sequence[str] = (),
    quiet: bool = False,
) -> Result:
    """Write one report on results that exist already. Nothing is fitted.

    A source is a result folder, a file from Weka, a table of scores, a frame of scores with the datasets as its index,
    or a `Result`. The other arguments are the command line's flags; ``out`` defaults to ``reports/compare``.
    """
    from runner.comparing.comparison import compare_studies
    from runner.experiment.execution.progress import Reporter
    from runner.experiment.store import FILE_NAME
    from runner.report.write import write_report
    from runner.weka.naming import Hints

    def listed(names: str | Sequence[str]) -> tuple[str, ...]:
        return (names,) if isinstance(names, str) else tuple(names)

    folder = Path("reports", "compare") if out is None else Path(out)
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} holds a run's own results and report; give --out another folder")
    wanted = list(dict.fromkeys(",".join(listed(metrics or ())).lower().replace(",", " ").split()))
    hints = Hints(
        dataset=dataset,
        scheme=scheme,
        seed=seed,
        lower_is_better=lower_is_better,
        metric=next(iter(wanted), None),
        keep=listed(keep),
        leave_out=listed(leave_out),
    )
    studies = [_source_study(source, position, hints) for position, source in enumerate(sources, 1)]
    if not studies:
        raise InputError("compare needs at least one source")
    if (lower_is_better or keep or leave_out) and not any(study.score for study in studies):
        raise InputError("--lower-is-better, --keep and --leave-out are for score tables, and no source is one")
    study = compare_studies(studies, wanted=wanted, baseline=baseline, positive=positive, matches=listed(match))
    reporter = Reporter(quiet)
    for note in study.notes:
        reporter.tell(note)
    written = write_report(study, folder, count_jobs(None))
    return Result(study, written, written.path)


def _source_study(source: "str | PathLike[str] | pd.DataFrame | Result", position: int, hints: "Hints") -> "Study":
    """Read one source of `compare`. The study's title is the source's name."""
    import pandas as pd

    from runner.comparing.sources import read_frame, read_source
    from runner.experiment.load import load_study, store_folder
    from runner.experiment.store import FILE_NAME

    if isinstance(source, pd.DataFrame):
        return read_frame(source, f"table {position}", hints)
    if isinstance(source, Result):
        folder, study = source.report.parent, source.study
    elif not isinstance(source, str | PathLike):
        raise InputError(f"source {position} is a {type(source).__name__}; give a path, a DataFrame or a run's result")
    elif Path(source).is_dir() or Path(source).name == FILE_NAME:
        study = load_study(folder := store_folder(Path(source)))
    else:
        return read_source(Path(source), hints)
    if not study.learners:
        raise InputError(f"{folder} has no learners' results to compare")
    name = folder.resolve().name
    return replace(study, title=name, learners=[replace(info, source=info.source or name) for info in study.learners])
