"""The disk cache of compiled kernels.

numba's own cache watches only a kernel's file, and so goes stale when a kernel in another file, which it calls, is
edited. This one names each entry by a hash of all the code and constants that the kernel reaches.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys
from numba.cpython import hashing  # noqa: F401 (it defines symbols that loaded code may use)
from platformdirs import user_cache_dir

from runner.kernels import Kernel, NotCompiled, may_compile

_CONSTANTS = int, float, complex, str, bytes, Enum, np.generic, np.dtype, numba.types.Type
_LIBRARIES = {"numba", "numpy", "llvmlite", "scipy", *sys.stdlib_module_names}


@cache
def cache_folder() -> Path | None:
    """The first that can be written of ``NUMBA_CACHE_DIR``, the package's own folder and the user's cache."""
    own = Path(__file__).parent / "__pycache__"
    for folder in filter(None, [os.environ.get("NUMBA_CACHE_DIR"), own, user_cache_dir("arff-runner")]):
        with suppress(OSError):
            path = Path(folder, "kernels").absolute()
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            return path
    return None


class KernelCache(caching.NullCache):
    """One kernel's machine code: a file for each list of argument types and each processor."""

    def __init__(self, kernel: Kernel, folder: Path | None) -> None:
        self.stem = None
        if folder:
            versions = sys.version, numba.__version__, np.__version__, os.environ.get("NUMBA_BOUNDSCHECK", "")
            self.stem = folder / f"{kernel.py_func.__name__}-{_hash([*versions, *_describe(kernel, set())])}"

    def _file(self, signature: Any, codegen: Any) -> Path:
        return Path(f"{self.stem}-{_hash([repr(codegen.magic_tuple()), *_describe_types(signature)])}")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not self.stem:
            return None
        rtsys.initialize(target_context)  # numba's own cache also imports all that compiling needs, which is slow.
        with suppress(Exception):  # A file that is missing or damaged is compiled again.
            saved = pickle.loads(self._file(sig, target_context.codegen()).read_bytes())
            return compiler.CompileResult._rebuild(target_context, *saved)
        if not may_compile.get():
            raise NotCompiled
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not self.stem or cres.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        file = self._file(sig, cres.codegen)
        partial = file.with_name(f"{file.name}.{os.urandom(4).hex()}.partial")
        with suppress(OSError):  # A full disk only costs the next run its time.
            try:
                partial.write_bytes(serialize.dumps(cres._reduce()))
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)


def _hash(texts: list[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def _describe_types(types: Any) -> Iterator[str]:
    """Describe numba's types. Their own text leaves out the names of a named tuple's fields."""
    for one in types:
        yield f"{one}{getattr(one, 'instance_class', '')}{getattr(one, 'fields', '')}"
        if isinstance(one, numba.types.BaseTuple):
            yield from _describe_types(one)
        elif isinstance(one, numba.types.List | numba.types.ListType):
            yield from _describe_types([one.dtype])


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _describe(value: Any, seen: set[int]) -> Iterator[str]:
    """Describe a function or a constant, and all that it uses, in text that is the same in every process."""
    if hasattr(value, "py_func"):  # a kernel, or one of numba's own
        yield repr(value.targetoptions)
        yield from _describe(value.py_func, seen)
    elif hasattr(value, "_defn"):  # a numba intrinsic
        yield from _describe(value._defn, seen)
    elif isinstance(value, FunctionType) and not _is_library(value.__module__):
        yield f"{value.__module__}.{value.__qualname__}"
        if id(value) not in seen:
            seen.add(id(value))
            yield from _describe_code(value.__code__, value, seen)
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _describe((value.__defaults__, cells), seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        yield f"{len(value)}{getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, type):
        yield f"{value}{[getattr(value, name, '') for name in ('_fields', '_field_defaults', '__members__')]}"
    elif hasattr(value, "__name__"):  # a module, or a library's function
        yield f"{getattr(value, '__module__', '')}.{value.__name__}"
    elif isinstance(value, _CONSTANTS):
        yield repr(value)


def _describe_code(code: CodeType, function: FunctionType, seen: set[int]) -> Iterator[str]:
    yield f"{code.co_code.hex()}{code.co_names}{code.co_varnames}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, function, seen)
        elif constant is not function.__doc__:
            yield repr(constant)
    namespaces = [function.__globals__]
    for namespace in namespaces:  # It grows by each module of ours that the code names.
        for value in (namespace[name] for name in code.co_names if name in namespace):
            yield from _describe(value, seen)
            ours = isinstance(value, ModuleType) and not _is_library(value.__name__)
            if ours and not any(vars(value) is known for known in namespaces):
                namespaces.append(vars(value))
