"""How exceptional a set of rows is: how far its targets' network lies from the whole data's."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from runner.emm.settings import EmmSettings
from runner.networks.bdeu.scores import NetworkFitter
from runner.networks.bitsets import sizes
from runner.networks.distances import edit_distances, essential_distances
from runner.networks.hellinger import Hellinger

SCORE = np.dtype([(name, float) for name in ("quality", "distance", "quality_sd", "quality_min", "quality_max")])
"""Quality and distance are means over all pairs of a network of the subgroup and one of the whole data."""


def split_entropy(n_covered: np.ndarray, n_rows: int) -> np.ndarray:
    """Bits of information in splitting a subgroup from the rest (Duivesteijn et al., 2010, section III-C).

    >>> split_entropy(np.array([50, 100]), 100).tolist()
    [1.0, 0.0]
    """
    counts = np.array([n_covered, n_rows - n_covered])
    return (counts / n_rows * np.log2(n_rows / np.maximum(counts, 1))).sum(axis=0)


class Scorer:
    """Scores sets of rows of one table of targets. A score depends on the rows' values and the settings alone."""

    def __init__(self, targets: np.ndarray, cards: np.ndarray, settings: EmmSettings, threads: int = 1) -> None:
        self._targets, self._cards, self._settings, self._threads = targets, cards, settings, threads
        self._local = threading.local()
        # The refits' seeds are not the search's, so a lucky first fit does not carry over to the final quality.
        seeds = np.random.SeedSequence(settings.seed).generate_state(settings.refits + 1, np.uint64)
        self._search_seed, self._refit_seeds = seeds[:1], seeds[1:]
        fitter = self._fitter()
        self.whole, self.whole_scores = self.refit(fitter.all_rows[0])
        if settings.quality == "hellinger":
            self._hellinger = Hellinger(targets, fitter.distinct, fitter.all_rows[0], self.whole, settings.seed)

    def refit(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fit the networks that a subgroup's final quality comes from. Returns them and their BDeu scores."""
        networks, scores = self._fitter().fit(rows[np.newaxis], self._refit_seeds)
        return networks[0], scores[0]

    def score_once(self, row_sets: np.ndarray) -> np.ndarray:
        """Score each set of rows by a single fit, as the search does."""
        return self._score(row_sets, self._search_seed)["quality"]

    def score(self, row_sets: np.ndarray) -> np.ndarray:
        """A `SCORE` for each set of rows, from its refits."""
        return self._score(row_sets, self._refit_seeds)

    def _fitter(self) -> NetworkFitter:
        if not hasattr(self._local, "fitter"):
            isolate = self._settings.constant_targets == "isolate"
            self._local.fitter = NetworkFitter(
                self._targets, self._cards, self._settings.restarts, isolate_constant=isolate
            )
        return self._local.fitter

    def _score(self, row_sets: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Score in batches of some hundredths of a second, so that threads can share them and Ctrl-C is heard."""
        work = len(self._cards) ** 2 * len(seeds) * (1 + self._settings.restarts)
        step = max(1, min(50_000 // work, -(-len(row_sets) // self._threads)))
        batches = [row_sets[start : start + step] for start in range(0, len(row_sets), step)]
        if self._threads == 1 or len(batches) < 2:
            scores = [self._score_batch(batch, seeds) for batch in batches]
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                scores = list(pool.map(self._score_batch, batches, [seeds] * len(batches)))
        return np.concatenate(scores) if scores else np.zeros(0, SCORE)

    def _score_batch(self, row_sets: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        networks, _ = self._fitter().fit(row_sets, seeds)
        measure = self._settings.quality
        if measure == "hellinger":
            distances = self._hellinger.distances(row_sets, networks)
        else:
            between = essential_distances if measure == "essential" else edit_distances
            distances = between(networks.reshape(-1, *networks.shape[2:]), self.whole)
        distances = distances.reshape(len(row_sets), -1)
        scores = np.zeros(len(row_sets), SCORE)
        weight = 1 if measure == "edit_distance" else np.sqrt(split_entropy(sizes(row_sets), len(self._targets)))
        scores["distance"] = distances.mean(axis=1)
        # Rounded, so that equal qualities tie whatever order they were summed in.
        scores["quality"] = (weight * scores["distance"]).round(12)
        if len(seeds) > 1 or len(self.whole) == 1:
            for name, spread in (("quality_sd", np.std), ("quality_min", np.min), ("quality_max", np.max)):
                scores[name] = (weight * spread(distances, axis=1)).round(12)
        return scores
