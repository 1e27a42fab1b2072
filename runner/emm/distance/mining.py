"""The tasks of a mining by a distance between networks."""

import numpy as np

from runner.emm.conditions import Descriptors, Pattern
from runner.emm.data import MiningData
from runner.emm.descriptions import with_round_cuts
from runner.emm.distance.edges import compare_networks
from runner.emm.distance.quality import SCORE, Scorer
from runner.emm.distance.significance import shuffled
from runner.emm.results import Detail, SearchResult, ShuffledSearch, Summary
from runner.emm.search import beam_search
from runner.emm.settings import EmmSettings
from runner.emm.summaries import summarise


def search(data: MiningData, settings: EmmSettings, threads: int) -> SearchResult:
    """Rank subgroups by their quality after the refits; of equals, the shorter description goes first."""
    descriptors, scorer = data.descriptors, Scorer(data.targets, data.cards, settings, threads)
    best, n_scored = beam_search(descriptors, scorer.score_once, settings)
    scores = scorer.score(np.array([candidate.rows for candidate in best]))
    summaries = [
        _summary(descriptors, with_round_cuts(candidate.pattern, descriptors), score)
        for candidate, score in zip(best, scores, strict=True)
    ]
    summaries.sort(key=lambda summary: (-summary.quality, summary.conditions))
    return SearchResult(candidates=n_scored, subgroups=summaries)


def search_shuffled(data: MiningData, number: int, settings: EmmSettings, threads: int) -> ShuffledSearch:
    """The best quality of a whole search, refits included, with the targets' rows shuffled."""
    scorer = Scorer(shuffled(data.targets, settings.seed, number), data.cards, settings, threads)
    best, _ = beam_search(data.descriptors, scorer.score_once, settings)
    return ShuffledSearch(best=scorer.score(np.array([candidate.rows for candidate in best]))["quality"].max(initial=0))


def evaluate(data: MiningData, pattern: Pattern, settings: EmmSettings, threads: int) -> Detail:
    """One subgroup's quality, and its network beside the whole data's."""
    scorer = Scorer(data.targets, data.cards, settings, threads)
    (score,) = scorer.score(data.descriptors.select(pattern)[np.newaxis])
    return Detail(summary=_summary(data.descriptors, pattern, score), portrait=compare_networks(data, pattern, scorer))


def _summary(descriptors: Descriptors, pattern: Pattern, score: np.void) -> Summary:
    return summarise(descriptors, pattern, **{name: float(score[name]) for name in SCORE.names or ()})
