"""A dataset as the arrays that classifiers learn from."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from runner.datasets.dataset import Split

View = Literal["raw", "binned", "binned_missing", "numeric", "scaled"]
"""What a learner needs, always learned from training rows:

- ``raw``: float64 as in `Problem.X`.
- ``binned``: int32 codes. MDL bins for numeric attributes, then the mode for missing values.
- ``binned_missing``: the same bins, with -1 for a missing value.
- ``numeric``: float64. The mean or mode for missing values; then one 0/1 column for a two-valued attribute, and one
  column per declared value for any other nominal one.
- ``scaled``: ``numeric``, with the training range of each column mapped to [0, 1].
"""


@dataclass(frozen=True)
class Problem:
    """A classification problem. Rows are those of the file, in its order."""

    X: np.ndarray
    """float64, rows × attributes, C order. A nominal value is its declared position; NaN is missing."""
    cards: np.ndarray
    """int64: each attribute's number of declared values, 0 for a numeric one."""
    y: np.ndarray
    """int32 class codes, -1 for a row without a class."""
    weights: np.ndarray
    """float64; all ones unless the file gives weights."""
    names: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    """Each attribute's declared values; empty for a numeric one."""
    classes: tuple[str, ...]
    class_name: str
    groups: np.ndarray | None = None
    """int32 group codes, for folds that never split a group."""
    given: list[Split] | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
