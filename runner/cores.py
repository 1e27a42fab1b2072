"""How many cores to work on."""

import os

from runner.errors import InputError


def count_jobs(jobs: int | None) -> int:
    """Check a number of workers. None and -1 mean every core that this process may use, as a batch system limits it."""
    if jobs is None or jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"--jobs is {jobs}; it should be 1 or more")
    return jobs
