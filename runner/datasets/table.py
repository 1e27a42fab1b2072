"""Rows as the arrays that learners are trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from runner.datasets.header import Header
from runner.errors import InputError

MOST_DENSE_CELLS = 100_000_000
"""Sparse rows are made dense, for a learner that needs it, only up to this size."""


@dataclass(frozen=True)
class Split:
    """Row numbers, from 0, in the order in which a learner receives them. Repeat and fold count from 1."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Table:
    """Rows under a header. Tables share their arrays, so nobody changes them in place."""

    header: Header
    X: Any
    """float64, rows × predictors: an array in C order, or SciPy's ``csr_array``.

    A nominal value is its declared position, and NaN is missing.
    """
    y: np.ndarray
    """int32 class codes with -1 for a row without a class or, for a numeric class, float64 with NaN."""
    weights: np.ndarray
    """float64; all ones unless the file gives weights."""
    texts: tuple[np.ndarray, ...] = ()
    """An array of objects for each text column, with None where the text is missing."""
    groups: np.ndarray | None = None
    """int32 group codes, for folds that never split a group."""
    identity: str = ""
    """In a run, a hash of the data and the split. Seeds come from it and from the learner's settings."""
    weights_are_counts: bool = False
    """Whether a row of weight k is binned as k rows, as scikit-learn's interface promises, or by Weka's rule."""
    view_cards: np.ndarray | None = None
    """Set where ``X`` is a view of the predictors, whose columns then differ from the header's."""
    reused: dict[Any, Any] | None = None
    """A booster sets it to ``{}``, and its members keep here what they derive from ``X`` alone: sorted rows, say."""
    views: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    """The views that have been made of these rows. A copy starts without any."""

    @classmethod
    def unlabelled(cls, header: Header, X: Any, texts: tuple[np.ndarray, ...] = ()) -> Self:
        """Rows to predict."""
        n_rows = X.shape[0]
        y = np.full(n_rows, -1, np.int32) if header.classes else np.full(n_rows, np.nan)
        return cls(header, X, y, np.ones(n_rows), texts)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def cards(self) -> np.ndarray:
        """int64: the number of values of each column of ``X``, 0 for a numeric one."""
        return self.header.cards if self.view_cards is None else self.view_cards

    @property
    def n_classes(self) -> int:
        """The declared classes; 0 for a numeric class."""
        return len(self.header.classes)

    @property
    def labelled(self) -> np.ndarray:
        """Whether each row has a class."""
        return self.y >= 0 if self.n_classes else ~np.isnan(self.y)

    @property
    def strata(self) -> np.ndarray:
        """The codes that folds and samples keep in proportion: the classes, or 0 for any number. -1 is no class."""
        return self.y if self.n_classes else self.labelled.astype(np.int32) - 1

    @property
    def class_mean(self) -> float | None:
        """The weighted mean of a numeric class, in rows that all have one."""
        return None if self.n_classes else float(np.average(self.y, weights=self.weights))

    @property
    def has_unequal_weights(self) -> bool:
        return bool((self.weights != self.weights[:1]).any())

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    def take(self, rows: np.ndarray) -> Self:
        """The rows with these numbers, in this order. A number may occur several times."""
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            weights=self.weights[rows],
            texts=tuple(text[rows] for text in self.texts),
            groups=None if self.groups is None else self.groups[rows],
        )

    def with_weights(self, weights: np.ndarray) -> Self:
        """The rows with weights that a learner or a filter has given them, which are no counts of rows."""
        return replace(self, weights=weights, weights_are_counts=False)

    def without_classes(self) -> Self:
        """The rows as a model is shown them in a test."""
        return self.unlabelled(self.header, self.X, self.texts)

    def keep(self, positions: Sequence[int]) -> Self:
        """The columns at these positions of ``header.columns``, in this order. The class must be one of them."""
        old, kept = self.header, list(positions)
        header = replace(old, columns=tuple(old.columns[j] for j in kept), class_index=kept.index(old.class_index))
        column_of = {position: j for j, position in enumerate(old.predictor_positions)}
        text_of = dict(zip(old.text_positions, self.texts, strict=True))
        X = self.X[:, [column_of[j] for j in kept if j in column_of]]
        texts = tuple(text_of[j] for j in kept if j in text_of)
        return replace(self, header=header, X=X if self.is_sparse else np.ascontiguousarray(X), texts=texts)

    def check_dense_size(self, who: str) -> None:
        """Refuse sparse rows that would be too large in dense form. ``who`` needs them dense."""
        n_rows, n_columns = self.X.shape
        if self.is_sparse and n_rows * n_columns > MOST_DENSE_CELLS:
            raise InputError(
                f"{who} needs dense data, and {n_rows:,} rows × {n_columns:,} attributes would take "
                f"{n_rows * n_columns * 8 / 1e9:,.1f} GB; select attributes first, or use a learner for sparse data: "
                "naive_bayes_multinomial, svm, logistic or knn"
            )

    def dense(self, who: str) -> Self:
        """The table with ``X`` as an array."""
        self.check_dense_size(who)
        return replace(self, X=self.X.toarray(order="C")) if self.is_sparse else self

    def as_declared(self) -> Self:
        """The table with ``X`` sparse if its header is, and else dense. So new rows get the form of training rows."""
        if not self.header.sparse:
            return self.dense("a model that was trained on dense rows")
        from scipy.sparse import csr_array

        return self if self.is_sparse else replace(self, X=csr_array(self.X))
