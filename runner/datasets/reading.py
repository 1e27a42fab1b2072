"""Read one data file from Python."""

from pathlib import Path
from typing import Any

from runner.datasets.dataset import Dataset
from runner.datasets.sources.entries import load
from runner.datasets.spec import DatasetSpec
from runner.settings import DEFAULT_LIMITS, Limits


def read_data(
    path: Path | str, *, class_name: str | None = None, limits: Limits = DEFAULT_LIMITS, **keys: Any
) -> Dataset:
    """Read ARFF, KEEL, CSV, TSV or xlsx from a path, a URL, ``builtin:NAME`` or ``openml:ID``.

    ``keys`` are those of a dataset in an experiment file, such as ``drop``, ``nominal``, ``missing`` and ``encoding``;
    ``class_name`` stands for ``class``. Bad input raises `InputError`.
    """
    return load(DatasetSpec.model_validate({"path": str(path), "class": class_name, **keys}), Path(), limits)


read_arff = read_data
"""The same function: a file's format is told by its content."""
