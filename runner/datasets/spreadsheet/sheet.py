"""A table from a CSV file or a workbook, before its columns have types."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runner.datasets.text import quoted


class Cells(NamedTuple):
    """A column of text, as its distinct texts in order of appearance and each row's position among those."""

    codes: np.ndarray
    texts: list[str]

    @classmethod
    def of(cls, column: Any) -> "Cells":
        codes, texts = pd.factorize(column)
        return cls(codes, texts.tolist())

    def by_row(self) -> np.ndarray:
        return np.array(self.texts, object)[self.codes]


@dataclass(kw_only=True)
class Sheet:
    columns: dict[str, Any]
    """`Cells` by name, or float64 where pandas has read plain numbers. An unnamed first column has the name ""."""
    lines: np.ndarray
    sources: list[tuple[int, str]]
    """Each file's first row, and its name."""
    separator: str = ""
    decimal: str | None = None
    """The decimal mark, where it is already settled."""
    missing_words: set[str] = field(default_factory=set)
    """The words that were read as missing values."""
    remarks: list[str] = field(default_factory=list)
    """The titles, comments and footnotes around the table."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def where(self, row: int) -> str:
        """The file and line of a row, to start a message with."""
        source = next(source for start, source in reversed(self.sources) if start <= row)
        return f"{source}, line {self.lines[row]}"

    def first_cell(self, name: str, cells: Cells, wanted: np.ndarray) -> str:
        """The start of a message about the first cell whose text is marked in ``wanted``."""
        row = int(wanted[cells.codes].argmax())
        return f"{self.where(row)}: {quoted(cells.texts[cells.codes[row]])} in {quoted(name)}"
