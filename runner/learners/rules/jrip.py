"""RIPPER, as Weka's JRip runs and prints it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.filters.weka_sort import weka_argsort
from runner.learners.base import Learner, Model, Output
from runner.learners.rules.growing import EQUALS, Rows
from runner.learners.rules.ripper import Rule, Search, first_match
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import data_seeded, number_text
from runner.schemes.declaration import option
from runner.schemes.words import java_double

_TESTS = (("=", np.equal), ("<=", np.less_equal), (">=", np.greater_equal))


@dataclass
class RuleList(Model):
    rules: list[list[tuple[int, int, float]]]
    """Each rule's conditions: an attribute, a test (=, <= or >=) and a value. The last rule has none."""
    targets: list[int]
    """The class that each rule was learned for."""
    counts: np.ndarray
    """Rules × classes: the weight of the training rows that a rule is the first to cover."""

    def apply(self, X: np.ndarray) -> Output:
        columns, first = np.asfortranarray(X), np.empty(len(X), np.int64)
        for position in reversed(range(len(self.rules))):
            covered = np.ones(len(X), bool)
            for attribute, test, value in self.rules[position]:
                covered &= _TESTS[test][1](columns[:, attribute], value)
            first[covered] = position
        own_class = np.arange(self.counts.shape[1]) == np.array(self.targets)[:, None]
        counts = np.where(self.counts.any(axis=1, keepdims=True), self.counts, own_class)
        return Output((counts / counts.sum(axis=1, keepdims=True))[first])

    def describe(self) -> str:
        lines = []
        for rule, target, counts in zip(self.rules, self.targets, self.counts, strict=True):
            conditions = " and ".join(self._condition(*condition) for condition in rule)
            covered, wrong = (java_double(round(part, 9)) for part in (counts.sum(), counts.sum() - counts[target]))
            lines.append(f"{conditions} => {self.header.target.name}={self.header.classes[target]} ({covered}/{wrong})")
        return "\n".join(["JRIP rules:", "===========", "", *lines, "", f"Number of Rules : {len(lines)}"])

    def _condition(self, attribute: int, test: int, value: float) -> str:
        text = self.header.values[attribute][int(value)] if test == EQUALS else number_text(value)
        return f"({self.header.names[attribute]} {_TESTS[test][0]} {text})"

    def details(self) -> dict[str, Any]:
        return {"rules": len(self.rules)}


class JRip(Learner):
    """An ordered list of rules, learned class by class from the rarest. The most frequent class is the default.

    Each rule is grown on some rows and pruned on the others, and the list is then revised to shorten its description.
    A missing value fails every condition. The first rule that covers a row gives the class shares of its training rows.

    >>> from runner import JRip
    >>> print(JRip().fit([[age] for age in range(30)], ["child"] * 12 + ["adult"] * 18).describe().splitlines()[3])
    (x0 <= 11) => class=child (12.0/0.0)
    """

    kind = "jrip"
    method = "RIPPER (Cohen, 1995)"
    papers = ("Cohen, W. W. (1995). Fast effective rule induction. International Conference on Machine Learning.",)
    weka = "weka.classifiers.rules.JRip -F 3 -N 2.0 -O 2 -S 1 [-E] [-P]"
    weka_ignored = "-D"
    depends_on = frozenset({"layout", "names"})

    folds: int = option(3, "-F", "One of this many folds prunes a rule, and the others grow it.", ge=2)
    min_weight: float = option(2.0, "-N", "The least weight of its own class that a growing rule must cover.", ge=0)
    optimizations: int = option(2, "-O", "Passes that revise the list.", ge=0)
    random_state: int = option(1, "-S", "The seed of the splits. As in Weka, one row's text is mixed into it.")
    check_error_rate: bool = option(True, "-E", "Reject a rule that is wrong for half of its rows or more.")
    pruned: bool = option(True, "-P", "If false, rules grow on all rows, and are neither pruned nor revised.")

    def learn(self, table: Table, seed: int) -> RuleList:
        random, weights = data_seeded(table, self.random_state), table.weights
        sizes = np.bincount(table.y, weights, table.n_classes)
        labels = JavaRandom(random.next_int()).shuffled(np.arange(table.n_classes))
        labels = labels[weka_argsort(sizes[labels])]
        ranks, (codes, values) = labels.argsort()[table.y], _number_values(table)
        n_values = np.array([len(own) for own in values], np.int64)

        rules: list[Rule] = []
        targets: list[int] = []
        rows = np.arange(len(table))
        for rank, label in enumerate(labels[:-1].tolist()):
            positives = weights * (ranks == rank)
            if positives[rows].any():
                found = Search(
                    data=Rows(codes, n_values, table.cards == 0, weights, positives),
                    rows=rows,
                    y=ranks,
                    share=float(sizes[label] / sizes[labels[rank:]].sum()),
                    random=random,
                    folds=self.folds,
                    least_weight=float(self.min_weight),
                    pruned=self.pruned,
                    check_error_rate=self.check_error_rate,
                ).run(self.optimizations)
                rules, targets = rules + found, targets + [label] * len(found)
                rows = rows[first_match(found, len(table))[rows] == len(found)]

        counts = np.zeros((len(rules) + 1, table.n_classes))
        np.add.at(counts, (first_match(rules, len(table)), table.y), weights)
        conditions = [[(j, test, float(values[j][k])) for j, test, k in rule.conditions.tolist()] for rule in rules]
        return RuleList([*conditions, []], [*targets, int(labels[-1])], counts)


def _number_values(table: Table) -> tuple[np.ndarray, list[np.ndarray]]:
    """`Rows.codes`, and each attribute's values."""
    codes, values = np.empty(table.X.T.shape, np.int32), []
    for j, (column, card) in enumerate(zip(table.X.T, table.cards, strict=True)):
        distinct, codes[j] = (
            (np.arange(card), np.fmin(column, card)) if card else np.unique(column, return_inverse=True)
        )
        values.append(distinct[~np.isnan(distinct)])
    return codes, values
