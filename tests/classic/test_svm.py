import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from runner.errors import InputError
from runner.learners import svm
from runner.learners.svm import SVM
from runner.learners.svm_dual import WORKING_SET


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([20, WORKING_SET, WORKING_SET + 1, 3 * WORKING_SET]),
    kernel=st.sampled_from(["linear", "poly", "rbf"]),
    c=st.sampled_from([0.1, 1.0, 10.0]),
)
def test_margins_are_libsvms(seed, n_rows, kernel, c):
    random = np.random.default_rng(seed)
    X = minmax_scale(random.normal(size=(n_rows, 5)))
    evidence = X[:, 0] - X[:, 1] ** 2 + random.normal(scale=0.1, size=n_rows)
    y, weights = evidence > np.median(evidence), random.lognormal(size=n_rows)
    ours = SVM(c=c, kernel=kernel, degree=3, gamma=2.0).fit(X, y, sample_weight=weights)
    libsvm = SVC(C=c, kernel=kernel, degree=3, gamma=2.0 if kernel == "rbf" else 1.0, tol=1e-5)
    expected = libsvm.fit(X, y, sample_weight=weights).decision_function(X)
    np.testing.assert_allclose(ours.decision_function(X), expected, atol=0.02, rtol=0.01)


def test_scores_of_several_classes_are_scikit_learns_in_blocks_of_any_size(monkeypatch):
    X, y = load_iris(return_X_y=True)
    expected = SVC(kernel="linear", tol=1e-6).fit(minmax_scale(X), y).decision_function(minmax_scale(X))
    monkeypatch.setattr(svm, "BLOCK_CELLS", 1)
    np.testing.assert_allclose(SVM().fit(X, y).decision_function(X), expected, atol=0.005)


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
