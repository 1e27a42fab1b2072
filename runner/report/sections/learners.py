"""Which learner is best, or how one compares with the rest. Sentences, table and figure all read one `Standings`."""

import math
from collections.abc import Iterator

import numpy as np

from runner.analysis.comparison import TIME
from runner.analysis.grids import by_entry
from runner.analysis.measure import Measure
from runner.analysis.pairs import Pair
from runner.analysis.per_dataset import accuracy_interval
from runner.analysis.scores import denoise
from runner.analysis.signed_rank import datasets_needed
from runner.analysis.standings import Standings
from runner.report.context import ReportContext
from runner.report.document import Block, Paragraph, Table
from runner.report.formats import number_cells
from runner.report.registry import SectionSpec
from runner.report.sections.pairs import differences_figure
from runner.report.sections.ranks import rank_diagram
from runner.report.sections.tables import (
    FIRST_OF_GRID,
    RECORD,
    RECORD_MEANING,
    Column,
    adjusted_p,
    record_cell,
    table_of,
)
from runner.report.warnings import main_caveats
from runner.words import capital, listing, ordinal, sentences

_RELATIVE_FORM = {"rmse": "rrse", "mae": "rae"}
"""For an error in the unit of the class, the metric that can be averaged over datasets."""


def _question(report: ReportContext) -> str:
    if report.analysis.subject:
        return f"How does {report.labels[report.analysis.subject]} compare with the other learners?"
    if len(report.learners) == 1:
        return f"How well does {report.baseline} do?"
    headline = report.analysis.headline
    return f"Which learner has the {'best' if headline.higher_is_better else 'lowest'} {headline.label}?"


def _blocks(report: ReportContext) -> list[Block]:
    main, headline = report.analysis.standings, report.analysis.headline
    if main is None:
        cause = (
            "it is undefined everywhere" if headline.cells.complete else "no learner has all its fits on any dataset"
        )
        return [Paragraph(f"There is no {headline.label} to compare: {cause}.", lead="No result.")]
    text = sentences(
        *_sizes(report, main), *_significance(report, main), _place_of_baseline(report, main), *_set_apart(report, main)
    )
    caveats = {each.caveat: None for each in report.study.learners if each.caveat not in ("", *main_caveats(report))}
    blocks: list[Block] = [Paragraph(text, lead=_verdict(report, main))]
    own = report.learners[main.subject].caveat
    blocks += [*(Paragraph(each, "warning" if each == own else "note") for each in caveats), _summary(report, main)]
    if main.ranking.friedman and not report.analysis.subject:
        return blocks + rank_diagram(report, headline, main.ranking, headline.name)
    return blocks + differences_figure(report, main.tested, f"from {report.labels[main.subject]}")


def _verdict(report: ReportContext, main: Standings) -> str:
    """The answer in one sentence."""
    subject, n_rivals = report.labels[main.subject], len(main.order) - 1
    beaten = sum(pair.winner == main.subject for pair in main.tested)
    if report.analysis.subject:
        lost = sum(pair.winner == pair.a for pair in main.tested)
        if not main.tested:
            return f"{subject} could not be tested."
        if len(main.tested) == 1:
            relation = "better than" if beaten else "worse than" if lost else "different from"
            verb = "is" if beaten or lost else "is not"
            return f"{subject} {verb} significantly {relation} {report.labels[main.tested[0].a]}."
        if not beaten and not lost:
            return f"{subject} does not differ significantly from any of the other learners."
        counts = f"{beaten or 'none'} of the {len(main.tested)} other learners, and worse than {lost or 'none'}"
        return f"{subject} is significantly better than {counts}."
    if not n_rivals:
        return ""
    if beaten == n_rivals:
        return f"{subject} is best."
    if len(main.leaders) > 1:
        return f"{report.names(main.leaders)} share first place."
    if not beaten:
        doubt = "is not significant" if main.tested or main.ranking.friedman else "was not tested"
        return f"{subject} comes first, but its lead {doubt}."
    if 2 * beaten < n_rivals:
        return f"{subject} comes first, but is significantly better than only {beaten} of the {n_rivals} others."
    return f"{subject} comes first, and is significantly better than {beaten} of the {n_rivals} others."


def _sizes(report: ReportContext, main: Standings) -> Iterator[str]:
    """Give the subject's score beside that of the best of the others."""
    labels, datasets = report.labels, main.ranking.datasets
    if main.subject not in main.order:
        return
    measure = _for_mean(report, report.analysis.headline, datasets)
    where, subject = capital(report.where(datasets)), labels[main.subject]
    others = [name for name in main.order if name != main.subject]
    means = measure.scores.values.loc[datasets, main.order].mean(skipna=False)
    if len(datasets) > 1 and (measure.relative or means.isna().any()):
        yield _relative_size(report, main, others)
        return
    scale = report.scale(measure, datasets[0] if len(datasets) == 1 else None)
    label = measure.label if measure is report.analysis.headline else "relative error"
    what = label if len(datasets) == 1 else f"mean {label}"
    own = f"{where}, the {what} of {subject} is {scale.amount(means[main.subject])}"
    if not others:
        yield f"{own}."
        return
    gains = (means[others] - means[main.subject]).round(10) * (1 if measure.higher_is_better else -1)
    rival, amount = labels[gains.idxmax()], scale.amount(means[gains.idxmax()])
    if gains.max() > 0 and not report.analysis.subject:
        yield (
            f"{own}. {rival} has the {scale.best} mean, {amount}, but the order goes by ranks, which a few large "
            "differences cannot sway."
        )
    else:
        yield f"{own}, against {amount} for {rival}{f', the {scale.best} of the others' if others[1:] else ''}."
    ranks = main.ranking.mean_ranks
    tied = [name for name in others if ranks[name] == ranks[main.subject] and name not in main.leaders]
    if tied and main.ranking.friedman and not report.analysis.subject:
        yield f"In mean rank, {subject} ties with {report.names(tied)}."


def _for_mean(report: ReportContext, measure: Measure, datasets: list[str]) -> Measure:
    """Replace an error in the unit of the class by its relative form, if several datasets are to be averaged."""
    if measure.relative and len(datasets) > 1 and measure.name in _RELATIVE_FORM:
        return report.analysis.measure(_RELATIVE_FORM[measure.name])
    return measure


def _relative_size(report: ReportContext, main: Standings, others: list[str]) -> str:
    """Compare errors whose units differ between the datasets, where the source gives no relative errors."""
    headline, labels, datasets = report.analysis.headline, report.labels, main.ranking.datasets
    if not others:
        return f"Each dataset's {headline.label} has a unit of its own, so there is no mean of them."
    change = headline.differences(*headline.comparable.loc[datasets, [main.subject, others[0]]].to_numpy().T).mean()
    lower, higher = (others[0], main.subject) if change > 0 else (main.subject, others[0])
    return (
        f"{capital(report.where(datasets))}, the {headline.label} of {labels[lower]} is on average "
        f"{abs(change):.1f}% lower than that of {labels[higher]}."
    )


def _place_of_baseline(report: ReportContext, main: Standings) -> str:
    """Say where a baseline that the experiment names has come, as the others are compared with the subject here."""
    name = report.analysis.baseline
    if not report.study.options.baseline or name == main.subject or name not in main.order or len(main.order) < 3:
        return ""
    return f"The baseline, {report.baseline}, comes {ordinal(main.order.index(name) + 1)} of {len(main.order)}."


def _significance(report: ReportContext, main: Standings) -> Iterator[str]:
    ranking, subject = main.ranking, report.labels[main.subject]
    friedman = None if report.analysis.subject else ranking.friedman
    if friedman and not ranking.significant:
        yield (
            f"The differences among the {len(main.order)} learners could be chance (Friedman's test, "
            f"{report.p(friedman.deciding_p)})."
        )
        if (1 - len(ranking.datasets)) * math.lgamma(len(main.order) + 1) > math.log(report.alpha):  # the least exact p
            yield "With so few datasets this test cannot be significant, whatever the scores."
        return
    if main.test:
        test = report.test_name(main.test, main.n_tests)
        if len(main.tested) == 1:
            test += f", {report.p(main.tested[0].p_adjusted)}"
        better = [pair.a for pair in main.tested if pair.winner == main.subject]
        worse = [pair.a for pair in main.tested if pair.winner == pair.a]
        unsure = [pair.a for pair in main.tested if not pair.winner]
        sides = [
            f"{word} than {report.names(names, 6)}" for word, names in (("better", better), ("worse", worse)) if names
        ]
        clauses = [f"{subject} is significantly {', and '.join(sides)}"] if sides else []
        if len(better) > max(len(unsure), 6) and len(better) + len(unsure) == len(main.order) - 1:
            exceptions = f" except {report.names(unsure, 6)}" if unsure else ""
            clauses = [f"{subject} is significantly better than all the others{exceptions}"]
        elif unsure and sides:
            rest = f"the other {len(unsure)}" if len(unsure) > 3 else report.names(unsure)
            clauses.append(f"its {'differences' if unsure[1:] else 'difference'} from {rest} could be chance")
        elif unsure:
            clauses.append(f"{subject} does not differ significantly from {report.names(unsure, 6)}")
        link = "and" if sides else "but"
        start = f"The learners differ (Friedman's test, {report.p(friedman.deciding_p)}), {link} " if friedman else ""
        yield f"{start}{'; '.join(clauses)} ({test})."
        yield too_few_datasets(report, main.tested, main.n_tests)
    reasons: dict[str, list[str]] = {}
    for name in main.order:
        pair = main.pairs.get(name)
        if name != main.subject and (pair is None or np.isnan(pair.p)):
            reasons.setdefault(pair.note if pair else "they are not known to have had the same test rows", []).append(
                name
            )
    for reason, names in reasons.items():
        yield f"{subject} was not tested against {report.names(names)}: {reason}."


def too_few_datasets(report: ReportContext, pairs: list[Pair], n_tests: int) -> str:
    """Say so if Wilcoxon's tests could not have been significant, whatever the scores."""
    needed = datasets_needed(report.alpha, n_tests)
    if any(pair.test != "wilcoxon" or np.count_nonzero(pair.differences) >= needed for pair in pairs):
        return ""
    return f"This test cannot be significant unless the scores differ on at least {needed} datasets."


def _set_apart(report: ReportContext, main: Standings) -> Iterator[str]:
    """Say what the ranks leave out, and how a learner that is left out does where it has scores."""
    headline, ranking = report.analysis.headline, main.ranking
    for name in ranking.left_out_learners if len(ranking.left_out_learners) <= 3 else []:
        both = headline.scores.values[[name, main.order[0]]].dropna()
        if len(both):
            better = int((denoise(both.to_numpy() @ [1, -1]) * (1 if headline.higher_is_better else -1) > 0).sum())
            yield (
                f"{report.labels[name]} is not ranked, as it has a score on only {len(both)} of the "
                f"{len(report.datasets)} datasets; it beats {report.names(main.order[:1])} on {better or 'none'}."
            )
        else:
            yield f"{report.labels[name]} is not ranked, for lack of scores."
    if len(ranking.left_out_learners) > 3:
        yield f"{report.names(ranking.left_out_learners)} are not ranked, for lack of scores."
    if ranking.left_out_datasets:
        yield f"The ranking leaves out {listing(ranking.left_out_datasets, 4)}, where some learner has no score."


def _summary(report: ReportContext, main: Standings) -> Table:
    analysis, headline, datasets = report.analysis, report.analysis.headline, main.ranking.datasets
    order, one_dataset = main.order + main.ranking.left_out_learners, datasets[0] if len(datasets) == 1 else None

    def score_column(measure: Measure) -> Column:
        measure = _for_mean(report, measure, datasets)
        scale, means = report.scale(measure, one_dataset), measure.scores.values.loc[datasets, order].mean(skipna=False)
        return Column(scale.heading, [] if scale.relative else scale.cells(means, bold=not measure.too_fast))

    columns = [Column("Learner", [report.labels[name] for name in order])]
    key = [f"{'Scores' if one_dataset else 'Means'} {report.where(datasets)}{report.protocol(headline, datasets)}."]
    if len(main.order) > 1:
        key.append("Bold is the best of a column.")
    if len(order) < len(report.learners):
        key.append(FIRST_OF_GRID)
    if main.ranking.friedman:
        columns.append(Column("Mean rank", number_cells(main.ranking.mean_ranks.reindex(order), best="low")))
        key.append(f"On each dataset, rank 1 goes to the {report.scale(headline).best} {headline.label}.")
    scores = list({column.heading: column for column in map(score_column, analysis.metrics)}.values())
    columns += scores[:1]
    if not one_dataset and any(each.relative and each.name in _RELATIVE_FORM for each in analysis.metrics):
        key.append("As the datasets' units differ, errors are relative: predicting the training mean gives 100%.")
    if one_dataset:
        spread, meaning = _spread(report, one_dataset, order)
        columns.append(spread)
        key.append(meaning)
    columns += scores[1:]
    pairs, group = [main.pairs.get(name) for name in order], f"Against {report.labels[main.subject]}"
    columns.append(Column(RECORD, records := [record_cell(pair) for pair in pairs], group))
    columns.append(Column("p", [adjusted_p(report, pair) for pair in pairs], group))
    if any(records):
        key.append(RECORD_MEANING)
    if main.test:
        key.append(f"p is from {report.test_name(main.test, main.n_tests)}, and bold if at most {report.alpha:g}.")
    times = analysis.efforts.get(TIME)
    if times:
        columns.append(score_column(times))
        key.append("Learning time is per fit.")
    note = sentences(*dict.fromkeys(map(report.definition, analysis.metrics)), times and report.doubts(times))
    return table_of("summary", sentences(*key), columns, note)


def _spread(report: ReportContext, dataset: str, order: list[str]) -> tuple[Column, str]:
    """Show how uncertain the scores on one dataset are, and say what the column means."""
    headline = report.analysis.headline
    scale, deviations = report.scale(headline, dataset), headline.scores.deviations.loc[dataset, order]
    if deviations.notna().any():
        return Column("SD", [scale.cell(value) for value in deviations]), "SD is the standard deviation over the folds."
    sizes, scores = report.analysis.scores("n_test").loc[dataset], headline.scores.values.loc[dataset]
    if headline.name != "accuracy" or report.datasets[dataset].weighted or not (sizes[order] > 0).all():
        return Column("", []), ""
    intervals = [accuracy_interval(scores[name], sizes[name], report.alpha) for name in order]
    cells = [scale.interval(each.low, each.high, signed=False) for each in intervals]
    return Column(f"{report.level} interval", cells), "The interval is Wilson's, from the number of test rows."


def _level(report: ReportContext) -> str:
    """Say where the comparison of learners goes. The opening is that of the experiment's own question."""
    if report.study.options.effect_of and len(by_entry(report.study.learners)) > 1:
        return "short"
    return "detail" if report.study.options.effect_of or report.study.options.claims else "opening"


SECTIONS = [
    SectionSpec(_question, "opening", _blocks, applies=lambda report: report.compares and _level(report) == "opening"),
    SectionSpec(_question, "short", _blocks, applies=lambda report: report.compares and _level(report) == "short"),
    SectionSpec(_question, "detail", _blocks, applies=lambda report: report.compares and _level(report) == "detail"),
]
