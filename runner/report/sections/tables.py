"""Parts that the sections' tables share."""

from collections.abc import Sequence
from typing import NamedTuple

from runner.analysis.grids import by_entry
from runner.analysis.pairs import Pair
from runner.report.context import ReportContext
from runner.report.document import ABSENT, Cell, Table, Value, as_cell
from runner.report.names import entry_label, in_grid, variant_label

FIRST_OF_GRID = "Where a learner was run with several settings, only the first is compared here."
RECORD = "Won/tied/lost"
RECORD_MEANING = f"{RECORD} counts the datasets on which the row's learner is better, equal and worse."


class Column(NamedTuple):
    heading: str
    cells: Sequence[Value]
    group: str = ""


def table_of(name: str, caption: str, columns: list[Column], note: str = "") -> Table:
    """Make a table from its columns, without those that are empty."""
    kept = [column for column in columns if any(as_cell(cell).text not in ("", ABSENT) for cell in column.cells)]
    rows = list(zip(*(column.cells for column in kept), strict=True))
    return Table(name, caption, [each.heading for each in kept], rows, groups=[each.group for each in kept], note=note)


def record_cell(pair: Pair | None) -> Cell | None:
    """Count the datasets on which a pair's first learner is better, equal and worse. None for a test on one dataset."""
    if pair is None or pair.test not in ("wilcoxon", "nemenyi") or not pair.n:
        return None
    won, tied, lost = pair.record
    return Cell(f"{won}/{tied}/{lost}", float(won - lost))


def adjusted_p(report: ReportContext, pair: Pair | None) -> Cell | None:
    return report.p_cell(pair.p_adjusted) if pair else None


def learner_columns(report: ReportContext, learners: list[str]) -> tuple[list[str], list[str]]:
    """Give learners their column headings and groups: a grid's variants stand under their entry's name."""
    entries = by_entry([report.learners[name] for name in learners])
    columns, groups = [], []
    for learner in (report.learners[name] for name in learners):
        siblings = entries[learner.entry]
        grouped = in_grid(learner) and len({*map(variant_label, siblings)}) == len(siblings) > 1
        grouped &= len({*map(entry_label, siblings)}) == 1
        columns.append(variant_label(learner) if grouped else report.labels[learner.name])
        groups.append(entry_label(learner) if grouped else "")
    return columns, groups
