"""Support vector machines, one per pair of classes, set up as Weka's SMO sets them up."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from runner.datasets.arrays import View
from runner.learners.base import Classifier, Output
from runner.learners.svm_dual import Kernel, solve

BLOCK_CELLS = 1 << 18
"""Rows are predicted in blocks of about this many kernel values."""


class SVM(Classifier):
    """A soft-margin support vector machine (Cortes and Vapnik, 1995) for each pair of classes; the pairs vote.

    As in Weka's SMO, the data is imputed, one-hot and scaled to [0, 1], and the probabilities are shares of the votes.
    They are not calibrated, so rank rows by `decision_function`. A class without training rows loses to every other.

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
    support_vectors_ : array
        The scaled training rows that some machine uses.
    coefficients_, biases_ : sparse array of machines × support vectors, and array
        A machine's margin is positive for the later of its two classes.

    Examples
    --------
    >>> machine = SVM(c=100).fit([[0], [1], [3], [4]], list("aabb"))
    >>> machine.decision_function([[1], [2.5], [4]]).round(2).tolist()
    [-1.0, 0.5, 2.0]
    """

    version = 3

    def __init__(self, c: float = 1.0, kernel: str = "linear", degree: int = 2, gamma: float = 0.01) -> None:
        self.c = c
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma

    @property
    def view(self) -> View:
        return "scaled"

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self._kernel = Kernel(self.kernel, self.degree, self.gamma)
        members = [np.flatnonzero((y == label) & (weights > 0)) for label in range(n_classes)]
        self._present = np.array([len(rows) > 0 for rows in members])
        self._pairs = np.array(list(combinations(np.flatnonzero(self._present), 2)), np.int64).reshape(-1, 2)
        used_columns = [X[rows].any(axis=0) for rows in members]
        supports, values, biases = [np.arange(0)], [np.zeros(0)], []
        for first, second in self._pairs:
            rows = np.concatenate([members[first], members[second]])
            part = X[np.ix_(rows, used_columns[first] | used_columns[second])]
            signs = np.where(y[rows] == second, 1.0, -1.0)
            coefficients, bias = solve(part, signs, self.c * weights[rows], self._kernel)
            supports.append(rows[coefficients != 0])
            values.append(coefficients[coefficients != 0])
            biases.append(bias)

        rows, columns = np.unique(np.concatenate(supports), return_inverse=True)
        ends = np.cumsum([len(support) for support in supports])
        self.coefficients_ = csr_array((np.concatenate(values), columns, ends), shape=(len(biases), len(rows)))
        self.support_vectors_, self.biases_ = X[rows], np.array(biases)

    def predict_arrays(self, X: np.ndarray) -> Output:
        n_classes = len(self._present)
        wins, margins = np.zeros((2, len(X), n_classes))
        first, second = (_one_class_each(classes, n_classes) for classes in self._pairs.T)
        block = max(16, BLOCK_CELLS // max(1, *self.coefficients_.shape))
        for start in range(0, len(X), block):
            rows = slice(start, start + block)
            outputs = self.coefficients_ @ self._kernel.between(self.support_vectors_, X[rows]) + self.biases_[:, None]
            wins[rows] = (second @ (outputs > 0) + first @ (outputs <= 0)).T
            margins[rows] = (second @ outputs - first @ outputs).T

        votes = wins + self._present * np.count_nonzero(~self._present)
        votes[votes.sum(axis=1) == 0] = 1
        # With several machines the votes come first, and the margins, squeezed into ±1/3, order rows of equal votes.
        scores = margins if n_classes == 2 else wins + margins / (3 * (1 + np.abs(margins)))
        return Output(votes / votes.sum(axis=1, keepdims=True), scores - ~self._present)

    def decision_function(self, X: Any) -> np.ndarray:
        """With two classes, the margin in favour of the second. With more, rows × classes of votes refined by margins."""
        scores = self._output(X).scores
        assert scores is not None
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def details(self) -> dict[str, Any]:
        return {"support_vectors": len(self.support_vectors_)}


def _one_class_each(classes: np.ndarray, n_classes: int) -> csr_array:
    """Classes × machines, with a 1 at each machine's given class."""
    machines = np.arange(len(classes))
    return csr_array((np.ones(len(classes)), (classes, machines)), shape=(n_classes, len(classes)))
