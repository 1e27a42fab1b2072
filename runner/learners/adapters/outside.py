"""Calling classifiers that are not ours, and checking what they return."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from runner.datasets.to_table import to_frame
from runner.errors import InputError
from runner.experiment.prepared import Fold

_NEVER = -1e300
"""The decision score of a class that the training rows lack."""


class Labels:
    """The values of ``y`` that outside code sees.

    Classes named by whole numbers are those numbers. Others are 0, 1, … in the alphabetical order of the names that
    occur in training: scikit-learn then breaks ties as it would with the names, and libraries that need codes work too.
    XGBoost takes nothing but codes, so a recipe that uses it gets those for numbers too.
    """

    def __init__(self, classes: Sequence[str], y: np.ndarray, packages: Collection[str] = ()) -> None:
        self.classes = classes
        present = sorted(np.unique(y).tolist(), key=classes.__getitem__)
        numbers = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes) and "xgboost" not in packages
        self.by_name = {classes[code]: int(classes[code]) if numbers else rank for rank, code in enumerate(present)}
        self._codes: dict[Any, int] = {name: code for code, name in enumerate(classes)}
        self._codes |= {int(name): code for code, name in enumerate(classes) if numbers}
        self._codes |= {value: self._codes[name] for name, value in self.by_name.items()}

    def encode(self, y: np.ndarray) -> np.ndarray:
        return np.array([self.by_name.get(name, -1) for name in self.classes], dtype=np.int64)[y]

    def decode(self, values: Any, source: str) -> np.ndarray:
        """Class codes from values of ``y``, or from the classes' names."""
        try:
            return np.array([self._codes[value] for value in np.asarray(values).ravel().tolist()], dtype=np.int32)
        except KeyError as error:
            seen = sorted(self.by_name.values())
            raise InputError(f"{source} has the value {error.args[0]!r}, but the classes in y were {seen}") from None


def inputs(fold: Fold, form: Any) -> tuple[Any, Any, float]:
    """Copies of the training and test rows in one of the ``input`` forms, and the CPU time behind them."""
    if form == "frame":
        return to_frame(fold.train, fold.names, fold.values), to_frame(fold.test, fold.names, fold.values), fold.seconds
    view = fold.view(form)
    return view.train.copy(), view.test.copy(), view.seconds


def weight_arguments(estimator: Any, weights: np.ndarray) -> dict[str, np.ndarray]:
    """What to add to a call of ``fit``. Weights are never dropped silently."""
    if (weights == 1).all():
        return {}
    if not has_fit_parameter(estimator, "sample_weight"):
        name = type(estimator).__name__
        raise InputError(f"the rows have weights, which {name} cannot use: its fit takes no sample_weight")
    return {"sample_weight": weights.copy()}


def predicted_codes(predicted: Any, n_rows: int, labels: Labels) -> np.ndarray:
    if np.shape(predicted) not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"predict returned shape {np.shape(predicted)} for {n_rows} rows; it should be one class a row"
        )
    return labels.decode(predicted, "the result of predict")


def confidence(estimator: Any, X: Any, y: np.ndarray, labels: Labels) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Probabilities and decision scores, as far as the estimator has them, with a column per declared class."""
    known = getattr(estimator, "classes_", None)
    columns = labels.decode(np.unique(y) if known is None else known, "classes_")
    shape = X.shape[0], len(columns)
    probabilities = scores = None
    if hasattr(estimator, "predict_proba"):
        given = np.asarray(estimator.predict_proba(X), dtype=np.float64)
        if given.shape != shape:
            raise InputError(f"predict_proba returned shape {given.shape}, not {shape}: rows × classes in training")
        if not ((given >= -1e-9).all() and np.allclose(given.sum(axis=1), 1, rtol=0, atol=1e-3)):
            raise InputError(
                "predict_proba returned a row that is not probabilities: NaN, negative, or a sum other than 1"
            )
        probabilities = np.zeros((shape[0], len(labels.classes)))
        probabilities[:, columns] = given.clip(0, 1)
    # With more than two classes, raw scores such as logits are not comparable from row to row, as probabilities are.
    if hasattr(estimator, "decision_function") and (probabilities is None or len(columns) == 2):
        given = np.asarray(estimator.decision_function(X), dtype=np.float64)
        if len(columns) == 2 and given.shape in ((shape[0],), (shape[0], 1)):
            given = np.column_stack([-given, given])
        by_pairs = len(columns) > 2 and getattr(estimator, "decision_function_shape", "") == "ovo"
        if given.shape == shape and not by_pairs:
            scores = np.full((shape[0], len(labels.classes)), _NEVER)
            scores[:, columns] = given
    return probabilities, scores
