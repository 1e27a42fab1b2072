"""Beam search for exceptional subgroups (Duivesteijn et al., 2010, sections II-A and IV)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from runner.emm.conditions import Descriptors, Pattern, Refinements, extend
from runner.emm.settings import EmmSettings
from runner.networks.bitsets import fingerprints

_BATCH_WORDS = 2**21


class Candidate(NamedTuple):
    pattern: Pattern
    rows: np.ndarray
    quality: float = 0.0


def beam_search(
    descriptors: Descriptors, quality_of: Callable[[np.ndarray], np.ndarray], settings: EmmSettings, cost: float = 0
) -> tuple[list[Candidate], int]:
    """Refine the best subgroups of each level. Returns the ``top`` best, and how many sets of rows were scored.

    A set of rows is scored once, under the first description met. Each level takes ``cost`` off its quality.
    """
    everything = descriptors.select(())
    seen = set(fingerprints(everything[np.newaxis]).tolist())
    beam, best = [Candidate((), everything)], list[Candidate]()
    n_kept = max(settings.beam_width, settings.top)
    for depth in range(1, settings.depth + 1):
        level: list[Candidate] = []
        for parent in beam:
            for conditions, row_sets in _new_refinements(descriptors, parent.rows, settings, seen):
                qualities = quality_of(row_sets) - cost * depth
                bar = level[-1].quality if len(level) == n_kept else -np.inf
                level += [
                    Candidate(extend(parent.pattern, conditions.condition(i)), row_sets[i].copy(), qualities[i])
                    for i in np.argsort(-qualities, kind="stable")[:n_kept].tolist()
                    if qualities[i] > bar
                ]
                level = _best(level, n_kept)
        beam, best = level[: settings.beam_width], _best(best + level, settings.top)
    return best, len(seen) - 1


def _best(candidates: list[Candidate], n: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.quality)[:n]


def _new_refinements(
    descriptors: Descriptors, rows: np.ndarray, settings: EmmSettings, seen: set[int]
) -> Iterator[tuple[Refinements, np.ndarray]]:
    """The refinements whose rows are not in ``seen``, which gains them, in batches of bounded memory."""
    conditions = descriptors.refinements(rows, settings.bins, settings.min_size)
    step = max(1, _BATCH_WORDS // len(rows))
    for start in range(0, len(conditions), step):
        batch = conditions[start : start + step]
        row_sets = descriptors.narrow(rows, batch)
        new = np.zeros(len(batch), bool)
        for i, fingerprint in enumerate(fingerprints(row_sets).tolist()):
            if fingerprint not in seen:
                seen.add(fingerprint)
                new[i] = True
        yield batch[new], row_sets[new]


def overlaps(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The rows shared with each of the others, as a share of the rows in either."""
    return np.bitwise_count(rows & others).sum(axis=1) / np.bitwise_count(rows | others).sum(axis=1)


def distinct(row_sets: np.ndarray, max_overlap: float, most: int) -> list[int]:
    """Going down a ranking, the positions of the subgroups that overlap little with each one taken before."""
    taken: list[int] = []
    for i, rows in enumerate(row_sets):
        if len(taken) < most and (overlaps(rows, row_sets[taken]) <= max_overlap).all():
            taken.append(i)
    return taken
