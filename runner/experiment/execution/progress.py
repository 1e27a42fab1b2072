"""Telling the user how a run is going, on standard error."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from runner.experiment.execution.task import Outcome, Task

_REDRAW_SECONDS = 0.25
_LINE_SECONDS = 20
"""Where there is no terminal, such as in a batch job's log, a line is printed this often."""
_WORTH_ANNOUNCING_SECONDS = 20
_PATIENCE_SECONDS = 4


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (4.2, 200, 9000, 400_000)]
    ['4 s', '3 min', '2.5 h', '4.6 days']
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


class Forecast:
    """The time left: each algorithm's guessed cost, corrected by what its finished tasks took."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._left: dict[str, float] = defaultdict(float)
        self._done: dict[str, float] = defaultdict(float)
        self._spent: dict[str, float] = defaultdict(float)
        self._start = self._latest = time.monotonic()
        for task in tasks:
            self._left[task.algorithm] += task.cost

    def finish(self, task: Task, cpu_seconds: float) -> None:
        self._left[task.algorithm] -= task.cost
        self._done[task.algorithm] += task.cost
        self._spent[task.algorithm] += cpu_seconds
        self._latest = time.monotonic()

    def seconds_left(self, n_workers: int) -> float:
        work = sum(cost * (self._spent[a] / self._done[a] if self._done[a] else 1) for a, cost in self._left.items())
        spent = sum(self._spent.values())
        pace = (self._latest - self._start) / spent if spent > 2 * n_workers else 1 / max(n_workers, 1)
        return max(0.0, work * pace - (time.monotonic() - self._latest))


class Reporter:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, highlight=False, markup=False, emoji=False, soft_wrap=True)

    def tell(self, message: str) -> None:
        self._console.print(message)

    @contextmanager
    def when_slow(self, message: str) -> Iterator[None]:
        """Explain a wait, but only once there is one."""
        timer = threading.Timer(_PATIENCE_SECONDS, self.tell, [message])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    @contextmanager
    def bar(self, tasks: Sequence[Task], n_workers: int, later_seconds: float | None) -> Iterator["Bar"]:
        """With ``later_seconds``, the CPU time of tasks that will follow these, a long run is announced first."""
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        live = self._console.is_terminal or self._console.is_jupyter
        options = {"auto_refresh": False, "transient": True, "redirect_stdout": False, "redirect_stderr": False}
        progress = Progress(*columns, console=self._console, disable=not live, **options)  # type: ignore[arg-type]
        bar = Bar(self, progress if live else None, tasks)
        seconds = bar.forecast.seconds_left(n_workers) + (later_seconds or 0) / max(n_workers, 1)
        if later_seconds is not None and seconds > _WORTH_ANNOUNCING_SECONDS:
            self.tell(
                f"This will take about {duration(seconds)}. After Ctrl-C, the same command goes on where it stopped."
            )
        if live:
            progress.start()
        try:
            yield bar
        finally:
            if live:
                progress.stop()


class Bar:
    """The progress bar. It has no thread of its own, as worker processes are forked while it shows."""

    def __init__(self, reporter: Reporter, progress: Progress | None, tasks: Sequence[Task]) -> None:
        self._reporter, self._progress, self._total = reporter, progress, len(tasks)
        self._row = progress.add_task("", total=len(tasks)) if progress else None
        self._counts: Counter[str] = Counter()
        self._due = time.monotonic() + (0 if progress else _LINE_SECONDS / 4)
        self.forecast = Forecast(tasks)

    def finish(self, task: Task, outcome: Outcome) -> None:
        self._counts[outcome.status] += 1
        self.forecast.finish(task, sum(outcome.seconds.values()))

    def draw(self, n_workers: int) -> None:
        if (now := time.monotonic()) < self._due:
            return
        done = self._counts.total()
        failed = f", {done - self._counts['ok']:,} failed" if done > self._counts["ok"] else ""
        left = self.forecast.seconds_left(n_workers)
        text = f"{done:,} of {self._total:,} done{failed}" + (f", about {duration(left)} left" if left >= 1 else "")
        if self._progress and self._row is not None:
            self._progress.update(self._row, completed=done, description=text, refresh=True)
        else:
            self._reporter.tell(text)
        self._due = now + (_REDRAW_SECONDS if self._progress else _LINE_SECONDS)
