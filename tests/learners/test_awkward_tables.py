"""What C4.5, nearest neighbours, the SVM and the perceptron must all cope with."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from runner import C45, KNN, MLP, SVM
from runner.filters.views import fit_encoder

LEARNERS = [C45(), KNN(k=3, weighting="inverse"), SVM(), SVM(kernel="rbf", gamma=1.0), MLP(hidden="8", epochs=60)]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=repr)


def cross(learner, X, cards, y, n_classes, test, weights=None):
    """Fit and predict through the array core, as an experiment does."""
    learner, cards, y = clone(learner), np.array(cards, np.int64), np.array(y, np.int32)
    weights = np.ones(len(y)) if weights is None else weights
    encoder = fit_encoder(learner.view, X, cards, y, n_classes, weights)
    learner.fit_arrays(encoder.transform(X), encoder.cards, y, n_classes, weights)
    return learner.predict_arrays(encoder.transform(test))


@each_learner
@pytest.mark.filterwarnings("error")
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(1, 25),
    cards=st.lists(st.sampled_from([0, 0, 1, 2, 5]), max_size=4),
    n_classes=st.integers(1, 4),
    gaps=st.sampled_from([0, 0.3, 1]),
)
def test_any_small_table_gives_probabilities(learner, seed, n_rows, cards, n_classes, gaps):
    random = np.random.default_rng(seed)
    numbers = [-np.inf, -1e308, -2.5, 0, 0, 1e-9, 1, 3, 1e308, np.inf] if seed % 2 else [0, 1, 2, 3]
    X = np.empty((n_rows, len(cards)))
    for j, card in enumerate(cards):
        X[:, j] = random.choice(card or numbers, n_rows)
    X[random.random(X.shape) < gaps] = np.nan
    y, weights = random.integers(n_classes, size=n_rows), random.choice([0, 0.5, 1, 40], n_rows)
    untouched = X.copy()

    probabilities = cross(learner, X, cards, y, n_classes, X, weights).probabilities

    assert probabilities.shape == (n_rows, n_classes)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(X, untouched)


@each_learner
def test_the_only_class_in_training_is_predicted(learner):
    X = np.arange(6.0).reshape(6, 1)
    assert cross(learner, X, [0], [1] * 6, 3, X - 2).probabilities.argmax(axis=1).tolist() == [1] * 6


@each_learner
def test_no_test_rows_give_no_probabilities(learner):
    X = np.arange(6.0).reshape(6, 1)
    assert cross(learner, X, [0], [0, 0, 0, 1, 1, 1], 2, X[:0]).probabilities.shape == (0, 2)


@each_learner
def test_a_prediction_does_not_depend_on_the_other_test_rows(learner):
    random = np.random.default_rng(0)
    X, test = random.normal(size=(60, 3)), random.normal(size=(5, 3))
    y = X[:, 0] + X[:, 1] > 0
    alone = cross(learner, X, [0] * 3, y, 2, test).probabilities
    after_an_outlier = cross(learner, X, [0] * 3, y, 2, np.vstack([[100, 0, 0], test])).probabilities[1:]
    np.testing.assert_allclose(alone, after_an_outlier, atol=1e-12)


@each_learner
def test_a_thousand_attributes(learner):
    random = np.random.default_rng(0)
    y = np.arange(100) % 2
    X = random.normal(size=(100, 1000))
    X[:, :500] += 4 * y[:, None]
    learner = SVM(kernel="rbf") if getattr(learner, "kernel", "") == "rbf" else learner
    predicted = cross(learner, X[:60], [0] * 1000, y[:60], 2, X[60:]).probabilities.argmax(axis=1)
    assert np.mean(predicted == y[60:]) >= 0.9


@pytest.mark.parametrize("learner", [*LEARNERS[:3], MLP(hidden="2", epochs=30)], ids=repr)
def test_an_attribute_of_five_thousand_values(learner):
    codes = np.tile(np.linspace(0, 4999, 6).astype(int), 20)
    X, y = codes[:, None].astype(float), codes > 2500
    assert (cross(learner, X, [5000], y, 2, X).probabilities.argmax(axis=1) == y).all()


@pytest.mark.parametrize("learner", [*LEARNERS[:3], MLP(hidden="48", learning_rate=0.5, epochs=120)], ids=repr)
def test_a_hundred_classes(learner):
    random = np.random.default_rng(0)
    y = np.arange(600) % 100
    X = random.normal(size=(100, 20))[y] + random.normal(scale=0.01, size=(600, 20))
    predicted = cross(learner, X[:500], [0] * 20, y[:500], 100, X[500:]).probabilities.argmax(axis=1)
    assert np.mean(predicted == y[500:]) >= 0.75


def test_a_fitted_learner_keeps_its_own_copy_of_the_weights():
    X, y, weights = np.array([[0.0], [1.0], [2.0]]), np.array([0, 0, 1]), np.array([1.0, 1.0, 6.0])
    learner = KNN(k=3).fit(X, y, sample_weight=weights)
    before = learner.predict_proba(X)
    weights[:] = [6.0, 6.0, 1.0]
    np.testing.assert_array_equal(learner.predict_proba(X), before)
    assert list(learner.predict(X)) == [1, 1, 1]
