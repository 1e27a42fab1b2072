"""What Weka's command line and its Explorer print about a classifier: one pooled evaluation per run."""

import re
from dataclasses import dataclass
from itertools import pairwise

from runner.errors import InputError
from runner.study import DatasetInfo, Fit, LearnerInfo, SplitScheme, Study
from runner.weka.learners import weka_learner
from runner.weka.naming import Hints, class_of_model, guess_names
from runner.weka.readers.evaluation_parts import read_averages, read_matrix, read_numbers, read_summary

HEADING = re.compile(r"^[ \t]*===[ \t]*([^=\n]+?)[ \t]*===[ \t]*$", re.MULTILINE)
_HELD_OUT = re.compile(r"(stratified )?cross-validation|(error|evaluation|re-evaluation) on test (split|set|data)")


@dataclass
class _Block:
    """A ``=== heading ===`` and the text under it."""

    heading: str
    text: str
    place: str
    """The file and the line, for messages."""


def read_evaluations(text: str, source: str, hints: Hints) -> Study:
    """Read each run in a text. Several Explorer buffers may follow each other, as each names its dataset and scheme."""
    found = list(HEADING.finditer(text))
    blocks, line = [_Block("", text[: found[0].start()], f"{source}, line 1")], 1
    for heading, end in zip(found, [*(each.start() for each in found[1:]), len(text)], strict=True):
        line += blocks[-1].text.count("\n")
        blocks.append(_Block(heading[1].lower(), text[heading.end() : end], f"{source}, line {line}"))
    starts = [i for i, block in enumerate(blocks) if block.heading == "run information"]
    study = Study(source)
    for start, end in pairwise([0, *starts[1:], len(blocks)]):
        _read_run(blocks[start:end], study, source, hints)
    return study


def _read_run(blocks: list[_Block], study: Study, source: str, hints: Hints) -> None:
    starts = [i for i, block in enumerate(blocks) if _HELD_OUT.fullmatch(block.heading)]
    if not starts:
        if any(re.match("cluster|associator|attribute selection", block.heading) for block in blocks):
            raise InputError(f"{source} is from Weka's clustering, associations or attribute selection, not Classify")
        raise InputError(
            f"{blocks[-1].place}: no cross-validation or test results follow, and results on training data are never "
            "used; the file is cut off, or Weka was run without validation"
        )
    before = blocks[: starts[0]]
    evaluation, *later = (blocks[start:end] for start, end in pairwise([*starts, len(blocks)]))
    head, information = evaluation[0], _text_under("run information", before)
    info, learner = _identify(before, information, study, source, hints)
    for other, *_ in later:
        if not other.heading.startswith("re-evaluation"):
            raise InputError(f"{other.place}: a second evaluation; put each in its own file")
        test_set = _field("Relation", other.text) or "a test set"
        study.notes.append(f"{other.place}: the re-evaluation of {learner.name} on {test_set} is left out.")

    fit = Fit(info.name, learner.name, fold=None)
    parts = {block.heading: block for block in reversed(evaluation)}
    unclassified = read_summary(head.text + _text_under("summary", evaluation), fit, info, head.place)
    is_excerpt = len(before) == 1 and not before[0].text.strip() and set(parts) <= {head.heading, "summary"}
    if info.task == "regression":
        # The Explorer lists the predictions before its evaluation, but after the heading of a re-evaluation.
        read_numbers(_text_under("predictions", [*evaluation, *before[-2:]]), fit, info)
    elif matrix := parts.get("confusion matrix"):
        read_matrix(matrix.text, fit, info, unclassified, matrix.place)
    elif not is_excerpt:
        raise InputError(
            f"{head.place}: these results end before the confusion matrix; the file is cut off, or the matrix was "
            'switched off under "More options"'
        )
    read_averages(_text_under("detailed accuracy by class", evaluation), fit)
    mode = "" if head.heading.startswith("re-") else _field("Test mode", information)
    _describe_validation(head.heading, mode, fit, info, hints)
    _add(study, info, learner, fit, head.place)


def _text_under(heading: str, blocks: list[_Block]) -> str:
    return next((block.text for block in blocks if block.heading.startswith(heading)), "")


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
        model = class_of_model(_first_of_model(_text_under("classifier model", blocks) or blocks[0].text))
        # Weka prints the options with the model, so with -o there is no telling what they were.
        options = _field("Options", blocks[0].text) or ("" if model else None)
        dataset, learner, notes = guess_names(source, hints, model, options)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    study.notes += notes
    return DatasetInfo(dataset), learner


def _first_of_model(text: str) -> str:
    """Find a model's first line, which tells its class. Further down, a meta-classifier prints the models inside it."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    after_options = next((i + 1 for i, line in enumerate(lines) if line.startswith("Options:")), 0)
    first, second, *_ = [*lines[after_options:], "", ""]
    return "OneR" if "\t-> " in second else first  # OneR starts with the name of its attribute


def _describe_validation(heading: str, mode: str, fit: Fit, info: DatasetInfo, hints: Hints) -> None:
    """Say how the rows were split. The text never gives the seed."""
    if "cross-validation" in heading:
        folds = re.match(r"(\d{1,9})-fold", mode)
        fit.split_scheme = SplitScheme(method="cv", n_folds=int(folds[1]) if folds else None, seed=hints.seed)
        words = ["stratified" if info.task == "classification" else "", folds and folds[0], "cross-validation"]
        info.validation = " ".join(filter(None, words)) + ("" if hints.seed is None else f", seed {hints.seed}")
    else:
        fit.split_scheme = SplitScheme(method="holdout" if "split" in heading else "other")
        info.n_rows, info.class_counts = None, []
        info.validation = mode or ("percentage split" if "split" in heading else "a separate test set")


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
