"""Compare learners on ARFF files with Weka's folds and numbers, and get a report fit for a paper."""

from importlib import import_module
from typing import Any

__version__ = "1.1.0"

# Imported on first use, so that `--help` and a typo in an experiment file answer at once.
_EXPORTS = {
    "InputError": "runner.errors",
    "read_arff": "runner.datasets.reading",
    "read_data": "runner.datasets.reading",
    "run_experiment": "runner.api",
    "render_report": "runner.api",
    "compare": "runner.api",
    "train": "runner.api",
    "load_model": "runner.learners.model_file",
    "find_subgroups": "runner.emm.api",
    "select_rows": "runner.emm.api",
}


def __getattr__(name: str) -> Any:
    """The functions above, and an estimator for every learner: ``C45``, ``RandomForest``, ``RandomForestRegressor``."""
    if name in _EXPORTS:
        return getattr(import_module(_EXPORTS[name]), name)
    if name == "__all__":
        return [*_EXPORTS, *_kinds()]
    if name[0].isupper() and (kind := _kinds().get(name.removesuffix("Regressor"))):
        return import_module("runner.learners.estimators").estimator_class(kind, name.endswith("Regressor"))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_EXPORTS, *_kinds(), "__version__"]


def _kinds() -> dict[str, str]:
    """Each learner's kind, by the name of its class."""
    from runner.schemes.registry import KINDS

    return {place.partition(":")[2]: kind for kind, place in KINDS["learner"].items()}
