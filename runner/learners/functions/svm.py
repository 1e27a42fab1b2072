"""Support vector machines, one per pair of classes, set up as Weka's SMO sets them up."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import SVC

from runner.datasets.table import View
from runner.errors import InputError
from runner.learners.base import Classifier, Output
from runner.learners.functions.svm_dual import products, solve
from runner.resampling.java_random import JavaRandom

BLOCK_CELLS = 1 << 18
"""Rows are predicted in blocks of about this many margins."""


class SVM(Classifier):
    """A soft-margin support vector machine (Cortes and Vapnik, 1995) for each pair of classes; the pairs vote.

    As in Weka's SMO, the data is imputed, one-hot and scaled to [0, 1], and the probabilities are shares of the votes.
    They are not calibrated, so rank rows by `decision_function`. A class without training rows loses to every other.
    Linear machines are solved by SMO's own algorithm, and the others by libsvm.

    Parameters
    ----------
    c : float, default 1.0
        The cost of a row on the wrong side of the margin, which the row's weight multiplies (SMO's ``-C``).
    kernel : {"linear", "poly", "rbf"}, default "linear"
        x·y, (x·y)^degree or exp(-gamma·‖x - y‖²).
    degree : int, default 2
        PolyKernel's ``-E``.
    gamma : float, default 0.01
        RBFKernel's ``-G``.

    Attributes
    ----------
    n_support_ : int
        The number of training rows that some machine rests on.
    coef_, intercept_ : arrays of machines × scaled columns, and of machines
        For the linear kernel only. A machine's margin is positive for the later of its two classes.

    Examples
    --------
    >>> machine = SVM(c=100).fit([[0], [1], [3], [4]], list("aabb"))
    >>> machine.decision_function([[1], [2.5], [4]]).round(2).tolist()
    [-1.0, 0.5, 2.0]
    """

    version = 4

    def __init__(self, c: float = 1.0, kernel: str = "linear", degree: int = 2, gamma: float = 0.01) -> None:
        self.c = c
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma

    @property
    def view(self) -> View:
        return "scaled"

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        X, y, costs = X[weights > 0], y[weights > 0], self.c * weights[weights > 0]
        self._present = np.bincount(y, minlength=n_classes) > 0
        self._pairs = np.array(list(combinations(np.flatnonzero(self._present), 2)), np.int64).reshape(-1, 2)
        self._libsvm: SVC | None = None
        if self.kernel == "linear" or not len(self._pairs) or not X.shape[1]:
            self._fit_linear(X, y, costs, n_classes)
        else:
            self._fit_kernel(X, y, costs)

    def _fit_linear(self, X: np.ndarray, y: np.ndarray, costs: np.ndarray, n_classes: int) -> None:
        members = [np.flatnonzero(y == label) for label in range(n_classes)]
        normals, biases, supporting = [], [], np.zeros(len(y), bool)
        random = JavaRandom(1)  # SMO's default seed; a pair with an absent class draws from it too
        for first, second in combinations(range(n_classes), 2):
            rows = random.shuffled(np.concatenate([members[first], members[second]]))
            if self._present[first] and self._present[second]:
                machine = solve(X[rows], np.where(y[rows] == second, 1.0, -1.0), costs[rows])
                normals.append(machine.normal)
                biases.append(machine.bias)
                supporting[rows[machine.multipliers > 0]] = True
        self.coef_, self.intercept_ = np.reshape(normals, (len(biases), X.shape[1])), np.array(biases)
        self.n_support_ = int(supporting.sum())

    def _fit_kernel(self, X: np.ndarray, y: np.ndarray, costs: np.ndarray) -> None:
        longest = max(1.0, np.einsum("ij,ij->i", X, X).max())
        if self.kernel == "poly" and self.degree * np.log(longest) >= np.log(np.finfo(np.float32).max):
            raise InputError(f"the SVM's kernel overflows on this data at degree {self.degree}: lower degree")
        gamma = self.gamma if self.kernel == "rbf" else 1.0
        libsvm = SVC(kernel=self.kernel, degree=self.degree, gamma=gamma, decision_function_shape="ovo", random_state=0)
        self._libsvm = libsvm.fit(X, y, sample_weight=costs)
        self.n_support_ = len(libsvm.support_)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        """Machines × rows, positive for the later of a machine's two classes."""
        if self._libsvm is None:
            return (products(np.require(X, requirements=["C", "W"]), self.coef_.T.copy()) + self.intercept_).T
        margins = self._libsvm.decision_function(X)
        return margins[None] if margins.ndim == 1 else -margins.T

    def predict_arrays(self, X: np.ndarray) -> Output:
        n_classes = len(self._present)
        wins, margins = np.zeros((2, len(X), n_classes))
        first, second = (_one_class_each(classes, n_classes) for classes in self._pairs.T)
        block = max(16, BLOCK_CELLS // max(1, len(self._pairs)))
        for start in range(0, len(X), block):
            rows = slice(start, start + block)
            outputs = self._margins(X[rows])
            wins[rows] = (second @ (outputs > 0) + first @ (outputs <= 0)).T
            margins[rows] = (second @ outputs - first @ outputs).T

        votes = wins + self._present * np.count_nonzero(~self._present)
        votes[votes.sum(axis=1) == 0] = 1
        # With several machines the votes come first, and the margins, squeezed into ±1/3, order rows of equal votes.
        scores = margins if n_classes == 2 else wins + margins / (3 * (1 + np.abs(margins)))
        return Output(votes / votes.sum(axis=1, keepdims=True), scores - ~self._present)

    def decision_function(self, X: Any) -> np.ndarray:
        """With two classes, the margin in favour of the second; with more, each class's votes, refined by margins."""
        scores = self._output(X).scores
        assert scores is not None
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def details(self) -> dict[str, Any]:
        return {"support_vectors": self.n_support_}


def _one_class_each(classes: np.ndarray, n_classes: int) -> csr_array:
    """Classes × machines, with a 1 at each machine's given class."""
    machines = np.arange(len(classes))
    return csr_array((np.ones(len(classes)), (classes, machines)), shape=(n_classes, len(classes)))
