"""Drawing figures in other processes, while this one does the rest of the report."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from runner.report.document import Figure
from runner.report.render import fonts
from runner.report.render.pictures import Picture, render, styled

Order = Callable[[Figure, str], Callable[[], Picture]]
"""Takes what `render` takes, and returns a function that waits for the picture."""
_MOST_PROCESSES = 4


def draw_later(figure: Figure, name: str) -> Callable[[], Picture]:
    """The `Order` that draws in this process."""
    return partial(render, figure, name)


@contextmanager
def drawing(jobs: int) -> Iterator[Order]:
    """Start up to ``jobs`` processes that load matplotlib at once, and then draw what is ordered.

    Only forked processes start fast enough to pay, and forking is safe only on Linux, in a process with one thread.
    """
    can_fork = sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1
    if jobs < 2 or not can_fork or multiprocessing.current_process().daemon:
        yield draw_later
        return

    def order(figure: Figure, name: str) -> Callable[[], Picture]:
        try:
            future = pool.submit(render, figure, name)
        except BrokenExecutor:
            return draw_later(figure, name)
        # A figure that cannot be pickled, or whose process was killed, is drawn here.
        return lambda: render(figure, name) if future.exception() else future.result()

    fonts.folder()  # made here, as a forked process never clears up
    pool = ProcessPoolExecutor(min(jobs, _MOST_PROCESSES), multiprocessing.get_context("fork"), _prepare)
    try:
        pool.submit(int)  # The first task starts the processes.
        yield order
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    load_matplotlib()


def load_matplotlib() -> None:
    """Do the slow part of the first figure ahead of time."""
    import matplotlib.backends.backend_pdf
    import matplotlib.figure  # noqa: F401

    with styled():
        fonts.small_font("normal")


def _end_with_parent() -> None:
    """Without this, a killed run would leave processes that hold its folder's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
