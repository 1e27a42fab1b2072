"""What users hand to ``fit`` and ``predict``, as the arrays of a `Problem`."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from runner.errors import InputError


def as_frame(X: Any) -> pd.DataFrame:
    """Any table as a frame, refusing what scikit-learn refuses: sparse, empty, complex or one-dimensional input."""
    if not (isinstance(X, pd.DataFrame) and X.size):
        # A list may mix numbers and text, which NumPy would turn into text throughout.
        dtype = object if isinstance(X, list | tuple) else None
        X = pd.DataFrame(check_array(X, dtype=dtype, ensure_all_finite=False, input_name="X"))
    frame = X.copy(deep=False)
    for j in np.flatnonzero(frame.dtypes == np.dtype(object)):
        if infer_dtype(column := frame.iloc[:, j]).startswith("mixed"):
            frame.isetitem(j, column.map(lambda cell: cell if isinstance(cell, Hashable) else str(cell)))
    return frame


def encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's int32 code: -1 without a class. A categorical keeps its declared classes."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        declared = pd.Categorical(y)
        return np.array(declared.categories), declared.codes.astype(np.int32)
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        y = np.array(y, object)  # NumPy would make a class of the text "nan".
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
    known = ~pd.isna(labels)
    check_classification_targets(labels[known])
    codes = np.full(len(labels), -1, np.int32)
    classes, codes[known] = np.unique(labels[known], return_inverse=True)
    return classes, codes


def encode_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """One finite weight, zero or more, per row."""
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, dtype=np.float64, ensure_2d=False, copy=True, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}; it needs one number for each of {n_rows} rows")
    if (weights < 0).any():
        raise InputError("sample_weight has a negative number")
    return weights
