"""What the verbs print."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from runner.report.document import Cell, Table
from runner.words import sentences

if TYPE_CHECKING:
    from runner.api import Result
    from runner.report.write import Written

_FAILURES_SHOWN = 8
_UNWRAPPED = 10_000


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _text(cell: Cell) -> Text:
    return Text(f"{_printable(cell.text)} {cell.mark}".rstrip(), "bold" if cell.bold else "")


def print_table(table: Table) -> None:
    """In a terminal, names wrap to its width. Elsewhere no line is broken, so that a script can search the output."""
    console = Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else _UNWRAPPED)
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    groups = table.groups or [""] * len(table.columns)
    for group, heading, numeric in zip(groups, table.columns, table.numeric(), strict=True):
        lines = "\n".join(map(_printable, filter(None, [group, heading])))
        grid.add_column(Text(lines), justify="right" if numeric else "left", overflow="fold")
    for row in (*table.body(), *table.foot()):
        grid.add_row(*map(_text, row))
    console.print(*filter(None, [table.caption and f"\n{table.caption}\n"]), end="")
    console.print(grid)


def print_rows(columns: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    print_table(Table("", "", columns, rows))


def print_warnings(warnings: Iterable[str], file: TextIO) -> None:
    for text in warnings:
        print(f"Warning: {_printable(text)}", file=file)


def show(written: "Written") -> None:
    """Print the report's opening: its tables, its answers and its warnings; then the report's path."""
    for table in written.headline:
        print_table(table)
    for paragraph in written.answer:
        if paragraph.tone == "plain":
            print(f"\n{_printable(sentences(paragraph.lead, paragraph.text))}", flush=True)
    print_warnings((paragraph.text for paragraph in written.answer if paragraph.tone == "warning"), sys.stderr)
    print(f"\nReport: {written.path}")


def finish(result: "Result") -> int:
    """Show a run's result, and give its exit status."""
    show(result.written)
    failures = Counter(result.failures)
    if not failures:
        return 0
    lines = [f"{failures.total():,} {'task has' if failures.total() == 1 else 'tasks have'} no result:"]
    lines += [f"  {count} × {failure}" for failure, count in list(failures.items())[:_FAILURES_SHOWN]]
    if len(failures) > _FAILURES_SHOWN:
        lines.append("  … and others, which the report lists.")
    study = result.study
    statuses = {fit.status for fit in study.all_fits} | {task.status for each in study.minings for task in each.results}
    if statuses & {"failed", "timeout"}:
        lines.append("Failed ones run again with --retry-failed.")
    print(*lines, sep="\n", file=sys.stderr)
    return 1
