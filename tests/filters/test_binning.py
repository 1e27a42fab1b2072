import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from runner.datasets.sources.builtin import BUILTIN
from runner.filters.binning import bin_labels, mdl_cuts
from runner.filters.sorting import sort_known
from runner.resampling.folds import make_splits


def cuts_of(values, y, weights=None):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    return mdl_cuts(np.asarray(values, float)[:, None], [0], np.asarray(y), weights)[0].tolist()


def plain_cuts(values, y, weights):
    """Fayyad and Irani's rule, as their paper states it. Raises LookupError where two candidates tie."""

    def describe(rows):
        counts = np.bincount(y[rows], weights[rows])
        return counts.sum(), np.count_nonzero(counts), entropy(counts, base=2)

    distinct = np.unique(values)
    n, k, h = describe(slice(None))
    if len(distinct) < 2 or k < 2:
        return []
    candidates = (distinct[1:] + distinct[:-1]) / 2
    sides = np.array([[*describe(values <= cut), *describe(values > cut)] for cut in candidates])
    gains = h - (sides[:, 0] * sides[:, 2] + sides[:, 3] * sides[:, 5]) / n
    if np.count_nonzero(gains > gains.max() - 1e-12) > 1:
        raise LookupError
    cut, (_, k1, h1, _, k2, h2) = candidates[gains.argmax()], sides[gains.argmax()]
    if gains.max() <= (np.log2(len(y) - 1) + np.log2(3.0**k - 2) - k * h + k1 * h1 + k2 * h2) / n:
        return []
    below, above = (plain_cuts(values[rows], y[rows], weights[rows]) for rows in (values <= cut, values > cut))
    return [*below, cut, *above]


def check_recorded_bins(folder, path_of, load):
    paths = sorted(folder.glob("*.json"))
    for path in paths:
        record = json.loads(path.read_text())
        table = load(path_of(record["dataset"]))
        trains = [split.train for split in make_splits(table)] if "folds" in record else [slice(None)]
        for rows, fold in zip(trains, record.get("folds", [record]), strict=True):
            columns = np.flatnonzero(table.cards == 0)
            found = mdl_cuts(table.X[rows], columns, table.y[rows], table.weights[rows])
            assert [
                (table.header.names[j], cuts.tolist(), list(bin_labels(cuts)))
                for j, cuts in zip(columns, found, strict=True)
            ] == [(a["name"], a["cuts"], a["labels"]) for a in fold["attributes"]], path.name
    return len(paths)


def test_bins_of_the_shipped_data_are_wekas(fixtures, load):
    assert check_recorded_bins(fixtures / "datasets/discretize", lambda name: BUILTIN[name].path, load) == 15


def test_all_reference_bins_are_wekas(shared, load):
    assert check_recorded_bins(shared / "weka/discretize", lambda n: shared / f"datasets/uci/{n}.arff", load) >= 18


def test_weighted_bins_are_wekas(fixtures, load):
    for case in json.loads((fixtures / "datasets/weighted_bins.json").read_text()):
        table = load(BUILTIN[case["dataset"]].path)
        cycle = np.array(case["weights"], float)
        weights = cycle[table.y] if case["per"] == "class" else np.resize(cycle, len(table.y))
        found = mdl_cuts(table.X, range(len(table.cards)), table.y, weights)
        assert [cuts.tolist() for cuts in found] == case["cuts"]


def test_cuts_and_labels_are_those_of_the_real_weka(witness, make_table):
    random = np.random.default_rng(0)
    tables = []
    for i in range(100):
        n, k = random.choice([6, 12, 30, 100, 300]), random.choice([2, 3, 5, 12])
        y = random.integers(0, k, n) if i % 3 else np.arange(n) % k  # classes of equal size make for ties
        X = y[:, None] * random.uniform(0, 4, 9) + random.normal(size=(n, 9)) - 2
        X[:, 3:6], X[:, 6:] = X[:, 3:6].round(1), X[:, 6:].round()  # the latter has both zeros
        X[random.random(X.shape) < 0.05] = np.nan
        choices = [np.ones(n), random.integers(0, 4, n), random.integers(1, 9, n) / 4, random.uniform(0.2, 3, k)[y]]
        tables.append(make_table(y, X, weights=choices[i % 4], n_classes=k))
    awkward = np.array([0.0078125, 0.0000005, 2.0000025, -1e-7, 1e-9, 123456789.1234567, 1e15, 1e22, -1e30])
    y = np.arange(20) % 2
    tables.append(make_table(y, awkward + np.where(y, 0.25, -0.25)[:, None] * abs(awkward)))
    lines = witness([("bins", table) for table in tables])
    for table in tables:
        for cuts in mdl_cuts(table.X, range(9), table.y, table.weights):
            assert (cuts.tolist(), list(bin_labels(cuts))) == (next(lines), next(lines))


def test_cuts_are_those_of_the_plain_rule():
    random = np.random.default_rng(1)
    compared = 0
    for i in range(30):
        y = random.integers(0, random.choice([2, 4, 30]), 120)
        values = (y * random.uniform(0.5, 2) + random.normal(size=120)).round(i % 2)
        weights = random.integers(1, 9, 120) / [1, 4, 1][i % 3]
        try:
            expected = plain_cuts(values, y, weights)
        except LookupError:
            continue
        assert cuts_of(values, y, weights) == expected
        compared += bool(expected)
    assert compared >= 15


@given(st.lists(st.tuples(st.floats(), st.integers(0, 2), st.integers(0, 40)), max_size=40), st.randoms())
def test_any_numbers_give_rising_cuts_with_distinct_labels_in_any_row_order(rows, random):
    def cuts(rows):
        return cuts_of(*np.array(rows, float).reshape(-1, 3).T)

    found = cuts(rows)
    assert found == sorted(found) and not np.isnan(found).any()
    assert len(set(bin_labels(np.array(found)))) == len(found) + 1
    assert cuts(random.sample(rows, len(rows))) == found


@pytest.mark.parametrize("pair", [(1, np.inf), (-np.inf, 1), (-np.inf, np.inf), (1e308, 1.7e308), (-1.7e308, 1.7e308)])
def test_a_cut_parts_extreme_values(pair):
    (cut,) = cuts_of(np.repeat(pair, 10), np.repeat([0, 1], 10))
    assert pair[0] <= cut < pair[1]


@pytest.mark.parametrize(("pair", "weight"), [((-0.0, 0.0), 1), ((np.nan, np.nan), 1), ((1, np.nan), 1), ((1, 2), 0)])
def test_nothing_to_cut(pair, weight):
    assert cuts_of(np.repeat(pair, 10), np.repeat([0, 1], 10), np.full(20, weight)) == []


def test_a_thousand_classes_are_parted():
    y = np.repeat(np.arange(1000), 20)
    assert cuts_of(y, y) == (np.arange(999) + 0.5).tolist()


def test_cuts_get_more_decimals_only_where_two_labels_would_be_equal():
    assert bin_labels(np.array([1e-8, 2e-8])) == ("'(-inf-0]'", "'(0-0]'", "'(0-inf)'")
    assert bin_labels(np.array([1e-8, 2e-8, 3e-8]))[1:3] == ("'(0.00000001-0.00000002]'", "'(0.00000002-0.00000003]'")


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2), st.integers(0, 9)), min_size=1, max_size=30))
def test_weights_as_repeats_give_the_cuts_of_repeated_rows(rows):
    values, y, weights = np.array(rows).T
    (cuts,) = mdl_cuts(values[:, None], [0], y, weights, as_repeats=True)
    assert cuts.tolist() == cuts_of(np.repeat(values, weights), np.repeat(y, weights))


@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52, 1 + 2**-51, -1.0, -1 - 2**-52, -np.nan])))
def test_sorting_is_numpys_stable_sort(numbers):
    column = np.array(numbers, float)
    expected = np.argsort(column, kind="stable")[: np.count_nonzero(~np.isnan(column))]
    values, rows = sort_known(column)
    assert (values.tolist(), rows.tolist()) == (column[expected].tolist(), expected.tolist())
