"""Which datasets, and which learners, of several sources are the same."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN, UCI
from runner.errors import InputError, suggest
from runner.schemes.lines import format_scheme, normalise
from runner.schemes.registry import KINDS
from runner.study import DatasetInfo, LearnerInfo, Study

Info = TypeVar("Info", DatasetInfo, LearnerInfo)


@dataclass
class Member(Generic[Info]):
    """A dataset or learner, and the position of its study."""

    study: int
    info: Info
    identity: str
    """A relation name or a normalised scheme; empty where a label is all there is."""

    def answers_to(self, name: str) -> bool:
        spellings = {name}
        if isinstance(self.info, LearnerInfo):
            with suppress(InputError):
                spellings.add(normalise(name))
        return name == self.info.name or self.identity in spellings - {""}


def scheme_of(learner: LearnerInfo, study: Study) -> str | None:
    """The Weka line that a learner's results stand for, if there is one."""
    if not learner.plain or study.fit_on == "dataset":
        return None
    if learner.kind in KINDS:
        return format_scheme(learner.kind, learner.settings)
    return learner.settings.get("line", learner.scheme) or None


def _identity(learner: LearnerInfo, study: Study) -> str:
    if scheme := scheme_of(learner, study):
        return normalise(scheme)
    if not learner.settings and learner.kind not in KINDS and not learner.scheme:
        return ""
    name = "" if learner.plain else learner.name
    return json.dumps([learner.kind, learner.settings, learner.scheme, name, study.fit_on], sort_keys=True, default=str)


def dataset_members(studies: list[Study]) -> list[Member[DatasetInfo]]:
    return [Member(i, info, info.relation) for i, study in enumerate(studies) for info in study.datasets]


def learner_members(studies: list[Study]) -> list[Member[LearnerInfo]]:
    return [Member(i, info, _identity(info, study)) for i, study in enumerate(studies) for info in study.learners]


def split_matches(texts: Iterable[str], studies: list[Study]) -> dict[str, str]:
    """Read each ``OLD=NEW``. Names may hold ``=`` themselves, so the sources decide where OLD ends."""
    members: list[Member] = [*dataset_members(studies), *learner_members(studies)]
    matches: dict[str, str] = {}
    for text in texts:
        splits = [(text[:i].strip(), text[i + 1 :].strip()) for i, sign in enumerate(text) if sign == "="]
        if not splits or not splits[-1][1]:
            raise InputError(f'--match "{text}" should be OLD=NEW, with two datasets or two learners')
        known = [(old, new) for old, new in splits if any(member.answers_to(old) for member in members)]
        if not known:
            hint = suggest(splits[0][0], dict.fromkeys(member.info.name for member in members))
            raise InputError(f'--match "{text}": no source has a dataset or learner "{splits[0][0]}"; {hint}')
        matches.update(known[:1])
    return matches


def group(
    members: list[Member[Info]], same: Callable[[Member[Info], Member[Info]], bool], matches: Mapping[str, str]
) -> list[list[Member[Info]]]:
    """Sort members into groups. The user's OLD joins the group of NEW or, if there is none, is renamed to it."""
    groups: list[list[Member[Info]]] = []
    wanted = [next((new for old, new in matches.items() if member.answers_to(old)), None) for member in members]
    # Those with an identity go first: a label may then match any of its group's names.
    for member, new in sorted(
        zip(members, wanted, strict=True), key=lambda pair: (bool(pair[1]), not pair[0].identity)
    ):
        if new is None:
            fitting = [found for found in groups if any(same(member, other) for other in found)]
        else:
            fitting = [found for found in groups if any(other.answers_to(new) for other in found)]
        fitting = [found for found in fitting if not any(_excludes(member, other, bool(new)) for other in found)]
        if fitting:
            fitting[0].append(member)
        else:
            member.info.name = new or member.info.name
            groups.append([member])
    position = {id(member): i for i, member in enumerate(members)}
    return sorted(groups, key=lambda found: min(position[id(member)] for member in found))


def _excludes(a: Member, b: Member, forced: bool) -> bool:
    """Two datasets of one source are never joined, and contradicting ones only if the user says so."""
    return isinstance(a.info, DatasetInfo) and (a.study == b.study or (not forced and bool(conflict(a.info, b.info))))


def same_learner(a: Member[LearnerInfo], b: Member[LearnerInfo]) -> bool:
    if a.identity and b.identity:
        labelled = "table" in (a.info.kind, b.info.kind) and a.info.name == b.info.name
        return a.identity == b.identity or labelled
    return a.study != b.study and a.info.name.casefold() == b.info.name.casefold()


def dataset_matcher(members: list[Member[DatasetInfo]]) -> Callable[[Member[DatasetInfo], Member[DatasetInfo]], bool]:
    """Relation names decide. Where a source has one twice, or has none, names do."""
    seen = [(member.study, member.identity) for member in members]
    ambiguous = {key for key in seen if seen.count(key) > 1}

    def same(a: Member[DatasetInfo], b: Member[DatasetInfo]) -> bool:
        if a.info.digest and a.info.digest == b.info.digest:
            return True
        if a.identity and b.identity:
            clear = not {(a.study, a.identity), (b.study, b.identity)} & ambiguous
            return a.identity == b.identity and (clear or a.info.name == b.info.name)
        return bool(_names(a) & _names(b))

    return same


def _names(member: Member[DatasetInfo]) -> set[str]:
    name = member.info.name.casefold()
    return {name, (member.identity or _shipped_relation(name)).casefold()} - {""}


@cache
def _shipped_relation(name: str) -> str:
    """A file called diabetes holds the relation pima_diabetes."""
    return read_arff(BUILTIN[name].path).relation if name in UCI else ""


def conflict(a: DatasetInfo, b: DatasetInfo) -> str:
    """Why two datasets of one name cannot be the same data; empty if they can."""
    sizes = [{info.n_rows, sum(info.class_counts)} - {0} for info in (a, b)]
    if a.n_rows and b.n_rows and not (a.weighted or b.weighted) and not sizes[0] & sizes[1]:
        return f"{a.n_rows:,} rows against {b.n_rows:,}"
    return "different contents" if a.digest and b.digest and a.digest != b.digest else ""
