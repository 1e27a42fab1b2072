"""A fitted hybrid MultiDN: how it scores rows, explains them and describes itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runner.datasets.table import Table
from runner.learners.bayes.hybrid.contexts import Contexts
from runner.learners.bayes.hybrid.regressions import Regressions
from runner.learners.bayes.hybrid.rows import Rows, Scale
from runner.learners.bayes.hybrid.tables import BlanketTables
from runner.learners.bayes.multinet import NetworkModel, Parents
from runner.learners.explanation import ScoreTerms

Part = BlanketTables | Regressions | Contexts
_MOST_EVIDENCE = 8.0
_ROWS_AT_ONCE = 1024
_CELLS_AT_ONCE = 1 << 20
_MOST_LISTED = 15


def evidence_in_blocks(parts: list[Part], rows: Rows, n_classes: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows at a time, classes × rows × kinds × attributes: log-probabilities less the best class's, from -8 up."""
    step = int(np.clip(_CELLS_AT_ONCE // max(1, n_classes * rows.X.shape[1]), 1, _ROWS_AT_ONCE))
    for start in range(0, len(rows.X) if parts else 0, step):
        block = slice(start, start + step)
        logs = np.concatenate([part.log_probabilities(rows.take(block)) for part in parts], dtype=np.float32)
        logs -= logs.max(axis=1, keepdims=True)
        yield block, np.maximum(logs, -_MOST_EVIDENCE, out=logs).transpose(1, 2, 0, 3)


@dataclass
class HybridMultiDNModel(NetworkModel):
    scale: Scale
    parts: list[Part]
    weights: np.ndarray
    """Kinds of local model × attributes, shared by the classes."""
    biases: np.ndarray
    """Each class's log prior, with a learned correction."""
    influence: np.ndarray
    """Shaped as ``weights``: how far each local model moves the log odds of a training row's two best classes."""
    by_class = ("biases",)
    links = "strongest links"

    @property
    def local_models(self) -> list[str]:
        """The kinds of local model, in the order of `weights`."""
        return [name for part in self.parts for name in part.names]

    @property
    def feature_importances(self) -> np.ndarray:
        """Each attribute's share of the influence."""
        return self.influence.sum(axis=0) / (self.influence.sum() or 1)

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        scores = np.tile(self.biases, (len(X), 1))
        for block, terms in self._terms(X):
            scores[block] += terms.sum(axis=2)
        return scores

    def score_terms(self, rows: Table) -> ScoreTerms:
        X = self.in_view(rows)
        terms = np.zeros((len(X), len(self.biases), X.shape[1]))
        for block, own in self._terms(X):
            terms[block] = own
        return ScoreTerms(self.header, X, terms, self.biases)

    def networks(self) -> dict[str, Parents]:
        networks = {}
        for code, name in enumerate(self.header.classes):
            linked: list[set[int]] = [set() for _ in self.header.names]
            for part in self.parts:
                for attribute, other in part.links(code):
                    linked[attribute].add(other)
                    linked[other].add(attribute)
            networks[f"Class {name}"] = [sorted(others - {j}) for j, others in enumerate(linked)]
        return networks

    def describe(self) -> str:
        shares = self.feature_importances
        ranked = np.argsort(-shares, kind="stable")
        lines = ["The attributes that matter most, with their shares of the influence on the training rows:"]
        lines += [f"  {shares[j]:6.1%}  {self.header.names[j]}" for j in ranked[:_MOST_LISTED]]
        if len(others := ranked[_MOST_LISTED:]):
            lines.append(f"  {shares[others].sum():6.1%}  the other {len(others)} together")
        lines.append("\nThe kinds of local model, with their shares:")
        by_kind = self.influence.sum(axis=1) / (self.influence.sum() or 1)
        lines += [f"  {share:6.1%}  {name}" for name, share in zip(self.local_models, by_kind, strict=True)]
        return "\n".join([*lines, "", super().describe()])

    def _terms(self, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Some rows at a time, rows × classes × attributes. A gap says nothing where training had none."""
        speaks = ~np.isnan(X) | self.scale.has_gaps
        for block, evidence in evidence_in_blocks(self.parts, Rows.new(self.scale.apply(X)), len(self.biases)):
            yield block, np.einsum("crkj,kj->rcj", evidence, self.weights) * speaks[block, None]
