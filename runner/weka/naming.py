"""Names for results whose text gives neither dataset nor scheme: from flags, the printed model or the file's name."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from runner.datasets.sources.builtin import BUILTIN
from runner.schemes.short_lines import split_scheme
from runner.study import LearnerInfo
from runner.weka.learners import class_names, labelled_learner, weka_learner

UNNAMED = "unnamed dataset"

_NICKNAME = re.compile(r"nb|mlp|svm|rf|tan|c45|(ibk|knn|ib)\d*|\d+nn", re.IGNORECASE)
_FILLER = re.compile(
    r"cli|explorer|weka|pred|preds|predictions?|distribution|out|output|results?|log|cv|only", re.IGNORECASE
)
_MODEL_HEADINGS = {
    r"Linear Regression Model": "LinearRegression",
    r"M5 (un)?pruned (model|regression) tree": "M5P",
    r"M5 (un)?pruned (model|regression) rules": "M5Rules",
    r"Naive Bayes Classifier$": "NaiveBayes",
    r"The independent probability of a class": "NaiveBayesMultinomial",
    r"Bayes Network Classifier": "BayesNet",
    r"IB1 instance-based classifier": "IBk",
    r"Locally weighted learning": "LWL",
    r"(Sigmoid|Linear) Node 0": "MultilayerPerceptron",
    r"Gaussian Processes": "GaussianProcesses",
    r"Random forest of": "RandomForest",
    r"Logistic model tree": "LMT",
    r"Decision Stump": "DecisionStump",
    r"Decision Table": "DecisionTable",
    r"JRIP rules": "JRip",
}
"""The first lines of printed models that do not start with their class's name."""


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the user says of sources that do not say it themselves."""

    dataset: str | None = None
    scheme: str | None = None
    seed: int | None = None
    """The seed of the cross-validation behind text output and prediction listings."""
    lower_is_better: bool = False
    metric: str | None = None
    """The metric that a score table holds."""
    keep: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    """Like ``keep``, the names of a score table's rows and columns."""


NO_HINTS = Hints()


def class_of_model(heading: str) -> str:
    """Name the class that printed a model with this first line; empty if we cannot tell.

    >>> class_of_model("AdaBoostM1: Base classifiers and their weights:"), class_of_model("Logistic model tree")
    ('AdaBoostM1', 'LMT')
    """
    first_word = re.split(r"[ :]", heading)[0]
    named = (name for start, name in _MODEL_HEADINGS.items() if re.match(start, heading))
    return next(named, first_word if first_word in class_names().values() else "")


def guess_names(
    source: str, hints: Hints, model: str = "", options: str | None = None
) -> tuple[str, LearnerInfo, list[str]]:
    """Name the dataset and the learner, with a note on what was guessed. ``options`` is None if the text shows none.

    >>> dataset, learner, _ = guess_names("out/pred-J48-breast-cancer-distribution.csv", Hints())
    >>> dataset, learner.name
    ('breast-cancer', 'J48')
    """
    label, dataset = _split_file_name(source, knows_learner=bool(model or hints.scheme))
    in_name = class_names()[label.casefold()] if _is_class(label) else ""
    name = in_name if not model or in_name == f"{model}Updateable" else model  # both print the same model
    learner = weka_learner(f"{name} {options or ''}", source) if name else labelled_learner(label, source)
    if not name and options:
        learner = labelled_learner(f"{label} {options}", source)
    guesses = [] if hints.dataset else [f'the dataset to be "{dataset}" (--dataset)']
    told = labelled_learner(hints.scheme, source) if hints.scheme else None
    if told and not told.scheme:
        learner.name = learner.entry = told.name
    elif told and not model:
        line = told.scheme if split_scheme(told.scheme)[1] else f"{told.scheme} {options or ''}"
        learner = weka_learner(line, source)
    elif not model:
        defaults = " with Weka's default options" if name and options is None else ""
        guesses.append(f'the learner to be "{learner.name}"{defaults} (--scheme)')
    notes = [f"From the name of {PurePath(source).name} we take {' and '.join(guesses)}."] if guesses else []
    return hints.dataset or dataset, learner, notes


def _is_class(word: str) -> bool:
    """Whether a word names a classifier. "vote" is a well-known dataset, so the classifier needs its capital."""
    return word.casefold() in class_names() and word != "vote"


def _split_file_name(source: str, knows_learner: bool) -> tuple[str, str]:
    """Find the learner's label and the dataset. A folder's name stands in for whichever the file's name lacks."""
    path = PurePath(source)
    stem = re.sub(r"(\.(txt|text|csv|tsv|log|out|gz|bz2|xz|zip))+$", "", path.name, flags=re.IGNORECASE)
    words = [word for word in re.finditer(r"[^-_. ]+", stem) if not _FILLER.fullmatch(word[0])]
    schemes = [word for word in words if _is_class(word[0]) or _NICKNAME.fullmatch(word[0])]
    folder = path.parent.name

    def span(part: list[re.Match[str]]) -> str:
        return stem[part[0].start() : part[-1].end()] if part else ""

    if schemes:
        schemes.sort(key=lambda word: word[0].casefold() in BUILTIN)
        at = words.index(schemes[0])
        before, after = words[:at], words[at + 1 :]
        # In "iris-J48-M5" and "J48-M5-iris", the words beside the class belong to it.
        if before:
            return span(words[at:]), span(before)
        start = next((i for i in range(len(after)) if span(after[i:]).casefold() in BUILTIN), 0)
        label, dataset = span([schemes[0], *after[:start]]), span(after[start:])
    elif _is_class(folder):
        label, dataset = folder, span(words)
    elif span(words).casefold() in BUILTIN or (knows_learner and words):
        label, dataset = stem, span(words)
    else:
        label, dataset = span(words[:1]) or stem, span(words[1:])
    usable = re.search(r"[^\W\d]", folder) and not _FILLER.fullmatch(folder) and folder != label
    return label, dataset or (folder if usable else UNNAMED)
