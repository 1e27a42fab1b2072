"""The seed that some of Weka's schemes take from the data: the hash of one row's text."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

import numpy as np

_NEEDS_QUOTES = re.compile(r"""[ ,{}\\'"%\t\r\n]|\A\??\Z""")
_ESCAPES = str.maketrans({"\t": r"\t", "\r": r"\r", "\n": r"\n"} | {mark: "\\" + mark for mark in "\\'\"%"})
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def row_hash(cells: Sequence[float], values: Sequence[Sequence[str]]) -> int:
    """Java's ``String.hashCode`` of a row as Weka writes it. ``values`` are each column's labels, the class's too.

    >>> row_hash([1.0, 0.25], [("a", "b"), ()])  # "b,0.25"
    -1447199797
    """
    text = ",".join(
        "?" if math.isnan(cell) else _quoted(labels[int(cell)]) if labels else number_text(cell)
        for cell, labels in zip(cells, values, strict=True)
    )
    units = np.frombuffer(text.encode("utf-16-le"), np.uint16)[::-1]
    powers = np.full(len(units), 31, np.uint32)
    powers[0] = 1
    return int((units @ powers.cumprod(dtype=np.uint32)).view(np.int32))  # wraps around, as in Java


@lru_cache(maxsize=4096)
def _quoted(label: str) -> str:
    return f"'{label.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(label) else label


def number_text(number: float, decimals: int = 6) -> str:
    """A number as Weka prints it: rounded half up, without exponent or trailing zeros.

    >>> number_text(5.0), number_text(0.125, 2), number_text(-1e-9), number_text(1e22)
    ('5', '0.13', '-0', '10000000000000000000000')
    """
    text = repr(float(number))
    if not math.isfinite(number):
        return text.replace("inf", "∞").replace("nan", "NaN")
    if "e" in text or len(text) - text.index(".") - 1 > decimals:
        exact = Decimal(number if abs(number) < 1e9 else text)
        text = f"{exact.quantize(Decimal(1).scaleb(-decimals), context=_EXACT):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
