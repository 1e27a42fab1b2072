"""Learners, and the models that they return."""

import sys
from types import ModuleType

import runner

# Release 1.0 had its estimators in these modules, from which programs may import them.
for _name in (
    *("augmented_bayes", "c45", "chisqdn", "knn", "mlp", "multibn", "multidn"),
    *("naive_bayes", "svm", "weighted_multidn", "zero_r"),
):
    _module = globals()[_name] = sys.modules[f"{__name__}.{_name}"] = ModuleType(f"{__name__}.{_name}")
    vars(_module)["__getattr__"] = runner.__getattr__
