"""The graphs of TAN and kDB, from the dependence between pairs of attributes given the class.

A sample's last column is the class. Graphs are ``[child, parent]`` over the other columns.
"""

import numpy as np

from runner.kernels import kernel
from runner.networks.counting import Sample, exceeds, stratify, weigh


def pair_gains(sample: Sample, prior: float) -> np.ndarray:
    """``[child, parent]``: the rise in the child's score from that parent, beside the class.

    With ``prior`` 0 this is the conditional mutual information times the sample's weight.
    """
    n_attributes = sample.slots.shape[1] - 1
    classes = stratify(sample, np.array([n_attributes]))
    gains = np.zeros((n_attributes, n_attributes))
    for child in range(n_attributes):
        # Mutual information is symmetric, so half the pairs suffice.
        parents = np.arange(n_attributes if prior else child)
        gains[child, parents] = weigh(sample, classes, child, parents, prior).gain
    return gains if prior else gains + gains.T


def weka_tree(gains: np.ndarray) -> np.ndarray:
    """Grow from the best ordered pair. The pair's *parent* receives the arc, unless it has one; then the child does."""
    graph = np.zeros(gains.shape, bool)
    for child, parent in _grow(gains, -1).tolist():
        graph[(child, parent) if graph[parent].any() else (parent, child)] = True
    return graph


def rooted_tree(gains: np.ndarray) -> np.ndarray:
    """The maximum spanning tree of symmetric gains, directed away from the first attribute."""
    graph = np.zeros(gains.shape, bool)
    linked = {0}
    for a, b in _grow(gains, 0).tolist():
        graph[(b, a) if a in linked else (a, b)] = True
        linked |= {a, b}
    return graph


def dependence_graph(sample: Sample, k: int) -> np.ndarray:
    """Sahami's graph, in which ties go to the earlier attribute."""
    n_attributes = sample.slots.shape[1] - 1
    everyone = stratify(sample, np.empty(0, np.int64))
    order = _descending(weigh(sample, everyone, n_attributes, np.arange(n_attributes), 0.0).gain / sample.total)
    graph = np.zeros((n_attributes, n_attributes), bool)
    if k:
        information = pair_gains(sample, 0.0) / sample.total
        for rank, child in enumerate(order):
            graph[child, order[_descending(information[child, order[:rank]])[:k]]] = True
    return graph


def _descending(information: np.ndarray) -> np.ndarray:
    return np.argsort(-information.round(11), kind="stable")


@kernel
def _grow(gains: np.ndarray, root: int) -> np.ndarray:
    """Prim's algorithm: the ordered pairs that link one new attribute each. Root -1 starts from the best pair."""
    n_attributes = len(gains)
    pairs = np.zeros((max(n_attributes - 1, 0), 2), np.int64)
    linked = np.zeros(n_attributes, np.bool_)
    if 0 <= root < n_attributes:
        linked[root] = True
    for step in range(len(pairs)):
        any_pair = step == 0 and root < 0
        best = -1e300
        for a in range(n_attributes):
            for b in range(n_attributes):
                if (
                    gains[a, b] > best
                    and (a != b if any_pair else linked[a] != linked[b])
                    and exceeds(gains[a, b], best)
                ):
                    pairs[step, 0], pairs[step, 1], best = a, b, gains[a, b]
        linked[pairs[step, 0]] = linked[pairs[step, 1]] = True
    return pairs
