"""How far the sources of a merged study agree, where they hold the same learner on the same dataset."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from runner import metrics
from runner.analysis.results import results_frame
from runner.comparing.splits import may_be_one_split, tested_weight
from runner.study import Fit, Study

_DEFAULT_SEED = 1


def _equal(a: float, b: float) -> bool:
    """Whether two values differ by no more than the rounding of Weka's ARFF results, which have six decimals."""
    return math.isclose(a, b, rel_tol=1e-7, abs_tol=1.1e-6)


class Scored(NamedTuple):
    fit: Fit
    value: float


class FoldPair(NamedTuple):
    """Two sources' values on one split."""

    run: int
    fold: int
    a: float
    b: float


@dataclass
class _Values:
    a: float
    b: float
    basis: str
    """What the two values are."""
    folds: list[FoldPair] = field(default_factory=list)
    """Empty unless the folds are the same."""


@dataclass(kw_only=True)
class Pair(_Values):
    """One learner on one dataset in two sources."""

    dataset: str
    learners: tuple[str, str]
    sources: tuple[str, str]

    @property
    def difference(self) -> float:
        return 0.0 if _equal(self.a, self.b) else self.b - self.a

    @property
    def differing(self) -> list[FoldPair]:
        return [fold for fold in self.folds if not _equal(fold.a, fold.b)]


@dataclass
class Unmatched:
    """What one source holds and no other does."""

    source: str
    datasets: list[str]
    learners: list[str]
    cells: list[tuple[str, str]]
    """Learners on datasets. Other sources have that learner and that dataset, but no result for the two together."""


@dataclass
class Agreement:
    metric: str
    """``accuracy``, ``rmse`` for regression, or ``score`` for plain tables."""
    sources: list[str]
    pairs: list[Pair]
    unmatched: list[Unmatched]

    def size(self, pair: Pair) -> float:
        """Give a difference without its sign. That of two RMSEs is in percent of the larger one."""
        if self.metric == "rmse" and pair.difference:
            return 100 * abs(pair.difference) / max(pair.a, pair.b)
        return abs(pair.difference)


def agreement(study: Study) -> Agreement:
    """Set each source's values beside those of the first source that has them."""
    sources = list(dict.fromkeys(fit.origin.source for fit in study.fits if fit.origin))
    if len(sources) < 2:
        return Agreement("", sources, [], [])
    metric = "score" if study.score else metrics.default(study.task).name
    cells: dict[tuple[str, str], dict[tuple[str, str], list[Scored]]] = defaultdict(lambda: defaultdict(list))
    for fit, value in zip(study.fits, results_frame(study)[metric].tolist(), strict=False):
        if fit.origin:
            cells[fit.dataset, fit.origin.match][fit.origin.source, fit.learner].append(Scored(fit, value))
    pairs = []
    for (dataset, _), copies in cells.items():
        usable = [(key, scored) for key, scored in copies.items() if any(map(_is_known, scored))]
        for (source, learner), scored in usable:
            for (first_source, first_learner), first in usable:
                if first_source == usable[0][0][0] != source and (values := _compare(first, scored, metric)):
                    names, where = (first_learner, learner), (first_source, source)
                    pairs.append(Pair(dataset=dataset, learners=names, sources=where, **vars(values)))
    datasets = {info.name: position for position, info in enumerate(study.datasets)}
    pairs.sort(key=lambda pair: datasets[pair.dataset])
    held = [
        (source, dataset, match, learner) for (dataset, match), copies in cells.items() for source, learner in copies
    ]
    return Agreement(metric, sources, pairs, _unmatched(sources, held, pairs))


def _is_known(scored: Scored) -> bool:
    return scored.fit.status == "ok" and not math.isnan(scored.value)


def _compare(a: list[Scored], b: list[Scored], metric: str) -> _Values | None:
    """Compare on the same folds if there are any, or else pooled values with pooled ones and means with means."""
    theirs: dict[object, Scored] = {
        (s.fit.split_scheme, s.fit.repeat, s.fit.fold): s
        for s in b
        if s.fit.split_scheme.is_known and s.fit.fold and _is_known(s)
    }
    shared = [
        (s, other) for s in a if _is_known(s) and (other := theirs.get((s.fit.split_scheme, s.fit.repeat, s.fit.fold)))
    ]
    if shared:
        return _fold_by_fold(shared)
    runs = [_whole_runs(side) for side in (a, b)]
    if not all(runs):
        return None
    means = [fmean(s.value for run in side for s in run) for side in runs]
    if any(side[0].fit.aggregation != "pooled" for side in (a, b)):
        return _Values(means[0], means[1], "overall values; folds not stated")
    unstated = [side[0].fit for side in (a, b) if not side[0].fit.split_scheme.is_known or not side[0].fit.fold]
    if not unstated:
        return _Values(means[0], means[1], "means over different folds")
    seed = next((fit.split_scheme.seed for fit in unstated if fit.split_scheme.is_known), None)
    first, second = ([run for run in side if _may_have_seed(run[0].fit, seed)] for side in runs)
    if first and second and _may_be_one_run(first[0], second[0]):
        twins = list(zip(first[0], second[0], strict=False))
        # Equal counts in every fold show that a listing without a seed has the other source's folds.
        if len(first[0]) == len(second[0]) > 1 and all(_equal(x.value, y.value) for x, y in twins):
            return _fold_by_fold(twins)
        basis = f"pooled, seed {_DEFAULT_SEED} assumed" if seed is None else f"pooled, seed {seed}"
        runs = [first[:1], second[:1]]
    else:
        basis = "pooled, not known to be the same splits"
    pooled = [fmean(_pooled(run, metric) for run in side) for side in runs]
    return _Values(pooled[0], pooled[1], basis)


def _fold_by_fold(twins: list[tuple[Scored, Scored]]) -> _Values:
    folds = sorted(FoldPair(a.fit.run, a.fit.fold or 0, a.value, b.value) for a, b in twins)
    return _Values(fmean(fold.a for fold in folds), fmean(fold.b for fold in folds), "the same folds", folds)


def _whole_runs(side: list[Scored]) -> list[list[Scored]]:
    """The repeats that lack no fold, each in the order of its folds."""
    runs = defaultdict(list)
    for scored in sorted(side, key=lambda scored: (scored.fit.repeat, scored.fit.fold or 0)):
        runs[scored.fit.repeat].append(scored)
    n_folds = max(side[0].fit.split_scheme.n_folds or 0, *map(len, runs.values())) if side[0].fit.fold else 1
    return [run for run in runs.values() if len(run) == n_folds and all(map(_is_known, run))]


def _may_have_seed(fit: Fit, seed: int | None) -> bool:
    """Whether a fit can be part of Weka's cross-validation with this seed, or with the default one."""
    scheme = fit.split_scheme
    return scheme.method == "cv" and (scheme.seed is None or fit.run == (_DEFAULT_SEED if seed is None else seed))


def _may_be_one_run(a: list[Scored], b: list[Scored]) -> bool:
    if len({side[0].fit.split_scheme.n_folds for side in (a, b)} - {None}) > 1:
        return False
    return not (a[0].fit.fold and b[0].fit.fold) or all(
        may_be_one_split(x.fit, y.fit) for x, y in zip(a, b, strict=False)
    )


def _pooled(run: list[Scored], metric: str) -> float:
    """Score all test rows together. An RMSE is rounded as in Weka's text, which is what it is set beside."""
    weights = [tested_weight(scored.fit) or 1 for scored in run]
    if metric == "rmse":
        return round(math.sqrt(fmean((scored.value**2 for scored in run), weights)), 4)
    return fmean((scored.value for scored in run), weights)


def _unmatched(sources: list[str], held: list[tuple[str, str, str, str]], pairs: list[Pair]) -> list[Unmatched]:
    paired = {(pair.dataset, learner) for pair in pairs for learner in pair.learners}
    found = []
    for source in sources:
        other_datasets = {dataset for owner, dataset, _, _ in held if owner != source}
        other_learners = {match for owner, _, match, _ in held if owner != source}
        own = [cell[1:] for cell in held if cell[0] == source and (cell[1], cell[3]) not in paired]
        if own:
            datasets = [dataset for dataset, _, _ in own if dataset not in other_datasets]
            learners = [learner for _, match, learner in own if match not in other_learners]
            cells = [(name, dataset) for dataset, _, name in own if dataset not in datasets and name not in learners]
            found.append(Unmatched(source, list(dict.fromkeys(datasets)), list(dict.fromkeys(learners)), cells))
    return found
