"""Dense or sparse rows in one form, so that one compiled kernel serves both."""

from typing import Any, NamedTuple

import numpy as np

from runner.kernels import inner


class Cells(NamedTuple):
    """Row i is ``values[starts[i]:starts[i + 1]]``, in the order of the columns."""

    starts: np.ndarray
    columns: np.ndarray
    """Each value's column. Empty for dense rows, which have a value in every column."""
    values: np.ndarray


def cells_of(X: Any) -> Cells:
    """The cells of an array, or the stored ones of a ``csr_array``. They are copied only to give them these types."""
    if isinstance(X, np.ndarray):
        parts = np.arange(len(X) + 1) * X.shape[1], np.empty(0, np.int32), X.ravel()
    else:
        X = X if X.has_sorted_indices else X.sorted_indices()
        parts = X.indptr, X.indices, X.data
    return Cells(
        starts=np.require(parts[0], np.int64, ["C", "W"]),
        columns=np.require(parts[1], np.int32, ["C", "W"]),
        values=np.require(parts[2], np.float64, ["C", "W"]),
    )


@inner
def column_at(cells: Cells, row: int, at: int) -> int:
    """The column of ``cells.values[at]``, which is in this row."""
    return cells.columns[at] if len(cells.columns) else at - cells.starts[row]
