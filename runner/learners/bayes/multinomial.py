"""Naive Bayes for word counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.cells import Cells, cells_of, column_at
from runner.kernels import kernel
from runner.learners.base import Learner, Model, Output
from runner.learners.rules.zero_r import class_prior
from runner.resampling.row_seed import number_text
from runner.words import quoted_listing


@dataclass
class MultinomialModel(Model):
    prior: np.ndarray
    log_shares: np.ndarray
    """Words × classes: the log of each word's probability in each class."""
    by_class = ("prior",)

    def apply(self, X: Any) -> Output:
        _check_counts(X, self.header.names)
        scores = X @ self.log_shares
        odds = self.prior * np.exp(scores - scores.max(axis=1, keepdims=True))
        return Output(odds / odds.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        classes, words = self.header.classes, zip(self.header.names, np.exp(self.log_shares).tolist(), strict=True)
        decimals = 2 + int(np.log10(max(len(self.log_shares) / 5, 1)))  # Weka's two would show a vocabulary as zeros
        priors, shares = "The independent probability of a class", "The probability of a word given the class"
        lines = [priors, "-" * len(priors)]
        lines += [f"{label}\t{number_text(share, 2)}" for label, share in zip(classes, self.prior, strict=True)]
        lines += ["", shares, "-" * len(shares), "\t".join(["", *classes])]
        lines += ["\t".join([word, *(number_text(share, decimals) for share in row)]) for word, row in words]
        return "\n".join(lines)


class NaiveBayesMultinomial(Learner):
    """Each class draws its documents' words from one distribution. Every count starts at 1.

    The attributes are counts or frequencies of words: numeric, not negative and never missing.

    >>> from runner import NaiveBayesMultinomial
    >>> NaiveBayesMultinomial().fit([[3, 0], [0, 3]], ["a", "b"]).predict_proba([[1, 0]]).round(2).tolist()
    [[0.8, 0.2]]
    """

    kind = "naive_bayes_multinomial"
    method = "multinomial naive Bayes (McCallum and Nigam, 1998)"
    papers = (
        "McCallum, A. and Nigam, K. (1998). A comparison of event models for naive Bayes text classification. AAAI "
        "Workshop on Learning for Text Categorization.",
    )
    weka = "weka.classifiers.bayes.NaiveBayesMultinomial"
    handles = frozenset({"weights", "sparse"})
    is_weak = needs_counts = True

    def check(self, table: Table) -> None:
        super().check(table)
        if table.cards.any():
            nominal = quoted_listing([table.header.names[j] for j in np.flatnonzero(table.cards)])
            raise InputError(f"NaiveBayesMultinomial needs counts, but these attributes are nominal: {nominal}")
        _check_counts(table.X, table.header.names)

    def learn(self, table: Table, seed: int) -> MultinomialModel:
        self.check(table)
        counts = np.ones((table.X.shape[1], table.n_classes))
        _add_rows(cells_of(table.X), table.y, table.weights, counts)
        log_shares = np.log(counts / counts.sum(axis=0))
        return MultinomialModel(class_prior(table.y, table.n_classes, table.weights), log_shares)


def _check_counts(X: Any, names: tuple[str, ...]) -> None:
    cells = X.ravel() if isinstance(X, np.ndarray) else X.data
    if len(cells) and not (cells.min() >= 0 and cells.max() < np.inf):
        at = int(np.argmin((cells >= 0) & (cells < np.inf)))
        name = names[at % len(names) if isinstance(X, np.ndarray) else X.indices[at]]
        fault = "a missing value" if np.isnan(cells[at]) else f"the value {cells[at]:g}"
        raise InputError(f'NaiveBayesMultinomial needs counts, of 0 or more, but "{name}" has {fault}')


@kernel(_nrt=False)
def _add_rows(cells: Cells, y: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(y)):
        for at in range(cells.starts[row], cells.starts[row + 1]):
            counts[column_at(cells, row, at), y[row]] += weights[row] * cells.values[at]
