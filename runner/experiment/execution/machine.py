"""The machine that computes results."""

import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import runner

LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
"""Fits get one core each, and idle library threads would count as their CPU time."""


@cache
def describe() -> dict[str, str]:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*:\s*(.+)$", info.read_text(), re.M) if info.exists() else None
    return {
        "cpu": model[1].strip() if model else platform.processor() or platform.machine(),
        "python": platform.python_version(),
        "arff-runner": runner.__version__,
        **{library: metadata.version(library) for library in LIBRARIES},
    }
