"""Any estimator with scikit-learn's interface, as a learner."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.cores import cpu_seconds
from runner.datasets.table import Table
from runner.errors import InputError
from runner.learners.adapters import calls
from runner.learners.adapters.components import Component, importable
from runner.learners.adapters.steps import FittedSteps, WithSteps, as_needed_by, documents
from runner.learners.base import Learner, Model, Output
from runner.learners.rules.zero_r import ZeroR


@dataclass
class OutsideModel(Model):
    steps: FittedSteps
    estimator: Any
    seen: np.ndarray
    """The values of ``y`` that it was fitted on."""

    def output(self, rows: Table) -> Output:
        labels = self.steps.labels
        with importable(self.learner.references(), rewind=False):
            X = _for(self.estimator, self.steps.transform(self.learner, replace(rows, X=self.in_view(rows))))
            predicted = calls.predicted_codes(self.estimator.predict(X.copy()), len(rows), labels)
            if not labels.classes:
                return Output(values=predicted)
            start = cpu_seconds()
            probabilities, scores = calls.confidence(self.estimator, X, len(rows), self.seen, labels)
        return Output(probabilities, scores, predicted, cpu_seconds() - start)

    def describe(self) -> str:
        lines = [*self.steps.lines, self.learner.estimator.in_words()]
        selectors = [step for step in self.steps.transformers if hasattr(step, "get_support")]
        if selectors and len(selectors) == len(self.steps.transformers):
            names = np.array(self.view_header.names)
            for step in selectors:
                names = names[step.get_support()]
            lines.append(f"It sees: {', '.join(names)}.")
        return "\n".join(lines)


class Outside(WithSteps):
    """An estimator that is named by text, after any steps."""

    kind = "sklearn"

    estimator: Component

    def components(self) -> list[Component]:
        return [*self.steps, self.estimator]

    def check(self, table: Table) -> None:
        super().check(table)
        name, target = self.estimator.reference.name, table.header.target.name
        if self.estimator.role == "regressor" and table.n_classes:
            raise InputError(f'{name} is a regressor, and a classifier is needed, as "{target}" is nominal')
        if self.estimator.role == "classifier" and not table.n_classes:
            raise InputError(f'{name} is a classifier, and a regressor is needed, as "{target}" is numeric')
        if self.estimator.reads_text and self.input != "frame" and table.X.shape[1]:
            raise InputError(
                f"{name} would get the text alone, and not the other attributes; make the vectoriser a step, "
                'or set input = "frame", or drop the others'
            )

    def settings(self, changed_only: bool = False) -> dict[str, Any]:
        return self.estimator.describe() | self.step_settings()

    def for_warm_up(self) -> Learner:
        self.import_code()
        return ViewOnly(input=self.input)

    def title(self) -> str:
        name = self.estimator.reference.name
        inside = [reference.name for reference in self.estimator.references()][1:]
        name = f"{name} ({', '.join(inside)})" if inside else name
        return f"{name} after {', '.join(step.reference.name for step in self.steps)}" if self.steps else name

    def description(self) -> str:
        return self.after_steps(self.estimator.in_words())

    def learn(self, table: Table, seed: int) -> OutsideModel:
        with importable(self.references()):
            steps, rows = self.fit_steps(table, seed)
            estimator = self.estimator.build(seed, steps.labels.by_name)
            estimator.fit(_for(estimator, rows.X), rows.y.copy(), **calls.weight_arguments(estimator, rows.weights))
        return OutsideModel(steps, estimator, np.unique(rows.y) if table.n_classes else np.empty(0))


class ViewOnly(ZeroR):
    """Stands in for outside code in a warm-up, where only the making of its view needs compiling."""

    input: str

    def view(self) -> Any:
        return "raw" if self.input == "frame" else self.input


def _for(estimator: Any, X: Any) -> Any:
    return documents(X) if isinstance(X, Table) else as_needed_by(estimator, X)
