"""What a dataset holds, in words and as JSON, and what looks wrong with it."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, plain_rows
from runner.datasets.sources.joining import row_contents
from runner.datasets.text import quoted

_NAMED_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")


def as_json(dataset: Dataset) -> dict[str, Any]:
    """All of the dataset: relation, attributes, rows and, unless all are 1, weights."""
    attributes = [
        {"name": one.name, "type": one.type} | ({"values": list(one.values)} if one.type == "nominal" else {})
        for one in dataset.attributes
    ]
    content = {"relation": dataset.relation, "attributes": attributes, "rows": plain_rows(dataset.frame)}
    return content if dataset.weights is None else content | {"weights": dataset.weights.tolist()}


def summarise(dataset: Dataset) -> str:
    """Plain text: the sizes, the class or labels, each column, and the notes and warnings."""
    rows, width = dataset.frame.shape
    missing = int(dataset.frame.isna().to_numpy().sum())
    lines = [f"{_printable(dataset.relation)}: {rows:,} rows, {width:,} attributes, {missing:,} missing values"]
    if dataset.labels:
        lines.append(f"Labels ({len(dataset.labels)}): {_some(dataset.labels, 20)}")
    elif isinstance(dataset.y.dtype, pd.CategoricalDtype):
        counts = [f"{label} ({count:,})" for label, count in dataset.y.value_counts(sort=False).items()]
        lines.append(f"Class {_printable(str(dataset.y.name))}: {_some(counts, 20)}")
    if dataset.weights is not None:
        lines.append(f"Rows have weights, which sum to {dataset.weights.sum():g}")
    said = remarks(dataset) + [f"Warning: {doubt}" for doubt in suspicions(dataset)]
    return "\n\n".join(filter(None, ["\n".join(lines), describe_columns(dataset, most=None), "\n".join(said)]))


def remarks(dataset: Dataset) -> list[str]:
    """The notes and warnings from reading it, a line each."""
    return [f"Note: {note}" for note in dataset.notes] + [f"Warning: {warning}" for warning in dataset.warnings]


def describe_columns(dataset: Dataset, most: int | None = 60) -> str:
    """A plain-text table of how each column was understood. Past ``most`` columns, the middle ones are only counted."""
    attributes = dataset.attributes
    roles = dict.fromkeys(dataset.labels, " (label)") if dataset.labels else {str(dataset.y.name): " (class)"}
    hidden = [one for one in attributes[most - 10 : -10] if one.name != dataset.y.name] if most else []
    left_out = {one.name for one in hidden}
    table = [("#", "column", "type", "missing", "values")]
    for number, one in enumerate(attributes, 1):
        if one.name not in left_out:
            column = dataset.frame[one.name]
            name = _printable(one.name) + roles.get(one.name, "")
            table.append((str(number), name, one.type, f"{column.isna().sum():,}", _values(one, column.dropna())))
    widths = [max(len(row[j]) for row in table) for j in range(4)]
    lines = [
        f"{number:>{widths[0]}}  {name:<{widths[1]}}  {kind:<{widths[2]}}  {missing:>{widths[3]}}  {values}".rstrip()
        for number, name, kind, missing, values in table
    ]
    if hidden:
        kinds = pd.Series([one.type for one in hidden]).value_counts()
        lines.append(f"and {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())} more; `inspect` lists them all")
    return "\n".join(lines)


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
    return ", ".join(map(_printable, list(names)[:most])) + ", …" * (len(names) > most)


def suspicions(dataset: Dataset, ignore: Collection[str] = ()) -> list[str]:
    """Warnings of identifier-like columns and duplicate rows. ``ignore`` names non-features, such as the group."""
    outputs = {*(dataset.labels or [dataset.y.name])}
    found = []
    for one in dataset.attributes:
        if (
            one.name not in outputs
            and one.name not in ignore
            and (reason := _identifies(one, dataset.frame[one.name].dropna()))
        ):
            found.append(f"{quoted(one.name)} looks like an identifier: {reason}.")
    compared = [one.name for one in dataset.attributes if one.type != "string"]  # no learner sees strings
    if compared and (duplicates := len(dataset.frame) - len(np.unique(row_contents(dataset.frame[compared])))):
        found.append(
            f"Duplicate rows: {duplicates:,} of {len(dataset.frame):,}. "
            "Copies on both sides of a split flatter scores, unless they are separate observations."
        )
    return found


def _identifies(attribute: Attribute, known: pd.Series) -> str:
    if attribute.type not in ("numeric", "nominal", "string") or len(known) < 10:
        return ""
    is_named_so = bool(_NAMED_ID.search(attribute.name))
    if attribute.type == "numeric" and (known % 1 != 0).any():
        return ""
    distinct = known.nunique()
    is_unique = distinct >= 0.95 * len(known)
    if attribute.type == "numeric" and is_unique and not is_named_so:
        is_sorted = known.is_monotonic_increasing or known.is_monotonic_decreasing
        is_unique = is_sorted or known.max() - known.min() < 1.5 * len(known)
    if is_unique:
        advice = "as a string it is left out" if attribute.type == "string" else "list it under `drop`"
        return f"nearly every row has a value of its own; {advice}"
    if is_named_so and distinct >= 5:
        return f"if its {distinct:,} values are people or sites with several rows each, make it the `group`"
    return ""
