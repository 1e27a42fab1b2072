"""A pandas frame as a Dataset."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from runner.datasets.dataset import STRING_MARK, Attribute, Dataset
from runner.datasets.frames import label_of
from runner.datasets.spreadsheet.column_types import is_free_text
from runner.datasets.text import quoted
from runner.errors import InputError


def from_frame(frame: pd.DataFrame, name: str, labels: set[str], dropped: list[str]) -> Dataset:
    """Type the columns as the frame has them, with text as in a CSV file. The index is left out.

    Text in the columns named in ``labels`` is always nominal, and the ``dropped`` columns are not looked at.
    """
    names = [str(column) for column in frame.columns]
    if repeated := [column for column, count in Counter(names).items() if count > 1]:
        raise InputError(f"{name}: two columns of the frame are named {quoted(repeated[0])}")
    if frame.empty:
        raise InputError(f"{name}: the frame is empty")
    dataset = Dataset(name, [], pd.DataFrame(index=pd.RangeIndex(len(frame))))
    strings = frame.attrs.get(STRING_MARK, ())
    typed = []
    for column, (_, values) in zip(names, frame.items(), strict=True):
        values = pd.Series(np.nan, frame.index) if column in dropped else values
        is_string = False if column in labels else (True if column in strings else None)
        typed.append(_typed(column, values.reset_index(drop=True).infer_objects(), is_string, name))
    dataset.set_columns(typed)
    return dataset


def _typed(name: str, column: pd.Series, is_string: bool | None, source: str) -> tuple[Attribute, Any]:
    kind = types.infer_dtype(column)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal", "empty") or column.dtype.kind in "fiu":
        return Attribute(name, "numeric"), column.to_numpy(np.float64, na_value=np.nan, copy=True)
    if kind in ("datetime64", "datetime", "date"):
        return Attribute(name, "date"), pd.to_datetime(column, utc=True).dt.tz_localize(None).astype("datetime64[ms]")
    if kind in ("timedelta64", "timedelta"):
        return Attribute(name, "numeric"), pd.to_timedelta(column) / pd.Timedelta(milliseconds=1)
    if kind not in ("categorical", "string", "boolean") and is_string is not False:
        raise InputError(
            f"{source}: {quoted(name)} is not all numbers, all text or all dates (pandas calls it {kind}); "
            "convert it, or list it under `nominal` or `drop`"
        )
    codes, found = (
        (column.cat.codes, column.cat.categories)
        if kind == "categorical"
        else pd.factorize(column.map(label_of, na_action="ignore"))
    )
    labels = [label_of(value) for value in found]
    cells = np.array([*labels, None], object)[codes]
    if is_string or (is_string is None and kind == "string" and is_free_text(labels, int(column.count()))):
        return Attribute(name, "string"), pd.Series(cells, dtype=object)
    values = tuple(dict.fromkeys(labels))
    return Attribute(name, "nominal", values), pd.Categorical(cells, list(values))
