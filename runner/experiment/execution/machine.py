"""The machine that computes results."""

import platform
import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

import runner
from runner.cores import cpu_clock_is_coarse

WORKER_NAME = "arff-runner worker"
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
"""Fits get one core each, and idle library threads would count as their CPU time."""


@cache
def describe() -> dict[str, str]:
    """The processor, and the versions of Python and the libraries."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*:\s*(.+)$", info.read_text(), re.M) if info.exists() else None
    processor = model[1].strip() if model else platform.processor() or platform.machine()
    return {
        "cpu": f"{processor}, timed by the wall clock" if cpu_clock_is_coarse() else processor,
        "python": platform.python_version(),
        "arff-runner": runner.__version__,
        **{library: metadata.version(library) for library in LIBRARIES},
    }


def exit_if_starting_worker() -> None:
    """End a spawned worker that is importing a script without a main guard. Its parent then says what to do."""
    from multiprocessing import current_process, parent_process

    if current_process().name == WORKER_NAME and parent_process() is None:
        sys.exit(1)
