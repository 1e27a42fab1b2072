"""Weka's ARFF results have six decimals. Beside exact figures, the rounding must not count as a difference.

It would: 33.333333 is below a third in every fold, and a paired test calls a constant difference significant.
"""

from collections import defaultdict

import numpy as np

from runner.analysis.results import results_frame
from runner.metrics.classification import METRICS
from runner.study import Study

_HALF_A_DIGIT = 5.01e-7


def undo_rounding(study: Study) -> None:
    """Restore accuracy from the counts, and any other figure from an exact one on the same split that rounds to it."""
    for fit in study.fits:
        if fit.n_test and {"accuracy", "n_correct"} <= fit.metrics.keys():
            exact = 100 * fit.metrics["n_correct"] / fit.n_test
            if abs(exact - fit.metrics["accuracy"]) <= _HALF_A_DIGIT:
                fit.metrics["accuracy"] = exact
    splits = defaultdict(list)
    for position, fit in enumerate(study.fits):
        if fit.fold and fit.split_scheme.is_known:
            splits[fit.dataset, fit.split_scheme, fit.repeat, fit.fold].append(position)
    figures = results_frame(study)[list(METRICS)].to_numpy(dtype=float)
    is_exact = np.abs(figures - figures.round(6)) > 1e-13
    for positions in splits.values():
        exact_figures = np.where(is_exact[positions], figures[positions], np.nan)
        for position in (position for position in positions if study.fits[position].metrics):
            near = (np.abs(exact_figures - figures[position]) <= _HALF_A_DIGIT) & ~is_exact[position]
            for other, column in zip(*np.nonzero(near), strict=True):
                study.fits[position].metrics[METRICS[column]] = float(exact_figures[other, column])
