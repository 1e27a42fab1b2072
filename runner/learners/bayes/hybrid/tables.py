"""Local models that are tables of counts: an attribute alone, and given its Markov blanket."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import BinEncoder, fit_encoder
from runner.learners.bayes.hybrid.rows import Rows
from runner.learners.bayes.multinet import ClassRows
from runner.networks.tables import Tables

_ALPHA = 0.05
_PRIOR_STRENGTH = 4.0


@dataclass
class BlanketTables:
    """Tables on MDL bins, in which a missing value is a value of its own."""

    bins: BinEncoder
    pooled: Tables
    """The marginals of all classes together."""
    marginals: list[Tables]
    blankets: list[Tables]
    names = ("marginal table", "blanket table")

    @classmethod
    def fit(cls, table: Table) -> Self:
        """Find each class's blankets by IAMB and G² tests, with Bonferroni's correction for the candidates.

        The degrees of freedom are the full ones. Adjusted ones let false members in wherever a table is sparse.
        """
        from runner.networks.iamb import learn_blankets
        from runner.networks.independence import make_criterion

        bins = fit_encoder(
            "binned_missing", table.X, table.cards, table.y, table.n_classes, table.weights, as_repeats=True
        )
        assert isinstance(bins, BinEncoder)
        codes, cards = _codes(bins, table.X), bins.cards + np.isnan(table.X).any(axis=0)
        criterion = make_criterion("g2", alpha=_ALPHA / len(cards))
        classes = [ClassRows(codes[table.y == c], cards, table.weights[table.y == c]) for c in range(table.n_classes)]
        return cls(
            bins,
            pooled=ClassRows(codes, cards, table.weights).tables(),
            marginals=[rows.tables() for rows in classes],
            blankets=[rows.tables(learn_blankets(rows.sample(), criterion).graph) for rows in classes],
        )

    def log_probabilities(self, rows: Rows) -> np.ndarray:
        """2 × classes × rows × attributes. Blankets are smoothed toward marginals, and those toward pooled ones."""
        codes, cards, left_out = _codes(self.bins, rows.X), self.pooled.cards, rows.left_out[:, None]
        pooled = _smoothed(self.pooled, codes, left_out, 1 / cards, cards)
        probabilities = np.empty((2, len(self.marginals), *codes.shape), np.float32)
        for code, (marginals, blankets) in enumerate(zip(self.marginals, self.blankets, strict=True)):
            own = left_out * (rows.y == code)[:, None]
            probabilities[0, code] = marginal = _smoothed(marginals, codes, own, pooled, cards)
            probabilities[1, code] = _smoothed(blankets, codes, own, marginal, _PRIOR_STRENGTH)
        return np.log(probabilities)

    def links(self, code: int) -> list[tuple[int, int]]:
        """Each attribute with each member of its blanket, in one class."""
        return [(j, member) for j, members in enumerate(self.blankets[code].parents()) for member in members]


def _codes(bins: BinEncoder, X: np.ndarray) -> np.ndarray:
    codes = bins.transform(X)
    return np.where(codes < 0, bins.cards.astype(np.int32), codes)


def _smoothed(
    tables: Tables, codes: np.ndarray, left_out: np.ndarray, prior: np.ndarray, strength: np.ndarray | float
) -> np.ndarray:
    joint, given = tables.look_up(codes)
    return (np.maximum(joint - left_out, 0) + strength * prior) / (given - left_out + strength)
