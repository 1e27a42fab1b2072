"""Which datasets, and which learners, of several sources are the same."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from runner.errors import InputError, suggest
from runner.schemes.short_lines import normalise
from runner.study import DatasetInfo, Fit, LearnerInfo, Study
from runner.weka.learners import weka_line
from runner.words import unused_name

Info = TypeVar("Info", DatasetInfo, LearnerInfo)

RELATIONS = {
    "balance": "balance-scale", "breast-w": "wisconsin-breast-cancer", "diabetes": "pima_diabetes",
    "heart": "heart-statlog", "post-op": "postoperative-patient-data",
}  # fmt: skip
"""The relation names of well-known files that are called otherwise."""


@dataclass(eq=False, kw_only=True)
class Member(Generic[Info]):
    """A dataset or learner of one source, with its fits."""

    source: str
    info: Info
    fits: list[Fit]
    identity: str
    """A relation name or a normalised scheme; empty where a label is all there is."""

    def answers_to(self, name: str) -> bool:
        if isinstance(self.info, DatasetInfo):
            return name in (self.info.name, self.identity)
        with suppress(InputError):
            if normalise(name) == self.identity:
                return True
        return name in (self.info.name, self.info.title)


def _members(sources: Mapping[str, Study], field: str, identify: Callable[[Info, Study], str]) -> list[Member[Info]]:
    members = []
    for source, study in sources.items():
        fits = defaultdict(list)
        for fit in study.all_fits:
            fits[getattr(fit, field)].append(fit)
        for info in getattr(study, f"{field}s"):
            members.append(Member(source=source, info=info, fits=fits[info.name], identity=identify(info, study)))
    return members


def _learner_identity(learner: LearnerInfo, study: Study) -> str:
    if line := weka_line(learner, study):
        return normalise(line)
    if learner.imported:
        return ""
    name = "" if learner.plain else learner.name
    return json.dumps([learner.kind, learner.settings, name, study.fit_on], sort_keys=True, default=str)


def dataset_members(sources: Mapping[str, Study]) -> list[Member[DatasetInfo]]:
    return _members(sources, "dataset", lambda info, _: info.relation)


def learner_members(sources: Mapping[str, Study]) -> list[Member[LearnerInfo]]:
    return _members(sources, "learner", _learner_identity)


def read_matches(texts: Iterable[str], members: list[Member]) -> dict[str, str]:
    """Read each ``OLD=NEW``. Names may hold ``=`` themselves, so the sources decide where OLD ends."""
    matches: dict[str, str] = {}
    for text in texts:
        splits = [(text[:i].strip(), text[i + 1 :].strip()) for i, sign in enumerate(text) if sign == "="]
        if not splits or not splits[-1][1] or not splits[0][0]:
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
    wanted = {member: next((new for old, new in matches.items() if member.answers_to(old)), "") for member in members}
    # Those with an identity go first: a label may then match any of its group's names.
    for member in sorted(members, key=lambda member: (bool(wanted[member]), not member.identity)):
        new = wanted[member]
        for found in groups:
            fits_in = any(other.answers_to(new) if new else same(member, other) for other in found)
            if fits_in and not any(_excludes(member, other, forced=bool(new)) for other in found):
                found.append(member)
                break
        else:
            member.info.name = new or member.info.name
            groups.append([member])
    return sorted(groups, key=lambda found: min(map(members.index, found)))


def distinct(name: str, tag: str, taken: Iterable[str]) -> str:
    """Add a source's tag to a name that is taken: "J48 [Weka]"."""
    names = set(taken)
    return unused_name(f"{name} [{tag}]", names) if name in names else name


def _excludes(a: Member, b: Member, *, forced: bool) -> bool:
    """Two datasets of one source are never joined, and contradicting ones only if the user says so."""
    return isinstance(a.info, DatasetInfo) and (a.source == b.source or (not forced and bool(conflict(a.info, b.info))))


def same_learner(a: Member[LearnerInfo], b: Member[LearnerInfo]) -> bool:
    """Lines or settings decide. Where one of the two has only a label, or is a table's column, names do."""
    if a.identity and b.identity:
        return a.identity == b.identity or ("table" in (a.info.kind, b.info.kind) and a.info.name == b.info.name)
    return a.source != b.source and a.info.name.casefold() == b.info.name.casefold()


def dataset_matcher(members: list[Member[DatasetInfo]]) -> Callable[[Member[DatasetInfo], Member[DatasetInfo]], bool]:
    """Relation names decide. Where a source has one twice, or has none, names do."""
    uses = Counter((member.source, member.identity) for member in members)

    def names(member: Member[DatasetInfo]) -> set[str]:
        name = member.info.name.casefold()
        return {name, member.identity.casefold() or RELATIONS.get(name, name)}

    def same(a: Member[DatasetInfo], b: Member[DatasetInfo]) -> bool:
        if a.info.digest and a.info.digest == b.info.digest:
            return True
        if a.identity and b.identity:
            unique = uses[a.source, a.identity] == uses[b.source, b.identity] == 1
            return a.identity == b.identity and (unique or a.info.name == b.info.name)
        return bool(names(a) & names(b))

    return same


def conflict(a: DatasetInfo, b: DatasetInfo) -> str:
    """Say why two datasets of one name cannot be the same data; empty if they can."""
    sizes = [{info.n_rows, sum(info.class_counts)} - {0} for info in (a, b)]
    if a.n_rows and b.n_rows and not (a.weighted or b.weighted) and not sizes[0] & sizes[1]:
        return f"{a.n_rows:,} rows against {b.n_rows:,}"
    # A listing numbers the labels that Weka has cut to the same letters.
    ours, theirs = ([re.sub(r"^\d+:", "", label) for label in info.classes] for info in (a, b))
    if ours and theirs and not any(_may_be_cut(x, y) for x in ours for y in theirs):
        return "different classes"
    return "different contents" if a.digest and b.digest and a.digest != b.digest else ""


def same_class_order(a: list[str], b: list[str]) -> bool:
    """Whether two lists name the same classes in the same order.

    >>> same_class_order(["1", "10"], ["10", "1"]), same_class_order(["tested_n", "no"], ["tested_negative", "no"])
    (False, True)
    """
    pairs = zip(a, b, strict=False)
    return len(a) == len(b) and all(x == y or (_may_be_cut(x, y) and x not in b and y not in a) for x, y in pairs)


def _may_be_cut(a: str, b: str) -> bool:
    """Whether two labels may be one. A listing of Weka 3.6 cuts labels to seven or eight letters."""
    short, long = sorted((a, b), key=len)
    return short == long or (len(short) >= 7 and long.startswith(short))
