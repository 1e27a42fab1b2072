"""ARFF text as a Dataset, read as Weka reads it. KEEL's ``.dat`` files are a dialect."""

import re

from runner.datasets.arff.header import Header, parse_header
from runner.datasets.arff.rows import RowReader
from runner.datasets.arff.tokens import LineError
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.size_limits import check_cells
from runner.datasets.text import quoted, unify_line_ends
from runner.errors import InputError, suggest
from runner.settings import DEFAULT_LIMITS, Limits

_SPARSE_ROW = re.compile(r"(?:[\x00-\x20,]++|%.*+)*+\{")


def parse_arff(text: str, source: str, limits: Limits = DEFAULT_LIMITS, *, fast: bool = True) -> Dataset:
    r"""``source`` names the file in errors. ``fast=False`` reads token by token, to the same result.

    >>> parse_arff("@relation r\n@attribute ill {no,yes}\n@data\nyes\n?", "r.arff").y.tolist()
    ['yes', nan]
    """
    text = unify_line_ends(text)
    header = parse_header(text, source, limits, keel=source.lower().removesuffix(".gz").endswith(".dat"))
    dataset = parse_data(
        header.relation or "",
        header.attributes,
        text,
        source,
        limits,
        start=header.data_start,
        keel=header.keel,
        fast=fast,
    )
    if header.roles:
        _apply_keel_roles(dataset, header, source)
    return dataset


def parse_data(
    relation: str,
    attributes: list[Attribute],
    text: str,
    source: str,
    limits: Limits,
    *,
    start: int = 0,
    keel: bool = False,
    fast: bool = True,
) -> Dataset:
    """Read the rows from position ``start`` on. If the first is sparse, so is the dataset."""
    cells = 0

    def claim_cells(count: int) -> None:
        nonlocal cells
        cells += count
        check_cells(cells, source, limits)

    try:
        reader = RowReader(attributes, keel, claim_cells)
        dataset = reader.read_sparse(text, start) if _SPARSE_ROW.match(text, start) else reader.read(text, start, fast)
    except LineError as error:
        line = text.count("\n", 0, start) + reader.line + 1
        raise InputError(f"{source}, line {line}: {error}") from None
    except RecursionError:
        raise InputError(f"{source}: its relational attributes are nested too deeply to read") from None
    dataset.relation = relation
    return dataset


def _apply_keel_roles(dataset: Dataset, header: Header, source: str) -> None:
    """``@outputs`` names the class, and an attribute that is in neither list takes no part."""
    names = dataset.names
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
