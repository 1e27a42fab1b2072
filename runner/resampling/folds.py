"""Training and test rows: Weka's cross-validation and percentage split, their grouped forms, and learning curves.

Messages do not name the dataset, which only the caller knows.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from runner.datasets.table import Split, Table
from runner.errors import InputError
from runner.kernels import kernel
from runner.resampling.groups import deal_groups, entry_percents
from runner.resampling.java_random import JavaRandom

Sides = tuple[np.ndarray, np.ndarray]
"""Training rows and test rows."""


def make_splits(
    table: Table,
    *,
    given: list[Split] | None = None,
    folds: int = 10,
    train_percent: float | None = None,
    repeats: int = 1,
    seed: int = 1,
) -> list[Split]:
    """Every split of an experiment: the ``given`` ones, else a percentage split if asked for, else folds.

    Repeat r uses ``seed + r - 1``. Without groups, rows and their order are those of that run in Weka's Experimenter.
    Rows without a class take part in the dealing, as they do there, and are then removed from both sides.
    """
    splits = list(given or ())
    for repeat in range(1, repeats + 1) if given is None else ():
        random = JavaRandom(seed + repeat - 1)
        if train_percent is None:
            sides = cross_validation(table, folds, random)
        else:
            sides = [_percentage_split(table, train_percent, random)]
        splits += [Split(repeat, fold, *pair) for fold, pair in enumerate(sides, 1)]
    if not (labelled := table.labelled).all():
        splits = [Split(s.repeat, s.fold, s.train[labelled[s.train]], s.test[labelled[s.test]]) for s in splits]
    for split in splits:
        _check_sides(split, table, given is not None, train_percent)
    return splits


class SplitsByRepeat(Sequence[Split]):
    """The splits of all repeats, of which one repeat at a time is in memory. ``make`` gives a repeat's, from 1."""

    def __init__(self, make: Callable[[int], list[Split]], repeats: int) -> None:
        self._make, self.repeats = make, repeats
        self._held = 1, make(1)

    def of_repeat(self, repeat: int) -> list[Split]:
        if repeat != self._held[0]:
            self._held = repeat, self._make(repeat)
        return self._held[1]

    def __len__(self) -> int:
        return self.repeats * len(self._held[1])

    def __getitem__(self, position: Any) -> Any:
        repeat, within = divmod(range(len(self))[position], len(self._held[1]))
        return self.of_repeat(repeat + 1)[within]


def inner_splits(table: Table, n_folds: int, seed: int) -> list[Split]:
    """Folds within a table of training rows. With fewer groups (or rows) than ``n_folds``, each is one fold."""
    available, unit = (len(table), "row") if table.groups is None else (len(np.unique(table.groups)), "group")
    if available < 2:
        raise InputError(f"inner cross-validation needs 2 {unit}s or more, but the training rows hold {available}")
    sides = cross_validation(table, min(n_folds, available), JavaRandom(seed))
    return [Split(1, fold, *pair) for fold, pair in enumerate(sides, 1)]


def subsample(train: np.ndarray, y: np.ndarray, groups: np.ndarray | None, percent: float, seed: int) -> np.ndarray:
    """About ``percent`` of the rows ``train``, in their order. ``y`` and ``groups`` are those of the whole dataset.

    The sample is stratified, holds whole groups, and keeps every class, which can make a very small one larger than
    asked for. With one seed, each sample contains all smaller ones.
    """
    if percent >= 100:
        return train
    units = np.arange(len(train)) if groups is None else groups[train]
    return train[entry_percents(y[train], units, JavaRandom(seed)) < percent]


def cross_validation(table: Table, n_folds: int, random: JavaRandom) -> list[Sides]:
    """Weka's folds: stratified for a nominal class, and consecutive blocks of the shuffled rows for a numeric one."""
    y, groups = table.strata, table.groups
    if n_folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {n_folds}")
    if groups is not None:
        available = _count_groups(y, groups)
        if n_folds > available:
            raise InputError(
                f"{n_folds} folds need {n_folds} groups or more, as a group is never split, but there are only "
                f"{available}; set folds = {available} or fewer under [validation]"
            )
        tests = _grouped_parts(y, groups, np.full(n_folds, 1 / n_folds), random)
    else:
        if n_folds > len(y):
            raise InputError(f"{n_folds} folds are more than the {len(y)} rows; set fewer folds under [validation]")
        rows = random.shuffled(np.arange(len(y)))
        tests = stratified_parts(rows, y, n_folds) if table.n_classes else np.array_split(rows, n_folds)
    return [(random.shuffled(np.concatenate(tests[:f] + tests[f + 1 :])), tests[f]) for f in range(n_folds)]


def stratified_parts(rows: np.ndarray, y: np.ndarray, n_parts: int) -> list[np.ndarray]:
    """Deal rows to parts in turn, class after class."""
    rows = rows.copy()
    gather_classes(rows, y[rows].astype(np.int64))
    return [rows[part::n_parts].copy() for part in range(n_parts)]


@kernel
def gather_classes(rows: np.ndarray, classes: np.ndarray) -> None:
    """Bring each class's rows together, in place and by exchanges. A stable sort would not give Weka's folds."""
    end = 0
    while end < len(rows):
        wanted = classes[end]
        end += 1
        for position in range(end, len(rows)):
            if classes[position] == wanted:
                rows[end], rows[position] = rows[position], rows[end]
                classes[end], classes[position] = wanted, classes[end]
                end += 1


def _percentage_split(table: Table, percent: float, random: JavaRandom) -> Sides:
    y, groups, n_classes = table.strata, table.groups, table.n_classes
    if not 0 < percent < 100:
        raise InputError(f"train_percent must lie between 0 and 100, not {percent:g}")
    if groups is not None:
        _count_groups(y, groups)
        train, test = _grouped_parts(y, groups, np.array([percent, 100 - percent]) / 100, random)
        return train, test
    rows = random.shuffled(np.arange(len(y)))
    strata = np.where(y < 0, n_classes, y)  # one stratum for a numeric class
    ends = np.cumsum(np.bincount(strata, minlength=n_classes + 1))
    trains, tests = [], []
    for members in np.split(rows[np.argsort(strata[rows], kind="stable")], ends[:-1]):
        fraction, whole = math.modf(len(members) * percent / 100)
        n_train = int(whole) + (random.next_double() < fraction)
        trains.append(members[:n_train])
        tests.append(members[n_train:])
    if not n_classes:
        return trains[0], tests[0]
    return random.shuffled(np.concatenate(trains)), random.shuffled(np.concatenate(tests))


def _count_groups(y: np.ndarray, groups: np.ndarray) -> int:
    """The groups that have a row with a class; too few for any split is an error."""
    count = len(np.unique(groups[y >= 0]))
    if count < 2:
        raise InputError("all rows belong to one group, so none is left to test on; name another column as group")
    return count


def _grouped_parts(y: np.ndarray, groups: np.ndarray, shares: np.ndarray, random: JavaRandom) -> list[np.ndarray]:
    rows = random.shuffled(np.flatnonzero(y >= 0))
    parts = deal_groups(y[rows], groups[rows], shares, random)
    return [rows[parts == part] for part in range(len(shares))]


def _check_sides(split: Split, table: Table, is_given: bool, train_percent: float | None) -> None:
    """Refuse a split that leaves nothing to learn from or nothing to score."""
    for side, rows in (("training", split.train), ("test", split.test)):
        if table.weights[rows].any():
            continue
        lack = f"no {side} row with " + ("a weight above 0" if len(rows) else "a class")
        if is_given:
            raise InputError(f"given split {split.fold} has {lack}")
        if train_percent is not None:
            raise InputError(f"train_percent = {train_percent:g} leaves {lack}; choose a value nearer 50")
        raise InputError(f"fold {split.fold} has {lack}; remove the rows without one, or set fewer folds")
