"""Estimating how long a mining will take, from a short trial."""

import time
from collections.abc import Callable

import numpy as np

from runner.emm.data import MiningData
from runner.emm.distance.quality import Scorer
from runner.emm.settings import EmmSettings

_BUDGET = 0.1
_PROBED_REFITS = 4


def probe(data: MiningData, settings: EmmSettings, searching: bool) -> tuple[float, float]:
    """CPU seconds for one subgroup's refits and, if ``searching``, for a whole search."""
    descriptors = data.descriptors
    few = settings.model_copy(update={"refits": min(settings.refits, _PROBED_REFITS)})
    scorer = Scorer(data.targets, data.cards, few)
    random = np.random.default_rng(0)
    rows, refits, searched = descriptors.select(()), 0.0, 0.0
    for level in range(min(settings.depth, 2) if searching else 1):
        conditions = descriptors.refinements(rows, settings.bins, settings.min_size)
        if not conditions:
            break
        sample = descriptors.narrow(rows, conditions[random.permutation(len(conditions))[:256]])
        if level == 0:
            refits = _seconds_each(scorer.score, sample) * settings.refits / few.refits
            searched = refits * settings.top
        parents = 1 if level == 0 else settings.beam_width * (settings.depth - 1)
        searched += parents * len(conditions) * _seconds_each(scorer.score_once, sample)
        rows = sample[scorer.score_once(sample[:8]).argmax()]
    return refits, searched


def _seconds_each(work: Callable[[np.ndarray], object], row_sets: np.ndarray) -> float:
    """Time the work per set of rows, on batches that double until the time or the sets run out."""
    start, done = time.thread_time(), 0
    while done < len(row_sets) and time.thread_time() - start < _BUDGET:
        batch = row_sets[done : 2 * done + 2]
        work(batch)
        done += len(batch)
    return (time.thread_time() - start) / done
