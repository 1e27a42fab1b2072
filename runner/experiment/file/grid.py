"""Grids: every list in a learner's table is an axis."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from runner.experiment.file.reader import Location


@dataclass(frozen=True)
class Axis:
    location: Location
    values: list[Any]


def _axes(table: dict[str, Any], location: Location) -> Iterator[Axis]:
    for key, value in table.items():
        if key == "steps" and not location:
            for position, step in enumerate(value):
                yield from _axes(step, (key, position))
        elif isinstance(value, dict):
            yield from _axes(value, (*location, key))
        elif isinstance(value, list):
            yield Axis((*location, key), value)


class Grid:
    """The variants of one table, with the last axis varying fastest.

    >>> [point for point, _ in Grid({"k": [1, 3], "params": {"sizes": [[9, 5]]}})]
    [{'k': 1}, {'k': 3}]
    """

    def __init__(self, table: dict[str, Any]) -> None:
        self.table = table
        self.axes = list(_axes(table, ()))
        self.size = prod(len(axis.values) for axis in self.axes)

    def _names(self) -> dict[Location, str]:
        """Each varying axis by its key, or by its whole path where two have one key."""
        varying = [axis.location for axis in self.axes if len(axis.values) > 1]
        keys = [location[-1] for location in varying]
        return {
            location: str(location[-1])
            if keys.count(location[-1]) == 1
            else ".".join(str(part + 1 if isinstance(part, int) else part) for part in location if part != "params")
            for location in varying
        }

    def __iter__(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each variant's place in the grid, and its table."""
        names = self._names()
        for values in product(*(axis.values for axis in self.axes)):
            table, point = deepcopy(self.table), {}
            for axis, value in zip(self.axes, values, strict=True):
                holder: Any = table
                for part in axis.location[:-1]:
                    holder = holder[part]
                holder[axis.location[-1]] = value
                if axis.location in names:
                    point[names[axis.location]] = value
            yield point, table
