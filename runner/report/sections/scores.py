"""Tables of scores with the tests on each dataset: all datasets at once with Weka's marks, and one in full."""

from collections import Counter

import numpy as np

from runner.analysis.measure import Measure
from runner.analysis.pairs import Pair
from runner.analysis.per_dataset import t_estimate
from runner.report.context import ReportContext
from runner.report.document import Block, Cell, Details, Table, Value
from runner.report.formats import number_cells
from runner.report.sections.tables import Column, learner_columns, table_of
from runner.words import listing, sentences

_GAP_WORDS = {"failed": "failed", "timeout": "timeout", "not run": "not run"}


def _tested(pairs: "dict[str, Pair] | list[Pair]") -> list[Pair]:
    return [pair for pair in (pairs.values() if isinstance(pairs, dict) else pairs) if not np.isnan(pair.p)]


def _test_names(report: ReportContext, pairs: list[Pair]) -> str:
    tests = " or ".join(dict.fromkeys(report.test_name(pair.test) for pair in pairs))
    return f"{tests}, α = {report.alpha:g}, not adjusted for the number of tests"


def mark(pair: Pair | None) -> str:
    """Give Weka's mark: v if significantly higher than the baseline, also for an error, * if lower, ? if untested."""
    if pair is None or np.isnan(pair.p):
        return "?"
    return "" if pair.winner is None else "v" if pair.difference > 0 else "*"


def scored_learners(report: ReportContext, measure: Measure) -> list[str]:
    """List the learners with the baseline first, as in Weka. For an effort, list only those that report it."""
    values = measure.scores.values.dropna(axis=1, how="all") if measure.is_effort else measure.scores.values
    return sorted(values.columns, key=lambda name: name != report.analysis.baseline)


def scores_table(report: ReportContext, measure: Measure, only: list[str] | None = None) -> Table:
    """Tabulate a row per dataset and a column per learner, above the means, mean ranks and counts of marks.

    ``only`` chooses some of the learners.
    """
    scale, overall, baseline = report.scale(measure), measure.overall, report.analysis.baseline
    learners = only or scored_learners(report, measure)
    values = measure.scores.values[learners]
    tested = [pair for pairs in measure.against_baseline.values() for pair in _tested(pairs)]
    gaps = {(gap.dataset, gap.learner): _GAP_WORDS.get(next(iter(gap.lacking), "")) for gap in measure.cells.gaps}
    rows: list[list[Value]] = []
    marks = Counter[tuple[str, str]]()
    for dataset, scores in zip(values.index, values.to_numpy(), strict=True):
        signs = [
            mark(measure.against_baseline[dataset].get(name))
            if tested and name != baseline and not np.isnan(score)
            else ""
            for name, score in zip(learners, scores, strict=True)
        ]
        marks.update(zip(learners, signs, strict=True))
        cells = report.scale(measure, dataset).cells(scores, signs, bold=dataset not in measure.too_fast)
        rows.append([dataset, *(gaps.get((dataset, name)) or cell for name, cell in zip(learners, cells, strict=True))])
    footer: list[list[Value]] = []
    if len(overall.datasets) > 1 and not measure.relative:
        means = measure.scores.values.loc[overall.datasets, overall.learners].mean().reindex(learners)
        footer.append(
            [f"Mean of {len(overall.datasets)}" if overall.left_out_datasets else "Mean", *scale.cells(means)]
        )
    # Mean ranks depend on who takes part, so the headline's are shown only where they are those of the summary.
    main = report.analysis.standings
    ranking = main.ranking if main and measure is report.analysis.headline else overall
    takes_part = {*ranking.learners, *ranking.left_out_learners}
    if len(ranking.datasets) > 1 and len(ranking.learners) > 1 and takes_part == set(learners):
        footer.append(["Mean rank", *number_cells(ranking.mean_ranks.reindex(learners), best="low")])
    if tested and len(rows) > 1:
        counts = [
            Cell(f"{marks[name, 'v']} / {marks[name, '*']}", marks[name, "v"] - marks[name, "*"]) for name in learners
        ]
        footer.append(
            ["Number of v / *", *("" if name == baseline else n for name, n in zip(learners, counts, strict=True))]
        )
    caption = sentences(
        f"{scale.heading} per dataset{report.protocol(measure)}.",
        only and f"These are {len(only)} of the {len(report.learners)} learners; the details have all.",
        report.definition(measure),
        len(learners) > 1 and f"Bold is the {scale.best} of a row.",
        tested
        and f"v and * mark a score significantly higher and lower than that of {report.baseline} on that dataset "
        f"({_test_names(report, tested)}).",
        tested and not measure.higher_is_better and "Lower is better, so * is a win.",
        any(sign == "?" for _, sign in marks) and "? marks one that could not be tested.",
    )
    left_out = [*(report.labels[name] for name in overall.left_out_learners), *overall.left_out_datasets]
    note = report.doubts(measure) or (
        f"The rows under the table leave out {listing(left_out)}." if left_out and footer else ""
    )
    columns, groups = learner_columns(report, learners)
    name = f"{measure.name} main learners" if only else measure.name
    return Table(name, caption, ["Dataset", *columns], rows, footer, ["", *groups], note)


def dataset_table(report: ReportContext, measure: Measure, dataset: str, name: str) -> Table:
    """Tabulate a row per learner: its score on one dataset, the spread, and its test against the baseline."""
    scale, scores = report.scale(measure, dataset), measure.scores
    tests = {pair.a: pair for pair in _tested(measure.against_baseline.get(dataset, {}))}
    pairs, group = [tests.get(learner) for learner in report.learners], f"Against {report.baseline}"
    estimates = [t_estimate(pair, report.alpha) if pair else None for pair in pairs]
    columns = [
        Column("Learner", list(report.labels.values())),
        Column(scale.heading, scale.cells(scores.values.loc[dataset], [mark(pair).strip("?") for pair in pairs])),
        Column("SD", [scale.cell(value) for value in scores.deviations.loc[dataset]]),
        Column("Difference", [each and scale.cell(each.value, signed=True) for each in estimates], group),
        Column(f"{report.level} interval", [each and scale.interval(each.low, each.high) for each in estimates], group),
        Column("Unadjusted p", [report.p_cell(pair.p) if pair else None for pair in pairs], group),
    ]
    caption = sentences(
        f"{scale.heading} on {dataset}{report.protocol(measure, [dataset])}.",
        report.definition(measure),
        len(pairs) > 1 and f"Bold is the {scale.best}.",
        scores.deviations.loc[dataset].notna().any() and "SD and differences are over the folds.",
        tests
        and f"v and * mark a score significantly higher and lower than that of {report.baseline} "
        f"({_test_names(report, list(tests.values()))}).",
    )
    return table_of(name, caption, columns)


def wins_blocks(report: ReportContext, measure: Measure) -> list[Block]:
    """Rank as Weka does: by significant wins less significant losses, over all pairs and datasets."""
    pairs = [pair for found in measure.per_dataset.values() for pair in _tested(found)]
    learners = list(dict.fromkeys(name for pair in pairs for name in (pair.b, pair.a)))
    if len({pair.b for pair in pairs}) < 2:
        return []
    wins = Counter(pair.winner for pair in pairs)
    losses = Counter(pair.b if pair.winner == pair.a else pair.a for pair in pairs if pair.winner)
    learners.sort(key=lambda name: losses[name] - wins[name])
    rows: list[list[Value]] = [[report.labels[n], wins[n] - losses[n], wins[n], losses[n]] for n in learners]
    caption = (
        f"How often each learner's {measure.label} on a dataset is significantly better (wins) and worse (losses) than "
        f"another's, over all pairs ({_test_names(report, pairs)})."
    )
    table = Table(f"ranking {measure.name}", caption, ["Learner", "Wins less losses", "Wins", "Losses"], rows)
    return [Details("Significant wins and losses, as Weka counts them", [table])]
