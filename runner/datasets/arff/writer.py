"""A Dataset as ARFF text that Weka reads back, whatever its names and labels hold."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from runner.datasets.arff.dates import ISO_PATTERN
from runner.datasets.dataset import Attribute, Dataset, number_label, plain_rows
from runner.datasets.sparse import SparseDataset

_BARE = re.compile(r"""[^\x00-\x20,%'"{}\\]+""")
_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
    | {chr(code): f"\\{code:03o}" for code in range(32) if chr(code) not in "\n\r\t"}
)


def quote(text: str) -> str:
    r"""The text as one ARFF token.

    >>> print(quote("plain"), quote("it's"), quote("?"), quote(""))
    plain 'it\'s' '?' ''
    """
    return text if _BARE.fullmatch(text) and text != "?" else f"'{text.translate(_ESCAPES)}'"


def format_arff(dataset: Dataset) -> str:
    """Rows at full precision, with their weights; sparse ones if the dataset is sparse. Save it as UTF-8."""
    if isinstance(dataset, SparseDataset):
        rows = list(_sparse_rows(dataset))
    else:
        rows = [_row(row, dataset.attributes) for row in plain_rows(dataset.frame[dataset.names])]
    if dataset.weights is not None:
        rows = [f"{row},{{{number_label(weight)}}}" for row, weight in zip(rows, dataset.weights, strict=True)]
    lines = [f"@relation {quote(dataset.relation)}", "", *_declarations(dataset.attributes), "", "@data", *rows]
    return "\n".join(lines) + "\n"


def _declarations(attributes: Sequence[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        kind: str = attribute.type
        if kind == "nominal":
            kind = "{" + ",".join(map(quote, attribute.values)) + "}"
        elif kind == "date":
            kind = f'date "{ISO_PATTERN}.SSS"'
        yield f"@attribute {quote(attribute.name)} {kind}"
        if attribute.type == "relational":
            yield from _declarations(attribute.children)
            yield f"@end {quote(attribute.name)}"


def _sparse_rows(dataset: SparseDataset) -> Iterator[str]:
    attributes, matrix = dataset.attributes, dataset.matrix
    in_full = {
        j: plain_rows(dataset.column(one.name).to_frame())
        for j, one in enumerate(attributes)
        if one.type not in ("numeric", "nominal")
    }
    for i, (start, end) in enumerate(pairwise(matrix.indptr.tolist())):
        cells: dict[int, Any] = {}
        for j, number in zip(matrix.indices[start:end].tolist(), matrix.data[start:end].tolist(), strict=True):
            labels = attributes[j].values
            cells[j] = None if math.isnan(number) else labels[int(number)] if labels else number
        cells |= {j: rows[i][0] for j, rows in in_full.items()}
        yield "{" + ",".join(f"{j} {_value(cells[j], attributes[j])}" for j in sorted(cells)) + "}"


def _row(values: list[Any], attributes: Sequence[Attribute]) -> str:
    return ",".join(map(_value, values, attributes))


def _value(value: Any, attribute: Attribute) -> str:
    if value is None:
        return "?"
    if attribute.type == "numeric":
        return number_label(value).replace("inf", "Infinity")
    if attribute.type == "date":
        return value if "." in value else f"{value}.000"
    if attribute.type == "relational":
        return quote("\n".join(_row(row, attribute.children) for row in value))
    return quote(str(value))
