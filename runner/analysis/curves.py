"""Learning curves: a metric against the share of the training rows that was used."""

from dataclasses import dataclass

import pandas as pd

from runner.analysis.scores import Cells, Gap, complete_block


@dataclass
class Curves:
    """The headline metric at each share, for the learners that were fitted on less than all rows."""

    scores: dict[float, pd.DataFrame]
    """By share, rising and ending with 100: datasets × learners, NaN at a gap."""
    means: pd.DataFrame
    """Shares × learners, over ``datasets``."""
    datasets: list[str]
    """Those on which every learner in ``means`` has every point, so that points and curves can be compared."""
    left_out_datasets: list[str]
    left_out_learners: list[str]
    n_train: pd.DataFrame
    """Datasets × shares: the mean number of training rows."""
    gaps: dict[float, list[Gap]]
    """By share below 100, where there are any."""


def learning_curves(full: Cells, metric: str) -> Curves | None:
    """None if every fit used all its training rows."""
    results = full.results
    partial = results[results["share"] < 100]
    if partial.empty:
        return None
    with_curve = set(partial["learner"])
    learners = [name for name in full.learners if name in with_curve]
    cells = {share: Cells(full.study, results, share) for share in sorted(set(partial["share"]))}
    gaps = {share: [gap for gap in each.gaps if gap.learner in with_curve] for share, each in cells.items()}
    if full.positions:
        cells[100.0] = full
    scores = {share: each.scores(metric).values[learners] for share, each in cells.items()}
    block = complete_block(sum(scores.values()))  # NaN wherever a curve lacks a point
    sizes = {share: each.scores("n_train").values[learners].mean(axis=1) for share, each in cells.items()}
    return Curves(
        scores,
        means=pd.DataFrame({share: table.loc[block.index, block.columns].mean() for share, table in scores.items()}).T,
        datasets=block.index.tolist(),
        left_out_datasets=[name for name in full.datasets if name not in block.index],
        left_out_learners=[name for name in learners if name not in block.columns],
        n_train=pd.DataFrame(sizes),
        gaps={share: found for share, found in gaps.items() if found},
    )
