"""Compiling kernels with numba, with less repeated work than ``numba.njit`` does."""

import gc
import itertools
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numba
from filelock import FileLock, Timeout
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from runner.kernels import Kernel, NotCompiled, may_wait
from runner.kernels.cache import KernelCache, cache_folder

_WAIT_SECONDS = 120
"""How long to wait for another process that is compiling the same kernel."""


def _arguments(kernel: Kernel, **options: Any) -> dict[str, Any]:
    """What ``numba.njit`` would give to its dispatcher."""
    options |= {"nopython": True, "boundscheck": None, **kernel.targetoptions}
    return {"py_func": kernel.py_func, "locals": options.pop("locals", {}), "targetoptions": options}


class CalledFromPython(CPUDispatcher):
    """A kernel as Python calls it. Of the processes that share a cache, one compiles it while the others wait."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(**_arguments(kernel))
        self._cache = KernelCache(kernel, cache_folder())

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock, _timed_without_gc(), ExitStack() as stack:
            try:
                if self._cache.stem and not self.is_compiling:  # A lock is made anew, as none survives a fork.
                    seconds = _WAIT_SECONDS if may_wait.get() else 0.05
                    stack.enter_context(FileLock(f"{self._cache.stem}.lock", timeout=seconds))
            except (OSError, NotImplementedError) as error:  # Without the lock, work is only done twice.
                if isinstance(error, Timeout) and not may_wait.get():
                    raise NotCompiled from None
            # numba numbers the functions that it compiles. Code from two processes must not share a name.
            FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))
            return super().compile(sig)


@contextmanager
def _timed_without_gc() -> Iterator[None]:
    """Count the time as compiling, and pause the garbage collector, which would take a tenth of it."""
    start, collecting = time.thread_time(), gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
        Kernel.seconds_compiling += time.thread_time() - start


class CalledFromKernel(CPUDispatcher):
    """A kernel as another kernel calls it: code to link into the caller, with no machine code of its own.

    numba would optimise it and make machine code at every level of calls, which takes a quarter of all its time.
    """

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(**_arguments(kernel, no_cpython_wrapper=True), pipeline_class=_LinkOnlyCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Type a call. Constants count by their type alone, or each would have the kernel compiled again."""
        plain = numba.types.unliteral
        return super().get_call_template(tuple(map(plain, args)), {name: plain(kws[name]) for name in dict(kws)})

    def add_overload(self, cres: Any) -> None:
        self.overloads[tuple(cres.signature.args)] = cres


class _LinkOnlyCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _LinkOnlyLibrary(context.codegen(), func.__qualname__)
        self.state.flags.no_compile = True
        # numba looks a callee up by its entry point, so any unique function will do as one.
        result = super().compile_extra(func)._replace(entry_point=lambda: None)
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Leave it to the caller."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
