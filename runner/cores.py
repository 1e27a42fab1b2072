"""How many cores to work on, and the time spent on them."""

import multiprocessing
import os
import time
from contextlib import suppress
from functools import cache

from runner.errors import InputError
from runner.kernels import Kernel

_seconds_measuring = 0.0
"""The CPU time spent on looking up child processes."""


def count_jobs(jobs: int | None) -> int:
    """Check a number of workers. None and -1 mean every core that this process may use, as a batch system limits it."""
    if jobs is None or jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"--jobs is {jobs}; it should be 1 or more")
    return jobs


def cpu_seconds() -> float:
    """Read the clock that times fits: the CPU time of this process and its children, less that spent compiling.

    Where the CPU clock is too coarse for a short fit, it is the wall clock.
    """
    if cpu_clock_is_coarse():
        return time.perf_counter() - Kernel.seconds_compiling
    running, ended = _seconds_of_running_children(), os.times()
    own = time.process_time() - Kernel.seconds_compiling - _seconds_measuring
    return own + running + ended.children_user + ended.children_system


@cache
def cpu_clock_is_coarse() -> bool:
    """Whether the CPU clock ticks less often than each millisecond. On Windows it does, whatever it declares."""

    def tick() -> float:
        start = time.process_time()
        while (now := time.process_time()) == start:
            pass
        return now - start

    return all(tick() > 0.001 for _ in range(3))


def _seconds_of_running_children() -> float:
    """The CPU time of children that have not been waited for, such as joblib's workers."""
    global _seconds_measuring
    if not _has_children():
        return 0.0
    start, total = time.process_time(), 0.0
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            times = child.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    _seconds_measuring += time.process_time() - start
    return total


def _has_children() -> bool:
    """Tell in a microsecond whether there are child processes. Listing them takes milliseconds."""
    if not hasattr(os, "waitid"):
        return bool(multiprocessing.active_children())
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
