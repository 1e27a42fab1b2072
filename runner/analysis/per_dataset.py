"""Two learners on one dataset: the corrected resampled t-test on their folds, or McNemar's test on a single split."""

import numpy as np
from scipy.special import stdtr, stdtrit

from runner.analysis.pairs import Pair
from runner.analysis.scores import Cells, denoise
from runner.analysis.signed_rank import Estimate
from runner.metrics import Metric
from runner.study import Fit

_FEWEST_EQUAL_FOLDS = 10
"""Fewer folds than this easily all differ alike by chance. Their variance of zero would make any difference certain."""


class DatasetTests:
    """The tests of one metric on one dataset. As in Weka's Experimenter, p is not adjusted."""

    def __init__(self, cells: Cells, dataset: str, metric: Metric) -> None:
        self.cells, self.dataset, self.metric = cells, dataset, metric
        self.rows = {learner: row for row, learner in enumerate(cells.learners)}
        self.values, self.undefined = cells.by_split(dataset, metric.name)
        self.known = ~np.isnan(self.values)
        self.unit = min(1.0, float(np.nanmax(np.abs(self.values), initial=0))) or 1.0
        sizes = [_sizes([cells.all_fits[i] for i in column if i >= 0]) for column in cells.splits[dataset].T.tolist()]
        self.n_test, self.n_train = np.array(sizes, dtype=float).reshape(-1, 2).T

    def test(self, a: str, b: str) -> Pair | None:
        """Test ``a`` against ``b``. None if they share no split on which both have a value."""
        one, other = self.rows[a], self.rows[b]
        shared = self.known[one] & self.known[other]
        differences = self.unit * denoise((self.values[one] - self.values[other])[shared] / self.unit)
        if not len(differences):
            return None
        statistic = p = np.nan
        if (self.undefined[one] != self.undefined[other]).any():
            note = f"the {self.metric.label} is not defined in the same folds for both"
        elif len(differences) == 1:
            fits = [self.cells.all_fits[self.cells.splits[self.dataset][row, shared][0]] for row in (one, other)]
            statistic, p, note = _mcnemar(fits[0], fits[1], self.metric)
        else:
            statistic, p, note = _corrected_t(differences, self.n_test[shared], self.n_train[shared])
            if left_out := (self.known[one] != self.known[other]).sum():
                note = note or f"folds left out, as only one learner has a value: {left_out}"
        ahead = (differences.sum() > 0) == self.metric.higher_is_better
        return Pair(
            a=a, b=b, test="corrected_t" if len(differences) > 1 else "mcnemar", differences=differences,
            higher_is_better=self.metric.higher_is_better, statistic=statistic, p=p, favoured=a if ahead else b,
            note=note,
        )  # fmt: skip


def _sizes(fits: list[Fit]) -> tuple[float, float]:
    """Find a split's numbers of test and training rows, or else their ratio, from its fits. NaN if none tells."""
    for fit in fits:
        n_test = len(fit.predictions.actual) if fit.n_test is None and fit.predictions else fit.n_test
        if n_test is not None and fit.n_train:
            return n_test, fit.n_train
    n_test = fits[0].n_test or 1
    return n_test, n_test * ((fits[0].split_scheme.n_folds or np.nan) - 1)


def _corrected_t(differences: np.ndarray, n_test: np.ndarray, n_train: np.ndarray) -> tuple[float, float, str]:
    """Make Nadeau and Bengio's (2003) test. Gives t, p and the reason if there is no test."""
    n, mean, spread = len(differences), differences.mean(), np.ptp(differences)
    if np.isnan(n_train).any():  # there is then no correction, and the plain test would flatter
        return np.nan, np.nan, "the sizes of the folds are not known"
    if abs(mean) <= 1e-10 * spread:
        return 0.0, 1.0, ""
    # The same number of rows is a slightly larger share of a smaller fold, which is no real variation.
    if n < _FEWEST_EQUAL_FOLDS and spread <= abs(mean) * np.ptp(n_test) / max(n_test.min(), 1):
        return np.nan, np.nan, f"the difference is the same in all {n} folds, which leaves no variance to test against"
    error = np.sqrt((1 / n + n_test.sum() / n_train.sum()) * differences.var(ddof=1))
    t = mean / error if spread else np.copysign(np.inf, mean)
    return float(t), float(2 * stdtr(n - 1, -abs(t))), ""


def t_estimate(pair: Pair, alpha: float) -> Estimate:
    """The mean difference, with the confidence interval of the corrected t-test if that was made."""
    if pair.test != "corrected_t" or not pair.statistic:
        return Estimate(pair.difference, np.nan, np.nan)
    margin = stdtrit(pair.n - 1, 1 - alpha / 2) * abs(pair.difference / pair.statistic)
    return Estimate(pair.difference, pair.difference - margin, pair.difference + margin)


def _mcnemar(one: Fit, other: Fit, metric: Metric) -> tuple[float, float, str]:
    """Make McNemar's exact test, on the rows that only one of two fits gets right. Gives the smaller count and p."""
    a, b = one.predictions, other.predictions
    if metric.name != "accuracy":
        return np.nan, np.nan, "on a single split only accuracy can be tested"
    if a is None or b is None or not np.array_equal(a.actual, b.actual):
        return np.nan, np.nan, "on a single split a test needs both learners' predictions for the same rows"
    if a.weights is not None and np.ptp(a.weights):
        return np.nan, np.nan, "McNemar's test counts rows, and these rows have unequal weights"

    from statsmodels.stats.contingency_tables import mcnemar

    table = np.bincount(2 * (a.actual == a.predicted) + (b.actual == b.predicted), minlength=4).reshape(2, 2)
    found = mcnemar(table, exact=True)
    return float(found.statistic), float(found.pvalue), ""


def accuracy_interval(accuracy: float, n_rows: float, alpha: float) -> Estimate:
    """Wilson's confidence interval for an accuracy, in percent, on one test set."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(accuracy / 100 * n_rows, n_rows, alpha, method="wilson")
    return Estimate(accuracy, 100 * low, 100 * high)
