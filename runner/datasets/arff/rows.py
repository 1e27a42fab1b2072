"""The data section of an ARFF file, by Weka's token rules or, where that must give the same, by pandas' C parser.

Both ways fill a matrix of numbers: a nominal value is its declared position, a date its milliseconds since 1970, a
string or a bag its position in a list, and NaN is missing.
"""

import csv
import io
import math
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from runner.datasets.arff.dates import DatePattern
from runner.datasets.arff.tokens import (
    BRACES,
    LONE_VALUE,
    SPACED_TOKEN,
    TOKEN,
    LineError,
    java_number,
    split_line,
    unquote,
)
from runner.datasets.dataset import Attribute, Dataset, column_of, plain_rows
from runner.datasets.sparse import OBJECT_TYPES, SparseDataset
from runner.datasets.text import blocks, quoted, unify_line_ends
from runner.errors import suggest

_FLOAT, _OBJECT = np.dtype(np.float64), np.dtype(object)
_ENDLESS = 1 << 26
"""A block of more characters ends in one endless line, which is not worth copying."""
_COMMENT_LINE = re.compile(r"\n%.*")
# Before 3.1, pandas' default conversion can be wrong in the last bit.
EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}


class _Column:
    """Turns one attribute's tokens into numbers, and the numbers into a column of the frame."""

    def __init__(self, attribute: Attribute, keel: bool, claim_cells: Callable[[int], None]) -> None:
        self.attribute = attribute
        self._known = dict.fromkeys(["?", "<null>"] if keel else ["?"], math.nan)
        self._codes = {label: code for code, label in enumerate(attribute.values)}
        self._objects: list[Any] = []
        self._dates = DatePattern(attribute.date_pattern) if attribute.type == "date" else None
        self._bags = RowReader(attribute.children, keel, claim_cells) if attribute.children else None
        self.omitted = 0.0 if attribute.type in ("numeric", "date") or attribute.values else math.nan
        """What a sparse row means by leaving the attribute out."""

    def number(self, token: str) -> float:
        known = self._known.get(token)
        if known is not None:
            return known
        name, kind = self.attribute.name, self.attribute.type
        if kind == "numeric" and token.isascii() and token.replace(".", "", 1).isdecimal():  # the usual case, quickly
            return float(token)
        if token in BRACES:
            raise LineError(f"found {token} where a value of {quoted(name)} should be")
        text = unquote(token)
        try:
            if kind == "numeric":
                return java_number(text)
            if self._dates:
                return self._dates.milliseconds(text)
        except (ValueError, OverflowError):
            wanted = f"a date of the form {self._dates.pattern}" if self._dates else "a number"
            raise LineError(f"{quoted(text)} in {quoted(name)} is not {wanted}; a missing value is written ?") from None
        if kind != "nominal":
            self._objects.append(self._bags.read_bag(text) if self._bags else text)
            return len(self._objects) - 1
        if text not in self._codes:
            hint = suggest(text[:100], self.attribute.values)
            raise LineError(f"{quoted(text)} is not a declared value of {quoted(name)}; {hint}")
        self._known[token] = self._codes[text]
        return self._codes[text]

    def finish(self, numbers: np.ndarray) -> Any:
        if self.attribute.type not in OBJECT_TYPES:
            return column_of(self.attribute, numbers)
        codes = np.nan_to_num(numbers, nan=-1).astype(np.int64)
        return pd.Series([self._objects[code] if code >= 0 else None for code in codes.tolist()], dtype=object)


class RowReader:
    """Reads rows of the given attributes. ``claim_cells`` hears of every allocation first, and may refuse it."""

    def __init__(self, attributes: Sequence[Attribute], keel: bool, claim_cells: Callable[[int], None]) -> None:
        self._columns = [_Column(attribute, keel, claim_cells) for attribute in attributes]
        self._attributes = list(attributes)
        self._omitted = np.array([column.omitted for column in self._columns])
        self._claim_cells = claim_cells
        spaced = keel and any(" " in label for attribute in attributes for label in attribute.values)
        self._token = SPACED_TOKEN if spaced else TOKEN
        self.line = 0
        """The line ends passed since the start: where the fault is, after a LineError."""

    def read(self, text: str, start: int = 0, fast: bool = True) -> Dataset:
        """The rows from ``start`` on, with their weights."""
        width = len(self._columns)
        capacity = sum(map(_count_rows, blocks(text, start)))
        self._claim_cells(capacity * width)
        matrix, weights = np.empty((capacity, width), order="F"), np.ones(capacity)
        filled = self.line = 0
        counted = start  # line ends are only counted where the token rules may need them for an error
        for block in blocks(text, start, min(max(1 << 22, 2000 * width), _ENDLESS // 2)):
            if not fast or (count := self._read_plain(block, matrix[filled:])) is None:
                self.line += text.count("\n", counted, start)
                count = self._read_tokens(block, matrix[filled:], weights[filled:])
                counted = start + len(block)
            filled += count
            start += len(block)
        columns = {column.attribute.name: column.finish(matrix[:filled, j]) for j, column in enumerate(self._columns)}
        return Dataset("", self._attributes, pd.DataFrame(columns, copy=False), _unless_all_one(weights[:filled]))

    def read_sparse(self, text: str, start: int) -> Dataset:
        """As `read`, storing only the cells that the file writes."""
        indices, values, ends, weights = array("i"), array("d"), array("q", [0]), array("d")
        self._claim_cells(sum(map(_count_rows, blocks(text, start))))
        for block in blocks(text, start):
            for positions, numbers, weight in self._token_rows(block):
                self._claim_cells(max(len(numbers) - 1, 0))  # one cell of each row is claimed above
                indices.extend(positions)
                values.extend(numbers)
                ends.append(len(values))
                weights.append(weight)
        shape = len(weights), len(self._columns)
        matrix = sparse.csr_array((np.asarray(values), np.asarray(indices), np.asarray(ends)), shape=shape)
        objects = {}
        for j, column in enumerate(self._columns):
            if column.attribute.type in OBJECT_TYPES:
                self._claim_cells(len(weights))
                stored, codes = np.flatnonzero(matrix.indices == j), np.full(len(weights), np.nan)
                codes[np.searchsorted(matrix.indptr, stored, side="right") - 1] = matrix.data[stored]
                objects[column.attribute.name] = column.finish(codes)
                matrix.data[stored] = 0
        dataset = SparseDataset("", self._attributes, matrix, objects)
        dataset.weights = _unless_all_one(np.asarray(weights))
        return dataset

    def read_bag(self, text: str) -> list[list[Any]]:
        return plain_rows(self.read(unify_line_ends(text), fast=False).frame)

    def _read_tokens(self, block: str, matrix: np.ndarray, weights: np.ndarray) -> int:
        count = 0
        for positions, numbers, weight in self._token_rows(block):
            if isinstance(positions, range):
                matrix[count] = numbers
            else:
                matrix[count] = self._omitted
                matrix[count, positions] = numbers
            weights[count] = weight
            count += 1
        return count

    def _token_rows(self, block: str) -> Iterator[tuple[Sequence[int], list[float], float]]:
        """For each row, the positions of the cells that it writes, their numbers, and its weight."""
        columns = self._columns
        for line in block.removesuffix("\n").split("\n"):
            if line and (tokens := split_line(line, self._token, at_most=2 * len(columns) + 9)):
                positions, cells, rest = (_split_sparse if tokens[0] == "{" else _split_dense)(tokens, len(columns))
                numbers = [columns[j].number(token) for j, token in zip(positions, cells, strict=True)]
                yield positions, numbers, _weight(rest) if rest else 1.0
            self.line += 1

    def _read_plain(self, block: str, matrix: np.ndarray) -> int | None:
        """Reads a block in which every comma-separated field is exactly one valid token; otherwise returns None.

        pandas only cuts at commas and converts numbers. Each other distinct field goes through the token rules.
        """
        width = len(self._columns)
        numeric = [column.attribute.type == "numeric" for column in self._columns]
        if "%" in block:
            block = _COMMENT_LINE.sub("", "\n" + block)
        if "\0" in block or len(block) > _ENDLESS or any(column.attribute.children for column in self._columns):
            return None
        # A first row of our own fixes the width, and keeps pandas from taking a column of "true" for ones.
        lead = ",".join("0.5" if is_number else "?" for is_number in numeric)
        try:
            content = f"{lead}\n{block}".encode()
            commas = np.count_nonzero(np.frombuffer(content, np.uint8) == ord(","))
            if commas > (len(matrix) + 1) * (width - 1):  # a long row costs pandas much memory
                return None
            fields = pd.read_csv(
                io.BytesIO(content),
                header=None,
                dtype={j: _FLOAT if is_number else _OBJECT for j, is_number in enumerate(numeric)},
                quoting=csv.QUOTE_NONE,
                skipinitialspace=True,
                na_values=["?"],
                keep_default_na=False,
                low_memory=False,
                **EXACT_FLOATS,
            )
            count = len(fields) - 1
            if commas != len(fields) * (width - 1):  # pandas refuses a long row, but pads a short one
                return None
            for j, (column, (_, cells)) in enumerate(zip(self._columns, fields.items(), strict=True)):
                values = cells.to_numpy()[1:]
                matrix[:count, j] = values if numeric[j] else _through_tokens(column, values)
        except ValueError:
            return None
        return None if np.isinf(matrix[:count]).any() else count  # pandas takes "inf", which Weka does not


def _split_dense(tokens: list[str], width: int) -> tuple[Sequence[int], list[str], list[str]]:
    """The positions of a row's cells, their tokens, and the tokens that follow the row."""
    found = tokens.index("{") if "{" in tokens else len(tokens)
    if found != width:
        hint = "a missing value is written ?" if found < width else "a value with spaces or commas needs quotes"
        if found < width and any(";" in token for token in tokens):
            hint = "values are separated by commas, not semicolons"
        raise LineError(f"expected {width} values but found {found}; {hint}")
    return range(width), tokens[:width], tokens[width:]


def _split_sparse(tokens: list[str], width: int) -> tuple[Sequence[int], list[str], list[str]]:
    if "}" not in tokens or (end := tokens.index("}")) % 2 == 0:
        raise LineError("a sparse row is pairs of an index and a value, closed by }")
    positions, previous = [], -1
    for token in tokens[1:end:2]:
        digits = token if token.isdecimal() else unquote(token).removeprefix("+")
        index = int(digits) if len(digits) < 12 and digits.isdecimal() else -1
        if not 0 <= index < width:
            raise LineError(f"the sparse index {quoted(unquote(token))} is not one of 0 to {width - 1}")
        if index <= previous:
            raise LineError(f"sparse indices must rise, but {index} follows {previous}")
        positions.append(previous := index)
    return positions, tokens[2:end:2], tokens[end + 1 :]


def _unless_all_one(weights: np.ndarray) -> np.ndarray | None:
    return weights if (weights != 1).any() else None


def _through_tokens(column: _Column, fields: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(fields)
    numbers = []
    for field in distinct:
        if not (match := LONE_VALUE.fullmatch(field)):
            raise ValueError(field)
        numbers.append(column.number(match[1]))
    return np.array([*numbers, math.nan])[codes]


def _count_rows(block: str) -> int:
    """The lines that are neither empty nor a comment: no fewer than the rows."""
    if len(block) > _ENDLESS:
        return block.count("\n") + 1
    characters = np.frombuffer(b"\n" + block.encode(errors="replace"), np.uint8)
    firsts = characters[1:][characters[:-1] == ord("\n")]
    return int(np.count_nonzero((firsts != ord("\n")) & (firsts != ord("%"))))


def _weight(tokens: list[str]) -> float:
    try:
        if (
            tokens[::2] == ["{", "}"]
            and len(tokens) == 3
            and 0 <= (weight := java_number(unquote(tokens[1]))) < math.inf
        ):
            return weight
    except (ValueError, OverflowError):
        pass
    raise LineError(f"only a weight of 0 or more, such as {{2}}, may follow a row, not {quoted(' '.join(tokens))}")
