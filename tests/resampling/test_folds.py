import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.table import Split
from runner.errors import InputError
from runner.resampling.folds import inner_splits, make_splits


def check_recorded_folds(folder, load):
    paths = sorted(folder.glob("*.csv"))
    for path in paths:
        name, seed = path.stem.split(".seed")
        table = load(BUILTIN[name.removesuffix("-unlabelled")].path)
        if name.endswith("-unlabelled"):
            table = replace(table, y=np.where(np.arange(len(table.y)) % 7, table.y, -1))
        tests = pd.read_csv(path).sort_values("position").groupby("fold")["row"]
        trains = path.with_suffix(".train.txt").read_text().splitlines()
        for split, (_, test), train in zip(make_splits(table, seed=int(seed)), tests, trains, strict=True):
            assert split.test.tolist() == [row for row in test if table.y[row] >= 0], path.name
            assert split.train.tolist() == [row for row in map(int, train.split()) if table.y[row] >= 0], path.name
    return len(paths)


def test_folds_are_wekas(fixtures, load):
    assert check_recorded_folds(fixtures / "datasets/folds", load) == 6


def test_all_reference_folds_are_wekas(shared, load):
    assert check_recorded_folds(shared / "weka/folds", load) >= 19


def test_percentage_splits_are_wekas(fixtures, load):
    for case in json.loads((fixtures / "datasets/percentage_splits.json").read_text()):
        table = load(BUILTIN[case["dataset"]].path)
        (split,) = make_splits(table, train_percent=case["percent"], seed=case["seed"])
        assert (split.train.tolist(), split.test.tolist()) == (case["train"], case["test"])


def test_rows_and_their_order_are_those_of_the_real_experimenter(witness, make_table):
    random = np.random.default_rng(0)
    jobs = []
    for i in range(60):
        n_classes = random.integers(3, 9)
        y = random.integers(-(i % 2), n_classes - (i % 3 == 0), random.integers(40, 200))
        table, seed = make_table(y, n_classes=n_classes), random.choice([1, 2, 0, -5, 2**31 - 1])
        jobs += [("folds", table, random.integers(2, 11), seed), ("split", table, random.choice([66, 33.3]), seed)]
    lines = witness(jobs)
    for verb, table, size, seed in jobs:
        for split in make_splits(table, seed=seed, **{"folds" if verb == "folds" else "train_percent": size}):
            for rows in (split.train, split.test):
                assert rows.tolist() == [row for row in next(lines) if table.y[int(row)] >= 0]


def test_repeat_r_uses_the_next_seed(make_table):
    table = make_table(np.arange(30) % 3)
    splits = make_splits(table, folds=3, repeats=2, seed=5)
    assert [(split.repeat, split.fold) for split in splits] == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3)]
    assert [s.train.tolist() for s in splits[3:]] == [s.train.tolist() for s in make_splits(table, folds=3, seed=6)]


@given(st.lists(st.integers(0, 6), min_size=10, max_size=80), st.integers(2, 10), st.integers(0, 2**40))
def test_folds_partition_the_rows_and_spread_even_the_smallest_class(make_table, labels, folds, seed):
    table = make_table(labels)
    splits = make_splits(table, folds=folds, seed=seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(labels)))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(labels)))
    counts = np.array([np.bincount(table.y[split.test], minlength=7) for split in splits])
    assert np.ptp(counts, axis=0).max() <= 1


def test_given_splits_are_kept_but_for_rows_without_a_class(make_table):
    table = make_table([0, 1, -1, 0, -1, 1])
    (split,) = make_splits(table, given=[Split(1, 1, np.array([3, 2, 1]), np.array([5, 4, 0]))], folds=10, repeats=3)
    assert (split.train.tolist(), split.test.tolist()) == ([3, 1], [5, 0])


def test_inner_folds_of_few_rows_leave_one_out(make_table):
    assert sorted(split.test.tolist() for split in inner_splits(make_table([0, 1, 0]), 5, 1)) == [[0], [1], [2]]


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        ({"y": [0, 1, 0]}, {"folds": 4}, "4 folds are more than the 3 rows"),
        ({"y": [0, 1, 0]}, {"folds": 1}, "2 folds or more"),
        ({"y": [0, 1, 0]}, {"folds": 0}, "2 folds or more"),
        ({"y": [0, 1, -1]}, {"folds": 3}, "has no test row with a class"),
        ({"y": [0, 1, 0], "weights": [1, 1, 0]}, {"folds": 3}, "has no test row with a weight above 0"),
        ({"y": [0, 1, 0]}, {"train_percent": 99.999}, "train_percent = 99.999 leaves no test row"),
        ({"y": [0, 1, 0]}, {"train_percent": 0.001}, "leaves no training row"),
        ({"y": [0, 1, 0]}, {"train_percent": 100}, "between 0 and 100"),
        ({"y": [0, 1, -1]}, {"given": [Split(1, 1, np.array([0, 1]), np.array([2]))]}, "given split 1 has no test"),
    ],
)
def test_impossible_splits_are_refused(make_table, fields, options, message):
    with pytest.raises(InputError, match=message):
        make_splits(make_table(**fields), **options)
