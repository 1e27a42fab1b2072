"""A data file's content, as read."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Attribute:
    """A column as the file declares it."""

    name: str
    type: Literal["numeric", "nominal", "string", "date", "relational"]
    values: tuple[str, ...] = ()
    children: tuple["Attribute", ...] = ()
    """The columns inside a relational attribute."""
    date_pattern: str = field(default="", compare=False)
    """How the file writes a date, in the letters of Java's SimpleDateFormat."""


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
    dates are datetime64[ms], and strings and relational cells (lists of rows) are objects, None where missing.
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

    def drop(self, names: list[str]) -> None:
        """Remove columns, with their declarations."""
        gone = set(names)
        self.attributes = [attribute for attribute in self.attributes if attribute.name not in gone]
        self.frame = self.frame.drop(columns=list(gone))
        self.labels = self.labels and [name for name in self.labels if name not in gone]
        self.class_name = None if self.class_name in gone else self.class_name


def plain_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """A dataset's rows as JSON would hold them: None for a missing value, ISO text for a date."""
    columns = []
    for _, column in frame.items():
        values = column.tolist()
        if column.dtype.kind == "M":
            values = [moment.removesuffix(".000") for moment in np.datetime_as_string(column.to_numpy(), "ms").tolist()]
        columns.append([None if gap else value for value, gap in zip(values, column.isna().tolist(), strict=True)])
    return [list(row) for row in zip(*columns, strict=True)]


def number_label(number: float) -> str:
    """The shortest text that reads back as the number.

    >>> number_label(2.0), number_label(0.1)
    ('2', '0.1')
    """
    return repr(float(number) + 0.0).removesuffix(".0")
