"""Reads new rows for a model: columns are matched by name, and values by the model's declarations."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, column_of, numbers_of
from runner.datasets.formats.frames import from_frame
from runner.datasets.header import Header
from runner.datasets.sources.column_keys import as_nominal, as_numeric, as_string, match_columns
from runner.datasets.sources.entries import load
from runner.datasets.sources.joining import missing_column
from runner.datasets.spec import DatasetSpec
from runner.datasets.spreadsheet.numbers import read_number
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.messages import validated
from runner.settings import DEFAULT_LIMITS
from runner.words import count, listing


def read_like(source: Path | str | pd.DataFrame, header: Header, needs_text: bool = True, **keys: Any) -> Dataset:
    """Read a file or a frame as a dataset with the header's columns, whose names may differ in letter case.

    Other columns are ignored, and no type is guessed. An absent class is all missing, and so is a label that the model
    does not know, with a note. ``keys`` are those of `read_data` that say how a file is written.
    """
    if isinstance(source, pd.DataFrame):
        name, declared = "the frame", match_columns(header.columns, [*map(str, source.columns)])
        labels = {spelled for spelled, one in declared.items() if one.type in ("nominal", "string")}
        dataset = from_frame(source, name, labels, [str(column) for column in source if column not in declared])
    else:
        name = str(source)
        dataset = load(validated(DatasetSpec, {"path": name, **keys}, name), Path(), DEFAULT_LIMITS, header.columns)
    spelling = {one.name: spelled for spelled, one in match_columns(header.columns, dataset.names).items()}
    optional = [header.class_index, *(() if needs_text else header.text_positions)]
    if absent := [one.name for j, one in enumerate(header.columns) if one.name not in spelling and j not in optional]:
        needed = listing(map(quoted, absent))
        raise InputError(f"{name} lacks {count(len(absent), 'column')} that the model needs: {needed}")
    wanted = [replace(one, name=spelling.get(one.name, one.name)) for one in header.columns]
    found, class_name = {one.name: one for one in dataset.attributes}, wanted[header.class_index].name
    dataset.set_columns(
        (one, _converted(dataset, one, class_name, name) if one.name in found else missing_column(one, dataset.n_rows))
        for one in wanted
        if found.get(one.name) != one
    )
    dataset.keep_columns([one.name for one in wanted])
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
    return unicodedata.normalize("NFC", label.strip().casefold())
