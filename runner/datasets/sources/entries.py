"""From the entries of an experiment file's ``datasets`` to Datasets."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.sources.assembly import DataFile, assemble, assemble_frame
from runner.datasets.sources.builtin import BUILTIN, UCI
from runner.datasets.sources.downloads import download, fetch_openml
from runner.datasets.sources.file_names import common_stem, extension, is_url, split_pair, stem
from runner.datasets.spec import DatasetSpec
from runner.datasets.text import no_such_file, quoted
from runner.errors import InputError, suggest
from runner.paths import resolve_path
from runner.settings import DEFAULT_LIMITS, Limits
from runner.words import listing

FOLD = "{fold}"


class _AbsentError(InputError):
    """A file is not there, which ``optional`` forgives."""


def expand(specs: list[DatasetSpec], base: Path) -> tuple[list[DatasetSpec], list[str], list[str]]:
    """One named spec per dataset, with notes and warnings. Reads no file and downloads nothing."""
    named: dict[str | None, DatasetSpec] = {}
    notes: list[str] = []
    warnings: list[str] = []
    for spec in specs:
        try:
            found = _expand_one(spec, base, warnings)
        except _AbsentError:
            if not spec.optional:
                raise
            place = listing(_paths(spec))
            notes.append(f"The optional dataset {quoted(_name(spec))} is skipped. To include it, provide {place}.")
            continue
        for one in found:
            if other := named.get(one.name):
                raise InputError(
                    f"two datasets are named {quoted(one.name)} ({_paths(other)[0]} and {_paths(one)[0]}); "
                    "give each an entry with its own `name`"
                )
            named[one.name] = one
    return list(named.values()), notes, warnings


def load(spec: DatasetSpec, base: Path, limits: Limits = DEFAULT_LIMITS, expected: Sequence[Attribute] = ()) -> Dataset:
    """Read one dataset, with paths relative to ``base``, and apply its keys. `read_like` explains ``expected``."""
    paths = _split_files(spec, base) if spec.train else _paths(spec)
    if spec.frame is not None:
        dataset = assemble_frame(spec, _name(spec), limits)
    else:
        files = [_locate(path, base, limits) for path in paths]
        dataset = assemble(files, spec, limits, {attribute.name: attribute for attribute in expected})
    dataset.name, dataset.shipped = _name(spec), len(paths) == 1 and paths[0].startswith("builtin:")
    if spec.path and not (dataset.labels or spec.targets) and (pair := split_pair(paths)):
        dataset.warnings.append(
            f"{pair[0]} and {pair[1]} look like a given split, and joining them mixes their rows: scores will not "
            "compare with those on that split. To keep it, use the keys `train` and `test`."
        )
    return dataset


def _paths(spec: DatasetSpec) -> list[str]:
    """The paths as written."""
    if spec.frame is not None:
        if spec.path or spec.train or spec.test:
            raise InputError(f"the dataset {quoted(spec.name or 'frame')} has both `frame` and a file; keep one")
        return ["frame"]
    if spec.path and spec.train is None and spec.test is None:
        paths = [spec.path] if isinstance(spec.path, str) else spec.path
        if any(FOLD in path for path in paths):
            raise InputError(f"{paths[0]}: {FOLD} belongs in `train` and `test`, not in `path`")
        return paths
    if spec.train and spec.test and spec.path is None:
        return [spec.train, spec.test]
    which = spec.name or spec.train or spec.test
    raise InputError(
        f"{f'the dataset {quoted(which)}' if which else 'a dataset'} needs either `path`, or both `train` and `test`"
    )


def _name(spec: DatasetSpec) -> str:
    return spec.name or common_stem(_paths(spec))


def _expand_one(spec: DatasetSpec, base: Path, warnings: list[str]) -> list[DatasetSpec]:
    written = _paths(spec)
    if spec.frame is not None:
        return [spec.model_copy(update={"name": _name(spec)})]
    if not spec.path:
        for path in _split_files(spec, base):
            if _matches(path, base) != [path]:
                raise InputError(f"{path}: `train` and `test` name one file each; for several folds, use {FOLD}")
        return [spec.model_copy(update={"name": _name(spec)})]
    paths = [match for path in written for match in _matches(path, base)]
    if isinstance(spec.path, list):
        if len(set(paths)) < len(paths):
            raise InputError(f"{max(paths, key=paths.count)}: `path` joins this file twice")
        return [spec.model_copy(update={"path": paths, "name": spec.name or common_stem(paths)})]
    if spec.name and len(paths) > 1:
        raise InputError(
            f"{spec.path} stands for {len(paths)} datasets, which cannot share the name {quoted(spec.name)}; "
            f'remove `name`, or join them with path = ["{spec.path}"]'
        )
    if pair := split_pair(paths):
        warnings.append(
            f"{spec.path} matches {pair[0]} and {pair[1]}, which look like a given split but count as separate "
            "datasets. To train on one and test on the other, use the keys `train` and `test`."
        )
    return [spec.model_copy(update={"path": path, "name": spec.name or stem(path)}) for path in paths]


def _is_local(path: str) -> bool:
    return not (is_url(path) or path.startswith(("builtin:", "openml:")))


def _glob(pattern: str, base: Path) -> list[str]:
    pattern = pattern.replace("\\", "/")
    if pattern.startswith("~/"):
        pattern = glob.escape(str(Path.home())) + pattern[1:]
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute patterns)
    return [Path(path).as_posix() for path in found if (base / path).is_file()]


def _matches(path: str, base: Path) -> list[str]:
    """What a path stands for, with numbers in names in rising order."""
    if path == "builtin:uci":
        return [f"builtin:{name}" for name in UCI]
    if path.startswith("builtin:"):
        _builtin(path)
    if not _is_local(path) or resolve_path(path, base).exists():
        return [path]
    if not re.search(r"[*?\[]", path):
        raise _AbsentError(str(no_such_file(resolve_path(path, base), path)))
    # Mulan's label files and Excel's lock files lie beside the data.
    found = [match for match in _glob(path, base) if extension(match) != ".xml" and not stem(match).startswith("~$")]
    if not found:
        raise _AbsentError(f"{path}: no file matches")
    return sorted(found, key=lambda match: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), match), match))


def _split_files(spec: DatasetSpec, base: Path) -> list[str]:
    """The first fold's training file, its test file, the next fold's training file, and so on."""
    patterns = _paths(spec)
    if not any(FOLD in pattern for pattern in patterns):
        return patterns
    folds = sorted({fold for pattern in patterns for fold in _folds(pattern, base)}, key=int)
    if not folds:
        raise _AbsentError(f"{spec.train}: no file on disk matches, with a number for {FOLD}")
    numbers = [int(fold) for fold in folds]
    first = min(numbers[0], 1)
    if numbers != list(range(first, first + len(numbers))):
        raise InputError(
            f"{spec.train}: the folds found are {', '.join(folds)}; they must count from 0 or 1 with no gap"
        )
    paths = [pattern.replace(FOLD, fold) for fold in folds for pattern in patterns]
    for path in paths:
        if _is_local(path) and not resolve_path(path, base).is_file():
            raise InputError(f"{path}: no such file, though the other side of its fold is there")
    return paths


def _folds(pattern: str, base: Path) -> list[str]:
    if FOLD not in pattern or not _is_local(pattern):
        return []
    first, *rest = resolve_path(pattern, base.absolute()).as_posix().split(FOLD)
    regex = re.compile(re.escape(first) + "([0-9]+)" + r"(?:\1)".join(map(re.escape, rest)))
    found = _glob("*".join(map(glob.escape, [first, *rest])), base)
    return [match[1] for path in found if (match := regex.fullmatch(path))]


def _builtin(path: str) -> DataFile:
    name = path.removeprefix("builtin:")
    if name == "uci":
        raise InputError(f'{path} stands for {len(UCI)} datasets; name one, such as "builtin:iris"')
    if name not in BUILTIN:
        raise InputError(f"{path}: no shipped dataset has this name; {suggest(name, [*BUILTIN, 'uci'])}")
    shipped = BUILTIN[name]
    targets = [shipped.class_name] if shipped.class_name else []
    return DataFile(path=shipped.path, source=path, targets=targets, ignored=list(shipped.drop))


def _locate(path: str, base: Path, limits: Limits) -> DataFile:
    if path.startswith("builtin:"):
        return _builtin(path)
    if path.startswith("openml:"):
        found = fetch_openml(path, limits)
        return DataFile(
            path=found.path, source=path, targets=found.targets, ignored=found.ignored, warnings=found.warnings
        )
    return DataFile(path=download(path, path, limits) if is_url(path) else resolve_path(path, base), source=path)
