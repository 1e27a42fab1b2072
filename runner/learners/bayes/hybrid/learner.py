"""The hybrid MultiDN: local models of several kinds per class and attribute, and learned weights on them."""

from dataclasses import replace

import numpy as np

from runner.datasets.table import Table
from runner.learners.base import VALUES_ONLY, Learner
from runner.learners.bayes.hybrid.contexts import Contexts
from runner.learners.bayes.hybrid.model import HybridMultiDNModel, Part, evidence_in_blocks
from runner.learners.bayes.hybrid.regressions import CLASS_POOLING, FULL_POOLING, Regressions, make_columns
from runner.learners.bayes.hybrid.rows import Rows, Scale, read_weights, relevance
from runner.learners.bayes.hybrid.tables import BlanketTables
from runner.learners.bayes.hybrid.weights import fit_weights
from runner.learners.bayes.multinet import GAMEZ_2008
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import option

MOST_CELLS = 40_000_000
"""Rows × classes × local models held while the weights are fitted. Beyond it, they are fitted on a sample of rows."""


class HybridMultiDN(Learner):
    """A dependency network per class over nominal and numeric attributes, with learned weights on its local models.

    A class's score is a bias and a weighted sum of log P(attribute | other attributes, class). The weights are fitted
    to leave-one-out predictions. A fitted estimator has ``feature_importances_``, and ``weights_`` for its
    ``local_models_``; ``explain(X)`` gives each attribute's part in a prediction.

    >>> from runner import HybridMultiDN
    >>> X = [[x, x + 1] for x in range(20)] + [[x, x - 1] for x in range(20)]
    >>> HybridMultiDN().fit(X, ["above"] * 20 + ["below"] * 20).predict([[7.5, 6.4]]).tolist()
    ['below']
    """

    kind = "hybrid_multidn"
    method = "a hybrid form of MultiDN (Gámez et al., 2008)"
    caveat = (
        "The hybrid MultiDN is arff-runner's own extension; it was developed on 50 datasets, among them the 28 that "
        "come with it, so its scores on those are optimistic."
    )
    papers = (GAMEZ_2008,)
    version = 3
    depends_on = VALUES_ONLY

    tables: bool = option(True, "", "Model each attribute by tables on MDL bins: alone, and given its Markov blanket.")
    regressions: bool = option(True, "", "Model each attribute by linear regressions on the more relevant ones.")
    contexts: bool = option(True, "", "Model each attribute by its counts in the nodes of 40 random trees.")

    def learn(self, table: Table, seed: int) -> HybridMultiDNModel:
        table, left_out = read_weights(table)
        scale = Scale.fit(table)
        table = replace(table, X=scale.apply(table.X))
        log_prior = np.log(class_prior(table.y, table.n_classes, table.weights))
        if not (parts := self._local_models(table)):
            nothing = np.zeros((0, len(table.cards)))
            return HybridMultiDNModel(scale, parts, weights=nothing, biases=log_prior, influence=nothing)

        shape = sum(len(part.names) for part in parts), len(table.cards)
        kept = np.arange(len(table))
        if len(kept) > (most_rows := max(1, MOST_CELLS // (table.n_classes * shape[0] * shape[1]))):
            kept = np.sort(np.random.default_rng(0).choice(kept, most_rows, replace=False))
        rows, row_weights = Rows(table.X, table.y, left_out).take(kept), table.weights[kept]
        evidence = np.empty((table.n_classes, len(kept), *shape), np.float32)
        for block, own in evidence_in_blocks(parts, rows, table.n_classes):
            evidence[:, block] = own
        weights, biases = fit_weights(evidence, log_prior, rows.y, row_weights)
        return HybridMultiDNModel(scale, parts, weights, biases, _influence(evidence, weights, biases, row_weights))

    def _local_models(self, table: Table) -> list[Part]:
        if not table.X.size or table.n_classes < 2:
            return []
        information = relevance(table)
        parts: list[Part] = [BlanketTables.fit(table)] if self.tables else []
        if self.regressions:
            for normal_scores, pooling in ((True, CLASS_POOLING), (False, FULL_POOLING)):
                if columns := make_columns(table, information, normal_scores):
                    parts.append(Regressions.fit(table, columns, pooling))
        if self.contexts:
            parts.append(Contexts.fit(table, information))
        return parts


def _influence(evidence: np.ndarray, weights: np.ndarray, biases: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """The mean size of each local model's term in the log odds of a row's two best classes."""
    scores = np.tensordot(evidence, weights.astype(evidence.dtype), 2) + biases[:, None]
    second, first = np.argsort(scores, axis=0)[-2:]
    rows = np.arange(len(row_weights))
    differences = np.abs(evidence[first, rows] - evidence[second, rows])
    return weights * np.einsum("r,rkj->kj", row_weights / row_weights.sum(), differences)
