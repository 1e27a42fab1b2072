"""Decorators that compile inner loops with numba. numba is imported only when a kernel is first used."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial, update_wrapper, wraps
from typing import Any, TypeVar, cast, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])
may_compile = ContextVar("may_compile", default=True)
may_wait = ContextVar("may_wait", default=True)
"""Whether to wait for another process that is compiling the same kernel."""


class NotCompiled(BaseException):
    """A kernel is not in the cache, and compiling or waiting is forbidden. No ``except Exception`` catches it."""


@contextmanager
def forbidden(what: ContextVar[bool]) -> Iterator[None]:
    """Turn off `may_compile` or `may_wait` for a block."""
    token = what.set(False)
    try:
        yield
    finally:
        what.reset(token)


class Kernel:
    """A function that is compiled on its first call. Other kernels call it like any numba function."""

    seconds_compiling = 0.0
    """The CPU time that this process has spent on compiling or loading kernels. No fit is charged for it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.targetoptions = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._for_python(*args, **kwargs)

    @property
    def _numba_type_(self) -> Any:
        calls_itself = "_for_python" in vars(self) and self._for_python.is_compiling
        return (self._for_python if calls_itself else self._for_kernels)._numba_type_

    @cached_property
    def _for_python(self) -> Any:
        from runner.kernels.compiler import CalledFromPython

        return self.py_func if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0" else CalledFromPython(self)

    @cached_property
    def _for_kernels(self) -> Any:
        from runner.kernels.compiler import CalledFromKernel

        return CalledFromKernel(self)


@overload
def kernel(function: _Function, /) -> _Function: ...
@overload
def kernel(**options: Any) -> Callable[[_Function], _Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function, and keep the machine code on disk. ``options`` are those of ``numba.njit``."""
    return Kernel(function, options) if function else partial(kernel, **options)


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels call, and that creates no array.

    It is inlined and counts no references to arrays, so it runs and compiles faster.
    Division by zero gives infinity or NaN, as in NumPy.
    """
    options = {"error_model": "numpy", "_nrt": False, "forceinline": True}
    return cast(_Function, Kernel(function, options))


class Intrinsic:
    """A decorator like numba's ``intrinsic``, for machine instructions that kernels call.

    The definition gets ``numba.types`` in place of the typing context, so that its file need not import numba.
    """

    def __init__(self, definition: Callable[..., Any]) -> None:
        self._defn = definition

    def __call__(self, *args: Any) -> int:
        raise TypeError(f"only a kernel can call {self._defn.__name__}")

    @cached_property
    def _numba_type_(self) -> Any:
        from numba import extending, types
        from numba.core.registry import cpu_target

        intrinsic = extending.intrinsic(wraps(self._defn)(lambda _, *args: self._defn(types, *args)))
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(intrinsic)
