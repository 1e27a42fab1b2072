"""How many cores to work on, and the time spent on them."""

import os
import time

from runner.errors import InputError


def count_jobs(jobs: int | None) -> int:
    """Check a number of workers. None and -1 mean every core that this process may use, as a batch system limits it."""
    if jobs is None or jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"--jobs is {jobs}; it should be 1 or more")
    return jobs


def cpu_seconds() -> float:
    """This process's CPU time, with that of the children that it has waited for, such as Java."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
