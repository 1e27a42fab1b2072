"""PART: a list of rules, each of which is the best leaf of a partly grown C4.5 tree."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from runner.datasets.table import Table
from runner.kernels import inner, kernel
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.learners.trees.c45 import conclusion_text, outcome_text
from runner.learners.trees.c45_splits import Search, new_search
from runner.learners.trees.c45_tree import MARGIN, count, pessimistic_errors, size_and_errors, split
from runner.learners.trees.growing import NoRoom, Scratch, Store, put_at_root, with_room
from runner.learners.trees.ranks import LN2, Data, training_data, x_log_x
from runner.learners.trees.tree import EPSILON, LEAF, Tree, branch_of
from runner.schemes.declaration import option

_UNEXPLORED = -2


class Rules(NamedTuple):
    """The tests of all rules, in order. Those of rule r are at ``start[r]:start[r + 1]``."""

    attribute: np.ndarray
    threshold: np.ndarray
    branch: np.ndarray
    share: np.ndarray
    """The degree to which a row without the tested value passes."""
    start: np.ndarray
    counts: np.ndarray
    """Rules × classes: the weight of the training rows that a rule covers."""


@dataclass
class PARTModel(Model):
    rules: Rules

    @property
    def n_rules(self) -> int:
        return len(self.rules.counts)

    def apply(self, X: np.ndarray) -> Output:
        out = np.zeros((len(X), len(self.header.classes)))
        _apply(Rules._make(map(np.array, self.rules)), np.array(self.header.cards), np.array(X, order="C"), out)
        return Output(out)

    def describe(self) -> str:
        rules, header, binary = self.rules, self.header, self.learner.binary_splits
        tests = [
            f"{header.names[attribute]} {outcome_text(header.values[attribute], threshold, branch, binary)}"
            for attribute, threshold, branch in zip(rules.attribute, rules.threshold, rules.branch, strict=True)
        ]
        texts = [
            " AND\n".join(tests[start:end]) + f": {conclusion_text(counts, counts, header)}"
            for start, end, counts in zip(rules.start, rules.start[1:], rules.counts, strict=False)
        ]
        return "\n\n".join(["PART decision list\n------------------", *texts, f"Number of Rules  : \t{self.n_rules}"])

    def details(self) -> dict[str, int]:
        return {"rules": self.n_rules}


class PART(Learner):
    """A decision list. Each rule is the heaviest leaf of a partial C4.5 tree on the rows that are still uncovered.

    >>> from runner import PART
    >>> rules = PART().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> rules.n_rules_, rules.predict([[0], [8]]).tolist()
    (2, ['a', 'b'])
    """

    kind = "part"
    method = "PART (Frank and Witten, 1998)"
    papers = (
        "Frank, E. and Witten, I. H. (1998). Generating accurate rule sets without global optimization. Proc. ICML, "
        "144–151.",
    )
    weka = "weka.classifiers.rules.PART [-U] [-B] [-J] -C 0.25 -M 2"
    weka_ignored = "-Q"
    depends_on = VALUES_ONLY

    confidence: float = option(0.25, "-C", "Smaller values prune more.", gt=0, le=0.5, when={"pruned": True})
    min_leaf: int = option(2, "-M", "A test needs two branches with at least this weight of rows.", gt=0)
    pruned: bool = option(True, "-U", "Whether the partial trees are pruned.")
    binary_splits: bool = option(False, "-B", "A nominal test sets one value against the rest.")
    mdl_correction: bool = option(True, "-J", "A numeric attribute's gain is lowered for its number of cuts.")

    def learn(self, table: Table, seed: int) -> PARTModel:
        data, z = training_data(table), -NormalDist().inv_cdf(self.confidence)

        def learn_rules(tree: Tree, store: Store, scratch: Scratch) -> Rules:
            search = new_search(data, table.n_classes, self.min_leaf, self.binary_splits, self.mdl_correction)
            room = len(tree.size)
            rules = Rules(
                attribute=np.empty(room, np.int64),
                threshold=np.empty(room),
                branch=np.empty(room, np.int64),
                share=np.empty(room),
                start=np.zeros(room + 1, np.int64),
                counts=np.empty((room, table.n_classes)),
            )
            put_at_root(store, np.arange(len(table)), table.weights)
            X = np.array(table.X, order="C")
            n_rules = _learn(data, X, search, self.pruned, self.confidence, z, tree, store, scratch, rules)
            lengths = [rules.start[n_rules]] * 4 + [n_rules + 1, n_rules]
            return Rules._make(array[:length].copy() for array, length in zip(rules, lengths, strict=True))

        return PARTModel(with_room(data, table.n_classes, learn_rules))


@kernel(_nrt=False, error_model="numpy")
def _learn(
    data: Data,
    X: np.ndarray,
    search: Search,
    pruned: bool,
    confidence: float,
    z: float,
    tree: Tree,
    store: Store,
    scratch: Scratch,
    rules: Rules,
) -> int:
    """Add rules until no row is left at the store's root, and return their number."""
    path, n_rules = store.stack, 0
    while store.end[0]:
        # Explore the purest branch first, and go back up for as long as subtrees are pruned to leaves.
        path[0], tree.attribute[0], depth, n_nodes = 0, _UNEXPLORED, 0, 1
        count(data.labels, store, 0, tree.counts[0])
        tree.size[0] = size_and_errors(tree.counts[0])[0]
        while True:
            node = path[depth]
            if tree.attribute[node] == _UNEXPLORED:
                free = store.end[tree.first_child[path[depth - 1]] if depth else 0]
                n_nodes += split(data, search, tree, store, scratch, node, n_nodes, free)
                for child in range(tree.first_child[node], n_nodes):
                    tree.attribute[child], tree.size[child] = _UNEXPLORED, size_and_errors(tree.counts[child])[0]
            if tree.attribute[node] != LEAF:
                child = _purest_unexplored(tree, node, search.min_leaf, data.terms)
                if child:
                    depth += 1
                    path[depth] = child
                    continue
                as_tree = 0.0
                for child in range(tree.first_child[node], n_nodes):
                    as_tree += pessimistic_errors(tree.counts[child], confidence, z)
                if not pruned or pessimistic_errors(tree.counts[node], confidence, z) >= as_tree + MARGIN:
                    break
                tree.attribute[node], n_nodes = LEAF, tree.first_child[node]
            depth -= 1
            if depth < 0:
                break

        _add_rule(tree, path, _lead_to_heaviest_leaf(tree, path, depth), rules, n_rules)
        n_left = 0
        for i in range(store.end[0]):
            rest = 1 - _coverage(rules, n_rules, data.cards, X[store.rows[i]])
            store.rows[n_left], store.weights[n_left] = store.rows[i], store.weights[i] * rest
            n_left += rest > EPSILON
        store.end[0], n_rules = n_left, n_rules + 1
    return n_rules


@inner
def _purest_unexplored(tree: Tree, node: int, min_leaf: float, terms: np.ndarray) -> int:
    """The first child of least entropy among those that are unexplored and large enough, or 0."""
    purest, least = 0, math.inf
    for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
        if tree.attribute[child] == _UNEXPLORED and tree.size[child] > min_leaf - EPSILON:
            entropy = x_log_x(tree.size[child], terms)
            for label in range(tree.counts.shape[1]):
                entropy -= x_log_x(tree.counts[child, label], terms)
            entropy /= tree.size[child] * LN2
            if entropy < least - EPSILON:
                purest, least = child, entropy
    return purest


@inner
def _lead_to_heaviest_leaf(tree: Tree, path: np.ndarray, depth: int) -> int:
    """Make the path end at the heaviest explored leaf that hangs from it, and return its number of tests."""
    n_tests, heaviest = 0, 0.0
    for level in range(depth, -1, -1):
        node, onward, size_onward = path[level], path[level + 1] if level < depth else 0, heaviest
        heaviest, n_tests_onward = -1.0, n_tests
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            size = size_onward if child == onward else tree.size[child]
            if tree.attribute[child] != _UNEXPLORED and size > heaviest + EPSILON:
                path[level + 1], heaviest, n_tests = child, size, n_tests_onward if child == onward else level + 1
    return n_tests


@inner
def _add_rule(tree: Tree, path: np.ndarray, n_tests: int, rules: Rules, rule: int) -> None:
    start = rules.start[rule]
    if start + n_tests >= len(rules.attribute):
        raise NoRoom
    rules.start[rule + 1] = start + n_tests
    for level in range(n_tests):
        node, child, test = path[level], path[level + 1], start + level
        rules.attribute[test], rules.threshold[test] = tree.attribute[node], tree.threshold[node]
        rules.branch[test], rules.share[test] = child - tree.first_child[node], tree.size[child] / tree.size[node]
    for label in range(tree.counts.shape[1]):
        rules.counts[rule, label] = tree.counts[path[n_tests], label]


@inner
def _coverage(rules: Rules, rule: int, cards: np.ndarray, row: np.ndarray) -> float:
    """0 if the row fails a test, and else the product of the shares of the tests whose value it lacks."""
    degree = 1.0
    for test in range(rules.start[rule], rules.start[rule + 1]):
        branch = branch_of(row[rules.attribute[test]], rules.threshold[test], cards[rules.attribute[test]])
        if branch < 0:
            degree *= rules.share[test]
        elif branch != rules.branch[test]:
            return 0.0
    return degree


@kernel(_nrt=False, error_model="numpy")
def _apply(rules: Rules, cards: np.ndarray, X: np.ndarray, out: np.ndarray) -> None:
    """Each rule in turn answers for the part of a row that it covers. One without weight gives equal shares."""
    for row in range(len(X)):
        rest = 1.0
        for rule in range(len(rules.counts)):
            degree = _coverage(rules, rule, cards, X[row])
            if degree > EPSILON:
                size = size_and_errors(rules.counts[rule])[0]
                for label in range(out.shape[1]):
                    out[row, label] += rest * degree * (rules.counts[rule, label] / size if size else 1 / out.shape[1])
                rest *= 1 - degree
                if rest <= EPSILON:
                    break
