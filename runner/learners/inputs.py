"""What Python callers hand to ``fit`` and ``predict``, as tables."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy import sparse

from runner.datasets.dataset import STRING_MARK
from runner.datasets.frames import encode_frame, encode_texts, label_of
from runner.datasets.header import Attribute, Header, predictor
from runner.datasets.new_rows import read_like
from runner.datasets.table import Table
from runner.datasets.to_table import rows_under
from runner.errors import InputError
from runner.study import Task
from runner.words import count, unused_name


def as_rows(X: Any) -> Any:
    """Any table as a frame or a sparse array. Empty, complex and one-dimensional input is refused."""
    if not (isinstance(X, pd.DataFrame) and X.size):
        from sklearn.utils import check_array

        # A list may mix numbers and text, which NumPy would turn into text throughout.
        dtype = object if isinstance(X, list | tuple) else None
        X = check_array(X, accept_sparse="csr", dtype=dtype, ensure_all_finite=False, input_name="X")
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
        return X
    frame = X.copy(deep=False) if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    for j in np.flatnonzero(frame.dtypes == np.dtype(object)):
        if infer_dtype(column := frame.iloc[:, j]).startswith("mixed"):
            frame.isetitem(j, column.map(lambda cell: cell if isinstance(cell, Hashable) else str(cell)))
    return frame


def training_table(X: Any, y: Any, sample_weight: Any, task: Task) -> tuple[Table, np.ndarray | None]:
    """The rows of `as_rows` that have a class and a weight; and the classes as the caller gave them."""
    from sklearn.utils import check_consistent_length

    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    labels, codes = _encode_classes(y) if task == "classification" else (None, _encode_numbers(y))
    check_consistent_length(X, codes)
    target = predictor(
        unused_name(str(getattr(y, "name", None) or "class"), _names(X)),
        () if labels is None else map(label_of, labels.tolist()),
    )
    names = _names(X) or _default_names(X.shape[1])
    if sparse.issparse(X):
        columns = list(map(predictor, names))
    else:
        strings, values = X.attrs.get(STRING_MARK, ()), encode_frame(X)[2]
        columns = [
            Attribute(n, "string") if n in strings else predictor(n, v) for n, v in zip(names, values, strict=True)
        ]
    rows = rows_by_position(X, Header((*columns, target), len(columns), sparse=sparse.issparse(X)))
    weights = _encode_weights(sample_weight, len(codes))
    table = Table(rows.header, rows.X, codes, weights, rows.texts, weights_are_counts=True)
    used = table.labelled & (weights > 0) & (task == table.header.task)
    if not used.any():
        raise InputError("there is nothing to learn from: every row has no class or a weight of zero")
    return table if used.all() else table.take(np.flatnonzero(used)), labels


def rows_by_position(X: Any, header: Header) -> Table:
    """Rows of `as_rows` that have the header's columns, without the class, in the header's order."""
    if sparse.issparse(X):
        if header.text_positions:
            raise InputError("the model was trained with text columns, so it needs a frame")
        return Table.unlabelled(header, X).as_declared()
    is_text = np.array([c.type == "string" for j, c in enumerate(header.columns) if j != header.class_index])
    numbers = encode_frame(X.iloc[:, ~is_text], header.values)[0]
    texts = tuple(encode_texts(X.iloc[:, j]) for j in np.flatnonzero(is_text))
    return Table.unlabelled(header, numbers, texts).as_declared()


def rows_to_predict(X: Any, header: Header, needs_text: bool = True) -> Table:
    """Rows for a model. A frame's columns are matched by name, and unseen values give a warning."""
    X, names = as_rows(X), [column.name for j, column in enumerate(header.columns) if j != header.class_index]
    if (given := _names(X)) and (names != _default_names(len(names)) or set(names) <= set(given)):
        dataset = read_like(X, header, needs_text)
        for note in dataset.notes:
            warnings.warn(note, stacklevel=4)
        return rows_under(header, dataset, dataset.names).without_classes()
    if X.shape[1] != len(names):
        raise InputError(f"the model needs {count(len(names), 'column')}, and the rows have {X.shape[1]}")
    return rows_by_position(X, header)


def _names(X: Any) -> list[str]:
    columns = list(getattr(X, "columns", ()))
    return columns if all(isinstance(name, str) for name in columns) else []


def _default_names(n_columns: int) -> list[str]:
    return [f"x{j}" for j in range(n_columns)]


def _encode_numbers(y: Any) -> np.ndarray:
    from sklearn.utils import assert_all_finite, column_or_1d

    numbers = np.array(column_or_1d(y, warn=True), dtype=np.float64)
    assert_all_finite(numbers, allow_nan=isinstance(y, pd.Series), input_name="y")
    return numbers


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's int32 code: -1 without a class. A categorical keeps its declared classes."""
    from sklearn.utils import assert_all_finite, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets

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


def _encode_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """One finite weight, zero or more, per row."""
    from sklearn.utils import check_array

    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, dtype=np.float64, ensure_2d=False, copy=True, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}; it needs one number for each of {n_rows} rows")
    if (weights < 0).any():
        raise InputError("sample_weight has a negative number")
    return weights
