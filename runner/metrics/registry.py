"""What a metric is, and the list of all of them."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from runner.errors import InputError, suggest

CLASSIFICATION, REGRESSION = "classification", "regression"

_OTHER_SPELLINGS = {
    "roc_auc": "auc", "auroc": "auc", "auc_roc": "auc", "roc": "auc", "average_precision": "pr_auc", "auprc": "pr_auc",
    "auc_pr": "pr_auc", "sensitivity": "recall", "tpr": "recall", "true_positive_rate": "recall", "tnr": "specificity",
    "true_negative_rate": "specificity", "fpr": "false_positive_rate", "f_measure": "f1", "mse": "rmse",
    "matthews_corrcoef": "mcc", "mean_absolute_error": "mae", "root_mean_squared_error": "rmse",
}  # fmt: skip
"""What other tools call our metrics. The most similar of our names would often be another metric."""


@dataclass(frozen=True)
class Metric:
    """One number per fit, by which learners are compared. It is a column of results.csv."""

    name: str
    label: str
    """Its name inside a sentence: "ROC area"."""
    compute: Callable[[Any], np.ndarray] | None = None
    """Gives a value per fit from a `ClassStack` or, for regression, a `NumberStack`; NaN where it is undefined.

    None for a metric of effort, which is not computed from predictions: a time, or a count that learners leave under
    this name in a fit's details.
    """
    _: KW_ONLY
    task: str | None = None
    """"classification" or "regression"; None if it applies to both."""
    higher_is_better: bool = True
    unit: str = ""
    """"%", "s" or none."""
    digits: int | None = 3
    """Decimals in a table; None where they depend on the size of the values."""
    maximum: float | None = 1.0
    """The largest possible value, if there is one."""
    row_mean_power: int | None = None
    """Set if the metric, raised to this power, is a mean over rows: folds can then be pooled from their values and
    sizes alone. Any other metric is pooled by scoring the folds' rows together."""
    one_class: bool = False
    """Whether it is about the dataset's positive class."""
    weka: str = ""
    """The column of Weka's Experimenter that means the same."""
    description: str = ""
    """What it measures, as a phrase for a reader who does not know it."""


_REGISTRY: dict[tuple[str | None, str], Metric] = {}


def register(*metrics: Metric) -> None:
    """Make metrics known to experiment files, results.csv and the report."""
    for metric in metrics:
        _REGISTRY[metric.task, metric.name] = metric


def find(name: str, task: str = CLASSIFICATION) -> Metric:
    """Look up a metric. One name can mean two things.

    >>> find("mae").maximum, find("mae", "regression").maximum
    (1.0, None)
    """
    if metric := _REGISTRY.get((task, name)) or _REGISTRY.get((None, name)):
        return metric
    choices = [metric.name for metric in of_task(task)]
    if name in names():
        raise InputError(f'"{name}" is not a metric for {task}; the choices are {", ".join(choices)}')
    raise InputError(f'"{name}" is not a metric; {suggest_metric(name)}')


def of_task(task: str) -> list[Metric]:
    """The metrics that are computed from a task's predictions, in the order of their declaration."""
    return [metric for metric in _REGISTRY.values() if metric.compute and metric.task == task]


def default(task: str) -> Metric:
    """The metric that a study of this task leads with, unless it chooses another."""
    return of_task(task)[0]


def efforts() -> list[Metric]:
    """The metrics of what learning took: its time, and the counts that have been registered."""
    return [metric for metric in _REGISTRY.values() if metric.compute is None]


def names() -> list[str]:
    """The names that an experiment can ask for, of either task."""
    return list(dict.fromkeys(metric.name for metric in _REGISTRY.values() if metric.compute))


def suggest_metric(wrong: str) -> str:
    """The end of a message about an unknown metric.

    >>> suggest_metric("roc_auc"), suggest_metric("acuracy")
    ('did you mean "auc"?', 'did you mean "accuracy"?')
    """
    spelling = wrong.lower().replace("-", "_").replace(" ", "_")
    return suggest(_OTHER_SPELLINGS.get(spelling, wrong), names())
