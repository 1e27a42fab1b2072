"""The seed that some of Weka's schemes take from the data: the hash of one row's text."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

import numpy as np

from runner.datasets.table import Table
from runner.resampling.java_random import JavaRandom

_NEEDS_QUOTES = re.compile(r"""[ ,{}\\'"%\t\r\n]|\A\??\Z""")
_ESCAPES = str.maketrans({"\t": r"\t", "\r": r"\r", "\n": r"\n"} | {mark: "\\" + mark for mark in "\\'\"%"})
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def data_seeded(table: Table, seed: int, rows: np.ndarray | None = None) -> JavaRandom:
    """The generator that Weka seeds with ``seed`` and a random row of the table, or of its ``rows``."""
    position = JavaRandom(seed).next_int(len(table if rows is None else rows))
    return JavaRandom(seed + _java_hash(row_text(table, position if rows is None else rows[position])))


def row_text(table: Table, row: int) -> str:
    """A row as Weka writes it, without its weight. A sparse row leaves out zeros and first labels."""
    header = table.header
    numbers = (table.X[[row]].toarray()[0] if table.is_sparse else table.X[row]).tolist()
    label = float(table.y[row])
    cells = dict(zip(header.predictor_positions, numbers, strict=True))
    cells[header.class_index] = math.nan if header.classes and label < 0 else label
    words = {}
    for j, cell in cells.items():
        if cell or not header.sparse:
            labels = header.columns[j].values
            words[j] = "?" if math.isnan(cell) else _quoted(labels[int(cell)]) if labels else number_text(cell)
    for j, texts in zip(header.text_positions, table.texts, strict=False):
        words[j] = "?" if texts[row] is None else _quoted(texts[row])
    if header.sparse:
        return "{" + ",".join(f"{j} {words[j]}" for j in sorted(words)) + "}"
    return ",".join(words[j] for j in sorted(words))


def _java_hash(text: str) -> int:
    """Java's ``String.hashCode``.

    >>> _java_hash("b,0.25")
    -1447199797
    """
    units = np.frombuffer(text.encode("utf-16-le"), np.uint16)
    return (int(units.dot(_powers_of_31(len(units)))) + 2**31) % 2**32 - 2**31  # wraps around, as in Java


@lru_cache(maxsize=64)
def _powers_of_31(count: int) -> np.ndarray:
    """The highest first, modulo 2³²."""
    powers = np.full(count, 31, np.uint32)
    powers[0] = 1
    return powers.cumprod(dtype=np.uint32)[::-1].copy()


@lru_cache(maxsize=4096)
def _quoted(label: str) -> str:
    return f"'{label.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(label) else label


def number_text(number: float, decimals: int = 6) -> str:
    """A number as Weka prints it: rounded half up, without exponent or trailing zeros.

    >>> number_text(5.0), number_text(0.125, 2), number_text(-1e-9), number_text(1e22)
    ('5', '0.13', '-0', '10000000000000000000000')
    """
    text = repr(float(number))
    if text.endswith(".0"):
        return text[:-2]
    if not math.isfinite(number):
        return text.replace("inf", "∞").replace("nan", "NaN")
    if "e" in text or len(text) - text.index(".") - 1 > decimals:
        exact = Decimal(number if abs(number) < 1e9 else text)
        text = f"{exact.quantize(Decimal(1).scaleb(-decimals), context=_EXACT):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
