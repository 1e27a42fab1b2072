"""The contract of every filter: it is fitted to training rows, and gives a mapping for the rows to predict."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from pydantic import field_validator

from runner.datasets.header import Header
from runner.datasets.table import Table
from runner.errors import InputError
from runner.schemes.declaration import Scheme, option

_END = r"\s*(?:0*[1-9]\d*|first|last)\s*"
_RANGES = re.compile(rf"({_END}(-{_END})?(,{_END}(-{_END})?)*)?", re.IGNORECASE)


@dataclass
class Mapping:
    """What a filter has learned. It is saved as a model is. This base class lets rows through unchanged."""

    summary: str

    def apply(self, rows: Table) -> Table:
        return rows

    def describe(self) -> str:
        return self.summary


class Fitted(NamedTuple):
    mappings: list[Mapping]
    """What rows to predict must pass through, in order."""
    rows: Table
    """The filtered training rows."""


class Filter(Scheme):
    """A change to the attributes or to the rows. A filter of attributes implements `learn`; others override `fit`."""

    family = "filter"
    needs_nominal_class: ClassVar[bool] = False

    def learn(self, table: Table) -> Mapping:
        raise NotImplementedError

    def fit(self, table: Table, seed: int) -> Fitted:
        """Learn from training rows. ``seed`` is for outside code."""
        mapping = self.learn(table)
        return Fitted([mapping], mapping.apply(table))

    def preview(self, table: Table) -> Table:
        """Rows of the form that the filter gives, made from a few. It refuses data that the filter cannot take."""
        return self.fit(table, 0).rows


class RangeFilter(Filter):
    """A filter of some of the attributes."""

    attributes: str = option("first-last", "-R", 'Their numbers, from 1 and counting the class: "1,3-5,last".')
    invert: bool = option(False, "-V", "Take the other attributes instead.")

    @field_validator("attributes", mode="before")
    @classmethod
    def _is_range(cls, text: Any) -> Any:
        if not isinstance(text, str) or not _RANGES.fullmatch(text):
            raise ValueError('should be attribute numbers in quotes, counted from 1, as in "1,3-5,last"')
        return text

    def listed(self, header: Header) -> list[int]:
        """The positions in ``header.columns`` that ``attributes`` lists, in its order."""
        n_columns = len(header.columns)
        positions: list[int] = []
        for part in filter(None, self.attributes.lower().split(",")):
            ends = [int(end) for end in part.replace("first", "1").replace("last", str(n_columns)).split("-")]
            if min(ends) > n_columns:
                raise InputError(f"{self.title()} is given attribute {min(ends)}, and the data has only {n_columns}")
            positions += range(min(ends) - 1, min(max(ends), n_columns))
        return list(dict.fromkeys(positions))

    def chosen(self, header: Header) -> set[int]:
        """The positions in ``header.columns`` to work on."""
        listed = set(self.listed(header))
        return set(range(len(header.columns))) - listed if self.invert else listed

    def numeric_columns(self, header: Header) -> list[int]:
        """The chosen numeric columns of a table's ``X``."""
        chosen, positions = self.chosen(header), header.predictor_positions
        return [j for j, column in enumerate(header.predictors) if positions[j] in chosen and not column.values]


class AllFilter(Filter):
    """Changes nothing. In a grid of filters it is the one to compare with."""

    kind = "all_filter"
    method = "no filter"
    weka = "weka.filters.AllFilter"

    def fit(self, table: Table, seed: int) -> Fitted:
        return Fitted([], table)


class MultiFilter(Filter):
    """Several filters, one after the other."""

    kind = "multi_filter"
    method = "several filters in turn"
    weka = 'weka.filters.MultiFilter -F "weka.filters.AllFilter " -S 1'
    seed_setting = "random_state"

    filters: list[Filter] = option([AllFilter()], "-F", "The filters, in order.", min_length=1)
    random_state: int = option(1, "-S", "The seed of the filters that draw rows.")

    def title(self) -> str:
        return ", ".join(one.title() for one in self.filters)

    def fit(self, table: Table, seed: int) -> Fitted:
        mappings = []
        for one in self.filters:
            seeded = one.with_settings(**{one.seed_setting: self.random_state}) if one.seed_setting else one
            fitted = seeded.fit(table, seed)
            mappings += fitted.mappings
            table = fitted.rows
        return Fitted(mappings, table)

    def preview(self, table: Table) -> Table:
        for one in self.filters:
            table = one.preview(table)
        return table
