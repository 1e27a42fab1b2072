"""What a setting changes: each of its values against the reference value, with all other settings held fixed."""

from collections.abc import Iterator

import numpy as np

from runner.analysis.measure import Measure
from runner.analysis.pairs import Family, Pair
from runner.report.context import ReportContext
from runner.report.document import Block, Paragraph, Table
from runner.report.formats import number_cell
from runner.report.names import setting_text
from runner.report.registry import SectionSpec
from runner.report.scale import PERCENT
from runner.report.sections.learners import too_few_datasets
from runner.report.sections.pairs import differences_figure
from runner.report.sections.tables import RECORD, RECORD_MEANING, Column, adjusted_p, record_cell, table_of
from runner.words import capital, count, quoted_listing, sentences


def setting_families(report: ReportContext, measure: Measure) -> list[Family]:
    """The tests along the setting that the experiment asks about: a family for each entry that varies it."""
    return [family for family in measure.families.values() if family.axis in report.analysis.axes]


def setting_tests(report: ReportContext, measure: Measure) -> list[Pair]:
    return [pair for family in setting_families(report, measure) for pair in family.pairs if pair.n]


def total_change(measure: Measure, a: str, b: str) -> float:
    """By how many percent one learner's total effort differs from another's, on the datasets that both have."""
    own, reference = measure.comparable.reindex(columns=[a, b]).dropna().sum()
    return 100 * (own / reference - 1) if reference else np.nan


def effect_blocks(report: ReportContext, verdict: str, cause: str, *explanation: Paragraph) -> list[Block]:
    """Answer with the given verdict, the sizes and tests behind it, their table and their figure.

    ``cause`` is what makes the differences, as the subject of a sentence: "moving from k = 1 to another value".
    """
    pairs, setting = setting_tests(report, report.analysis.headline), report.study.options.effect_of
    if not pairs:
        return [Paragraph(f"No two values of {setting} both have scores.", lead="No result.")]
    tested = [pair for pair in pairs if not np.isnan(pair.p)]
    return [
        Paragraph(sentences(*_findings(report, cause, pairs, tested)), lead=verdict),
        *explanation,
        _table(report, pairs),
        *differences_figure(report, tested, f"from {_reference(report)}"),
    ]


def _blocks(report: ReportContext) -> list[Block]:
    headline, setting = report.analysis.headline, report.study.options.effect_of
    pairs = setting_tests(report, headline)
    cause = f"moving from {_reference(report)} to {'the other' if len(pairs) == 1 else 'another'} value"
    if any(pair.winner for pair in pairs):
        return effect_blocks(report, f"Yes, {setting} makes a significant difference.", cause)
    return effect_blocks(report, f"This study does not show that {setting} makes a difference.", cause)


def _reference(report: ReportContext) -> str:
    """For example "k = 1"."""
    families, setting = setting_families(report, report.analysis.headline), report.study.options.effect_of
    values = {setting_text(report.learners[each.pairs[0].b].grid[each.axis or ""]) for each in families}
    return f"{setting} = {values.pop()}" if len(values) == 1 else f"the first value of {setting}"


def _test_name(report: ReportContext, test: str) -> str:
    sizes = [sum(not np.isnan(p.p) for p in each.pairs) for each in setting_families(report, report.analysis.headline)]
    if len(sizes) == 1:
        return report.test_name(test, sizes[0])
    return f"{report.test_name(test)}, with Holm's correction within each learner's grid"


def _difference(report: ReportContext, pair: Pair) -> float:
    """The mean difference over the datasets; on one dataset, that of the two scores, which may be pooled."""
    scores = report.analysis.headline.scores.values
    return pair.difference if len(scores) > 1 else float(scores[pair.a].iloc[0] - scores[pair.b].iloc[0])


def _findings(report: ReportContext, cause: str, pairs: list[Pair], tested: list[Pair]) -> Iterator[str]:
    headline, datasets = report.analysis.headline, list(report.datasets)
    sizes = report.scale(headline).differences.span(_difference(report, pair) for pair in pairs)
    what = headline.label if len(datasets) == 1 else f"mean {headline.label}"
    change = f"{capital(report.where(datasets))}, {cause} changes the {what} by {sizes}"
    if not tested:
        yield f"{change}."
    else:
        better, worse = ([pair.a for pair in tested if pair.winner == getattr(pair, side)] for side in "ab")
        sides = [
            f"{word} for {report.names(names, 3)}" for word, names in (("better", better), ("worse", worse)) if names
        ]
        every = {1: "that", 2: "both differences"}.get(len(tested), f"all {len(tested)} differences")
        found = f"the result is significantly {', and '.join(sides)}" if sides else f"{every} could be chance"
        yield f"{change}; {found} ({_test_name(report, tested[0].test)})."
        families = setting_families(report, headline)
        yield too_few_datasets(report, tested, min(len(family.pairs) for family in families))
    if untested := [pair for pair in pairs if np.isnan(pair.p)]:
        yield f"{capital(count(len(untested), 'difference'))} could not be tested: {untested[0].note}."
    efforts: list[str] = []
    for effort in report.analysis.efforts.values():
        changes = [size for pair in pairs if not np.isnan(size := total_change(effort, pair.a, pair.b))]
        if changes:
            efforts.append(f"the total {effort.label} {'by' if efforts else 'changes by'} {PERCENT.span(changes)}")
    if efforts:
        yield f"{'Depending on the variant, ' if pairs[1:] else 'With that, '}{', and '.join(efforts)}."


def _table(report: ReportContext, pairs: list[Pair]) -> Table:
    headline, efforts = report.analysis.headline, list(report.analysis.efforts.values())
    by_reference = sorted(pairs, key=lambda pair: list(report.learners).index(pair.b))
    learners = list(dict.fromkeys(name for pair in by_reference for name in (pair.b, pair.a)))
    rows = [{pair.a: pair for pair in pairs}.get(name) for name in learners]
    scale, values = report.scale(headline), headline.scores.values[learners].dropna()
    group = f"Against {_reference(report)}"
    columns = [
        Column("Learner", [report.labels[name] for name in learners]),
        Column(scale.heading, [] if headline.relative else [scale.cell(mean) for mean in values.mean()]),
        Column(
            scale.differences.with_unit("Difference"),
            [scale.differences.cell(_difference(report, pair), signed=True) if pair else None for pair in rows],
            group,
        ),
        Column(RECORD, [record_cell(pair) for pair in rows], group),
        Column("p", [adjusted_p(report, pair) for pair in rows], group),
    ]
    for effort in efforts:
        changes = [total_change(effort, pair.a, pair.b) if pair else None for pair in rows]
        cells = [number_cell(change, 1, signed=True, unit="%") for change in changes]
        columns.append(Column(capital(effort.label), cells, "Change in total"))
    axes = list(dict.fromkeys(axis.rpartition(".")[2] for name in learners for axis in report.learners[name].grid))
    caption = sentences(
        f"The effect of {report.study.options.effect_of} on the {headline.label} "
        f"{report.where(values.index.tolist())}{report.protocol(headline)}.",
        axes[1:] and f"A learner's brackets give its values of {quoted_listing(axes)}.",
        len(report.datasets) > 1 and RECORD_MEANING,
        not all(np.isnan(pair.p) for pair in pairs)
        and f"p is from {_test_name(report, pairs[0].test)}, and bold if at most {report.alpha:g}.",
    )
    return table_of(
        f"effect of {report.study.options.effect_of}", caption, columns, sentences(*map(report.doubts, efforts))
    )


SECTION = SectionSpec(
    lambda report: f"Does {report.study.options.effect_of} change the {report.analysis.headline.label}?",
    "opening",
    _blocks,
    applies=lambda report: bool(report.study.options.effect_of),
)
