"""The fast, approximate evidence of changed links that the search goes by. No p-value rests on it.

After one fit per target, each row has a term of each link's score. A subgroup's scores are sums of those terms, so
thousands of subgroups take one matrix product and no fit.
"""

from collections.abc import Iterator

import numpy as np

from runner.emm.dependence.model import Model
from runner.networks.bitsets import unpack

_TYPICAL_CHANGE = 1.5
"""The prior's standard deviation of a change in a log odds ratio."""
_TYPICAL_LINKS, _MOST_LIKELY = 3, 0.3
"""The prior expects so many changed links, but gives none a higher chance than this."""
_MOST_LINKS, _FEWEST_LINKS, _MOST_TERMS = 1000, 50, 25_000_000
_MOST_TESTED_LINKS = 30
_BATCH_CELLS = 2**21


class Evidence:
    """Scores subgroups on the rows with the positions ``rows``, and reads no other row's targets.

    If the links are too many, it keeps those that change most in one of the subgroups ``screening``.
    """

    def __init__(self, model: Model, rows: np.ndarray, screening: np.ndarray) -> None:
        self._model, self._rows = model, rows
        self._chance = min(_MOST_LIKELY, _TYPICAL_LINKS / len(model.links))
        self.links = model.links
        most = int(np.clip(_MOST_TERMS // len(rows), _FEWEST_LINKS, _MOST_LINKS))
        if len(self.links) > most:
            self.links = self.links[np.sort(np.argsort(-self._screen(screening), kind="stable")[:most])]
        self._terms = np.zeros((len(rows), len(self.links)), np.float32)
        self._variances = np.zeros_like(self._terms)
        for target, positions, values, others in model.ends(self.links):
            terms, variances = self._one_end(target, values, others)
            self._terms[:, positions] += terms
            self._variances[:, positions] += variances
        self._variances = (self._variances + self._terms**2) / 2

    def log_bayes_factors(self, row_sets: np.ndarray) -> np.ndarray:
        """For each subgroup, the evidence that a few links differ in it, against none, in nats."""
        factors = [
            self._by_link(*_contrast(inside, self._terms, self._variances)).sum(axis=1, dtype=float)
            for inside in self._batches(row_sets)
        ]
        return np.concatenate([np.zeros(0), *factors]).round(3)

    def likely_changes(self, row_set: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The links that seem to change in a subgroup, and each one's expected change, the largest scaled to ±1."""
        (inside,) = self._batches(row_set[np.newaxis])
        (scores,), (variances,) = _contrast(inside, self._terms, self._variances)
        changed = 1 - (1 - self._chance) * np.exp(-self._by_link(scores, variances).astype(float))
        changes = changed * scores / (1 + _prior_ratio(variances))
        gains = np.abs(changes * scores)
        chosen = np.argsort(-gains, kind="stable")[:_MOST_TESTED_LINKS]
        chosen = chosen[gains[chosen] >= gains.max() / 100]
        return self.links[chosen], changes[chosen] / max(np.abs(changes[chosen]).max(), 1e-30)

    def explain(self, row_set: np.ndarray) -> None:
        """Take a subgroup's changes out of the terms, so that other subgroups get no credit for them."""
        ((inside,),) = self._batches(row_set[np.newaxis])
        for side in (inside > 0, inside == 0):
            variances = self._variances[side]
            self._terms[side] -= variances * self._terms[side].sum(axis=0) / (variances.sum(axis=0) + 1e-9)

    def information(self) -> np.ndarray:
        """For each link, the inverse variance of its log odds ratio, allowing for groups."""
        plain = (self._terms**2).sum(axis=0) + 1e-9
        grouped = (self._model.by_group(self._terms.T, self._rows) ** 2).sum(axis=1)
        return self._variances.sum(axis=0) / 4 / np.maximum(1, grouped / plain)

    def _one_end(self, target: int, values: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What one target's regression adds to its links' terms and variances, rows × links: about half of each."""
        fit, indicators = self._model.regress(target, self._rows, self._model.covariates.terms)
        probabilities, partners = fit.probabilities[:, values], indicators[:, others]
        return fit.residuals[:, values] * partners, 2 * probabilities * (1 - probabilities) * partners**2

    def _screen(self, row_sets: np.ndarray) -> np.ndarray:
        """Each link's best evidence in any of the subgroups, judged from the first of its targets."""
        best, batches = np.zeros(len(self.links)), list(self._batches(row_sets))
        for target, positions, values, others in self._model.ends(self.links):
            first = self._model.target_of[others] > target
            terms, variances = (
                2 * half.astype(np.float32) for half in self._one_end(target, values[first], others[first])
            )
            for inside in batches:
                evidence = self._by_link(*_contrast(inside, terms, (variances + terms**2) / 2))
                best[positions[first]] = np.maximum(best[positions[first]], evidence.max(axis=0))
        return best

    def _batches(self, row_sets: np.ndarray) -> Iterator[np.ndarray]:
        """The subgroups as matrices of 0 and 1, subgroups × rows, of bounded size."""
        n_rows = len(self._model.indicators)
        step = max(1, _BATCH_CELLS // n_rows)
        for start in range(0, len(row_sets), step):
            yield unpack(row_sets[start : start + step], n_rows).take(self._rows, axis=1).astype(np.float32)

    def _by_link(self, scores: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Log Bayes factors of normal scores, under a prior in which a link changes with a small chance."""
        ratio = _prior_ratio(variances)
        if_changed = (scores**2 * (_TYPICAL_CHANGE**2 / 4) / (1 + ratio) - np.log(1 + ratio)) / 2
        capped = np.minimum(if_changed, 50)
        # NumPy's log and exp are several times as fast as its log1p and expm1, and precise enough.
        return np.log(1 + self._chance * (np.exp(capped) - 1)) + (if_changed - capped)


def _prior_ratio(variances: np.ndarray) -> np.ndarray:
    """The prior's variance over the estimate's. A score counts its link from both ends, so its variance is fourfold."""
    return _TYPICAL_CHANGE**2 / 4 * variances


def _contrast(inside: np.ndarray, terms: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scores of a difference between each subgroup and the rest, and their variances, subgroups × links."""
    total = variances.sum(axis=0) + 1e-9
    share = np.clip(inside @ variances / total, 0, 1)
    return inside @ terms - share * terms.sum(axis=0), share * (1 - share) * total
