import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from runner import SVM
from runner.errors import InputError
from runner.learners.functions import svm
from runner.learners.functions.svm_dual import solve


def noisy_rows(seed, n_rows):
    random = np.random.default_rng(seed)
    X = minmax_scale(random.normal(size=(n_rows, 5)))
    evidence = X[:, 0] - X[:, 1] ** 2 + random.normal(scale=0.1, size=n_rows)
    return X, evidence > np.median(evidence), random.lognormal(size=n_rows)


@given(seed=st.integers(0, 10**6), n_rows=st.sampled_from([20, 100, 700]), c=st.sampled_from([0.1, 1.0, 10.0]))
def test_the_solver_reaches_libsvms_optimum_unless_it_stalls_as_smo_does(seed, n_rows, c):
    X, y, weights = noisy_rows(seed, n_rows)
    signs, costs = 2.0 * y - 1, c * weights
    normal, bias, multipliers = solve(X, signs, costs)

    assert ((multipliers >= 0) & (multipliers <= costs)).all()
    assert multipliers @ signs == pytest.approx(0, abs=1e-8)
    np.testing.assert_allclose(normal, multipliers * signs @ X, atol=1e-8)

    room = np.minimum(multipliers, costs - multipliers)
    assume(not ((room > 0) & (room < 1e-10)).any())  # rounding left a row next to its bound, where it blocks each step
    libsvm = SVC(kernel="linear", tol=1e-6).fit(X, signs, sample_weight=costs)
    np.testing.assert_allclose(X @ normal + bias, libsvm.decision_function(X), atol=0.03, rtol=0.01)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_scores_of_several_classes_are_scikit_learns_in_blocks_of_any_size(monkeypatch, kernel):
    X, y = load_iris(return_X_y=True)
    libsvm = SVC(kernel=kernel, degree=2, gamma=1.0, tol=1e-6).fit(minmax_scale(X), y)
    monkeypatch.setattr(svm, "BLOCK_CELLS", 1)
    scores = SVM(kernel=kernel, gamma=1.0).fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, libsvm.decision_function(minmax_scale(X)), atol=0.005)


def test_gaps_in_a_constant_attribute_say_nothing():
    """Weka's mean of this column is not quite 0.1, so SMO learns from where the gaps are."""
    y = np.arange(30) % 2
    X = np.where(y, np.nan, 0.1)[:, None]
    assert np.ptp(SVM().fit(X, y).decision_function(X)) == 0


def test_a_class_without_rows_loses_every_vote_and_scores_lowest():
    y = pd.Categorical(list("bbdd"), categories=list("abcd"))
    machine = SVM(c=100).fit([[0], [1], [3], [4]], y)
    np.testing.assert_allclose(machine.predict_proba([[0], [4]]), [[0, 0.6, 0, 0.4], [0, 0.4, 0, 0.6]])
    scores = machine.decision_function([[0], [4]])
    assert scores[:, [0, 2]].max() < scores[:, [1, 3]].min()


@pytest.mark.parametrize(("only", "sign"), [("a", -1), ("b", 1)])
def test_the_margin_favours_the_only_class_in_training(only, sign):
    machine = SVM().fit([[0], [1]], pd.Categorical([only] * 2, categories=["a", "b"]))
    assert np.sign(machine.decision_function([[-5], [5]])).tolist() == [sign, sign]


def test_identical_rows_of_different_classes_go_to_the_heavier():
    assert SVM().fit([[1]] * 4, list("aabb"), sample_weight=[1, 1, 1, 3]).predict([[1]]).tolist() == ["b"]


def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(InputError, match="lower degree"):
        SVM(kernel="poly", degree=2000).fit(*load_iris(return_X_y=True))
