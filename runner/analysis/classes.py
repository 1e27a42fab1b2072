"""One learner on one dataset, class by class. All test rows count together, each by its weight, as in Weka."""

from collections import defaultdict

import numpy as np
import pandas as pd

from runner.metrics import ClassStack, pool, scorable
from runner.study import DatasetInfo, Fit


def confusion_matrix(fits: list[Fit], dataset: DatasetInfo) -> pd.DataFrame | None:
    """Count actual class (rows) × predicted class (columns) per repeat. None unless all fits have predictions."""
    parts = [fit.predictions for fit in fits if fit.predictions]
    if not parts or len(parts) < len(fits) or dataset.task == "regression":
        return None
    k = len(dataset.classes) or max(scorable(part, dataset).n_classes for part in parts)
    counts = np.zeros(k * k)
    for part in parts:
        weights = (part.predicted >= 0) * (1.0 if part.weights is None else part.weights)
        counts += np.bincount(part.actual * k + np.maximum(part.predicted, 0), weights, k * k)
    classes = dataset.classes or [str(number + 1) for number in range(k)]
    return pd.DataFrame(counts.reshape(k, k) / len({fit.repeat for fit in fits}), classes, classes)


def per_class(fits: list[Fit], classes: list[str]) -> pd.DataFrame:
    """Compute each class's ``recall``, ``precision``, ``f1``, ``auc`` and so on per repeat, and average the repeats."""
    repeats = defaultdict(list)
    for fit in fits:
        if fit.predictions:
            repeats[fit.repeat].append(fit.predictions)
    tables = [ClassStack([pool(parts)], len(classes)).per_class() for parts in repeats.values()]
    return pd.DataFrame({name: np.mean([each[name][0] for each in tables], axis=0) for name in tables[0]}, classes)
