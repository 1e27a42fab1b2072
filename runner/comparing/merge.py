"""Several sources as one study.

Every source's results are kept, so a learner that two sources hold appears twice. Each fit gets its `Origin`, from
which `agreement` works.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import PurePath

from runner import metrics
from runner.comparing import matching
from runner.comparing.datasets import merge_datasets
from runner.comparing.matching import Member
from runner.comparing.rounding import undo_rounding
from runner.comparing.score_table import check_alike, read_as_metric
from runner.comparing.splits import describe_mixed_validation
from runner.errors import InputError
from runner.settings import ReportOptions
from runner.study import DatasetInfo, LearnerInfo, Origin, Study
from runner.words import listing, unused_name


def merge(studies: Sequence[Study], matches: Iterable[str] = (), options: ReportOptions | None = None) -> Study:
    """Make one study, with the first one's title and, by default, its options. Each of ``matches`` is ``OLD=NEW``."""
    sources = dict(zip(_source_names(studies), map(_copy, studies), strict=True))
    merged = replace(studies[0], datasets=[], learners=[], options=options or studies[0].options)
    for name in ("fits", "curve_fits"):
        setattr(merged, name, [fit for study in sources.values() for fit in getattr(study, name)])
    for name in ("notes", "warnings"):
        setattr(merged, name, list(dict.fromkeys(text for study in studies for text in getattr(study, name))))
    _settle_tables(sources, merged)
    datasets, learners = matching.dataset_members(sources), matching.learner_members(sources)
    _settle_binning(sources, merged)
    renamed = matching.read_matches(matches, [*datasets, *learners])
    groups = merge_datasets(datasets, renamed, merged)
    _merge_learners(learners, renamed, merged)
    _warn_of_mixed_validations(groups, merged)
    if len(sources) > 1 and not merged.score:
        undo_rounding(merged)
    return merged


def common_task(studies: Iterable[Study]) -> str:
    """The task of all sources that state one, which a score table does not."""
    examples = {info.task: info.name for study in studies if not study.score for info in study.datasets}
    if len(examples) > 1:
        raise InputError(
            f'the results on "{examples["regression"]}" are for a numeric class, and those on '
            f'"{examples["classification"]}" for a nominal one; compare them separately'
        )
    return next(iter(examples), "classification")


def _copy(study: Study) -> Study:
    return replace(
        study,
        datasets=[copy(info) for info in study.datasets],
        learners=[copy(info) for info in study.learners],
        fits=[replace(fit, metrics=dict(fit.metrics)) for fit in study.fits],
        curve_fits=[copy(fit) for fit in study.curve_fits],
    )


def _source_names(studies: Sequence[Study]) -> list[str]:
    """Name each source by as few of the last parts of its path as tell it from the others."""
    paths = [PurePath(study.learners[0].source if study.learners else "").parts for study in studies]
    names: list[str] = []
    for parts in paths:
        length = 1
        while length < len(parts) and any(other != parts and other[-length:] == parts[-length:] for other in paths):
            length += 1
        names.append(unused_name(PurePath(*parts[-length:]).as_posix() if parts else "this run", names))
    return names


def _settle_tables(sources: dict[str, Study], merged: Study) -> None:
    """Beside other sources, a plain table's scores are taken to be the headline metric."""
    task, tables = common_task(sources.values()), {name: study for name, study in sources.items() if study.score}
    if len(tables) == len(sources):
        check_alike(tables)
        return
    merged.score = None
    chosen = "metrics" in merged.options.model_fields_set
    headline = metrics.find(merged.options.metrics[0], task) if chosen else metrics.default(task)
    merged.notes += [read_as_metric(table, name, headline) for name, table in tables.items()]


def _settle_binning(sources: dict[str, Study], merged: Study) -> None:
    """Warn if some sources, but not all, learned their bins on whole datasets."""
    binned = [name for name, study in sources.items() if study.fit_on == "dataset"]
    if not 0 < len(binned) < len(sources):
        return
    merged.fit_on = None
    merged.warnings.append(
        f'In {listing(binned)} alone, bins were learned on each whole dataset (fit_on = "dataset"). That leaks '
        "labels, so the scores from there are likely to be too good."
    )
    for name in binned:
        for info in sources[name].datasets:
            info.digest = ""  # it is that of the binned data, and would keep the two protocols apart
        for learner in sources[name].learners:
            learner.plain = False


def _warn_of_mixed_validations(groups: list[list[Member[DatasetInfo]]], merged: Study) -> None:
    mixed = {
        info.name: ways
        for info, group in zip(merged.datasets, groups, strict=True)
        if (ways := describe_mixed_validation([(member.info.validation, member.fits) for member in group]))
    }
    if mixed:
        first, *others = mixed
        merged.warnings.append(
            f"On {first}, the learners were validated in different ways: {mixed[first]}. A difference between their "
            "scores may come from that alone." + (f" The same holds on {listing(others)}." if others else "")
        )


def _merge_learners(members: list[Member[LearnerInfo]], matches: dict[str, str], merged: Study) -> None:
    groups = matching.group(members, matching.same_learner, matches)
    group_of = {member: number for number, group in enumerate(groups) for member in group}
    columns = _join_files(members, group_of)
    from_weka = Counter(group_of[first] for first, *_ in columns if first.info.imported and first.info.kind == "weka")
    entries: dict[tuple[str, str], str] = {}
    match_names: dict[int, str] = {}
    for column in columns:
        info, source, number = column[0].info, column[0].source, group_of[column[0]]
        tag = "Weka" if info.imported and info.kind == "weka" and from_weka[number] == 1 else source
        info.name = matching.distinct(info.name, tag, (other.name for other in merged.learners))
        if (source, info.entry) not in entries:
            entries[source, info.entry] = (
                info.name if info.imported else matching.distinct(info.entry, tag, entries.values())
            )
        info.entry = entries[source, info.entry]
        if len(column) > 1:
            info.source = ", ".join(dict.fromkeys(member.source for member in column))
        merged.learners.append(info)
        for member in column:
            origin = Origin(source=member.source, match=match_names.setdefault(number, info.name))
            for fit in member.fits:
                fit.learner, fit.origin = info.name, origin


def _join_files(members: list[Member[LearnerInfo]], group_of: dict[Member, int]) -> list[list[Member[LearnerInfo]]]:
    """Make one learner of a scheme's results on different datasets, which Weka's text gives in a file each."""
    columns: list[list[Member[LearnerInfo]]] = []
    for member in members:
        datasets = {fit.dataset for fit in member.fits}
        for column in columns if member.info.imported else ():
            first = column[0]
            alike = first.info.imported and (group_of[first], first.info.kind) == (group_of[member], member.info.kind)
            if alike and datasets.isdisjoint(fit.dataset for other in column for fit in other.fits):
                column.append(member)
                break
        else:
            columns.append([member])
    return columns
