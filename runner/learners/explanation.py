"""Why a model predicts what it does, for models whose class scores are sums of a term per attribute."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from runner.datasets.header import Header

if TYPE_CHECKING:
    import pandas as pd

PRIOR = "(class prior)"


class ScoreTerms(NamedTuple):
    """The log posterior of some rows, up to a constant per row, in parts."""

    header: Header
    X: np.ndarray
    """The rows, under ``header``."""
    terms: np.ndarray
    """Rows × classes × attributes."""
    biases: np.ndarray


def explain_odds(parts: ScoreTerms, most: int | None = None, labels: np.ndarray | None = None) -> "pd.DataFrame":
    """A line for each row and attribute, with its term in the log odds of the predicted class against the runner-up.

    The class prior has a line too, so a row's terms add up to those log odds. Each row keeps its ``most`` largest.
    """
    import pandas as pd

    header, n_rows = parts.header, len(parts.X)
    labels = np.array(header.classes, dtype=object) if labels is None else labels
    scores = parts.terms.sum(axis=2) + parts.biases
    best = scores.max(axis=1, keepdims=True)
    ranked = np.argsort(-np.where(scores > best - 1e-11, best, scores), axis=1, kind="stable")  # ties as in `apply`
    first, second, rows = ranked[:, 0], ranked[:, min(1, len(labels) - 1)], np.arange(n_rows)
    odds = parts.terms[rows, first] - parts.terms[rows, second]
    odds = np.column_stack([odds, parts.biases[first] - parts.biases[second]])

    values = np.full(odds.shape, None, object)
    for j, (column, declared) in enumerate(zip(parts.X.T, header.values, strict=True)):
        known = ~np.isnan(column)
        values[known, j] = np.array(declared, object)[column[known].astype(np.int64)] if declared else column[known]
        if header.predictors[j].type == "date":
            values[known, j] = pd.to_datetime(column[known], unit="ms").astype(str)

    largest = np.argsort(-np.abs(odds), axis=1, kind="stable")[:, :most]
    rows, columns = rows.repeat(largest.shape[1]), largest.ravel()
    return pd.DataFrame(
        {
            "row": rows + 1,
            "predicted": labels[first[rows]],
            "runner_up": labels[second[rows]],
            "attribute": np.array([*header.names, PRIOR], object)[columns],
            "value": pd.Series(values[rows, columns], dtype=object),
            "log_odds": odds[rows, columns],
        }
    )
