"""The one list of warnings about the data and the comparison, which `check`, a run and the report all show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from runner.analysis.classes import confusion_matrix
from runner.analysis.measure import Measure
from runner.report.context import ReportContext
from runner.study import Study
from runner.words import count, listing

_FEWEST_MISSED = 10
"""To miss all rows of a smaller class than this is ordinary, unless it is the positive class."""

TestClasses = Iterable[tuple[str, np.ndarray]]
"""For each split, its dataset and the classes of its test rows."""


def warnings(report: ReportContext, planned: TestClasses | None = None) -> list[str]:
    """List what could make the results mislead, those that bear most on the answer first.

    Before a run, pass its ``planned`` splits. Fits that have not run are then no cause for a warning.
    """
    study, found = report.study, []
    if report.compares:
        found += [*_missed_classes(report), *_lacking_fits(report, planned is None), *_unlike_folds(report)]
        found += [text for measure in report.analysis.metrics for text in _undefined(report, measure)]
        found += [*_thin_folds(report, _test_classes(study) if planned is None else planned), *_flattered(report)]
    about_data = [(info.name, text) for info in study.datasets for text in info.warnings]
    about_data += [(each.dataset, text) for each in study.minings for text in each.overview.get("warnings", ())]
    return list(dict.fromkeys([*study.warnings, *found, *by_text(about_data)]))


def by_text(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """Give each remark once, after the names of all that it is about.

    >>> by_text([("a", "It is odd."), ("b", "It is odd."), ("c", "c: It is empty.")])
    ['a and b: It is odd.', 'c: It is empty.']
    """
    names = defaultdict(list)
    for name, text in remarks:
        names[text.removeprefix(f"{name}: ")].append(name)
    return [f"{listing(dict.fromkeys(found), 4)}: {text}" for text, found in names.items()]


def _winners(report: ReportContext) -> list[str]:
    """The learners that the answer to the experiment's question favours."""
    analysis = report.analysis
    if analysis.axes:
        families = [family for family in analysis.headline.families.values() if family.axis in analysis.axes]
        return list(dict.fromkeys(pair.winner for family in families for pair in family.pairs if pair.winner))
    return analysis.standings.leaders if analysis.standings and not report.study.options.claims else []


def _missed_classes(report: ReportContext) -> Iterator[str]:
    advice = ""
    if report.analysis.headline.name == "accuracy":
        advice = ' Accuracy hides that; the metric "balanced_accuracy" counts every class alike.'
    alike = defaultdict(list)
    for learner in _winners(report):
        missed = []
        for name, info in report.datasets.items():
            matrix = confusion_matrix(report.analysis.cells.fits(name, learner), info)
            if matrix is None:
                continue
            sizes, one_answer = matrix.sum(axis=1), np.count_nonzero(matrix.sum()) == 1
            for label in matrix.index[(np.diag(matrix) == 0) & (sizes > 0)]:
                if sizes[label] >= _FEWEST_MISSED or label == info.positive or one_answer:
                    missed.append(f'none of the {sizes[label]:,.0f} test rows of class "{label}" in {name}')
        if missed:
            alike[listing(missed, 3)].append(learner)
    for text, learners in alike.items():
        yield f"{report.names(learners)} {'find' if learners[1:] else 'finds'} {text}.{advice}"


def _lacking_fits(report: ReportContext, has_run: bool) -> Iterator[str]:
    fits, gaps = report.study.all_fits, report.analysis.cells.gaps
    if has_run and (waiting := sum(fit.status == "not run" for fit in fits)):
        yield f"The run was interrupted: {waiting:,} of {len(fits):,} fits have not run yet. Run it again to go on."
    if failed := [fit for fit in fits if fit.status in ("failed", "timeout")]:
        learners, datasets = (dict.fromkeys(getattr(fit, key) for fit in failed) for key in ("learner", "dataset"))
        yield (
            f"{len(failed):,} of {count(len(fits), 'fit')} failed or timed out: of {report.names(learners)}, on "
            f"{listing(datasets, 4)}. A learner has no score where it lacks a fit."
        )
    if absent := [gap for gap in gaps if set(gap.lacking) <= {"absent"}]:
        learners, datasets = (dict.fromkeys(getattr(gap, key) for gap in absent) for key in ("learner", "dataset"))
        yield f"Results of {report.names(learners)} on {listing(datasets, 4)} are missing, so there is no score there."


def _unlike_folds(report: ReportContext) -> Iterator[str]:
    cells, unlike = report.analysis.cells, []
    for dataset, positions in cells.splits.items():
        by_fold = [row for row in positions if row.max(initial=-1) >= 0 and cells.all_fits[row.max()].fold]
        if len({(row >= 0).tobytes() for row in by_fold}) > 1:
            unlike.append(dataset)
    if unlike:
        yield (
            f"On {listing(unlike, 4)}, the learners' scores do not come from the same folds, as far as the sources "
            "tell. Two learners are tested there only on the folds that they share."
        )


def _undefined(report: ReportContext, measure: Measure) -> Iterator[str]:
    scores = measure.scores
    undefined, scored = scores.undefined, scores.values.notna()

    def who(cells: np.ndarray) -> str:
        learners, datasets = undefined.columns[cells.any(axis=0)], undefined.index[cells.any(axis=1)]
        return f"{report.names(learners)} on {listing(datasets, 4)}"

    counts, is_uneven = undefined.to_numpy(), undefined.index.isin(scores.uneven)[:, None]
    partly = counts * scored.to_numpy()
    if (pooled := partly * is_uneven).any():
        yield (
            f"The {measure.label} is undefined in {count(pooled.sum(), 'fold')} of {who(pooled)}. A mean over "
            "the other folds would mislead, so each learner is scored there on all folds' test rows together."
        )
    if (skipped := partly * ~undefined.index.isin(scores.pooled)[:, None]).any():
        yield (
            f"The {measure.label} is undefined in {count(skipped.max(axis=1).sum(), 'fold')} of "
            f"{listing(undefined.index[skipped.any(axis=1)], 4)}, alike for all learners; their scores are means over "
            "the other folds."
        )
    if (lacking := counts * ~scored.to_numpy()).any():
        why = ", or the source does not give it" if any(each.imported for each in report.study.learners) else " there"
        yield f"There is no {measure.label} for {who(lacking)}: it is undefined{why}."


def _test_classes(study: Study) -> TestClasses:
    splits = {
        (fit.dataset, fit.split_scheme, fit.repeat, fit.fold): fit.predictions for fit in study.fits if fit.predictions
    }
    return ((key[0], predictions.actual) for key, predictions in splits.items())


def _thin_folds(report: ReportContext, splits: TestClasses) -> Iterator[str]:
    """Warn of test folds that lack a class. A mean over rows, such as accuracy, is not distorted by them."""
    affected = [each.label for each in report.analysis.metrics if not each.metric.row_mean_power]
    if not affected or report.study.task == "regression" or report.study.options.aggregate == "pooled":
        return
    lacking = defaultdict(list)
    for dataset, classes in splits:
        lacking[dataset].append(len(np.unique(classes)) < np.count_nonzero(report.datasets[dataset].class_counts))
    thin = [f"{sum(folds)} of {len(folds)} in {name}" for name, folds in lacking.items() if any(folds) and folds[1:]]
    if thin:
        yield (
            f"Some test folds lack a class ({listing(thin, 4)}), which distorts a mean of the {listing(affected)} over "
            'folds. aggregate = "pooled" under [report] scores all rows together.'
        )


def _flattered(report: ReportContext) -> Iterator[str]:
    study, main = report.study, report.analysis.standings
    if study.fit_on == "dataset":
        yield (
            'With fit_on = "dataset", missing values were filled in and bins were learned on each whole dataset, test '
            "rows included. That leaks their classes, so the scores are likely to be too good."
        )
    if main and not (report.analysis.subject or study.options.effect_of or study.options.claims):
        rivals = [name for name in main.order if report.learners[name].entry == report.learners[main.subject].entry]
        if len(rivals) > 1:
            yield (
                f"{report.labels[main.subject]} is the best of {len(rivals)} settings, picked after seeing the test "
                "scores, which flatters it. With select = true, a learner chooses on its training rows instead."
            )
    yield from main_caveats(report)


def main_caveats(report: ReportContext) -> list[str]:
    """Gather the caveats of the learners that the experiment's question is about."""
    axes = report.analysis.axes
    return [each.caveat for each in report.study.learners if each.caveat and (not axes or axes & each.grid.keys())]
