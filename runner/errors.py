"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The command line prints the message, without a traceback, and exits with status 2.

    The message names the file, the line where there is one, and the cause: ``survey.arff, line 14: …``.
    """


class OutOfMemoryError(InputError, MemoryError):
    """The input is too large for this machine's memory."""


def out_of_memory(error: MemoryError) -> str:
    """Say that memory ran out, with the amount asked for where that is known."""
    if isinstance(error, OutOfMemoryError):
        return str(error)
    detail = f" ({error})" if str(error) else ""
    return f"ran out of memory{detail}; use fewer rows or attributes, fewer --jobs, or a machine with more memory"


@contextmanager
def memory_errors_explained() -> Iterator[None]:
    """Turn a `MemoryError` into a message for the user. It also works as a decorator."""
    try:
        yield
    except MemoryError as error:
        raise OutOfMemoryError(out_of_memory(error)) from None


def suggest(wrong: object, choices: Iterable[object]) -> str:
    """The end of a message about an unknown name: the nearest right one, or else the choices.

    >>> suggest("frist", ["none", "first"])
    'did you mean "first"?'
    """
    names = [str(choice) for choice in choices]
    folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(str(wrong).casefold(), folded, n=1):
        return f'did you mean "{folded[nearest[0]]}"?'
    shown = ", ".join(f'"{name}"' for name in names[:20]) + (", …" if len(names) > 20 else "")
    return f"the choices are {shown}" if names else "there are none to choose from"
