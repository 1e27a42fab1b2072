"""The contract of every learner: ``learner.train(table)`` gives a model, which predicts and describes itself."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, NamedTuple

import numpy as np

from runner.datasets.header import Header
from runner.datasets.table import Table
from runner.digest import seed_from
from runner.errors import InputError, memory_errors_explained
from runner.filters.views import Encoder, Prepared, View, prepare
from runner.learners.explanation import ScoreTerms, explain_odds
from runner.schemes.declaration import Scheme
from runner.study import Predictions, Task

BOTH_TASKS: tuple[Task, ...] = ("classification", "regression")
VALUES_ONLY: frozenset[str] = frozenset()
"""The `Scheme.depends_on` of a learner whose result depends on the values of the predictors and the class alone."""


class Output(NamedTuple):
    """What a model says about some rows."""

    probabilities: np.ndarray | None = None
    """Rows × declared classes."""
    scores: np.ndarray | None = None
    """Decision scores of the same shape, where they rank rows better than the probabilities do."""
    values: np.ndarray | None = None
    """The predictions for a numeric class; or class codes, where they need not be the most probable class."""
    repeated_seconds: float = 0.0
    """CPU time spent on asking an outside estimator a second time, for probabilities. A run does not charge it."""

    @property
    def predicted(self) -> np.ndarray:
        """``values``, or else each row's first class of highest probability."""
        if self.values is not None:
            return self.values
        assert self.probabilities is not None
        return self.probabilities.argmax(axis=1)

    def checked(self) -> "Output":
        """Itself, unless it holds NaN or infinity, which would be scored as the first class."""
        numbers = self.values if self.probabilities is None else self.probabilities
        if numbers is None or not np.isfinite(numbers).all():
            raise InputError("its predictions are not numbers; the data may hold values too large to compute with")
        return self

    def take(self, rows: np.ndarray) -> "Output":
        """What it says about some of its rows."""
        probabilities, scores, values = (None if array is None else array[rows] for array in self[:3])
        return Output(probabilities, scores, values)


@dataclass(frozen=True)
class Graph:
    """A tree or a network to draw."""

    title: str
    nodes: list[str]
    edges: list[tuple[int, int, str]] = field(default_factory=list)
    """From, to and label. Nodes are given by their positions."""
    is_tree: bool = False
    """If so, node 0 is the root."""


class Learner(Scheme):
    """A way to learn from a table. A subclass declares its settings and implements `learn`."""

    family = "learner"
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    is_weak: ClassVar[bool] = False
    """Whether it is too simple to fit most data, which scikit-learn's checks need to know."""
    needs_counts: ClassVar[bool] = False
    """Whether it refuses negative and missing values."""
    gives_scores: ClassVar[bool] = False
    """Whether its models give decision scores, and so its estimator has ``decision_function``."""

    def view(self) -> View:
        """The form in which `learn` and `Model.apply` get the predictors."""
        return "raw"

    def learn(self, table: Table, seed: int) -> "Model":
        """Fit a model to rows that all have a class, and are in this learner's view. Call `train`, not this.

        ``seed`` is for a learner whose settings leave the seed open.
        """
        raise NotImplementedError

    def check(self, table: Table) -> None:
        """Refuse data that it cannot learn from, before any fit. A learner that holds learners asks them too."""
        target = table.header.target.name
        if table.header.task not in self.tasks:
            has, needs = ("numeric", "nominal") if table.header.task == "regression" else ("nominal", "numeric")
            raise InputError(f'{self.title()} needs a {needs} class, and "{target}" is {has}')
        if table.texts and not table.X.shape[1] and not self.can_use("text"):
            name = table.header.columns[table.header.text_positions[0]].name
            raise InputError(
                f"no attribute is left to learn from, as {self.title()} cannot use string attributes; if the values of "
                f'"{name}" are labels, add nominal = ["{name}"] to the dataset; if they are text, put the learner '
                "behind the filter StringToWordVector"
            )
        if not self.can_use("sparse"):
            table.check_dense_size(self.title())

    def prepare(self, table: Table) -> Prepared:
        """The table in this learner's view. It is made once, however many learners ask for it."""
        dense_for = self.title() if table.is_sparse and not self.can_use("sparse") else None
        return prepare(table, self.view(), dense_for)

    def seed_for(self, table: Table) -> int:
        """The seed of a fit, which depends on the data, the split and the settings, and on nothing else."""
        return seed_from(table.identity, self.settings_digest())

    def train(self, table: Table, seed: int = 0) -> "Model":
        """Learn a model. Runs, the ``train`` command, ``fit`` and meta-learners all come this way."""
        if table.header.task not in self.tasks:
            self.check(table)
        prepared = self.prepare(table)
        model = self.learn(prepared.table(), seed)
        model.learner, model.header, model.encoder = self, table.header, prepared.encoder
        return model


@dataclass(frozen=True)
class Training:
    """What a model that was made by ``train`` or ``fit`` remembers of its training rows."""

    n_rows: int
    mean: float | None
    """The weighted mean of a numeric class, with which relative errors compare."""
    dataset: str = ""
    keys: dict[str, Any] = field(default_factory=dict)
    """The dataset's keys ``missing`` and ``dates``, which hold for new rows too."""


class Model:
    """What a learner has learned. A subclass is a dataclass, and implements `apply` and `describe`.

    Its fields are saved as they are, so they hold only arrays, JSON values, lists, tuples, schemes, and other
    dataclasses or named tuples of these. ``learner``, ``header`` and ``encoder`` are set by `Learner.train`.
    """

    learner: Any
    header: Header
    encoder: Encoder
    labels: np.ndarray | None = None
    """The declared classes as a Python caller gave them, where that is not the header's text."""
    training: "Training | None" = None
    by_class: ClassVar[tuple[str, ...]] = ()
    """The fields with an item for each declared class, which an estimator gives in the order of its ``classes_``."""

    def apply(self, X: Any) -> Output:
        """Predict rows that are in the learner's view. Call `output`, not this."""
        raise NotImplementedError

    def describe(self) -> str:
        """What was learned, as text."""
        raise NotImplementedError

    def details(self) -> dict[str, Any]:
        """JSON values to store with a fit, such as the size of a tree."""
        return {}

    def details_without_positions(self) -> dict[str, Any]:
        """`details` without the blankets, for a model whose attributes are not the dataset's."""
        return {key: value for key, value in self.details().items() if key != "blankets"}

    def graphs(self) -> list[Graph]:
        """The trees or networks to draw."""
        return []

    def output(self, rows: Table) -> Output:
        """Predict rows that have the training header. A model that holds models overrides this, and not `apply`."""
        return self.apply(self.in_view(rows))

    def score_terms(self, rows: Table) -> ScoreTerms:
        """The scores of rows that have the training header, attribute by attribute, if the model can give them so."""
        raise InputError(f"a model of {self.learner.title()} cannot explain single rows; one of hybrid_multidn can")

    def in_view(self, rows: Table) -> Any:
        """The predictors of rows that have the training header, in the learner's view."""
        if rows.is_sparse and not self.learner.can_use("sparse"):
            rows = rows.dense(self.learner.title())
        return self.encoder.transform(rows.X)

    @cached_property
    def view_header(self) -> Header:
        """The names and values of the columns that the learner saw: bins, for instance, in place of numbers."""
        return self.encoder.header(self.header)

    @property
    def class_order(self) -> np.ndarray:
        """The declared position of each of `classes_`."""
        labels = self._labels().tolist()
        try:
            return np.array(sorted(range(len(labels)), key=labels.__getitem__), dtype=np.int64)
        except TypeError:  # numbers beside text
            return np.arange(len(labels))

    @property
    def classes_(self) -> np.ndarray:
        """The classes, sorted as scikit-learn requires. Ties and smoothing follow the declared order."""
        return self._labels()[self.class_order]

    @memory_errors_explained()
    def predict(self, X: Any) -> np.ndarray:
        """Each row's class, or its number. A frame's columns are matched by name; an unseen value counts as missing."""
        predicted = self.output(self._rows(X)).predicted
        return self._labels()[predicted] if self.header.classes else predicted

    @memory_errors_explained()
    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × classes, in the order of `classes_`."""
        probabilities = self.output(self._rows(X)).probabilities
        if probabilities is None:
            raise InputError(f"this model of {self.learner.title()} gives no probabilities")
        return probabilities[:, self.class_order]

    def explain(self, X: Any) -> Any:
        """A frame of each row's attributes, with their terms in the log odds of its class against the runner-up."""
        return explain_odds(self.score_terms(self._rows(X)), labels=self._labels())

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, which `runner.load_model` and the commands ``show`` and ``predict`` read."""
        from runner.learners.model_file import save_model

        save_model(self, path)

    def _labels(self) -> np.ndarray:
        return np.array(self.header.classes, dtype=object) if self.labels is None else self.labels

    def _rows(self, X: Any) -> Table:
        from runner.learners.inputs import rows_to_predict

        return rows_to_predict(X, self.header, self.learner.can_use("text"))


@dataclass
class HoldingModel(Model):
    """A model that answers through another one."""

    inner: Model

    def inner_rows(self, rows: Table) -> Table:
        """Rows that have the training header, as the inner model takes them."""
        return rows

    def output(self, rows: Table) -> Output:
        return self.inner.output(self.inner_rows(rows))

    def score_terms(self, rows: Table) -> ScoreTerms:
        passes_answers_on = type(self).output is HoldingModel.output
        return self.inner.score_terms(self.inner_rows(rows)) if passes_answers_on else super().score_terms(rows)

    def describe(self) -> str:
        return self.inner.describe()

    def details(self) -> dict[str, Any]:
        return self.inner.details()

    def graphs(self) -> list[Graph]:
        return self.inner.graphs()


def as_predictions(
    output: Output, training_mean: float | None, test: Table, rows: np.ndarray | None = None
) -> Predictions:
    """A model's output for test rows, beside their true classes. ``rows`` are the rows' numbers."""
    output = output.checked()
    return Predictions(
        rows=rows,
        actual=test.y,
        predicted=output.predicted,
        probabilities=output.probabilities,
        scores=output.scores,
        weights=None if (test.weights == 1).all() else test.weights,
        training_mean=training_mean,
    )
