"""Learning curves: a metric against the share of the training rows that was used."""

from dataclasses import dataclass

import pandas as pd

from runner.analysis.scores import Cells, complete_block


@dataclass(frozen=True, kw_only=True)
class Curves:
    """The headline metric at each share, for the learners that were fitted on less than all rows."""

    cells: dict[float, Cells]
    """By share, rising and ending with 100."""
    scores: dict[float, pd.DataFrame]
    """By share: datasets × learners, NaN at a gap."""
    datasets: list[str]
    learners: list[str]
    """These learners have every point on these datasets, so that points and curves can be compared."""


def learning_curves(full: Cells, metric: str) -> Curves:
    fits = full.study.curve_fits
    with_curve = {fit.learner for fit in fits}
    learners = [name for name in full.learners if name in with_curve]
    cells = {share: Cells(full.study, full.results, share) for share in sorted({fit.share for fit in fits})}
    if full.positions:
        cells[100.0] = full
    scores = {share: each.scores(metric).values[learners] for share, each in cells.items()}
    block = complete_block(sum(scores.values()))  # the sum is NaN wherever a curve lacks a point
    return Curves(cells=cells, scores=scores, datasets=block.index.tolist(), learners=block.columns.tolist())
