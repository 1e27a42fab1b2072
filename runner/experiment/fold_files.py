"""Folds as datasets again: for the real Weka, and for ``export``."""

from collections.abc import Iterator

import numpy as np

from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Attribute, Dataset, Split
from runner.datasets.table import Problem, View
from runner.datasets.to_table import to_frame
from runner.experiment.prepared import Fold


def _dataset(fold: Fold, X: np.ndarray, y: np.ndarray, weights: np.ndarray, relation: str, class_name: str) -> Dataset:
    names: dict[str, None] = {}
    for name in fold.names:  # One-hot columns can meet a name that is taken.
        while name in names or name == class_name:
            name += "_"
        names[name] = None
    declared = dict(zip([*names, class_name], [*fold.values, fold.classes], strict=True))
    attributes = [Attribute(name, "nominal" if values else "numeric", values) for name, values in declared.items()]
    frame = to_frame(np.column_stack([X, y]), list(declared), list(declared.values()))
    return Dataset(relation, attributes, frame, None if (weights == 1).all() else weights)


def as_datasets(
    fold: Fold, relation: str, class_name: str, truth: tuple[np.ndarray, np.ndarray] | None = None
) -> tuple[Dataset, Dataset]:
    """Training and test rows with the class last. Test rows have classes and weights only if ``truth`` gives them."""
    y, weights = truth or (np.full(len(fold.test), -1), np.ones(len(fold.test)))
    train = _dataset(fold, fold.train, fold.y, fold.weights, relation, class_name)
    return train, _dataset(fold, fold.test, y, weights, relation, class_name)


def fold_files(problem: Problem, splits: list[Split], relation: str, view: View) -> Iterator[tuple[str, str]]:
    """The name and text of each split's two ARFF files, and of a table of the test rows."""
    lines = ["repeat,fold,row"]
    for split in splits:
        fold = Fold.of(problem, split).view(view, labelled=True)
        parts = as_datasets(fold, relation, problem.class_name, (problem.y[split.test], problem.weights[split.test]))
        for side, part in zip(("train", "test"), parts, strict=True):
            yield f"repeat{split.repeat}-fold{split.fold}-{side}.arff", format_arff(part)
        lines += [f"{split.repeat},{split.fold},{row + 1}" for row in split.test.tolist()]
    yield "test-rows.csv", "\n".join(lines) + "\n"
