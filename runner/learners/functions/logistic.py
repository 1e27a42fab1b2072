"""Two ways to fit multinomial logistic regression: by maximum likelihood, and by boosting."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import NumberEncoder, View
from runner.learners.base import Learner, Model, Output
from runner.learners.functions.boosted_lines import boost, softmax_rows
from runner.learners.printing import table_lines
from runner.resampling.folds import gather_classes
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option
from runner.schemes.words import java_double

_INNER_FOLDS = 5


@dataclass
class _SoftmaxModel(Model):
    coef: np.ndarray
    """Classes × columns of the numeric view, in the columns' own units."""
    intercept: np.ndarray
    by_class = ("coef", "intercept")

    def apply(self, X: Any) -> Output:
        scores = np.ascontiguousarray(X @ self.coef.T + self.intercept)
        probabilities = np.empty_like(scores)
        softmax_rows(scores, probabilities)
        return Output(probabilities)


@dataclass
class LogisticModel(_SoftmaxModel):
    """The last declared class has no coefficients, so the others' are log odds against it."""

    def describe(self) -> str:
        assert isinstance(self.encoder, NumberEncoder)
        sources = self.encoder.sources
        shown = np.flatnonzero(np.isin(sources, sources[self.coef.any(axis=0)]))
        names, slopes = [self.view_header.names[j] for j in shown], self.coef[:-1, shown].T
        with np.errstate(over="ignore"):
            odds = _rows(names, np.exp(slopes))
        coefficients = _rows([*names, "Intercept"], np.vstack([slopes, self.intercept[:-1]]))
        titles = ["Variable", *self.header.classes[:-1]]
        first_width = max(len(row[0]) for row in [titles, *coefficients])
        width = 2 + max((len(cell) for row in [titles, *coefficients, *odds] for cell in row[1:]), default=0)
        widths = [width] * (len(titles) - 1)
        head = table_lines([["", "Class"], titles], first_width + 2, widths)
        head.append("=" * len(head[1]))
        return "\n".join(
            [
                f"Logistic Regression with ridge parameter of {java_double(self.learner.ridge)}",
                *["Coefficients...", *head, *table_lines(coefficients, first_width + 2, widths), "", ""],
                *["Odds Ratios...", *head, *table_lines(odds, first_width + 2, widths)],
            ]
        )


def _rows(names: list[str], numbers: np.ndarray) -> list[list[str]]:
    return [
        [name, *(number_text(cell, 4) if abs(cell) < 1e7 else java_double(cell) for cell in cells)]
        for name, cells in zip(names, numbers.tolist(), strict=True)
    ]


class Logistic(Learner):
    """Multinomial logistic regression with a ridge penalty.

    The data is imputed, one-hot and standardised. A nominal attribute with a different value in over 99% of the rows
    is taken for an identifier, and left out. Where classes can be separated, the default ridge is too small to
    determine the model, and the search stops where Weka's does; a larger ridge is then quicker and often better.
    A fitted estimator has ``coef_`` and ``intercept_``.

    >>> from runner import Logistic
    >>> Logistic().fit([[0], [0], [0], [1], [1]], list("aabab")).predict_proba([[0], [1]]).round(3).tolist()
    [[0.667, 0.333], [0.5, 0.5]]
    """

    kind = "logistic"
    method = "logistic regression with a ridge penalty (le Cessie and van Houwelingen, 1992)"
    papers = (
        "le Cessie, S. and van Houwelingen, J. C. (1992). Ridge estimators in logistic regression. Applied Statistics "
        "41, 191–201.",
    )
    weka = "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"
    weka_ignored = "-D"
    handles = frozenset({"weights", "sparse"})

    ridge: float = option(1e-8, "-R", "The penalty on the squared standardised coefficients.", ge=0)
    max_iterations: int | None = option(
        None, "-M", "The most steps of the search. Without it, there is no limit.", words={"-1": None}, gt=0
    )

    def view(self) -> View:
        return "numeric"

    def learn(self, table: Table, seed: int) -> LogisticModel:
        from runner.learners.functions.likelihood import fit_logistic

        lines = fit_logistic(
            _without_identifiers(table), table.y, table.n_classes, table.weights, self.ridge, self.max_iterations
        )
        lines = np.vstack([lines.T, np.zeros(len(lines))])
        return LogisticModel(lines[:, 1:].copy(), lines[:, 0].copy())


def _without_identifiers(table: Table) -> Any:
    """The rows, with 0 in the columns of nominal attributes that have nearly a value per row."""
    cards, X = table.header.cards, table.X
    if not (cards > max(0.99 * len(table), 2)).any():
        return X
    sources = np.repeat(np.arange(len(cards)), np.where(cards > 2, cards, 1))
    kept = (np.bincount(sources, (X != 0).sum(axis=0) > 0) <= 0.99 * len(table))[sources]
    return (X * kept).tocsr() if table.is_sparse else X * kept


@dataclass
class SimpleLogisticModel(_SoftmaxModel):
    rounds: int

    def describe(self) -> str:
        parts = ["SimpleLogistic:"]
        for label, slopes, intercept in zip(self.header.classes, self.coef, self.intercept, strict=True):
            terms = [f"[{self.view_header.names[j]}] * {number_text(slopes[j], 2)}" for j in np.flatnonzero(slopes)]
            parts.append(f"Class {label} :\n" + " +\n".join([number_text(intercept, 2), *terms]))
        return "\n\n".join(parts)

    def details(self) -> dict[str, Any]:
        return {"rounds": self.rounds}


class SimpleLogistic(Learner):
    """Logistic regression by LogitBoost: each round adds a line through one attribute to each class's score.

    Stopping early leaves most attributes out. The data is imputed and one-hot. A fitted estimator has ``coef_``,
    ``intercept_`` and ``rounds_``.

    >>> from runner import SimpleLogistic
    >>> SimpleLogistic(rounds=1).fit([[0, 3], [1, 5], [4, 5], [5, 3]], list("aabb")).coef_.round(2).tolist()
    [[-0.47, 0.0], [0.47, 0.0]]
    """

    kind = "simple_logistic"
    method = "logistic regression by LogitBoost (Landwehr et al., 2005)"
    papers = ("Landwehr, N., Hall, M. and Frank, E. (2005). Logistic model trees. Machine Learning 59, 161–205.",)
    weka = "weka.classifiers.functions.SimpleLogistic -I 0 -M 500 -H 50 -W 0.0"

    rounds: int = option(0, "-I", "The number of rounds. 0 chooses it by five-fold cross-validation.", ge=0)
    max_rounds: int = option(500, "-M", "The most rounds that cross-validation tries.", gt=0, when={"rounds": 0})
    patience: int = option(
        50, "-H", "Cross-validation ends after this many rounds without a lower error.", gt=0, when={"rounds": 0}
    )

    def view(self) -> View:
        return "numeric"

    def learn(self, table: Table, seed: int) -> SimpleLogisticModel:
        centre = np.median(table.X[:: 1 + len(table) // 15], axis=0)
        own = slice(1, 1 + len(centre))
        columns = np.ones((2 + len(centre) // 2 * 2, len(table)))
        columns[own], lines = (table.X - centre).T, np.zeros((len(columns), table.n_classes))
        tally = np.zeros(1 + (self.rounds or self._choose_rounds(table, columns)))
        rounds = boost(columns, table.y, table.weights, len(table), 0, tally, lines)
        return SimpleLogisticModel(lines[own].T.copy(), lines[0] - centre @ lines[own], rounds)

    def _choose_rounds(self, table: Table, columns: np.ndarray) -> int:
        """The first number of rounds with the least error, in stratified folds that are not shuffled."""
        if len(table) < 2:
            return 0
        order, n_folds = np.arange(len(table)), min(_INNER_FOLDS, len(table))
        gather_classes(order, table.y.astype(np.int64))
        folds = [order[fold::n_folds] for fold in range(n_folds)]
        tally, unused = np.zeros(1 + self.max_rounds), np.zeros((len(columns), table.n_classes))
        for fold, test in enumerate(folds):
            rows = np.concatenate([*folds[:fold], *folds[fold + 1 :], test])
            X, y, weights = columns.take(rows, axis=1), table.y[rows], table.weights[rows]
            tally = tally[: 1 + boost(X, y, weights, len(rows) - len(test), self.patience, tally, unused)]
        return int(tally.argmin())
