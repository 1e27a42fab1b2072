"""A data file's content, as read."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Attribute:
    """A column as the file declares it."""

    name: str
    type: Literal["numeric", "nominal", "string", "date", "relational"]
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Split:
    """Row numbers, from 0, in the order in which a learner receives them. Repeat and fold count from 1."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray


@dataclass
class Dataset:
    """Rows and their declarations.

    In ``frame`` numeric columns are float64, nominal ones are categorical with the declared values in declared order,
    dates are datetime64, and strings and relational cells are objects.
    """

    relation: str
    attributes: list[Attribute]
    frame: pd.DataFrame
    weights: np.ndarray | None = None
    class_name: str | None = None
    """The class attribute; None means the last."""
    name: str = ""
    labels: list[str] | None = None
    """Multi-label targets, from a Mulan XML file beside the data or else from MEKA's ``-C``."""
    given: list[Split] | None = None
    """The splits that ``train`` and ``test`` files define."""
    notes: list[str] = field(default_factory=list)
    """Sentences on how the file was understood."""
    warnings: list[str] = field(default_factory=list)
    """Sentences on what may make results wrong."""

    @property
    def y(self) -> pd.Series:
        """The class column."""
        return self.frame[self.class_name or self.attributes[-1].name]

    @property
    def X(self) -> pd.DataFrame:
        """Every column but the class."""
        return self.frame.drop(columns=self.y.name)
