"""The disk cache of compiled kernels.

numba's own cache watches only a kernel's file, and so goes stale when a kernel in another file, which it calls, is
edited. This one names each entry by a hash of all the code and constants that the kernel reaches.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core import caching
from platformdirs import user_cache_dir

from runner.kernels import Kernel


def make_dispatcher(kernel: Kernel) -> Any:
    """numba's compiled form of a kernel. Where no folder can be written, each process compiles for itself."""
    dispatcher: Any = numba.njit(**kernel.targetoptions)(kernel.py_func)
    if kernel.cached and cache_folder() and not os.environ.get("NUMBA_DISABLE_JIT"):
        dispatcher._cache = _Cache(kernel.py_func)
    return dispatcher


@cache
def cache_folder() -> Path | None:
    """The first that can be written of ``NUMBA_CACHE_DIR``, the package's own folder and the user's cache."""
    own = Path(__file__).parent / "__pycache__"
    for folder in filter(None, [os.environ.get("NUMBA_CACHE_DIR"), own, user_cache_dir("arff-runner")]):
        with suppress(OSError):
            path = Path(folder, "kernels")
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            return path
    return None


def fingerprint(function: Any) -> str:
    """A hash of a function's code, and of every function and constant of ours that it uses."""
    return hashlib.sha256("\n".join(_describe(function, set())).encode()).hexdigest()[:20]


def _describe(value: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(value, Kernel):
        yield repr(value.targetoptions)
        yield from _describe(value.py_func, seen)
    elif hasattr(value, "_defn"):  # a numba intrinsic
        yield from _describe(value._defn, seen)
    elif isinstance(value, FunctionType):
        if id(value) not in seen and not value.__module__.startswith(("numba", "numpy", "llvmlite")):
            seen.add(id(value))
            yield repr(value.__defaults__)
            yield from _describe_code(value.__code__, value, seen)
            for cell in value.__closure__ or ():
                yield from _describe(cell.cell_contents, seen)
    elif isinstance(value, type):
        yield f"{value.__module__}.{value.__qualname__}{getattr(value, '_fields', '')}"
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, int | float | str | tuple | np.generic):
        yield repr(value)


def _describe_code(code: CodeType, function: FunctionType, seen: set[int]) -> Iterator[str]:
    yield f"{code.co_code.hex()}{code.co_names}{code.co_varnames}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, function, seen)
        elif constant is not function.__doc__:
            yield repr(constant)
    for name in code.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType) and value.__name__.startswith("runner."):
            for attribute in code.co_names:
                yield from _describe(vars(value).get(attribute), seen)
        else:
            yield from _describe(value, seen)


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any) -> None:
        self._py_file = function.__code__.co_filename
        self._stamp = hashlib.sha256(f"{function.__module__}{fingerprint(function)}".encode()).hexdigest()[:20]

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return self._stamp


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation

    def save_overload(self, sig: Any, data: Any) -> None:
        """Save under a lock, as two processes could give one file name to different code. A full disk is no error."""
        with suppress(OSError), FileLock(Path(self.cache_path, "lock"), timeout=10):
            super().save_overload(sig, data)
