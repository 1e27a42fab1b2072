"""All that is found about one metric or cost: its scores, its ranks and its tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from runner.analysis.corrected_t import TTests, t_tests
from runner.analysis.families import ALL_PAIRS, BASELINE, Family, Pair, by_entry, representatives, run_family
from runner.analysis.ranks import Ranking, rank
from runner.analysis.scores import Cells, Scores
from runner.metrics.classification import COSTS, HIGHER_IS_BETTER, LABELS
from runner.words import listing


@dataclass
class PairMatrix:
    """The entries' representatives against each other; both tables are learners × learners."""

    wins: pd.DataFrame
    """On how many datasets the row is better than the column."""
    p_adjusted: pd.DataFrame
    """Wilcoxon's p with Holm's correction over all these pairs; NaN on the diagonal."""


@dataclass
class Measure:
    """One column of results.csv, compared across learners."""

    name: str
    label: str
    """For a sentence: "ROC area". A one-class metric names its class if the datasets have the same one."""
    higher_is_better: bool
    scores: Scores
    overall: Ranking
    """All learners' means and mean ranks, for the foot of the table. Tests and diagrams use ``rankings``."""
    rankings: list[Ranking]
    """The entries' representatives first (always there), and then each grid, if there are several entries."""
    families: list[Family]
    """Wilcoxon's tests: against the baseline, along each axis of each grid, and all pairs. A family without tests is
    left out, as all are with one dataset."""
    t_tests: TTests | None
    """Per dataset. None for a cost, and where no two learners share two folds."""
    notes: list[str]
    """Sentences on where the figure is undefined, and on what the means and ranks leave out."""

    def family(self, name: str) -> Family | None:
        return next((family for family in self.families if family.name == name), None)

    def pair(self, one: str, other: str) -> Pair | None:
        """The first family's test of these two learners, whichever of them is ``a``."""
        return next((p for family in self.families for p in family.pairs if {p.a, p.b} == {one, other}), None)

    @property
    def matrix(self) -> PairMatrix | None:
        """None without tests of all pairs."""
        family = self.family(ALL_PAIRS if self.scores.values.shape[1] > 2 else BASELINE)
        if family is None:
            return None
        tested = {name for pair in family.pairs for name in (pair.a, pair.b)}
        names = pd.Index([name for name in self.scores.values.columns if name in tested])
        wins, p = np.zeros((len(names), len(names)), dtype=int), np.full((len(names), len(names)), np.nan)
        for pair in family.pairs:
            a, b = names.get_loc(pair.a), names.get_loc(pair.b)
            wins[a, b], wins[b, a], p[a, b], p[b, a] = pair.wins, pair.losses, pair.p_adjusted, pair.p_adjusted
        return PairMatrix(pd.DataFrame(wins, names, names), pd.DataFrame(p, names, names))


def measure(cells: Cells, name: str, label: str, plan: list[Family], baseline: str, rope: float | None) -> Measure:
    """Score, rank and test one column; with a ``rope``, by the Bayesian test too."""
    study, scores = cells.study, cells.scores(name)
    alpha, higher = study.options.alpha, HIGHER_IS_BETTER.get(name, study.score != "lower")
    values = scores.values.dropna(axis=1, how="all") if name == "complexity" else scores.values

    def ranking(learners: list[str], title: str, entry: str | None = None) -> Ranking:
        return rank(values[[each for each in learners if each in values]], higher, alpha, title, entry)

    leading, entries = representatives(study.learners), by_entry(study.learners)
    rankings = [ranking(leading, "learners")]
    for entry, variants in entries.items():
        if len(entries) > 1 and sum(variant.name in values for variant in variants) > 1:
            rankings.append(ranking([variant.name for variant in variants], f"{entry} grid", entry))
    overall = rankings[0] if len(leading) == len(study.learners) else ranking(cells.learners, "all variants")
    families = [
        run_family(family, values, higher, alpha, None if family.name == ALL_PAIRS else rope)
        for family in plan
        if len(values) > 1
    ]
    return Measure(
        name,
        label,
        higher,
        scores,
        overall,
        rankings,
        families=[family for family in families if family.pairs],
        t_tests=None if name in COSTS else t_tests(cells, name, baseline, higher, alpha),
        notes=_notes(name, scores, overall),
    )


def _notes(name: str, scores: Scores, overall: Ranking) -> list[str]:
    notes = []
    undefined, scored = scores.undefined.to_numpy(), scores.values.notna().to_numpy()
    partly, wholly = undefined * scored, undefined * ~scored
    if partly.any():
        folds = (undefined + scores.counts.to_numpy())[scored].sum()
        notes.append(
            f"The {LABELS[name]} is undefined in {partly.sum()} of {folds} folds, on "
            f"{listing(scores.values.index[partly.any(axis=1)])}; scores are means over the other folds."
        )
    if wholly.any() and name != "complexity":
        notes.append(
            f"There is no {LABELS[name]} for {listing(scores.values.columns[wholly.any(axis=0)])} on "
            f"{listing(scores.values.index[wholly.any(axis=1)])}: it is undefined, or the source does not give it."
        )
    if left_out := overall.left_out_learners + overall.left_out_datasets:
        notes.append(f"For lack of scores, means and ranks leave out {listing(left_out)}.")
    return notes
