"""Decorators that compile inner loops with numba. numba is imported only when a kernel is first used."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kernel:
    """A function that is compiled on its first call. Other kernels call it like any numba function."""

    def __init__(self, function: Callable[..., Any], cached: bool, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self.cached = function, cached
        self.targetoptions = {"nogil": True, "no_cfunc_wrapper": True, **options}

    @cached_property
    def compiled(self) -> Any:
        from runner.kernels.cache import make_dispatcher

        return make_dispatcher(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.compiled(*args, **kwargs)

    @property
    def _numba_type_(self) -> Any:
        return self.compiled._numba_type_


@overload
def kernel(function: _Function, /) -> _Function: ...
@overload
def kernel(**options: Any) -> Callable[[_Function], _Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function, and keep the machine code on disk. ``options`` are those of ``numba.njit``."""
    return Kernel(function, True, options) if function else partial(kernel, **options)


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels call, and that creates no array.

    It is inlined, counts no references to arrays and has no wrapper for Python, so it runs and compiles faster.
    Division by zero gives infinity or NaN, as in NumPy.
    """
    options = {"error_model": "numpy", "_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(_Function, Kernel(function, False, options))
