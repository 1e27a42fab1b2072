"""scikit-learn's interface to our learners. Each estimator class is made from its learner's declaration."""

import inspect
from functools import cache
from os import PathLike
from typing import Any, ClassVar, Self, get_args

import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from runner.datasets.header import Header, predictor
from runner.datasets.table import Table
from runner.errors import InputError, memory_errors_explained, suggest
from runner.filters.views import Encoder, View
from runner.learners.adapters.components import Component, Reference
from runner.learners.adapters.outside import Outside
from runner.learners.base import Learner, Model, Output, Training
from runner.learners.inputs import as_rows, rows_by_position, training_table
from runner.schemes.declaration import Scheme
from runner.schemes.lines import read_line
from runner.schemes.registry import KINDS, scheme_class
from runner.study import Task


class Estimator(BaseEstimator):
    """After ``fit``, ``model_`` is the model, and each of its fields is an attribute: ``tree_`` is ``model_.tree``."""

    declared: ClassVar[type[Learner]]
    task: ClassVar[Task]
    model_: Model

    def learner(self) -> Learner:
        """The learner that the constructor's arguments describe. They are held to the rules of an experiment file."""
        given = {name: getattr(self, name) for name in self.declared.model_fields}
        learner: Learner = _build(self.declared, given, type(self).__name__)
        return learner

    @memory_errors_explained()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame, array, sparse matrix or list of rows, binning and imputing as the learner needs.

        Categorical, text and boolean columns are nominal; numbers and dates are numeric; NaN and None are missing.
        Rows without a class, or of weight 0, are left out. A row of weight k is binned as k rows; an experiment bins by
        Weka's rule, which can place a cut differently on weighted data.
        """
        learner, rows = self.learner(), as_rows(X)
        validate_data(self, rows, y, skip_check_array=True)
        table, labels = training_table(rows, y, sample_weight, self.task)
        learner.check(table)
        self.model_ = learner.train(table)
        self.model_.labels, self.model_.training = labels, Training(len(table), table.class_mean)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's number, or its most probable class: on a tie, the first declared. Unseen values are missing."""
        predicted = self._output(X).predicted
        return predicted if self.model_.labels is None else self.model_.labels[predicted]

    def describe(self) -> str:
        """What was learned, as the command ``show`` prints it."""
        check_is_fitted(self)
        return self.model_.describe()

    def explain(self, X: Any) -> Any:
        """Each attribute's part in each row's prediction, as `Model.explain` gives it."""
        check_is_fitted(self)
        return self.model_.explain(X)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, for `runner.load_model` and the commands ``show`` and ``predict``."""
        check_is_fitted(self)
        self.model_.save(path)

    def details(self) -> dict[str, Any]:
        """What a run stores of this model, such as the size of a tree."""
        return self.model_.details()

    @property
    def view(self) -> View:
        """The form in which `fit_arrays` and `predict_arrays` take their rows."""
        return self.learner().view()

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        """Learn from rows that are in `view` already, with class codes. ``cards`` counts each column's values."""
        columns = (predictor(f"x{j}", map(str, range(card))) for j, card in enumerate(cards))
        header = Header.of(columns, predictor("class", map(str, range(n_classes))))
        self.model_ = model = self.learner().learn(Table(header, X, y, weights), 0)
        model.learner, model.header, model.encoder = self.learner(), header, Encoder(header.cards)
        model.labels = np.arange(n_classes) if n_classes else None

    def predict_arrays(self, X: np.ndarray) -> Output:
        """Predict rows that are in `view` already. The columns follow the declared classes."""
        return self.model_.apply(X)

    def __getattr__(self, name: str) -> Any:
        model, field = vars(self).get("model_"), name.removesuffix("_")
        if model is None or name.startswith("_") or field == name or not hasattr(model, field):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        value = getattr(model, field)
        if field not in model.by_class or not model.header.classes:
            return value
        return value[model.class_order] if isinstance(value, np.ndarray) else [value[at] for at in model.class_order]

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = True
        tags.input_tags.positive_only = self.declared.needs_counts
        tags.input_tags.allow_nan = not self.declared.needs_counts
        return tags

    @memory_errors_explained()
    def _output(self, X: Any) -> Output:
        check_is_fitted(self)
        rows = as_rows(X)
        validate_data(self, rows, reset=False, skip_check_array=True)
        return self.model_.output(rows_by_position(rows, self.model_.header))


class Classifier(ClassifierMixin, Estimator):
    task = "classification"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.declared.is_weak
        return tags

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as scikit-learn requires. A categorical ``y`` gives all its declared classes."""
        return self.model_.classes_

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × classes, in the order of ``classes_``."""
        probabilities = self._output(X).probabilities
        assert probabilities is not None
        return probabilities[:, self.model_.class_order]

    @available_if(lambda self: self.declared.gives_scores)
    def decision_function(self, X: Any) -> np.ndarray:
        """Rows × classes of scores or, for two classes, one score that is positive for the second of ``classes_``."""
        scores = self._output(X).scores
        assert scores is not None
        scores = scores[:, self.model_.class_order]
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores


class Regressor(RegressorMixin, Estimator):
    task = "regression"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.declared.is_weak
        return tags


@cache
def estimator_class(kind: str, regressor: bool = False) -> type[Estimator]:
    """A kind's estimator. It is a classifier, unless a regressor is asked for or the kind is nothing else."""
    declared = scheme_class(kind)
    if regressor and declared.tasks != ("classification", "regression"):
        raise AttributeError(f"{declared.__name__} is for {declared.tasks[0]} alone")
    # scikit-learn wants plain defaults, so None stands for a default that is a scheme or a list.
    defaults = {
        name: None if isinstance(f.default, Scheme | list) else f.default for name, f in declared.model_fields.items()
    }
    keyword = inspect.Parameter.POSITIONAL_OR_KEYWORD
    arguments = [inspect.Parameter(name, keyword, default=default) for name, default in defaults.items()]
    signature = inspect.Signature([inspect.Parameter("self", keyword), *arguments])

    def __init__(self: Estimator, *args: Any, **kwargs: Any) -> None:
        given = signature.bind(self, *args, **kwargs).arguments
        for name, default in defaults.items():
            setattr(self, name, given.get(name, default))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    settings = "".join(f"\n- ``{name}``: {field.description}" for name, field in declared.model_fields.items())
    members = {"__init__": __init__, "__module__": "runner", "__doc__": f"{inspect.getdoc(declared)}\n{settings}"}
    members |= {"declared": declared, "version": declared.version}
    base = Regressor if regressor or "classification" not in declared.tasks else Classifier
    return type(declared.__name__ + ("Regressor" if regressor else ""), (base,), members)


def _build(declared: type[Scheme], given: dict[str, Any], owner: str) -> Any:
    values = {}
    for name, value in given.items():
        if name not in declared.model_fields:
            raise InputError(f"{owner} has no setting {name}; {suggest(name, declared.model_fields)}")
        base = declared.nested_family(name)
        if value is None and isinstance(declared.model_fields[name].default, Scheme | list):
            continue
        if base and value is not None:
            values[name] = (
                [_nested(v, base) for v in value] if isinstance(value, list | tuple) else _nested(value, base)
            )
        else:
            values[name] = np.asarray(value).tolist() if isinstance(value, np.generic | np.ndarray | tuple) else value
    try:
        scheme = declared(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        advice = fault["msg"].removeprefix("Value error, ")
        if not fault["loc"]:
            raise InputError(f"{owner}: {advice}") from None
        name, advice = str(fault["loc"][0]), advice[0].lower() + advice[1:]
        if fault["type"] == "literal_error":
            advice = suggest(given[name], get_args(declared.model_fields[name].annotation))
        raise InputError(f"{owner}: {name} is {given[name]!r}; {advice}") from None
    return scheme


def _nested(value: Any, base: type[Scheme]) -> Any:
    """A scheme from an estimator, a kind, a Weka line, or a dictionary as in an experiment file."""
    kinds = KINDS.get(base.family, {})
    if isinstance(value, Estimator):
        return value.learner()
    if isinstance(value, str):
        return scheme_class(value, base.family)() if value in kinds else read_line(value, base)
    if isinstance(value, dict):
        if (kind := value.get("kind", "")) not in kinds:
            raise InputError(f"kind is {kind!r}; {suggest(kind, kinds)}")
        return _build(scheme_class(kind, base.family), {k: v for k, v in value.items() if k != "kind"}, kind)
    if base is Learner and hasattr(value, "get_params"):
        reference = Reference(type(value).__module__, type(value).__qualname__)
        return Outside(estimator=Component(reference, value.get_params(deep=False)))
    return value
