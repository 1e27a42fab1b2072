"""Running an experiment from Python. The command line is a thin layer over this."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.cores import count_jobs
from runner.errors import InputError
from runner.experiment.file.learners import expand_learners
from runner.experiment.file.reader import read_experiment

if TYPE_CHECKING:
    import pandas as pd

    from runner.report.write import Written
    from runner.study import Study

_LOCK_SECONDS = 1
"""Long enough for the workers of a run that was just killed to be gone."""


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
    try:
        yield
    finally:
        lock.release()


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
    file = read_experiment(path)
    learners = expand_learners(file)
    jobs = count_jobs(jobs)

    from runner.experiment.execution.progress import Reporter
    from runner.experiment.execution.run import Run
    from runner.experiment.load import study_in
    from runner.experiment.plan.status import Redo
    from runner.experiment.plan.tasks import make_plan
    from runner.experiment.store import Store
    from runner.report.files.folder import check_folder
    from runner.report.write import write_report

    folder, reporter = default_folder(file.path) if out is None else Path(out), Reporter(quiet)
    with reporter.when_slow("Reading the data. After installing, the first run also compiles, for a minute or two."):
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
        written = write_report(study, folder)
    return Result(study, written, written.path, run.done)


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
        written = write_report(study, out)
    return Result(study, written, written.path)
