"""What a dataset holds, in words and as JSON."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import Attribute, Dataset, plain_rows
from runner.datasets.sparse import SparseDataset
from runner.datasets.text import quoted
from runner.words import count

_INFINITIES = {np.inf: "Infinity", -np.inf: "-Infinity"}
"""JSON has no such numbers, so they are written as text."""


def as_json(dataset: Dataset) -> dict[str, Any]:
    """All of the dataset: relation, attributes, rows and, unless all are 1, weights."""
    attributes = [
        {"name": one.name, "type": one.type} | ({"values": list(one.values)} if one.type == "nominal" else {})
        for one in dataset.attributes
    ]
    content = {"relation": dataset.relation, "attributes": attributes, "rows": _finite(plain_rows(dataset.frame))}
    return content if dataset.weights is None else content | {"weights": dataset.weights.tolist()}


def _finite(cell: Any) -> Any:
    return [_finite(inner) for inner in cell] if isinstance(cell, list) else _INFINITIES.get(cell, cell)


def summarise(dataset: Dataset) -> str:
    """Plain text: the sizes, the class or labels, each column, and the notes and warnings."""
    is_sparse = isinstance(dataset, SparseDataset)
    sizes = {"row": dataset.n_rows, "attribute": len(dataset.attributes), "missing value": _count_missing(dataset)}
    size = ", ".join(count(n, noun) for noun, n in sizes.items())
    lines = [f"{_printable(dataset.relation)}: {size}"]
    if is_sparse:
        lines.append(f"Sparse, with {dataset.n_cells:,} stored cells")
    if duplicates := dataset.n_rows - len(pd.unique(dataset.row_hashes(dataset.names))):
        lines.append(f"Rows that repeat an earlier one: {duplicates:,}")
    if dataset.labels:
        lines.append(f"Labels ({len(dataset.labels)}): {_some(dataset.labels, 20)}")
    elif isinstance(dataset.y.dtype, pd.CategoricalDtype):
        counts = [f"{label} ({n:,})" for label, n in dataset.y.value_counts(sort=False).items()]
        lines.append(f"Class {_printable(str(dataset.y.name))}: {_some(counts, 20)}")
    if dataset.weights is not None:
        lines.append(f"Rows have weights, which sum to {dataset.weights.sum():g}")
    said = remarks(dataset) + [f"Warning: {warning}" for warning in dataset_warnings(dataset)]
    columns = describe_columns(dataset, most=1000 if is_sparse else None)
    return "\n\n".join(filter(None, ["\n".join(lines), columns, "\n".join(said)]))


def _count_missing(dataset: Dataset) -> int:
    if isinstance(dataset, SparseDataset):
        return int(np.isnan(dataset.matrix.data).sum() + sum(one.isna().sum() for one in dataset.objects.values()))
    return int(dataset.frame.isna().to_numpy().sum())


def remarks(dataset: Dataset) -> list[str]:
    """The notes and warnings from reading it, a line each."""
    return [f"Note: {note}" for note in dataset.notes] + [f"Warning: {warning}" for warning in dataset.warnings]


def describe_columns(dataset: Dataset, most: int | None = 60) -> str:
    """A plain-text table of how each column was understood. Past ``most`` columns, the middle ones are only counted."""
    attributes, class_name = dataset.attributes, str(dataset.y.name)
    roles = dict.fromkeys(dataset.labels, " (label)") if dataset.labels else {class_name: " (class)"}
    hidden = {one.name: one.type for one in attributes[most - 10 : -10] if one.name != class_name} if most else {}
    rows = []
    for number, one in enumerate(attributes, 1):
        if one.name not in hidden:
            column, name = dataset.column(one.name), _printable(one.name) + roles.get(one.name, "")
            rows.append([number, name, one.type, f"{column.isna().sum():,}", _values(one, column.dropna())])
    headings, alignments = ["#", "column", "type", "missing", "values"], ["right", "left", "left", "right", "left"]
    table = tabulate(rows, headings, tablefmt="plain", colalign=alignments, disable_numparse=True)
    if not hidden:
        return table
    return f"{table}\nand {', '.join(f'{n:,} {kind}' for kind, n in Counter(hidden.values()).most_common())} more"


def _values(attribute: Attribute, known: pd.Series) -> str:
    if attribute.type == "nominal":
        return f"{len(attribute.values):,}: {_some(attribute.values, 6)}"
    if known.empty:
        return ""
    if attribute.type == "numeric":
        return f"{known.min():g} to {known.max():g}, {known.nunique():,} distinct"
    if attribute.type == "date":
        return f"{known.min()} to {known.max()}".replace(" 00:00:00", "")
    if attribute.type == "string":
        return f"{known.nunique():,} distinct, such as {quoted(known.iloc[0])}"
    return f"bags of {_some([child.name for child in attribute.children], 6)}"


def _printable(text: str) -> str:
    return quoted(text)[1:-1]


def _some(names: Collection[str], most: int) -> str:
    shown = [_printable(name) for name in list(names)[:most]]
    return ", ".join([*shown, "…"] if len(names) > most else shown)
