"""Which splits of different sources are the same splits."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from runner.study import Fit


class WekaFolds(NamedTuple):
    """A `Fit.folds` such as "cv:10:1", taken apart."""

    method: str
    size: str
    """The number of folds or the percentage; "?" if the source does not tell."""
    seed: int


def weka_folds(family: str) -> WekaFolds | None:
    """None for splits that are not Weka's."""
    found = re.fullmatch(r"(cv|split):([^:]+):(-?\d{1,12})", family)
    return WekaFolds(found[1], found[2], int(found[3])) if found else None


def run_of(fit: Fit) -> int:
    """The Experimenter's run, which is also the seed; for other splits, the repeat."""
    folds = weka_folds(fit.folds)
    return fit.repeat + (folds.seed - 1 if folds else 0)


def tested_weight(fit: Fit) -> float | None:
    """What Weka counts as test instances: the sum of their weights."""
    if fit.predictions is None:
        return fit.n_test
    weights = fit.predictions.weights
    return len(fit.predictions.actual) if weights is None else float(weights.sum())


def may_be_one_split(a: Fit, b: Fit) -> bool:
    """False if the sizes of the test sets, or the order of their classes, tell two fits' splits apart."""
    if a.predictions and b.predictions:
        return np.array_equal(a.predictions.actual, b.predictions.actual)
    sizes = [[size for size in (fit.n_test, tested_weight(fit)) if size is not None] for fit in (a, b)]
    return not all(sizes) or any(abs(first - second) < 1e-3 for first in sizes[0] for second in sizes[1])


@dataclass
class _Family:
    folds: WekaFolds
    members: list[list[Fit]] = field(default_factory=list)
    examples: dict[tuple[int, int], Fit] = field(default_factory=dict)

    def admits(self, folds: WekaFolds, fits: list[Fit]) -> bool:
        """With one seed, two percentages that give equally many test rows give the same rows."""
        sizes = {folds.size, self.folds.size}
        if folds.method != self.folds.method or len(sizes - {"?"}) > 1:
            return False
        shared = [(fit, other) for fit in fits if (other := self.examples.get((run_of(fit), fit.fold)))]
        measured = any(tested_weight(a) is not None and tested_weight(b) is not None for a, b in shared)
        return (measured or "?" not in sizes) and all(may_be_one_split(*pair) for pair in shared)


def unify_folds(sources: list[list[Fit]]) -> bool:
    """Rename ``folds`` and ``repeat`` in each source's fits on one dataset, to be equal for equal splits only.

    Returns False if splits of one description turned out to differ.
    """
    families: list[_Family] = []
    for fits in sources:
        for name in dict.fromkeys(fit.folds for fit in fits):
            if folds := weka_folds(name):
                _place([fit for fit in fits if fit.folds == name], folds, families)
    taken: list[tuple[str, str]] = []
    for family in families:
        method, size, seed = family.folds
        if len(family.members) > 1:
            seed = min(run for run, _ in family.examples)
        twins = taken.count((method, size))
        taken.append((method, size))
        for fit in (fit for fits in family.members for fit in fits):
            fit.repeat = run_of(fit) - seed + 1
            fit.folds = f"{method}:{size}:{seed}" + (f"#{twins + 1}" if twins else "")
    return len(set(taken)) == len(taken)


def _place(fits: list[Fit], folds: WekaFolds, families: list[_Family]) -> None:
    family = next((family for family in families if family.admits(folds, fits)), None)
    if family is None:
        families.append(family := _Family(folds))
    elif family.folds.size == "?":
        family.folds = folds
    family.members.append(fits)
    for fit in fits:
        if fit.predictions or (run_of(fit), fit.fold) not in family.examples:
            family.examples[run_of(fit), fit.fold] = fit
