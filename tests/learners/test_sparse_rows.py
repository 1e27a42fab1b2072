"""Sparse rows give what dense rows give, and stay sparse."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import runner
from runner.errors import InputError
from runner.filters.views import fit_encoder
from runner.learners.base import Learner
from runner.schemes.lines import read_line


def mostly_zeros(seed, n_rows, share, gaps):
    """Counts, signed numbers, columns without a zero or a second value, and nominal attributes of 1, 2 and 5 values."""
    random = np.random.default_rng(seed)
    cards = np.array([0] * 90 + [1, 2, 2, 5])
    X = np.where(cards, random.integers(5, size=(n_rows, 94)) % np.maximum(cards, 1), random.poisson(2, (n_rows, 94)))
    X = X * (random.random(X.shape) < share) * np.where(np.arange(94) == 3, -0.3, 1)
    X[:, 0], X[:, 1], X[:, 2] = 5 + random.random(n_rows), 7, 0
    X[random.random(X.shape) < gaps] = np.nan
    X[1, 4] = np.inf
    return X, cards, random.integers(3, size=n_rows), random.integers(4, size=n_rows) / 2


def as_sparse(table):
    return replace(table, header=replace(table.header, sparse=True)).as_declared()


ROWS = st.builds(
    mostly_zeros,
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([12, 80]),
    share=st.sampled_from([0.02, 0.5]),
    gaps=st.sampled_from([0, 0.01]),
)


@pytest.mark.parametrize("view", ["numeric", "scaled"])
@given(rows=ROWS)
def test_a_view_of_sparse_rows_is_sparse_and_equals_that_of_dense_rows(view, rows):
    X, cards, y, weights = rows
    given_rows = sparse.csr_array(X)
    result = fit_encoder(view, given_rows[:-5], cards, y[:-5], 3, weights[:-5]).transform(given_rows)
    assert result.has_sorted_indices and result.data.all()
    assert_array_equal(result.toarray(), fit_encoder(view, X[:-5], cards, y[:-5], 3, weights[:-5]).transform(X))
    assert_array_equal(given_rows.toarray(), X)


@pytest.mark.parametrize("line", ["SMO", "IBk", "IBk -K 4 -I", "Logistic -R 1"])
@given(rows=ROWS)
def test_sparse_and_dense_rows_give_the_same_predictions(make_table, line, rows):
    X, cards, y, weights = rows
    table, learner = make_table(y, X, cards, weights, 3), read_line(line, Learner)
    dense, thin = (
        learner.train(form.take(np.arange(len(y) - 5))).output(form.without_classes())
        for form in (table, as_sparse(table))
    )
    assert_allclose(thin.probabilities, dense.probabilities, rtol=0, atol=1e-9 if "Logistic" in line else 0)
    assert_array_equal(thin.scores, dense.scores)


@pytest.fixture(scope="module")
def documents():
    """1,200 rows of 100,000 words, which would take 960 MB as an array. Word 0 or 1 tells the class."""
    y = np.arange(1200) % 2
    words = sparse.random_array((1200, 100_000), density=1e-4, rng=0, format="csr")
    return sparse.hstack([sparse.csr_array(9.0 * np.eye(2)[y]), words], format="csr"), y


@pytest.mark.slow
@pytest.mark.parametrize("name", ["NaiveBayesMultinomial", "SVM", "Logistic", "KNN"])
def test_wide_rows_are_learned_saved_and_predicted_in_little_memory(documents, name, tmp_path):
    X, y = documents
    estimator = getattr(runner, name)().fit(X[:1100], y[:1100])
    estimator.save(tmp_path / "model")
    model = runner.load_model(tmp_path / "model")
    table = runner.learners.inputs.training_table(X, y, None, "classification")[0]
    tracemalloc.start()
    again = estimator.learner().train(table.take(np.arange(1100))).output(table.without_classes()).predicted
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert_array_equal(model.predict(X), again)
    assert np.mean(again[1100:] == y[1100:]) > 0.9


@pytest.mark.parametrize("estimator", [runner.NaiveBayes(), runner.SVM(kernel="rbf"), runner.JRip()], ids=repr)
def test_a_learner_that_needs_dense_rows_says_what_they_would_take(documents, estimator):
    with pytest.raises(InputError, match=r"needs dense data, and 1,200 rows × 100,002 attributes would take 1\.0 GB"):
        estimator.fit(*documents)


def test_negative_values_do_not_fill_a_large_table(documents):
    X, y = documents
    scaled = fit_encoder("scaled", -X, np.zeros(X.shape[1]), y, 2, np.ones(len(y))).transform(-X)
    assert scaled.nnz == X.nnz
    assert_array_equal(scaled[:2, :2].toarray(), [[-1, 0], [0, -1]])
