"""One subgroup against the other rows: score tests of changed links, and odds ratios on both sides."""

import numpy as np
from scipy.special import stdtrit

from runner.emm.conditions import Descriptors, Pattern
from runner.emm.dependence.logistic import Logistic
from runner.emm.dependence.model import Model
from runner.emm.results import OddsRatio
from runner.networks.bitsets import unpack


class Comparison:
    """Compares a subgroup with the rows that are known to be outside it.

    Frequencies are free to differ with the subgroup, with each of its conditions and with their descriptors. Rows that
    lack one of those descriptors are left out: their frequencies cannot be adjusted for it, and all would be outside.
    """

    def __init__(self, model: Model, descriptors: Descriptors, pattern: Pattern) -> None:
        self._model = model
        described = [condition.column for condition in pattern]
        self._known = ~np.isnan(descriptors.data[described]).any(axis=0)
        met = [unpack(descriptors.select((condition,)), descriptors.n_rows) for condition in pattern]
        self._inside = np.all(met, axis=0)
        own = [model.covariates.columns_of(described), self._inside, *(met if len(met) > 1 else [])]
        self._covariates = np.column_stack([model.covariates.terms, *own])

    def z_scores(self, rows: np.ndarray, links: np.ndarray, combinations: np.ndarray) -> np.ndarray:
        """Test, on the rows with these positions, each weighted sum (tests × links) of the links' changes.

        A score is summed over the regressions of all its targets. Its variance is the larger of the model's and the
        empirical one. The first guards against rare values that happen to be absent, and the second against rare
        coincidences and against rows of a group that resemble each other.
        """
        model, rows = self._model, rows[self._known[rows]]
        terms, variances = np.zeros((len(combinations), len(rows))), np.zeros(len(combinations))
        for target, positions, values, others in model.ends(links):
            fit, indicators = model.regress(target, rows, self._covariates, model.target_of[others].tolist())
            added = np.zeros((len(positions), *fit.residuals.shape))
            added[np.arange(len(positions)), :, values] = indicators[:, others].T * self._inside[rows]
            tests = combinations[:, positions].any(axis=1)
            if tests.any():
                own_terms, own_variances = fit.score_terms(np.tensordot(combinations[tests][:, positions], added, 1))
                terms[tests] += own_terms
                variances[tests] += 2 * own_variances  # A link's two ends are almost perfectly correlated.
        empirical = (model.by_group(terms, rows) ** 2).sum(axis=1)
        return terms.sum(axis=1) / np.sqrt(np.maximum(variances, empirical) + 1e-9)

    def odds_ratios(self, link: np.ndarray, changed: np.ndarray) -> tuple[OddsRatio, OddsRatio]:
        """A link's odds ratio inside and outside, on all rows. The other ``changed`` links are free to differ too."""
        model, rows = self._model, np.flatnonzero(self._known)
        target, partner = model.target_of[link].tolist()
        free = [b if a == link[0] else a for a, b in changed.tolist() if link[0] in (a, b) and link[1] not in (a, b)]
        others = sorted({*model.neighbours[target], *model.target_of[free].tolist()} - {partner})
        outcome, exposure = model.indicators[rows][:, link].T
        sides = self._inside[rows], ~self._inside[rows]
        changes = model.indicators[rows][:, free] * sides[0][:, np.newaxis]
        design = np.column_stack(
            [model.design(rows, self._covariates, others), changes, exposure * sides[0], exposure * sides[1]]
        )
        fit = Logistic(design, np.column_stack([outcome, 1 - outcome]))
        return self._odds_ratio(fit, -2, rows, sides[0]), self._odds_ratio(fit, -1, rows, sides[1])

    def _odds_ratio(self, fit: Logistic, column: int, rows: np.ndarray, side: np.ndarray) -> OddsRatio:
        """A coefficient with its Wald interval. With groups, the interval is cluster-robust."""
        covariances = fit.solve(np.eye(fit.design.shape[1])[column])
        variance, degrees = covariances[column], np.inf
        if (groups := self._model.groups) is not None:
            degrees = max(1, len(np.unique(groups[rows][side])) - 1)
            influence = np.bincount(groups[rows], fit.design @ covariances * fit.residuals[:, 0])
            variance = max(variance, (influence**2).sum() * (degrees + 1) / degrees)
        margin = min(stdtrit(degrees, 0.975) * np.sqrt(variance), 100)
        estimate, low, high = np.exp(fit.coefficients[0, column] + np.array([0, -margin, margin])).tolist()
        return OddsRatio(estimate=estimate, low=low, high=high)
