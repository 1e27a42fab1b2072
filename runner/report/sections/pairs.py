"""Tables and figures of pairs of learners: Wilcoxon's tests, the sizes of the differences, and the Bayesian test."""

import math
from functools import partial

from runner.analysis.measure import Measure
from runner.analysis.pairs import ALL_PAIRS, BASELINE, MOST_LEARNERS_IN_PAIRS, Family, Pair
from runner.analysis.per_dataset import t_estimate
from runner.analysis.signed_rank import CREDIBLE, FEWEST_TO_DECIDE, bayesian_signed_rank, hodges_lehmann
from runner.report.charts.effects import Effect, draw_effects
from runner.report.charts.matrix import MOST_WITH_FIGURES, Duel, draw_matrix
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Table
from runner.report.formats import number_cell, p_cell, p_value
from runner.report.names import setting_text
from runner.report.sections.tables import FIRST_OF_GRID, RECORD, RECORD_MEANING, Column, record_cell, table_of
from runner.words import capital, sentences

_MOST_REMARKS = 6


def family_title(report: ReportContext, family: Family) -> str:
    reference = report.learners[family.pairs[0].b]
    if family.axis:
        return f"each value of {family.axis} against {setting_text(reference.grid[family.axis])}"
    return (
        "every pair of learners"
        if family.name == ALL_PAIRS
        else f"each learner against {report.labels[reference.name]}"
    )


def _family_table(
    report: ReportContext, test: str, measure: Measure, family: Family, caption: str, columns: list[Column]
) -> Table:
    keys = [Column("Learner", [report.labels[pair.a] for pair in family.pairs])]
    if len({pair.b for pair in family.pairs}) > 1:
        keys.append(Column("Against", [report.labels[pair.b] for pair in family.pairs]))
    name = f"{test} {measure.name} {'baseline' if family.name == BASELINE else family.name}"
    start = f"{capital(measure.label)}{report.protocol(measure)}: {family_title(report, family)}."
    table = table_of(name, f"{start} {caption}", keys + columns)
    table.key_columns = len(keys)
    return table


def wilcoxon_table(report: ReportContext, measure: Measure, family: Family) -> Table:
    scale, pairs = report.scale(measure).differences, family.pairs
    n_tests, group = sum(bool(pair.n) for pair in pairs), scale.with_unit("Difference")
    medians = [hodges_lehmann(pair.differences, report.alpha) for pair in pairs]
    columns = [
        Column(RECORD, [record_cell(pair) for pair in pairs]),
        Column("Mean", [scale.cell(pair.difference, signed=True) for pair in pairs], group),
        Column("Median", [scale.cell(median.value, signed=True) for median in medians], group),
        Column(f"{report.level} interval", [scale.interval(median.low, median.high) for median in medians], group),
        Column("Unadjusted p", [p_cell(pair.p) for pair in pairs] if n_tests > 1 else []),
        Column("p", [report.p_cell(pair.p_adjusted) for pair in pairs]),
    ]
    caption = sentences(
        RECORD_MEANING,
        measure.relative and "A difference is in percent of the larger of the two errors.",
        "The median is Hodges and Lehmann's, with an unadjusted interval; like the test, it leaves out ties.",
        f"p is from {report.test_name('wilcoxon', n_tests)}, and bold if at most {report.alpha:g}.",
    )
    table = _family_table(report, "wilcoxon", measure, family, caption, columns)
    remarks: dict[str, list[str]] = {}
    for pair in (pair for pair in pairs if pair.note):
        remarks.setdefault(pair.note, []).append(report.labels[pair.a])
    lines = [
        f"{capital(note)}." if len(names) == len(pairs) else f"{capital(note)} ({len(names)} of these tests)."
        for note, names in list(remarks.items())[:_MOST_REMARKS]
    ]
    table.note = sentences(*lines, len(lines) < len(remarks) and "tests.csv has more remarks.", report.doubts(measure))
    return table


def bayesian_blocks(report: ReportContext, family: Family) -> list[Block]:
    """Make the Bayesian signed-rank test on the headline metric, for the pairs that share two datasets or more."""
    rope = report.analysis.rope
    found = [bayesian_signed_rank(pair.gains, rope) if pair.n > 1 else None for pair in family.pairs]
    if not any(found):
        return []
    columns = [
        Column(heading, [each and number_cell(each[i], 3, bold=each.decides(each[i])) for each in found])
        for i, heading in enumerate(("Better", "Equivalent", "Worse"))
    ]
    caption = (
        "By the Bayesian signed-rank test, the probability that on datasets like these the learner is better, "
        f"practically equivalent (within {report.rope}) or worse. Bold is a verdict: at least {CREDIBLE:g}, on at "
        f"least {FEWEST_TO_DECIDE} datasets."
    )
    alike = sum(each.decides(each.equivalent) for each in found if each)
    table = _family_table(report, "bayesian", report.analysis.headline, family, caption, columns)
    return [Details(f"Bayesian test: {alike} of {len(found)} practically equivalent", [table])]


def _effects(report: ReportContext, name: str, caption: str, effects: list[Effect], rope: float | None) -> Figure:
    headline = report.analysis.headline
    label = report.scale(headline).differences.with_unit(f"Difference in {headline.label}")
    draw = partial(draw_effects, effects=effects, rope=rope, axis_label=label)
    return Figure(f"{name} {headline.name}", caption, draw, alt=f"Each learner's difference in {headline.label}.")


def differences_figure(report: ReportContext, pairs: list[Pair], reference: str) -> list[Block]:
    """Draw the differences that the headline's tests were made on. Nothing for a single split."""
    if not 0 < len(pairs) <= MOST_LEARNERS_IN_PAIRS or pairs[0].test == "mcnemar":
        return []
    effects = [
        Effect(report.labels[pair.a], pair.difference, math.nan, math.nan, bool(pair.winner), pair.differences.tolist())
        for pair in pairs
    ]
    caption = (
        f"Difference in {report.analysis.headline.label} {reference}. Each small dot is a "
        f"{'fold' if pairs[0].test == 'corrected_t' else 'dataset'}. The large one is their mean, and is filled if the "
        "difference is significant."
    )
    return [_effects(report, "differences", caption, effects, None)]


def effects_figure(report: ReportContext, pairs: list[Pair]) -> list[Block]:
    """Draw each learner's difference from the baseline with its confidence interval, where there are several."""
    pairs = [pair for pair in pairs if not math.isnan(pair.p)]
    if not 1 < len(pairs) <= MOST_LEARNERS_IN_PAIRS:
        return []
    if pairs[0].test == "wilcoxon":
        estimates = [hodges_lehmann(pair.differences, report.alpha) for pair in pairs]
        what, n_tests = "Hodges and Lehmann's median over the datasets", len(pairs)
    else:
        estimates, what, n_tests = [t_estimate(pair, report.alpha) for pair in pairs], "the mean over the folds", 1
    if all(math.isnan(estimate.low) for estimate in estimates):
        return []
    effects = [
        Effect(report.labels[pair.a], estimate.value, estimate.low, estimate.high, bool(pair.winner))
        for pair, estimate in zip(pairs, estimates, strict=True)
    ]
    effects.sort(key=lambda effect: effect.value, reverse=report.analysis.headline.higher_is_better)
    caption = (
        f"Difference in {report.analysis.headline.label} from {report.baseline}: {what}, with its unadjusted "
        f"{report.level} confidence interval. A filled point is significant by "
        f"{report.test_name(pairs[0].test, n_tests)}. Within the band, {report.rope}, a difference counts as none."
    )
    return [_effects(report, "effects", caption, effects, report.analysis.rope)]


def matrix_figure(report: ReportContext, measure: Measure, family: Family) -> list[Block]:
    """Draw every pair's wins, losses and p, with the learners in the order of their ranks."""
    pairs = [pair for pair in family.pairs if pair.n]
    tested = dict.fromkeys(name for pair in pairs for name in (pair.b, pair.a))
    order = [name for name in dict.fromkeys([*measure.rankings[None].learners, *tested]) if name in tested]
    if len(order) < 3:
        return []
    duels = {}
    for pair in (each.against(max(each.a, each.b, key=order.index)) for each in pairs):
        verdict, p = {pair.a: 1, pair.b: -1}.get(pair.winner or "", 0), p_value(pair.p_adjusted, report.alpha)
        duels[order.index(pair.a), order.index(pair.b)] = Duel(pair.record[0], pair.record[2], p, verdict)
    caption = sentences(
        f"Every pair of {len(order)} learners by {measure.label} ({report.test_name('wilcoxon', len(pairs))}).",
        len(measure.rankings) > 1 and FIRST_OF_GRID,
        len(order) <= MOST_WITH_FIGURES and "A cell gives the datasets that the row's learner wins and loses, and p.",
        f"▲ and ▼: the row's learner is significantly better and worse (α = {report.alpha:g}).",
    )
    draw = partial(draw_matrix, labels=[report.labels[name] for name in order], duels=duels)
    alt = "Matrix of wins, losses and adjusted p-values; the table after it has the same numbers."
    return [Figure(f"win-loss {measure.name}", caption, draw, alt=alt)]
