"""Every test of an analysis as one table: tests.csv."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from runner.analysis.families import ALL_PAIRS, BASELINE, Pair
from runner.analysis.measure import Measure
from runner.analysis.ranks import Ranking

COLUMNS = ["test", "family", "metric", "dataset", "a", "b", "n", "statistic", "p", "p_adjusted", "difference", "note"]
_TEXT = ["test", "family", "metric", "dataset", "a", "b", "note"]


def _left_out(names: list[str]) -> str:
    return f"left out for lack of scores: {', '.join(names)}" if names else ""


def pair_note(pair: Pair, alpha: float) -> str:
    """What a reader of this test's p should know besides."""
    remarks = [_left_out(pair.left_out)]
    if pair.n and pair.ties == pair.n:
        remarks.append("no difference on any dataset")
    elif pair.n and pair.wilcoxon.smallest_p > alpha:
        remarks.append(f"significance cannot be reached with differences on only {pair.wilcoxon.n} of the datasets")
    return "; ".join(filter(None, remarks))


def _ranking_rows(ranking: Ranking) -> Iterator[dict]:
    if (test := ranking.friedman) is None:
        return
    note = _left_out(ranking.left_out_learners + ranking.left_out_datasets)
    shared = {"family": ranking.name, "n": len(ranking.ranks), "note": note}
    yield shared | {"test": "friedman", "statistic": test.chi2, "p": test.p}
    yield shared | {"test": "iman_davenport", "statistic": test.f, "p": test.f_p}
    if ranking.nemenyi is not None:
        p, ranks, means = ranking.nemenyi.to_dict(), ranking.mean_ranks.to_dict(), ranking.means.to_dict()
        for b, a in combinations(p, 2):
            figures = {"statistic": abs(ranks[a] - ranks[b]), "p": p[a][b], "p_adjusted": p[a][b]}
            yield shared | figures | {"test": "nemenyi", "a": a, "b": b, "difference": means[a] - means[b]}


def _measure_frames(measure: Measure, baseline: str, alpha: float) -> Iterator[pd.DataFrame]:
    rows = [
        {"test": "wilcoxon", "family": family.name, "a": pair.a, "b": pair.b, "n": pair.n}
        | {"statistic": pair.wilcoxon.statistic if pair.n else np.nan, "p": pair.p, "p_adjusted": pair.p_adjusted}
        | {"difference": pair.mean.value, "note": pair_note(pair, alpha)}
        for family in measure.families
        for pair in family.pairs
    ]
    rows += [row for ranking in measure.rankings for row in _ranking_rows(ranking)]
    if rows:
        yield pd.DataFrame(rows)
    if measure.t_tests:
        pairs = measure.t_tests.pairs
        yield pairs.assign(
            test="corrected_t",
            family=np.where(pairs["b"] == baseline, BASELINE, ALL_PAIRS),
            statistic=pairs["t"],
            note=[f"folds left out, as only one learner has a figure: {n}" if n else "" for n in pairs["left_out"]],
        )


def significance_frame(measures: Iterable[Measure], baseline: str, alpha: float) -> pd.DataFrame:
    """A row per test. ``n`` counts datasets, ties included, or folds for ``corrected_t``; ``difference`` is a - b."""
    parts = [part.assign(metric=each.name) for each in measures for part in _measure_frames(each, baseline, alpha)]
    frame = (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()).reindex(columns=COLUMNS)
    return frame.assign(**{name: frame[name].astype(object).where(frame[name].notna(), "") for name in _TEXT})
