"""Every test of an analysis as one table: tests.csv."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from runner.analysis.measure import Measure
from runner.analysis.pairs import ALL_PAIRS, BASELINE, MOST_LEARNERS_IN_PAIRS, Pair
from runner.analysis.ranks import Ranking
from runner.analysis.standings import Standings

COLUMNS = ["test", "family", "metric", "dataset", "a", "b", "n", "statistic", "p", "p_adjusted", "difference", "note"]
_TEXT = ["test", "family", "metric", "dataset", "a", "b", "note"]

Row = dict[str, Any]


def significance_frame(measures: list[Measure], main: Standings | None) -> pd.DataFrame:
    """Make a row per test. The first measure is the headline, on which the ``main`` comparison is made."""
    rows = [
        row | {"metric": measure.name}
        for measure in measures
        for row in _measure_rows(measure, main if measure is measures[0] else None)
    ]
    frame = pd.DataFrame(rows, columns=COLUMNS)
    return frame.assign(**{name: frame[name].astype(object).where(frame[name].notna(), "") for name in _TEXT})


def _measure_rows(measure: Measure, main: Standings | None) -> Iterator[Row]:
    if len(measure.cells.datasets) > 1:
        for family in measure.families.values():
            yield from (_pair_row(pair, family.name) for pair in family.pairs)
    for ranking in dict.fromkeys([*measure.rankings.values(), *([main.ranking] if main else [])]):
        yield from _ranking_rows(measure, ranking)
    adjusted = {}
    if main and len(main.ranking.datasets) == 1:
        adjusted = {frozenset((main.ranking.datasets[0], pair.a, pair.b)): pair.p_adjusted for pair in main.tested}
    for dataset, pairs in measure.per_dataset.items():
        for pair in pairs:
            if pair.test == "corrected_t" or not np.isnan(pair.p):
                row = _pair_row(pair, BASELINE if pair.b == measure.baseline else ALL_PAIRS)
                yield row | {
                    "dataset": dataset,
                    "p_adjusted": adjusted.get(frozenset((dataset, pair.a, pair.b)), np.nan),
                }


def _pair_row(pair: Pair, family: str) -> Row:
    return {"family": family} | {name: getattr(pair, name) for name in COLUMNS if hasattr(pair, name)}


def _ranking_rows(measure: Measure, ranking: Ranking) -> Iterator[Row]:
    if (test := ranking.friedman) is None:
        return
    left_out = ranking.left_out_learners + ranking.left_out_datasets
    note = f"left out for lack of scores: {', '.join(left_out)}" if left_out else ""
    shared = {"family": ranking.name, "n": len(ranking.datasets), "note": note}
    yield shared | {"test": "friedman", "statistic": test.chi2, "p": test.p}
    yield shared | {"test": "iman_davenport", "statistic": test.f, "p": test.f_p}
    if len(ranking.learners) <= MOST_LEARNERS_IN_PAIRS and np.ptp(ranking.ranks.to_numpy()):
        scores = {name: measure.comparable.loc[ranking.datasets, name].to_numpy() for name in ranking.ranks}
        for b, a in combinations(scores, 2):
            distance, p = ranking.nemenyi(a, b)
            found = {"statistic": distance, "p": p, "p_adjusted": p}
            difference = measure.differences(scores[a], scores[b]).mean()
            yield shared | found | {"test": "nemenyi", "a": a, "b": b, "difference": difference}
