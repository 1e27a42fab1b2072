"""Reads one data file from Python."""

from pathlib import Path
from typing import Any

from runner.datasets.dataset import Dataset
from runner.datasets.sources.entries import load
from runner.datasets.spec import DatasetSpec, is_frame
from runner.errors import InputError, memory_errors_explained
from runner.messages import validated
from runner.settings import DEFAULT_LIMITS, Limits


@memory_errors_explained()
def read_data(
    path: Path | str, *, class_name: str | None = None, limits: Limits = DEFAULT_LIMITS, **keys: Any
) -> Dataset:
    """Read ARFF, KEEL, C4.5, LIBSVM, CSV, TSV or xlsx from a path, a URL, ``builtin:NAME`` or ``openml:ID``.

    ``keys`` are those of a dataset in an experiment file, such as ``drop``, ``nominal``, ``missing`` and ``encoding``;
    ``class_name`` stands for ``class``. Bad input raises `InputError`.
    """
    if is_frame(path):
        raise InputError('read_data reads files; in an experiment, a frame is {"name": "mine", "frame": frame}')
    return load(validated(DatasetSpec, {"path": str(path), "class": class_name, **keys}, "read_data"), Path(), limits)


read_arff = read_data
"""The same function: a file's format is told by its content."""
