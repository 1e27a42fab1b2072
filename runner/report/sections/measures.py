"""A section for each metric and cost. The headline's tests are in the open; the others' are folded."""

from functools import partial

from runner.analysis.families import BASELINE, by_entry
from runner.analysis.measure import Measure
from runner.report.charts.effects import Effect
from runner.report.charts.tradeoff import Point, draw_tradeoff
from runner.report.context import ReportContext, capital
from runner.report.document import Block, Details, Figure, Paragraph, Section
from runner.report.names import shorten
from runner.report.sections.pairs import (
    all_pairs_blocks,
    baseline_effects,
    bayesian_blocks,
    effects_figure,
    family_table,
)
from runner.report.sections.ranks import ranking_blocks
from runner.report.sections.scores import baseline_tests, dataset_table, ranking_table, scores_table

MOST_NAMED_POINTS = 12
"""Beyond this many learners, a grid's variants are named only if they come first or lie on the front."""
MOST_POINTS = 40


def measure_sections(words: ReportContext) -> list[Section]:
    analysis = words.analysis
    if not analysis.cells.complete:
        return []
    sections = []
    for measure in (*analysis.metrics, *analysis.costs.values()):
        blocks = _tradeoff(words, measure) if measure.name == "learning_seconds" else []
        if len(words.datasets) > 1:
            blocks += _over_datasets(words, measure)
        elif measure.name != "learning_seconds":  # the summary has it
            blocks += _on_one_dataset(words, measure)
        if blocks:
            sections.append(Section(capital(measure.label), blocks))
    return sections


def _ranking(words: ReportContext, measure: Measure) -> list[Block]:
    table = ranking_table(words, measure, measure.t_tests) if measure.t_tests else None
    return [Details("Ranking by significant wins and losses", [table])] if table else []


def _on_one_dataset(words: ReportContext, measure: Measure) -> list[Block]:
    dataset = words.datasets[0]
    tests = baseline_tests(words, measure)[dataset]
    table = dataset_table(words, measure, dataset, tests)
    table.name, table.note = measure.name, " ".join(measure.notes)
    blocks: list[Block] = [table]
    if measure is words.analysis.headline:
        effects = [Effect(words.labels[t.a], t.difference, t.low, t.high, bool(t.outcome)) for t in tests.values()]
        method = (
            f"the mean over the folds of {shorten(dataset, 40)}, with the {words.level} confidence interval of the "
            "corrected resampled t-test. A filled point is significant, without adjustment for the number of tests"
        )
        blocks += effects_figure(words, measure, effects, method)
    return blocks + _ranking(words, measure)


def _over_datasets(words: ReportContext, measure: Measure) -> list[Block]:
    is_headline = measure is words.analysis.headline
    parts: dict[str, list[Block]] = {"Ranks over the datasets": ranking_blocks(words, measure, measure.rankings[0])}
    if family := measure.family(BASELINE):
        parts["Against the baseline"] = [
            *(baseline_effects(words, measure, family) if is_headline else []),
            family_table(words, measure, family),
            *bayesian_blocks(words, measure, family),
        ]
    if is_headline:
        parts["Every pair"] = all_pairs_blocks(words, measure)
    grids: dict[str, list[Block]] = {}
    for entry in by_entry(words.study.learners):
        grid = grids.setdefault(f"Within the {shorten(entry)} grid", [])
        for ranking in (each for each in measure.rankings if each.entry == entry):
            grid += ranking_blocks(words, measure, ranking)
        for family in (each for each in measure.families if each.entry == entry):
            grid += [family_table(words, measure, family), *bayesian_blocks(words, measure, family)]
    tests: list[Block] = [(Section if is_headline else Details)(*part) for part in parts.items() if part[1]]
    folded: list[Block] = [Details(*part) for part in grids.items() if part[1]]
    tests += [Section("Grids", folded)] if is_headline and folded else folded
    return [scores_table(words, measure), *_ranking(words, measure), *tests]


def _tradeoff(words: ReportContext, times: Measure) -> list[Block]:
    frame, headline = words.analysis.pareto, words.analysis.headline
    if frame is None or len(frame) < 2:
        return []
    scale, front = words.scale(times), frame.index[frame["on_front"]].tolist()
    leading = [variants[0].name for variants in by_entry(words.study.learners).values()]
    named = set(frame.index if len(frame) <= MOST_NAMED_POINTS else list(dict.fromkeys(front + leading))[:MOST_POINTS])
    points = [
        Point(words.labels[name] if name in named else "", seconds * scale.factor, score, on_front)
        for name, score, seconds, on_front in frame[["score", "seconds", "on_front"]].itertuples()
    ]
    logarithmic = ", logarithmic" if frame["seconds"].min() > 0 else ""
    caption = (
        f"{capital(headline.label)} against learning time per fit"
        f"{', both as means over the same datasets' * (len(words.datasets) > 1)}{words.protocol()}. Filled points form "
        "the Pareto front: no other learner is at least as good in both and better in one."
        f"{' Small points are the other learners.' * any(not point.label for point in points)} {words.unlike_times}"
    )
    draw = partial(
        draw_tradeoff,
        points=points,
        time_label=f"Learning time per fit ({scale.unit}{logarithmic})",
        score_label=shorten(words.scale(headline).heading, 40),
    )
    order = ", fastest first" * (len(front) > 1)
    sentence = f"On the Pareto front of {headline.label} and learning time{order}: {words.names(front, 8)}."
    return [Paragraph(sentence), Figure(f"{headline.name} against time", caption.strip(), draw, alt=sentence)]
