"""A study's fits as one table: results.csv."""

import numpy as np
import pandas as pd

from runner.metrics import efforts, names, of_task, scorable, score_all
from runner.study import Study

COLUMNS = (
    "dataset", "learner", "kind", "repeat", "fold", "status", "n_train", "n_test", "n_correct", "accuracy",
    "prepare_seconds", "fit_seconds", "predict_seconds", "calls", "complexity", "error",
    "balanced_accuracy", "kappa", "mcc", "f1_macro", "f1_weighted", "precision_weighted", "recall_weighted",
    "mcc_weighted", "auc", "log_loss", "brier", "mae", "rmse", "f1", "precision", "recall", "pr_auc", "positive",
    "learning_seconds", "share",
)  # fmt: skip
"""The columns that the file always has. One that is neither a metric nor a field of `Fit` comes from its details."""


def results_frame(study: Study) -> pd.DataFrame:
    """A row for each of ``study.all_fits``, in that order.

    Values that a source gives ready-made take the place of computed ones. What is unknown or undefined is NaN.
    """
    fits = study.all_fits
    datasets = {dataset.name: dataset for dataset in study.datasets}
    kinds = {learner.name: learner.kind for learner in study.learners}
    numbers = score_all(
        scorable(f.predictions, datasets[f.dataset], study.options.costs)
        if f.predictions and f.status == "ok"
        else None
        for f in fits
    )
    for name in ("n_train", "n_test", "prepare_seconds", "fit_seconds", "predict_seconds", "share"):
        numbers[name] = np.array([getattr(fit, name) for fit in fits], dtype=float)
    for name in set(names()) - {metric.name for metric in of_task(study.task)} - set(COLUMNS):
        del numbers[name]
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
    for name in (*COLUMNS, *(metric.name for metric in efforts())):
        if name not in {*numbers, *texts, "repeat", "fold"}:
            numbers[name] = np.array([fit.details.get(name) for fit in fits], dtype=float)
    frame = pd.DataFrame(
        {name: pd.Series(values, dtype=str) for name, values in texts.items()}
        | {name: np.array([getattr(fit, name) or 0 for fit in fits], dtype=int) for name in ("repeat", "fold")}
        | numbers
    )
    return frame[[*COLUMNS, *(name for name in numbers if name not in COLUMNS)]]
