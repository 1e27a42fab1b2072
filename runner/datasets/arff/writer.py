"""A Dataset as ARFF text that Weka reads back, whatever its names and labels hold."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from runner.datasets.arff.dates import ISO_PATTERN
from runner.datasets.dataset import Attribute, Dataset, number_label, plain_rows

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
    """Dense rows at full precision, with their weights. Save it as UTF-8."""
    frame = dataset.frame[[attribute.name for attribute in dataset.attributes]]
    rows = [_row(row, dataset.attributes) for row in plain_rows(frame)]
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
