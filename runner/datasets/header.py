"""What the columns of a table are, without its rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from runner.study import Task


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
class Header:
    """The columns in the file's order. Each is the class, a text column (a string attribute) or a predictor."""

    columns: tuple[Attribute, ...]
    class_index: int
    sparse: bool = False
    """Whether Weka would hold these rows in its sparse form, however we hold them."""
    positive: int | None = None
    """The class that metrics of one class look at."""

    @classmethod
    def of(cls, predictors: Iterable[Attribute], target: Attribute) -> Self:
        """A header with the class last."""
        columns = (*predictors, target)
        return cls(columns, len(columns) - 1)

    @property
    def target(self) -> Attribute:
        """The class attribute."""
        return self.columns[self.class_index]

    @property
    def classes(self) -> tuple[str, ...]:
        """The declared classes; none for a numeric class."""
        return self.target.values

    @property
    def task(self) -> Task:
        return "classification" if self.target.type == "nominal" else "regression"

    @cached_property
    def predictor_positions(self) -> list[int]:
        """Where each column of a table's ``X`` stands among `columns`."""
        return [j for j, column in enumerate(self.columns) if j != self.class_index and column.type != "string"]

    @cached_property
    def text_positions(self) -> list[int]:
        """Where each of a table's ``texts`` stands among `columns`."""
        return [j for j, column in enumerate(self.columns) if j != self.class_index and column.type == "string"]

    @cached_property
    def predictors(self) -> tuple[Attribute, ...]:
        """The columns of a table's ``X``."""
        return tuple(self.columns[j] for j in self.predictor_positions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The predictors' names."""
        return tuple(column.name for column in self.predictors)

    @cached_property
    def values(self) -> tuple[tuple[str, ...], ...]:
        """Each predictor's declared values; none for a numeric one."""
        return tuple(column.values for column in self.predictors)

    @cached_property
    def cards(self) -> np.ndarray:
        """int64: each predictor's number of declared values, 0 for a numeric one."""
        return np.array([len(values) for values in self.values], dtype=np.int64)

    def with_predictors(self, predictors: Iterable[Attribute]) -> Self:
        """The same header with other predictors. If there are as many as before, all columns keep their places."""
        new = list(predictors)
        if len(new) != len(self.predictors):
            columns = (*new, *(self.columns[j] for j in self.text_positions), self.target)
            return replace(self, columns=columns, class_index=len(columns) - 1)
        replaced = dict(zip(self.predictor_positions, new, strict=True))
        return replace(self, columns=tuple(replaced.get(j, column) for j, column in enumerate(self.columns)))


def predictor(name: str, values: Iterable[str] = ()) -> Attribute:
    """A nominal attribute with these values, or a numeric one if there are none."""
    declared = tuple(values)
    return Attribute(name, "nominal" if declared else "numeric", declared)
