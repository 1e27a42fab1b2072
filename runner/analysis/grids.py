"""The learners of a study as its file gives them: entries, each with one variant or a grid of them."""

from collections import defaultdict

from runner.errors import InputError, suggest
from runner.study import LearnerInfo


def by_entry(learners: list[LearnerInfo]) -> dict[str, list[LearnerInfo]]:
    """Group the learners by their ``[[learners]]`` entry."""
    entries = defaultdict(list)
    for learner in learners:
        entries[learner.entry].append(learner)
    return dict(entries)


def find_learner(name: str, learners: list[LearnerInfo], key: str) -> str:
    """Find the learner that a ``key`` of ``[report]`` names. A grid's name means its first variant."""
    choices = {entry: variants[0].name for entry, variants in by_entry(learners).items()}
    choices |= {learner.name: learner.name for learner in learners}
    if name not in choices:
        raise InputError(f'report.{key} is "{name}", which is not among the learners; {suggest(name, choices)}')
    return choices[name]


def find_axes(setting: str, learners: list[LearnerInfo]) -> set[str]:
    """Find the grids' axes that a setting's name means. "C" also means "params.C"."""
    axes = dict.fromkeys(axis for learner in learners for axis in learner.grid)
    if found := {axis for axis in axes if setting in (axis, axis.rpartition(".")[2])}:
        return found
    advice = suggest(setting, axes) if axes else "give a learner several values of it, as in k = [1, 3, 5]"
    raise InputError(f'report.effect_of is "{setting}", but no learner varies that setting; {advice}')


def first_variants(learners: list[LearnerInfo]) -> list[str]:
    """Pick each entry's first variant; if there is only one entry, all its variants."""
    entries = by_entry(learners)
    return [learner.name for learner in (learners if len(entries) == 1 else [each[0] for each in entries.values()])]


def along_axis(variants: list[LearnerInfo], axis: str) -> list[tuple[str, str]]:
    """Pair each variant with the one that differs only in having the axis's reference value.

    The reference is "none" if that is among the values, and otherwise the first.
    """

    def other_axes(variant: LearnerInfo) -> str:
        return repr([(name, value) for name, value in variant.grid.items() if name != axis])

    values = [variant.grid.get(axis) for variant in variants]
    reference = repr("none" if "none" in values else values[0])
    references = {other_axes(each): each.name for each in variants if repr(each.grid.get(axis)) == reference}
    pairs = [(variant.name, references.get(other_axes(variant), variant.name)) for variant in variants]
    return [(name, other) for name, other in pairs if name != other]
