"""Friedman's and Nemenyi's tests of one ranking, with the critical-difference diagram."""

import math
from functools import partial
from itertools import combinations

from runner.analysis.measure import Measure
from runner.analysis.ranks import Friedman, Ranking
from runner.report.charts.ranks import draw_critical_difference
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph, Table, Value
from runner.report.formats import number, number_cell
from runner.report.names import shorten
from runner.words import count

MOST_IN_DIAGRAM = 60
MOST_PAIRS_LISTED = 120


def friedman_verdict(words: ReportContext, ranking: Ranking) -> str:
    """One sentence, for a ranking that was tested."""
    assert ranking.friedman
    p = words.p(ranking.friedman.deciding_p)
    form = " in Iman and Davenport's form" if ranking.friedman.exact_p is None else ", exact"
    return f"Taken together, {_who(words, ranking)} {_verdict(ranking)} (Friedman's test{form}, {p})."


def _deciding(words: ReportContext, test: Friedman) -> str:
    if math.isinf(test.f):
        return f"every dataset gives the same order, and the exact test decides: {words.p(test.deciding_p)}"
    f = f"F({test.f_df[0]}, {test.f_df[1]}) = {number(test.f)}, {words.p(test.f_p)}"
    if test.exact_p is None:
        return f"Iman and Davenport's test, which decides: {f}"
    return f"Iman and Davenport's {f}; with so few datasets the exact test decides: {words.p(test.exact_p)}"


def _verdict(ranking: Ranking) -> str:
    return "differ" if ranking.significant else "do not differ significantly"


def _who(words: ReportContext, ranking: Ranking) -> str:
    k = len(ranking.mean_ranks)
    if ranking.entry is not None:
        return f"the {k} variants of {shorten(ranking.entry)}"
    if k + len(ranking.left_out_learners) < len(words.learners):
        return f"the {k} learners (each grid by its first variant)"
    return f"the {k} learners"


def ranking_blocks(words: ReportContext, measure: Measure, ranking: Ranking) -> list[Block]:
    """Nothing where Friedman's test does not apply."""
    test, critical = ranking.friedman, ranking.critical_difference
    if test is None or critical is None:
        return []
    n, k = ranking.ranks.shape
    name = f"{measure.name} {ranking.entry or ''}"
    sentences = [
        f"In {measure.label}, {_who(words, ranking)} {_verdict(ranking)}"
        f" over {n} datasets (Friedman's χ²({k - 1}) = {number(test.chi2)}, {words.p(test.p)}; "
        f"{_deciding(words, test)})."
    ]
    pairs = (
        list(combinations(ranking.mean_ranks.index, 2)) if ranking.significant and ranking.nemenyi is not None else []
    )
    p = {} if ranking.nemenyi is None else ranking.nemenyi.to_dict()
    separated = [(a, b) for a, b in pairs if p[a][b] <= words.alpha]
    if separated:
        sentences.append(f"Nemenyi's test separates {len(separated)} of the {len(pairs)} pairs.")
    elif pairs:
        sentences.append("Nemenyi's test, which has less power, cannot tell which pairs differ.")
    sentences.append(words.left_out(ranking.left_out_learners, ranking.left_out_datasets, "this leaves"))
    blocks: list[Block] = [Paragraph(" ".join(sentences).strip())]
    if k <= MOST_IN_DIAGRAM:
        blocks.append(_diagram(words, measure, ranking, critical, name))
    if 0 < len(pairs) <= MOST_PAIRS_LISTED:
        ranks = ranking.mean_ranks.to_dict()
        rows: list[list[Value]] = [
            [words.labels[a], words.labels[b], number_cell(ranks[b] - ranks[a]), words.p_cell(p[a][b])]
            for a, b in pairs
        ]
        caption = (
            f"Nemenyi's test on the ranks by {measure.label} of {_who(words, ranking)} over {n} datasets; the critical "
            f"difference is {critical:.2f}, and bold is significant at α = {words.alpha:g}."
        )
        columns = ["Ranked ahead", "Ranked behind", "Difference in mean rank", "p"]
        table = Table(f"nemenyi {name}", caption, columns, rows, note=words.time_warning(measure), key_columns=2)
        blocks.append(Details(f"Nemenyi's test of {count(len(pairs), 'pair')}", [table]))
    return blocks


def _diagram(words: ReportContext, measure: Measure, ranking: Ranking, critical: float, name: str) -> Figure:
    labels = words.labels
    ranks = {labels[learner]: rank for learner, rank in ranking.mean_ranks.items()}
    cliques = [[labels[learner] for learner in group] for group in ranking.groups]
    bars = (
        f"Learners joined by a bar do not differ significantly (Nemenyi's test, α = {words.alpha:g})."
        if ranking.significant
        else f"One bar joins all, as Friedman's test finds no difference at α = {words.alpha:g}."
    )
    caption = (
        f"Mean ranks by {measure.label} of {_who(words, ranking)}, over {len(ranking.ranks)} datasets"
        f"{words.protocol(cost=measure.name in words.analysis.costs)}; 1 is best. {bars}"
    )
    caption += f" {words.time_warning(measure)}".rstrip()
    draw = partial(draw_critical_difference, ranks=ranks, critical=critical, cliques=cliques)
    alt = f"Critical-difference diagram of {measure.label}; {next(iter(ranks))} has the best mean rank."
    return Figure(f"critical-difference {name}", caption, draw, alt=alt)
