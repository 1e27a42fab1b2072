"""A first experiment file for a user's data."""

import os
from pathlib import Path

import tomli_w

from runner.datasets.dataset import Dataset
from runner.datasets.sources import entries as sources
from runner.datasets.spec import DatasetSpec
from runner.datasets.summary import suspicions
from runner.datasets.to_table import to_problem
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


def starter_file(paths: list[str], folder: Path, class_name: str | None = None) -> str:
    """The text of an experiment in ``folder``. The data is read, so that what is written is known to run."""
    keys = {"class": class_name} if class_name else {}
    wanted = [DatasetSpec.model_validate({"path": file, **keys}) for path in paths for file in _files(path)]
    specs, _, remarks = sources.expand(wanted, Path())
    lines, folds = [f"# Note: {remark}" for remark in remarks], 10
    for spec in specs:
        dataset = sources.load(spec, Path())
        try:
            problem = to_problem(dataset)
        except InputError as error:
            raise InputError(f"{spec.path}: {error}. To init, the class is given as --class NAME.") from None
        folds = max(2, min(folds, int((problem.y >= 0).sum())))
        lines += [f"# Note: {remark}" for remark in (*problem.warnings, *suspicions(dataset))]
        lines.append(_entry(spec, dataset, folder))
    printable = ("".join(character if character.isprintable() else " " for character in line) for line in lines)
    return _TEMPLATE.format(datasets="\n".join(f"  {line}" for line in printable), folds=folds)


def _files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    files = [file for file in sorted(Path(path).iterdir()) if not file.name.startswith((".", "~$"))]
    found = [str(file) for file in files if file.name.lower().removesuffix(".gz").endswith(_DATA_FILES)]
    if not found:
        raise InputError(f"{path} holds no data file ({', '.join(_DATA_FILES)})")
    return found


def _entry(spec: DatasetSpec, dataset: Dataset, folder: Path) -> str:
    path = str(spec.path)
    if Path(path).exists():
        path = Path(os.path.relpath(Path(path).parent.resolve() / Path(path).name, folder.resolve())).as_posix()
    return f"{{ path = {_quoted(path)}, class = {_quoted(str(dataset.y.name))} }},"


def _quoted(text: str) -> str:
    literal = tomli_w.dumps({"value": text}).removeprefix("value = ").rstrip("\n")
    return "".join(character if character.isprintable() else f"\\U{ord(character):08x}" for character in literal)
