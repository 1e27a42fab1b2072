"""A first experiment file for a user's data."""

import os
from pathlib import Path

import tomli_w

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import Dataset
from runner.datasets.sources import entries as sources
from runner.datasets.spec import DatasetSpec
from runner.datasets.to_table import table_warnings, to_table
from runner.emm.data import holds_codes, prepare_mining
from runner.emm.settings import EmmSettings
from runner.errors import InputError

_DATA_FILES = (".arff", ".csv", ".tsv", ".xlsx", ".dat")
_TEMPLATE = """\
title = "Which classifier is best?"

# Paths are relative to this file. A dataset may also have: drop = ["id"], nominal = ["ward"],
# group = "patient" (rows that must stay in one fold), positive = "yes", missing = {{ age = [99] }}.
datasets = [
{datasets}
]

[validation]
folds = {folds}
repeats = 1

[report]
baseline = "NB"
metrics = ["accuracy"]  # the first is the headline; others are "auc", "kappa", "f1_macro", …

[[learners]]
kind = "naive_bayes"
name = "NB"

[[learners]]
kind = "zero_r"
name = "ZeroR"

[[learners]]
kind = "c45"
name = "C4.5"

[[learners]]
kind = "knn"
name = "3-NN"
k = 3  # a list, such as [1, 3, 5], is a grid

[[learners]]
kind = "multidn"
name = "MultiDN"

# Any scikit-learn classifier, or your own, as estimator = "mine.py:MyClassifier":
# [[learners]]
# estimator = "sklearn.ensemble.RandomForestClassifier"
# params = {{ n_estimators = 200 }}
"""
_MINING_TEMPLATE = """\
title = "Where do the targets depend on each other differently?"

[emm]
quality = "dependence"

# Paths are relative to this file. Every column but the targets may describe a subgroup. A dataset may also have:
# drop = ["id"], group = "patient" (rows that belong together), subgroups = ["age >= 65"] (your own, to be tested).
datasets = [
{datasets}
]
"""


def starter_file(
    paths: list[str], folder: Path, class_name: str | None = None, targets: list[str] | None = None
) -> str:
    """The text of an experiment in ``folder``. The data is read, so that what is written is known to run."""
    keys = {"class": class_name} if class_name else {}
    wanted = [DatasetSpec.model_validate({"path": file, **keys}) for path in paths for file in _files(path)]
    specs, _, remarks = sources.expand(wanted, Path())
    lines, folds = [f"# Note: {remark}" for remark in remarks], 10
    if targets or (not class_name and all(sources.load(spec, Path()).labels for spec in specs)):
        lines += [line for spec in specs for line in _mining_entry(spec, targets, folder)]
        return _MINING_TEMPLATE.format(datasets=_indented(lines))
    for spec in specs:
        dataset = sources.load(spec, Path())
        try:
            table = to_table(dataset)
        except InputError as error:
            raise InputError(f"{spec.path}: {error}. To init, the class is given as --class NAME.") from None
        folds = max(2, min(folds, int(table.labelled.sum())))
        lines += [f"# Note: {remark}" for remark in (*table_warnings(dataset, table), *dataset_warnings(dataset))]
        lines.append(_entry(spec, dataset, folder))
    return _TEMPLATE.format(datasets=_indented(lines), folds=folds)


def _indented(lines: list[str]) -> str:
    printable = ("".join(character if character.isprintable() else " " for character in line) for line in lines)
    return "\n".join(f"  {line}" for line in printable)


def _files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    files = [file for file in sorted(Path(path).iterdir()) if not file.name.startswith((".", "~$"))]
    found = [str(file) for file in files if file.name.lower().removesuffix(".gz").endswith(_DATA_FILES)]
    if not found:
        raise InputError(f"{path} holds no data file ({', '.join(_DATA_FILES)})")
    return found


def _entry(spec: DatasetSpec, dataset: Dataset, folder: Path) -> str:
    return f"{{ path = {_path(spec, folder)}, class = {_quoted(str(dataset.y.name))} }},"


def _mining_entry(spec: DatasetSpec, targets: list[str] | None, folder: Path) -> list[str]:
    """The lines of a dataset to mine. Targets that are a few whole numbers, such as 0 and 1, are declared nominal."""
    dataset = sources.load(spec, Path())
    names = [attribute.name for attribute in dataset.attributes]
    targets = [part for text in targets or () for part in ([text] if text in names else text.split(",")) if part]
    codes = [
        one.name
        for one in dataset.attributes
        if one.name in targets
        and (holds_codes(dataset.frame[one.name]) if one.type == "numeric" else "".join(one.values).isdigit())
    ]
    lists = {"targets": targets, "nominal": codes}
    lists = {key: chosen for key, chosen in lists.items() if chosen}
    spec = spec.model_copy(update=lists)
    try:
        data = prepare_mining(sources.load(spec, Path()), spec, EmmSettings(quality="dependence"))
    except InputError as error:
        raise InputError(f"{spec.path}: {error}") from None
    keys = "".join(f", {key} = [{', '.join(map(_quoted, chosen))}]" for key, chosen in lists.items())
    return [*(f"# Note: {warning}" for warning in data.warnings), f"{{ path = {_path(spec, folder)}{keys} }},"]


def _path(spec: DatasetSpec, folder: Path) -> str:
    path = str(spec.path)
    if Path(path).exists():
        path = Path(os.path.relpath(Path(path).parent.resolve() / Path(path).name, folder.resolve())).as_posix()
    return _quoted(path)


def _quoted(text: str) -> str:
    literal = tomli_w.dumps({"value": text}).removeprefix("value = ").rstrip("\n")
    return "".join(character if character.isprintable() else f"\\U{ord(character):08x}" for character in literal)
