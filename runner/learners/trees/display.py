"""Trees as text in Weka's layout, and as graphs to draw."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runner.datasets.header import Header
from runner.learners.base import Graph, Model, Output
from runner.learners.trees.tree import LEAF, SQUARES, SUM, WEIGHT, Tree, answers
from runner.resampling.row_seed import number_text


@dataclass
class TreeModel(Model):
    """A single tree. A subclass says how its leaves and tests are written."""

    tree: Tree

    @property
    def n_nodes(self) -> int:
        return len(self.tree.attribute)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.tree.attribute == LEAF))

    def leaf_text(self, node: int, parent: int) -> str:
        raise NotImplementedError

    def attribute_name(self, node: int) -> str:
        return self.header.names[self.tree.attribute[node]]

    def branch_text(self, node: int, branch: int) -> str:
        """The outcome of a test, in the words of RandomTree and REPTree."""
        if math.isnan(threshold := self.tree.threshold[node]):
            return f"= {self.header.values[self.tree.attribute[node]][branch]}"
        return f"{'>=' if branch else '<'} {number_text(np.nextafter(threshold, math.inf) + 0.0, 2)}"

    def apply(self, X: np.ndarray) -> Output:
        return as_output(answers([self.tree], X, self.header.cards), self.header)

    def details(self) -> dict[str, int]:
        return {"leaves": self.n_leaves, "nodes": self.n_nodes}

    def outline(self, ending: Callable[[int, int], str], after_test: str = "") -> str:
        """A line for each branch, indented by its depth. Each starts with a line break.

        ``ending`` gives the end of a leaf's line, from the leaf and its parent.
        """
        if self.tree.attribute[0] == LEAF:
            return ending(0, 0)
        lines = []
        for parent, branch, node, depth in self.branches():
            end = ending(node, parent) if self.tree.attribute[node] == LEAF else after_test
            lines.append(f"\n{'|   ' * depth}{self.attribute_name(parent)} {self.branch_text(parent, branch)}{end}")
        return "".join(lines)

    def branches(self) -> list[tuple[int, int, int, int]]:
        """The parent, branch, child and depth of every branch, depth first."""
        found, waiting = [], [(0, 0, 0, -1)]
        while waiting:
            found.append(waiting.pop())
            _, _, node, depth = found[-1]
            first = int(self.tree.first_child[node])
            waiting += [(node, i, first + i, depth + 1) for i in reversed(range(self.tree.n_children[node]))]
        return found[1:]

    def graphs(self) -> list[Graph]:
        branches = self.branches()
        parents = {0: 0} | {node: parent for parent, _, node, _ in branches}
        nodes = [
            self.leaf_text(node, parents[node]) if attribute == LEAF else self.attribute_name(node)
            for node, attribute in enumerate(self.tree.attribute)
        ]
        edges = [(parent, node, self.branch_text(parent, branch)) for parent, branch, node, _ in branches]
        return [Graph(self.learner.title(), nodes, edges, is_tree=True)]


def as_output(answered: np.ndarray, header: Header) -> Output:
    """Class probabilities or means, from `answers`."""
    return Output(answered) if header.classes else Output(values=answered[:, SUM].copy())


def prediction_text(counts: np.ndarray, header: Header) -> str:
    """The class or the mean that a node's counts predict."""
    if header.classes:
        return header.classes[counts.argmax()]
    return number_text(counts[SUM] / counts[WEIGHT], 2) if counts[WEIGHT] > 0 else "0"


def size_and_error_text(counts: np.ndarray, label: int, header: Header) -> str:
    """A node's size, and the weight of its rows that are not of the class ``label``, or else their variance."""
    if header.classes:
        size = sum(counts.tolist())
        error = size - counts[label]
    else:
        size = counts[WEIGHT]
        error = max(0.0, counts[SQUARES] - counts[SUM] ** 2 / size) / size if size > 0 else 0.0
    return f"{number_text(size, 2)}/{number_text(error, 2)}"
