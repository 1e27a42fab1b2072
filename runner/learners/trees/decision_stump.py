"""The tree of one test."""

import math
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.filters.weka_sort import weka_sort
from runner.kernels import kernel
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Graph, Learner, Model, Output
from runner.learners.trees.gain_splits import (
    ABOVE,
    BELOW,
    MISSING,
    TOTAL,
    best_cut_of_bins,
    best_cut_of_rows,
    clear,
    has_exact_sums,
    impurity,
)
from runner.learners.trees.growing import Scratch, add_row, count_by_rank, new_scratch
from runner.learners.trees.ranks import Data, training_data, with_class
from runner.learners.trees.tree import EPSILON, LEAF, SUM, WEIGHT
from runner.schemes.words import java_double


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
                lines += [
                    f"{name} {test}",
                    "\t".join(self.header.classes) + "\t",
                    "\t".join(map(java_double, shares)) + "\t",
                ]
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
        return name, [f"<= {java_double(self.value)}", f"> {java_double(self.value)}", "is missing"]

    def _predictions(self) -> list[str]:
        classes = self.header.classes
        return [classes[np.argmax(answer)] if classes else java_double(answer) for answer in self.answers.tolist()]


class DecisionStump(Learner):
    """One test with three outcomes: true, false and missing. It is the usual member of a boosted ensemble."""

    kind = "decision_stump"
    is_weak = True
    method = "a decision stump (Iba and Langley, 1992)"
    papers = ("Iba, W. and Langley, P. (1992). Induction of one-level decision trees. Proc. ICML, 233–240.",)
    weka = "weka.classifiers.trees.DecisionStump"
    tasks = BOTH_TASKS
    depends_on = VALUES_ONLY

    def learn(self, table: Table, seed: int) -> DecisionStumpModel:
        data, scratch, orders = _prepared(table)
        width = table.n_classes or 3
        tables = np.zeros((3, MISSING + 1, width))
        attribute, value = _best_test(data, scratch, orders, np.arange(width, dtype=np.uint32), tables)
        counts = tables[0]
        sizes = counts.sum(axis=1) if table.n_classes else counts[:, WEIGHT]
        # An empty branch answers as the missing values do, for a nominal class; if there are none, as all rows do.
        filled = (sizes >= EPSILON if table.n_classes else sizes > 0).tolist()
        spare = MISSING if table.n_classes and filled[MISSING] else TOTAL
        lines = [line if filled[line] else spare for line in (BELOW, ABOVE, MISSING)]
        answers = counts[lines] / (sizes[lines, None] if sizes[TOTAL] > 0 else 1)
        return DecisionStumpModel(attribute, value, answers if table.n_classes else answers[:, SUM].copy())


def _prepared(table: Table) -> tuple[Data, Scratch, np.ndarray]:
    """The data, all its rows at hand and, unless sums are exact, their order at the start and after each attribute.

    Weka sorts one list of rows by each numeric attribute in turn, which decides how sums round. That order does not
    depend on the weights or the class, so the rounds of boosting share it.
    """
    reused, rows = {} if table.reused is None else table.reused, np.arange(len(table), dtype=np.uint32)
    X, data, orders = reused.get("stump", (None, None, None))
    if X is table.X:
        data = with_class(data, table)
    else:
        data, orders = training_data(table), np.empty((0, len(table)), np.uint32)
    exact_sums = has_exact_sums(table)
    if not (exact_sums or len(orders)):
        orders = np.tile(rows, (len(data.cards) + 1, 1))
        _sort_in_turn(data, orders, rows.copy())
    reused["stump"] = table.X, data, orders
    scratch = new_scratch(data, table.n_classes or 3)
    scratch = scratch._replace(rows=rows, weights=np.array(table.weights), labels=data.labels, targets=data.targets)
    return data, scratch, orders[:0] if exact_sums else orders


@kernel(_nrt=False)
def _sort_in_turn(data: Data, orders: np.ndarray, keys: np.ndarray) -> None:
    for attribute in range(len(data.cards)):
        for i in range(len(keys)):
            orders[attribute + 1, i], keys[i] = orders[attribute, i], data.ranks[attribute, orders[attribute, i]]
        if data.cards[attribute] == 0:
            weka_sort(keys, orders[attribute + 1], len(keys))


@kernel(_nrt=False, error_model="numpy")
def _best_test(
    data: Data, scratch: Scratch, orders: np.ndarray, present: np.ndarray, tables: np.ndarray
) -> tuple[int, float]:
    """The attribute and the value of the first test of least impurity. Its table is left in ``tables[0]``."""
    best, table, moving, bins, keys = tables[0], tables[1], tables[2], scratch.bins, scratch.keys
    best_attribute, best_value, least, n_rows, binned = LEAF, 0.0, math.inf, len(scratch.rows), len(orders) == 0
    for row in range(n_rows):
        add_row(best, TOTAL, scratch, row, 1.0)
    for attribute in range(len(data.cards)):
        ranks, values, card, value = data.ranks[attribute], data.values[attribute], data.cards[attribute], 0.0
        order, missing, n_keys = scratch.rows if binned else orders[attribute + 1], data.missing[attribute], n_rows
        clear(moving, MISSING + 1, present)
        if card:
            for row in order:
                add_row(bins, ranks[row], scratch, row, 1.0)
            for j in present:
                moving[MISSING, j] = bins[missing, j]
                for code in range(card):
                    moving[TOTAL, j] += bins[code, j]
        elif binned:
            n_keys = count_by_rank(data, attribute, n_rows, scratch)
            for j in present:
                moving[MISSING, j], table[TOTAL, j] = bins[missing, j], best[TOTAL, j] - bins[missing, j]
        else:
            for i in range(n_rows):
                row, keys[i] = orders[attribute, i], ranks[order[i]]
                add_row(moving, MISSING if ranks[row] == missing else TOTAL, scratch, row, 1.0)
        for j in present:
            table[MISSING, j], bins[missing, j] = moving[MISSING, j], 0.0
        if not card:
            while n_keys and keys[n_keys - 1] == missing:
                n_keys -= 1
            if binned:
                position = best_cut_of_bins(n_keys, data, scratch, present, MISSING + 1, table)
            else:
                position = best_cut_of_rows(n_keys, order, data, scratch, present, MISSING + 1, moving, table)
            if position < 0:
                continue
            low, high = values[keys[position]], values[keys[position + 1]]
            value = (low + high) / 2 if low <= (low + high) / 2 < high else low
        for code in range(card if card else 1):
            if card:
                value = code
                for j in present:
                    table[BELOW, j], table[ABOVE, j], bins[code, j] = (
                        bins[code, j],
                        moving[TOTAL, j] - bins[code, j],
                        0.0,
                    )
            score = impurity(table, BELOW, MISSING + 1, data, present)
            if score < least:
                best_attribute, best_value, least = attribute, value, score
                for line in range(BELOW, MISSING + 1):
                    for j in present:
                        best[line, j] = table[line, j] if table[line, j] > 0 or not len(data.labels) else 0.0
    return best_attribute, best_value
