"""A file's ``[[learners]]`` tables as learners with names."""

from collections import Counter
from typing import NamedTuple

from runner.experiment.file.components import ComponentReader
from runner.experiment.file.entries import Entry, Point, Variant, check_size, variant_name
from runner.experiment.file.reader import ExperimentFile
from runner.learners.adapters.steps import WithSteps
from runner.learners.base import Learner
from runner.learners.meta.tuned import Tuned
from runner.schemes.lines import split_line, write_line
from runner.schemes.short_lines import normalise
from runner.study import LearnerInfo


class NamedLearner(NamedTuple):
    info: LearnerInfo
    learner: Learner


def expand_learners(file: ExperimentFile) -> list[NamedLearner]:
    """Every variant of every table, each with a name of its own."""
    reader = ComponentReader(file)
    entries = [Entry(reader, table, ("learners", at)) for at, table in enumerate(file.experiment.learners)]
    check_size(file, sum(entry.size for entry in entries) * _least_splits(file))
    expanded = [(entry, entry.variants()) for entry in entries]
    uses = Counter(_default_name(*pair) for pair in expanded if not pair[0].table.name)
    learners: dict[str, NamedLearner] = {}
    taken: set[str] = set()
    for position, (entry, variants) in enumerate(expanded, 1):
        name = (entry.table.name or _default_name(entry, variants)).strip()
        if not entry.table.name and entry.table.weka and uses[name] > 1:
            name = normalise(entry.table.weka[0])
        # The report groups a grid's variants by their entry's name, so two entries never share that either.
        group = name if name not in taken else f"{name} {position}"
        taken.add(group)
        for variant in variants:
            info = describe_learner(variant.scheme, variant_name(name, variant.point), group, variant.point)
            info.named = bool(entry.table.name)
            if info.name in learners:
                raise file.error(entry.location, f'is a second learner called "{info.name}"; give it a name')
            learners[info.name] = NamedLearner(info, variant.scheme)
    return list(learners.values())


def _least_splits(file: ExperimentFile) -> int:
    """A lower bound on each learner's fits, known before any data is read."""
    validation = file.experiment.validation
    own = sum(spec.train is None and not spec.optional for spec in file.experiment.datasets)
    return max(1, own * validation.repeats * (1 if validation.train_percent else validation.folds))


def _default_name(entry: Entry, variants: list[Variant]) -> str:
    """The kind, or the class where there is just one. One of our learners that holds others is named with them."""
    titles = {variant.scheme.title() for variant in variants}
    holds_others = any(s.inside() and not isinstance(s, WithSteps | Tuned) for s in variants[0].scheme.walk())
    if holds_others and len(titles) == 1:
        return titles.pop()
    texts = [split_line(line)[0] for line in entry.table.weka or ()] or entry.table.estimator or []
    classes = {text.replace(":", ".").rpartition(".")[2] for text in texts}
    return (classes.pop() if len(classes) == 1 else "") or entry.kind


def describe_learner(learner: Learner, name: str, group: str, point: Point) -> LearnerInfo:
    """What a report needs to know of a learner."""
    parts = list(learner.walk())
    return LearnerInfo(
        name,
        learner.candidates[0].kind if isinstance(learner, Tuned) else learner.kind,
        group,
        settings=learner.settings(),
        grid=point,
        plain=not any(isinstance(part, Tuned) or (isinstance(part, WithSteps) and part.steps) for part in parts),
        scheme=write_line(learner) or "",
        title=learner.title(),
        description=learner.description(),
        references=list(dict.fromkeys(paper for part in parts for paper in part.papers)),
        caveat=" ".join(dict.fromkeys(part.caveat for part in parts if part.caveat)),
    )
