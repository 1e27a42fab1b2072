"""Learning where some errors cost more than others."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from runner.datasets.table import Table
from runner.errors import InputError
from runner.learners.base import HoldingModel, Learner, Output
from runner.learners.meta.members import MetaLearner, needs_resample, numbers_of, total
from runner.learners.rules.zero_r import ZeroR
from runner.resampling.bootstrap import resample
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import data_seeded
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import NotImplementedHere
from runner.schemes.words import java_double, number_or_text
from runner.words import quoted_listing


def _read_matrix(text: str) -> list[list[float | str]]:
    lines = filter(str.strip, text.strip().removeprefix("[").removesuffix("]").split(";"))
    return [[number_or_text(cell) for cell in re.findall(r"[^\s,]+", line)] for line in lines]


def _write_matrix(matrix: list[list[float]]) -> str:
    return f"[{'; '.join(' '.join(map(java_double, line)) for line in matrix)}]"


@dataclass
class CostSensitiveModel(HoldingModel):
    def output(self, rows: Table) -> Output:
        if not self.learner.minimize_cost:
            return self.inner.output(rows)
        probabilities = numbers_of(self.inner, rows)
        expected = (probabilities[:, :, None] * np.array(self.learner.cost_matrix)).sum(axis=1)
        return Output(np.eye(rows.n_classes)[expected.argmin(axis=1)])

    def describe(self) -> str:
        from tabulate import tabulate

        how = "predicts the class of least expected cost" if self.learner.minimize_cost else "reweights the rows"
        classes = self.header.classes
        lines = [[name, *costs] for name, costs in zip(classes, self.learner.cost_matrix, strict=True)]
        matrix = tabulate(lines, ["actual", *(f"predicted {name}" for name in classes)], disable_numparse=[0])
        return f"CostSensitiveClassifier {how}, with these costs:\n\n{matrix}\n\n{self.inner.describe()}"


class CostSensitiveClassifier(MetaLearner):
    """Weights each training row by what it costs to misclassify it, or predicts the class of least expected cost."""

    kind = "cost_sensitive"
    method = "cost-sensitive learning (Ting, 2002)"
    papers = (
        "Ting, K. M. (2002). An instance-weighting method to induce cost-sensitive trees. IEEE Transactions on "
        "Knowledge and Data Engineering 14, 659–665.",
    )
    weka = "weka.classifiers.meta.CostSensitiveClassifier [-cost-matrix] [-M] -S 1 -W weka.classifiers.rules.ZeroR"
    weka_ignored = "-N"
    tasks = ("classification",)
    depends_on = frozenset({"layout"})

    base: Learner = option(ZeroR(), "-W", "The learner.")
    cost_matrix: list[list[float]] = option(
        [],
        "-cost-matrix",
        "A row for each actual class and a column for each predicted one, in declared order: `[[0, 1], [5, 0]]`.",
        read=_read_matrix,
        write=_write_matrix,
    )
    minimize_cost: bool = option(False, "-M", "Train as usual, and give probability 1 to the class of least cost.")
    random_state: int = option(1, "-S", "The seed for drawing rows by weight, for a learner that ignores weights.")

    @model_validator(mode="after")
    def _is_square(self) -> Self:
        if any(len(line) != len(self.cost_matrix) for line in self.cost_matrix):
            raise ValueError("the cost matrix needs as many numbers in each row as it has rows")
        return self

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        if "-cost-matrix" not in options:
            asked = "-C" if "-C" in options else "without -cost-matrix"
            raise NotImplementedHere(
                f"CostSensitiveClassifier {asked} reads a cost file, which is not implemented; "
                'give the costs as -cost-matrix "[0 1; 5 0]"'
            )
        return super().from_weka(options)

    def to_weka(self) -> WekaOptions | None:
        return super().to_weka() if self.cost_matrix else None

    def check(self, table: Table) -> None:
        super().check(table)
        self._class_costs(table)

    def learn(self, table: Table, seed: int) -> CostSensitiveModel:
        costs = self._class_costs(table)
        if self.minimize_cost:
            if needs_resample(self.base, table):
                table = resample(table, data_seeded(table, self.random_state))
            return CostSensitiveModel(self.base.train(table, seed))
        expected = total(costs * np.bincount(table.y, table.weights, table.n_classes))
        if not expected:
            raise InputError("no error on the training rows has a cost, so there is nothing to learn")
        table = table.with_weights(table.weights * (costs * total(table.weights) / expected)[table.y])
        if not self.base.can_use("weights"):
            table = resample(table, JavaRandom(self.random_state))
        return CostSensitiveModel(self.base.train(table, seed))

    def _class_costs(self, table: Table) -> np.ndarray:
        """Each class's sum of costs, after the diagonal is taken from each column."""
        size = table.n_classes
        if len(self.cost_matrix) != size:
            given = f"is {len(self.cost_matrix)} × {len(self.cost_matrix)}" if self.cost_matrix else "is not given"
            classes = quoted_listing(list(table.header.classes))
            raise InputError(f"cost_matrix {given}; it needs a row and a column for each of {classes}, in this order")
        matrix = np.array(self.cost_matrix, dtype=np.float64)
        matrix = matrix - matrix.diagonal()
        if (matrix < 0).any() and not self.minimize_cost:
            raise InputError("an error costs less than the right answer in its column, which needs minimize_cost (-M)")
        return matrix.cumsum(axis=1)[:, -1]
