"""Which learners are tested against which, and the sets of tests within which Holm's correction applies."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from runner.analysis.ranks import MOST_LEARNERS_IN_PAIRS
from runner.analysis.scores import denoise
from runner.analysis.signed_rank import (
    Estimate,
    Posterior,
    Wilcoxon,
    bayesian_signed_rank,
    hodges_lehmann,
    holm,
    mean_difference,
    wilcoxon,
)
from runner.errors import InputError, suggest
from runner.study import LearnerInfo

BASELINE = "against the baseline"
ALL_PAIRS = "all pairs"


CREDIBLE, FEWEST_TO_DECIDE = 0.95, 6
"""The Bayesian test decides from this probability on, given this many datasets: as few as Wilcoxon's test needs."""


@dataclass(frozen=True)
class Pair:
    """Learner ``a`` against the reference ``b``, over the datasets on which both have a score."""

    a: str
    b: str
    n: int
    """Datasets compared, ties included. With none, the p-values are NaN."""
    left_out: list[str]
    """Datasets on which either lacks a score."""
    wins: int
    """Datasets on which ``a`` is better, whichever way the metric runs."""
    ties: int
    losses: int
    wilcoxon: Wilcoxon
    mean: Estimate
    """Of a - b, in the metric's unit, with Student's interval at level 1 - alpha (not adjusted)."""
    median: Estimate
    """Hodges and Lehmann's estimate of a - b, with the signed-rank interval."""
    p: float
    p_adjusted: float
    """Holm's, within the family."""
    winner: str | None = None
    """``a`` or ``b`` if the adjusted p is at most alpha."""
    posterior: Posterior | None = None
    """Of the Bayesian test, from ``a``'s side: on the headline metric, with two datasets or more, and not among
    all pairs."""

    def credible(self, probability: float) -> bool:
        """Whether one of the posterior's probabilities decides. Two like differences would reach 0.96 on their own."""
        return probability >= CREDIBLE and self.wins + self.ties + self.losses >= FEWEST_TO_DECIDE

    @property
    def equivalent(self) -> bool:
        return self.posterior is not None and self.credible(self.posterior.equivalent)


@dataclass(frozen=True)
class Family:
    """Tests that answer one question together."""

    name: str
    """``BASELINE``, ``ALL_PAIRS``, or "ENTRY: AXIS" for one axis of a grid."""
    members: list[tuple[str, str]]
    """Each learner and its reference."""
    entry: str | None = None
    axis: str | None = None
    pairs: list[Pair] = field(default_factory=list)
    """The tests, once they are made. Learners that have the metric on no dataset are not among them."""


def find_baseline(name: str | None, learners: list[LearnerInfo]) -> str:
    """The learner that ``[report] baseline`` means: by default the first, and for a grid's entry its first variant."""
    if name is None:
        return learners[0].name
    choices = {entry: variants[0].name for entry, variants in by_entry(learners).items()}
    choices |= {learner.name: learner.name for learner in learners}
    if name not in choices:
        raise InputError(f'report.baseline is "{name}", which is not among the learners; {suggest(name, choices)}')
    return choices[name]


def by_entry(learners: list[LearnerInfo]) -> dict[str, list[LearnerInfo]]:
    """Each entry's variants."""
    entries = defaultdict(list)
    for learner in learners:
        entries[learner.entry].append(learner)
    return dict(entries)


def representatives(learners: list[LearnerInfo]) -> list[str]:
    """Each entry's first variant, so that a grid's near-copies do not distort ranks; all, if there is one entry."""
    entries = by_entry(learners)
    return [learner.name for learner in (learners if len(entries) == 1 else [each[0] for each in entries.values()])]


def along_axis(variants: list[LearnerInfo], axis: str) -> list[tuple[str, str]]:
    """Each variant with the one that differs only in having the axis's first value, or no reuse."""

    def other_axes(variant: LearnerInfo) -> str:
        return repr([(name, value) for name, value in variant.grid.items() if name != axis])

    values: list[Any] = [variant.grid.get(axis) for variant in variants]
    first = repr("none" if axis == "reuse" and "none" in values else values[0])
    references = {other_axes(variant): variant.name for variant in variants if repr(variant.grid.get(axis)) == first}
    pairs = [(variant.name, references.get(other_axes(variant), variant.name)) for variant in variants]
    return [(name, reference) for name, reference in pairs if name != reference]


def plan_families(learners: list[LearnerInfo], baseline: str) -> list[Family]:
    """Each learner against the baseline, each axis of each grid, and all pairs of the entries' representatives."""
    families = [Family(BASELINE, [(learner.name, baseline) for learner in learners if learner.name != baseline])]
    for entry, variants in by_entry(learners).items():
        families += [Family(f"{entry}: {axis}", along_axis(variants, axis), entry, axis) for axis in variants[0].grid]
    if len(learners) > 2 and len(leading := representatives(learners)) <= MOST_LEARNERS_IN_PAIRS:
        families.append(Family(ALL_PAIRS, [(later, earlier) for earlier, later in combinations(leading, 2)]))
    return [family for family in families if family.members]


def run_family(
    family: Family, values: pd.DataFrame, higher_is_better: bool, alpha: float, rope: float | None = None
) -> Family:
    """Make a family's tests on a datasets × learners table; with a ``rope``, the Bayesian test too."""
    table = values.to_numpy().T
    columns = {name: row for name, row in zip(values.columns, table, strict=True) if not np.isnan(row).all()}
    datasets, sign = values.index.to_numpy(), 1 if higher_is_better else -1
    pairs = []
    for a, b in family.members:
        if a not in columns or b not in columns:
            continue
        every = denoise(columns[a] - columns[b])
        differences = every[~np.isnan(every)]
        gains, test = sign * differences, wilcoxon(differences)
        pairs.append(
            Pair(
                a,
                b,
                n=len(differences),
                left_out=datasets[np.isnan(every)].tolist(),
                wins=int((gains > 0).sum()),
                ties=int((gains == 0).sum()),
                losses=int((gains < 0).sum()),
                wilcoxon=test,
                mean=mean_difference(differences, alpha),
                median=hodges_lehmann(differences, alpha),
                p=test.p if len(differences) else np.nan,
                p_adjusted=np.nan,
                posterior=None if rope is None or len(gains) < 2 else bayesian_signed_rank(gains, rope),
            )
        )
    for number, p in enumerate(holm(np.array([pair.p for pair in pairs])).tolist()):
        pair = pairs[number]
        ahead = pair.a if sign * pair.wilcoxon.rank_biserial > 0 else pair.b
        pairs[number] = replace(pair, p_adjusted=p, winner=ahead if p <= alpha else None)
    return replace(family, pairs=pairs)
