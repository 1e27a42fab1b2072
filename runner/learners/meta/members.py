"""What all learners that hold learners share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Graph, Learner, Model, Output
from runner.learners.rules.zero_r import ZeroR
from runner.schemes.declaration import Scheme


class MetaLearner(Learner):
    """A learner that hands its rows, as they are, to the learners that it holds."""

    tasks = BOTH_TASKS
    seed_setting = "random_state"
    depends_on = VALUES_ONLY

    def learners(self) -> list[Learner]:
        """The learners that get its rows."""
        return [scheme for scheme in self.inside() if isinstance(scheme, Learner)]

    def can_use(self, what: str) -> bool:
        if what == "weights":
            return super().can_use(what)
        return any(learner.can_use(what) for learner in self.learners())

    def check(self, table: Table) -> None:
        if table.header.task not in self.tasks:
            super().check(table)
        for learner in self.learners():
            learner.check(table)


@dataclass
class EnsembleModel(Model):
    members: list[Model]

    def details(self) -> dict[str, Any]:
        return {"members": len(self.members)}

    def describe_members(self) -> str:
        numbered = enumerate(self.members, 1)
        return "\n\n".join(f"=== Member {number} ===\n\n{member.describe()}" for number, member in numbered)

    def graphs(self) -> list[Graph]:
        """Those of the first member."""
        return [replace(graph, title=f"First member: {graph.title}") for graph in self.members[0].graphs()]


def member_seed(seed: int, number: int) -> int:
    """A seed of 31 bits for a member whose settings leave its seed open."""
    return (seed + number + 1) * 1_103_515_245 % 2**31


def train_member(learner: Learner, table: Table, seed: int) -> Model:
    """Train a learner or, as Weka does where a filter has left no attribute, ZeroR."""
    return (learner if len(table.header.columns) > 1 else ZeroR()).train(table, seed)


def numbers_of(model: Model, rows: Table) -> np.ndarray:
    """Rows × classes of probabilities, or one column of predicted numbers.

    A model without probabilities gives 1 to the class that it predicts.
    """
    output = model.output(rows).checked()
    if not rows.n_classes:
        return output.predicted[:, None]
    return np.eye(rows.n_classes)[output.predicted] if output.probabilities is None else output.probabilities


def as_output(numbers: np.ndarray, rows: Table) -> Output:
    """The inverse of `numbers_of`. Each row of probabilities is scaled to add up to 1."""
    if not rows.n_classes:
        return Output(values=numbers[:, 0])
    totals = numbers.cumsum(axis=1)[:, -1:]
    return Output(numbers / np.where(totals > 0, totals, 1))


def total(numbers: np.ndarray) -> float:
    """The sum from left to right, as Weka adds. The last bit can decide a tie between two splits."""
    return float(numbers.cumsum()[-1]) if len(numbers) else 0.0


def needs_resample(scheme: Scheme, table: Table) -> bool:
    """Whether the rows have unequal weights, which the scheme would ignore."""
    return table.has_unequal_weights and not scheme.can_use("weights")
