"""Sharing out whole groups of rows, such as patients, so that each part has about the classes of the whole."""

from typing import NamedTuple

import numpy as np

from runner.kernels import kernel
from runner.resampling.java_random import JavaRandom


class _Tally(NamedTuple):
    """The rows of each class in each group. Only pairs that occur are listed, group by group."""

    group_of_row: np.ndarray
    sizes: np.ndarray
    starts: np.ndarray
    """Group g's pairs are those from ``starts[g]`` up to ``starts[g + 1]``."""
    classes: np.ndarray
    counts: np.ndarray


def _tally(y: np.ndarray, groups: np.ndarray) -> _Tally:
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    n_classes = int(y.max()) + 1
    pairs, counts = np.unique(group_of_row * n_classes + y, return_counts=True)
    starts = np.searchsorted(pairs, np.arange(len(sizes) + 1) * n_classes)
    return _Tally(group_of_row, sizes, starts, pairs % n_classes, counts)


def deal_groups(y: np.ndarray, groups: np.ndarray, shares: np.ndarray, random: JavaRandom) -> np.ndarray:
    """Each row's part, where part p is to hold ``shares[p]`` of every class. There are no fewer groups than parts.

    Large groups go first, so that the small ones can even things out. Groups within the same power of two of size go in
    random order: a strict order by size would give every seed the same parts.
    """
    tally = _tally(y, groups)
    order = random.shuffled(np.arange(len(tally.sizes)))
    _, magnitude = np.frexp(tally.sizes[order])
    order = order[np.argsort(-magnitude, kind="stable")]
    parts = _fill_parts(order, tally.starts, tally.classes, tally.counts, np.bincount(y), shares)
    return parts[tally.group_of_row]


@kernel
def _fill_parts(
    order: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    counts: np.ndarray,
    class_sizes: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """Put each group where it adds least to χ² between class counts and their due; on a tie, in the emptiest part."""
    held = np.zeros((len(shares), len(class_sizes)))
    sizes = np.zeros(len(shares))
    parts = np.zeros(len(order), np.int64)
    n_empty = len(shares)
    for step in range(len(order)):
        group = order[step]
        best, best_cost = 0, np.inf
        for part in range(len(shares)):
            if sizes[part] > 0 and len(order) - step == n_empty:  # the remaining groups are needed for the empty parts
                continue
            cost = 0.0
            for pair in range(starts[group], starts[group + 1]):
                due = shares[part] * class_sizes[classes[pair]]
                cost += counts[pair] * (2 * held[part, classes[pair]] + counts[pair]) / due
            if cost < best_cost or (cost == best_cost and sizes[part] / shares[part] < sizes[best] / shares[best]):
                best, best_cost = part, cost
        parts[group] = best
        if sizes[best] == 0:
            n_empty -= 1
        for pair in range(starts[group], starts[group + 1]):
            held[best, classes[pair]] += counts[pair]
            sizes[best] += counts[pair]
    return parts


def entry_percents(y: np.ndarray, groups: np.ndarray, random: JavaRandom) -> np.ndarray:
    """For each row, the sample size in percent above which its group belongs to the sample.

    Groups queue in random order, in one queue per class; a mixed group joins that of its rarest class. The first group
    to hold each class enters at 0, so that no sample lacks a class.
    """
    tally = _tally(y, groups)
    by_rarity = np.argsort(np.bincount(y), kind="stable")
    queue_of_group = np.minimum.reduceat(np.argsort(by_rarity)[tally.classes], tally.starts[:-1])
    order = random.shuffled(np.arange(len(tally.sizes)))
    order = order[np.argsort(queue_of_group[order], kind="stable")]
    entry = np.empty(len(order))
    for queue in np.split(order, np.flatnonzero(np.diff(queue_of_group[order])) + 1):
        sizes = tally.sizes[queue]
        # Entering at a random point of a group, not at its start or middle, makes a sample's size right on average.
        entry[queue] = 100 * (np.cumsum(sizes) - (1 - random.next_double()) * sizes) / sizes.sum()
    rows = np.argsort(entry[tally.group_of_row], kind="stable")
    _, firsts = np.unique(y[rows], return_index=True)
    entry[tally.group_of_row[rows[firsts]]] = 0
    return entry[tally.group_of_row]
