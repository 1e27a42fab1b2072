"""Files on disk, of any format, or a frame, become one Dataset with its keys applied."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from runner.datasets.arff.reader import parse_arff
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.formats import c45
from runner.datasets.formats.detect import Content, read_content
from runner.datasets.formats.frames import from_frame
from runner.datasets.formats.libsvm import parse_libsvm
from runner.datasets.size_limits import check_cells
from runner.datasets.sources.column_keys import apply_task, check_names, class_column, match_columns, recode
from runner.datasets.sources.file_names import common_stem, extension
from runner.datasets.sources.joining import check_same_columns, join, keep_given_splits
from runner.datasets.sources.labels import find_labels
from runner.datasets.spec import EVERY_COLUMN, DatasetSpec
from runner.datasets.spreadsheet.column_types import to_dataset
from runner.datasets.spreadsheet.reader import read_sheets, stack
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

_SUPERVISED_FILTER = re.compile(
    r"filters\.supervised\.(?:attribute|instance)\.(?!ClassOrder|StratifiedRemove)([A-Za-z]+)"
)
_TABLE_KEYS = ("sheet", "header", "separator", "decimal", "dates")


class NoTestClasses(InputError):
    """A given test file cannot be scored, though a model can predict it."""


@dataclass(frozen=True, kw_only=True)
class DataFile:
    """A file to read, and what its publisher says about it."""

    path: Path
    source: str
    """Its name in messages."""
    targets: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def assemble(files: list[DataFile], spec: DatasetSpec, limits: Limits, expected: Mapping[str, Attribute]) -> Dataset:
    """Join the files. If ``spec`` has ``train``, they are training and test files in turn.

    If attributes are ``expected``, a table's columns get their types, and its other columns are left out.
    """
    contents = [read_content(file.path, file.source, spec.encoding, limits) for file in files]
    for content in contents:
        if content.format != contents[0].format and {content.format, contents[0].format} != {"csv", "xlsx"}:
            raise InputError(f"{content.source}: its format is not that of {files[0].source}; use one format for both")
    if expected and contents[0].format not in ("csv", "xlsx"):
        spec = spec.model_copy(update={"dates": {}})
    if parts := _declared_parts(contents, files, spec, limits, expected):
        sizes = [part.n_rows for part in parts]
        spec = _as_spelled(spec, expected, parts[0].names)[0] if expected else spec
        dataset = _from_declared(parts, files, spec, limits)
        apply_task(dataset, spec, files[0].source, guess=contents[0].format == "libsvm" and not expected)
    else:
        dataset, sizes = _from_tables(contents, spec, limits, expected)
    dataset.relation = dataset.relation or (
        "" if contents[0].format == "arff" else common_stem([f.source for f in files])
    )
    dataset.notes += [note for content in contents for note in content.notes]
    dataset.warnings += files[0].warnings
    if spec.train:
        keep_given_splits(dataset, sizes)
    return dataset


def assemble_frame(spec: DatasetSpec, name: str, limits: Limits) -> Dataset:
    """The dataset of the ``frame`` key. The frame itself is not changed."""
    _refuse_keys(spec, (*_TABLE_KEYS, "encoding"), name, "a frame")
    names = [str(column) for column in spec.frame.columns]
    check_cells(spec.frame.size, name, limits)
    dataset = from_frame(
        spec.frame,
        name,
        {*(spec.targets or [class_column(spec, names)]), *spec.nominal, *filter(None, [spec.group])},
        spec.drop,
    )
    check_names(spec, names, name)
    recode(dataset, spec, name)
    _choose_class(dataset, spec, names)
    apply_task(dataset, spec, name, guess=not spec.targets)
    return dataset


def _as_spelled(
    spec: DatasetSpec, expected: Mapping[str, Attribute], names: list[str]
) -> tuple[DatasetSpec, dict[str, Attribute]]:
    """A model's keys and its attributes, with the names that a file's columns have."""
    found = match_columns(expected.values(), names)
    spelling = {one.name: name for name, one in found.items()} | {EVERY_COLUMN: EVERY_COLUMN}
    missing = {spelling[name]: values for name, values in spec.missing.items() if name in spelling}
    dates = {spelling[name]: pattern for name, pattern in spec.dates.items() if name in spelling}
    return spec.model_copy(update={"missing": missing, "dates": dates}), {
        name: replace(one, name=name) for name, one in found.items()
    }


def _refuse_keys(spec: DatasetSpec, keys: tuple[str, ...], source: str, what: str) -> None:
    if key := next((key for key in keys if getattr(spec, key) not in (None, {})), None):
        raise InputError(f"{source}: `{key}` applies to CSV and xlsx files, and this is {what}")


def _declared_parts(
    contents: list[Content], files: list[DataFile], spec: DatasetSpec, limits: Limits, expected: Mapping[str, Attribute]
) -> list[Dataset]:
    """A dataset per file, if their format says what the columns are."""
    if contents[0].format == "arff":
        _refuse_keys(spec, _TABLE_KEYS, files[0].source, "ARFF")
        return [parse_arff(content.data, content.source, limits) for content in contents]
    if contents[0].format == "libsvm":
        _refuse_keys(spec, _TABLE_KEYS, files[0].source, "LIBSVM's format")
        return parse_libsvm(contents, limits, list(expected))
    named = chain(expected, *spec.named_columns.values())
    is_table = spec.header or spec.separator or any(re.fullmatch(r"column\d+", name) for name in named)
    if is_table or not all(map(_may_be_c45, contents)):
        return []
    parts = [c45.parse_c45(one.data, file.path, file.source, limits) for one, file in zip(contents, files, strict=True)]
    return [part for part in parts if part] if all(parts) else []


def _may_be_c45(content: Content) -> bool:
    return content.format == "csv" and extension(content.source) in c45.EXTENSIONS


def _without_classes(source: str, class_name: str) -> InputError:
    return NoTestClasses(
        f"{source}: this test file has no values for the class {quoted(class_name)}, so nothing can be scored. "
        f"To label its rows, save a model with `train`, and then run: arff-runner predict MODEL {source}"
    )


def _from_tables(
    contents: list[Content], spec: DatasetSpec, limits: Limits, expected: Mapping[str, Attribute]
) -> tuple[Dataset, list[int]]:
    """The dataset, and the number of rows from each file."""
    contents = [one._replace(data=c45.without_punctuation(one.data)) if _may_be_c45(one) else one for one in contents]
    sources = [content.source for content in contents]
    sheets = read_sheets(contents, spec, limits, [name for name, one in expected.items() if one.type != "numeric"])
    names, sizes = list(sheets[0].columns), [len(sheet.lines) for sheet in sheets]
    if len(names) < 2 and not expected:
        raise InputError(
            f"{sources[0]}: this is neither ARFF nor a table of two or more columns; if it is, set `separator`"
        )
    check_cells(sum(sizes) * len(names), sources[-1], limits)
    if expected:
        spec, expected = _as_spelled(spec, expected, names)
    check_names(spec, names, sources[0])
    class_name = class_column(spec, names)
    test_files = range(1, len(sheets), 2) if spec.train and not spec.targets else ()
    for i in test_files:
        if set(names) - set(sheets[i].columns) == {class_name}:
            raise _without_classes(sources[i], class_name)
    check_same_columns([sheet.columns for sheet in sheets], sources)
    if expected:
        spec = spec.model_copy(update={"drop": [name for name in names if name not in expected]})
    dataset = to_dataset(stack(sheets), spec, "", expected)
    if not expected:
        _choose_class(dataset, spec, names)
    for i in test_files:
        if np.split(dataset.y.isna().to_numpy(), np.cumsum(sizes))[i].all():
            raise _without_classes(sources[i], class_name)
    return dataset, sizes


def _from_declared(parts: list[Dataset], files: list[DataFile], spec: DatasetSpec, limits: Limits) -> Dataset:
    first, names, source = parts[0], parts[0].names, files[0].source
    check_cells(sum(part.n_cells for part in parts), files[-1].source, limits)
    labels = first.labels = find_labels(first, files[0].path, limits)
    spec = _with_published_defaults(spec, files[0], first)
    check_names(spec, names, source)
    targets = {*(spec.targets or labels or ()), class_column(spec, names)}
    for i, (part, file) in enumerate(zip(parts, files, strict=True) if spec.train else ()):
        if not part.n_rows:
            raise InputError(f"{file.source}: there are no rows")
        if i % 2 and not any(name in part.names and part.column(name).count() for name in targets):
            raise _without_classes(file.source, class_column(spec, names))
    trained = set(names) - targets - {spec.group} if spec.train and len(parts) == 2 else set()
    dataset = join(parts, [file.source for file in files], trained)
    recode(dataset, spec, source)
    _choose_class(dataset, spec, names)
    if filters := dict.fromkeys(name for part in parts for name in _SUPERVISED_FILTER.findall(part.relation)):
        dataset.warnings.append(
            f"The relation's name shows that Weka's supervised filter {' and '.join(filters)} was applied. If it saw "
            "the rows that are tested here, scores are too high: start from the unfiltered file and use `steps`."
        )
    return dataset


def _with_published_defaults(spec: DatasetSpec, file: DataFile, dataset: Dataset) -> DatasetSpec:
    """The class and the columns to ignore, from OpenML, KEEL or the shipped table, unless the user's keys differ."""
    columns = set(dataset.names)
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
    if file.source.startswith("openml:") and not (file.targets or spec.class_ or spec.targets):
        dataset.warnings.append("OpenML names no target for this dataset, so the last column is taken. Set `class`.")
    wanted = {class_name, spec.group, *spec.nominal, *(spec.targets or [])}
    ignored = [name for name in file.ignored if name in columns and name not in wanted]
    if ignored and file.source.startswith("openml:"):
        dataset.notes.append(f"Left out, as OpenML advises: {', '.join(ignored)}.")
    return spec.model_copy(update={"class_": class_name, "drop": [*spec.drop, *ignored]})


def _choose_class(dataset: Dataset, spec: DatasetSpec, names: list[str]) -> None:
    dataset.class_name = class_column(spec, names)
    if spec.class_ is None and dataset.class_name != names[-1] and not (spec.targets or dataset.labels):
        dataset.notes.append(f"The class is {quoted(dataset.class_name)}, the last column that is left.")
