"""From a Weka line to a study's learner, and back."""

from runner.errors import InputError
from runner.schemes.short_lines import line_title, normalise, split_scheme
from runner.study import LearnerInfo, Study

_WELL_KNOWN = """
    AdaBoostM1 AttributeSelectedClassifier Bagging BayesNet CostSensitiveClassifier DecisionStump DecisionTable
    FilteredClassifier GaussianProcesses HoeffdingTree IBk J48 JRip KStar LMT LWL LibSVM LinearRegression Logistic
    LogitBoost M5P M5Rules MultilayerPerceptron NaiveBayes NaiveBayesMultinomial NaiveBayesUpdateable OneR PART
    REPTree RandomForest RandomTree SGD SMO SMOreg SimpleLogistic Stacking Vote VotedPerceptron ZeroR
"""
CLASS_NAMES = {name.casefold(): name for name in _WELL_KNOWN.split()}
"""Weka's well-known classifiers, which are recognised in labels and file names whether or not we implement them."""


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
    if class_name.startswith("weka.") or class_name.rpartition(".")[2] in CLASS_NAMES.values():
        learner.scheme = label
    return learner


def weka_line(learner: LearnerInfo, study: Study) -> str | None:
    """Give the line with which Weka would get a learner's results, if there is one."""
    if learner.scheme and learner.plain and study.fit_on != "dataset":
        return learner.scheme
    return None
