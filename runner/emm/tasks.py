"""Mining as independent tasks, which are run, stored and resumed like fits.

A task's identity holds its stage and everything besides the data that decides its result:

- ``search``: the ranking.
- ``permutation``: the best quality of one search on shuffled data.
- ``leading`` and ``listed``: the portrait of a subgroup that the report leads with, or that the user wrote.
- ``subsets`` and ``patterns``: random qualities, shared by subgroups of one size or one number of conditions.
"""

from functools import cache
from typing import Any

import numpy as np

from runner.emm.conditions import Descriptors, Pattern
from runner.emm.data import EmmProblem
from runner.emm.descriptions import describe, in_words, parse, with_round_cuts
from runner.emm.distance.edges import portray, present_state, state_counts
from runner.emm.distance.quality import SCORE, Scorer
from runner.emm.distance.significance import random_patterns, random_subsets, shuffled
from runner.emm.distance.timing import probe
from runner.emm.search import distinct, search
from runner.emm.settings import EmmSettings, Quality
from runner.networks.bitsets import sizes
from runner.networks.graphs import essential_graphs
from runner.study import TaskResult

VERSION = 1
"""Raise it with any change, here or in the networks' code, that can change a result."""

_SCORING = {"quality", "refits", "restarts", "constant_targets", "seed"}
_SEARCHING = _SCORING | {"beam_width", "depth", "bins", "min_size", "top"}
_SETTINGS_OF_STAGE = {
    "search": _SEARCHING,
    "permutation": _SEARCHING,
    "leading": _SCORING,
    "listed": _SCORING,
    "subsets": _SCORING | {"draws"},
    "patterns": _SCORING | {"draws", "bins", "min_size"},
}


def _identity(stage: str, settings: EmmSettings, **details: Any) -> dict[str, Any]:
    return {"stage": stage, "version": VERSION, **settings.model_dump(include=_SETTINGS_OF_STAGE[stage]), **details}


def _settings_of(*identities: dict[str, Any]) -> EmmSettings:
    return EmmSettings(
        **{key: value for one in identities for key, value in one.items() if key in _SETTINGS_OF_STAGE[one["stage"]]}
    )


def overview(problem: EmmProblem, settings: EmmSettings) -> dict[str, Any]:
    """What a report needs to know of the data and the settings, as JSON."""
    descriptors = problem.descriptors
    places = None
    if problem.map_columns:
        coordinates = descriptors.data[list(problem.map_columns)]
        known = np.isfinite(coordinates).all(axis=0)
        names = [descriptors.names[column] for column in problem.map_columns]
        places = {"names": names, "rows": problem.rows[known].tolist(), "coordinates": coordinates[:, known].tolist()}
    return {
        "settings": settings.model_dump(),
        "digest": problem.digest,
        "n_rows": descriptors.n_rows,
        "n_descriptors": len(descriptors.names),
        "targets": list(problem.target_names),
        "states": [list(states) for states in problem.states],
        "present": [present_state(states) for states in problem.states],
        "counts": state_counts(problem.targets, problem.cards),
        "listed": list(problem.listed),
        "map": places,
        "notes": problem.notes,
        "warnings": problem.warnings,
    }


def first_tasks(problem: EmmProblem, settings: EmmSettings) -> list[dict[str, Any]]:
    """The search, and each search on shuffled data."""
    numbers = range(1, settings.permutations + 1)
    return [_identity("search", settings), *(_identity("permutation", settings, number=number) for number in numbers)]


def later_tasks(problem: EmmProblem, settings: EmmSettings, results: list[TaskResult]) -> list[dict[str, Any]]:
    """Portraits and draws for the subgroups that lead, and for the user's own."""
    found = [
        subgroup["description"]
        for result in results
        if result.identity["stage"] == "search" and result.value
        for subgroup in result.value["subgroups"]
    ]
    patterns = {text: parse(text, problem.descriptors) for text in (*found, *problem.listed)}
    rows = {text: problem.descriptors.select(pattern) for text, pattern in patterns.items()}
    leading = distinct(np.array([rows[text] for text in found]), settings.max_overlap, settings.leading)
    leaders = [found[i] for i in leading]
    n_rows = {int(sizes(rows[text])) for text in (*leaders, *problem.listed)}
    lengths = {len(patterns[text]) for text in (*leaders, *problem.listed)}
    return _follow_up(problem, settings, leaders, n_rows, lengths)


def expected_later_tasks(problem: EmmProblem, settings: EmmSettings) -> list[dict[str, Any]]:
    """As many tasks as `later_tasks` gives at most, to estimate their time before the search. They cannot be run."""
    leaders = [""] * min(settings.leading, settings.top)
    n = len(leaders) + len(problem.listed)
    return _follow_up(problem, settings, leaders, set(range(n)), set(range(min(settings.depth, n))))


def _follow_up(
    problem: EmmProblem, settings: EmmSettings, leaders: list[str], n_rows: set[int], lengths: set[int]
) -> list[dict[str, Any]]:
    identities = [_identity("leading", settings, description=text) for text in leaders]
    identities += [_identity("listed", settings, description=text) for text in problem.listed]
    if settings.draws:
        identities += [_identity("subsets", settings, size=size) for size in sorted(n_rows)]
        identities += [_identity("patterns", settings, conditions=length) for length in sorted(lengths)]
    return identities


def run_task(problem: EmmProblem, identity: dict[str, Any], threads: int = 1) -> dict[str, Any]:
    """A task's result as JSON. It is the same for any number of threads."""
    stage, settings, descriptors = identity["stage"], _settings_of(identity), problem.descriptors
    targets = (
        shuffled(problem.targets, settings.seed, identity["number"]) if stage == "permutation" else problem.targets
    )
    scorer = Scorer(targets, problem.cards, settings, threads)
    if stage == "permutation":
        return {"best": float(search(descriptors, scorer, settings).scores["quality"].max(initial=0))}
    if stage == "search":
        ranking = search(descriptors, scorer, settings)
        subgroups = [
            _summary(with_round_cuts(pattern, descriptors), descriptors, rows, score)
            for pattern, rows, score in zip(ranking.patterns, ranking.row_sets, ranking.scores, strict=True)
        ]
        return {"candidates": ranking.n_candidates, "subgroups": subgroups}
    if stage in ("leading", "listed"):
        pattern = parse(identity["description"], descriptors)
        rows = descriptors.select(pattern)
        summary = _summary(pattern, descriptors, rows, scorer.score(rows[np.newaxis])[0])
        return {"summary": summary, "portrait": portray(problem, pattern, scorer)}
    if stage == "subsets":
        row_sets = random_subsets(descriptors.n_rows, identity["size"], settings)
    else:
        patterns = random_patterns(descriptors, identity["conditions"], settings)
        row_sets = np.array([descriptors.select(pattern) for pattern in patterns])
    return {"qualities": scorer.score(row_sets)["quality"].tolist()}


def _summary(pattern: Pattern, descriptors: Descriptors, rows: np.ndarray, score: np.void) -> dict[str, Any]:
    return {
        "description": describe(pattern, descriptors),
        "words": in_words(pattern, descriptors),
        "conditions": len(pattern),
        "size": int(sizes(rows)),
        **{name: float(score[name]) for name in SCORE.names or ()},
    }


@cache
def warm_up(quality: Quality = "hellinger") -> None:
    """Compile, or load, the kernels that tasks with this quality need. The default needs them all."""
    targets = (np.arange(64)[:, np.newaxis] >> np.arange(13) % 3 & 1).astype(np.uint8)
    descriptors = Descriptors(("x",), ((),), (False,), np.arange(64.0)[np.newaxis])
    for measure in {quality, "weed"}:
        settings = EmmSettings.model_validate({"quality": measure, "depth": 1, "bins": 2, "refits": 1})
        scorer = Scorer(targets, np.full(13, 2), settings)
        search(descriptors, scorer, settings)
    essential_graphs(scorer.whole)


def estimate_seconds(problem: EmmProblem, identities: list[dict[str, Any]]) -> list[float]:
    """Each task's CPU seconds, from a probe of about a second. The tasks must come from one set of settings."""
    if not identities:
        return []
    settings = _settings_of(*identities)
    searching = any(identity["stage"] in ("search", "permutation") for identity in identities)
    warm_up(settings.quality)
    refits, searched = probe(problem, settings, searching)
    seconds = {"search": searched, "permutation": searched, "leading": 2 * refits, "listed": 2 * refits}
    return [refits + seconds.get(identity["stage"], settings.draws * refits) for identity in identities]
