"""Files on disk, of any format, become one Dataset with its keys applied."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from runner.datasets.arff import parse_arff
from runner.datasets.column_keys import check_names, class_column, recode
from runner.datasets.joining import join, keep_given_splits
from runner.datasets.labels import find_labels
from runner.datasets.model import Dataset
from runner.datasets.size_limits import check_cells
from runner.datasets.spec import DatasetSpec
from runner.datasets.text import decode, read_bytes, unify_line_ends
from runner.settings import Limits

_SUPERVISED_FILTER = re.compile(r"weka\.filters\.supervised\.(?:attribute|instance)\.(\w+)")
_TABLE_KEYS = ("sheet", "header", "separator", "decimal", "dates")


@dataclass(frozen=True)
class DataFile:
    """A file to read, and what its publisher says about it."""

    path: Path
    source: str
    """Its name in messages."""
    targets: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def assemble(files: list[DataFile], spec: DatasetSpec, limits: Limits) -> Dataset:
    """Join the files. If ``spec`` has ``train``, they are training and test files in turn."""
    parts, cells = [], 0
    for file in files:
        parts.append(_read(file, spec, limits))
        cells += parts[-1].frame.size
        check_cells(cells, file.source, limits)
    sizes = [len(part.frame) for part in parts]
    first = files[0]
    dataset = join(parts, [file.source for file in files])
    dataset.labels = find_labels(dataset, first.path, limits)
    spec = _with_defaults(spec, first, dataset)
    check_names(spec, list(dataset.frame.columns), first.source)
    recode(dataset, spec, first.source)
    dataset.class_name = class_column(spec, list(dataset.frame.columns))
    if spec.train:
        keep_given_splits(dataset, sizes)
    return dataset


def _read(file: DataFile, spec: DatasetSpec, limits: Limits) -> Dataset:
    text = unify_line_ends(decode(read_bytes(file.path, file.source, limits), file.source, spec.encoding))
    return parse_arff(text, file.source, limits)


def _with_defaults(spec: DatasetSpec, file: DataFile, dataset: Dataset) -> DatasetSpec:
    class_name = spec.class_ or (file.targets[0] if file.targets else dataset.class_name)
    ignored = [name for name in file.ignored if name not in (class_name, spec.group)]
    return spec.model_copy(update={"class_": class_name, "drop": [*spec.drop, *ignored]})
