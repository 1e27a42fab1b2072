"""The parts of an evaluation that Weka prints: summary, confusion matrix, averages and numeric predictions."""

import math
import re

import numpy as np

from runner import metrics
from runner.errors import InputError
from runner.study import DatasetInfo, Fit, Predictions

_NUMBER = r"-?\d{1,30}(?:[.,]\d{1,20})?"
_LISTED_NUMBERS = re.compile(r"^ *\d+[ ,;\t]+(-?\d+(?:\.\d+)?)[ ,;\t]+(-?\d+(?:\.\d+)?)[ ,;\t]", re.MULTILINE)
_AVERAGES = {
    "Precision": "precision_weighted", "Recall": "recall_weighted", "F-Measure": "f1_weighted", "MCC": "mcc_weighted",
    "ROC Area": "auc",
}  # fmt: skip
_MOST_ROWS = 5_000_000  # past this, a confusion matrix is not turned back into rows


def _float(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(_NUMBER, cell) else math.nan


def read_summary(text: str, fit: Fit, info: DatasetInfo, place: str) -> float:
    """Fill in the fit's metrics and the dataset's task and size. Returns the weight of the unclassified rows."""

    def value(label: str) -> float | None:
        found = re.search(rf"^[ \t]*{label}[ \t]+({_NUMBER})(?![^\s%])", text, re.MULTILINE | re.IGNORECASE)
        return _float(found[1]) if found else None

    total, correct = value("Total Number of Instances"), value("Correctly Classified Instances")
    if total == 0:
        raise InputError(f"{place}: no test row has a class, so there is nothing to score")
    if correct is None and re.search("Correlation coefficient", text, re.IGNORECASE):
        info.task = "regression"
    # The summary's labels are the Experimenter's columns, with spaces.
    for metric in metrics.of_task(info.task):
        if metric.weka and (found := value(metric.weka.replace("_", " "))) is not None:
            fit.metrics[metric.name] = found
    if total is None or total < 0 or (correct is None and not (info.task == "regression" and "rmse" in fit.metrics)):
        raise InputError(f"{place}: the summary lacks its counts of instances; is the file cut off?")
    if correct is not None:
        percent = value(rf"Correctly Classified Instances[ \t]+{_NUMBER}")
        if not 0 <= correct <= total or percent is None or abs(correct - percent * total / 100) > 0.01 + total * 1e-6:
            raise InputError(
                f"{place}: the correct instances and their share do not fit {total:g} rows; is it cut off?"
            )
        fit.metrics |= {"accuracy": min(100 * correct / total, 100), "n_correct": correct}
    fit.n_test = total
    info.weighted = not (total.is_integer() and (correct or 0.0).is_integer())
    info.n_rows = None if info.weighted else round(total + (value("Ignored Class Unknown Instances") or 0))
    return value("UnClassified Instances") or 0


def read_matrix(text: str, fit: Fit, info: DatasetInfo, unclassified: float, place: str) -> None:
    """Check the summary against the confusion matrix, and turn the matrix into rows, which give exact metrics."""
    header, *lines = [line for line in text.split("\n") if line.strip()] or [""]
    n_classes = len(header.partition("<--")[0].split())
    rows = [row for line in lines[:n_classes] if (row := re.fullmatch(r"([^|]*)\|\s*[a-z]+ = (.*)", line))]
    cells = [[_float(cell) for cell in row[1].split()] for row in rows]
    if not rows or "<--" not in header or [len(row) for row in cells] != [n_classes] * n_classes:
        raise InputError(f"{place}: the confusion matrix is incomplete; is the file cut off?")
    matrix = np.array(cells)
    counted = bool((matrix == matrix.round()).all()) and not info.weighted
    gaps = (matrix.sum() + unclassified - (fit.n_test or 0), matrix.trace() - fit.metrics["n_correct"])
    if not (matrix.min() >= 0 and max(map(abs, gaps)) <= (0.01 if counted else 0.5 * matrix.size)):
        raise InputError(f"{place}: the confusion matrix contradicts the summary above it")
    info.classes = [row[2].strip() for row in rows]
    if counted and not unclassified and matrix.sum() <= _MOST_ROWS:
        actual, predicted = np.divmod(np.repeat(np.arange(matrix.size), matrix.astype(int).ravel()), n_classes)
        fit.predictions = Predictions(None, actual.astype(np.int32), predicted.astype(np.int32), None)
        info.class_counts = matrix.sum(axis=1).astype(int).tolist()
        fit.metrics.pop("kappa", None)


def read_averages(text: str, fit: Fit) -> None:
    """Take from the table of classes the weighted averages that the fit's rows cannot give. 3.6 has fewer columns."""
    names = re.findall(r"TP Rate|FP Rate|Precision|Recall|F-Measure|MCC|ROC Area|PRC Area", text.strip().split("\n")[0])
    cells = next((line.split()[2:] for line in text.split("\n") if line.split()[:2] == ["Weighted", "Avg."]), [])
    for name, cell in zip(names, cells, strict=True) if len(cells) == len(names) else ():
        if name in _AVERAGES and (fit.predictions is None or name == "ROC Area"):
            fit.metrics[_AVERAGES[name]] = _float(cell.replace("−", "-").replace("٫", "."))  # as some locales print


def read_numbers(text: str, fit: Fit, info: DatasetInfo) -> None:
    """Take the listed predictions of a numeric class, if they are all there and give the summary's error.

    They are rounded, so the summary's metrics stand, and they add only R² and the picture of predicted against actual.
    """
    listed = np.array(_LISTED_NUMBERS.findall(text), dtype=float)
    if len(listed) == fit.n_test and not info.weighted:
        predictions = Predictions(None, listed[:, 0], listed[:, 1], None)
        if math.isclose(metrics.score("rmse", predictions, 0), fit.metrics["rmse"], rel_tol=0.002):
            fit.predictions = predictions
