"""The headline's scores per dataset, and every metric's tests in detail."""

from functools import partial

from runner.analysis.comparison import TIME
from runner.analysis.measure import Measure
from runner.analysis.pairs import ALL_PAIRS, BASELINE
from runner.report.charts.tradeoff import Point, draw_tradeoff
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph, Section
from runner.report.registry import SectionSpec
from runner.report.sections.pairs import bayesian_blocks, effects_figure, family_title, matrix_figure, wilcoxon_table
from runner.report.sections.ranks import ranking_blocks
from runner.report.sections.scores import dataset_table, scores_table, wins_blocks
from runner.words import capital, sentences

_MOST_SHORT_DATASETS, _MOST_SHORT_LEARNERS = 40, 14
_MOST_NAMED_POINTS = 12
"""With more learners, only those on the front are named, and the entries' first variants as far as there is room."""


def _has_scores(report: ReportContext) -> bool:
    return report.compares and bool(report.analysis.cells.complete)


def _scores_are_short(report: ReportContext) -> bool:
    return _has_scores(report) and 1 < len(report.datasets) <= _MOST_SHORT_DATASETS and not report.study.options.claims


def _main_learners(report: ReportContext) -> list[str] | None:
    """Choose the baseline and the best of the ranked learners, if there are too many for the short report's table."""
    main, analysis = report.analysis.standings, report.analysis
    if main is None or len(report.learners) <= _MOST_SHORT_LEARNERS:
        return None
    return list(dict.fromkeys([analysis.baseline, main.subject, *main.order]))[: _MOST_SHORT_LEARNERS - 2]


def _metric_sections(report: ReportContext) -> list[Block]:
    text = (
        "The short report rests on one test. Those below answer other questions, and are corrected for other numbers "
        "of comparisons, so two learners can have another p here than there. Each caption names its test."
    )
    sections: list[Block] = [Paragraph(text, "note")] if len(report.learners) > 1 else []
    for measure in (*report.analysis.metrics, *report.analysis.efforts.values()):
        blocks = _tradeoff(report, measure) if measure.name == TIME else []
        blocks += _over_datasets(report, measure) if len(report.datasets) > 1 else _on_one_dataset(report, measure)
        if blocks:
            sections.append(Section(capital(measure.label), blocks))
    return sections


def _on_one_dataset(report: ReportContext, measure: Measure) -> list[Block]:
    if measure.name == TIME:  # the summary has it
        return []
    (dataset,) = report.datasets
    blocks: list[Block] = [dataset_table(report, measure, dataset, measure.name)]
    if measure is report.analysis.headline:
        blocks += effects_figure(report, list(measure.against_baseline[dataset].values()))
    return blocks + wins_blocks(report, measure)


def _over_datasets(report: ReportContext, measure: Measure) -> list[Block]:
    is_headline, main = measure is report.analysis.headline, report.analysis.standings
    parts: dict[str, list[Block]] = {}
    for entry, ranking in measure.rankings.items():
        drawn = False
        if is_headline and main and entry is None:
            ranking, drawn = main.ranking, not report.analysis.subject
        title = f"Ranks of the variants of {report.entry_label(entry)}" if entry else "Ranks over the datasets"
        parts[title] = ranking_blocks(report, measure, ranking, f"{measure.name} {entry or ''}", drawn=drawn)
    for family in measure.families.values():
        title = capital(family_title(report, family)) + (
            f" in {report.entry_label(family.entry)}" if family.entry else ""
        )
        if family.name != ALL_PAIRS:
            figure = effects_figure(report, family.pairs) if is_headline and family.name == BASELINE else []
            bayesian = bayesian_blocks(report, family) if is_headline else []
            parts[title] = [*figure, wilcoxon_table(report, measure, family), *bayesian]
        elif is_headline:
            table = Details("The tests of all pairs", [wilcoxon_table(report, measure, family)])
            parts[title] = [*matrix_figure(report, measure, family), table]
    shown_already = is_headline and _scores_are_short(report) and not _main_learners(report)
    blocks: list[Block] = [] if shown_already else [scores_table(report, measure)]
    blocks += [(Section if is_headline else Details)(title, inner) for title, inner in parts.items() if inner]
    return blocks + wins_blocks(report, measure)


def _tradeoff(report: ReportContext, times: Measure) -> list[Block]:
    frame, headline = report.analysis.pareto, report.analysis.headline
    if frame is None or len(frame) < 2:
        return []
    scale, front = report.scale(times), frame.index[frame["on_front"]].tolist()
    others = frame.index if len(frame) <= _MOST_NAMED_POINTS else headline.rankings[None].learners[:_MOST_NAMED_POINTS]
    points = [
        Point(report.labels[name] if name in {*front, *others} else "", seconds * scale.factor, score, on_front)
        for name, score, seconds, on_front in frame[["score", "seconds", "on_front"]].itertuples()
    ]
    score = f"Mean rank by {headline.label}" if headline.relative else report.scale(headline).heading
    caption = sentences(
        f"{score} against learning time per fit{report.protocol(headline)}. Filled points form the Pareto front: no "
        "other learner is at least as good in both and better in one.",
        report.doubts(times),
    )
    time_label = f"Learning time per fit ({scale.unit}, logarithmic)"
    draw = partial(draw_tradeoff, points=points, time_label=time_label, score_label=score)
    sentence = f"On the Pareto front of {headline.label} and learning time, fastest first: {report.names(front, 8)}."
    return [Paragraph(sentence), Figure(f"{headline.name} against time", caption, draw, alt=sentence)]


SECTIONS = [
    SectionSpec(
        lambda report: f"{capital(report.analysis.headline.label)} on each dataset",
        "short",
        lambda report: [scores_table(report, report.analysis.headline, _main_learners(report))],
        applies=_scores_are_short,
    ),
    SectionSpec("All scores and tests", "detail", _metric_sections, applies=_has_scores),
]
