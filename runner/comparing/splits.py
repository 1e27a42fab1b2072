"""Which splits of different sources are the same splits."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from runner.study import Fit, SplitScheme
from runner.words import listing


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
class _SameSplits:
    """The fits of all sources that were made on one series of Weka's splits."""

    scheme: SplitScheme
    sources: list[list[Fit]] = field(default_factory=list)
    examples: dict[tuple[int, int | None], Fit] = field(default_factory=dict)
    """A fit for each run and fold, with predictions if any source has them."""

    def admits(self, scheme: SplitScheme, fits: list[Fit]) -> bool:
        """Whether these fits are on the same splits. Where a percentage is not stated, the test sets' sizes decide."""
        percents = {scheme.train_percent, self.scheme.train_percent}
        if (scheme.method, scheme.n_folds) != (self.scheme.method, self.scheme.n_folds) or len(percents - {None}) > 1:
            return False
        shared = [(fit, other) for fit in fits if (other := self.examples.get((fit.run, fit.fold)))]
        measured = any(tested_weight(a) is not None and tested_weight(b) is not None for a, b in shared)
        stated = scheme.method == "cv" or None not in percents
        return (measured or stated) and all(may_be_one_split(*pair) for pair in shared)

    def add(self, scheme: SplitScheme, fits: list[Fit]) -> None:
        self.scheme = replace(self.scheme, train_percent=self.scheme.train_percent or scheme.train_percent)
        self.sources.append(fits)
        for fit in fits:
            if fit.predictions or (fit.run, fit.fold) not in self.examples:
                self.examples[fit.run, fit.fold] = fit


def unify_splits(sources: list[list[Fit]]) -> bool:
    """Rewrite ``split_scheme`` and ``repeat`` in each source's fits on one dataset, to be equal for equal splits only.

    Returns False if splits of one description turned out to differ.
    """
    groups: list[_SameSplits] = []
    for fits in sources:
        by_scheme = defaultdict(list)
        for fit in fits:
            if fit.fold is not None and fit.split_scheme.seed is not None:
                by_scheme[fit.split_scheme].append(fit)
        for scheme, alike in by_scheme.items():
            group = next((group for group in groups if group.admits(scheme, alike)), None)
            if group is None:
                groups.append(group := _SameSplits(scheme))
            group.add(scheme, alike)
    variants: Counter[SplitScheme] = Counter()
    for group in groups:
        seed = min(run for run, _ in group.examples) if len(group.sources) > 1 else group.scheme.seed
        assert seed is not None
        description = replace(group.scheme, seed=None, variant=1)
        variants[description] += 1
        scheme = replace(description, seed=seed, variant=variants[description])
        for fit in chain.from_iterable(group.sources):
            fit.repeat, fit.split_scheme = fit.run - seed + 1, scheme
    return len(variants) == len(groups)


def describe_mixed_validation(sources: list[tuple[str, list[Fit]]]) -> str:
    """Say how each learner was validated on a dataset, if not all were alike. Other seeds and repeats count as alike.

    Each source gives its words for the validation, and its fits. One without words, such as a table, is passed over.
    """
    stated = [(words, fits, _test_rows(fits)) for words, fits in sources if words and fits]
    schemes = [(fits[0].split_scheme, n_rows) for _, fits, n_rows in stated]
    methods, n_folds = {scheme.method for scheme, _ in schemes}, {scheme.n_folds for scheme, _ in schemes}
    held_out = {n_rows for scheme, n_rows in schemes if scheme.method != "cv"}
    if all(len(values - {None, 0}) < 2 for values in (methods, n_folds, held_out)):
        return ""
    learners: dict[str, dict[str, None]] = defaultdict(dict)
    for words, fits, n_rows in stated:
        learners[f"{words} ({n_rows:,} test rows)" if n_rows else words] |= dict.fromkeys(f.learner for f in fits)
    return "; ".join(f"{listing(names, 3)} by {words}" for words, names in learners.items())


def _test_rows(fits: list[Fit]) -> int:
    """Count the test rows of one learner in one repeat."""
    first = fits[0].learner, fits[0].repeat, 100
    return round(sum(tested_weight(fit) or 0 for fit in fits if (fit.learner, fit.repeat, fit.share) == first))
