"""Weka's ARFF results have six decimals. Beside exact values, the rounding must not count as a difference.

It would: 33.333333 is below a third in every fold, and a paired test calls a constant difference significant.
"""

from collections import defaultdict

import numpy as np

from runner import metrics
from runner.analysis.results import results_frame
from runner.study import Study

_HALF_A_DIGIT = 5.01e-7


def undo_rounding(study: Study) -> None:
    """Restore accuracy from the counts, and any other value from an exact one on the same split that rounds to it."""
    for fit in study.fits:
        if fit.n_test and {"accuracy", "n_correct"} <= fit.metrics.keys():
            exact = 100 * fit.metrics["n_correct"] / fit.n_test
            if abs(exact - fit.metrics["accuracy"]) <= _HALF_A_DIGIT:
                fit.metrics["accuracy"] = exact
    splits = defaultdict(list)
    for position, fit in enumerate(study.fits):
        if fit.fold and fit.split_scheme.is_known:
            splits[fit.dataset, fit.split_scheme, fit.repeat, fit.fold].append(position)
    names = [metric.name for metric in metrics.of_task(study.task)]
    values = results_frame(study).reindex(columns=names).to_numpy(dtype=float)
    is_exact = np.abs(values - values.round(6)) > 1e-13 + 1e-15 * np.abs(values)
    for positions in splits.values():
        exact_values = np.where(is_exact[positions], values[positions], np.nan)
        for position in (position for position in positions if study.fits[position].metrics):
            near = (np.abs(exact_values - values[position]) <= _HALF_A_DIGIT) & ~is_exact[position]
            for other, column in zip(*np.nonzero(near), strict=True):
                study.fits[position].metrics[names[column]] = float(exact_values[other, column])
