"""The model in which no link changes: each target regressed on its neighbours and on the covariates."""

from collections.abc import Iterable

import numpy as np

from runner.emm.data import MiningData, present_state
from runner.emm.dependence.covariates import Covariates
from runner.emm.dependence.logistic import PENALTY, Logistic

MOST_VALUES = 10
_FEWEST_ROWS = 5
_MOST_NEIGHBOURS, _FEWEST_NEIGHBOURS, _ROWS_PER_NEIGHBOUR = 30, 6, 40
"""Counted in columns of the design."""


class Model:
    """What all regressions on one dataset share.

    The values that links join are the columns of ``indicators``: one for a binary target, one per value for any other.
    Column c says whether target ``target_of[c]`` has the value ``state_of[c]``. ``links`` lists pairs of columns.
    """

    def __init__(self, data: MiningData) -> None:
        coded = [_one_hot(codes, states) for codes, states in zip(data.targets.T, data.states, strict=True)]
        self.outcomes = [outcomes for outcomes, _ in coded]
        self.indicators = np.hstack([outcomes[:, : len(states)] for outcomes, states in coded])
        self.state_of = [state for _, states in coded for state in states]
        self.target_of = np.repeat(np.arange(len(coded)), [len(states) for _, states in coded])
        self.links = np.argwhere(self.target_of[:, np.newaxis] < self.target_of)
        self.groups = data.groups
        self.covariates = Covariates(data.descriptors, self.indicators)
        self.neighbours = self._choose_neighbours()

    def ends(self, links: np.ndarray) -> Iterable[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        """Yield each target that is in the links, with those links' positions, its values and their other columns."""
        targets = self.target_of[links]
        for target in np.unique(targets).tolist():
            positions, side = np.nonzero(targets == target)
            values = links[positions, side] - np.searchsorted(self.target_of, target)
            yield target, positions, values, links[positions, 1 - side]

    def design(self, rows: np.ndarray, covariates: np.ndarray, targets: Iterable[int]) -> np.ndarray:
        """The covariates of some rows, followed by each target's values but its reference."""
        return np.hstack([covariates[rows], *(self.outcomes[target][rows, :-1] for target in targets)])

    def regress(
        self, target: int, rows: np.ndarray, covariates: np.ndarray, partners: Iterable[int] = ()
    ) -> tuple[Logistic, np.ndarray]:
        """Fit a target to the covariates, its neighbours and further ``partners``, on the rows with these positions.

        Also returns the indicators of those rows, each less what the rest of the design predicts of it. A score built
        from them is about its own link alone, and is biased only if this fit and that prediction are both wrong.
        """
        others = sorted({*self.neighbours[target], *partners})
        design = self.design(rows, covariates, others)
        fit = Logistic(design, self.outcomes[target][rows])
        weighted = design.T * (1 - np.einsum("nv,nv->n", fit.probabilities, fit.probabilities))
        inverse = np.linalg.inv(weighted @ design + PENALTY * np.eye(design.shape[1]))
        indicators = self.indicators[rows]
        products, start = weighted @ indicators, covariates.shape[1]
        slopes = inverse @ products
        for other in others:  # Take the other target's own columns out of its prediction.
            own = slice(start, start := start + self.outcomes[other].shape[1] - 1)
            columns = self.target_of == other
            slopes[:, columns] -= inverse[:, own] @ np.linalg.solve(inverse[own, own], slopes[own, columns])
        return fit, indicators - design @ slopes

    def by_group(self, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sum terms (any × rows) within groups, which are independent of each other where rows are not."""
        if self.groups is None:
            return terms
        return np.array([np.bincount(self.groups[rows], row) for row in terms])

    def _choose_neighbours(self) -> list[list[int]]:
        """For each target, all the others or, if the rows are too few, those of the highest partial correlation."""
        n_rows, n_columns = self.indicators.shape
        basis = np.linalg.qr(self.covariates.terms)[0]
        residuals = self.indicators - basis @ (basis.T @ self.indicators)
        residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1)
        precision = np.linalg.inv(residuals.T @ residuals + (0.1 + n_columns / n_rows) * np.eye(n_columns))
        squares = precision**2 / np.outer(precision.diagonal(), precision.diagonal())
        membership = np.eye(len(self.outcomes))[self.target_of]
        widths = np.array([outcomes.shape[1] - 1 for outcomes in self.outcomes])
        room = np.clip(n_rows // _ROWS_PER_NEIGHBOUR, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)
        neighbours = []
        for target, strengths in enumerate(membership.T @ squares @ membership):
            others = np.argsort(-strengths, kind="stable")
            others = others[(others != target) & (widths[others] > 0)]
            neighbours.append(others[: max(2, (widths[others].cumsum() <= room).sum())].tolist())
        return neighbours


def _one_hot(codes: np.ndarray, states: tuple[str, ...]) -> tuple[np.ndarray, list[int]]:
    """A target's values as one-hot rows, and the states of the leading columns, which links may join.

    Several rare values, and those past `MOST_VALUES`, share the last column and have no links.
    """
    counts = np.bincount(codes, minlength=len(states))
    occurring = [state for state in np.argsort(-counts, kind="stable").tolist() if counts[state]]
    common = [state for state in occurring if counts[state] >= _FEWEST_ROWS][:MOST_VALUES] or occurring[:1]
    if len(occurring) > len(common) + 1:
        columns = codes[:, np.newaxis] == common
        return np.column_stack([columns, ~columns.any(axis=1)]).astype(float), common
    order = occurring[::-1]  # The commonest value is the reference, unless a name such as "yes" says otherwise.
    if len(order) == 2 and present_state(states) == order[1]:
        order.reverse()
    return (codes[:, np.newaxis] == order).astype(float), order if len(order) > 2 else order[:-1]
