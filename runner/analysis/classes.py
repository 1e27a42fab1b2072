"""One learner on one dataset, class by class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from runner.analysis.results import scorable
from runner.metrics.classification import Stack, pool
from runner.study import DatasetInfo, Fit


@dataclass
class ClassDetail:
    """Figures from all test rows of all folds together, as in Weka's Explorer. Rows count by their weight."""

    confusion: pd.DataFrame
    """Actual class (rows) × predicted class (columns), summed over the folds and averaged over the repeats."""
    per_class: pd.DataFrame
    """By class: ``support`` (its rows, per repeat), ``recall``, ``false_positive_rate``, ``precision``, ``f1``,
    ``mcc``, ``auc`` and ``pr_auc``; NaN where undefined."""
    repeats: int


def class_detail(fits: list[Fit], dataset: DatasetInfo) -> ClassDetail | None:
    """None unless all the fits come with predictions."""
    parts = [fit.predictions for fit in fits if fit.predictions]
    if len(parts) < len(fits) or not any(len(part.actual) for part in parts):
        return None
    rows, k, *_ = scorable(pool(parts), dataset)
    classes = dataset.classes or [str(number + 1) for number in range(k)]
    repeats, stack = len({fit.repeat for fit in fits}), Stack([rows], k)
    cells = stack.actual[0] * k + np.maximum(rows.predicted, 0)
    confusion = np.bincount(cells, stack.weights[0] * (rows.predicted >= 0), k * k).reshape(k, k)
    figures = {"support": stack.support / repeats} | stack.per_class()
    return ClassDetail(
        confusion=pd.DataFrame(confusion / repeats, classes, classes),
        per_class=pd.DataFrame(np.concatenate(list(figures.values())).T, classes, list(figures)),
        repeats=repeats,
    )
