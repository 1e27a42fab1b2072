"""Does a target depend on a candidate, given other attributes? Searches ask; they need not know which test answers."""

import math
from typing import NamedTuple

import numpy as np

from runner.kernels import kernel
from runner.networks.counting import Groups, Sample, n_values, weigh

BIC, G2, CHI2, K2 = range(4)
_CODES = {"bic": BIC, "g2": G2, "chi2": CHI2, "k2": K2}
_MOST_CONFIGURATIONS = 1e200


class Criterion(NamedTuple):
    """A test or a score, with its settings, in the form that kernels take."""

    code: int
    log_alpha: float
    penalty: float
    adjusted: bool


def make_criterion(name: str, *, alpha: float = 0.05, penalty: float = 1.0, df: str = "full") -> Criterion:
    """``alpha`` and ``df`` belong to the tests "g2" and "chi2", and ``penalty`` to the score "bic"; "k2" has none."""
    return Criterion(_CODES[name], math.log(alpha), float(penalty), df == "adjusted")


@kernel
def dependence(
    sample: Sample, criterion: Criterion, target: int, given: np.ndarray, strata: Groups, candidates: np.ndarray
) -> np.ndarray:
    """How strongly the target depends on each candidate; above 0 means that it does.

    For a score this is its rise when the candidate joins the target's parents; for a test, log(alpha) - log(p).
    ``strata`` are the sample's groups by ``given``.
    """
    gain, pearson, adjusted_df = weigh(sample, strata, target, candidates, 1.0 if criterion.code == K2 else 0.0)
    if criterion.code == K2:
        return gain
    configurations = 1.0
    for attribute in given:
        configurations = min(configurations * n_values(sample, attribute), _MOST_CONFIGURATIONS)
    cost = criterion.penalty * math.log(max(sample.total, 1.0)) / 2
    strengths = np.empty(len(candidates))
    for k in range(len(candidates)):
        full_df = configurations * (n_values(sample, target) - 1) * (n_values(sample, candidates[k]) - 1)
        if criterion.code == BIC:
            strengths[k] = gain[k] - cost * full_df
        else:
            statistic = 2 * gain[k] if criterion.code == G2 else pearson[k]
            df = adjusted_df[k] if criterion.adjusted else full_df
            strengths[k] = criterion.log_alpha - log_chi2_tail(statistic, df)
    return strengths


@kernel(error_model="numpy")
def log_chi2_tail(statistic: float, df: float) -> float:
    """The log of the χ² distribution's upper tail, also where the tail itself underflows.

    The incomplete gamma function by its power series below the mean, and by its continued fraction above.

    >>> round(math.exp(log_chi2_tail(3.841459, 1.0)), 6)
    0.05
    """
    if statistic <= 0 or df <= 0:
        return 0.0
    a, x = df / 2, statistic / 2
    log_front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        step = 0
        while term > total * 1e-16:
            step += 1
            term *= x / (a + step)
            total += term
        return math.log1p(-math.exp(log_front) * total)
    # Lentz's method: the ratios of successive numerators and denominators.
    fraction = upper = x + 1 - a
    lower = 0.0
    for step in range(1, 1_000_000):
        numerator, denominator = step * (a - step), x + 1 - a + 2 * step
        upper = denominator + numerator / upper
        lower = 1 / (denominator + numerator * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return log_front - math.log(fraction)
