"""Outside transformers and samplers before a learner. They learn from training rows; samplers never see test rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from runner.datasets.table import MOST_DENSE_CELLS, Table
from runner.errors import InputError
from runner.filters.views import View
from runner.learners.adapters.calls import Labels, seed_global_generators, takes_sparse, weight_arguments
from runner.learners.adapters.components import Component, Reference, importable
from runner.learners.base import BOTH_TASKS, Learner
from runner.words import listing

Input = Literal["numeric", "scaled", "binned", "frame"]


@dataclass
class StepRows:
    """Training rows as the last step left them, with ``y`` as outside code sees it."""

    X: Any
    y: np.ndarray
    weights: np.ndarray
    rows: np.ndarray | None
    """Their positions in the training table, as long as steps have only picked rows and columns."""
    columns: np.ndarray | None
    """Their positions in the first step's input, as long as no step has made new ones."""


@dataclass
class FittedSteps:
    transformers: list[Any]
    labels: Labels
    lines: list[str]
    """What each step did, for `Model.describe`."""

    def transform(self, learner: "WithSteps", rows: Table) -> Any:
        """Pass rows, which are in the learner's view, through the transformers."""
        X = learner.first_input(rows)
        for step in self.transformers:
            X = step.transform(as_needed_by(step, X))
            if np.shape(X)[0] != len(rows):
                raise _changed_rows(step)
        return X


@dataclass
class _TextStep:
    """A vectoriser of the text columns, whose output is put after the other attributes."""

    vectoriser: Any

    def fit_transform(self, rows: Table, y: np.ndarray) -> Any:
        return self._beside(rows, self.vectoriser.fit_transform(documents(rows), y))

    def transform(self, rows: Table) -> Any:
        return self._beside(rows, self.vectoriser.transform(documents(rows)))

    @staticmethod
    def _beside(rows: Table, words: Any) -> Any:
        from scipy import sparse

        return sparse.hstack([sparse.csr_matrix(rows.X), words], format="csr") if rows.X.shape[1] else words


class WithSteps(Learner):
    """A learner that runs outside code, and hands it the data in the form ``input``."""

    tasks = BOTH_TASKS

    input: Input = "numeric"
    steps: list[Component] = []

    def components(self) -> list[Component]:
        """The outside estimators, in the order in which data passes them."""
        return self.steps

    def references(self) -> list[Reference]:
        return [reference for component in self.components() for reference in component.references()]

    @property
    def depends_on(self) -> frozenset[str]:  # type: ignore[override]
        needs = {"names": self.input == "frame", "layout": self.can_use("text")}
        return frozenset(need for need, applies in needs.items() if applies)

    def can_use(self, what: str) -> bool:
        first = self.components()[0]
        if what == "text":
            return first.reads_text
        return what != "sparse" or (self.input in ("numeric", "scaled") and first.takes_sparse)

    def check(self, table: Table) -> None:
        super().check(table)
        if late := [component.reference.name for component in self.components()[1:] if component.reads_text]:
            raise InputError(f"{late[0]} reads text, so it must be the first step")
        if self.can_use("text") and not table.texts:
            raise InputError(
                f"{self.components()[0].reference.name} reads text, and there is no string attribute; "
                'name the column in the dataset: string = ["…"]'
            )

    def view(self) -> View:
        return "raw" if self.input == "frame" else self.input

    def step_settings(self) -> dict[str, Any]:
        return {"input": self.input} | ({"steps": [step.describe() for step in self.steps]} if self.steps else {})

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        yield from (("outside", reference.version) for reference in self.references())

    def libraries(self) -> dict[str, str]:
        installed = (ref for ref in self.references() if not ref.bundle and ref.package not in ("sklearn", "runner"))
        return {reference.package: reference.version for reference in installed}

    def import_code(self) -> None:
        with importable(self.references()):
            for reference in self.references():
                reference.load()

    def after_steps(self, description: str) -> str:
        """A description, followed by the steps."""
        return f"{description}, after {listing(step.in_words() for step in self.steps)}" if self.steps else description

    def first_input(self, rows: Table) -> Any:
        """A copy of rows for the first outside estimator. One that reads text gets the table, or texts in its frame."""
        if self.input != "frame":
            return rows if self.can_use("text") else rows.X.copy()
        from runner.datasets.frames import to_frame

        header = rows.header
        frame = to_frame(rows.X, header.names, header.values)
        for position, text in zip(header.text_positions, rows.texts, strict=True) if self.can_use("text") else ():
            frame[header.columns[position].name] = [cell or "" for cell in text]
        return frame

    def fit_steps(self, table: Table, seed: int) -> tuple[FittedSteps, StepRows]:
        """Fit the steps on a table in this learner's view. Call it while the references are `importable`."""
        seed_global_generators(seed)
        labels = Labels.of(table.header.classes, table.y, {reference.package for reference in self.references()})
        columns = None if self.can_use("text") else np.arange(table.X.shape[1])
        data = StepRows(self.first_input(table), labels.encode(table.y), table.weights, np.arange(len(table)), columns)
        fitted = FittedSteps([], labels, [])
        for component in self.steps:
            step = component.build(seed, labels.by_name)
            if hasattr(step, "fit_resample"):
                _resample(step, data)
            else:
                fitted.transformers.append(step := _TextStep(step) if isinstance(data.X, Table) else step)
                _transform(step, data)
            n_rows, n_columns = np.shape(data.X)[0], np.shape(data.X)[-1]
            fitted.lines.append(f"{component.in_words()} gives {n_rows:,} rows of {n_columns:,} columns.")
        return fitted, data


def code_of(learner: Learner) -> list[Reference]:
    """All the outside classes and functions in a learner."""
    return [reference for part in learner.walk() if isinstance(part, WithSteps) for reference in part.references()]


def documents(rows: Table) -> list[str]:
    """Each row's text. Several text columns are joined."""
    return ["\n".join(filter(None, cells)) for cells in zip(*rows.texts, strict=True)]


def as_needed_by(estimator: Any, X: Any) -> Any:
    """Sparse rows in the form that scikit-learn's estimators take, or dense for one that says it takes none."""
    if not hasattr(X, "tocsr"):
        return X
    from scipy.sparse import csr_matrix

    if takes_sparse(estimator) is not False:
        X = X.tocsr()
        return csr_matrix((X.data, X.indices, X.indptr), X.shape)  # with 32-bit indices, if they are enough
    if X.shape[0] * X.shape[1] > MOST_DENSE_CELLS:
        raise InputError(
            f"{type(estimator).__name__} needs dense data, and {X.shape[0]:,} rows × {X.shape[1]:,} columns would take "
            f"{X.shape[0] * X.shape[1] * 8 / 1e9:,.1f} GB; select columns first"
        )
    return X.toarray()


def _changed_rows(step: Any) -> InputError:
    return InputError(f"{type(step).__name__} changed the number of rows, which only a step with fit_resample may do")


def _transform(step: Any, data: StepRows) -> None:
    weights = {} if isinstance(step, _TextStep) else weight_arguments(step, data.weights)
    X = as_needed_by(step, data.X)
    if hasattr(step, "fit_transform"):
        data.X = step.fit_transform(X, data.y.copy(), **weights)
    else:
        step.fit(X, data.y.copy(), **weights)
        data.X = step.transform(X)
    if np.shape(data.X)[0] != len(data.y):
        raise _changed_rows(step)
    if data.columns is not None and hasattr(step, "get_support"):
        data.columns = data.columns[step.get_support()]
    else:
        data.rows = data.columns = None


def _resample(step: Any, data: StepRows) -> None:
    data.X, y = step.fit_resample(as_needed_by(step, data.X), data.y.copy())
    data.y = np.asarray(y)
    # With shrinkage, RandomOverSampler says which rows it drew but then moves them.
    picked = None if getattr(step, "shrinkage", None) else getattr(step, "sample_indices_", None)
    if picked is not None and len(picked) == len(data.y):
        data.weights, data.rows = data.weights[picked], None if data.rows is None else data.rows[picked]
    elif (data.weights == 1).all():
        data.weights, data.rows = np.ones(len(data.y)), None
    else:
        raise InputError(f"the rows have weights, which {type(step).__name__} cannot give to the rows that it makes")
