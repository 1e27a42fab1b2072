"""ChiSqDN: one dependency network over the attributes and the class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.multinet import NetworkLearner, NetworkModel, Parents, rows_with_class
from runner.networks.tables import Tables
from runner.schemes.declaration import option


@dataclass
class ChiSqDNModel(NetworkModel):
    tables: Tables

    @property
    def parents(self) -> Parents:
        """``parents[j]`` lists the positions of attribute j's parents. The class counts as the last attribute."""
        return self.tables.parents()

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        rows, scores = np.empty((len(X), X.shape[1] + 1), np.int32), []
        rows[:, :-1] = X
        for code in range(self.tables.cards[-1]):
            rows[:, -1] = code
            scores.append(self.tables.log_probabilities(rows).sum(axis=1))
        return np.column_stack(scores)

    def networks(self) -> dict[str, Parents]:
        return {"One network for all classes": self.parents}

    def details(self) -> dict[str, Any]:
        return {"parents": self.parents}


class ChiSqDN(NetworkLearner):
    """One dependency network over the attributes and the class.

    It reconstructs a baseline that Gámez et al. (2008) name, and was not checked against its own paper. Each variable
    gains the parent of lowest χ² p-value given its parents so far, while that is below ``alpha``. A class's score is
    the product of all the Laplace-smoothed conditionals.

    >>> from runner import ChiSqDN
    >>> ChiSqDN().fit([["a"], ["b"]] * 10, ["yes", "no"] * 10).parents_
    [[1], [0]]
    """

    kind = "chisqdn"
    method = "ChiSqDN (our reconstruction)"
    caveat = "ChiSqDN is a reconstruction: its paper was not available, so it may differ from the original."

    alpha: float = option(0.05, "", "The level of the tests.", gt=0, lt=1)

    def learn(self, table: Table, seed: int) -> ChiSqDNModel:
        from runner.networks.iamb import learn_blankets
        from runner.networks.independence import make_criterion

        rows = rows_with_class(table)
        graph = learn_blankets(rows.sample(), make_criterion("chi2", alpha=self.alpha), shrink=False).graph
        return ChiSqDNModel(rows.tables(graph))
