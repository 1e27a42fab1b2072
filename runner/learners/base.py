"""What all our classifiers share: an array core for the runner, and scikit-learn's interface around it."""

import traceback
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self, get_args

import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from runner.datasets.table import View
from runner.datasets.to_table import encode_frame
from runner.errors import InputError, suggest
from runner.filters.views import fit_encoder
from runner.learners.inputs import as_frame, encode_classes, encode_weights
from runner.schemes.registry import KINDS


class Output(NamedTuple):
    """Rows × classes. The prediction is the first class of highest probability."""

    probabilities: np.ndarray
    scores: np.ndarray | None = None
    """Decision scores, where they rank rows better than the probabilities do."""


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A subclass names the view of the data that it needs, and fits and predicts on those arrays."""

    version: ClassVar[int] = 1
    """Part of every stored result's key. Raise it when a change alters any output."""

    @property
    @abstractmethod
    def view(self) -> View:
        """The form in which the array core takes its data."""

    @abstractmethod
    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        """Learn from C-ordered ``X``, int64 ``cards``, int32 ``y`` and float64 ``weights``, changing none of them."""

    @abstractmethod
    def predict_arrays(self, X: np.ndarray) -> Output:
        """Classify rows that are in the same view."""

    def details(self) -> dict[str, Any]:
        """JSON values to store with a fit. ``calls`` and ``complexity`` become columns of results.csv."""
        return {}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame, array or list of rows, binning and imputing as the learner needs.

        Categorical, text and boolean columns are nominal; numbers and dates are numeric; NaN and None are missing.
        A categorical ``y`` gives ``classes_`` its declared classes in declared order; any other gives them sorted.
        Rows without a class, or of weight 0, are left out. A row of weight k is binned as k rows; an experiment bins by
        Weka's rule, which can place a cut differently on weighted data.
        """
        self._check_settings()
        frame = as_frame(X)
        validate_data(self, frame, y, skip_check_array=True)
        classes, codes = encode_classes(y)
        check_consistent_length(frame, codes)
        weights = encode_weights(sample_weight, len(codes))
        used = (codes >= 0) & (weights > 0)
        if not used.any():
            raise InputError("there is nothing to learn from: every row has no class or a weight of zero")
        raw, cards, self._values = encode_frame(frame)
        if not used.all():
            raw, codes, weights = raw[used], codes[used], weights[used]
        self._encoder = fit_encoder(self.view, raw, cards, codes, len(classes), weights, as_repeats=True)
        self.fit_arrays(self._encoder.transform(raw), self._encoder.cards, codes, len(classes), weights)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class, the first of ``classes_`` on a tie. Unseen values count as missing."""
        best = self._output(X).probabilities.argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × classes, in the order of ``classes_``."""
        probabilities = self._output(X).probabilities
        self._warn_if_scored_out_of_order()
        return probabilities

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _output(self, X: Any) -> Output:
        """What the array core says about a user's rows."""
        check_is_fitted(self)
        frame = as_frame(X)
        validate_data(self, frame, reset=False, skip_check_array=True)
        raw, _, _ = encode_frame(frame, self._values)
        return self.predict_arrays(self._encoder.transform(raw))

    def _check_settings(self) -> None:
        """Hold the constructor's arguments to the rules of an experiment file."""
        ancestors = {(cls.__module__, cls.__name__) for cls in type(self).__mro__}
        for kind in KINDS.values():
            if (f"runner.learners.{kind.module}", kind.class_name) not in ancestors:
                continue
            fields = kind.settings.model_fields
            given = {name: getattr(self, name) for name in fields}
            try:
                valid = kind.settings(**{k: v.item() if isinstance(v, np.generic) else v for k, v in given.items()})
            except ValidationError as error:
                fault = error.errors()[0]
                name = str(fault["loc"][0])
                advice = fault["msg"][0].lower() + fault["msg"][1:]
                if fault["type"] == "literal_error":
                    advice = suggest(given[name], get_args(fields[name].annotation))
                raise InputError(f"{type(self).__name__}: {name} is {given[name]!r}; {advice}") from None
            for name, value in given.items():  # A file may use any letter case, but here values are used as given.
                if isinstance(value, str) and value != (right := getattr(valid, name)):
                    raise InputError(f"{type(self).__name__}: {name} is {value!r}; {suggest(value, [right])}")

    def _warn_if_scored_out_of_order(self) -> None:
        """scikit-learn's scorers ignore ``classes_`` and take the columns as sorted, so an AUC a becomes 1 - a."""
        labels = self.classes_.tolist()
        if len({type(label) for label in labels}) == 1 and labels == sorted(labels):
            return
        callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
        if any(module.startswith("sklearn.metrics") for module in callers):
            warnings.warn(
                f"{type(self).__name__}.classes_ is in the declared order of a categorical y, but scikit-learn's "
                "scorers take probabilities to be in sorted order, so this score may be wrong. "
                "Pass numpy.asarray(y), or y.cat.codes, instead of y.",
                stacklevel=3,
            )
