"""The tree of one test."""

import math
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.kernels import kernel
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Graph, Learner, Model, Output
from runner.learners.trees.gain_splits import ABOVE, BELOW, MISSING, TOTAL, add_row, best_cut, clear, impurity
from runner.learners.trees.growing import Data, count_known, sort_as_weka, training_data, with_class
from runner.learners.trees.tree import EPSILON, LEAF, SUM, WEIGHT


@dataclass
class DecisionStumpModel(Model):
    attribute: int
    """`LEAF` if no attribute allows a test."""
    value: float
    """The threshold, or the position of the nominal value that is set against the rest."""
    answers: np.ndarray
    """The class shares or the mean where the test is true, where it is false, and where the value is missing."""

    def apply(self, X: np.ndarray) -> Output:
        branches = np.full(len(X), 2)
        if self.attribute != LEAF:
            column = X[:, self.attribute]
            false = column != self.value if self.header.cards[self.attribute] else column > self.value
            branches = np.where(np.isnan(column), 2, false)
        answers = self.answers.take(branches, axis=0)
        return Output(answers) if self.header.classes else Output(values=answers)

    def describe(self) -> str:
        name, tests = self._tests()
        lines = ["Decision Stump", "", "Classifications", ""]
        lines += [f"{name} {test} : {answer}" for test, answer in zip(tests, self._predictions(), strict=False)]
        if self.header.classes:
            lines += ["", "Class distributions", ""]
            for test, shares in zip(tests, self.answers.tolist(), strict=False):
                lines += [f"{name} {test}", "\t".join(self.header.classes) + "\t", "\t".join(map(str, shares)) + "\t"]
        return "\n".join(lines)

    def graphs(self) -> list[Graph]:
        name, tests = self._tests()
        edges = [(0, 1 + branch, test) for branch, test in enumerate(tests)]
        return [Graph("DecisionStump", [name, *self._predictions()[: len(tests)]], edges, is_tree=True)]

    def _tests(self) -> tuple[str, list[str]]:
        if self.attribute == LEAF:
            return "all", ["rows"]
        name, values = self.header.names[self.attribute], self.header.values[self.attribute]
        if values:
            return name, [f"= {values[int(self.value)]}", f"!= {values[int(self.value)]}", "is missing"]
        return name, [f"<= {self.value}", f"> {self.value}", "is missing"]

    def _predictions(self) -> list[str]:
        classes = self.header.classes
        return [classes[np.argmax(answer)] if classes else str(answer) for answer in self.answers.tolist()]


class DecisionStump(Learner):
    """One test with three outcomes: true, false and missing. It is the usual member of a boosted ensemble."""

    kind = "decision_stump"
    is_weak = True
    method = "a decision stump (Iba and Langley, 1992)"
    papers = ("Iba, W. and Langley, P. (1992). Induction of one-level decision trees. Proc. ICML, 233-240.",)
    weka = "weka.classifiers.trees.DecisionStump"
    tasks = BOTH_TASKS
    depends_on = VALUES_ONLY

    def learn(self, table: Table, seed: int) -> DecisionStumpModel:
        data, orders = _sorted_data(table)
        width = table.n_classes or 3
        tables = np.zeros((4, max(int(data.cards.max(initial=0)) + 1, MISSING + 1), width))
        attribute, value = _best_test(data, orders, np.array(table.weights), np.arange(width, dtype=np.uint32), tables)
        counts = tables[0, : MISSING + 1]
        sizes = counts.sum(axis=1) if table.n_classes else counts[:, WEIGHT]
        # An empty branch answers as the missing values do, for a nominal class; if there are none, as all rows do.
        filled = (sizes >= EPSILON if table.n_classes else sizes > 0).tolist()
        spare = MISSING if table.n_classes and filled[MISSING] else TOTAL
        lines = [line if filled[line] else spare for line in (BELOW, ABOVE, MISSING)]
        answers = counts[lines] / (sizes[lines, None] if sizes[TOTAL] > 0 else 1)
        return DecisionStumpModel(attribute, value, answers if table.n_classes else answers[:, SUM].copy())


def _sorted_data(table: Table) -> tuple[Data, np.ndarray]:
    """The data, and the order of its rows at the start and after each attribute's turn.

    Weka sorts one list of rows by each numeric attribute in turn, which decides how sums round. That order does not
    depend on the weights or the class, so the rounds of boosting share it.
    """
    exact_sums = table.n_classes > 0 and not (table.weights % 1).any()
    reused = {} if table.reused is None else table.reused
    X, data, orders = reused.get(("stump", exact_sums), (None, None, None))
    if X is not table.X:
        data = training_data(table, ranked=False)
        orders = np.empty((len(data.cards) + 1, len(table)), np.uint32)
        orders[:] = np.arange(len(table))
        if exact_sums:
            orders[1:][data.cards == 0] = data.columns[data.cards == 0].argsort(axis=1)
        else:
            _sort_in_turn(data, orders, np.empty(len(table)))
        reused["stump", exact_sums] = table.X, data, orders
    return with_class(data, table), orders


@kernel(_nrt=False)
def _sort_in_turn(data: Data, orders: np.ndarray, keys: np.ndarray) -> None:
    for attribute in range(len(data.cards)):
        for i in range(len(keys)):
            orders[attribute + 1, i] = orders[attribute, i]
        if data.cards[attribute] == 0:
            sort_as_weka(data.columns[attribute], orders[attribute + 1], len(keys), keys)


@kernel(_nrt=False, error_model="numpy")
def _best_test(
    data: Data, orders: np.ndarray, weights: np.ndarray, present: np.ndarray, tables: np.ndarray
) -> tuple[int, float]:
    """The attribute and the value of the first test of least impurity. Its table is left in ``tables[0]``."""
    best, table, moving, by_value = tables[0], tables[1], tables[2], tables[3]
    best_attribute, best_value, least = LEAF, 0.0, math.inf
    for row in range(len(weights)):
        add_row(best, TOTAL, data, row, weights[row], 1.0)
    for attribute in range(len(data.cards)):
        column, card, order, value = data.columns[attribute], data.cards[attribute], orders[attribute + 1], 0.0
        clear(moving, MISSING + 1, present)
        if card:
            clear(by_value, card + 1, present)
            for row in order:
                add_row(by_value, data.ranks[attribute, row], data, row, weights[row], 1.0)
            for j in present:
                table[MISSING, j] = by_value[card, j]
                for code in range(card):
                    moving[TOTAL, j] += by_value[code, j]
        else:
            for row in orders[attribute]:
                add_row(moving, MISSING if math.isnan(column[row]) else ABOVE, data, row, weights[row], 1.0)
            n_known = count_known(column, order, len(order))
            position = best_cut(column, order, n_known, weights, data, present, True, moving, table)
            if position < 0:
                continue
            low, high = column[order[position]], column[order[position + 1]]
            value = (low + high) / 2 if low <= (low + high) / 2 < high else low
            for j in present:
                table[MISSING, j] = moving[MISSING, j]
        for code in range(card if card else 1):
            if card:
                value = code
                for j in present:
                    table[BELOW, j], table[ABOVE, j] = by_value[code, j], moving[TOTAL, j] - by_value[code, j]
            score = impurity(table, BELOW, MISSING + 1, data, present)
            if score < least:
                best_attribute, best_value, least = attribute, value, score
                for line in range(BELOW, MISSING + 1):
                    for j in present:
                        best[line, j] = table[line, j] if table[line, j] > 0 or not len(data.labels) else 0.0
    return best_attribute, best_value
