from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier

from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.to_table import to_table
from runner.errors import InputError
from runner.resampling.folds import inner_splits, make_splits, subsample

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 11)), min_size=2, max_size=80).map(np.array)


def patients(seed, n_groups=60):
    """Class codes and groups: patients with 1 to 20 visits, a quarter of them ill in most."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), random.integers(1, 21, n_groups))
    return ((groups % 4 == 0) & (random.random(len(groups)) < 0.8)).astype(np.int32), groups


def accuracy(X, y, splits):
    knn = KNeighborsClassifier(1)
    return np.mean([knn.fit(X[s.train], y[s.train]).score(X[s.test], y[s.test]) for s in splits])


@given(ROWS, st.integers(2, 6), st.floats(1, 99), st.integers(0, 99))
def test_no_split_parts_a_group_or_is_empty(make_table, rows, folds, percent, seed):
    y, groups = rows.T
    assume(len(set(groups)) >= folds)
    table = make_table(y, groups=groups)
    outer = make_splits(table, folds=folds, seed=seed)
    assert sorted(np.concatenate([split.test for split in outer])) == list(range(len(y)))
    for split in outer + make_splits(table, train_percent=percent, seed=seed) + inner_splits(table, 5, seed):
        assert len(split.train) and len(split.test)
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
        assert not set(groups[split.train]) & set(groups[split.test])


def test_folds_are_about_as_even_as_scikit_learns(make_table):
    def unevenness(y, tests):
        return np.std([np.bincount(y[test], minlength=2) / np.bincount(y) for test in tests], axis=0).mean()

    ours, theirs = [], []
    for seed in range(10):
        y, groups = patients(seed)
        ours.append(unevenness(y, [s.test for s in make_splits(make_table(y, groups=groups), folds=5, seed=seed)]))
        theirs.append(unevenness(y, [test for _, test in StratifiedGroupKFold(5).split(y, y, groups)]))
    assert np.mean(ours) < np.mean(theirs) + 0.005


def test_one_label_per_group_gives_every_fold_its_share_of_rare_groups(make_table):
    groups = np.repeat(np.arange(50), 4)
    y = (groups < 10).astype(np.int32)
    splits = make_splits(make_table(y, groups=groups), folds=5)
    assert [np.bincount(y[split.test]).tolist() for split in splits] == [[32, 8]] * 5


def test_repeats_differ_although_all_groups_differ_in_size(make_table):
    groups = np.repeat(np.arange(20), np.arange(10, 30))
    splits = make_splits(make_table(groups % 2, groups=groups), folds=4, repeats=5)
    assert len({frozenset(split.test) for split in splits}) > 15


@pytest.mark.parametrize("percent", [20, 66, 90])
def test_a_percentage_split_takes_its_share_of_each_class(make_table, percent):
    y, groups = patients(1, 200)
    (split,) = make_splits(make_table(y, groups=groups), train_percent=percent)
    assert 100 * np.bincount(y[split.train]) / np.bincount(y) == pytest.approx([percent] * 2, abs=1.5)


def test_features_that_only_identify_the_group_stay_at_chance(make_table):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 5)
    X, y = random.normal(size=(200, 3))[groups], groups % 2
    assert accuracy(X, y, make_splits(make_table(y))) > 0.99
    assert accuracy(X, y, make_splits(make_table(y, groups=groups))) == pytest.approx(0.5, abs=0.1)


def test_vowels_of_new_speakers_are_much_harder():
    table = to_table(read_arff(BUILTIN["vowel"].path), group="Speaker Number")
    assert "Speaker Number" not in table.header.names
    assert 0.5 < accuracy(table.X[:, 2:], table.y, make_splits(table)) < 0.68


def test_too_few_groups_are_refused(make_table):
    table = make_table([0, 1, 0, 1, -1], groups=np.array([0, 0, 1, 2, 3]))
    with pytest.raises(InputError, match=r"4 folds need 4 groups .* only 3; set folds = 3"):
        make_splits(table, folds=4)
    with pytest.raises(InputError, match="all rows belong to one group"):
        make_splits(make_table([0, 1], groups=np.zeros(2, int)), train_percent=50)
    with pytest.raises(InputError, match="needs 2 groups or more, but the training rows hold 1"):
        inner_splits(make_table([0, 1], groups=np.array([7, 7])), 5, 1)


@given(ROWS, st.booleans(), st.integers(0, 99))
def test_samples_are_nested_keep_order_classes_and_whole_groups(rows, grouped, seed):
    y, groups = rows.T
    train = np.random.default_rng(seed).permutation(len(y))[1:]
    samples = [subsample(train, y, groups if grouped else None, percent, seed) for percent in (1, 10, 50, 99, 100)]
    assert samples[-1].tolist() == train.tolist()
    for smaller, larger in pairwise(samples):
        assert smaller.tolist() == larger[np.isin(larger, smaller)].tolist()
        assert set(y[smaller]) == set(y[train])
        assert not grouped or not set(groups[smaller]) & set(groups[np.setdiff1d(train, smaller)])


def test_samples_are_stratified_and_depend_on_the_seed():
    y = np.repeat([0, 1, 2], [100, 50, 10])
    samples = [subsample(np.arange(160), y, None, 20, seed) for seed in range(5)]
    assert [np.bincount(y[sample]).tolist() for sample in samples] == [[20, 10, 2]] * 5
    assert len({tuple(sample) for sample in samples}) == 5


def test_grouped_samples_have_the_size_asked_for_on_average():
    y, groups = patients(2)
    counts = [np.bincount(y[subsample(np.arange(len(y)), y, groups, 30, seed)]) for seed in range(100)]
    assert np.mean(counts, axis=0) / np.bincount(y) == pytest.approx([0.3, 0.3], abs=0.02)
