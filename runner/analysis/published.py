"""Published figures: where their file is, what it measures, and which of our datasets and learners it speaks of."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from runner.analysis.grids import by_entry
from runner.analysis.score_table import parse_score_table
from runner.errors import InputError, suggest
from runner.metrics import names, of_task
from runner.paths import resolve_path
from runner.shipped import DATA
from runner.study import DatasetInfo, LearnerInfo

FOLDER = DATA / "published"
BUILTIN = ("multidn_2008_accuracy",)
"""The shipped tables that hold a metric per dataset and learner."""


@dataclass
class Published:
    """A table from a paper."""

    values: pd.DataFrame
    """Datasets × learners, under the paper's names."""
    metric: str | None
    """What the first heading names, as in "dataset (kappa)"; None stands for the headline metric."""


def resolve(name: str, base: Path) -> Path:
    """The file that an item of ``[report] published`` means."""
    if not name.lower().startswith("builtin:"):
        return resolve_path(name, base)
    stem = name.lower().removeprefix("builtin:").removesuffix(".csv").strip()
    if stem not in BUILTIN:
        raise InputError(
            f'report.published: "{name}" is not a shipped table of a metric (claims = "multidn_2008" shows all the '
            f"slides' tables); {suggest(name, [f'builtin:{each}' for each in BUILTIN])}"
        )
    return FOLDER / f"{stem}.csv"


def parse_published(text: str, name: str) -> Published:
    """Read a published table; ``name`` is for messages."""
    values = parse_score_table(text, name)
    heading = str(values.index.name)
    known = [*of_task("classification"), *of_task("regression")]
    spellings = {_plain(spelling): metric.name for metric in known for spelling in (metric.name, metric.label)}
    in_brackets = re.fullmatch(r"[^()]*\((.*)\)", heading)
    stated = _plain(in_brackets[1]) if in_brackets else ""
    metric = spellings.get(stated) or spellings.get(_plain(heading))
    if stated and metric is None:
        raise InputError(f'{name}: the first heading, "{heading}", names no metric; {suggest(stated, names())}')
    return Published(values, metric)


def _plain(name: str) -> str:
    return re.sub(r"[\s_.%-]+", "", name.casefold())


def _match(theirs: Sequence[str], *aliases: dict[str, str]) -> dict[str, str]:
    """Our name for each of theirs. Each of ``aliases`` gives a spelling for our names, and is tried in turn.

    An exact spelling goes before one that is much the same. Nothing is matched twice, nor if there is a doubt.
    """
    matched: dict[str, str] = {}
    for spellings in aliases:
        for form in (str, _plain):
            candidates, taken = defaultdict(list), set(matched.values())
            for ours, spelling in spellings.items():
                if ours not in taken:
                    candidates[form(spelling)].append(ours)
            rivals = Counter(form(name) for name in theirs if name not in matched)
            for name in theirs:
                if name not in matched and rivals[form(name)] == len(candidates[form(name)]) == 1:
                    matched[name] = candidates[form(name)][0]
    return matched


def match_learners(theirs: Sequence[str], learners: list[LearnerInfo]) -> dict[str, str]:
    """By name, whatever the case, spaces and dashes. A grid's entry stands for its first variant."""
    entries = {variants[0].name: entry for entry, variants in by_entry(learners).items()}
    return _match(theirs, {learner.name: learner.name for learner in learners}, entries)


def on_our_datasets(values: pd.DataFrame, datasets: list[DatasetInfo]) -> pd.DataFrame:
    """The rows that name one of our datasets, or else its relation, under our names and in our order."""
    own = {dataset.name: dataset.name for dataset in datasets}
    matched = _match(values.index, own, {dataset.name: dataset.relation for dataset in datasets})
    rows = {ours: theirs for theirs, ours in matched.items()}
    return values.loc[[rows[name] for name in own if name in rows]].rename(index=matched)


def scale_factor(values: ArrayLike, metric: str, task: str = "classification") -> float:
    """Find what brings a table to our unit: 100 for percentages given as fractions, 0.01 for the reverse."""
    known = next((each for each in of_task(task) if each.name == metric), None)
    if known is None or known.maximum is None:
        return 1.0
    largest = np.nanmax(np.abs(values), initial=0)
    if known.unit == "%":
        return 100.0 if largest <= 1 else 1.0
    return 0.01 if largest > 2 and task == "classification" else 1.0
