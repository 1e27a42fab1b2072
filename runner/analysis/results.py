"""A study's fits as one table: results.csv."""

import numpy as np
import pandas as pd

from runner.metrics.classification import METRICS, Scorable, score_all
from runner.study import DatasetInfo, Predictions, Study

COLUMNS = (
    "dataset", "learner", "kind", "repeat", "fold", "status", "n_train", "n_test", "n_correct", "accuracy",
    "prepare_seconds", "fit_seconds", "predict_seconds", "calls", "complexity", "error",
    *(name for name in METRICS if name != "accuracy"), "positive", "learning_seconds", "share",
)  # fmt: skip


def scorable(predictions: Predictions, dataset: DatasetInfo) -> Scorable:
    """Add the number of classes, which the predictions tell if the source names none, and the positive class."""
    if dataset.classes:
        positive = dataset.classes.index(dataset.positive) if dataset.positive in dataset.classes else None
        return Scorable(predictions, len(dataset.classes), positive)
    if predictions.probabilities is not None:
        return Scorable(predictions, predictions.probabilities.shape[1])
    return Scorable(predictions, 1 + int(max(predictions.actual.max(initial=0), predictions.predicted.max(initial=0))))


def results_frame(study: Study) -> pd.DataFrame:
    """A row for each of ``study.all_fits``, in that order.

    Figures that a source gives ready-made take the place of computed ones. What is unknown or undefined is NaN.
    """
    fits = study.all_fits
    datasets = {dataset.name: dataset for dataset in study.datasets}
    kinds = {learner.name: learner.kind for learner in study.learners}
    numbers = score_all(
        [scorable(f.predictions, datasets[f.dataset]) if f.predictions and f.status == "ok" else None for f in fits]
    )
    for name in ("n_train", "n_test", "prepare_seconds", "fit_seconds", "predict_seconds", "share"):
        numbers[name] = np.array([getattr(fit, name) for fit in fits], dtype=float)
    for name in ("calls", "complexity"):
        numbers[name] = np.array([fit.details.get(name) for fit in fits], dtype=float)
    numbers["learning_seconds"] = np.nan_to_num(numbers["prepare_seconds"]) + numbers["fit_seconds"]
    for position, fit in enumerate(fits):
        if fit.predictions and fit.n_test is None:
            numbers["n_test"][position] = len(fit.predictions.actual)
        for name, value in fit.metrics.items():
            if name not in numbers:
                numbers[name] = np.full(len(fits), np.nan)
            numbers[name][position] = value

    texts = {name: [getattr(fit, name) for fit in fits] for name in ("dataset", "learner", "status", "error")}
    texts["kind"] = [kinds[fit.learner] for fit in fits]
    texts["positive"] = [datasets[fit.dataset].positive or "" for fit in fits]
    frame = pd.DataFrame(
        {name: pd.Series(values, dtype=str) for name, values in texts.items()}
        | {name: np.array([getattr(fit, name) or 0 for fit in fits], dtype=int) for name in ("repeat", "fold")}
        | numbers
    )
    return frame[[*COLUMNS, *(name for name in numbers if name not in COLUMNS)]]
