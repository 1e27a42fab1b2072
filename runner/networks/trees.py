"""The graphs of TAN and kDB, from the dependence between pairs of attributes given the class.

A sample's last column is the class. Graphs are ``[child, parent]`` over the other columns.
"""

import numpy as np

from runner.kernels import inner, kernel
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


@inner
def _is_better(gain: float, pair: int, best_gain: float, best_pair: int) -> bool:
    """Of gains that differ by rounding error alone, the first pair in row order wins."""
    return exceeds(gain, best_gain) or (pair < best_pair and not exceeds(best_gain, gain))


@kernel
def _grow(gains: np.ndarray, root: int) -> np.ndarray:
    """Prim's algorithm: the ordered pairs that link one new attribute each. Root -1 starts from the best pair.

    Each attribute outside the tree remembers its best pair with one inside, so the time is quadratic. The pair (a, b)
    is held as the number ``a * n + b``.
    """
    n = len(gains)
    pairs = np.zeros((max(n - 1, 0), 2), np.int64)
    linked, offers, offered_pairs = np.zeros(n, np.bool_), np.full(n, -1e300), np.zeros(n, np.int64)
    newest, best = root, -1e300
    for a in range(n if root < 0 else 0):
        for b in range(n):
            if a != b and exceeds(gains[a, b], best):
                newest, best = a, gains[a, b]
    for step in range(len(pairs)):
        linked[newest] = True
        chosen = -1
        for other in range(n):
            if linked[other]:
                continue
            for a, b in ((newest, other), (other, newest)):
                if _is_better(gains[a, b], a * n + b, offers[other], offered_pairs[other]):
                    offers[other], offered_pairs[other] = gains[a, b], a * n + b
            if chosen < 0 or _is_better(offers[other], offered_pairs[other], offers[chosen], offered_pairs[chosen]):
                chosen = other
        pairs[step, 0], pairs[step, 1] = offered_pairs[chosen] // n, offered_pairs[chosen] % n
        newest = chosen
    return pairs
