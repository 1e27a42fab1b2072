"""Two learners on one dataset: Nadeau and Bengio's (2003) corrected resampled t-test, as in Weka's Experimenter."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from runner.analysis.ranks import MOST_LEARNERS_IN_PAIRS
from runner.analysis.scores import Cells, denoise

_COLUMNS = ["dataset", "a", "b", "n", "left_out", "difference", "low", "high", "t", "p"]


@dataclass
class TTests:
    """One metric's tests on every dataset. As in Weka, p is not adjusted for the number of tests."""

    pairs: pd.DataFrame
    """A row per test: ``dataset``, ``a``, ``b`` (the baseline, where it takes part), ``n`` (folds paired),
    ``left_out`` (folds that only one has a figure for), ``difference`` (mean of a - b), ``low`` and ``high`` (its
    interval), ``t``, ``p``, and ``outcome``: 1 if a is significantly better, -1 if worse, else 0."""
    marks: pd.DataFrame
    """Datasets × learners, against the baseline: Weka's "v" (significantly higher, also for an error), "*" (lower),
    "" (neither, and the baseline itself), or "?" where no test is possible."""
    against_baseline: pd.DataFrame
    """By learner, without the baseline: ``wins``, ``ties`` and ``losses`` (better, not higher), and ``untested``."""
    wins: pd.DataFrame
    """Learners × learners: on how many datasets the row is significantly better than the column."""
    ranking: pd.DataFrame | None
    """By learner, best first: significant ``wins`` and ``losses`` against all others, and their ``difference``.
    None if there are so many learners that they were tested against the baseline only."""


@np.errstate(divide="ignore", invalid="ignore")
def corrected_t(differences: np.ndarray, test_to_train: np.ndarray, alpha: float) -> dict[str, np.ndarray]:
    """Test each row of a tests × folds table, in which NaN is a fold left out. Each row needs two folds."""
    rounded = denoise(differences)
    n, mean = np.count_nonzero(~np.isnan(rounded), axis=1), np.nanmean(rounded, axis=1)
    varies = np.nanmax(rounded, axis=1) > np.nanmin(rounded, axis=1)
    error = np.sqrt((1 / n + test_to_train) * np.nanvar(rounded, axis=1, ddof=1)) * varies
    t = np.where(mean == 0, 0.0, mean / error)
    margin = stdtrit(np.arange(n.max() + 1), 1 - alpha / 2)[n - 1] * error
    p = 2 * stdtr(n - 1, -np.abs(t))
    return {"n": n, "difference": mean, "low": mean - margin, "high": mean + margin, "t": t, "p": p}


def _by_split(cells: Cells, dataset: str, figures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Learners × splits of one dataset, NaN where a learner has no figure; and splits × (test, training rows)."""
    splits: dict[tuple, int] = {}
    sizes: dict[int, tuple[float, float]] = {}
    places = []
    for row, learner in enumerate(cells.learners):
        repeated: Counter[tuple] = Counter()
        for position in cells.complete.get((dataset, learner), []):
            fit = cells.study.fits[position]
            if fit.fold is None or not fit.split_scheme.is_known:
                continue
            key = fit.split_scheme, fit.repeat, fit.fold
            repeated[key] += 1
            split = splits.setdefault((*key, repeated[key]), len(splits))
            places.append((row, split, position))
            n_test = len(fit.predictions.actual) if fit.n_test is None and fit.predictions else fit.n_test
            if n_test is not None and fit.n_train:
                sizes[split] = n_test, fit.n_train
            elif split not in sizes and (k := fit.split_scheme.n_folds):
                sizes[split] = n_test or 1, (n_test or 1) * (k - 1)
    table = np.full((len(cells.learners), len(splits)), np.nan)
    rows, columns, positions = np.array(places, dtype=int).reshape(-1, 3).T
    table[rows, columns] = figures[positions]
    known = sorted(sizes)  # without the sizes there is no correction, and the plain test would flatter
    return table[:, known], np.array([sizes[split] for split in known], dtype=float).reshape(-1, 2)


def _test_pairs(cells: Cells, metric: str, members: np.ndarray, alpha: float) -> pd.DataFrame:
    figures, names = cells.results[metric].to_numpy(dtype=float), np.array(cells.learners, dtype=object)
    parts = []
    for dataset in cells.datasets:
        table, sizes = _by_split(cells, dataset, figures)
        known = ~np.isnan(table)
        a, b = members[(known[members[:, 0]] & known[members[:, 1]]).sum(axis=1) >= 2].T
        if len(a):
            n_test, n_train = ((known[a] & known[b]) @ sizes).T
            labels = {"dataset": np.full(len(a), dataset, dtype=object), "a": names[a], "b": names[b]}
            left_out = {"left_out": (known[a] ^ known[b]).sum(axis=1)}
            parts.append(labels | left_out | corrected_t(table[a] - table[b], n_test / n_train, alpha))
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in _COLUMNS if parts})


def t_tests(cells: Cells, metric: str, baseline: str, higher_is_better: bool, alpha: float) -> TTests | None:
    """Test all pairs of learners wherever they share two folds or more. None if that is nowhere."""
    learners, base = cells.learners, cells.learners.index(baseline)
    others = [row for row in range(len(learners)) if row != base]
    members = [(row, base) for row in others]
    if all_pairs := len(learners) <= MOST_LEARNERS_IN_PAIRS:
        members += [(later, earlier) for earlier, later in combinations(others, 2)]
    pairs = _test_pairs(cells, metric, np.array(members, dtype=int).reshape(-1, 2), alpha)
    if pairs.empty:
        return None
    higher = (np.sign(pairs["difference"]) * (pairs["p"] <= alpha)).to_numpy(dtype=int)
    pairs["outcome"] = outcome = higher if higher_is_better else -higher
    a, b = (pd.Index(learners).get_indexer(pairs[side]) for side in "ab")

    on_base = b == base
    marks = np.full((len(cells.datasets), len(learners)), "?", dtype=object)
    marks[:, base] = ""
    rows = pd.Index(cells.datasets).get_indexer(pairs["dataset"])
    marks[rows[on_base], a[on_base]] = np.array(["*", "", "v"], dtype=object)[higher[on_base] + 1]
    outcomes = {"wins": 1, "ties": 0, "losses": -1}
    counts = {name: np.bincount(a[on_base & (outcome == each)], None, len(learners)) for name, each in outcomes.items()}
    tally = pd.DataFrame(counts, learners).drop(baseline)
    tally["untested"] = len(cells.datasets) - tally.sum(axis=1)

    wins = np.zeros((len(learners), len(learners)), dtype=np.int32)
    np.add.at(wins, (a[outcome > 0], b[outcome > 0]), 1)
    np.add.at(wins, (b[outcome < 0], a[outcome < 0]), 1)
    won, lost = wins.sum(axis=1), wins.sum(axis=0)
    ranking = pd.DataFrame({"difference": won - lost, "wins": won, "losses": lost}, learners)
    ranking = ranking.iloc[np.union1d(a, b)].sort_values("difference", ascending=False, kind="stable")
    return TTests(
        pairs,
        marks=pd.DataFrame(marks, cells.datasets, learners),
        against_baseline=tally,
        wins=pd.DataFrame(wins, learners, learners),
        ranking=ranking if all_pairs else None,
    )
