"""Compare classifiers on ARFF files with Weka's folds and numbers, and get a report fit for a paper."""

from importlib import import_module
from typing import Any

__version__ = "1.0.0"

# Imported on first use, so that `--help` and a typo in an experiment file answer at once.
_EXPORTS = {
    "InputError": "runner.errors",
    "read_arff": "runner.datasets.reading",
    "read_data": "runner.datasets.reading",
    "run_experiment": "runner.api",
    "render_report": "runner.api",
    "compare": "runner.api",
    "find_subgroups": "runner.emm.api",
    "select_rows": "runner.emm.api",
    "MultiDN": "runner.learners.bayes.multidn",
    "WeightedMultiDN": "runner.learners.bayes.weighted_multidn",
    "ZeroR": "runner.learners.rules.zero_r",
    "NaiveBayes": "runner.learners.bayes.naive_bayes",
    "TAN": "runner.learners.bayes.augmented_bayes",
    "KDB": "runner.learners.bayes.augmented_bayes",
    "MultiBN": "runner.learners.bayes.multibn",
    "ChiSqDN": "runner.learners.bayes.chisqdn",
    "C45": "runner.learners.trees.c45",
    "KNN": "runner.learners.lazy.knn",
    "SVM": "runner.learners.functions.svm",
    "MLP": "runner.learners.functions.mlp",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
