"""Local models that are tables of counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from runner.datasets.table import Table
from runner.filters.binning import mdl_cuts
from runner.learners.bayes.multinet import ClassRows
from runner.learners.bayes.weighted_multidn import LocalModels


@dataclass
class BinnedTables:
    """Each class's tables on one binning of the numeric attributes. A missing value is a value of its own."""

    cuts: list[np.ndarray]
    by_class: list[LocalModels]

    @classmethod
    def fit(cls, table: Table, n_bins: int | None) -> Self:
        """Learn tables on bins of equal frequency, or on MDL bins."""
        from runner.networks.iamb import learn_blankets
        from runner.networks.independence import make_criterion

        cuts = [np.arange(card - 1) + 0.5 for card in table.cards]
        numeric = np.flatnonzero(table.cards == 0)
        for j, own in zip(numeric, mdl_cuts(table.X, numeric, table.y, table.weights, as_repeats=True), strict=True):
            known = table.X[np.isfinite(table.X[:, j]), j]
            if n_bins and len(known):
                own = np.unique(np.quantile(known, np.arange(1, n_bins) / n_bins, method="inverted_cdf"))
            cuts[j] = own
        model = cls(cuts, [])
        codes = model.codes(table.X)
        cards = np.array([len(own) + 1 for own in cuts], np.int64) + np.isnan(table.X).any(axis=0)
        criteria = [make_criterion("bic")] + ([] if n_bins else [make_criterion("g2", df="adjusted")])
        for code in range(table.n_classes):
            rows = ClassRows(codes[table.y == code], cards, table.weights[table.y == code])
            blankets = [rows.tables(learn_blankets(rows.sample(), criterion).graph) for criterion in criteria]
            model.by_class.append(LocalModels(rows.tables(), blankets))
        return model

    def codes(self, X: np.ndarray) -> np.ndarray:
        codes = np.empty(X.shape, np.int32)
        for j, cuts in enumerate(self.cuts):
            codes[:, j] = np.where(np.isnan(X[:, j]), len(cuts) + 1, np.searchsorted(cuts, X[:, j]))
        return codes

    def log_probabilities(self, X: np.ndarray, y: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """Classes × rows × local models, without the weight ``left_out`` of each row in its class ``y``."""
        codes = self.codes(X)
        return np.array(
            [own.log_probabilities(codes, (left_out * (y == code))[:, None]) for code, own in enumerate(self.by_class)]
        )
