"""What Weka's command line and its Explorer print about a classifier: one pooled evaluation per run."""

import math
import re
from dataclasses import dataclass

import numpy as np

from runner.errors import InputError
from runner.study import DatasetInfo, Fit, LearnerInfo, Predictions, SplitScheme, Study
from runner.weka.naming import Hints, class_of_model, guess_names, weka_learner

HEADING = re.compile(r"^[ \t]*===[ \t]*([^=\n]+?)[ \t]*===[ \t]*$", re.MULTILINE)
_HELD_OUT = re.compile(r"(stratified )?cross-validation|(error|evaluation|re-evaluation) on test (split|set|data)")
_PARTS = ("summary", "detailed accuracy by class", "confusion matrix")
_NUMBER = r"-?\d{1,15}(?:[.,]\d{1,20})?"
_SUMMARY = {"Kappa statistic": "kappa", "Mean absolute error": "mae", "Root mean squared error": "rmse"}
_MOST_ROWS = 5_000_000  # past this, a confusion matrix is not turned back into rows


@dataclass
class _Block:
    """A ``=== heading ===`` and the text under it."""

    heading: str
    text: str
    line: int


def read_evaluations(text: str, source: str, hints: Hints) -> Study:
    """Several Explorer buffers may follow each other in one file, since each names its dataset and scheme."""
    found = list(HEADING.finditer(text))
    blocks, line = [_Block("", text[: found[0].start()] if found else text, 1)], 1
    for heading, following in zip(found, [*found[1:], None], strict=True):
        line += blocks[-1].text.count("\n")
        blocks.append(_Block(heading[1].lower(), text[heading.end() : following.start() if following else None], line))
    starts = [i for i, block in enumerate(blocks) if block.heading == "run information"] or [0]
    study = Study(source)
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(blocks)], strict=True):
        _read_run(blocks[start:end], study, source, hints)
    return study


def _read_run(blocks: list[_Block], study: Study, source: str, hints: Hints) -> None:
    held_out = [i for i, block in enumerate(blocks) if _HELD_OUT.fullmatch(block.heading)]
    if not held_out:
        raise InputError(
            f"{source}, line {blocks[-1].line}: no cross-validation or test results follow, and results on "
            "training data are never used; the file is cut off, or Weka was run without validation"
        )
    head = blocks[held_out[0]]
    if held_out[1:]:
        raise InputError(f"{source}, line {blocks[held_out[1]].line}: a second evaluation; put each in its own file")
    parts = {}
    for block in blocks[held_out[0] + 1 :]:
        if block.heading not in _PARTS:
            break
        parts[block.heading] = block
    information = next((block.text for block in blocks if block.heading == "run information"), "")
    info, learner = _identify(blocks, information, study, source, hints)
    fit = Fit(info.name, learner.name, fold=None)
    summary = head.text + "".join(block.text for name, block in parts.items() if name == "summary")
    unclassified = _read_summary(summary, fit, info, f"{source}, line {head.line}")
    excerpt = held_out[0] == 1 and not blocks[0].text.strip() and set(parts) <= {"summary"}
    if "confusion matrix" in parts:
        _read_matrix(parts["confusion matrix"], fit, info, unclassified, source)
    elif not excerpt:
        raise InputError(f"{source}, line {head.line}: these results end before the confusion matrix; is it cut off?")
    if "detailed accuracy by class" in parts:
        _read_averages(parts["detailed accuracy by class"].text, fit)
    _describe_validation(head.heading, _field("Test mode", information), fit, info, hints)
    _add(study, info, learner, fit, f"{source}, line {head.line}")


def _field(name: str, text: str) -> str:
    found = re.search(rf"^[ \t]*{name}:(.*)", text, re.MULTILINE)
    return found[1].strip() if found else ""


def _identify(
    blocks: list[_Block], information: str, study: Study, source: str, hints: Hints
) -> tuple[DatasetInfo, LearnerInfo]:
    scheme, relation = _field("Scheme", information), _field("Relation", information)
    try:
        if scheme and relation:
            return DatasetInfo(relation, relation=relation), weka_learner(scheme, source)
        printed = next((block.text for block in blocks if block.heading.startswith("classifier model")), blocks[0].text)
        model = next(filter(None, (class_of_model(line.strip()) for line in _first_of_model(printed))), "")
        # Weka prints the options with the model, so with -o there is no telling what they were.
        options = _field("Options", blocks[0].text) or ("" if model else None)
        dataset, learner, note = guess_names(source, hints, model, options)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    study.notes += [note] * bool(note)
    return DatasetInfo(dataset), learner


def _first_of_model(text: str) -> list[str]:
    """A model's first line alone tells its class: further down, a meta-classifier prints the models inside it."""
    lines = [line for line in text.split("\n") if line.strip()]
    after_options = next((i + 1 for i, line in enumerate(lines) if line.lstrip().startswith("Options:")), 0)
    return lines[after_options : after_options + 1]


def _figure(label: str, text: str) -> float | None:
    found = re.search(rf"^[ \t]*{label}[ \t]+({_NUMBER})(?!\S)", text, re.MULTILINE | re.IGNORECASE)
    return float(found[1].replace(",", ".")) if found else None


def _read_summary(text: str, fit: Fit, info: DatasetInfo, place: str) -> float:
    if _figure("Correlation coefficient", text) is not None:
        raise InputError(f"{place}: these are regression results; only classification can be compared")
    labels = ("Correctly Classified Instances", "Incorrectly Classified Instances", "Total Number of Instances")
    correct, incorrect, total = (_figure(label, text) for label in labels)
    if correct is None or incorrect is None or not total:
        raise InputError(f"{place}: the summary lacks its counts of instances; is the file cut off?")
    unclassified = _figure("UnClassified Instances", text) or 0
    if min(correct, incorrect, unclassified) < 0 or abs(correct + incorrect + unclassified - total) > 0.01:
        raise InputError(f"{place}: the correct and incorrect instances do not add up to {total:g}; is it cut off?")
    fit.n_test = total
    fit.metrics = {"accuracy": min(100 * correct / total, 100), "n_correct": correct}
    fit.metrics |= {metric: value for label, metric in _SUMMARY.items() if (value := _figure(label, text)) is not None}
    info.weighted = not (correct.is_integer() and total.is_integer())
    info.n_rows = None if info.weighted else round(total + (_figure("Ignored Class Unknown Instances", text) or 0))
    return unclassified


def _read_matrix(block: _Block, fit: Fit, info: DatasetInfo, unclassified: float, source: str) -> None:
    """The matrix checks the summary, and gives every metric that needs no probabilities to full precision."""
    header, *lines = [line for line in block.text.split("\n") if line.strip()] or [""]
    n_classes = len(header.partition("<--")[0].split())
    rows = [re.fullmatch(r"([^|]*)\|\s*[a-z]+ = (.*)", line) for line in lines[:n_classes]]
    cells = [row[1].split() for row in rows if row]
    whole = [len(row) for row in cells] == [n_classes] * n_classes and "<--" in header
    if not n_classes or not whole or not all(re.fullmatch(_NUMBER, cell) for row in cells for cell in row):
        raise InputError(f"{source}, line {block.line}: the confusion matrix is incomplete; is the file cut off?")
    matrix = np.array([[float(cell.replace(",", ".")) for cell in row] for row in cells])
    counted = bool((matrix == matrix.round()).all()) and not info.weighted
    slack = 0.01 if counted else 0.5 * matrix.size
    gaps = (matrix.sum() + unclassified - (fit.n_test or 0), matrix.trace() - fit.metrics["n_correct"])
    if matrix.min() < 0 or max(map(abs, gaps)) > slack:
        raise InputError(f"{source}, line {block.line}: the confusion matrix contradicts the summary above it")
    info.classes = [row[2].strip() for row in rows if row]
    if counted and not unclassified and matrix.sum() <= _MOST_ROWS:
        actual, predicted = np.divmod(np.repeat(np.arange(matrix.size), matrix.astype(int).ravel()), n_classes)
        fit.predictions = Predictions(None, actual.astype(np.int32), predicted.astype(np.int32), None)
        info.class_counts = matrix.sum(axis=1).astype(int).tolist()
        fit.metrics.pop("kappa", None)


def _read_averages(text: str, fit: Fit) -> None:
    """The weighted averages. Version 3.6 has fewer columns, and only this table has decimal commas in some locales."""
    header = next((line for line in text.split("\n") if "TP Rate" in line), "")
    names = re.findall(r"TP Rate|FP Rate|Precision|Recall|F-Measure|MCC|ROC Area|PRC Area", header)
    cells = next((line.split()[2:] for line in text.split("\n") if line.split()[:2] == ["Weighted", "Avg."]), [])
    metrics = {"ROC Area": "auc"}
    if fit.predictions is None:
        weighted = {"Precision": "precision", "Recall": "recall", "F-Measure": "f1", "MCC": "mcc"}
        metrics |= {name: f"{metric}_weighted" for name, metric in weighted.items()}
    for name, cell in zip(names, cells if len(cells) == len(names) else [], strict=False):
        if name in metrics:
            fit.metrics[metrics[name]] = float(cell.replace(",", ".")) if re.fullmatch(_NUMBER, cell) else math.nan


def _describe_validation(heading: str, mode: str, fit: Fit, info: DatasetInfo, hints: Hints) -> None:
    """The text never gives the seed, so its fit is paired with none."""
    if "cross-validation" not in heading:
        info.n_rows, info.class_counts = None, []
        info.validation = mode or ("percentage split" if "split" in heading else "a separate test set")
        return
    folds = re.match(r"(\d{1,9})-fold", mode)
    info.validation = f"stratified {folds[0] + ' ' if folds else ''}cross-validation"
    fit.split_scheme = SplitScheme(method="cv", n_folds=int(folds[1]) if folds else None, seed=hints.seed)
    if hints.seed is not None:
        info.validation += f", seed {hints.seed}"


def _add(study: Study, info: DatasetInfo, learner: LearnerInfo, fit: Fit, place: str) -> None:
    known = next((dataset for dataset in study.datasets if dataset.name == info.name), None)
    if known is None:
        study.datasets.append(info)
    elif (known.classes, known.n_rows, known.validation) != (info.classes, info.n_rows, info.validation):
        raise InputError(f"{place}: {info.name} has another class or validation than above; put it in its own file")
    if any((other.dataset, other.learner) == (fit.dataset, fit.learner) for other in study.fits):
        raise InputError(f"{place}: {fit.learner} on {fit.dataset} for the second time; put each in its own file")
    if all(other.name != learner.name for other in study.learners):
        study.learners.append(learner)
    study.fits.append(fit)
