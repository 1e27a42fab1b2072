"""From the ``costs`` of an experiment file to each dataset's cost matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from runner.errors import suggest

if TYPE_CHECKING:
    from runner.settings import Cost
    from runner.study import DatasetInfo

CostMatrix = tuple[tuple[float, ...], ...]
"""A row per actual class, and a column per predicted class."""


def cost_matrix(costs: "Sequence[Cost]", dataset: str, classes: Sequence[str]) -> CostMatrix | None:
    """Build a dataset's matrix; None if no entry applies to it.

    An error that is not listed costs 1, and a right prediction 0. An entry that names the dataset overrides one that
    names none.
    """
    given = {
        (entry.actual, entry.predicted): entry.cost
        for scope in (None, dataset)
        for entry in costs
        if entry.dataset == scope and entry.actual in classes and entry.predicted in classes
    }
    if not given:
        return None
    return tuple(tuple(given.get((row, column), float(row != column)) for column in classes) for row in classes)


def cost_problem(costs: "Sequence[Cost]", datasets: "Sequence[DatasetInfo]") -> str:
    """Say what is wrong with the first entry that is repeated or applies to no dataset; "" if there is none."""
    seen = set()
    for entry in costs:
        pair = f'actual "{entry.actual}" and predicted "{entry.predicted}"'
        if (key := (entry.dataset, entry.actual, entry.predicted)) in seen:
            return f"has two entries for {pair}"
        seen.add(key)
        meant = [info for info in datasets if entry.dataset in (None, info.name)]
        if not meant:
            return f'names "{entry.dataset}", which is no dataset; {suggest(entry.dataset, (d.name for d in datasets))}'
        classes = dict.fromkeys(name for info in meant for name in info.classes)
        for name in (entry.actual, entry.predicted):
            if name not in classes:
                return (
                    f'names "{name}", which is no class of {entry.dataset or "any dataset"}; {suggest(name, classes)}'
                )
        if not any(cost_matrix([entry], info.name, info.classes) for info in meant):
            return f"has an entry for {pair}, but no dataset has both classes"
    return ""
