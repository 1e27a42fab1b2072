"""Calling estimators that are not ours, and checking what they return."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from runner.errors import InputError
from runner.learners.adapters.components import estimator_tags, parameters

_NEVER = -1e300
"""The decision score of a class that the training rows lack."""


@dataclass
class Labels:
    """The values of ``y`` that outside code sees.

    Classes named by whole numbers are those numbers. Others are 0, 1, … in the alphabetical order of the names that
    occur in training: scikit-learn then breaks ties as it would with the names, and libraries that need codes work too.
    XGBoost takes nothing but codes, so a learner that uses it gets those for numbers too.
    A numeric class is passed as it is.
    """

    classes: tuple[str, ...]
    by_name: dict[str, int]
    """The value of each class that occurs in training."""
    are_numbers: bool

    @classmethod
    def of(cls, classes: Sequence[str], y: np.ndarray, packages: Collection[str] = ()) -> Self:
        present = sorted(np.unique(y).tolist(), key=classes.__getitem__) if classes else []
        numbers = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes) and "xgboost" not in packages
        by_name = {classes[code]: int(classes[code]) if numbers else rank for rank, code in enumerate(present)}
        return cls(tuple(classes), by_name, numbers)

    @cached_property
    def _codes(self) -> dict[Any, int]:
        codes: dict[Any, int] = {name: code for code, name in enumerate(self.classes)}
        codes |= {int(name): code for code, name in enumerate(self.classes) if self.are_numbers}
        return codes | {value: codes[name] for name, value in self.by_name.items()}

    def encode(self, y: np.ndarray) -> np.ndarray:
        if not self.classes:
            return y.copy()
        return np.array([self.by_name.get(name, -1) for name in self.classes], dtype=np.int64)[y]

    def decode(self, values: Any, source: str) -> np.ndarray:
        """Class codes from values of ``y``, or from the classes' names."""
        if not self.classes:
            return np.asarray(values, dtype=np.float64).ravel()
        try:
            return np.array([self._codes[value] for value in np.asarray(values).ravel().tolist()], dtype=np.int32)
        except KeyError as error:
            seen = sorted(self.by_name.values())
            raise InputError(f"{source} has the value {error.args[0]!r}, but the classes in y were {seen}") from None


def seed_global_generators(seed: int) -> None:
    """Make code that draws from Python's or NumPy's global generator repeatable."""
    random.seed(seed)
    np.random.seed(seed)


def takes_sparse(estimator: Any) -> bool | None:
    """What an estimator's tags say about sparse rows; None if it has no tags."""
    tags = estimator_tags(estimator)
    return tags and tags.input_tags.sparse


def weight_arguments(estimator: Any, weights: np.ndarray) -> dict[str, np.ndarray]:
    """What to add to a call of ``fit``. Weights are never dropped silently."""
    if (weights == 1).all():
        return {}
    if not _takes_weights(estimator):
        name = type(estimator).__name__
        raise InputError(f"the rows have weights, which {name} cannot use: its fit takes no sample_weight")
    return {"sample_weight": weights.copy()}


def _takes_weights(estimator: Any) -> bool:
    """Whether ``fit`` names ``sample_weight``, or passes its keywords on to estimators that all take it."""
    from sklearn.utils.validation import has_fit_parameter

    if has_fit_parameter(estimator, "sample_weight"):
        return True
    inner = [member[1] for member in getattr(estimator, "estimators", []) if member[1] != "drop"]
    inner += [one for one in [getattr(estimator, "estimator", None)] if one is not None]
    return "**" in parameters(type(estimator).fit) and bool(inner) and all(map(_takes_weights, inner))


def predicted_codes(predicted: Any, n_rows: int, labels: Labels) -> np.ndarray:
    if np.shape(predicted) not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"predict returned shape {np.shape(predicted)} for {n_rows} rows; it should be one value a row"
        )
    return labels.decode(predicted, "the result of predict")


def confidence(
    estimator: Any, X: Any, n_rows: int, seen: np.ndarray, labels: Labels
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Probabilities and decision scores, as far as the estimator has them, with a column per declared class."""
    known = getattr(estimator, "classes_", None)
    columns = labels.decode(seen if known is None else known, "classes_")
    shape = n_rows, len(columns)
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
