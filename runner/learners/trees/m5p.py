"""The M5' model tree: a regression tree with a linear model in each leaf."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import NumberEncoder, fit_encoder
from runner.filters.weka_sort import weka_sort
from runner.kernels import inner, kernel
from runner.learners.base import VALUES_ONLY, Learner, Output
from runner.learners.functions.least_squares import SELECTIONS, OrderedIndicators, fit_columns, order_labels
from runner.learners.functions.linear_regression import LinearRegression
from runner.learners.trees.display import TreeModel
from runner.learners.trees.growing import push_children
from runner.learners.trees.ranks import Data, training_data
from runner.learners.trees.tree import EPSILON, LEAF, Tree, answers, empty_tree, without_pruned_nodes
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option

_SMOOTHING = 15.0
"""A parent's model counts as much as this many rows of its child."""
_M5_SELECTION = SELECTIONS.index("m5")


@dataclass
class M5PModel(TreeModel):
    """The tree tests the columns of ``indicators``. A node's counts are its model: slopes, and then the intercept."""

    imputer: NumberEncoder
    indicators: OrderedIndicators
    n_rows: np.ndarray
    errors: np.ndarray
    """Each node's root mean squared training error, in percent of the class's deviation."""

    def apply(self, X: np.ndarray) -> Output:
        X = self.indicators.transform(self.imputer.finite(X, ...))
        models = answers([self.tree], X, np.zeros(X.shape[1], np.int64))
        return Output(values=(models[:, :-1] * X).sum(axis=1) + models[:, -1])

    @cached_property
    def _names(self) -> list[str]:
        return self.indicators.names(self.header.names, self.header.values)

    @cached_property
    def _leaf_numbers(self) -> dict[int, int]:
        leaves = [node for _, _, node, _ in self.branches() if self.tree.attribute[node] == LEAF] or [0]
        return {node: number for number, node in enumerate(leaves, 1)}

    def attribute_name(self, node: int) -> str:
        return self._names[self.tree.attribute[node]]

    def branch_text(self, node: int, branch: int) -> str:
        return f"{'> ' if branch else '<='} {number_text(self.tree.threshold[node], 3)}"

    def leaf_text(self, node: int, parent: int) -> str:
        return f"LM{self._leaf_numbers[node]} ({self.n_rows[node]}/{number_text(self.errors[node], 3)}%)"

    def describe(self) -> str:
        learner = self.learner
        lines = [f"M5 {'pruned' if learner.pruned else 'unpruned'} {'model' if learner.linear else 'regression'} tree:"]
        lines += ["(using smoothed linear models)"] if learner.smoothed else []
        before_leaf = " : " if self.n_nodes > 1 else ""
        lines.append(self.outline(lambda node, parent: before_leaf + self.leaf_text(node, parent), " : "))
        for node, number in self._leaf_numbers.items():
            *slopes, intercept = self.tree.counts[node].tolist()
            terms = [(slope, f" * {name} ") for slope, name in zip(slopes, self._names, strict=True) if slope]
            lines += ["", f"LM num: {number}", f"{self.header.target.name} = "]
            for position, (factor, name) in enumerate([*terms, (intercept, "")]):
                sign = ("- " if factor < 0 else "+ ") if position or not name else "-" if factor < 0 else ""
                lines.append(f"\t{sign}{number_text(abs(factor), 4)}{name}")
        return "\n".join([*lines, "", f"Number of Rules : {self.n_leaves}"])


class M5P(Learner):
    """Weka's M5P: a tree with a linear regression in each leaf, which is smoothed with those above it.

    Missing values become the mean or the mode, and nominal attributes the 0/1 columns of `LinearRegression`. Row
    weights are ignored.
    """

    kind = "m5p"
    method = "the M5' model tree (Quinlan, 1992; Wang and Witten, 1997)"
    papers = (
        "Quinlan, J. R. (1992). Learning with continuous classes. Proc. Australian Joint Conference on Artificial "
        "Intelligence, 343–348.",
        *LinearRegression.papers,
    )
    weka = "weka.classifiers.trees.M5P [-N] [-U] [-R] -M 4.0 -num-decimal-places 4"
    weka_ignored = "-L"
    tasks = ("regression",)
    handles = frozenset()
    depends_on = VALUES_ONLY

    min_split: float = option(4.0, "-M", "A node with fewer rows than this, or than 4, is a leaf.", ge=0)
    pruned: bool = option(True, "-N", "A subtree becomes a leaf where one model is expected to do as well.")
    smoothed: bool = option(True, "-U", "A leaf's model is blended with the models on its path to the root.")
    linear: bool = option(True, "-R", "Otherwise each model is a mean, which gives a plain regression tree.")

    def learn(self, table: Table, seed: int) -> M5PModel:
        n_rows, ones = len(table), np.ones(len(table))
        imputer = fit_encoder("numeric", table.X, table.cards, table.y, 0, ones)
        assert isinstance(imputer, NumberEncoder)
        X = imputer.finite(table.X, ...)
        indicators = order_labels(X, table.cards, table.y, ones)
        X = indicators.transform(X)
        data = training_data(replace(table, X=X, view_cards=np.zeros(X.shape[1], np.int64)))

        tree, deviation = empty_tree(2 * n_rows, X.shape[1] + 1), float(table.y.std())
        rows = JavaRandom(1).shuffled(np.arange(n_rows)).astype(np.uint32)
        starts, ends, stack = np.empty((3, 2 * n_rows), np.int64)
        n_nodes = _grow(data, max(self.min_split, 4.0), 0.05 * deviation, tree, rows, rows.copy(), starts, ends, stack)
        sizes = ends[:n_nodes] - starts[:n_nodes]
        squared_errors = _fit_models(
            X[rows].T.copy(), data.targets[rows], starts, sizes, self.linear, self.pruned, 1e-5 * deviation, tree
        )
        tree.size[:n_nodes] = tree.share[:n_nodes] = 1.0
        tree, kept = without_pruned_nodes(tree, n_nodes)
        if self.smoothed:
            _smooth(tree, sizes[kept])
        errors = 100 * np.sqrt(squared_errors[kept] / sizes[kept]) / (deviation or 1)
        return M5PModel(tree=tree, imputer=imputer, indicators=indicators, n_rows=sizes[kept], errors=errors)


@inner
def _spread(n_rows: int, total: float, squares: float) -> float:
    """The fifth root of the variance, by which Weka judges a split."""
    return (abs(n_rows * squares - total * total) / (n_rows * n_rows)) ** 0.2


@inner
def _sums(targets: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
    total = squares = 0.0
    for row in rows:
        total, squares = total + targets[row], squares + targets[row] * targets[row]
    return total, squares


@inner
def _best_cut(rows: np.ndarray, keys: np.ndarray, values: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """The worth and the threshold of the first best cut of sorted rows. Each side has more than a fifth of them."""
    n_rows, margin = len(rows), len(rows) // 5 if len(rows) > 4 else 1
    total, squares = _sums(targets, rows)
    unsplit, best, threshold = _spread(n_rows, total, squares), -math.inf, 0.0
    left, left_squares = _sums(targets, rows[:margin])
    right, right_squares = _sums(targets, rows[margin:])
    for i in range(margin, n_rows - margin - 1):
        y, low, high, n_left, n_right = targets[rows[i]], values[keys[i]], values[keys[i + 1]], i + 1, n_rows - i - 1
        left, left_squares, right, right_squares = left + y, left_squares + y * y, right - y, right_squares - y * y
        if high - low >= EPSILON:
            worth = unsplit - n_left / n_rows * _spread(n_left, left, left_squares)
            worth -= n_right / n_rows * _spread(n_right, right, right_squares)
            if worth > best:
                best, threshold = worth, (low + high) / 2 if low <= (low + high) / 2 < high else low
    return best, threshold


@kernel(_nrt=False, error_model="numpy")
def _grow(
    data: Data,
    min_split: float,
    min_deviation: float,
    tree: Tree,
    rows: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    stack: np.ndarray,
) -> int:
    """Grow the tree, and return its number of nodes. ``rows`` is reordered so that each node's lie together."""
    starts[0], ends[0], stack[0], n_nodes, top = 0, len(rows), 0, 1, 1
    while top:
        node, top = stack[top - 1], top - 1
        tree.attribute[node], tree.threshold[node], tree.first_child[node], tree.n_children[node] = LEAF, 0.0, 0, 0
        own, n_rows, best = rows[starts[node] : ends[node]], ends[node] - starts[node], -math.inf
        total, squares = _sums(data.targets, own)
        if n_rows < min_split or math.sqrt(abs(squares - total * total / n_rows) / n_rows) < min_deviation:
            continue
        for column in range(len(data.cards)):
            if data.missing[column] > 1:  # Weka removes constant columns, and so never sorts by them
                for i in range(n_rows):
                    keys[i] = data.ranks[column, own[i]]
                weka_sort(keys, own, n_rows)
                worth, threshold = _best_cut(own, keys, data.values[column], data.targets)
                if worth - best > EPSILON:
                    best, tree.attribute[node], tree.threshold[node] = worth, column, threshold
        if tree.attribute[node] == LEAF:
            continue
        n_left = n_right = 0
        for row in own:
            if data.values[tree.attribute[node], data.ranks[tree.attribute[node], row]] <= tree.threshold[node]:
                own[n_left], n_left = row, n_left + 1
            else:
                keys[n_right], n_right = row, n_right + 1
        for i in range(n_right):
            own[n_left + i] = keys[i]
        starts[n_nodes], ends[n_nodes + 1] = starts[node], ends[node]
        ends[n_nodes] = starts[n_nodes + 1] = starts[node] + n_left
        tree.first_child[node], tree.n_children[node] = n_nodes, 2
        n_nodes, top = n_nodes + 2, push_children(tree, node, stack, top)
    return n_nodes


@inner
def _expected_error(squared_error: float, n_rows: int, n_parameters: int) -> float:
    factor = (n_rows + 2 * n_parameters) / (n_rows - n_parameters) if n_rows > n_parameters else 10.0
    return math.sqrt(squared_error / n_rows) * factor


@kernel(error_model="numpy")
def _fit_models(
    columns: np.ndarray,
    y: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    linear: bool,
    pruned: bool,
    negligible: float,
    tree: Tree,
) -> np.ndarray:
    """Bottom up, fit each node to the columns that are tested at or below it, and prune. Return the squared errors."""
    n_nodes, n_columns = len(sizes), len(columns)
    tested, chosen = np.empty((n_nodes, n_columns), np.bool_), np.empty(n_columns, np.int64)
    squared_errors, n_parameters = np.empty(n_nodes), np.empty(n_nodes, np.int64)
    for node in range(n_nodes - 1, -1, -1):
        first, start, n_rows, n_chosen = tree.first_child[node], starts[node], sizes[node], 0
        for j in range(n_columns):
            tested[node, j] = first > 0 and (j == tree.attribute[node] or tested[first, j] or tested[first + 1, j])
            tree.counts[node, j], chosen[n_chosen] = 0.0, j
            n_chosen += linear and tested[node, j]
        given, ones = np.empty((n_chosen + 1, n_rows)), np.empty(n_rows)
        for i in range(n_rows):
            given[n_chosen, i], ones[i] = y[start + i], 1.0
            for j in range(n_chosen):
                given[j, i] = columns[chosen[j], start + i]
        model = fit_columns(given, ones, _M5_SELECTION, 1e-8, True)
        tree.counts[node, n_columns], squared_errors[node], n_parameters[node] = model[n_chosen], 0.0, 1
        for j in range(n_chosen):
            tree.counts[node, chosen[j]] = model[j]
            n_parameters[node] += model[j] != 0
        for i in range(start, start + n_rows):
            miss = y[i] - model[n_chosen]
            for j in range(n_chosen):
                miss -= model[j] * columns[chosen[j], i]
            squared_errors[node] += miss * miss
        if first and pruned:
            error, size = (
                squared_errors[first] + squared_errors[first + 1],
                n_parameters[first] + n_parameters[first + 1] + 1,
            )
            as_leaf = _expected_error(squared_errors[node], n_rows, n_parameters[node])
            if as_leaf <= _expected_error(error, n_rows, size) or as_leaf < negligible:
                tree.attribute[node], tree.n_children[node] = LEAF, 0
            else:
                squared_errors[node], n_parameters[node] = error, size
    return squared_errors


def _smooth(tree: Tree, sizes: np.ndarray) -> None:
    """Blend each model with those above it: from a child of n rows, p becomes (n·p + 15·parent's) / (n + 15)."""
    own_parts, from_above = np.ones(len(sizes)), np.zeros_like(tree.counts)
    for child, parent in enumerate(np.arange(len(sizes)).repeat(tree.n_children).tolist(), 1):
        scale = own_parts[parent] / (sizes[child] + _SMOOTHING)
        own_parts[child] = scale * sizes[child]
        from_above[child] = from_above[parent] + scale * _SMOOTHING * tree.counts[parent]
    tree.counts[:] = own_parts[:, None] * tree.counts + from_above
