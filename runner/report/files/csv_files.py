"""The report's CSV files, written so that a spreadsheet never takes a name for a formula."""

import csv
import re
from functools import partial

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def escape(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run.

    Text that already looks escaped gets one too, so that removing one always gives back the original.

    >>> escape("=1+1"), escape("-1.5"), escape("a=b")
    ("'=1+1", '-1.5', 'a=b')
    """
    if isinstance(value, str) and _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _for_csv(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        known = column.dropna().to_numpy()
        return column.astype("Int64") if ((np.abs(known) < 2**53) & (known == np.round(known))).all() else column
    if pd.api.types.is_numeric_dtype(column):
        return column
    changed = {value: escaped for value in column.dropna().unique() if (escaped := escape(value)) is not value}
    return column.astype(object).map(lambda value: changed.get(value, value)) if changed else column


def to_csv(frame: pd.DataFrame) -> str:
    """Write a frame without its index: numbers in full, counts without a decimal point, NaN as an empty cell."""
    safe = pd.DataFrame({number: _for_csv(column) for number, (_, column) in enumerate(frame.items())})
    write = partial(safe.to_csv, index=False, header=[escape(name) for name in frame.columns], lineterminator="\n")
    text = write()
    return write(quoting=csv.QUOTE_ALL) if "\r" in text else text  # or a carriage return would start a new row
