"""Gives each column of a table its type: numeric, date, nominal or string."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, number_label
from runner.datasets.sources.column_keys import (
    NUMBERS_AS_CLASSES,
    class_column,
    is_code,
    missing_codes,
    plainly_classes,
    report_codes,
)
from runner.datasets.spec import DatasetSpec
from runner.datasets.spreadsheet.dates import DATE_START, read_dates
from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.numbers import NumberReader, read_number
from runner.datasets.spreadsheet.sheet import Cells, Sheet
from runner.datasets.text import quoted
from runner.errors import InputError

_MISSING_LABELS = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "#NV", "#NULL!", "NaN", "nan", "NULL", "null", "<NA>"]
)
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]{3,}[!?]|#{3,}")
_SWITCHES = ({"true", "false"}, {"yes", "no"})
_LONG_OR_PADDED = re.compile(r"-?(0\d+|\d{16,})")
_WITH_UNIT = re.compile(r"-?[\d.,]+ ?[^\d\s+-]{1,6}")

_composed = partial(unicodedata.normalize, "NFC")

Typed = tuple[Attribute, Any]


def to_dataset(sheet: Sheet, spec: DatasetSpec, relation: str, expected: Mapping[str, Attribute]) -> Dataset:
    """Type the columns, as ``expected`` has them or else by their content and the keys. Dropped ones are skipped."""
    typer, dropped = _Typer(sheet, spec, expected), set(spec.drop)
    dataset = Dataset(relation, [], pd.DataFrame(), notes=sheet.notes, warnings=sheet.warnings)
    dataset.set_columns(typer.column(name, cells) for name, cells in sheet.columns.items() if name not in dropped)
    if typer.numbers.has_commas:
        dataset.notes.append("Numbers are read with a decimal comma.")
    if words := sorted(sheet.missing_words - {"", "?"}):
        dataset.notes.append(f"Read as missing values: {', '.join(map(quoted, words))}.")
    report_codes(dataset, spec, typer.coded)
    return dataset


def is_free_text(distinct: list[str], n_rows: int) -> bool:
    """Whether a column's texts are names or sentences, rather than labels that recur.

    >>> is_free_text([f"p{i}" for i in range(20)], 20), is_free_text(["neither agree nor disagree", "agree"], 20)
    (True, False)
    """
    if n_rows >= 20 and len(distinct) >= 0.95 * n_rows:
        return True
    if len(distinct) < 10:
        return False
    words = np.mean([len(text.split()) for text in distinct[:1000]])
    return bool((words >= 3 and len(distinct) >= n_rows / 2) or (words >= 5 and len(distinct) > 20))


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
    """Types the columns of one table. Its methods take ``values``: the number that each distinct text is, or NaN."""

    def __init__(self, sheet: Sheet, spec: DatasetSpec, expected: Mapping[str, Attribute]) -> None:
        self._sheet, self._spec, self._expected = sheet, spec, expected
        self._classes = set() if expected else set(spec.targets or [class_column(spec, list(sheet.columns))])
        self.numbers = NumberReader(sheet, spec.decimal)
        self.coded: dict[str, int] = {}

    def column(self, name: str, cells: Cells | np.ndarray) -> Typed:
        spec, expected = self._spec, self._expected.get(name)
        if not isinstance(cells, Cells):
            return Attribute(name, "numeric"), cells
        cells = self._without_codes(name, cells)
        if name in spec.dates:
            return Attribute(name, "date"), read_dates(self._sheet, name, cells, spec.dates[name])
        if name in spec.string or (expected and expected.type == "string"):
            return self._string(name, cells)
        if expected and expected.type == "nominal":
            missing = _MISSING_LABELS - set(expected.values)
            return self._labelled(name, cells, [None if text in missing else _composed(text) for text in cells.texts])
        if name == spec.group:
            return self._nominal(name, cells)
        return self._by_content(name, cells)

    def _by_content(self, name: str, cells: Cells) -> Typed:
        spec, is_class, values = self._spec, name in self._classes, self.numbers.read(name, cells)
        is_word = np.isnan(values) & [text.lower() not in MISSING_WORDS for text in cells.texts]
        words = list(compress(cells.texts, is_word))
        if name in spec.nominal or (is_class and spec.task == "classification"):
            return self._nominal(name, cells, None if words else values)
        if words and all(map(_INFINITY.fullmatch, words)) and not np.isnan(values).all():
            values[is_word], words = [float(word) for word in words], []
        if not words:
            if is_class and not spec.task and (spec.positive is not None or plainly_classes(values[cells.codes])):
                self._sheet.notes.append(NUMBERS_AS_CLASSES.format(quoted(name)))
                return self._nominal(name, cells, values)
            self._sheet.missing_words.update(compress(cells.texts, np.isnan(values)))
            return Attribute(name, "numeric"), values[cells.codes]
        is_dated = sum(bool(DATE_START.match(word)) for word in words) > len(words) / 2
        if is_dated and (dates := read_dates(self._sheet, name, cells)) is not None:
            return Attribute(name, "date"), dates
        if name in self._expected or (is_class and spec.task):
            why = "as it was in training" if name in self._expected else 'as task = "regression" needs'
            raise InputError(
                f"{self._sheet.first_cell(name, cells, is_word)} is not a number, {why}; "
                "correct it or list it under `missing`"
            )
        self._check_strays(name, cells, values, is_word)
        is_known = np.array([text not in _MISSING_LABELS for text in cells.texts])
        if not is_class and is_free_text(list(compress(cells.texts, is_known)), int(is_known[cells.codes].sum())):
            return self._string(name, cells)
        return self._nominal(name, cells)

    def _without_codes(self, name: str, cells: Cells) -> Cells:
        if not (codes := missing_codes(self._spec, name)):
            return cells
        coded = np.array(
            [is_code(cell, codes) or ("," in cell and self._is_comma_code(cell, codes)) for cell in cells.texts]
        )
        self.coded[name] = int(coded[cells.codes].sum())
        return Cells(cells.codes, ["" if hit else cell for cell, hit in zip(cells.texts, coded, strict=True)])

    def _is_comma_code(self, cell: str, codes: list[float | str]) -> bool:
        readings = [read_number(cell, mark) for mark in self._spec.decimal or ".,"]
        return any(is_code(str(number), codes) for number in readings if not np.isnan(number))

    def _check_strays(self, name: str, cells: Cells, values: np.ndarray, is_word: np.ndarray) -> None:
        """Refuse a column of numbers with a few words among them; labels such as 2, 4 and "more" get a warning."""
        words, numbers = list(compress(cells.texts, is_word)), np.unique(values[~np.isnan(values)])
        if len(words) > 10 and all(map(_WITH_UNIT.fullmatch, words)):
            self._sheet.warnings.append(
                f"{quoted(name)} is not read as numbers, since its values have units, as in {quoted(min(words))}."
            )
        if not len(numbers):
            return
        n_words, n_numbers = int(is_word[cells.codes].sum()), int((~np.isnan(values))[cells.codes].sum())
        are_measured = len(numbers) > 10 or (len(numbers) > 2 and bool((numbers % 1).any()))
        is_rare = n_words <= max(1, n_numbers / 10) < n_numbers and name not in self._classes
        are_errors = all(map(_SPREADSHEET_ERROR.fullmatch, words))
        if is_rare or are_errors or (are_measured and (len(words) <= 3 or n_words <= n_numbers / 4)):
            advice = "Correct it, delete the line if it is a second header" if is_word[0] else "Correct it"
            raise InputError(
                f"{self._sheet.first_cell(name, cells, is_word)} is not a number like the {n_numbers:,} others. "
                f"{advice}, or give the dataset the key missing = {{ {quoted(name)} = [{quoted(words[0])}] }} "
                f"or nominal = [{quoted(name)}]"
            )
        if n_words < n_numbers or len(words) <= min(len(numbers), 3):
            self._sheet.warnings.append(
                f"{quoted(name)} mixes numbers with words, such as {quoted(words[0])}, so it is not read as numbers. "
                "List it under `nominal` to confirm that, or list the words under `missing`."
            )

    def _string(self, name: str, cells: Cells) -> Typed:
        self._sheet.missing_words |= _MISSING_LABELS.intersection(cells.texts)
        texts = np.array([None if text in _MISSING_LABELS else _composed(text) for text in cells.texts], object)
        return Attribute(name, "string"), pd.Series(texts[cells.codes], dtype=object)

    def _nominal(self, name: str, cells: Cells, values: np.ndarray | None = None) -> Typed:
        """Labels in order of appearance, as Weka has them; or, given their ``values``, numbers in rising order."""
        written = [_composed(cell) for cell in cells.texts]
        if values is None:
            typed = self._labelled(name, cells, self._word_labels(name, written))
        else:
            labels = _number_labels(written, values.tolist())
            rising = sorted((number, label) for number, label in zip(values.tolist(), labels, strict=True) if label)
            typed = self._labelled(name, cells, labels, order=[label for _, label in rising])
        self._warn_of_twins(name, list(typed[0].values))
        return typed

    def _labelled(self, name: str, cells: Cells, labels: list[str | None], order: list[str] | None = None) -> Typed:
        """A nominal column, from the label of each distinct text."""
        self._sheet.missing_words |= {cell for cell, label in zip(cells.texts, labels, strict=True) if label is None}
        declared = {label: code for code, label in enumerate(dict.fromkeys(order or filter(None, labels)))}
        codes = np.array([declared[label] if label else -1 for label in labels], np.int64)[cells.codes]
        return Attribute(name, "nominal", tuple(declared)), pd.Categorical.from_codes(codes, list(declared))

    def _word_labels(self, name: str, written: list[str]) -> list[str | None]:
        missing = set(_MISSING_LABELS)
        known = [cell for cell in written if cell not in missing]
        are_initials = all(re.fullmatch("[A-Z]{2,5}", cell) for cell in known) and not {"YES", "NO"} >= set(known)
        if "NA" in written and are_initials and any(len(cell) == 2 for cell in known):  # North America, Namibia
            missing.remove("NA")
            self._sheet.warnings.append(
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
            self._sheet.warnings.append(
                f"{quoted(name)} has both {quoted(twins[0])} and {quoted(twins[1])}, which count as different values."
            )
