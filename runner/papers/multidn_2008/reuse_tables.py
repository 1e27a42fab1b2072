"""MultiDN's own tables: what each reuse strategy saves and gains, and one independence test against another."""

from dataclasses import replace

import pandas as pd

from runner.analysis.comparison import Analysis
from runner.analysis.families import Pair
from runner.papers.multidn_2008.reuse import (
    EFFORTS,
    STRATEGIES,
    TESTS,
    ReuseGrid,
    efforts,
    percent_change,
    reuse_by_share,
    reuse_grids,
)
from runner.report.context import ReportContext, dataset_list, tally
from runner.report.document import Block, Cell, Paragraph, Section, Table, Value
from runner.report.formats import number_cell
from runner.study import Study
from runner.words import count, listing

_REUSE_TESTS = "p: Wilcoxon's test over the datasets, with Holm's correction over all reuse tests of the grid."
_SCARCE = "Does reuse help when data is scarce"


def multidn_sections(study: Study, analysis: Analysis) -> list[Section]:
    """Nothing, unless MultiDN varies in ``reuse`` (with "none" among the values) or in ``test``."""
    if not analysis.metrics:
        return []
    words = ReportContext(study, analysis)
    blocks = [
        Section(f"Reuse in {grid.label}", [*_savings(words, grid), _robustness(words, grid), *_scarce(words, grid)])
        for grid in reuse_grids(study.learners)
    ]
    blocks += [_contest(words, *names, pairs) for names, pairs in _contests(words).items()]
    return [Section("MultiDN", blocks)] if blocks else []


def scarce_answers(words: ReportContext) -> list[Paragraph]:
    """For the summary: what each reuse grid's learning curves show."""
    grids = reuse_grids(words.study.learners) if words.analysis.metrics else []
    return [
        Paragraph(_scarce_answer(words, pairs), lead=f"{_SCARCE}, in {grid.label}?")
        for grid in grids
        if (pairs := reuse_by_share(words.analysis, grid))
    ]


def change_cell(percent: float) -> Cell:
    return number_cell(percent, 1, signed=True, unit="%")


def _record(pair: Pair | None) -> Value:
    return tally(pair.wins, pair.ties, pair.losses) if pair else None


def _holm_cell(words: ReportContext, pair: Pair | None) -> Value:
    return words.p_cell(pair.p_adjusted) if pair else None


def _mark(pair: Pair) -> str:
    """† if the strategy is significantly better than no reuse, ‡ if it is significantly worse."""
    return {pair.a: "†", pair.b: "‡"}.get(pair.winner or "", "")


def _cost_test(words: ReportContext, pair: Pair | None) -> Value:
    """With its direction, since ranks and totals can point different ways."""
    return replace(words.p_cell(pair.p_adjusted), mark=_mark(pair)) if pair else None


def _note(words: ReportContext, used: list[str], *sentences: str) -> str:
    """The sentences, and which datasets the table's means are without."""
    missing = [name for name in words.datasets if name not in used]
    left_out = f"Left out for lack of results: {dataset_list(missing)}." if missing else ""
    return " ".join(filter(None, [*sentences, left_out]))


def _savings(words: ReportContext, grid: ReuseGrid) -> list[Block]:
    means, datasets = efforts(words.analysis, grid.learners)
    if means.isna().all(axis=None):
        return []
    means["learning_seconds"] *= 1000
    change = percent_change(means).drop("none").reindex(means.index)
    tests = {name: grid.pairs(words.analysis.costs.get(name)) for name in EFFORTS[1:]}
    rows = []
    for strategy in means.index:
        row: list[Value] = [STRATEGIES[strategy]]
        for name in EFFORTS:
            row.append(number_cell(means.at[strategy, name], 2 if name == "learning_seconds" else 0))
            row.append(change_cell(change.at[strategy, name]))
            row += [_cost_test(words, tests[name].get(strategy))] if name in tests else []
        rows.append(row)
    weighing = (
        "† is significantly lower than without reuse, ‡ significantly higher. Large datasets dominate a total, while "
        "the test counts each by its rank, so the two can disagree."
    )
    table = Table(
        f"savings-{grid.label}",
        f"Computational savings of reuse in {grid.label}: mean per fit over {count(len(datasets), 'dataset')}, and "
        "the change in the total against no reuse. A call is one independence test; complexity adds up the variables "
        "in those calls; time is CPU time for preparing and fitting.",
        ["Strategy", "mean", "change", "mean", "change", "p", "mean", "change", "p"],
        rows,
        groups=["", *["Calls"] * 2, *["Complexity"] * 3, *["Time (ms)"] * 3],
        note=_note(words, datasets, _REUSE_TESTS, weighing, words.mixed_machines),
    )
    return [table]


def _robustness(words: ReportContext, grid: ReuseGrid) -> Table:
    headline = words.analysis.headline
    values, scale, pairs = headline.scores.values, words.scale(headline), grid.pairs(headline)
    table = pd.concat([values[grid.none.name].rename("none"), grid.differences(values)], axis=1)
    complete = table.dropna()

    def row(label: str, figures: pd.Series) -> list[Value]:
        return [label, *(scale.cell(value, signed=key != "none") for key, value in figures.items())]

    footer = [row("Mean", complete.mean())]
    if pairs:
        footer.append(["Wins/ties/losses", None, *(_record(pairs.get(each)) for each in grid.strategies)])
        footer.append(["p", None, *(_holm_cell(words, pairs.get(each)) for each in grid.strategies)])
    return Table(
        f"robustness-{grid.label}",
        f"Robustness of {grid.label}. {scale.heading} without reuse, and each strategy's difference from "
        f"it{scale.difference_unit}{words.protocol()}. {'Higher' if scale.higher_is_better else 'Lower'} is better.",
        ["Dataset", *(STRATEGIES[strategy] for strategy in table.columns)],
        [row(dataset, figures) for dataset, figures in table.iterrows()],
        footer,
        note=_note(words, complete.index.tolist(), f"{_REUSE_TESTS} Bold is significant." if pairs else ""),
    )


def _scarce(words: ReportContext, grid: ReuseGrid) -> list[Block]:
    pairs, curves = reuse_by_share(words.analysis, grid), words.analysis.curves
    if not pairs or curves is None:
        return []
    scale, rows = words.scale(words.analysis.headline), []
    for share, without in curves.means[grid.none.name].items():
        tests = [pairs[share, strategy] for strategy in grid.strategies]
        cells = [number_cell(pair.mean.value, scale.digits, signed=True, mark=_mark(pair)) for pair in tests]
        smallest = words.p_cell(min(pair.p_adjusted for pair in tests))
        rows.append([Cell(f"{share:g}%", share), scale.cell(without), *cells, smallest])
    holm = f"p: Wilcoxon's test, with Holm's correction over this table's {count(len(pairs), 'test')}."
    table = Table(
        f"scarce-data-{grid.label}",
        f"Reuse on scarce data in {grid.label}. {scale.heading} without reuse, as a mean over "
        f"{count(len(curves.datasets), 'dataset')}, and each strategy's difference from it, by the share of the "
        f"training rows used{words.protocol()}. † is significantly better than no reuse, ‡ significantly worse.",
        ["Training rows", *(STRATEGIES[strategy] for strategy in grid.learners), "Smallest p"],
        rows,
        note=_note(words, curves.datasets, holm),
    )
    return [Paragraph(_scarce_answer(words, pairs), lead=f"{_SCARCE}?"), table]


def _scarce_answer(words: ReportContext, pairs: dict[tuple[float, str], Pair]) -> str:
    scarce = {key: pair for key, pair in pairs.items() if key[0] < 100}
    sentences = []
    for verb, side in (("helps", "a"), ("harms", "b")):
        found = [f"{STRATEGIES[s]} at {share:g}%" for (share, s), p in scarce.items() if p.winner == getattr(p, side)]
        if found:
            sentences.append(f"It {verb} significantly with {listing(found)}.")
    if not sentences:
        sentences.append(
            "This run does not show that it does: on part of the training rows, no strategy differs significantly "
            f"from no reuse (smallest adjusted {words.p(min(pair.p_adjusted for pair in scarce.values()))})."
        )
    scale = words.scale(words.analysis.headline)
    means = pd.Series({key: pair.mean.value for key, pair in pairs.items()}).groupby(level=0).mean().iloc[[0, -1]]
    ends = listing(f"{scale.figure(mean, signed=True)} with {share:g}%" for share, mean in means.items())
    sentences.append(f"Averaged over the strategies, the difference{scale.difference_unit} is {ends} of the rows.")
    bounds = pd.DataFrame([pair.mean for pair in scarce.values()])
    if bounds.notna().all(axis=None):
        low, high = (scale.figure(end, signed=True) for end in (bounds["low"].min(), bounds["high"].max()))
        sentences.append(
            f"On part of the rows, every strategy's {100 * (1 - words.alpha):g}% interval for its mean difference lies "
            f"between {low} and {high}."
        )
    return " ".join(sentences)


def _contests(words: ReportContext) -> dict[tuple[str, str, str], list[Pair]]:
    """The comparisons along the ``test`` axis, by entry, first test and other test."""
    contests: dict[tuple[str, str, str], list[Pair]] = {}
    for family in words.analysis.headline.families:
        for pair in family.pairs if family.axis == "test" else []:
            a, b = words.learners[pair.a], words.learners[pair.b]
            if a.kind == "multidn":
                contests.setdefault((a.entry, TESTS[b.grid["test"]], TESTS[a.grid["test"]]), []).append(pair)
    return contests


def _contest(words: ReportContext, entry: str, first: str, other: str, pairs: list[Pair]) -> Section:
    headline, rows = words.analysis.headline, []
    scale = words.scale(headline)
    for pair in pairs:
        axes = {key: value for key, value in words.learners[pair.b].grid.items() if key != "test"}
        variant = ", ".join(STRATEGIES[value] if key == "reuse" else f"{key}={value}" for key, value in axes.items())
        means = [scale.cell(mean) for mean in headline.scores.values[[pair.b, pair.a]].dropna().mean()]
        test = [scale.cell(pair.mean.value, signed=True), _record(pair), _holm_cell(words, pair)]
        change = percent_change(efforts(words.analysis, {"a": pair.a, "b": pair.b})[0], "b").loc["a"]
        rows.append([variant or entry, *means, *test, *(change_cell(change[name]) for name in EFFORTS[1:])])
    left_out = {name for pair in pairs for name in pair.left_out}
    holm = "p: Wilcoxon's test, with Holm's correction over the grid's comparisons of tests. Bold is significant."
    table = Table(
        f"independence-tests-{entry}-{first}-{other}",
        f"{first} against {other} as the independence test of {entry}. {scale.heading} as a mean over the "
        f"datasets{words.protocol()}; then {other}'s difference from {first}, its wins, ties and losses, and the "
        "change in total complexity and learning time.",
        ["Variant", first, other, "Difference", "W/T/L", "p", "Complexity", "Time"],
        rows,
        note=_note(words, [name for name in words.datasets if name not in left_out], holm, words.mixed_machines),
    )
    return Section(f"{first} against {other} in {entry}", [table])
