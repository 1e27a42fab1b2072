"""Mining as independent tasks, which are run, stored and resumed like fits.

A task's identity holds its stage and everything besides the data that decides its result:

- ``search``: the ranking. By "dependence", also the tests and the details of the leading subgroups.
- ``listed``: the details of a subgroup that the user wrote.

The distances between networks have further stages:

- ``permutation``: the best quality of one search on shuffled data.
- ``leading``: the details of a subgroup that the report leads with.
- ``subsets`` and ``patterns``: random qualities, shared by subgroups of one size or one number of conditions.
"""

from functools import cache
from typing import Any

import numpy as np

from runner.emm.conditions import Descriptors
from runner.emm.data import MiningData
from runner.emm.dependence import mining as dependence
from runner.emm.dependence.covariates import Covariates
from runner.emm.descriptions import parse
from runner.emm.distance import mining as distance
from runner.emm.distance.quality import Scorer
from runner.emm.distance.significance import random_patterns, random_subsets
from runner.emm.distance.timing import probe
from runner.emm.results import RandomQualities, Record, SearchResult
from runner.emm.search import beam_search, distinct
from runner.emm.settings import EmmSettings, Quality
from runner.networks.bitsets import sizes
from runner.networks.graphs import essential_graphs
from runner.study import TaskResult

VERSION = 1
"""Raise it with any change, here or in the networks' code, that can change a result."""

Identity = dict[str, Any]

_BEAM = {"beam_width", "depth", "bins", "min_size", "top"}
_SCORING = {"quality", "refits", "restarts", "constant_targets", "seed"}
_DISTANCE_SETTINGS = {
    "search": _SCORING | _BEAM,
    "permutation": _SCORING | _BEAM,
    "leading": _SCORING,
    "listed": _SCORING,
    "subsets": _SCORING | {"draws"},
    "patterns": _SCORING | {"draws", "bins", "min_size"},
}
_DEPENDENCE_SETTINGS = {
    "search": {"quality", "seed", "leading", "max_overlap"} | _BEAM,
    "listed": {"quality", "bins", "min_size"},
}


def _identity(stage: str, settings: EmmSettings, **details: Any) -> Identity:
    keys = _DEPENDENCE_SETTINGS if settings.quality == "dependence" else _DISTANCE_SETTINGS
    return {"stage": stage, "version": VERSION, **settings.model_dump(include=keys[stage]), **details}


def _settings_of(*identities: Identity) -> EmmSettings:
    return EmmSettings(**{key: one[key] for one in identities for key in EmmSettings.model_fields if key in one})


def first_tasks(settings: EmmSettings) -> list[Identity]:
    """The search, and each search on shuffled data."""
    numbers = () if settings.quality == "dependence" else range(1, settings.permutations + 1)
    return [_identity("search", settings), *(_identity("permutation", settings, number=number) for number in numbers)]


def later_tasks(data: MiningData, settings: EmmSettings, results: list[TaskResult]) -> list[Identity]:
    """The tasks about single subgroups: those that lead the search's ranking, and the user's own."""
    found = [
        subgroup.description
        for result in results
        if result.identity["stage"] == "search" and result.value
        for subgroup in SearchResult(**result.value).subgroups
    ]
    patterns = {text: parse(text, data.descriptors) for text in (*found, *data.listed)}
    rows = {text: data.descriptors.select(pattern) for text, pattern in patterns.items()}
    leading = distinct(np.array([rows[text] for text in found]), settings.max_overlap, settings.leading)
    leaders = [found[i] for i in leading]
    n_rows = {int(sizes(rows[text])) for text in (*leaders, *data.listed)}
    lengths = {len(patterns[text]) for text in (*leaders, *data.listed)}
    return _follow_up(data, settings, leaders, n_rows, lengths)


def expected_later_tasks(data: MiningData, settings: EmmSettings) -> list[Identity]:
    """Placeholders for the tasks that `later_tasks` may give, to estimate their time before the search has run."""
    leaders = [""] * min(settings.leading, settings.top)
    n = len(leaders) + len(data.listed)
    return _follow_up(data, settings, leaders, set(range(n)), set(range(min(settings.depth, n))))


def _follow_up(
    data: MiningData, settings: EmmSettings, leaders: list[str], n_rows: set[int], lengths: set[int]
) -> list[Identity]:
    listed = [_identity("listed", settings, description=text) for text in data.listed]
    if settings.quality == "dependence":
        return listed
    identities = [_identity("leading", settings, description=text) for text in leaders] + listed
    if settings.draws:
        identities += [_identity("subsets", settings, size=size) for size in sorted(n_rows)]
        identities += [_identity("patterns", settings, conditions=length) for length in sorted(lengths)]
    return identities


def run_task(data: MiningData, identity: Identity, threads: int = 1) -> dict[str, Any]:
    """Run a task, and give its result as JSON. It is the same for any number of threads."""
    return _run(data, identity, threads).model_dump(mode="json", exclude_defaults=True)


def _run(data: MiningData, identity: Identity, threads: int) -> Record:
    stage, settings, descriptors = identity["stage"], _settings_of(identity), data.descriptors
    by_dependence = settings.quality == "dependence"
    if stage == "search":
        return dependence.search(data, settings) if by_dependence else distance.search(data, settings, threads)
    if stage == "permutation":
        return distance.search_shuffled(data, identity["number"], settings, threads)
    if stage in ("leading", "listed"):
        pattern = parse(identity["description"], descriptors)
        if by_dependence:
            return dependence.evaluate(data, pattern, settings)
        return distance.evaluate(data, pattern, settings, threads)
    if stage == "subsets":
        row_sets = random_subsets(descriptors.n_rows, identity["size"], settings)
    else:
        patterns = random_patterns(descriptors, identity["conditions"], settings)
        row_sets = np.array([descriptors.select(pattern) for pattern in patterns])
    scores = Scorer(data.targets, data.cards, settings, threads).score(row_sets)
    return RandomQualities(qualities=scores["quality"].tolist())


@cache
def warm_up(quality: Quality) -> None:
    """Compile, or load, the kernels that tasks with this quality need."""
    targets = (np.arange(64)[:, np.newaxis] >> np.arange(13) % 3 & 1).astype(np.uint8)
    descriptors = Descriptors(("x",), ((),), (False,), np.arange(64.0)[np.newaxis])
    beam_search(descriptors, sizes, EmmSettings(depth=1))
    if quality == "dependence":
        Covariates(descriptors, targets[:, :2].astype(float))
        return
    for measure in {quality, "weed"}:
        scorer = Scorer(targets, np.full(13, 2), EmmSettings.model_validate({"quality": measure, "refits": 1}))
        scorer.score(descriptors.select(())[np.newaxis])
    essential_graphs(scorer.whole)


def estimate_seconds(data: MiningData, identities: list[Identity]) -> list[float]:
    """Estimate each task's CPU seconds. The tasks must come from one set of settings."""
    if not identities:
        return []
    settings = _settings_of(*identities)
    if settings.quality == "dependence":  # Its few tasks are short, so a rough figure will do.
        return [2e-6 * data.descriptors.data.size * np.sqrt(data.cards.sum())] * len(identities)
    searching = any(identity["stage"] in ("search", "permutation") for identity in identities)
    warm_up(settings.quality)
    refits, searched = probe(data, settings, searching)
    seconds = {"search": searched, "permutation": searched, "leading": 2 * refits, "listed": 2 * refits}
    return [refits + seconds.get(identity["stage"], settings.draws * refits) for identity in identities]
