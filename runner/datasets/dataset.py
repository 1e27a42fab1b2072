"""A data file's content, as read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.header import Attribute
from runner.datasets.table import Split

STRING_MARK = "string_attributes"
"""The key in a frame's ``attrs`` that lists its columns of free text, which are not nominal attributes."""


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
    shipped: bool = False
    """Whether it is one of the ``builtin:`` datasets."""

    @property
    def y(self) -> pd.Series:
        """The class column."""
        return self.column(self.class_name or self.attributes[-1].name)

    @property
    def X(self) -> pd.DataFrame:
        """Every column but the class."""
        X = self.frame.drop(columns=self.y.name)
        if strings := [one.name for one in self.attributes if one.type == "string"]:
            X.attrs[STRING_MARK] = strings
        return X

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def drop(self, names: list[str]) -> None:
        """Remove columns, with their declarations."""
        gone = set(names)
        self.keep_columns([name for name in self.names if name not in gone])
        self.labels = self.labels and [name for name in self.labels if name not in gone]
        self.class_name = None if self.class_name in gone else self.class_name

    # A SparseDataset does all that follows without making its frame.

    @property
    def n_rows(self) -> int:
        return len(self.frame)

    @property
    def n_cells(self) -> int:
        """How many cells are stored."""
        return self.frame.size

    def column(self, name: str) -> pd.Series:
        return self.frame[name]

    def keep_columns(self, names: Sequence[str]) -> None:
        """Keep only these columns, in this order."""
        declared = {attribute.name: attribute for attribute in self.attributes}
        self.attributes, self.frame = [declared[name] for name in names], self.frame[list(names)]

    def keep_rows(self, rows: np.ndarray) -> None:
        self.frame = self.frame.iloc[rows].reset_index(drop=True)
        self.weights = None if self.weights is None else self.weights[rows]

    def set_columns(self, columns: Iterable[tuple[Attribute, Any]]) -> None:
        """Replace columns and their declarations by name. New ones come last."""
        if changed := list(columns):
            declared = {one.name: one for one in self.attributes} | {one.name: one for one, _ in changed}
            values = dict(self.frame.items()) | {one.name: column for one, column in changed}
            self.attributes, self.frame = list(declared.values()), pd.DataFrame(values, copy=False)

    def append_rows(self, others: Sequence["Dataset"]) -> None:
        """Add the cells of datasets that have the same attributes. Weights are left to the caller."""
        self.frame = pd.concat([part.frame for part in (self, *others)], ignore_index=True)

    def row_hashes(self, names: Sequence[str]) -> np.ndarray:
        """A 64-bit number per row, which is the same for rows that are equal in these columns."""
        hashes = np.zeros(self.n_rows, np.uint64)
        for column in map(self.column, names):
            codes = pd.factorize(column.map(repr) if column.dtype == object else column)[0]
            hashes = pd.util.hash_array(hashes + (codes + 2).astype(np.uint64))
        return hashes


def numbers_of(column: pd.Series) -> np.ndarray:
    """A column as float64: a nominal value's declared position, a date's milliseconds since 1970, NaN if missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), np.nan, column.cat.codes.to_numpy(np.float64))
    if column.dtype.kind == "M":
        return (column.to_numpy() - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
    return column.to_numpy(np.float64)


def column_of(attribute: Attribute, numbers: np.ndarray) -> Any:
    """The reverse of `numbers_of`."""
    if attribute.type == "nominal":
        codes = np.where(numbers < len(attribute.values), numbers, -1).astype(np.int64)
        return pd.Categorical.from_codes(codes, list(attribute.values), validate=False)
    return numbers.astype("datetime64[ms]") if attribute.type == "date" else numbers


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
