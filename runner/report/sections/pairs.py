"""Pairs of learners over all datasets: Wilcoxon's tests, effect sizes, the Bayesian test and the win/loss matrix."""

import math
from functools import partial

from runner.analysis.families import ALL_PAIRS, BASELINE, CREDIBLE, FEWEST_TO_DECIDE, Family, Pair
from runner.analysis.measure import Measure
from runner.analysis.significance import pair_note
from runner.report.charts.effects import Effect, draw_effects
from runner.report.charts.matrix import MOST_WITH_FIGURES, Duel, draw_matrix
from runner.report.context import ReportContext, capital, tally
from runner.report.document import Block, Cell, Details, Figure, Table, Value
from runner.report.formats import number_cell, p_value
from runner.report.names import shorten

MOST_EFFECTS = 60


def _subject(words: ReportContext, family: Family) -> str:
    if family.name == BASELINE:
        return f"each learner against the baseline, {words.baseline}"
    return "every pair of learners" if family.name == ALL_PAIRS else words.axis_phrase(family)


def _keys(words: ReportContext, family: Family) -> tuple[list[str], list[list[Value]]]:
    """The leading columns of a family's tables, and their cells."""
    if family.name == BASELINE:
        return ["Learner"], [[words.labels[pair.a]] for pair in family.pairs]
    return ["Learner", "Against"], [[words.labels[pair.a], words.labels[pair.b]] for pair in family.pairs]


def _remarks(words: ReportContext, family: Family) -> str:
    """What the tests left out, or could not have shown."""
    remarks: dict[str, list[Pair]] = {}
    for pair in family.pairs:
        if note := pair_note(pair, words.alpha):
            remarks.setdefault(shorten(note, 200), []).append(pair)
    lines = []
    for note, pairs in list(remarks.items())[:6]:
        who = words.names([pair.a for pair in pairs], 3)
        if family.name == ALL_PAIRS:
            who = f"{words.names([pairs[0].a, pairs[0].b])}" if len(pairs) == 1 else f"In {len(pairs)} pairs"
        lines.append(f"{capital(note)}." if len(pairs) == len(family.pairs) else f"{who}: {note}.")
    lines += ["tests.csv has the other remarks."] * (len(remarks) > 6)
    if any(_interval_disagrees(pair, words.alpha) for pair in family.pairs):
        lines.append(
            "An interval and the unadjusted p can disagree near α: the test drops datasets without a difference, and "
            "the interval keeps them."
        )
    return " ".join(lines)


def _interval_disagrees(pair: Pair, alpha: float) -> bool:
    _, low, high = pair.median
    return pair.ties > 0 and not math.isnan(low) and (pair.p <= alpha) == (low <= 0 <= high)


def family_table(words: ReportContext, measure: Measure, family: Family) -> Table:
    scale, (columns, rows) = words.scale(measure), _keys(words, family)
    n_keys, n_tests = len(columns), sum(bool(pair.n) for pair in family.pairs)
    for row, pair in zip(rows, family.pairs, strict=True):
        row += [
            tally(pair.wins, pair.ties, pair.losses),
            scale.cell(pair.mean.value, signed=True),
            scale.cell(pair.median.value, signed=True),
            scale.interval(pair.median.low, pair.median.high),
            *[Cell(p_value(pair.p, words.alpha), pair.p) if pair.n else None] * (n_tests > 1),
            words.p_cell(pair.p_adjusted),
        ]
    holm = f", with Holm's correction for {n_tests:,} tests" * (n_tests > 1)
    p_columns = ["p", "Holm p"] if holm else ["p"]
    caption = (
        f"{capital(measure.label)}{words.protocol(cost=measure.name in words.analysis.costs)}: "
        f"{_subject(words, family)}. W/T/L counts the datasets on which the learner is better, equal and worse. "
        f"Differences{scale.difference_unit} are the learner's less the other's; the median is Hodges and Lehmann's, "
        f"with its unadjusted {words.level} confidence interval. p is from Wilcoxon's two-sided signed-rank test"
        f"{holm}; bold is significant at α = {words.alpha:g}."
    )
    return Table(
        f"wilcoxon {measure.name} {'baseline' if family.name == BASELINE else family.name}",
        caption,
        [*columns, "W/T/L", "Mean", "Median", f"{words.level} interval", *p_columns],
        rows,
        groups=[*[""] * (n_keys + 1), *["Difference"] * 3, *[""] * len(p_columns)],
        note=" ".join(filter(None, [_remarks(words, family), words.time_warning(measure)])),
        key_columns=n_keys,
    )


def bayesian_blocks(words: ReportContext, measure: Measure, family: Family) -> list[Block]:
    """Nothing where the test was not made."""
    columns, keys = _keys(words, family)
    rows = []
    for row, pair in zip(keys, family.pairs, strict=True):
        if pair.posterior:
            rows.append([*row, *(number_cell(p, 3, bold=pair.credible(p)) for p in pair.posterior)])
    if not rows:
        return []
    caption = (
        f"Bayesian signed-rank test on {measure.label}{words.protocol()}: {_subject(words, family)}. The probability "
        f"that, over datasets like these, the learner is better, practically equivalent (within {words.rope}) or "
        f"worse; bold is at least {CREDIBLE:g} on at least {FEWEST_TO_DECIDE} datasets, and a row without bold is "
        "undecided."
    )
    name = f"bayesian {measure.name} {'baseline' if family.name == BASELINE else family.name}"
    table = Table(name, caption, [*columns, "Better", "Equivalent", "Worse"], rows, key_columns=len(columns))
    alike = sum(pair.equivalent for pair in family.pairs)
    return [Details(f"Bayesian test: {alike} of {len(rows)} practically equivalent", [table])]


def effects_figure(words: ReportContext, measure: Measure, effects: list[Effect], method: str) -> list[Block]:
    """Nothing for fewer than two effects, which a table shows as well, or for more than fit a page."""
    if not 1 < len(effects) <= MOST_EFFECTS:
        return []
    scale, sign = words.scale(measure), -1 if measure.higher_is_better else 1
    caption = (
        f"Difference in {measure.label} from the baseline, {words.baseline}: {method}. The band is the region of "
        f"practical equivalence, {words.rope}."
    )
    caption += " A point without a line has too little data for an interval." * any(math.isnan(e.low) for e in effects)
    draw = partial(
        draw_effects,
        effects=sorted(effects, key=lambda effect: sign * effect.value),
        rope=words.analysis.rope,
        axis_label=f"Difference in {shorten(measure.label, 40)}" + " (points)" * (scale.unit == "%"),
    )
    alt = f"Each learner's difference from {words.baseline}, with its confidence interval."
    return [Figure(f"effects {measure.name}", caption, draw, alt=alt)]


def baseline_effects(words: ReportContext, measure: Measure, family: Family) -> list[Block]:
    pairs = [pair for pair in family.pairs if pair.n]
    if all(math.isnan(pair.median.low) for pair in pairs):
        return []
    effects = [Effect(words.labels[pair.a], *pair.median, pair.winner is not None) for pair in pairs]
    method = (
        f"Hodges and Lehmann's median over the datasets, with its unadjusted {words.level} confidence interval. "
        "A filled point is significant by Wilcoxon's test after Holm's correction"
    )
    return effects_figure(words, measure, effects, method)


def all_pairs_blocks(words: ReportContext, measure: Measure) -> list[Block]:
    """The matrix, and the same tests as a folded table."""
    family = measure.family(ALL_PAIRS)
    if family is None or len(family.pairs) < 3:
        return []
    pairs = [pair for pair in family.pairs if pair.n]
    tested = dict.fromkeys(name for pair in pairs for name in (pair.b, pair.a))
    order = [name for name in dict.fromkeys([*measure.rankings[0].mean_ranks.index, *tested]) if name in tested]
    position, duels = {name: index for index, name in enumerate(order)}, {}
    for pair in pairs:
        row, column = sorted((pair.a, pair.b), key=position.__getitem__)
        wins, losses = (pair.wins, pair.losses) if row == pair.a else (pair.losses, pair.wins)
        verdict = {row: 1, column: -1}.get(pair.winner or "", 0)
        duels[position[row], position[column]] = Duel(wins, losses, p_value(pair.p_adjusted, words.alpha), verdict)
    table = Details(f"Tests of all {len(family.pairs)} pairs", [family_table(words, measure, family)])
    if len(order) < 3:
        return [table]
    cells = (
        "A cell gives the datasets that the row's learner wins and loses against the column's, and Wilcoxon's p with "
        if len(order) <= MOST_WITH_FIGURES
        else "Each row's learner is compared with each column's by Wilcoxon's test with "
    )
    caption = (
        f"Every pair of {len(order)} learners by {measure.label}, in the order of their mean ranks"
        f"{'; a grid is represented by its first variant' * (len(measure.rankings) > 1)}. {cells}Holm's correction "
        f"for {len(pairs)} tests. ▲ and ▼: the row's learner is significantly better and worse (α = {words.alpha:g})."
    )
    draw = partial(draw_matrix, labels=[words.labels[name] for name in order], duels=duels)
    alt = "Matrix of wins, losses and adjusted p-values; the table after it has the same figures."
    return [Figure(f"win-loss {measure.name}", caption, draw, alt=alt), table]
