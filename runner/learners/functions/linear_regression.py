"""Linear regression that drops weak attributes, as Weka's does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import Encoder, fit_encoder
from runner.learners.base import Learner, Model, Output
from runner.learners.functions.least_squares import OrderedIndicators, least_squares, order_labels
from runner.learners.printing import aligned_number
from runner.schemes.declaration import option


@dataclass
class LinearModel(Model):
    indicators: OrderedIndicators
    imputer: Encoder
    coef: np.ndarray
    """For each numeric attribute and each 0/1 column of a nominal one; 0 if it was dropped."""
    intercept: float

    def apply(self, X: np.ndarray) -> Output:
        return Output(values=self.imputer.transform(self.indicators.transform(X)) @ self.coef + self.intercept)

    def describe(self) -> str:
        names = self.indicators.names(self.header.names, self.header.values)
        return f"Linear Regression Model\n\n{self.header.target.name} =\n\n{_terms(names, self.coef, self.intercept)}"


def _terms(names: Sequence[str], coefficients: np.ndarray, intercept: float) -> str:
    terms = [f"{aligned_number(slope)} * {name}" for name, slope in zip(names, coefficients, strict=True) if slope]
    return " +\n".join([*terms, aligned_number(intercept)])


class LinearRegression(Learner):
    """Weighted least squares on the attributes that Akaike's criterion keeps.

    A nominal attribute's labels are ranked by their mean class, and each step up that ranking gets a 0/1 column.
    Missing values become their column's mean. For plain least squares, set ``selection`` to "none" and
    ``drop_collinear`` to false. A fitted estimator has ``coef_`` and ``intercept_``.

    >>> from runner import LinearRegression
    >>> LinearRegression().fit([[0], [1], [2], [4]], [1.0, 3.0, 5.0, 9.0]).predict([[3]]).round(6).tolist()
    [7.0]
    """

    kind = "linear_regression"
    method = "linear regression (Wang and Witten, 1997)"
    papers = (
        "Wang, Y. and Witten, I. H. (1997). Induction of model trees for predicting continuous classes. Poster papers "
        "of the European Conference on Machine Learning.",
    )
    always_described = ("selection",)
    weka = "weka.classifiers.functions.LinearRegression -S 0 [-C] -R 1.0E-8 -num-decimal-places 4"
    weka_ignored = "-minimal -additional-stats"
    tasks = ("regression",)

    selection: Literal["m5", "none", "greedy"] = option(
        "m5",
        "-S",
        '"m5" drops the weakest column for as long as that improves Akaike\'s criterion; "greedy" tries every column.',
        words={"0": "m5", "1": "none", "2": "greedy"},
    )
    drop_collinear: bool = option(True, "-C", "Drop columns while a standardised coefficient exceeds 1.5 in size.")
    ridge: float = option(1e-8, "-R", "The penalty on the squared standardised coefficients.", ge=0)

    def learn(self, table: Table, seed: int) -> LinearModel:
        indicators = order_labels(table.X, table.cards, table.y, table.weights)
        X = indicators.transform(table.X)
        imputer = fit_encoder("numeric", X, np.zeros(X.shape[1], np.int64), table.y, 0, table.weights)
        line = least_squares(
            imputer.transform(X), table.y, table.weights, self.selection, self.ridge, self.drop_collinear
        )
        return LinearModel(indicators, imputer, line[:-1], float(line[-1]))
