"""Friedman's and Nemenyi's tests of one ranking, and its critical-difference diagram."""

import math
from functools import partial
from itertools import combinations

from runner.analysis.measure import Measure
from runner.analysis.pairs import MOST_LEARNERS_IN_PAIRS
from runner.analysis.ranks import Ranking
from runner.report.charts.ranks import draw_critical_difference
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph, Table, Value
from runner.report.formats import number, number_cell
from runner.words import count, listing, sentences

_MOST_PAIRS_LISTED = 300


def rank_diagram(report: ReportContext, measure: Measure, ranking: Ranking, name: str) -> list[Block]:
    """Draw the critical-difference diagram, unless there are too many learners to read it."""
    if len(ranking.learners) > MOST_LEARNERS_IN_PAIRS:
        return []
    bars = f"Learners joined by a bar do not differ significantly (Nemenyi's test, α = {report.alpha:g})."
    if not ranking.significant:
        bars = f"One bar joins all, as Friedman's test finds no significant difference (α = {report.alpha:g})."
    what = f"Mean ranks of {len(ranking.learners)} learners by {measure.label} {report.where(ranking.datasets)}"
    draw = partial(
        draw_critical_difference,
        ranks={report.labels[learner]: rank for learner, rank in ranking.mean_ranks.items()},
        critical=ranking.critical_difference,
        cliques=[[report.labels[learner] for learner in group] for group in ranking.groups],
    )
    caption = sentences(f"{what}; 1 is best.", bars, report.doubts(measure))
    alt = f"Critical-difference diagram of {measure.label}; {report.labels[ranking.learners[0]]} ranks first."
    return [Figure(f"critical-difference {name}", caption, draw, alt=alt)]


def ranking_blocks(report: ReportContext, measure: Measure, ranking: Ranking, name: str, *, drawn: bool) -> list[Block]:
    """Give Friedman's test in full, the diagram unless it is ``drawn`` already, and Nemenyi's tests."""
    test, k = ranking.friedman, len(ranking.learners)
    if test is None:
        return []
    decides = f"Iman and Davenport's F({test.f_df[0]}, {test.f_df[1]}) = {number(test.f)}"
    if test.exact_p is not None or math.isinf(test.f):
        decides = "exact"
    left_out = [*(report.labels[each] for each in ranking.left_out_learners), *ranking.left_out_datasets]
    text = sentences(
        f"By {measure.label} {report.where(ranking.datasets)}, the {k} ranked learners "
        f"{'differ' if ranking.significant else 'do not differ'} significantly (Friedman's test: χ²({k - 1}) = "
        f"{number(test.chi2)}; {decides}, {report.p(test.deciding_p)}).",
        left_out and f"For lack of scores, this leaves out {listing(left_out)}.",
    )
    blocks: list[Block] = [Paragraph(text), *([] if drawn else rank_diagram(report, measure, ranking, name))]
    if ranking.significant and math.comb(k, 2) <= _MOST_PAIRS_LISTED:
        rows: list[list[Value]] = []
        for a, b in combinations(ranking.learners, 2):
            distance, p = ranking.nemenyi(a, b)
            rows.append([report.labels[a], report.labels[b], number_cell(distance), report.p_cell(p)])
        caption = (
            f"Nemenyi's test on the ranks of {k} learners by {measure.label} {report.where(ranking.datasets)}. The "
            f"critical difference is {ranking.critical_difference:.2f}, and p is bold if at most {report.alpha:g}."
        )
        columns = ["Ranked ahead", "Ranked behind", "Difference in mean rank", "p"]
        table = Table(f"nemenyi {name}", caption, columns, rows, note=report.doubts(measure), key_columns=2)
        blocks.append(Details(f"Nemenyi's test of {count(len(rows), 'pair')}", [table]))
    return blocks
