"""MultiDN with learned weights on its local models."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.multinet import GAMEZ_2008, NetworkLearner, NetworkModel, Parents, rows_by_class
from runner.learners.rules.zero_r import class_prior
from runner.networks.tables import Tables

_PRIOR_STRENGTH = 4.0
_START = 0.2
_RIDGE = 5.0
MOST_FEATURES = 40_000_000
"""Rows × classes × local models held while the weights are fitted. Beyond it, they are fitted on a sample of rows."""


class LocalModels(NamedTuple):
    """The tables of one class."""

    marginals: Tables
    blankets: list[Tables]

    def log_probabilities(self, X: np.ndarray, left_out: np.ndarray | float = 0.0) -> np.ndarray:
        """Rows × (local models · attributes), after ``left_out`` is taken from every count that the row is in."""
        joint, given = self.marginals.look_up(X)
        marginal = (joint - left_out + 1) / (given - left_out + self.marginals.cards)
        probabilities = [marginal]
        for tables in self.blankets:
            joint, given = tables.look_up(X)
            probabilities.append((joint - left_out + _PRIOR_STRENGTH * marginal) / (given - left_out + _PRIOR_STRENGTH))
        return np.log(np.hstack(probabilities))


@dataclass
class WeightedMultiDNModel(NetworkModel):
    models: list[LocalModels]
    prior: np.ndarray
    weights: np.ndarray
    """3 × attributes: the weights of the marginal, BIC and G² models, shared by the classes."""
    biases: np.ndarray
    by_class = ("prior", "biases")
    links = "Markov blanket, by BIC or G²"

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        sums = [(models.log_probabilities(X) * self.weights.ravel()).sum(axis=1) for models in self.models]
        return np.log(self.prior) + self.biases + np.column_stack(sums)

    def networks(self) -> dict[str, Parents]:
        return {
            f"Class {name}": [sorted({*a, *b}) for a, b in zip(*(each.parents() for each in own.blankets), strict=True)]
            for name, own in zip(self.header.classes, self.models, strict=True)
        }

    def details(self) -> dict[str, Any]:
        return {"weights": self.weights.round(4).tolist()}


class WeightedMultiDN(NetworkLearner):
    """MultiDN with learned weights, as its product of conditionals counts correlated evidence more than once.

    Each class and attribute has three local models: the Laplace marginal, the BIC blanket and the G² blanket, the last
    two smoothed toward the marginal with prior strength 4. A class's score is its log prior, a bias, and a weighted sum
    of the models' log-probabilities. Weights and biases minimise the negative conditional log-likelihood of
    leave-one-out predictions, plus 5 · (‖weights - 0.2‖² + ‖biases‖²).

    These constants were chosen on the 28 shipped UCI datasets, so results on those are optimistic. A fitted estimator
    has ``weights_`` and ``biases_``.

    >>> from runner import WeightedMultiDN
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> WeightedMultiDN().fit(X, ["same"] * 20 + ["other"] * 20).predict([["b", "a"]]).tolist()
    ['other']
    """

    kind = "weighted_multidn"
    method = "a weighted form of MultiDN (Gámez et al., 2008)"
    caveat = (
        "The weighted MultiDN is arff-runner's own extension; its settings were chosen on the 28 UCI datasets that "
        "come with it, so its scores on those are optimistic."
    )
    papers = (GAMEZ_2008,)

    def learn(self, table: Table, seed: int) -> WeightedMultiDNModel:
        from runner.networks.iamb import learn_blankets
        from runner.networks.independence import make_criterion

        criteria = (make_criterion("bic"), make_criterion("g2", df="adjusted"))
        all_models = []
        for rows in rows_by_class(table):
            sample = rows.sample()
            blankets = [rows.tables(learn_blankets(sample, criterion).graph) for criterion in criteria]
            all_models.append(LocalModels(rows.tables(), blankets))
        prior = class_prior(table.y, table.n_classes, table.weights)

        shape = 1 + len(criteria), len(table.cards)
        n_models = shape[0] * shape[1]
        most_rows = max(1, MOST_FEATURES // max(1, table.n_classes * n_models))
        kept = np.flatnonzero(table.weights)
        if len(kept) > most_rows:
            kept = np.sort(np.random.default_rng(0).choice(kept, most_rows, replace=False))
        X, y, weights = table.X[kept], table.y[kept], table.weights[kept]
        features = np.empty((table.n_classes, len(X), n_models))
        for code, models in enumerate(all_models):
            # A row of weight 3 stands for three rows, of which one is left out.
            features[code] = models.log_probabilities(X, left_out=(np.minimum(weights, 1) * (y == code))[:, None])
        fitted, biases = _fit_weights(features, np.log(prior), y, weights)
        return WeightedMultiDNModel(all_models, prior, fitted.reshape(shape), biases)


def _fit_weights(
    features: np.ndarray, log_prior: np.ndarray, y: np.ndarray, row_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and biases, for classes × rows × local models of log-probabilities, which are overwritten."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    n_classes, n_rows, n_models = features.shape
    rows = np.arange(n_rows)
    features -= features[y, rows]  # Changes no posterior, and makes the true class's terms 0.
    flat = features.reshape(n_classes * n_rows, n_models)
    start = np.concatenate([np.full(n_models, _START), np.zeros(n_classes)])

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        weights, biases = np.split(start + shift, [n_models])
        log_posterior = log_softmax((flat @ weights).reshape(n_classes, n_rows) + (log_prior + biases)[:, None], axis=0)
        errors = np.exp(log_posterior)
        errors[y, rows] -= 1
        errors *= row_weights
        gradient = np.concatenate([errors.ravel() @ flat, errors.sum(axis=1)])
        return _RIDGE * shift @ shift - log_posterior[y, rows] @ row_weights, gradient + 2 * _RIDGE * shift

    shift = minimize(loss, np.zeros_like(start), jac=True, method="L-BFGS-B").x
    weights, biases = np.split(start + shift, [n_models])
    return weights, biases
