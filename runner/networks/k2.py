"""The K2 algorithm (Cooper and Herskovits, 1992): each attribute gains parents, one by one, from those before it."""

import math

import numpy as np
from scipy.special import gammaln

from runner.networks.counting import Groups, Sample, split, stratify, weigh

_BAYES_PRIOR = 0.5
_ROUNDING = 1e-9


def k2_graph(sample: Sample, score: str, most_parents: int, start_naive: bool) -> np.ndarray:
    """``[child, parent]`` over a sample's columns. The last is the class, which counts as coming before all others."""
    target = len(sample.columns) - 1
    graph = np.zeros((target + 1, target + 1), bool)
    graph[:target, target] = start_naive
    start, order = stratify(sample, np.full(int(start_naive), target)), np.roll(np.arange(target + 1), 1)
    for child in range(target):
        strata, candidates = start, order[int(start_naive) : child + 1]
        while len(candidates) and len(parents := np.flatnonzero(graph[child])) < most_parents:
            gains = _gains(sample, score, child, parents, strata, candidates)
            if gains.max() <= _ROUNDING:
                break
            best = candidates[np.argmax(gains >= gains.max() * (1 - _ROUNDING))]
            graph[child, best] = True
            strata, candidates = split(sample, strata, best), candidates[candidates != best]
    return graph


def _gains(
    sample: Sample, score: str, child: int, parents: np.ndarray, strata: Groups, candidates: np.ndarray
) -> np.ndarray:
    """The rise in the child's score from each candidate. ``strata`` are the sample's groups by the parents."""
    if score == "bayes":
        return weigh(sample, strata, child, candidates, _BAYES_PRIOR).gain
    cards = np.diff(sample.offsets).astype(np.float64)
    configurations = cards[parents].prod()
    if score != "bdeu":
        cost = {"entropy": 0.0, "aic": 1.0, "mdl": math.log(sample.total) / 2}[score]
        new_parameters = configurations * (cards[candidates] - 1) * (cards[child] - 1)
        return weigh(sample, strata, child, candidates, 0.0).gain - cost * new_parameters

    # BDeu spreads a count of 1 over the table, so a new parent changes the prior of every cell too.
    in_cells, in_strata = (
        np.add.reduceat(sample.weights[groups.rows], groups.bounds[:-1])
        for groups in (split(sample, strata, child), strata)
    )

    def score_so_far(prior: float) -> float:
        whole = prior * cards[child]
        return (gammaln(in_cells + prior) - gammaln(prior)).sum() - (gammaln(in_strata + whole) - gammaln(whole)).sum()

    gains, prior = np.empty(len(candidates)), 1 / (configurations * cards[child])
    for card in np.unique(cards[candidates]):
        alike = cards[candidates] == card
        gains[alike] = weigh(sample, strata, child, candidates[alike], prior / card).gain
        gains[alike] += score_so_far(prior / card) - score_so_far(prior)
    return gains
