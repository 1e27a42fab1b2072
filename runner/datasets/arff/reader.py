"""ARFF text as a Dataset, read as Weka reads it. KEEL's ``.dat`` files are a dialect."""

import re

from runner.datasets.arff.header import Header, parse_header
from runner.datasets.arff.rows import RowReader
from runner.datasets.arff.tokens import LineError
from runner.datasets.dataset import Dataset
from runner.datasets.size_limits import check_cells
from runner.datasets.text import quoted, unify_line_ends
from runner.errors import InputError, suggest
from runner.settings import DEFAULT_LIMITS, Limits

_START = re.compile(r"(?:[\x00-\x20,]++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)


def looks_like_arff(text: str) -> bool:
    return bool(_START.match(text))


def parse_arff(text: str, source: str, limits: Limits = DEFAULT_LIMITS, *, fast: bool = True) -> Dataset:
    r"""``source`` names the file in errors. ``fast=False`` reads token by token, to the same result.

    >>> parse_arff("@relation r\n@attribute ill {no,yes}\n@data\nyes\n?", "r.arff").y.tolist()
    ['yes', nan]
    """
    text = unify_line_ends(text)
    cells = 0

    def claim_cells(count: int) -> None:
        nonlocal cells
        cells += count
        check_cells(cells, source, limits)

    try:
        header = parse_header(text, source, limits, keel=source.lower().removesuffix(".gz").endswith(".dat"))
        reader = RowReader(header.attributes, header.keel, claim_cells)
        frame, weights = reader.read(text, header.data_start, fast)
    except LineError as error:
        line = text.count("\n", 0, header.data_start) + reader.line + 1
        raise InputError(f"{source}, line {line}: {error}") from None
    except RecursionError:
        raise InputError(f"{source}: its relational attributes are nested too deeply to read") from None
    dataset = Dataset(header.relation or "", header.attributes, frame, weights if (weights != 1).any() else None)
    if header.roles:
        _apply_keel_roles(dataset, header, source)
    return dataset


def _apply_keel_roles(dataset: Dataset, header: Header, source: str) -> None:
    """``@outputs`` names the class, and an attribute that is in neither list takes no part."""
    names = list(dataset.frame.columns)
    spellings = {name.lower(): name for name in names} | {name: name for name in names}
    inputs, outputs = (
        [spellings.get(name) or spellings.get(name.lower(), name) for name in header.roles.get(role, [])]
        for role in ("inputs", "outputs")
    )
    for name in inputs + outputs:
        if name not in spellings:
            raise InputError(f"{source}: @inputs or @outputs names the unknown {quoted(name)}; {suggest(name, names)}")
    listed = {*inputs, *outputs}
    others = [name for name in names if name not in listed]
    if inputs and outputs and others:
        dataset.drop(others)
        dataset.notes.append(f"Left out, as neither @inputs nor @outputs lists them: {', '.join(others)}.")
    outputs = outputs or (others if inputs else [])
    if len(outputs) == 1:
        dataset.class_name = outputs[0]
    elif outputs:
        dataset.labels = outputs
