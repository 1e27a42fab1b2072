"""Support vector machines, one per pair of classes, set up as Weka's SMO sets them up."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from runner.datasets.table import MOST_DENSE_CELLS, Table
from runner.errors import InputError
from runner.filters.cells import cells_of
from runner.filters.views import View
from runner.learners.base import VALUES_ONLY, Learner, Model, Output
from runner.learners.functions.svm_dual import products, solve, solve_by_rows
from runner.resampling.java_random import JavaRandom
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options, read_part, write_line, write_options

BLOCK_CELLS = 1 << 18
"""Rows are predicted in blocks of about this many margins."""


@dataclass
class SVMModel(Model):
    present: np.ndarray
    """Whether each class has training rows. There is a machine for each pair of those that have."""
    coef: Any
    """Machines × scaled columns or, with ``support``, a sparse array of machines × support vectors."""
    intercept: np.ndarray
    """A machine's margin is positive for the later of its two classes, in declared order."""
    n_support: int
    """The number of training rows that some machine rests on."""
    support: np.ndarray | None = None
    """Those rows, for a kernel that is not linear."""

    @property
    def pairs(self) -> np.ndarray:
        return np.array(list(combinations(np.flatnonzero(self.present), 2)), np.int64).reshape(-1, 2)

    def apply(self, X: Any) -> Output:
        n_classes, pairs = len(self.present), self.pairs
        wins, margins = np.zeros((2, X.shape[0], n_classes))
        first, second = (_one_class_each(classes, n_classes) for classes in pairs.T)
        block = max(16, BLOCK_CELLS // max(1, len(pairs), 0 if self.support is None else self.n_support))
        for start in range(0, X.shape[0], block):
            rows = slice(start, start + block)
            outputs = self._margins(X[rows])
            wins[rows] = (second @ (outputs > 0) + first @ (outputs <= 0)).T
            margins[rows] = (second @ outputs - first @ outputs).T

        votes = wins + self.present * np.count_nonzero(~self.present)
        votes[votes.sum(axis=1) == 0] = 1
        # With several machines the votes come first, and the margins, squeezed into ±1/3, order rows of equal votes.
        scores = margins if n_classes == 2 else wins + margins / (3 * (1 + np.abs(margins)))
        return Output(votes / votes.sum(axis=1, keepdims=True), scores - ~self.present)

    def _margins(self, X: Any) -> np.ndarray:
        """Machines × rows."""
        if self.support is None:
            return (products(cells_of(X), self.coef.T.copy()) + self.intercept).T
        from scipy.spatial.distance import cdist

        if self.learner.kernel == "rbf":
            similarities = np.exp(-self.learner.gamma * cdist(self.support, X, "sqeuclidean"))
        else:
            similarities = (self.support @ X.T) ** self.learner.degree
        return self.coef @ similarities + self.intercept[:, None]

    def describe(self) -> str:
        from tabulate import tabulate

        if self.support is not None:
            return f"{len(self.intercept)} machines rest on {self.n_support:,} support vectors."
        classes = self.header.classes
        titles = [f"{classes[first]} (-) or {classes[second]} (+)" for first, second in self.pairs]
        rows = [[name, *weights] for name, weights in zip(self.view_header.names, self.coef.T, strict=True)]
        weights = tabulate([*rows, ["(intercept)", *self.intercept]], ["", *titles], floatfmt=".4f")
        return f"The weights of the attributes, scaled to [0, 1], for each pair of classes:\n\n{weights}"

    def details(self) -> dict[str, Any]:
        return {"support_vectors": self.n_support}


class WekaKernel(Scheme):
    """What follows ``-K`` in a line of Weka's SMO."""

    weka_ignored = "-C -D -no-checks"


class PolyKernel(WekaKernel):
    weka = "weka.classifiers.functions.supportVector.PolyKernel -E 1.0 -C 250007"
    degree: int = option(1, "-E", "The exponent.", gt=0, write="{:.1f}".format)


class RBFKernel(WekaKernel):
    weka = "weka.classifiers.functions.supportVector.RBFKernel -C 250007 -G 0.01"
    gamma: float = option(0.01, "-G", "The width.", gt=0)


class SVM(Learner):
    """A soft-margin support vector machine for each pair of classes; the pairs vote.

    As in Weka's SMO, the data is imputed, one-hot and scaled to [0, 1], and the probabilities are shares of the votes.
    They are not calibrated, so rank rows by ``decision_function``. A class without training rows loses to every other.
    Linear machines are solved by SMO's own algorithm or, on sparse data too large to be made dense, by coordinate
    descent; the others by libsvm. A fitted estimator has ``n_support_`` and, if linear, ``coef_`` and ``intercept_``.

    >>> from runner import SVM
    >>> machine = SVM(c=100).fit([[0], [1], [3], [4]], list("aabb"))
    >>> machine.decision_function([[1], [2.5], [4]]).round(2).tolist()
    [-1.0, 0.5, 2.0]
    """

    kind = "svm"
    method = "a support vector machine (Cortes and Vapnik, 1995)"
    papers = ("Cortes, C. and Vapnik, V. (1995). Support-vector networks. Machine Learning 20, 273–297.",)
    always_described = ("kernel", "c")
    weka = (
        f'weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 -K "{PolyKernel.weka}" '
        '-calibrator "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
    )
    weka_ignored = "-D -V -W -calibrator"
    version = 4
    depends_on = VALUES_ONLY
    gives_scores = True

    c: float = option(1.0, "-C", "The cost of a row on the wrong side of the margin, times the row's weight.", gt=0)
    kernel: Literal["linear", "poly", "rbf"] = option("linear", "", "x·y, (x·y)^degree or exp(−gamma·‖x − y‖²).")
    degree: int = option(2, "", "PolyKernel's `-E`.", gt=0, when={"kernel": "poly"})
    gamma: float = option(0.01, "", "RBFKernel's `-G`.", gt=0, when={"kernel": "rbf"})

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        kernel = read_part(options, "-K", WekaKernel, PolyKernel())
        if kernel == PolyKernel():
            return bind_options(cls, options)
        return bind_options(cls, options, kernel="rbf" if isinstance(kernel, RBFKernel) else "poly", **dict(kernel))

    def to_weka(self) -> WekaOptions | None:
        kernels = {"linear": PolyKernel(), "poly": PolyKernel(degree=self.degree), "rbf": RBFKernel(gamma=self.gamma)}
        return (write_options(self) or {}) | {"-K": [write_line(kernels[self.kernel])]}

    def can_use(self, what: str) -> bool:
        return self.kernel == "linear" if what == "sparse" else super().can_use(what)

    def view(self) -> View:
        return "scaled"

    def learn(self, table: Table, seed: int) -> SVMModel:
        used = table.weights > 0
        X, y, costs = table.X[used], table.y[used], self.c * table.weights[used]
        present = np.bincount(y, minlength=table.n_classes) > 0
        if self.kernel == "linear" or present.sum() < 2 or not X.shape[1]:
            return _fit_linear(X, y, costs, present)
        return self._fit_kernel(X, y, costs, present)

    def _fit_kernel(self, X: np.ndarray, y: np.ndarray, costs: np.ndarray, present: np.ndarray) -> SVMModel:
        from scipy.sparse import lil_array
        from sklearn.svm import SVC

        longest = max(1.0, np.einsum("ij,ij->i", X, X).max())
        if self.kernel == "poly" and self.degree * np.log(longest) >= np.log(np.finfo(np.float32).max):
            raise InputError(f"the SVM's kernel overflows on this data at degree {self.degree}: lower degree")
        gamma = self.gamma if self.kernel == "rbf" else 1.0
        fitted = SVC(kernel=self.kernel, degree=self.degree, gamma=gamma, random_state=0).fit(X, y, sample_weight=costs)
        # libsvm keeps the vectors class by class, with a line of coefficients for each of the other classes.
        ends = np.cumsum(fitted.n_support_)
        own = [slice(end - size, end) for end, size in zip(ends, fitted.n_support_, strict=True)]
        coef = lil_array((len(fitted.intercept_), ends[-1]))
        for machine, (first, second) in enumerate(combinations(range(len(own)), 2)):
            coef[machine, own[first]] = fitted.dual_coef_[second - 1, own[first]]
            coef[machine, own[second]] = fitted.dual_coef_[first, own[second]]
        sign = 1 if len(own) == 2 else -1
        return SVMModel(present, sign * coef.tocsr(), sign * fitted.intercept_, int(ends[-1]), fitted.support_vectors_)


def _fit_linear(X: Any, y: np.ndarray, costs: np.ndarray, present: np.ndarray) -> SVMModel:
    is_large = not isinstance(X, np.ndarray) and X.shape[0] * X.shape[1] > MOST_DENSE_CELLS
    solver = solve_by_rows if is_large else solve
    members = [np.flatnonzero(y == label) for label in range(len(present))]
    normals, biases, supporting = [], [], np.zeros(len(y), bool)
    random = JavaRandom(1)  # SMO's default seed; a pair with an absent class draws from it too
    for first, second in combinations(range(len(present)), 2):
        rows = random.shuffled(np.concatenate([members[first], members[second]]))
        if present[first] and present[second]:
            machine = solver(X[rows], np.where(y[rows] == second, 1.0, -1.0), costs[rows])
            normals.append(machine.normal)
            biases.append(machine.bias)
            supporting[rows[machine.multipliers > 0]] = True
    return SVMModel(present, np.reshape(normals, (len(biases), X.shape[1])), np.array(biases), int(supporting.sum()))


def _one_class_each(classes: np.ndarray, n_classes: int) -> Any:
    """Classes × machines, sparse, with a 1 at each machine's given class."""
    from scipy.sparse import csr_array

    machines = np.arange(len(classes))
    return csr_array((np.ones(len(classes)), (classes, machines)), shape=(n_classes, len(classes)))
