"""What the classifiers built on networks share: binned rows in, a log score per class out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from runner.datasets.table import Table
from runner.filters.views import View
from runner.learners.base import VALUES_ONLY, Graph, Learner, Model, Output
from runner.networks.tables import Tables, count_tables

if TYPE_CHECKING:
    from runner.networks.counting import Sample

GAMEZ_2008 = (
    "Gámez, J. A., Mateo, J. L., Nielsen, T. D. and Puerta, J. M. (2008). Robust classification using mixtures of "
    "dependency networks. European Workshop on Probabilistic Graphical Models."
)
_CELLS_AT_ONCE = 1 << 18

Parents = list[list[int]]
"""For each attribute, the positions of its parents."""


class ClassRows(NamedTuple):
    """The training rows of one class."""

    X: np.ndarray
    cards: np.ndarray
    weights: np.ndarray

    def sample(self) -> "Sample":
        from runner.networks.counting import make_sample

        return make_sample(self.X, self.cards, self.weights)

    def tables(self, graph: np.ndarray | None = None) -> Tables:
        return count_tables(self.X, self.cards, self.weights, graph)


def rows_by_class(table: Table) -> list[ClassRows]:
    """The rows of every declared class, also of one that has none."""
    members = (np.flatnonzero((table.y == code) & (table.weights > 0)) for code in range(table.n_classes))
    return [ClassRows(table.X[rows], table.cards, table.weights[rows]) for rows in members]


def rows_with_class(table: Table) -> ClassRows:
    """All rows, with the class as the last attribute."""
    return ClassRows(np.column_stack([table.X, table.y]), np.append(table.cards, table.n_classes), table.weights)


class NetworkLearner(Learner):
    """Numeric attributes get MDL bins, and missing values the mode."""

    depends_on = VALUES_ONLY

    def view(self) -> View:
        return "binned"


class NetworkModel(Model):
    """A subclass gives the log scores and the networks."""

    links = "parents"
    """What the attributes that one depends on are called."""

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        """Rows × classes: the log posterior, up to a constant per row."""
        raise NotImplementedError

    def networks(self) -> dict[str, Parents]:
        """Each network by its title. A position after the last attribute is the class."""
        raise NotImplementedError

    def apply(self, X: np.ndarray) -> Output:
        step = max(1, _CELLS_AT_ONCE // max(1, X.shape[1]))
        scores = np.concatenate([self.log_scores(X[start : start + step]) for start in range(0, len(X) or 1, step)])
        # Classes that differ by rounding error alone are tied, and a tie goes to the first.
        best = scores.max(axis=1, keepdims=True)
        odds = np.exp(np.where(scores > best - 1e-11, best, scores) - best)
        return Output(odds / odds.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        names, parts = self._node_names(), []
        for title, network in self.networks().items():
            lines = [f"  {names[j]}: {', '.join(names[k] for k in own)}" for j, own in enumerate(network) if own]
            if alone := [names[j] for j, own in enumerate(network) if not own]:
                lines.append(f"  With none: {', '.join(alone)}")
            parts.append("\n".join([f"{title}. Each attribute and its {self.links}:", *lines]))
        return "\n\n".join(parts)

    def graphs(self) -> list[Graph]:
        names = self._node_names()
        return [
            Graph(title, list(names[: len(network)]), [(k, j, "") for j, own in enumerate(network) for k in own])
            for title, network in self.networks().items()
        ]

    def _node_names(self) -> Sequence[str]:
        return (*self.header.names, self.header.target.name)


@dataclass
class MultinetModel(NetworkModel):
    """A network per class: P(c | x) ∝ P(c) · Π P(x_i | the parents of i in class c)."""

    tables: list[Tables]
    prior: np.ndarray
    smoothing: float
    """Added to every count."""
    by_class: ClassVar[tuple[str, ...]] = ("prior", "parents")

    @property
    def parents(self) -> Any:
        """``parents[c][j]`` lists the positions of attribute j's parents in class c."""
        return [tables.parents() for tables in self.tables]

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        likelihoods = [tables.log_probabilities(X, self.smoothing).sum(axis=1) for tables in self.tables]
        return np.log(self.prior) + np.column_stack(likelihoods)

    def networks(self) -> dict[str, Parents]:
        return {
            f"Class {name}": tables.parents() for name, tables in zip(self.header.classes, self.tables, strict=True)
        }

    def details(self) -> dict[str, Any]:
        return {"parents": self.parents}
