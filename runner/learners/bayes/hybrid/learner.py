"""The hybrid MultiDN: local models of several kinds per class and attribute, and learned weights on them."""

from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import VALUES_ONLY, Learner
from runner.learners.bayes.hybrid.gaussians import Gaussians
from runner.learners.bayes.hybrid.tables import BinnedTables
from runner.learners.bayes.hybrid.weights import fit_weights
from runner.learners.bayes.multinet import GAMEZ_2008, NetworkModel, Parents
from runner.learners.rules.zero_r import class_prior


@dataclass
class HybridMultiDNModel(NetworkModel):
    parts: list[BinnedTables | Gaussians]
    weights: np.ndarray
    biases: np.ndarray
    by_class = ("biases",)
    links = "Markov blanket"

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        return (_evidence(self.parts, X) @ self.weights).T + self.biases

    def networks(self) -> dict[str, Parents]:
        tables = self.parts[0]
        assert isinstance(tables, BinnedTables)
        return {
            f"Class {name}": own.blankets[0].parents()
            for name, own in zip(self.header.classes, tables.by_class, strict=True)
        }


class HybridMultiDN(Learner):
    """A dependency network per class, with tables and regressions as local models."""

    kind = "hybrid_multidn"
    method = "a hybrid form of MultiDN (Gámez et al., 2008)"
    papers = (GAMEZ_2008,)
    version = 1
    depends_on = VALUES_ONLY

    def learn(self, table: Table, seed: int) -> HybridMultiDNModel:
        table = table.take(np.flatnonzero(table.weights))
        parts: list[BinnedTables | Gaussians] = [BinnedTables.fit(table, None)]
        if (table.cards == 0).any() and len(table):
            parts += [BinnedTables.fit(table, 3), BinnedTables.fit(table, 8)]
            parts += [Gaussians.fit(table, 10.0), Gaussians.fit(table, 1e6)]
        log_prior = np.log(class_prior(table.y, table.n_classes, table.weights))
        # A row of weight 3 stands for three rows, of which one is left out.
        evidence = _evidence(parts, table.X, table.y, np.minimum(table.weights, 1))
        weights, biases = fit_weights(evidence, table.X.shape[1], log_prior, table.y, table.weights)
        return HybridMultiDNModel(parts, weights, biases)


def _evidence(
    parts: list[BinnedTables | Gaussians],
    X: np.ndarray,
    y: np.ndarray | None = None,
    left_out: np.ndarray | None = None,
) -> np.ndarray:
    """Classes × rows × local models: log-probabilities, relative to the best class."""
    if y is None or left_out is None:
        y, left_out = np.zeros(len(X), np.int32), np.zeros(len(X))
    logs = np.concatenate([part.log_probabilities(X, y, left_out) for part in parts], axis=2)
    return np.maximum(logs - logs.max(axis=0), -8)
