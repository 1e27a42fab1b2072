"""Reads one data file from Python."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, column_of, numbers_of
from runner.datasets.sources.column_keys import as_nominal, as_numeric, as_string
from runner.datasets.sources.entries import load
from runner.datasets.sources.joining import missing_column
from runner.datasets.spec import DatasetSpec, is_frame
from runner.datasets.spreadsheet.numbers import read_number
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.messages import validated
from runner.settings import DEFAULT_LIMITS, Limits
from runner.words import count, listing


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


def read_like(
    path: Path | str, attributes: Sequence[Attribute], class_name: str, *, limits: Limits = DEFAULT_LIMITS, **keys: Any
) -> Dataset:
    """Read new rows for a model. The result has exactly the model's ``attributes``, of which one is the class.

    Columns are matched by name, and others are ignored. No type is guessed. An absent class is all missing, and so is
    a label that the model does not know, with a note. ``keys`` are those of `read_data` that say how a file is written.
    """
    dataset = load(validated(DatasetSpec, {"path": str(path), **keys}, str(path)), Path(), limits, attributes)
    found = {one.name: one for one in dataset.attributes}
    if absent := [quoted(one.name) for one in attributes if one.name not in found and one.name != class_name]:
        raise InputError(f"{path} lacks {count(len(absent), 'column')} that the model needs: {listing(absent)}")
    dataset.set_columns(
        (
            one,
            _converted(dataset, one, class_name, str(path))
            if one.name in found
            else missing_column(one, dataset.n_rows),
        )
        for one in attributes
        if found.get(one.name) != one
    )
    dataset.keep_columns([one.name for one in attributes])
    dataset.class_name, dataset.labels = class_name, None
    return dataset


def _converted(dataset: Dataset, wanted: Attribute, class_name: str, source: str) -> Any:
    name, column = wanted.name, dataset.column(wanted.name)
    if wanted.type == "string":
        return as_string(name, column)[1]
    if wanted.type != "nominal":
        if column.dtype.kind not in "fM":
            column = as_numeric(name, column, f"{source}: the model needs numbers")[1]
        return column_of(wanted, numbers_of(column))
    labels = as_nominal(name, column)[1].cat.remove_unused_categories().cat
    positions = np.array([*_positions(labels.categories, wanted.values), np.nan])
    numbers = positions[labels.codes]
    if unseen := labels.categories[np.isnan(positions[:-1])].tolist():
        rows = count(int(column.count() - np.count_nonzero(~np.isnan(numbers))), "row")
        said = f"In {rows}, {quoted(name)} has a value that the model has not seen ({listing(map(quoted, unseen))})"
        if name == class_name:
            dataset.warnings.append(f"{said}. Such rows cannot be predicted right, and the scores leave them out.")
        else:
            dataset.notes.append(f"{said}, which counts as missing.")
    return column_of(wanted, numbers)


def _positions(labels: pd.Index, declared: Sequence[str]) -> list[float]:
    """Each label's position among the declared ones: the same text, or else the only one that means the same."""
    exact, alike = {label: position for position, label in enumerate(declared)}, defaultdict(list)
    for position, label in enumerate(declared):
        alike[_meaning(label)].append(position)
    only = {meaning: positions[0] for meaning, positions in alike.items() if len(positions) == 1}
    return [exact[label] if label in exact else only.get(_meaning(label), math.nan) for label in labels]


def _meaning(label: str) -> float | str:
    """What other spellings of a label share, as spreadsheets turn 01 into 1 and true into TRUE."""
    numbers = {number for mark in ".," if abs(number := read_number(label, mark)) < 1e15}
    if len(numbers) == 1:
        return numbers.pop()
    return label.lower() if label.lower() in ("true", "false", "yes", "no") else unicodedata.normalize("NFC", label)
