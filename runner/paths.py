"""Paths as users write them in an experiment file."""

import os
from pathlib import Path


def resolve_path(written: str, base: Path) -> Path:
    r"""The file that a path names, from the folder ``base``. ``~`` is the home folder, and ``\`` is read as ``/``.

    >>> resolve_path(r"data\iris.arff", Path("study")).as_posix()
    'study/data/iris.arff'
    """
    if "\\" in written and os.path.lexists(base / written):  # on Unix, a name may hold a backslash
        return base / written
    return base / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 (Path's raises for "~$a.xlsx")
