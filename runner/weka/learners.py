"""From a Weka line to a study's learner, and back."""

import re
from typing import Any

from runner.errors import InputError
from runner.schemes.lines import format_scheme, normalise, split_scheme
from runner.schemes.registry import KINDS
from runner.study import LearnerInfo, Study

CLASS_NAMES = {
    name.casefold(): name
    for name in [
        "AdaBoostM1",
        "AttributeSelectedClassifier",
        "Bagging",
        "BayesNet",
        "CostSensitiveClassifier",
        "DecisionStump",
        "DecisionTable",
        "FilteredClassifier",
        "GaussianProcesses",
        "HoeffdingTree",
        "IBk",
        "J48",
        "JRip",
        "KStar",
        "LMT",
        "LWL",
        "LibSVM",
        "LinearRegression",
        "Logistic",
        "LogitBoost",
        "M5P",
        "M5Rules",
        "MultilayerPerceptron",
        "NaiveBayes",
        "NaiveBayesMultinomial",
        "NaiveBayesUpdateable",
        "OneR",
        "PART",
        "REPTree",
        "RandomForest",
        "RandomTree",
        "SGD",
        "SMO",
        "SMOreg",
        "SimpleLogistic",
        "Stacking",
        "Vote",
        "VotedPerceptron",
        "ZeroR",
    ]
}
"""Weka's well-known classifiers, which are recognised in labels and file names whether or not we implement them."""


def weka_learner(line: str, source: str) -> LearnerInfo:
    """Make the learner that a scheme line stands for, named by the line's short form."""
    name = normalise(line)
    return LearnerInfo(name, "weka", name, scheme=line.strip(), title=line_title(line), source=source, imported=True)


def line_title(line: str) -> str:
    """Name a line's class, with the classifiers and filters inside it.

    >>> line_title("meta.Dagging -F 10 -W weka.classifiers.trees.J48 -- -M 3")
    'Dagging (J48)'
    """
    class_name, options = split_scheme(line)
    name = class_name.rpartition(".")[2]
    inside = re.findall(r"(?<!-calibrator )\bweka\.(?:classifiers\.\w+|filters[a-z.]*)\.([A-Z]\w*)", " ".join(options))
    return f"{name} ({', '.join(inside)})" if inside else name


def labelled_learner(label: str, source: str, kind: str = "weka") -> LearnerInfo:
    """Make a learner that is known by a label alone. A label that reads as a scheme line counts as one."""
    learner = LearnerInfo(label, kind, label, source=source, imported=True)
    try:
        class_name = split_scheme(label)[0]
        normalise(label)
    except InputError:
        return learner
    if class_name.startswith("weka.") or class_name.rpartition(".")[2] in CLASS_NAMES.values():
        learner.scheme = label
    return learner


def weka_line(learner: LearnerInfo, study: Study) -> str | None:
    """The line with which Weka would give a learner's results, if there is one."""
    if not learner.plain or study.fit_on == "dataset" or _is_unseeded(learner.settings):
        return None
    if learner.kind in KINDS:
        return format_scheme(learner.kind, learner.settings)
    return learner.settings.get("line", learner.scheme) or None


def _is_unseeded(settings: Any) -> bool:
    """Whether a learner, or one inside it, takes another seed in each fit. Weka's have the same in all."""
    if isinstance(settings, dict):
        return settings.get("random_state", 0) is None or _is_unseeded(list(settings.values()))
    return isinstance(settings, list) and any(map(_is_unseeded, settings))
