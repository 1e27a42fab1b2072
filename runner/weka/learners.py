"""From a Weka line to a study's learner, and back."""

from functools import cache

from runner.errors import InputError
from runner.schemes.declaration import Scheme
from runner.schemes.registry import weka_classes
from runner.schemes.short_lines import line_title, normalise, split_scheme
from runner.study import LearnerInfo, Study

_OTHER_CLASSIFIERS = """
    DecisionTable GaussianProcesses HoeffdingTree KStar LMT LWL LibSVM M5Rules NaiveBayesUpdateable SGD SMOreg
    VotedPerceptron
"""


@cache
def class_names() -> dict[str, str]:
    """The classifiers known in labels and file names, by lower-case name: ours, and some that we lack."""
    ours = [one.weka_class().rpartition(".")[2] for one in weka_classes(Scheme) if one.family == "learner"]
    return {name.casefold(): name for name in (*ours, *_OTHER_CLASSIFIERS.split())}


def weka_learner(line: str, source: str) -> LearnerInfo:
    """Make the learner that a scheme line stands for, named by the line's short form."""
    name = normalise(line)
    return LearnerInfo(name, "weka", name, scheme=line.strip(), title=line_title(line), source=source, imported=True)


def labelled_learner(label: str, source: str, kind: str = "weka") -> LearnerInfo:
    """Make a learner that is known by a label alone. A label that reads as a scheme line counts as one."""
    learner = LearnerInfo(label, kind, label, source=source, imported=True)
    try:
        class_name = split_scheme(label)[0]
        normalise(label)
    except InputError:
        return learner
    if class_name.startswith("weka.") or class_name.rpartition(".")[2] in class_names().values():
        learner.scheme = label
    return learner


def weka_line(learner: LearnerInfo, study: Study) -> str | None:
    """Give the line with which Weka would get a learner's results, if there is one."""
    if learner.scheme and learner.plain and study.fit_on != "dataset":
        return learner.scheme
    return None
