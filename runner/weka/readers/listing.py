"""Weka's listings of predictions, plain or CSV, as a fit per fold."""

import re
from typing import NamedTuple

import numpy as np

from runner.errors import InputError
from runner.metrics import score
from runner.schemes.words import unescape
from runner.study import DatasetInfo, Fit, Predictions, SplitScheme, Study
from runner.weka.naming import Hints, guess_names

HEADER = re.compile(r"""^[ \t"]*inst#[\s",;]+actual[\s",;]+predicted\b.*""", re.MULTILINE | re.IGNORECASE)

_TITLE = re.compile(r"=== Predictions (?:under|on) ?([^=\n]*?) ===", re.IGNORECASE)
_ROW = re.compile(
    r"""[\s"]*+(?P<number>\d{1,9})"?(?P<separator>[,;\t ])[ ]*+"?
    (?P<actual>\d{1,5}):(?P<label>'(?:[^'\\]|\\.)*'|.*?)"?(?P=separator)[ "]*+
    (?:(?P<predicted>\d{1,5}):|\?)(?P<rest>.*)""",
    re.VERBOSE,
)
_PROBABILITY = re.compile(r"\*?([01](?:[.,]\d+)?|\d(?:[.,]\d+)?E-\d+)", re.IGNORECASE)
_EXACT_DECIMALS = 10


class _Row(NamedTuple):
    number: int
    actual: int
    """From 0; -1 for a row without a class."""
    label: str
    predicted: int
    """From 0; -1 for a row left unclassified."""
    distribution: list[str]


def read_listing(text: str, source: str, hints: Hints) -> Study:
    header, *others = HEADER.finditer(text)
    title = found[1].lower() if (found := _TITLE.search(text, 0, header.start())) else ""
    if "training" in title:
        raise InputError(f"{source} lists predictions on the training data, which say nothing of accuracy on new rows")
    if others:
        line = text.count("\n", 0, others[0].start()) + 1
        raise InputError(f"{source}, line {line}: a second listing; put each in its own file")
    folds = _read_folds(text, header, source)
    validated = "cross-validation" in title or len(folds) > 1
    sizes = [len(fold) for fold in folds]
    if validated and (len(folds) < 2 or sizes != sorted(sizes, reverse=True) or sizes[0] - sizes[-1] > 1):
        raise InputError(f"{source}: folds of {', '.join(map(str, sizes[:20]))} rows are not Weka's; is it cut off?")
    dataset, learner, notes = guess_names(source, hints)
    study = Study(source, learners=[learner], notes=notes)
    info = _describe(dataset, [row for fold in folds for row in fold], source)
    study.datasets.append(info)
    longest = max((len(cell) for fold in folds for row in fold for cell in row.distribution), default=0)
    rounded = 0 < longest < _EXACT_DECIMALS
    study.fits = [_fit(fold, info, learner.name, number, rounded) for number, fold in enumerate(folds, 1)]
    if validated:
        _describe_folds(study, info, sizes, hints)
    else:
        info.validation, info.class_counts = "percentage split" if "split" in title else "a separate test set", []
        study.fits[0].split_scheme = SplitScheme(method="holdout" if "split" in title else "other")
    if rounded:
        study.notes.append(f"The probabilities in {source} are rounded, so what is computed from them is approximate.")
    if not re.search(r"\n[ \t,;]*\n\s*$", text[-1000:]) and len(folds) != 10:
        study.warnings.append(f"{source} lacks the empty line with which Weka ends a listing; it may be cut off.")
    return study


def _read_folds(text: str, header: re.Match[str], source: str) -> list[list[_Row]]:
    """``inst#`` starts again in each fold."""
    folds: list[list[_Row]] = []
    first = text.count("\n", 0, header.end()) + 1
    # In the CSV header, an empty name follows "distribution" for each further class.
    named = re.search(r'distribution"?((?:[,;\t](?:"")?(?![^,;\t]))*)', header[0].rstrip(" "), re.IGNORECASE)
    width = len(named[1].replace('"', "")) + 1 if named else 0
    for line_number, line in enumerate(text[header.end() :].split("\n"), first):
        if not line.strip(" \t,;"):
            continue
        row = _read_row(line, width) if len(line) < 1_000_000 else None
        if row is None:
            if re.match(r"\s*\d+[\s,]+-?[\d.]+[\s,]+-?[\d.]+", line):
                raise InputError(f"{source} lists a numeric class; give Weka's output with its summary instead")
            raise InputError(f"{source}, line {line_number}: not a whole prediction of a class, as in a cut-off file")
        if row.number == 1:
            folds.append([])
        if not folds or row.number != len(folds[-1]) + 1:
            raise InputError(f"{source}, line {line_number}: inst# {row.number} is out of order; rows are missing")
        folds[-1].append(row)
    if not folds:
        raise InputError(f"{source} has a header but no predictions; is it cut off?")
    return folds


def _read_row(line: str, width: int) -> _Row | None:
    """Weka does not quote the predicted label, so the numbers after it are found by the star on one of them."""
    found = _ROW.fullmatch(line)
    if found is None or int(found["actual"]) == 0 or (found["predicted"] and int(found["predicted"]) == 0):
        return None
    label = found["label"].strip()
    actual = -1 if label == "?" else int(found["actual"]) - 1
    label = unescape(label[1:].removesuffix("'")) if label.startswith("'") else label
    if found["predicted"] is None:
        return _Row(int(found["number"]), actual, label, -1, [])
    predicted = int(found["predicted"]) - 1
    separator = r"[\s,]+" if found["separator"] == " " else found["separator"]
    cells = [cell.strip(' "') for cell in re.split(separator, found["rest"].strip())][1:]
    stars = [i for i, cell in enumerate(cells) if _PROBABILITY.fullmatch(cell) and cell[0] == "*"]
    if not width:
        return _Row(int(found["number"]), actual, label, predicted, []) if any(map(_PROBABILITY.match, cells)) else None
    if not stars or stars[0] < predicted:
        return None
    # Attributes may follow the distribution; the first number that is no probability ends it at the latest.
    numbers = [_PROBABILITY.fullmatch(cell) for cell in cells[stars[0] - predicted :]]
    numbers = numbers[: numbers.index(None)] if None in numbers else numbers
    if found["separator"] != " " and width > 1:
        numbers = numbers[:width]
    return _Row(int(found["number"]), actual, label, predicted, [n[1].replace(",", ".") for n in numbers if n])


def _describe(name: str, rows: list[_Row], source: str) -> DatasetInfo:
    widths = {len(row.distribution) for row in rows if row.predicted >= 0}
    n_classes = max(max(row.actual, row.predicted) for row in rows) + 1
    if len(widths) > 1 or 0 < max(widths, default=0) < n_classes:
        raise InputError(f"{source}: some rows lack probabilities that others have; is it cut off?")
    scored = [row for row in rows if row.actual >= 0]
    if not scored:
        raise InputError(f"{source}: no row has its actual class, so there is nothing to score")
    labels = {row.actual: row.label for row in scored}
    n_classes = max([n_classes, *widths])
    classes = [labels.get(code, f"class {code + 1}") for code in range(n_classes)]
    if len(set(classes)) < n_classes:  # version 3.6 cuts labels to eight letters
        classes = [f"{code}:{label}" for code, label in enumerate(classes, 1)]
    counts = np.bincount([row.actual for row in scored], minlength=n_classes).tolist()
    return DatasetInfo(name, classes=classes, class_counts=counts)


def _fit(fold: list[_Row], info: DatasetInfo, learner: str, number: int, rounded: bool) -> Fit:
    rows = [row for row in fold if row.actual >= 0]
    fit = Fit(info.name, learner, fold=number, n_test=len(rows))
    actual = np.array([row.actual for row in rows], dtype=np.int32)
    predicted = np.array([row.predicted for row in rows], dtype=np.int32)
    if not rows:
        return fit
    if predicted.min() < 0:
        correct = int((actual == predicted).sum())
        fit.metrics = {"accuracy": 100 * correct / len(rows), "n_correct": correct}
        return fit
    probabilities = np.array([row.distribution for row in rows], dtype=float) if rows[0].distribution else None
    fit.predictions = Predictions(None, actual, predicted, probabilities)
    if probabilities is not None and rounded:
        # Rounding hardly moves these, but a probability rounded to 0 would decide the log loss.
        fit.metrics = {name: score(name, fit.predictions, len(info.classes)) for name in ("mae", "rmse", "brier")}
        fit.predictions = Predictions(None, actual, predicted, None, scores=probabilities)
    return fit


def _describe_folds(study: Study, info: DatasetInfo, sizes: list[int], hints: Hints) -> None:
    info.n_rows = sum(sizes)
    info.validation = f"stratified {len(sizes)}-fold cross-validation"
    for fit, size in zip(study.fits, sizes, strict=True):
        fit.n_train = sum(sizes) - size
        fit.split_scheme = SplitScheme(method="cv", n_folds=len(sizes), seed=hints.seed)
    if hints.seed is not None:
        info.validation += f", seed {hints.seed}"
    else:
        study.notes.append(
            "A listing of predictions does not give its seed, so its folds are paired with no others in tests. "
            "If Weka's default was used, add --seed 1."
        )
