"""Finds the table among a file's rows: its header, and what lies above, below and beside it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from runner.datasets.size_limits import check_cells
from runner.datasets.tabular_csv import Row
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

MISSING_WORDS = frozenset(
    ["", "?", "na", "n/a", "#n/a", "n.a.", "nan", "null", "<na>", "none", "-", "--", "–", "—", "."]
)
"""In lower case, what stands for a missing value among numbers or dates."""
TEXT = np.dtypes.StringDType()
_NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,\s'/:-]*(?:[eE][-+]?\d+)?%?")


@dataclass
class Table:
    """Cells as text, trimmed, a row per observation."""

    names: list[str]
    """An unnamed first column, as pandas and R write for their index, has the name ""."""
    cells: np.ndarray
    lines: np.ndarray
    sources: list[tuple[int, str]]
    """Each file's first row, and its name."""
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def where(self, row: int) -> str:
        """The file and line of a row, to start a message with."""
        source = next(source for start, source in reversed(self.sources) if start <= row)
        return f"{source}, line {self.lines[row]}"

    def keep_rows(self, rows: np.ndarray | slice) -> None:
        self.cells, self.lines = self.cells[rows], self.lines[rows]


def find_table(rows: Iterator[Row], source: str, header: bool | None, limits: Limits) -> Table:
    """``header`` says whether the table's first row holds names; None leaves that to its content."""
    filled = (row for row in rows if "".join(row[1]).strip())
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(filled, 200)]
    if not sample:
        raise InputError(f"{source}: the file is empty")
    top = _first_row(sample)
    notes = [f"Skipped above the table: {', '.join(quoted(_joined(row)) for row in sample[:top])}."] if top else []
    line, first = sample[top]
    below = [cells for _, cells in sample[top + 1 :]]
    if below and all(len(cells) == len(first) + 1 for cells in below) and _are_row_names(below):
        first = ["", *first]  # R's write.table gives its row names no header cell
    width = max(_extent(first), min((len(cells) for cells in below if _extent(cells) > 1), default=0))
    width = min(width, max(map(_extent, [first, *below]))) if len(first) >= width else len(first)
    table = _collect(chain([(line, first)], sample[top + 1 :], filled), width, source, notes, limits)
    if header is False or (header is None and _is_data(table.cells)):
        table.names = [f"column{number}" for number in range(1, width + 1)]
        if header is None:
            table.warnings.append(
                f"Line {line} of {source} looks like data, so the columns are named column1, column2 and so on. "
                "Set `header` to true if it holds names, or to false if it does not."
            )
    else:
        _take_names(table, source)
    return table


def _joined(row: Row) -> str:
    return " ".join(cell.strip() for cell in row[1] if cell.strip())


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((position for position in range(len(cells), 0, -1) if cells[position - 1].strip()), 0)


def _count(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _are_row_names(rows: list[list[str]]) -> bool:
    return [cells[0] for cells in rows] == [str(number) for number in range(1, len(rows) + 1)]


def _first_row(sample: list[Row]) -> int:
    """The position of the header: rows above it fill few cells, are comments, or are set off by an empty line."""
    usual = Counter(_extent(cells) for _, cells in sample[len(sample) // 2 :] if _count(cells) > 1)
    if not usual:
        return 0
    extent = usual.most_common(1)[0][0]
    used = sum(
        any(cells[j : j + 1] not in ([], [""]) for _, cells in sample[len(sample) // 2 :]) for j in range(extent)
    )
    wide = [
        position
        for position, (_, cells) in enumerate(sample)
        if _count(cells) > used / 2 or cells[1:] == [cells[-1]] != [""]
    ]
    if not wide:
        return 0
    top = wide[0]
    for position in wide[1:30]:
        (line, cells), (next_line, next_cells) = sample[top], sample[position]
        names_follow = _heads_numbers(next_cells, [row for _, row in sample[position + 1 :]])
        all_words = _count(next_cells) >= used and not any(map(_NUMERAL.fullmatch, next_cells))
        is_odd = _extent(cells) != extent or (cells[0].startswith("#") and _count(cells) != used)
        is_set_off = next_line > line + 1 or cells[0].startswith("#")
        if (names_follow and (is_odd or is_set_off or _count(cells) < used - 1)) or (
            all_words and is_odd and is_set_off
        ):
            top = position
        elif not (is_odd or is_set_off):
            break
    return top


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether these are distinct words, some above a column of numbers."""
    words = [cell for cell in cells if cell]
    if len(set(words)) < len(words) or any(map(_NUMERAL.fullmatch, words)):
        return False
    return any(
        len(cell) > 0
        and cell.lower() not in MISSING_WORDS
        and _mostly_numerals([row[j] for row in below[:20] if row[j:]])
        for j, cell in enumerate(cells[:100])
    )


def _mostly_numerals(cells: list[str]) -> bool:
    known = [cell for cell in cells if cell.lower() not in MISSING_WORDS]
    return sum(bool(_NUMERAL.fullmatch(cell)) for cell in known) > 0.8 * len(known)


def _collect(rows: Iterator[Row], width: int, source: str, notes: list[str], limits: Limits) -> Table:
    chunks, chunk, lines = [], [], [0]
    footer: list[Row] = []
    for line, cells in rows:
        is_remark = width > 1 and not "".join(cells[1:]).strip() and not _NUMERAL.fullmatch(cells[0].strip())
        if (
            is_remark
            and len(lines) > 1
            and (
                footer
                or line > lines[-1] + 1
                or cells[0].startswith("#")
                or (" " in cells[0].strip() and len(cells) == 1)
            )
        ):
            footer.append((line, cells))
            continue
        if stray := next((row for row in footer if not row[1][0].startswith("#")), None):
            line, cells = stray[0], stray[1][:1]
        footer = []
        if len(cells) < width or _extent(cells) > width:
            found = len(cells) if len(cells) < width else _extent(cells)
            hint = "" if found < width else "; a value that holds the separator needs double quotes"
            raise InputError(
                f"{source}, line {line}: expected {width} values, as on line {lines[1] if lines[1:] else line}, but found {found}{hint}"
            )
        chunk.append(cells[:width])
        lines.append(line)
        if len(chunk) * width > 100_000:
            check_cells((len(lines) - 2) * width, source, limits)
            chunks.append(np.strings.strip(np.array(chunk, TEXT)))
            chunk = []
    check_cells((len(lines) - 2) * width, source, limits)
    chunks.append(np.strings.strip(np.array(chunk, TEXT).reshape(-1, width)))
    if footer:
        notes.append(f"Skipped below the table: {', '.join(quoted(_joined(row)) for row in footer[:5])}.")
    return Table([], np.concatenate(chunks), np.array(lines[1:]), [(0, source)], notes=notes)


def _is_data(cells: np.ndarray) -> bool:
    """Whether the first row is like the others: numbers above numbers, and labels that recur below."""
    first = cells[0].tolist()
    if len(cells) < 2 or (
        (cells[1:] == cells[0]).all(axis=1).any()
        and not any(map(_NUMERAL.fullmatch, first))
        and len(set(first)) == len(first)
        and _heads_numbers(first, cells[1:21].tolist())
    ):
        return False
    numbers, recurring = [], []
    for j, cell in enumerate(first):
        if cell.lower() in MISSING_WORDS:
            continue
        if not _mostly_numerals(cells[1:50, j].tolist()):
            recurring.append(bool((cells[1:, j] == cell).any()))
        elif _NUMERAL.fullmatch(cell):
            numbers.append(cell)
        else:
            return False
    if recurring:
        return any(recurring) if numbers else sum(recurring) > 0.75 * len(recurring)
    counts_up = (
        all(map(str.isdecimal, numbers)) and len(numbers) > 2 and set(np.diff([float(cell) for cell in numbers])) == {1}
    )
    return bool(numbers) and not counts_up


def _take_names(table: Table, source: str) -> None:
    where, names = table.where(0), [" ".join(name.split()) for name in table.cells[0].tolist()]
    is_header = (table.cells == table.cells[0]).all(axis=1)
    if repeats := int(is_header.sum()) - 1:
        table.notes.append(f"Skipped {repeats} repeated header line{'s' * (repeats > 1)} of {source}.")
    table.keep_rows(~is_header if repeats else slice(1, None))
    kept = [j for j, name in enumerate(names) if name or (table.cells[:, j] != "").any()]
    if unnamed := [j for j in kept[1:] if not names[j]]:
        raise InputError(f"{where}: column {unnamed[0] + 1} has values but no name")
    table.names = [names[j] for j in kept]
    if len(kept) < len(names):
        table.cells = table.cells[:, kept]
    name, count = Counter(table.names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{where}: two columns are named {quoted(name)}; if this line is data, set header = false")
