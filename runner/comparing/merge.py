"""Several sources as one study.

Every source's results are kept, so a learner that two sources hold appears twice. Each fit gets its
`Origin`, from which `agreement` works.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from itertools import combinations
from pathlib import PurePath

import numpy as np

from runner.analysis.published import scale_factor
from runner.comparing import matching
from runner.comparing.matching import Member
from runner.comparing.rounding import undo_rounding
from runner.comparing.splits import unify_splits
from runner.errors import InputError
from runner.metrics import scorable
from runner.metrics.classification import HIGHER_IS_BETTER, LABELS, score_all
from runner.settings import ONE_CLASS_METRICS
from runner.study import DatasetInfo, Fit, LearnerInfo, Origin, Study
from runner.weka.columns import FIRST_CLASS
from runner.weka.naming import unused_name
from runner.words import listing


def merge(studies: Sequence[Study], matches: Mapping[str, str] | None = None) -> Study:
    """One study with the first one's title and options. ``matches`` overrides the matching, from old name to new."""
    copies = [_copy(study) for study in studies]
    labels = _labels(copies)
    merged = replace(copies[0], datasets=[], learners=[], fits=[fit for study in copies for fit in study.fits])
    merged.curve_fits = [fit for study in copies for fit in study.curve_fits]
    merged.notes = list(dict.fromkeys(note for study in copies for note in study.notes))
    merged.warnings = list(dict.fromkeys(warning for study in copies for warning in study.warnings))
    binned = {label: study for label, study in zip(labels, copies, strict=True) if study.fit_on == "dataset"}
    mixed = binned if len(binned) < len(copies) else {}
    for info in (info for study in mixed.values() for info in study.datasets):
        info.digest = ""  # it is that of the binned data, and would keep the two protocols apart
    _settle_scores(copies, labels, merged)
    _merge_datasets(copies, labels, matches or {}, merged)
    _merge_learners(copies, labels, matches or {}, merged)
    if mixed:
        merged.fit_on = None
        merged.warnings.append(
            f'In {listing(mixed)} alone, bins were learned on each whole dataset (fit_on = "dataset"). That leaks '
            "labels, so the scores from there are likely to be too good."
        )
        for learner in (learner for study in mixed.values() for learner in study.learners):
            learner.plain = False
    if len(copies) > 1:
        undo_rounding(merged)
    return merged


def _copy(study: Study) -> Study:
    return replace(
        study,
        datasets=[replace(info, notes=[*info.notes], warnings=[*info.warnings]) for info in study.datasets],
        learners=[copy(info) for info in study.learners],
        fits=[replace(fit, metrics=dict(fit.metrics)) for fit in study.fits],
        curve_fits=[copy(fit) for fit in study.curve_fits],
    )


def _labels(studies: list[Study]) -> list[str]:
    """A distinct name per source: as few of the last parts of its path as that takes."""
    paths = [PurePath(study.learners[0].source if study.learners else "").parts for study in studies]
    labels: list[str] = []
    for parts in paths:
        length = 1
        while length < len(parts) and any(other != parts and other[-length:] == parts[-length:] for other in paths):
            length += 1
        labels.append(unused_name(PurePath(*parts[-length:]).as_posix() if parts else "this run", labels))
    return labels


def _settle_scores(studies: list[Study], labels: list[str], merged: Study) -> None:
    """Beside other sources, a plain table's scores are taken to be the headline metric."""
    if all(study.score for study in studies):
        scores = [np.array([fit.metrics["score"] for fit in study.fits]) for study in studies]
        small = [label for label, table in zip(labels, scores, strict=True) if table.max() <= 1]
        large = [label for label, table in zip(labels, scores, strict=True) if np.median(table) > 1]
        if small and large:
            raise InputError(
                f"the scores in {small[0]} are never above 1, and most in {large[0]} are; bring both to one unit, "
                "such as percent"
            )
        return
    merged.score, metric = None, merged.options.metrics[0]
    for study, label in zip(studies, labels, strict=True):
        if study.score is None:
            continue
        if HIGHER_IS_BETTER[metric] != (study.score == "higher"):
            raise InputError(
                f"{label}: {study.score} scores are better in this table, but beside other sources it must hold "
                f"{LABELS[metric]}; name its metric with --metrics, and give --lower-is-better only for an error"
            )
        factor = scale_factor([fit.metrics["score"] for fit in study.fits], metric)
        for fit in study.fits:
            fit.metrics = {metric: fit.metrics["score"] * factor}
        unit = {100: ", from 0 to 1", 0.01: ", in percent"}.get(factor, "")
        merged.notes.append(f"The scores in {label} are taken as {LABELS[metric]}{unit}.")


def _fits_by(attribute: str, studies: list[Study], members: Iterable[Member]) -> dict[int, list[Fit]]:
    """Each member's fits, under the member's ``id``, since names are about to change."""
    found = defaultdict(list)
    for position, study in enumerate(studies):
        for fit in study.all_fits:
            found[position, getattr(fit, attribute)].append(fit)
    return {id(member): found[member.study, member.info.name] for member in members}


def _distinct(name: str, label: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return unused_name(f"{name} [{label}]", names) if name in names else name


def _merge_datasets(studies: list[Study], labels: list[str], matches: Mapping[str, str], merged: Study) -> None:
    members = matching.dataset_members(studies)
    fits, same = _fits_by("dataset", studies, members), matching.dataset_matcher(members)
    groups = matching.group(members, same, matches)
    for (first, *_), (second, *_) in combinations(groups, 2):
        if (
            (reason := matching.conflict(first.info, second.info))
            and first.study != second.study
            and same(first, second)
        ):
            merged.warnings.append(
                f'"{first.info.name}" in {labels[first.study]} and "{second.info.name}" in {labels[second.study]} are '
                f"kept apart: {reason}."
            )
    for group in groups:
        parts = [(member.info, fits[id(member)]) for member in group]
        info = _join(parts, merged)
        info.name = _distinct(info.name, labels[group[0].study], (other.name for other in merged.datasets))
        merged.datasets.append(info)
        for fit in (fit for _, part in parts for fit in part):
            fit.dataset = info.name


def _join(parts: list[tuple[DatasetInfo, list[Fit]]], merged: Study) -> DatasetInfo:
    """One summary, each field from the first source that knows it."""
    infos = [info for info, _ in parts]
    joined = copy(infos[0])
    for name in (field.name for field in fields(DatasetInfo)):
        setattr(joined, name, next(filter(None, (getattr(info, name) for info in infos)), getattr(joined, name)))
    joined.notes = list(dict.fromkeys(note for info in infos for note in info.notes))
    joined.warnings = list(dict.fromkeys(warning for info in infos for warning in info.warnings))
    if joined.altered_by and not all(info.digest for info in infos):
        joined.warnings.append(
            f"The run set {listing(joined.altered_by)} for it, and the other source does not say whether it did the "
            "same. If not, they hold different problems and must not be compared."
        )
    _settle_classes(parts, joined, bool(set(merged.options.metrics) & set(ONE_CLASS_METRICS)))
    if not unify_splits([fits for _, fits in parts]):
        joined.warnings.append("The sources' test sets differ in size or order, so their folds are not paired.")
    described = {
        frozenset((fit.split_scheme, fit.repeat) for fit in fits): info.validation for info, fits in reversed(parts)
    }
    if len(validations := dict.fromkeys(filter(None, reversed(described.values())))) > 1:
        joined.validation = f"{' or '.join(validations)}, depending on the source"
    return joined


def _settle_classes(parts: list[tuple[DatasetInfo, list[Fit]]], joined: DatasetInfo, wants_one_class: bool) -> None:
    """Keep class codes, and figures for one class, only where they mean the same in the joined dataset."""
    named = (info.positive for info, _ in parts if info.positive not in (None, FIRST_CLASS))
    first = joined.classes[0] if joined.classes else FIRST_CLASS
    from_weka = wants_one_class and any(info.positive == FIRST_CLASS for info, _ in parts)
    joined.positive = next(named, first if from_weka else None)
    if joined.classes and joined.positive not in joined.classes:
        joined.positive = None
    for info, fits in parts:
        if info.classes and not _same_classes(info.classes, joined.classes):
            _score_now(fits, info)
        if (first if info.positive == FIRST_CLASS else info.positive) != joined.positive:
            for fit in fits:
                fit.metrics = {name: value for name, value in fit.metrics.items() if name not in ONE_CLASS_METRICS}
            if info.positive == FIRST_CLASS and joined.positive:
                joined.notes.append(
                    f'Weka\'s one-class figures are for "{first}", not "{joined.positive}", and are left out.'
                )


def _same_classes(a: list[str], b: list[str]) -> bool:
    """A listing of version 3.6 cuts the labels short."""
    return len(a) == len(b) and all(x.startswith(y) or y.startswith(x) for x, y in zip(a, b, strict=True))


def _score_now(fits: list[Fit], info: DatasetInfo) -> None:
    """Replace predictions by their metrics."""
    own = replace(info, positive=info.positive if info.positive in info.classes else None)
    figures = score_all([scorable(fit.predictions, own) if fit.predictions else None for fit in fits])
    for position, fit in enumerate(fits):
        if fit.predictions:
            found = {name: float(values[position]) for name, values in figures.items()}
            fit.metrics = {name: value for name, value in found.items() if not np.isnan(value)} | fit.metrics
            fit.n_test, fit.predictions = fit.n_test or len(fit.predictions.actual), None


@dataclass
class _Column:
    """One learner of the merged study, and the sources' learners that it is made of."""

    members: list[Member[LearnerInfo]]
    group: int
    datasets: set[str]

    @property
    def from_file(self) -> str:
        """The kind of a learner whose results were read from Weka's files or a table; empty for a run's own."""
        info = self.members[0].info
        return info.kind if info.imported else ""


def _merge_learners(studies: list[Study], labels: list[str], matches: Mapping[str, str], merged: Study) -> None:
    members = matching.learner_members(studies)
    fits = _fits_by("learner", studies, members)
    columns = _columns(members, fits, matches)
    in_weka = Counter(column.group for column in columns if column.from_file == "weka")
    entries: dict[tuple[int, str], str] = {}
    first_of_group: dict[int, str] = {}
    for column in columns:
        info, study = column.members[0].info, column.members[0].study
        tag = "Weka" if column.from_file == "weka" and in_weka[column.group] == 1 else labels[study]
        info.name = _distinct(info.name, tag, (other.name for other in merged.learners))
        if (study, info.entry) not in entries:
            shared = bool(info.grid) or not column.from_file
            entries[study, info.entry] = _distinct(info.entry, tag, entries.values()) if shared else info.name
        info.entry = entries[study, info.entry]
        if len(column.members) > 1:
            info.source = ", ".join(dict.fromkeys(labels[member.study] for member in column.members))
        merged.learners.append(info)
        match = first_of_group.setdefault(column.group, info.name)
        for member in column.members:
            for fit in fits[id(member)]:
                fit.learner = info.name
                fit.origin = Origin(source=labels[member.study], match=match)


def _columns(
    members: list[Member[LearnerInfo]], fits: dict[int, list[Fit]], matches: Mapping[str, str]
) -> list[_Column]:
    """One scheme's results on different datasets, in a file each, become one learner."""
    groups = matching.group(members, matching.same_learner, matches)
    group_of = {id(member): number for number, group in enumerate(groups) for member in group}
    columns: list[_Column] = []
    for member in members:
        new = _Column([member], group_of[id(member)], {fit.dataset for fit in fits[id(member)]})
        alike = (old for old in columns if new.from_file and (old.group, old.from_file) == (new.group, new.from_file))
        if old := next((old for old in alike if not old.datasets & new.datasets), None):
            old.members.append(member)
            old.datasets |= new.datasets
        else:
            columns.append(new)
    return columns
