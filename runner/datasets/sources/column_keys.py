"""The dataset keys that name columns: ``class``, ``drop``, ``missing`` and ``nominal``."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, number_label, plain_rows
from runner.datasets.spec import DatasetSpec
from runner.datasets.text import quoted
from runner.errors import InputError, suggest

EVERY_COLUMN = "*"


def check_names(spec: DatasetSpec, names: Sequence[str], source: str) -> None:
    """Refuse a key that names no column, and keys that contradict each other."""
    named = {
        "class": [] if spec.class_ is None else [spec.class_],
        "group": [] if spec.group is None else [spec.group],
        "targets": spec.targets or [],
        "drop": spec.drop,
        "nominal": spec.nominal,
        "missing": [name for name in spec.missing if name != EVERY_COLUMN],
        "dates": list(spec.dates),
    }
    known = set(names)
    for key, columns in named.items():
        for name in columns:
            if name not in known:
                raise InputError(
                    f"{source}: `{key}` names {quoted(name)}, which is not a column; {suggest(name, names)}"
                )
            if key in ("class", "group", "targets") and name in spec.drop:
                raise InputError(f"{source}: {quoted(name)} is in both `{key}` and `drop`; take it out of `drop`")
    if known <= {*spec.drop, spec.group}:
        raise InputError(f"{source}: no column is left to be the class")


def class_column(spec: DatasetSpec, names: Sequence[str]) -> str:
    """The ``class`` key, or else the last column that is neither dropped nor the group."""
    if spec.class_ is not None:
        return spec.class_
    return next(name for name in reversed(names) if name not in spec.drop and name != spec.group)


def missing_codes(spec: DatasetSpec, name: str) -> list[float | str]:
    return spec.missing.get(name, []) + spec.missing.get(EVERY_COLUMN, [])


def is_code(label: str, codes: list[float | str]) -> bool:
    """
    >>> is_code("99.0", [99]), is_code("refused", ["refused"]), is_code("9", [99])
    (True, True, False)
    """
    return any(label == code or _as_number(label) == _as_number(code) for code in codes)


def _as_number(value: float | str) -> float:
    try:
        return float(value)
    except ValueError:
        return math.nan


def report_codes(dataset: Dataset, spec: DatasetSpec, counts: dict[str, int]) -> None:
    """Say how many cells ``missing`` emptied in each column, and where it met nothing."""
    if found := ", ".join(f"{count:,} in {quoted(name)}" for name, count in counts.items() if count):
        dataset.notes.append(f"Codes read as missing values: {found}.")
    for name in spec.missing:
        if name not in spec.drop and not (any(counts.values()) if name == EVERY_COLUMN else counts.get(name)):
            dataset.warnings.append(f"None of the `missing` codes of {quoted(name)} occurs in the data.")


def recode(dataset: Dataset, spec: DatasetSpec, source: str) -> None:
    """Apply ``drop``, ``missing`` and ``nominal`` to a file that declares its types."""
    if spec.drop:
        dataset.drop(spec.drop)
    counts, changed = {}, {}
    for position, attribute in enumerate(dataset.attributes):
        name, kind = attribute.name, attribute.type
        codes = missing_codes(spec, name)
        if not codes and name not in spec.nominal:
            continue
        if kind == "relational":
            raise InputError(f"{source}: `missing` and `nominal` do not apply to the relational {quoted(name)}")
        column = _without_codes(dataset.frame[name], kind, codes) if codes else dataset.frame[name]
        counts[name] = int(dataset.frame[name].count() - column.count())
        if name in spec.nominal or kind == "nominal":
            column = column if kind == "nominal" else _as_nominal(column, kind)
            dataset.attributes[position] = Attribute(name, "nominal", tuple(column.cat.categories))
        changed[name] = column
    if changed:
        dataset.frame = pd.DataFrame(dict(dataset.frame.items()) | changed, copy=False)
    report_codes(dataset, spec, counts)


def _without_codes(column: pd.Series, kind: str, codes: list[float | str]) -> pd.Series:
    if kind == "numeric":
        return column.mask(column.isin([_as_number(code) for code in codes]))
    if kind == "date":
        moments = [pd.to_datetime(code, format="ISO8601", errors="coerce") for code in codes if isinstance(code, str)]
        return column.mask(column.isin(moments))
    if kind == "nominal":
        return column.cat.set_categories([label for label in column.cat.categories if not is_code(label, codes)])
    return pd.Series([None if text is None or is_code(text, codes) else text for text in column], dtype=object)


def _as_nominal(column: pd.Series, kind: str) -> pd.Series:
    """Numbers and dates in rising order and strings in order of appearance, as Weka's filters have them."""
    codes, distinct = pd.factorize(column, sort=kind != "string")
    labels = [number_label(value) if kind == "numeric" else value for (value,) in plain_rows(distinct.to_frame())]
    return pd.Series(pd.Categorical.from_codes(np.asarray(codes), labels))
