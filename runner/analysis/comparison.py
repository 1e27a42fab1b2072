"""A study's whole analysis, which is all that a report needs to compare learners."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from runner.analysis.classes import ClassDetail, class_detail
from runner.analysis.curves import Curves, learning_curves
from runner.analysis.families import find_baseline, plan_families
from runner.analysis.measure import Measure, measure
from runner.analysis.ranks import MOST_LEARNERS_IN_PAIRS
from runner.analysis.results import results_frame
from runner.analysis.scores import Cells, Gap, complete_block, denoise
from runner.analysis.significance import significance_frame
from runner.errors import InputError
from runner.metrics.classification import COSTS, LABELS
from runner.settings import ONE_CLASS_METRICS
from runner.study import SplitScheme, Study
from runner.words import listing


@dataclass
class Analysis:
    """Learners and datasets go by their full names. Only ``results`` and ``curves`` know of learning curves' fits."""

    results: pd.DataFrame
    """results.csv: a row for each of ``study.all_fits``."""
    tests: pd.DataFrame
    """tests.csv."""
    metrics: list[Measure]
    """The chosen metrics, the headline first; ``score`` alone for a score table; none for a study without learners."""
    costs: dict[str, Measure]
    """``learning_seconds`` and ``complexity``, per fit, each only if some learner reports it."""
    baseline: str
    alpha: float
    """A test is significant at p ≤ alpha, and intervals are at level 1 - alpha."""
    rope: float
    """Half-width of the region of practical equivalence, in the headline metric's unit."""
    gaps: list[Gap]
    """Where fits failed or are absent. No measure has a score there."""
    pooled: list[str]
    """Datasets scored on all test rows together rather than by the mean over folds: all if the options ask for it,
    and otherwise those on which some learner has only a figure for the whole validation."""
    pareto: pd.DataFrame | None
    """By learner, fastest first: ``score`` (headline) and ``seconds`` (learning), both means over the same datasets,
    and ``on_front``. None without times."""
    curves: Curves | None
    notes: list[str]
    """Sentences that bear on all tables. Each measure has its own as well."""
    cells: Cells
    """The fits behind all this, by dataset and learner."""

    @property
    def headline(self) -> Measure:
        return self.metrics[0]

    def scores(self, column: str) -> pd.DataFrame:
        """Any column of ``results`` as datasets × learners, NaN at a gap."""
        return self.cells.scores(column).values

    def class_detail(self, dataset: str, learner: str) -> ClassDetail | None:
        """The confusion matrix and per-class figures. None at a gap, and where the source gives no predictions."""
        info = next(each for each in self.cells.study.datasets if each.name == dataset)
        return class_detail(self.cells.fits(dataset, learner), info)


def analyse(study: Study) -> Analysis:
    """Score, rank and test a study's learners as its options ask."""
    options, results = study.options, results_frame(study)
    cells = Cells(study, results)
    if not study.learners:
        tests = significance_frame([], "", options.alpha)
        return Analysis(results, tests, [], {}, "", options.alpha, 0.0, [], [], None, None, [], cells)
    baseline = find_baseline(options.baseline, study.learners)
    plan = plan_families(study.learners, baseline)
    names: list[str] = ["score"] if study.score else list(dict.fromkeys(options.metrics))
    rope = _default_rope(names[0], results) if options.rope is None else options.rope
    metrics = [
        measure(cells, name, _label(name, study), plan, baseline, rope if name == names[0] else None) for name in names
    ]
    reported = [name for name in COSTS if cells.scores(name).counts.to_numpy().any()]
    costs = {name: measure(cells, name, LABELS[name], plan, baseline, None) for name in reported}
    return Analysis(
        results,
        significance_frame([*metrics, *costs.values()], baseline, options.alpha),
        metrics,
        costs,
        baseline,
        options.alpha,
        rope,
        cells.gaps,
        cells.pooled,
        pareto=pareto_front(metrics[0], costs["learning_seconds"]) if "learning_seconds" in costs else None,
        curves=learning_curves(cells, names[0]),
        notes=_notes(cells),
        cells=cells,
    )


def pareto_front(metric: Measure, time: Measure) -> pd.DataFrame | None:
    """Mark the learners that no other beats in score or time while being as good in the other."""
    block = complete_block(metric.scores.values.where(time.scores.values.notna()))
    if block.empty:
        return None
    points = pd.DataFrame({"score": block.mean(), "seconds": time.scores.values.loc[block.index, block.columns].mean()})
    loss = denoise(points["score"].to_numpy()) * (-1 if metric.higher_is_better else 1)
    seconds = denoise(points["seconds"].to_numpy())
    order = np.lexsort((loss, seconds))
    loss, seconds = loss[order], seconds[order]
    best = np.minimum.accumulate(loss)
    first_to_reach = np.searchsorted(-best, -best)
    return points.iloc[order].assign(on_front=(loss == best) & (seconds == seconds[first_to_reach]))


def _default_rope(metric: str, results: pd.DataFrame) -> float:
    """1% of the metric's scale, which for a score table is taken to be its largest figure."""
    if metric == "score":
        return float(f"{results['score'].abs().max() / 100:.1g}")
    return 1.0 if metric == "accuracy" else 0.01


def _label(metric: str, study: Study) -> str:
    if metric not in ONE_CLASS_METRICS:
        return LABELS[metric]
    positives = {dataset.positive for dataset in study.datasets if dataset.positive is not None}
    if not positives:
        raise InputError(
            f'the metric "{metric}" is for one class, but no dataset names that class; give the dataset '
            'positive = "CLASS", or choose a metric over all classes, such as "f1_weighted"'
        )
    if len(positives) > 1:
        return f"{LABELS[metric]} of the positive class"
    (positive,) = positives
    named = any(positive in dataset.classes for dataset in study.datasets)  # Weka's results only describe the class
    return f'{LABELS[metric]} of class "{positive}"' if named else f"{LABELS[metric]} of the {positive}"


def _notes(cells: Cells) -> list[str]:
    notes, study = [], cells.study
    families: dict[str, set[SplitScheme]] = {}
    for (dataset, _), rows in cells.complete.items():
        families.setdefault(dataset, set()).update(study.fits[row].split_scheme for row in rows if study.fits[row].fold)
    if mixed := [name for name in cells.pooled if families.get(name) and study.options.aggregate == "mean"]:
        notes.append(
            f"On {listing(mixed)}, some learners have only a figure for the whole validation, so all learners are "
            "scored on their test rows pooled, not by the mean over folds."
        )
    if unpaired := [name for name, found in families.items() if len(found) > 1 or not all(s.is_known for s in found)]:
        notes.append(
            f"On {listing(unpaired)}, the learners' folds are not known to be the same. Only those that share their "
            "folds are compared by the corrected t-test."
        )
    if len(study.learners) > MOST_LEARNERS_IN_PAIRS:
        notes.append(
            f"Tests of all pairs are left out wherever they would span over {MOST_LEARNERS_IN_PAIRS} learners."
        )
    return notes
