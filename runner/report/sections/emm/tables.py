"""Tables that leave out the tests which were not run."""

from dataclasses import replace

from runner.report.document import ABSENT, Table


def without_empty_columns(table: Table) -> Table:
    """Less the columns in which every figure is absent.

    >>> without_empty_columns(Table("t", "", ["Size", "p"], [[20, None], [30, None]])).columns
    ['Size']
    """
    body = table.body()
    kept = [i for i in range(len(table.columns)) if any(row[i].text != ABSENT for row in body)]
    groups = [table.groups[i] for i in kept] if table.groups else []
    return replace(
        table,
        columns=[table.columns[i] for i in kept],
        rows=[[row[i] for i in kept] for row in table.rows],
        groups=groups if any(groups) else (),
    )
