"""A Bayesian network by PC (Spirtes and Glymour, 1991), with the stable skeleton of Colombo and Maathuis."""

from itertools import combinations, count
from math import comb

import numpy as np

from runner.kernels import kernel
from runner.networks.counting import Sample, split, stratify
from runner.networks.independence import Criterion, dependence

MOST_SETS = 256
"""Conditioning sets of one size that are tried for one attribute. PC is otherwise exponential in the neighbours."""

Separators = dict[tuple[int, int], tuple[int, ...]]


def learn_pc(sample: Sample, test: Criterion) -> np.ndarray:
    """``graph[child, parent]``: an acyclic graph on PC's skeleton, with its v-structures as far as they agree."""
    adjacent, separators = find_skeleton(sample, test)
    return orient(adjacent, separators)


def find_skeleton(sample: Sample, test: Criterion) -> tuple[np.ndarray, Separators]:
    """The symmetric matrix of edges, and what separated each ascending pair that is not independent outright."""
    n_attributes = sample.slots.shape[1]
    adjacent = ~np.eye(n_attributes, dtype=bool)
    weakest = np.full(adjacent.shape, np.inf)
    separators: Separators = {}
    for size in count():
        # Fixed for the round, so that the skeleton does not depend on the order of the attributes.
        pools = [_pool(np.flatnonzero(row), weakest[target], size) for target, row in enumerate(adjacent)]
        if all(len(pool) <= size for pool in pools):
            break
        for target, pool in enumerate(pools):
            if len(pool) < size:
                continue
            subsets = np.array(list(combinations(pool, size)), np.int64)
            found = _separate(sample, test, target, subsets, adjacent[target], weakest[target])
            for other in np.flatnonzero(found >= 0).tolist():
                adjacent[other, target] = False
                if size:
                    separators[min(target, other), max(target, other)] = tuple(subsets[found[other]].tolist())
    return adjacent, separators


@kernel
def _separate(
    sample: Sample, test: Criterion, target: int, subsets: np.ndarray, adjacent: np.ndarray, weakest: np.ndarray
) -> np.ndarray:
    """For each attribute, the first row of ``subsets`` that parts it from the target, or -1.

    Updates the target's neighbours and the least strength seen of each. Successive subsets share their first members,
    and so the strata of those.
    """
    found, candidates = np.full(len(adjacent), -1), np.empty(len(adjacent), np.int64)
    strata, last = [stratify(sample, subsets[0, :0])], subsets[0]
    for row in range(len(subsets)):
        given, n_candidates = subsets[row], 0
        for other in range(len(adjacent)):
            if adjacent[other] and other not in given:
                candidates[n_candidates] = other
                n_candidates += 1
        if not n_candidates:
            continue
        shared = 0
        while shared < len(strata) - 1 and given[shared] == last[shared]:
            shared += 1
        strata, last = strata[: shared + 1], given
        for attribute in given[shared:]:
            strata.append(split(sample, strata[-1], attribute))
        strengths = dependence(sample, test, target, given, strata[-1], candidates[:n_candidates])
        for k in range(n_candidates):
            other = candidates[k]
            weakest[other] = min(weakest[other], strengths[k])
            if strengths[k] <= 0:
                adjacent[other], found[other] = False, row
    return found


def _pool(neighbours: np.ndarray, strengths: np.ndarray, size: int) -> list[int]:
    """The neighbours to condition on, strongest first: as many as `MOST_SETS` allows."""
    n_kept = len(neighbours)
    while comb(n_kept, size) > MOST_SETS:
        n_kept -= 1
    return neighbours[np.argsort(-strengths[neighbours].round(6), kind="stable")[:n_kept]].tolist()


def orient(adjacent: np.ndarray, separators: Separators) -> np.ndarray:
    """Mark the v-structures, then direct every edge by taking sinks away (Dor and Tarsi, 1992).

    Tests on a sample can contradict each other, so that no node is a proper sink. The one that overrules the fewest
    marks, and then makes the fewest new v-structures, is taken.
    """
    neighbours = {node: set(np.flatnonzero(row).tolist()) for node, row in enumerate(adjacent)}
    marked = np.zeros_like(adjacent)
    for middle, around in neighbours.items():
        for a, b in combinations(sorted(around), 2):
            if not adjacent[a, b] and middle not in separators.get((a, b), ()):
                marked[middle, a] = marked[middle, b] = True

    def faults(node: int) -> tuple[int, int, int]:
        around = neighbours[node]
        overruled = sum(bool(marked[other, node]) for other in around)
        unmarried = sum(len(around - neighbours[other]) - 1 for other in around if not marked[node, other])
        return overruled, unmarried, -node

    graph = np.zeros_like(adjacent)
    remaining = {node: faults(node) for node in neighbours}
    while remaining:
        sink = min(remaining, key=remaining.__getitem__)
        del remaining[sink]
        for parent in neighbours[sink]:
            graph[sink, parent] = True
            neighbours[parent].remove(sink)
        remaining.update({parent: faults(parent) for parent in neighbours[sink]})
    return graph
