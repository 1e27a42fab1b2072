"""The search for subgroups of changed dependence, and its test.

The rows are split in halves. One half picks a few subgroups, and for each the links that change and their signs. The
other half tests just that, so the search cannot flatter the test. Then the halves change places.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from runner.emm.conditions import Descriptors, Pattern, extend
from runner.emm.data import MiningData
from runner.emm.dependence.comparison import Comparison
from runner.emm.dependence.evidence import Evidence
from runner.emm.dependence.model import Model
from runner.emm.descriptions import with_round_cuts
from runner.emm.results import DependenceSearch, Detail, LinkChange, SearchResult
from runner.emm.search import Candidate, beam_search, overlaps
from runner.emm.settings import EmmSettings
from runner.emm.summaries import members, summarise
from runner.networks.bitsets import sizes

_CLEARLY_CONFIRMED = 0.001
"""Subgroups with a p up to this are ranked by quality, which tells better than p whose description fits best."""
_FALSE_DISCOVERY_RATE = 0.05
"""Among the links that are named in a subgroup."""
_MOST_NAMED_LINKS = 10


@dataclass(frozen=True)
class _Test:
    p: float
    links: np.ndarray
    link_p: np.ndarray
    """Each link's own p-value, corrected for the other links."""


def search(data: MiningData, settings: EmmSettings) -> SearchResult:
    """Rank subgroups: those that were tested come first, then the rest by quality."""
    descriptors, model = data.descriptors, Model(data)
    singles = _single_conditions(descriptors, settings)
    if not singles:
        return SearchResult(candidates=0, subgroups=[])
    n_rows, cost = descriptors.n_rows, math.log(len(singles))
    candidates, tests, n_scored = _search_halves(data, model, _without_repeats(singles), settings, cost)
    evidence = Evidence(model, np.arange(n_rows), _row_sets([candidates[key] for key in tests]))
    qualities = dict(zip(candidates, _qualities(evidence, [*candidates.values()], n_rows, cost), strict=True))

    def place(key: bytes) -> tuple[float, float]:
        return max(tests[key].p, _CLEARLY_CONFIRMED) if key in tests else math.inf, -qualities[key]

    summaries, details, leading = [], [], list[Candidate]()
    for key in sorted(candidates, key=place)[: settings.top]:
        candidate, test = candidates[key], tests.get(key)
        pattern = with_round_cuts(candidate.pattern, descriptors)
        summaries.append(summarise(descriptors, pattern, quality=qualities[key], p=test.p if test else None))
        if test and len(leading) < settings.leading and _is_new(candidate, leading, descriptors, settings):
            leading.append(candidate)
            named = _name_links(model, Comparison(model, descriptors, pattern), test)
            details.append(Detail(summary=summaries[-1], members=members(data, pattern), links=named))
    information = evidence.information()
    about = DependenceSearch(
        tested=len(tests),
        leading=details,
        detectable_at_best=_detectable_ratio(information.max(), len(singles) * len(model.links)),
        detectable_typically=_detectable_ratio(np.median(information), len(singles) * len(model.links)),
        covariates=model.covariates.terms.shape[1] - 1,
        covariates_complete=model.covariates.complete,
    )
    return SearchResult(candidates=n_scored, subgroups=summaries, dependence=about)


def evaluate(data: MiningData, pattern: Pattern, settings: EmmSettings) -> Detail:
    """Test a subgroup that was written in advance, on all rows: each link two-sided, combined by Simes' rule."""
    descriptors, model = data.descriptors, Model(data)
    candidate, rows = Candidate(pattern, descriptors.select(pattern)), np.arange(descriptors.n_rows)
    evidence, comparison = Evidence(model, rows, _row_sets([candidate])), Comparison(model, descriptors, pattern)
    links, _ = evidence.likely_changes(candidate.rows)
    p = np.ones(len(model.links))  # The links that show no sign of a change count as tested all the same.
    p[: len(links)] = 2 * ndtr(-np.abs(comparison.z_scores(rows, links, np.eye(len(links)))))
    link_p = _false_discovery_rates(p)[: len(links)]
    cost = math.log(max(1, len(_single_conditions(descriptors, settings))))
    (quality,) = _qualities(evidence, [candidate], descriptors.n_rows, cost)
    return Detail(
        summary=summarise(descriptors, pattern, quality=quality, p=link_p.min()),
        members=members(data, pattern),
        links=_name_links(model, comparison, _Test(p=link_p.min(), links=links, link_p=link_p)),
    )


def split_rows(data: MiningData, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of two random halves of the rows. Whole groups are dealt in turn, the largest first."""
    groups = np.arange(len(data.rows)) if data.groups is None else data.groups
    counts = np.bincount(groups)
    order = np.lexsort((np.random.default_rng(seed).random(len(counts)), -counts))
    first = np.isin(groups, order[::2])
    return np.flatnonzero(first), np.flatnonzero(~first)


def _search_halves(
    data: MiningData, model: Model, singles: list[Candidate], settings: EmmSettings, cost: float
) -> tuple[dict[bytes, Candidate], dict[bytes, _Test], int]:
    """Search each half, and test its choices on the other.

    Returns the best candidates and the tests, both keyed by the subgroup's rows, and how many sets were scored.
    """
    descriptors = data.descriptors
    candidates: dict[bytes, Candidate] = {}
    tests: dict[bytes, _Test] = {}
    n_scored, halves = 0, split_rows(data, settings.seed)
    for searched, held_out in (halves, halves[::-1]):
        evidence = Evidence(model, searched, _row_sets(singles))
        best, n = beam_search(descriptors, evidence.log_bayes_factors, settings, cost)
        n_scored += n
        for candidate in [*singles, *best]:
            candidates.setdefault(candidate.rows.tobytes(), candidate)
        chosen = _choose(evidence, [*singles, *best], descriptors.n_rows, cost, math.ceil(settings.leading / 2))
        # Bonferroni's correction, with most of each half's share of the level going to its first choice.
        shares = 1 / np.arange(1, len(chosen) + 1) ** 2
        for (candidate, links, changes), share in zip(chosen, shares / shares.sum() / 2, strict=True):
            key = candidate.rows.tobytes()
            comparison = Comparison(model, descriptors, candidates[key].pattern)
            together_then_each = np.vstack([changes, np.diag(np.sign(changes))])
            p = ndtr(-comparison.z_scores(held_out, links, together_then_each))
            test = _Test(p=min(1.0, p[0] / share), links=links, link_p=_false_discovery_rates(p[1:]))
            if key not in tests or test.p < tests[key].p:
                tests[key] = test
    return candidates, tests, n_scored


def _single_conditions(descriptors: Descriptors, settings: EmmSettings) -> list[Candidate]:
    everything = descriptors.select(())
    conditions = descriptors.refinements(everything, settings.bins, settings.min_size)
    row_sets = descriptors.narrow(everything, conditions)
    return [Candidate(extend((), conditions.condition(i)), rows) for i, rows in enumerate(row_sets)]


def _without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """The first candidate for each set of rows."""
    first: dict[bytes, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.rows.tobytes(), candidate)
    return list(first.values())


def _row_sets(candidates: list[Candidate]) -> np.ndarray:
    return np.array([candidate.rows for candidate in candidates])


def _qualities(evidence: Evidence, candidates: list[Candidate], n_rows: int, cost: float) -> np.ndarray:
    """The evidence, less ``cost`` per condition. A subgroup ties with its complement, so the larger loses 1 more."""
    row_sets, lengths = _row_sets(candidates), np.array([len(candidate.pattern) for candidate in candidates])
    return (evidence.log_bayes_factors(row_sets) - cost * lengths - (sizes(row_sets) > n_rows / 2)).round(3)


def _choose(
    evidence: Evidence, candidates: list[Candidate], n_rows: int, cost: float, most: int
) -> list[tuple[Candidate, np.ndarray, np.ndarray]]:
    """The subgroups to test, with their likely changes: the best, then each that has a quality above 0 beyond those."""
    chosen: list[tuple[Candidate, np.ndarray, np.ndarray]] = []
    while len(chosen) < most:
        qualities = _qualities(evidence, candidates, n_rows, cost)
        if chosen and qualities.max() <= 0:
            break
        best = candidates[qualities.argmax()]
        chosen.append((best, *evidence.likely_changes(best.rows)))
        evidence.explain(best.rows)
    return chosen


def _is_new(candidate: Candidate, earlier: list[Candidate], descriptors: Descriptors, settings: EmmSettings) -> bool:
    """Whether a subgroup overlaps little with each earlier one, as does its complement, which says the same."""
    sides = candidate.rows, descriptors.select(()) & ~candidate.rows
    return not earlier or all((overlaps(rows, _row_sets(earlier)) <= settings.max_overlap).all() for rows in sides)


def _name_links(model: Model, comparison: Comparison, test: _Test) -> list[LinkChange]:
    """The clearest link, and any other whose change is confirmed by itself; one for each pair of targets."""
    clearest: dict[tuple[int, ...], int] = {}
    for i in np.argsort(test.link_p, kind="stable").tolist():
        if not clearest or (test.link_p[i] <= _FALSE_DISCOVERY_RATE and len(clearest) < _MOST_NAMED_LINKS):
            clearest.setdefault(tuple(model.target_of[test.links[i]].tolist()), i)
    changes = []
    for (a, b), i in clearest.items():
        inside, outside = comparison.odds_ratios(test.links[i], test.links[list(clearest.values())])
        state_a, state_b = (model.state_of[column] for column in test.links[i])
        changes.append(
            LinkChange(a=a, b=b, state_a=state_a, state_b=state_b, inside=inside, outside=outside, p=test.link_p[i])
        )
    return changes


def _detectable_ratio(information: float, n_choices: int) -> float:
    """By what factor a link's odds ratio must differ, in a third of the rows, to have a fair chance.

    In half of the rows its z-score must stand out among the search's choices of a condition and a link, and must pass
    the test. This is a rough guide, since it takes the link to be as well measured after the change as before.
    """
    z = max(math.sqrt(2 * math.log(n_choices)), 1.96 + 0.84)
    return math.exp(min(z / math.sqrt(information / 2 * (1 / 3) * (2 / 3) + 1e-9), 100))


def _false_discovery_rates(p: np.ndarray) -> np.ndarray:
    """Adjust p-values by Benjamini and Hochberg's method."""
    from statsmodels.stats.multitest import fdrcorrection  # slow to import, and every run imports this file

    return fdrcorrection(p)[1]
