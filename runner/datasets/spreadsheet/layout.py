"""Finds the table among a file's rows: its header, and what lies above and below it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np

from runner.datasets.size_limits import check_cells
from runner.datasets.spreadsheet.csv_rows import Row
from runner.datasets.spreadsheet.sheet import Cells, Sheet
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits
from runner.words import listing

MISSING_WORDS = frozenset(
    ["", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "#n/a", "#nv", "#null!", "-", "--", "–", "—", "."]
)
"""In lower case, what stands for a missing value among numbers or dates."""
_TEXT = np.dtypes.StringDType()
_NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,\s'/:T-]*(?:[eE][-+]?\d+)?%?")
_UNIT = re.compile(r"[(\[].*[)\]]|-?")


def find_table(rows: Iterator[Row], source: str, separator: str, header: bool | None, limits: Limits) -> Sheet:
    """Find the table. ``header`` says whether the table's first row holds names; None leaves that to its content."""
    filled = (row for row in rows if "".join(row[1]).strip() and not row[1][0].startswith("```"))
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(filled, 200)]
    if not sample:
        raise InputError(f"{source}: the file is empty")
    top = _first_row(sample)
    (line, first), below = sample[top], sample[top + 1 :]
    if _has_row_names(first, [cells for _, cells in below], separator):
        first = ["", *first]
    elif first[0] == "#" and below and all(len(cells) == len(first) - 1 for _, cells in below):  # NumPy's header
        first = first[1:]
    width = min(len(first), max(_extent(cells) for cells in [first, *(cells for _, cells in below)]))
    remarks = sample[:top]
    notes: list[str] = []
    warnings: list[str] = []
    table = _less_remarks(chain([(line, first)], below, filled), remarks, width)
    if separator == "\t":
        table = _filled_up(table, width, source, warnings)
    cells, lines = _collect(table, width, source, limits)
    has_names = header or (header is None and not _starts_with_data(cells))
    while not has_names and top and _is_thin_row(sample[top - 1][1], cells):
        top -= 1
        line, thin = remarks.pop(top)
        cells, lines = np.concatenate([np.array([thin[:width]], _TEXT), cells]), np.append(line, lines)
    skipped_text = {line: " ".join(filter(None, texts)) for line, texts in remarks}
    if remarks:
        shown = [f"line {line} {quoted(text)}" for line, text in skipped_text.items()]
        notes.append(f"Skipped, as not part of the table: {listing(shown, most=5)}.")
    if has_names:
        is_data = ~_header_rows(cells)
        if (skipped := lines[~is_data][1:]).size:
            notes.append(f"Skipped, as units or a repeated header: line {listing(map(str, skipped))} of {source}.")
        columns = _named_columns(cells[0].tolist(), cells[is_data], f"{source}, line {lines[0]}")
        lines = lines[is_data]
    else:
        columns = {f"column{j}": Cells.of(column.astype(object)) for j, column in enumerate(cells.T, 1)}
        if header is None:
            warnings.append(
                f"Line {line} of {source} looks like data, so the columns are named column1, column2 and so on. "
                "Set `header` to true if it holds names, or to false if it does not."
            )
    return Sheet(
        columns=columns,
        lines=lines,
        sources=[(0, source)],
        separator=separator,
        remarks=list(skipped_text.values()),
        notes=notes,
        warnings=warnings,
    )


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((position for position in range(len(cells), 0, -1) if cells[position - 1].strip()), 0)


def _count(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _has_row_names(header: list[str], rows: list[list[str]], separator: str) -> bool:
    """Whether the rows start with names that have no header cell, as R's write.table leaves them."""
    if len(rows) < 3 or any(len(cells) != len(header) + 1 for cells in rows) or not any(cells[-1] for cells in rows):
        return False
    names = [cells[0] for cells in rows]
    are_numbers = all(re.fullmatch("[0-9]{1,9}", name) for name in names)
    if separator == ",":  # where an unquoted decimal comma has the same effect
        return are_numbers and len(rows) > 4 and all(int(a) < int(b) for a, b in pairwise(names))
    return len(set(names)) == len(names) and (are_numbers or not any(map(_NUMERAL.fullmatch, names)))


def _is_thin_row(cells: list[str], below: np.ndarray) -> bool:
    """Whether a line above a table without a header is a row with many gaps, rather than a title."""
    width = below.shape[1]
    return _extent(cells) <= width <= len(cells) and _starts_with_data(
        np.concatenate([np.array([cells[:width]], _TEXT), below[:200]])
    )


def _first_row(sample: list[Row]) -> int:
    """Where the table starts: at the first row that fills most columns, unless that is part of a preamble."""
    rows = [cells for _, cells in sample]
    body = [cells for cells in rows[len(rows) // 2 :] if _count(cells) > 1]
    if not body:
        return 0
    length = Counter(map(len, body)).most_common(1)[0][0]
    used = {j for cells in body for j, cell in enumerate(cells[:length]) if cell}
    least = len(used) // 2 + 1 if len(used) > 2 else 2
    top = next((i for i, cells in enumerate(rows) if _count(cells) + (not cells[0] and len(used) == 2) >= least), 0)
    for i in range(top + 1, min(top + 30, len(rows) - 1)):
        cells, above = rows[i], rows[top:i]
        is_names = _count(cells) >= len(used) - (not cells[0]) and not any(map(_NUMERAL.fullmatch, cells))
        if not is_names or cells == rows[top] or (len(above) > 2 and _heads_numbers(above[0], above[1:])):
            continue
        is_set_off = sample[i][0] > sample[i - 1][0] + 1 or all(row[0].startswith("#") for row in above)
        is_ragged = all(_extent(row) != max(used) + 1 or _count(row) < len(used) - 1 for row in above)
        if is_set_off + is_ragged + _heads_numbers(cells, rows[i + 1 : i + 21]) >= 2:
            return i
    return top


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether some word stands above a column of numbers, and no number does."""
    above_numbers = [
        cell
        for j, cell in enumerate(cells[:100])
        if cell.lower() not in MISSING_WORDS and _mostly_numerals(row[j] for row in below if len(row) > j)
    ]
    return bool(above_numbers) and not any(map(_NUMERAL.fullmatch, above_numbers))


def _mostly_numerals(cells: Iterable[str]) -> bool:
    known = [bool(_NUMERAL.fullmatch(cell)) for cell in cells if cell.lower() not in MISSING_WORDS]
    return sum(known) > 0.8 * len(known)


def _less_remarks(rows: Iterator[Row], remarks: list[Row], width: int) -> Iterator[Row]:
    """The rows, with comment lines and the text below the table moved to ``remarks``."""
    held: list[Row] = []
    previous = 0
    for line, cells in rows:
        is_text = width > 1 and not "".join(cells[1:]).strip() and not _NUMERAL.fullmatch(cells[0].strip())
        if is_text and previous and cells[0].startswith("#"):
            remarks.append((line, cells))
        elif is_text and previous and (held or line > previous + 1 or " " in cells[0].strip()):
            held.append((line, cells))
        else:
            yield from held
            yield line, cells
            held, previous = [], line
    remarks += held


def _filled_up(rows: Iterator[Row], width: int, source: str, warnings: list[str]) -> Iterator[Row]:
    """Give short rows their empty last cells back: editors trim the tabs at the end of a line."""
    short = []
    for line, cells in rows:
        if len(cells) < width:
            short.append(str(line))
        yield line, cells + [""] * (width - len(cells))
    if short:
        warnings.append(
            f"{source} has fewer than {width} values on line {listing(short)}. The last ones are read as missing, "
            "as if an editor had trimmed their tabs."
        )


def _collect(rows: Iterator[Row], width: int, source: str, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
    """The trimmed cells as a matrix of text, and each row's line."""
    chunks: list[np.ndarray] = []
    lines: list[int] = []
    while chunk := list(islice(rows, 100_000 // width + 1)):
        lines += [line for line, _ in chunk]
        check_cells((len(lines) - 1) * width, source, limits)
        for line, cells in chunk:
            if len(cells) != width and (len(cells) < width or _extent(cells) > width):
                found = f"{len(cells)}; an empty value still needs its separator"
                if len(cells) > width:
                    found = f"{_extent(cells)}; a value with the separator needs double quotes"
                raise InputError(
                    f"{source}, line {line}: expected {width} values, as on line {lines[0]}, but found {found}"
                )
        chunks.append(np.strings.strip(np.array([cells[:width] for _, cells in chunk], _TEXT)))
    return np.concatenate(chunks), np.array(lines)


def _starts_with_data(cells: np.ndarray) -> bool:
    """Whether the first row is like the others: numbers above numbers, and labels that recur below."""
    others = ~(cells == cells[0]).all(axis=1)
    sample = cells[np.flatnonzero(others)[:50]]
    numbers, recurring = [], []
    for j, cell in enumerate(cells[0].tolist()):
        if cell.lower() in MISSING_WORDS:
            continue
        if not _mostly_numerals(sample[:, j].tolist()):
            recurring.append(bool((cells[:, j] == cell)[others].any()))
        elif _NUMERAL.fullmatch(cell):
            numbers.append(cell)
        else:
            return False
    if recurring:
        return any(recurring) if numbers else sum(recurring) > 0.75 * len(recurring)
    pandas_names = [str(j) for j in range(max(len(numbers), 3))]
    return bool(numbers) and numbers != pandas_names


def _header_rows(cells: np.ndarray) -> np.ndarray:
    """Mark the first row, its repeats, and a row of units below it."""
    marked = (cells == cells[0]).all(axis=1) & (not any(map(_NUMERAL.fullmatch, cells[0].tolist())))
    marked[0] = True
    if len(cells) > 2 and all(map(_UNIT.fullmatch, cells[1].tolist())):
        recurs = (cells[2:] == cells[1]).any(axis=0)
        marked[1] = not (recurs & (np.strings.str_len(cells[1]) > 1)).any()
    return marked


def _named_columns(header: list[str], cells: np.ndarray, where: str) -> dict[str, Cells]:
    """The columns by name, less those that have neither a name nor values."""
    columns: dict[str, Cells] = {}
    for number, (written, column) in enumerate(zip(header, cells.T, strict=True), 1):
        name = unicodedata.normalize("NFC", " ".join(written.split()))
        if not name and (column == "").all():
            continue
        if not name and columns:
            raise InputError(f"{where}: column {number} has values but no name")
        if name in columns:
            raise InputError(f"{where}: two columns are named {quoted(name)}; if this line is data, set header = false")
        columns[name] = Cells.of(column.astype(object))
    return columns
