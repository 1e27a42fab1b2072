"""Gives each column of a table its type: numeric, date, nominal or string."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, number_label
from runner.datasets.sources.column_keys import class_column, is_code, missing_codes, report_codes
from runner.datasets.spec import DatasetSpec
from runner.datasets.spreadsheet.dates import DATE_START, read_dates
from runner.datasets.spreadsheet.layout import MISSING_WORDS, Table
from runner.datasets.spreadsheet.numbers import NumberReader, read_number
from runner.datasets.text import quoted
from runner.errors import InputError

_MISSING_LABELS = frozenset(["NA", "N/A", "n/a", "#N/A", "#NV", "#NULL!", "NaN", "nan", "NULL", "null", "<NA>"])
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]{3,}[!?]|#{3,}")
_SWITCHES = ({"true", "false"}, {"yes", "no"})
_LONG_OR_PADDED = re.compile(r"-?(0\d+|\d{16,})")
_WITH_UNIT = re.compile(r"-?[\d.,]+ ?[^\d\s+-]{1,6}")

Typed = tuple[Attribute, Any]


def to_dataset(table: Table, spec: DatasetSpec, relation: str) -> Dataset:
    """Type the columns, following the keys of ``spec``. Dropped columns are never looked at."""
    typer = _Typer(table, spec)
    typed = [typer.column(name, table.cells[:, j]) for j, name in enumerate(table.names) if name not in spec.drop]
    frame = pd.DataFrame({attribute.name: values for attribute, values in typed}, copy=False)
    dataset = Dataset(
        relation, [attribute for attribute, _ in typed], frame, notes=table.notes, warnings=table.warnings
    )
    if typer.numbers.comma_columns:
        dataset.notes.append("Numbers are read with a decimal comma.")
    if typer.missing_words:
        dataset.notes.append(f"Read as missing values: {', '.join(map(quoted, sorted(typer.missing_words)))}.")
    report_codes(dataset, spec, typer.coded)
    return dataset


def plainly_classes(values: np.ndarray) -> bool:
    """Whether numbers are class codes: two values, a few recurring whole ones, or many that count from 0 or 1.

    >>> plainly_classes(np.array([2.0, 4, 4, 2, 7, 7])), plainly_classes(np.array([31.0, 45, 52, 45]))
    (True, False)
    """
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) <= 2 or (distinct != distinct.round()).any():
        return 0 < len(distinct) <= 2
    are_counted = distinct[0] in (0, 1) and distinct[-1] - distinct[0] < 1.1 * len(distinct)
    return len(known) >= 2 * len(distinct) and (len(distinct) <= 20 or bool(are_counted))


def _number_labels(written: list[str], numbers: list[float]) -> list[str | None]:
    """A label per distinct cell: its number, unless the spelling tells codes apart.

    >>> _number_labels(["1.0", "1", "007", "2.50", "250.1", "250.10"], [1, 1, 7, 2.5, 250.1, 250.1])
    ['1', '1', '007', '2.5', '250.1', '250.10']
    """
    spellings = Counter(number for number in numbers if number % 1)
    return [
        None
        if np.isnan(number)
        else (cell if _LONG_OR_PADDED.fullmatch(cell) or spellings[number] > 1 else number_label(number))
        for cell, number in zip(written, numbers, strict=True)
    ]


class _Typer:
    def __init__(self, table: Table, spec: DatasetSpec) -> None:
        self._table, self._spec = table, spec
        self._classes = set(spec.targets or [class_column(spec, table.names)])
        self.numbers = NumberReader(table, spec.decimal)
        self.coded: dict[str, int] = {}
        self.missing_words: set[str] = set()

    def column(self, name: str, cells: np.ndarray) -> Typed:
        cells = self._without_codes(name, cells)
        if name in self._spec.dates:
            return Attribute(name, "date"), read_dates(self._table, name, cells, self._spec.dates[name])
        if name == self._spec.group:
            return self._nominal(name, cells)
        values = self.numbers.read(name, cells)
        others = set(cells[np.isnan(values)].tolist())
        words = {cell for cell in others if cell.lower() not in MISSING_WORDS}
        if name in self._spec.nominal:
            return self._nominal(name, cells, None if words else values)
        if words and all(map(_INFINITY.fullmatch, words)) and not np.isnan(values).all():
            for word in words:
                values[cells == word] = float(word)
            others, words = others - words, set()
        if not words:
            return self._numbers(name, cells, values, others)
        is_dated = sum(bool(DATE_START.match(word)) for word in words) > len(words) / 2
        if is_dated and (dates := read_dates(self._table, name, cells)) is not None:
            return Attribute(name, "date"), dates
        self._check_strays(name, cells, values, words)
        attribute, labels = self._nominal(name, cells)
        known = np.count_nonzero(labels.codes >= 0)
        if name not in self._classes and known >= 20 and len(attribute.values) >= 0.95 * known:
            return Attribute(name, "string"), pd.Series(
                [None if pd.isna(text) else text for text in labels], dtype=object
            )
        return attribute, labels

    def _without_codes(self, name: str, cells: np.ndarray) -> np.ndarray:
        if not (codes := missing_codes(self._spec, name)):
            return cells
        positions, distinct = pd.factorize(cells.astype(object))
        coded = [is_code(cell, codes) or ("," in cell and self._is_comma_code(cell, codes)) for cell in distinct]
        hit = np.array(coded, bool)[positions]
        self.coded[name] = int(hit.sum())
        return np.where(hit, "", cells)

    def _is_comma_code(self, cell: str, codes: list[float | str]) -> bool:
        readings = [read_number(cell, mark) for mark in self._spec.decimal or ".,"]
        return any(is_code(str(number), codes) for number in readings if not np.isnan(number))

    def _numbers(self, name: str, cells: np.ndarray, values: np.ndarray, others: set[str]) -> Typed:
        if name in self._classes and (plainly_classes(values) or self._spec.positive is not None):
            self._table.notes.append(f"The numbers in {quoted(name)} are read as classes.")
            return self._nominal(name, cells, values)
        self.missing_words |= others - {"", "?"}
        return Attribute(name, "numeric"), values

    def _check_strays(self, name: str, cells: np.ndarray, values: np.ndarray, words: set[str]) -> None:
        """Refuse a column of numbers with a few words among them; labels such as 2, 4 and "more" get a warning."""
        numbers = values[~np.isnan(values)]
        is_word = pd.Series(cells.astype(object)).isin(words).to_numpy()
        count, distinct = int(is_word.sum()), len(np.unique(numbers))
        if len(words) > 10 and all(map(_WITH_UNIT.fullmatch, words)):
            self._table.warnings.append(
                f"{quoted(name)} is not read as numbers, since its values have units, as in {quoted(min(words))}."
            )
        if not distinct:
            return
        row = int(is_word.argmax())
        are_measured = distinct > 10 or (distinct > 2 and bool((numbers % 1).any()))
        is_rare = count <= max(1, len(numbers) / 10) < len(numbers) and name not in self._classes
        are_errors = all(map(_SPREADSHEET_ERROR.fullmatch, words))
        if is_rare or are_errors or (are_measured and (len(words) <= 3 or count <= len(numbers) / 4)):
            advice = "Correct it" + ", delete the line if it is a second header" * (row == 0)
            raise InputError(
                f"{self._table.where(row)}: {quoted(cells[row])} in {quoted(name)} is not a number like the "
                f"{len(numbers):,} others. {advice}, or give the dataset the key missing = "
                f"{{ {quoted(name)} = [{quoted(cells[row])}] }} or nominal = [{quoted(name)}]"
            )
        if count < len(numbers) or len(words) <= min(distinct, 3):
            self._table.warnings.append(
                f"{quoted(name)} mixes numbers with words, such as {quoted(cells[row])}, so it is not read as numbers. "
                "List it under `nominal` to confirm that, or list the words under `missing`."
            )

    def _nominal(self, name: str, cells: np.ndarray, values: np.ndarray | None = None) -> Typed:
        """Labels in order of appearance, as Weka has them; or, given their ``values``, numbers in rising order."""
        codes, found = pd.factorize(cells.astype(object))
        written = [unicodedata.normalize("NFC", cell) for cell in found]
        if values is None:
            labels = self._word_labels(name, written)
            order = [label for label in labels if label is not None]
        else:
            numbers = values[np.unique(codes, return_index=True)[1]].tolist()
            labels = _number_labels(written, numbers)
            order = [
                label for _, label in sorted((n, label) for n, label in zip(numbers, labels, strict=True) if label)
            ]
        self.missing_words |= {cell for cell, label in zip(written, labels, strict=True) if label is None} - {"", "?"}
        declared = {label: code for code, label in enumerate(dict.fromkeys(order))}
        recoded = np.array([-1 if label is None else declared[label] for label in labels], np.int64)[codes]
        self._warn_of_twins(name, list(declared))
        return Attribute(name, "nominal", tuple(declared)), pd.Categorical.from_codes(recoded, list(declared))

    def _word_labels(self, name: str, written: list[str]) -> list[str | None]:
        missing = {"", "?"} | _MISSING_LABELS
        known = [cell for cell in written if cell not in missing]
        are_initials = all(re.fullmatch("[A-Z]{2,5}", cell) for cell in known) and not {"YES", "NO"} >= set(known)
        if "NA" in written and are_initials and any(len(cell) == 2 for cell in known):  # North America, Namibia
            missing.remove("NA")
            self._table.warnings.append(
                f'"NA" in {quoted(name)} is kept as a value. If it is none, list it under `missing`.'
            )
        spellings = {cell.lower(): cell for cell in reversed(known)}
        if not any(spellings.keys() <= switch for switch in _SWITCHES):
            spellings = {}
        return [
            None if cell in missing else spellings.get(cell.lower()) or re.sub(r"^(-?\d+)[.,]0\Z", r"\1", cell)
            for cell in written
        ]

    def _warn_of_twins(self, name: str, labels: list[str]) -> None:
        alike = defaultdict(list)
        for label in labels:
            plain = unicodedata.normalize("NFKC", label).casefold().replace("’", "'")
            plain = re.sub(r"^(-?\d+[.,]\d*[1-9])0+$", r"\1", plain)
            alike[" ".join(plain.rstrip(".").lstrip("0").split())].append(label)
        if twins := next((group for group in alike.values() if len(group) > 1), None):
            self._table.warnings.append(
                f"{quoted(name)} has both {quoted(twins[0])} and {quoted(twins[1])}, which count as different values."
            )
