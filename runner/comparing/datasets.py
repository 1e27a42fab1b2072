"""The datasets of a merged study: one summary of each, with its classes and splits made to agree across sources."""

from dataclasses import fields, replace
from itertools import combinations

import numpy as np

from runner import metrics
from runner.comparing import matching
from runner.comparing.matching import Member
from runner.comparing.splits import unify_splits
from runner.study import DatasetInfo, Study
from runner.weka.columns import FIRST_CLASS
from runner.words import listing


def merge_datasets(
    members: list[Member[DatasetInfo]], matches: dict[str, str], merged: Study
) -> list[list[Member[DatasetInfo]]]:
    """Add the datasets to the merged study, and rename their fits. Returns the members of each."""
    same = matching.dataset_matcher(members)
    groups = matching.group(members, same, matches)
    for (a, *_), (b, *_) in combinations(groups, 2):
        if a.source != b.source and same(a, b) and (reason := matching.conflict(a.info, b.info)):
            merged.warnings.append(
                f'"{a.info.name}" in {a.source} and "{b.info.name}" in {b.source} are kept apart: {reason}.'
            )
    for group in groups:
        info = _join(group, merged.options.metrics)
        info.name = matching.distinct(info.name, group[0].source, (other.name for other in merged.datasets))
        merged.datasets.append(info)
        for fit in (fit for member in group for fit in member.fits):
            fit.dataset = info.name
    return groups


def _join(group: list[Member[DatasetInfo]], wanted: list[str]) -> DatasetInfo:
    """Make one summary, each field from the first source that knows it."""
    infos = [member.info for member in group]
    known = {
        field.name: value for info in reversed(infos) for field in fields(info) if (value := vars(info)[field.name])
    }
    joined = replace(infos[0], **known)
    joined.notes = list(dict.fromkeys(note for info in infos for note in info.notes))
    joined.warnings = list(dict.fromkeys(warning for info in infos for warning in info.warnings))
    if joined.altered_by and not all(info.digest for info in infos):
        joined.warnings.append(
            f"The run set {listing(joined.altered_by)} for it, and the other source does not say whether it did the "
            "same. If not, they hold different problems and must not be compared."
        )
    _settle_classes(group, joined, wanted)
    if not unify_splits([member.fits for member in group]):
        joined.warnings.append("The sources' test sets differ in size or order, so their folds are not paired.")
    described: dict[frozenset[object], str] = {}
    for member in group:
        splits = frozenset((fit.split_scheme, fit.repeat) for fit in member.fits)
        described.setdefault(splits, member.info.validation)
    if len(validations := dict.fromkeys(filter(None, described.values()))) > 1:
        joined.validation = f"{' or '.join(validations)}, depending on the source"
    return joined


def _settle_classes(group: list[Member[DatasetInfo]], joined: DatasetInfo, wanted: list[str]) -> None:
    """Keep class codes, and metrics of one class, only where they mean the same in the joined dataset."""
    one_class = {metric.name for metric in metrics.of_task(joined.task) if metric.one_class}
    positives = [member.info.positive for member in group]
    first = joined.classes[0] if joined.classes else FIRST_CLASS
    default = first if FIRST_CLASS in positives and one_class.intersection(wanted) else None
    joined.positive = next((name for name in positives if name not in (None, FIRST_CLASS)), default)
    if joined.classes and joined.positive not in joined.classes:
        joined.positive = None
    for member, positive in zip(group, positives, strict=True):
        if member.info.classes and not matching.same_class_order(member.info.classes, joined.classes):
            _score_now(member, joined.positive)
        elif (first if positive == FIRST_CLASS else positive) != joined.positive:
            for fit in member.fits:
                fit.metrics = {name: value for name, value in fit.metrics.items() if name not in one_class}
            if positive == FIRST_CLASS and joined.positive:
                joined.notes.append(
                    f'Weka\'s one-class metrics are for "{first}", not "{joined.positive}", and are left out.'
                )


def _score_now(member: Member[DatasetInfo], positive: str | None) -> None:
    """Replace predictions by their metrics, as their class codes would mean other classes in the joined dataset."""
    own = replace(member.info, positive=positive)
    scored = metrics.score_all(metrics.scorable(f.predictions, own) if f.predictions else None for f in member.fits)
    for position, fit in enumerate(member.fits):
        if fit.predictions:
            found = {name: float(values[position]) for name, values in scored.items() if not np.isnan(values[position])}
            fit.metrics = found | fit.metrics
            fit.n_test, fit.predictions = fit.n_test or len(fit.predictions.actual), None
