"""Which of a plan's fits are stored, which are new, and which are outdated and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import product

from runner.errors import InputError, suggest
from runner.experiment.execution.task import KeyParts
from runner.experiment.plan.tasks import Plan
from runner.experiment.store import Name, Stored
from runner.learners.adapters.steps import code_of

_CHANGES = {
    "data": "the data has changed",
    "split": "the splits have changed",
    "settings": "its settings have changed",
}


@dataclass(frozen=True)
class Redo:
    """What the user asks to have done again."""

    fresh: bool = False
    refit: tuple[str, ...] = ()
    retry_failed: bool = False


@dataclass
class TaskCounts:
    """One learner's fits, or one EMM dataset's tasks."""

    stored: int = 0
    failed: int = 0
    new: int = 0
    outdated: Counter[str] = field(default_factory=Counter)
    """By reason."""

    @property
    def reasons(self) -> str:
        return "; ".join(self.outdated)


@dataclass
class Status:
    counts: dict[str, TaskCounts] = field(default_factory=lambda: defaultdict(TaskCounts))
    forget: set[str] = field(default_factory=set)
    """Keys whose stored results are to be made again."""

    def count(self, name: str, key: str, stored: Stored | None, reason: str) -> None:
        counts = self.counts[name]
        if reason:
            counts.outdated[reason] += 1
            self.forget |= {key} if stored else set()
        elif stored is None:
            counts.new += 1
        else:
            counts.stored += 1
            counts.failed += stored.status != "ok"

    def redone(self) -> list[str]:
        """A sentence for each learner that has stored results which no longer count."""
        return [
            f"{name}: {count:,} stored result{' is' if count == 1 else 's are'} outdated, as {counts.reasons}"
            for name, counts in self.counts.items()
            if (count := counts.outdated.total())
        ]


def reason_to_redo(stored: Stored, redo: Redo, timeout: float, named: bool = False) -> str:
    if redo.fresh:
        return "--fresh was given"
    if named:
        return "--refit names it"
    if stored.status != "ok" and redo.retry_failed:
        return "--retry-failed was given"
    return "the timeout has been raised" if stored.status == "timeout" and timeout > stored.timeout else ""


def count_stored(plan: Plan, index: dict[str, Stored], names: list[Name], earlier: list[str], redo: Redo) -> Status:
    """Compare a plan with a store's index, its names, and the EMM datasets that it has ``earlier`` searched."""
    status, timeout = Status(), plan.file.experiment.execution.timeout
    refit = _named(plan, redo.refit)
    replaced = [name for name in names if name[-1] not in plan.fits]
    history = _History(index, replaced if any(key not in index for key in plan.fits) else [])
    own_code = {one.info.name for one in plan.learners if any(ref.bundle for ref in code_of(one.learner))}
    for fit in plan.planned_fits:
        if stored := index.get(fit.key):
            reason = reason_to_redo(stored, redo, timeout, fit.learner in refit)
        else:
            parts = plan.fits[fit.key].parts
            code = "its source code has changed" if fit.learner in own_code else "its algorithm's version has changed"
            changed = history.changes(fit[:5], parts)
            reason = _CHANGES.get(changed[0], code) if changed else ""
        status.count(fit.learner, fit.key, stored, reason)
    kept = {mining.dataset for mining in plan.minings if next(iter(mining.identities)) in index}
    for mining in plan.minings:
        search = next(iter(mining.identities))
        changed_search = mining.dataset in earlier and mining.dataset not in kept
        for key in mining.identities:
            if stored := index.get(key):
                reason = reason_to_redo(stored, redo, timeout)
            else:
                reason = "its data, settings or algorithm have changed" if changed_search and key == search else ""
            status.count(f"EMM on {mining.dataset}", key, stored, reason)
    return status


def _named(plan: Plan, wanted: tuple[str, ...]) -> set[str]:
    """The learners that ``--refit`` names; a grid's name stands for all its variants."""
    infos = plan.study.learners
    known = list(dict.fromkeys([*(info.entry for info in infos), *(info.name for info in infos)]))
    for name in wanted:
        if name not in known:
            raise InputError(f'--refit names "{name}", which is no learner of {plan.file.path}; {suggest(name, known)}')
    return {info.name for info in infos if info.name in wanted or info.entry in wanted}


class _History:
    """Finds the stored result that a fit replaces: one of the same dataset and learner, each by name or by content."""

    def __init__(self, index: dict[str, Stored], names: list[Name]) -> None:
        self._earlier: dict[tuple[object, ...], list[KeyParts]] = defaultdict(list)
        for dataset, learner, repeat, fold, share, key in names:
            if stored := index.get(key):
                for pair in product((dataset, stored.parts.data), (learner, stored.parts.settings)):
                    self._earlier[*pair, repeat, fold, share].append(stored.parts)

    def changes(self, place: tuple[object, ...], parts: KeyParts) -> list[str]:
        """The parts that differ from the nearest such result, or none if there is no such result."""
        dataset, learner, *split = place
        pairs = product((dataset, parts.data), (learner, parts.settings))
        found = [old for pair in pairs for old in self._earlier.get((*pair, *split), ())]
        differences = (
            [name for name, a, b in zip(KeyParts._fields, old, parts, strict=True) if a != b] for old in found
        )
        return min(differences, key=len, default=[])
