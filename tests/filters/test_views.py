import pickle
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

from runner.datasets.sources.builtin import BUILTIN
from runner.filters import binning
from runner.filters import views as encoding
from runner.filters.views import DatasetBins, View, fit_encoder

NAN, INF = np.nan, np.inf
VIEWS = get_args(View)


def bin_whole_dataset(table):
    return DatasetBins.fit(table).apply(table)


def fit(view, table, rows=slice(None)):
    return fit_encoder(view, table.X[rows], table.cards, table.y[rows], len(table.header.classes), table.weights[rows])


def test_numbers_are_scikit_learns(load):
    table = load(BUILTIN["autos"].path)
    train, test = table.X[::2], table.X[1::2]
    columns = []
    for j, card in enumerate(table.cards):
        imputer = SimpleImputer(strategy="most_frequent" if card else "mean").fit(train[:, [j]])
        column = imputer.transform(table.X[:, [j]])
        hot = OneHotEncoder(categories=[np.arange(card)], drop="if_binary", sparse_output=False)
        columns.append(hot.fit_transform(column) if card else column)
    expected = np.hstack(columns)
    assert_allclose(fit("numeric", table, slice(0, None, 2)).transform(test), expected[1::2])
    scaled = MinMaxScaler().fit(expected[::2]).transform(expected[1::2]) * (np.ptp(expected[::2], axis=0) > 0)
    assert_allclose(fit("scaled", table, slice(0, None, 2)).transform(test), scaled, atol=1e-12)


def test_bins_are_numpys_with_many_cuts(make_table):
    y = np.repeat(np.arange(40), 20)
    encoder = fit("binned", make_table(y, y[:, None]))
    probes = np.arange(-1, 41, 0.25)
    assert_array_equal(encoder.transform(probes[:, None])[:, 0], np.searchsorted(np.arange(39) + 0.5, probes))


def test_a_missing_value_gets_the_weighted_mode_after_binning(make_table):
    X = [[1, 0]] * 10 + [[5, 2]] * 6 + [[NAN, NAN]]
    table = make_table([0] * 10 + [1] * 7, X, [0, 3], [1] * 10 + [2] * 7)
    rows = np.array([[NAN, NAN], [3, 1], [3.1, 7]])
    assert fit("binned", table).transform(rows).tolist() == [[1, 2], [0, 1], [1, 2]]
    assert fit("binned_missing", table).transform(rows).tolist() == [[-1, -1], [0, 1], [1, -1]]
    assert fit("numeric", table).transform(rows[:1]).tolist() == [[70 / 22, 0, 0, 1]]


def test_names_and_values_describe_the_output(make_table):
    table = make_table([0, 1] * 10, [[0, 0, 0, 0], [2, 1, 2, 0]] * 10, [0, 2, 3, 1])
    numeric, binned = fit("numeric", table), fit("binned", table)
    assert numeric.header(table.header).names == ("a0", "a1=v1", "a2=v0", "a2=v1", "a2=v2", "a3=v0")
    assert numeric.transform(table.X[:2]).tolist() == [[0, 0, 1, 0, 0, 1], [2, 1, 0, 0, 1, 1]]
    assert list(binned.header(table.header).values) == [("'(-inf-1]'", "'(1-inf)'"), *table.header.values[1:]]
    assert binned.cards.tolist() == [2, 2, 3, 1]


def test_rows_of_weight_zero_shape_no_mean_or_range(make_table):
    table = make_table([0, 1, 0], [[2], [4], [100]], weights=[1, 1, 0])
    assert fit("scaled", table).transform(np.array([[NAN], [6]])).tolist() == [[0.5], [2]]


def test_infinity_becomes_the_nearest_finite_training_value(make_table):
    encoder = fit("numeric", make_table([0, 1, 0, 1], [[2], [4], [INF], [-INF]]))
    assert encoder.transform(np.array([[INF], [-INF], [NAN], [9]])).tolist() == [[4], [2], [3], [9]]


def test_imputing_leaves_a_constant_column_constant(make_table):
    table = make_table([0, 1, 0, 1], [[0.1], [0.1], [0.1], [NAN]])
    assert fit("numeric", table).transform(table.X).tolist() == [[0.1]] * 4


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("width", [0, 3])
def test_empty_columns_no_columns_and_no_rows(make_table, view, width):
    table = make_table([0, 1], np.full((2, width), NAN), [0, 2, 3][:width])
    encoder = pickle.loads(pickle.dumps(fit(view, table)))
    result = encoder.transform(table.X)
    assert result.shape == (2, len(encoder.cards)) == (2, len(encoder.header(table.header).names))
    assert view == "raw" or np.isfinite(result).all()
    assert encoder.transform(table.X[:0]).shape == (0, len(encoder.cards))


@given(arrays(float, (12, 2), elements=st.floats()), arrays(float, 12, elements=st.sampled_from([0, 0.3, 1, 50])))
def test_any_numbers_give_valid_views_and_stay_unchanged(make_table, X, weights):
    table = make_table(np.arange(12) % 2, X.copy(), weights=weights)
    binned = fit("binned", table)
    assert ((binned.transform(table.X) >= 0) & (binned.transform(table.X) < binned.cards)).all()
    assert np.isfinite(fit("numeric", table).transform(table.X)).all()
    scaled = fit("scaled", table).transform(table.X[weights > 0])
    assert ((scaled >= 0) & (scaled <= 1)).all()
    assert_array_equal(table.X, X)


@pytest.mark.parametrize("view", VIEWS)
def test_any_array_layout_gives_the_promised_one_and_compiles_nothing_new(view):
    X = np.asfortranarray(np.arange(40, dtype=np.float32).reshape(20, 2))
    y, weights = np.arange(20) // 10, np.ones(20, int)
    for array in (X, y, weights):
        array.flags.writeable = False
    result = fit_encoder(view, X, [0, 0], y, 2, weights).transform(X)
    assert result.flags.c_contiguous and result.flags.writeable
    assert result.dtype == (np.int32 if view.startswith("binned") else np.float64)
    kernels = (binning._pack_runs, binning._split_runs, binning._midpoints, encoding._bin_rows, encoding._modes)
    assert max(len(kernel._for_python.signatures) for kernel in kernels) <= 1


@pytest.mark.parametrize("view", VIEWS[1:])
def test_rows_of_another_width_are_refused(make_table, view):
    with pytest.raises(ValueError, match="expected rows of 1 attributes"):
        fit(view, make_table([0, 1])).transform(np.zeros((2, 3)))


@pytest.mark.parametrize(
    ("name", "variables"),
    {"autos": 23, "diabetes": 7, "ecoli": 7, "ionosphere": 34, "labor": 12, "spambase": 56, "waveform": 20}.items(),
)
def test_binning_the_whole_dataset_leaves_the_variables_of_gamez_et_al(load, name, variables):
    table = bin_whole_dataset(load(BUILTIN[name].path))
    assert len(table.header.names) + 1 == variables
    assert [len(values) for values in table.header.values] == table.cards.tolist()
    assert ((table.X >= 0) & (table.cards > table.X)).all()


def test_binning_the_whole_dataset_is_wekas_two_filters(witness, load, make_table):
    source = load(BUILTIN["breast-w"].path)
    table = make_table(source.y, np.where(np.random.default_rng(0).random(source.X.shape) < 0.2, NAN, source.X))
    labels = list(witness([("imputed-bins", table)]))[1::2]
    assert [list(values) for values in bin_whole_dataset(table).header.values] == labels


def test_rows_without_a_class_are_binned_but_choose_no_cut(make_table):
    table = bin_whole_dataset(make_table([0] * 8 + [-1] * 8 + [1] * 8))
    assert table.header.values == (("'(-inf-11.5]'", "'(11.5-inf)'"),)
    assert table.X[:, 0].tolist() == [0] * 12 + [1] * 12


def test_one_constant_column_stays_where_nothing_can_be_cut(make_table):
    table = bin_whole_dataset(make_table([0, 1] * 5, np.ones((10, 3))))
    assert (table.X.shape, table.header.values) == ((10, 1), (("'All'",),))
