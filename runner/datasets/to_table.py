"""From a dataset or a frame to the arrays that classifiers learn from, and back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from runner.datasets.dataset import Attribute, Dataset, Split
from runner.datasets.table import Problem
from runner.errors import InputError, suggest
from runner.words import quoted_listing


def to_problem(dataset: Dataset, *, group: str | None = None) -> Problem:
    """The classification problem in a dataset, with the dataset's notes and warnings and those of this step.

    String attributes and the ``group`` column are left out, and dates become milliseconds since 1970.
    Messages do not name the dataset: the caller knows best what to call it.
    """
    target = _find(dataset, dataset.class_name or dataset.attributes[-1].name, "class")
    y = _class_codes(dataset, target)
    weights = _weights(dataset)
    others = [attribute for attribute in dataset.attributes if attribute.name not in (target.name, group)]
    groups = None if group is None else _group_codes(dataset, group, target, y)
    names = _feature_names(others)
    X, cards, values = encode_frame(dataset.frame[names])

    notes, warnings = list(dataset.notes), list(dataset.warnings)
    if strings := _names_of_type(others, "string"):
        notes.append(f"String attributes are left out: {quoted_listing(strings)}.")
    if dates := _names_of_type(others, "date"):
        notes.append(f"Dates are used as numbers (milliseconds since 1970): {quoted_listing(dates)}.")
    if labels := [name for name in dataset.labels or () if name in names]:
        warnings.append(
            f"This is multi-label data, and learners see the labels {quoted_listing(labels)} when they predict "
            f'"{target.name}". `drop` leaves them out.'
        )
    if unlabelled := np.count_nonzero(y < 0):
        notes.append(f"Rows without a class are neither learned from nor scored: {unlabelled} of {len(y)}.")
    if (weights != 1).any():
        notes.append("Rows have weights, which count in fitting and in scoring.")
    if groups is not None:
        notes.append(f'"{group}" puts the rows in {len(np.unique(groups[y >= 0]))} groups, and learners do not see it.')
        warnings += _shared_group_warnings(dataset.given or [], groups, group)
        warnings += _lone_group_warnings(y, groups, target.values)
    if len(occurring := np.unique(y[y >= 0])) == 1:
        warnings.append(f'All rows have the class "{target.values[occurring[0]]}", so scores say nothing of a learner.')
    if infinite := [names[j] for j in np.flatnonzero(np.isinf(X).any(axis=0))]:
        warnings.append(
            f"There are infinite values in {quoted_listing(infinite)}. "
            "Learners that need finite numbers get the nearest finite training value instead."
        )
    return Problem(
        X, cards, y, weights, tuple(names), values, target.values, target.name, groups, dataset.given, notes, warnings
    )


def encode_frame(
    frame: pd.DataFrame, values: Sequence[Sequence[str]] | None = None
) -> tuple[np.ndarray, np.ndarray, tuple[tuple[str, ...], ...]]:
    """A frame as `Problem`'s ``X``, ``cards`` and ``values``.

    Categorical columns keep their categories' order; text and booleans are nominal too, with their values sorted.
    Given the ``values`` of an earlier frame, columns are read as they were there, and an unknown value is missing.

    >>> X, cards, values = encode_frame(pd.DataFrame({"age": [31, None], "smokes": ["yes", "no"]}))
    >>> X.tolist(), cards.tolist(), values
    ([[31.0, 1.0], [nan, 0.0]], [0, 2], ((), ('no', 'yes')))
    """
    X = np.empty(frame.shape)
    found = []
    for j, (_, column) in enumerate(frame.items()):
        declared = _declared_values(column) if values is None else tuple(values[j])
        X[:, j] = _positions(column, declared) if declared else _numbers(column)
        found.append(declared)
    return X, np.array([len(declared) for declared in found], dtype=np.int64), tuple(found)


def to_frame(X: np.ndarray, names: Sequence[str], values: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Rows of any view as a frame, with categorical columns where there are declared values."""
    columns = {
        j: pd.Categorical.from_codes(np.nan_to_num(X[:, j], nan=-1).astype(np.int64), list(declared))
        if len(declared)
        else X[:, j].astype(np.float64)
        for j, declared in enumerate(values)
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(len(X))).set_axis(list(names), axis="columns")


def _find(dataset: Dataset, name: str, key: str) -> Attribute:
    attributes = {attribute.name: attribute for attribute in dataset.attributes}
    if name not in attributes:
        raise InputError(f'{key} is "{name}", but there is no such attribute; {suggest(name, attributes)}')
    return attributes[name]


def _names_of_type(attributes: list[Attribute], *wanted: str) -> list[str]:
    return [attribute.name for attribute in attributes if attribute.type in wanted]


def _class_codes(dataset: Dataset, target: Attribute) -> np.ndarray:
    subject, other = f'the class "{target.name}"', 'name another attribute with class = "…"'
    if target.type in ("numeric", "string"):
        what = "numeric, and regression is not supported" if target.type == "numeric" else "a string attribute"
        raise InputError(
            f"{subject} is {what}; if its values are labels, "
            f'add nominal = ["{target.name}"] to the dataset, or else {other}'
        )
    if target.type != "nominal":
        raise InputError(f"{subject} is a {target.type} attribute, not a nominal one; {other}")
    y = dataset.frame[target.name].cat.codes.to_numpy().astype(np.int32)
    if not len(y):
        raise InputError("there are no rows to learn from")
    if (y < 0).all():
        raise InputError(f"no row has a value for {subject}; {other}")
    if len(target.values) < 2:
        raise InputError(f'{subject} has only the value "{target.values[0]}", so there is nothing to predict; {other}')
    return y


def _weights(dataset: Dataset) -> np.ndarray:
    if dataset.weights is None:
        return np.ones(len(dataset.frame))
    weights = np.array(dataset.weights, dtype=np.float64)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise InputError(f"row {bad[0] + 1} has the weight {weights[bad[0]]:g}; a weight is a finite number, 0 or more")
    if not weights.any():
        raise InputError("every row has the weight 0, so there is nothing to learn from")
    return weights


def _feature_names(attributes: list[Attribute]) -> list[str]:
    if relational := _names_of_type(attributes, "relational"):
        raise InputError(
            f'"{relational[0]}" is a relational attribute, which no learner here can use; '
            f'add drop = ["{relational[0]}"] to the dataset, or turn it into plain attributes first'
        )
    if names := _names_of_type(attributes, "numeric", "nominal", "date"):
        return names
    if attributes:
        raise InputError(
            f"no attribute is left to learn from, as string attributes are left out; if the values of "
            f'"{attributes[0].name}" are labels, add nominal = ["{attributes[0].name}"] to the dataset, '
            "or else turn the text into numbers first"
        )
    raise InputError("no attribute is left to learn from; check the file's columns, and the dataset's drop and group")


def _group_codes(dataset: Dataset, group: str, target: Attribute, y: np.ndarray) -> np.ndarray:
    """Groups numbered in order of appearance, so that folds depend on neither their names nor the column's type."""
    attribute = _find(dataset, group, "group")
    if attribute.name == target.name or attribute.type == "relational":
        what = "the class" if attribute.name == target.name else "a relational attribute"
        raise InputError(f'group is "{group}", which is {what}; name the column that says which rows belong together')
    codes, _ = pd.factorize(dataset.frame[group])
    if len(lacking := np.flatnonzero((codes < 0) & (y >= 0))):
        raise InputError(
            f'the group "{group}" is missing in {len(lacking)} of {len(y)} rows, first in row {lacking[0] + 1}; '
            "fill it in or remove those rows, since a row of an unknown group could leak into any fold"
        )
    return codes.astype(np.int32)


def _shared_group_warnings(given: list[Split], groups: np.ndarray, name: str | None) -> list[str]:
    for split in given:
        if shared := np.count_nonzero(np.intersect1d(groups[split.train], groups[split.test]) >= 0):
            return [
                f'Given split {split.fold} has {shared} of the groups of "{name}" in both its training and its test '
                "rows. The split is kept, so scores may be too high for new groups."
            ]
    return []


def _lone_group_warnings(y: np.ndarray, groups: np.ndarray, classes: tuple[str, ...]) -> list[str]:
    n_groups = pd.Series(groups[y >= 0]).groupby(y[y >= 0]).nunique()
    if not (lone := [classes[code] for code in n_groups.index[n_groups == 1]]):
        return []
    return [
        f"A class found in only one group is never trained on when it is tested. That is so for {quoted_listing(lone)}."
    ]


def _label(value: object) -> str:
    """A value's text. 1.0 is "1", since pandas turns whole numbers into floats where one is missing."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _declared_values(column: pd.Series) -> tuple[str, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(dict.fromkeys(map(_label, column.cat.categories)))
    if types.infer_dtype(column) in ("string", "bytes", "boolean", "mixed", "mixed-integer"):
        return tuple(sorted(set(map(_label, column.dropna().unique()))))
    return ()


def _positions(column: pd.Series, declared: tuple[str, ...]) -> np.ndarray:
    codes, uniques = pd.factorize(column)
    position = {value: float(i) for i, value in enumerate(declared)}
    return np.array([*(position.get(_label(value), np.nan) for value in uniques), np.nan])[codes]


def _numbers(column: pd.Series) -> np.ndarray:
    if types.infer_dtype(column) in ("datetime64", "datetime", "date"):
        column = pd.to_datetime(column, utc=True).dt.tz_localize(None) - np.datetime64(0, "ms")
    if types.is_timedelta64_dtype(column):
        return column.to_numpy() / np.timedelta64(1, "ms")
    if types.is_complex_dtype(column):
        raise InputError(f'"{column.name}" holds complex numbers, which no learner here can use')
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f'"{column.name}" should hold numbers: {error}') from error
