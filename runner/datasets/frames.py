"""Between pandas' frames and the arrays of a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from runner.errors import InputError


def encode_frame(
    frame: pd.DataFrame, values: Sequence[Sequence[str]] | None = None
) -> tuple[np.ndarray, np.ndarray, tuple[tuple[str, ...], ...]]:
    """A frame as a table's ``X``, with each column's number of values and the values.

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


def encode_texts(column: pd.Series) -> np.ndarray:
    """A column as one of a table's ``texts``."""
    return np.array([None if gap else str(cell) for cell, gap in zip(column, column.isna(), strict=True)], dtype=object)


def label_of(value: object) -> str:
    """A value's text. 1.0 is "1", since pandas turns whole numbers into floats where one is missing."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _declared_values(column: pd.Series) -> tuple[str, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(dict.fromkeys(map(label_of, column.cat.categories)))
    if types.infer_dtype(column) in ("string", "bytes", "boolean", "mixed", "mixed-integer"):
        return tuple(sorted(set(map(label_of, column.dropna().unique()))))
    return ()


def _positions(column: pd.Series, declared: tuple[str, ...]) -> np.ndarray:
    cells = column.array
    codes, uniques = (cells.codes, cells.categories) if isinstance(cells, pd.Categorical) else pd.factorize(column)
    position = {value: float(i) for i, value in enumerate(declared)}
    return np.array([*(position.get(label_of(value), np.nan) for value in uniques), np.nan])[codes]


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
