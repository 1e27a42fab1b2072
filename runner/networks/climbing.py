"""A Bayesian network by greedy hill climbing on BIC or K2: add, remove or reverse one arc at a time."""

import numpy as np

from runner.kernels import kernel
from runner.networks.counting import Sample, exceeds, stratify
from runner.networks.independence import Criterion, dependence


@kernel
def climb(sample: Sample, score: Criterion) -> np.ndarray:
    """``graph[child, parent]`` at the first local maximum from the empty graph. The first of equal moves is made."""
    n_attributes = sample.slots.shape[1]
    graph = np.zeros((n_attributes, n_attributes), np.bool_)
    gains = np.zeros((n_attributes, n_attributes))
    for child in range(n_attributes):
        _rescore(sample, score, child, graph[child], gains[child])
    while True:
        child, parent, reverse = _best_move(graph, gains)
        if child < 0:
            return graph
        graph[child, parent] = not graph[child, parent]
        _rescore(sample, score, child, graph[child], gains[child])
        if reverse:
            graph[parent, child] = True
            _rescore(sample, score, parent, graph[parent], gains[parent])


@kernel
def _rescore(sample: Sample, score: Criterion, child: int, is_parent: np.ndarray, gains: np.ndarray) -> None:
    """Fill ``gains`` with the change in score from adding or removing each attribute as the child's parent."""
    parents, others = np.empty(len(gains), np.int64), np.empty(len(gains), np.int64)
    n_parents = n_others = 0
    for attribute in range(len(gains)):
        if is_parent[attribute]:
            parents[n_parents] = attribute
            n_parents += 1
        elif attribute != child:
            others[n_others] = attribute
            n_others += 1
    given = parents[:n_parents]
    added = dependence(sample, score, child, given, stratify(sample, given), others[:n_others])
    for k in range(n_others):
        gains[others[k]] = added[k]
    for k in range(n_parents):
        # Each parent in turn comes to the front, and the rest are given.
        parents[0], parents[k] = parents[k], parents[0]
        given = parents[1:n_parents]
        gains[parents[0]] = -dependence(sample, score, child, given, stratify(sample, given), parents[:1])[0]


@kernel
def _best_move(graph: np.ndarray, gains: np.ndarray) -> tuple[int, int, bool]:
    """The child and parent of the arc to change, and whether to reverse it; -1 if no acyclic move gains."""
    ancestors = _ancestors(graph)
    move, best = (-1, -1, False), 0.0
    for child in range(len(graph)):
        for parent in range(len(graph)):
            gain = gains[child, parent]
            if gain > best and exceeds(gain, best) and not ancestors[parent, child]:
                move, best = (child, parent, False), gain
            if graph[child, parent] and exceeds(gain + gains[parent, child], best):
                other_path = False
                for other in range(len(graph)):
                    other_path |= graph[child, other] and ancestors[other, parent]
                if not other_path:
                    move, best = (child, parent, True), gain + gains[parent, child]
    return move


@kernel
def _ancestors(graph: np.ndarray) -> np.ndarray:
    """``[node, ancestor]``, by a depth-first search that finishes a node after all its parents."""
    n_nodes = len(graph)
    ancestors = np.zeros((n_nodes, n_nodes), np.bool_)
    next_parent, stack = np.zeros(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    for first in range(n_nodes):
        stack[0], depth = first, 1
        while depth:
            node = stack[depth - 1]
            parent = next_parent[node]
            while parent < n_nodes and not graph[node, parent]:
                parent += 1
            next_parent[node] = parent
            if parent == n_nodes:
                depth -= 1
            elif next_parent[parent] < n_nodes:
                stack[depth] = parent
                depth += 1
            else:
                mine, inherited = ancestors[node], ancestors[parent]
                for other in range(n_nodes):
                    mine[other] |= inherited[other]
                mine[parent] = True
                next_parent[node] += 1
    return ancestors
