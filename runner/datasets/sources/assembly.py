"""Files on disk, of any format, become one Dataset with its keys applied."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from runner.datasets.arff.reader import looks_like_arff, parse_arff
from runner.datasets.dataset import Dataset
from runner.datasets.size_limits import check_cells
from runner.datasets.sources.column_keys import check_names, class_column, recode
from runner.datasets.sources.file_names import common_stem, extension
from runner.datasets.sources.joining import join, keep_given_splits
from runner.datasets.sources.labels import find_labels
from runner.datasets.spec import DatasetSpec
from runner.datasets.spreadsheet.column_types import to_dataset
from runner.datasets.spreadsheet.layout import Table
from runner.datasets.spreadsheet.reader import drop_margins, parse_table, read_content, stack
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

_SUPERVISED_FILTER = re.compile(
    r"filters\.supervised\.(?:attribute|instance)\.(?!ClassOrder|StratifiedRemove)([A-Za-z]+)"
)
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
    declared: list[Dataset] = []
    tables: list[Table] = []
    sizes: list[int] = []
    for file in files:
        part = _read(file, spec, limits)
        if isinstance(part, Table):
            tables.append(part)
        else:
            declared.append(part)
        if declared and tables:
            raise InputError(
                f"{file.source}: its format is not that of {files[0].source}; use ARFF for both, or neither"
            )
        rows, width = part.cells.shape if isinstance(part, Table) else part.frame.shape
        if not rows and spec.train:
            raise InputError(f"{file.source}: there are no rows")
        sizes.append(rows)
        check_cells(sum(sizes) * width, file.source, limits)
    dataset = _from_tables(tables, files, spec) if tables else _from_declared(declared, files, spec, limits)
    dataset.warnings += files[0].warnings
    if spec.train:
        keep_given_splits(dataset, sizes)
    return dataset


def _read(file: DataFile, spec: DatasetSpec, limits: Limits) -> Dataset | Table:
    content = read_content(file.path, file.source, spec.encoding, limits)
    if isinstance(content, str) and (looks_like_arff(content) or extension(file.source) == ".arff"):
        if key := next((key for key in _TABLE_KEYS if getattr(spec, key) not in (None, {})), None):
            raise InputError(f"{file.source}: `{key}` applies to CSV and xlsx files, and this is ARFF")
        return parse_arff(content, file.source, limits)
    table = parse_table(content, file.source, spec, limits)
    if not len(table.cells):
        raise InputError(f"{file.source}: there are no rows below the header")
    drop_margins(table, spec)
    return table


def _from_tables(tables: list[Table], files: list[DataFile], spec: DatasetSpec) -> Dataset:
    table = stack(tables)
    if len(table.names) < 2:
        raise InputError(
            f"{files[0].source}: this is neither ARFF nor a table of two or more columns; if it is, set `separator`"
        )
    check_names(spec, table.names, files[0].source)
    dataset = to_dataset(table, spec, common_stem([file.source for file in files]))
    _choose_class(dataset, spec, table.names)
    return dataset


def _from_declared(parts: list[Dataset], files: list[DataFile], spec: DatasetSpec, limits: Limits) -> Dataset:
    first = files[0]
    dataset = join(parts, [file.source for file in files])
    names = list(dataset.frame.columns)
    dataset.labels = find_labels(dataset, first.path, limits)
    spec = _with_published_defaults(spec, first, dataset)
    check_names(spec, names, first.source)
    recode(dataset, spec, first.source)
    _choose_class(dataset, spec, names)
    if filters := dict.fromkeys(name for part in parts for name in _SUPERVISED_FILTER.findall(part.relation)):
        dataset.warnings.append(
            f"The relation's name shows that Weka's supervised filter {' and '.join(filters)} was applied. If it saw "
            "the rows that are tested here, scores are too high: start from the unfiltered file and use `steps`."
        )
    return dataset


def _with_published_defaults(spec: DatasetSpec, file: DataFile, dataset: Dataset) -> DatasetSpec:
    """The class and the columns to ignore, from OpenML, KEEL or the shipped table, unless the user's keys differ."""
    columns = dataset.frame.columns
    targets = [name for name in file.targets or filter(None, [dataset.class_name]) if name in columns]
    if len(targets) < len(file.targets) and spec.class_ is None:
        raise InputError(
            f"{file.source}: its default target {quoted(', '.join(file.targets))} is not a column; set `class`"
        )
    if len(targets) > 1:
        dataset.labels = targets
    class_name = spec.class_
    if class_name is None and len(targets) == 1 and targets[0] not in (*spec.drop, spec.group):
        class_name = targets[0]
    wanted = {class_name, spec.group, *spec.nominal, *(spec.targets or [])}
    ignored = [name for name in file.ignored if name in columns and name not in wanted]
    if ignored and file.source.startswith("openml:"):
        dataset.notes.append(f"Left out, as OpenML advises: {', '.join(ignored)}.")
    return spec.model_copy(update={"class_": class_name, "drop": [*spec.drop, *ignored]})


def _choose_class(dataset: Dataset, spec: DatasetSpec, names: list[str]) -> None:
    dataset.class_name = class_column(spec, names)
    if spec.class_ is None and dataset.class_name != names[-1] and not (spec.targets or dataset.labels):
        dataset.notes.append(f"The class is {quoted(dataset.class_name)}, the last column that is left.")
