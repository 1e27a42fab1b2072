"""Whether reuse helps MultiDN: the answer, and the slides' tables of savings and robustness for this run."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from runner.analysis.comparison import TIME
from runner.analysis.pairs import Pair, corrected
from runner.papers.multidn_2008.reuse import TESTS, ReuseGrid, mean_efforts, percent_change, reuse_grids
from runner.report.context import ReportContext
from runner.report.document import Block, Cell, Paragraph, Table, Value
from runner.report.formats import number_cell
from runner.report.names import entry_label, variant_label
from runner.report.sections.setting import effect_blocks, setting_tests, total_change
from runner.report.sections.tables import RECORD, Column, adjusted_p, record_cell, table_of
from runner.words import listing, sentences

_STRATEGIES = Paragraph(
    "The strategies differ in where a search starts. “first” takes the first class's blanket, “intersection” the "
    "attributes that all earlier blankets have, and “union” those that any has. “best_logl” takes the earlier blanket "
    "that fits the new class best, by log-likelihood, and “threshold_logl” all that fit it better than an empty one."
)


def _label(grid: ReuseGrid) -> str:
    others = variant_label(replace(grid.none, grid={k: v for k, v in grid.none.grid.items() if k != "reuse"}))
    return f"{entry_label(grid.none)} ({others})" if others else entry_label(grid.none)


def change_cell(percent: float) -> Cell:
    return number_cell(percent, 1, signed=True, unit="%")


def _direction(pairs: list[Pair]) -> str:
    """Sum up which way the significant ones of some tests go: "better", "worse", "mixed" or "none"."""
    sides = {"better" if pair.winner == pair.a else "worse" for pair in pairs if pair.winner}
    return "mixed" if len(sides) > 1 else next(iter(sides), "none")


def _what_is_reused(report: ReportContext) -> Paragraph:
    tests = dict.fromkeys(grid.none.grid.get("test") for grid in reuse_grids(report.study.learners))
    which = f" ({' or '.join(map(str, tests))})" if tests and None not in tests else ""
    text = (
        f"MultiDN learns one network per class. For each attribute, it uses independence tests{which} to search for "
        "the attributes that it directly depends on: its Markov blanket. With reuse, the search starts from the "
        "blankets of earlier classes instead of an empty one. Call complexity is the search's work: the number of "
        "variables in all its tests."
    )
    return Paragraph(text, lead="What is reused?")


def answer(report: ReportContext) -> list[Block]:
    headline, complexity = report.analysis.headline, report.analysis.efforts.get("complexity")
    direction = _direction(setting_tests(report, headline))
    times = report.analysis.efforts.get(TIME)
    never_faster = times and _direction(setting_tests(report, times)) in ("none", "worse")
    score = {
        "better": f"Reuse can significantly improve the {headline.label}",
        "worse": f"Reuse can significantly harm the {headline.label}",
        "mixed": f"Some strategies of reuse significantly improve the {headline.label}, and others harm it",
        "none": f"Reuse brings no significant gain in {headline.label}{' or speed' if never_faster else ''}",
    }[direction]
    work = setting_tests(report, complexity) if complexity else []
    saving = [pair for pair in work if pair.winner == pair.a]
    if not saving:
        verdict = f"{score}. It is not shown to save work."
    else:
        who = "it saves" if len(saving) == len(work) else "some strategies save"
        most = " on most datasets" if all(2 * pair.record[0] > pair.n for pair in saving) else ""
        verdict = f"{score}, {'and' if direction == 'better' else 'but'} {who} work in the search{most}."
    return effect_blocks(report, verdict, "reuse", _what_is_reused(report))


def savings(report: ReportContext) -> list[Block]:
    blocks: list[Block] = []
    for grid in reuse_grids(report.study.learners):
        means, datasets = mean_efforts(report.analysis, grid)
        if not means.isna().all(axis=None):
            blocks.append(_savings_table(report, grid, means, datasets))
    return [_STRATEGIES, *blocks] if blocks else []


def _savings_table(report: ReportContext, grid: ReuseGrid, means: pd.DataFrame, datasets: list[str]) -> Table:
    changes, efforts = percent_change(means), report.analysis.efforts

    def amounts(name: str, group: str, digits: int) -> list[Column]:
        values = [number_cell(value, digits) for value in means[name]]
        return [Column("Mean", values, group), Column("Change", [*map(change_cell, changes[name])], group)]

    def tests(name: str, group: str) -> list[Column]:
        pairs = [grid.pairs(efforts.get(name)).get(strategy) for strategy in means.index]
        p_cells = [adjusted_p(report, pair) for pair in pairs]
        return [Column(RECORD, [*map(record_cell, pairs)], group), Column("p", p_cells, group)]

    columns = [
        Column("Reuse", means.index.tolist()),
        Column("Calls per fit", [number_cell(value, 0) for value in means["calls"]]),
        *amounts("per_network", "Complexity per network", 0),
        *amounts("complexity", "Complexity per fit", 0),
        *tests("complexity", "Complexity per fit"),
        *amounts("milliseconds", "Learning time (ms)", 2),
        *tests(TIME, "Learning time (ms)"),
    ]
    caption = sentences(
        f"Calls, call complexity and learning time of {_label(grid)} {report.where(datasets)}. A call is one "
        "independence test, and a fit learns one network per class.",
        len(report.datasets) > 1
        and f"{RECORD} counts the datasets on which a fit needs less, the same and more than without reuse; p is from "
        "Wilcoxon's test of these differences, with Holm's correction.",
    )
    odd = list(_against_the_mean(report, grid, changes))
    note = sentences(
        *odd, odd and "Large datasets weigh more in a mean.", report.doubts(efforts[TIME]) if TIME in efforts else ""
    )
    return table_of(f"savings-{grid.file_label}", caption, columns, note)


def _against_the_mean(report: ReportContext, grid: ReuseGrid, changes: pd.DataFrame) -> Iterator[str]:
    """Explain a significant test whose direction is not that of the change in the mean."""
    for name, column in (("complexity", "complexity"), (TIME, "milliseconds")):
        for strategy, pair in grid.pairs(effort := report.analysis.efforts.get(name)).items():
            lowers, change = pair.winner == pair.a, changes.at[strategy, column]
            if effort and pair.winner and (change > 0 if lowers else change < 0):
                usual, total = ("lowers", "raises") if lowers else ("raises", "lowers")
                yield (
                    f"Reuse by {strategy} {usual} the {effort.label} on {pair.record[0 if lowers else 2]} of {pair.n} "
                    f"datasets, but {total} the mean by {abs(change):.1f}%."
                )


def robustness(report: ReportContext) -> list[Block]:
    return [_robustness_table(report, grid) for grid in reuse_grids(report.study.learners)]


def _robustness_table(report: ReportContext, grid: ReuseGrid) -> Table:
    headline = report.analysis.headline
    values, scale, pairs = headline.scores.values, report.scale(headline), grid.pairs(headline)
    table = pd.concat([values[grid.none.name].rename("none"), grid.differences(values)], axis=1)

    def row(label: str, scores: pd.Series) -> list[Value]:
        return [label, *(scale.cell(value, signed=strategy != "none") for strategy, value in scores.items())]

    tests = [pairs.get(strategy) for strategy in table.columns]
    footer: list[list[Value]] = [
        row("Mean", table.dropna().mean()),
        [RECORD, *map(record_cell, tests)],
        ["p", *(adjusted_p(report, pair) for pair in tests)],
    ]
    caption = sentences(
        f"{scale.heading} of {_label(grid)} without reuse, and each strategy's difference from it"
        f"{report.protocol(headline)}.",
        len(table) > 1 and "p is from Wilcoxon's test, with Holm's correction over the grid's tests of reuse.",
    )
    rows = [row(dataset, scores) for dataset, scores in table.iterrows()]
    return Table(
        f"robustness-{grid.file_label}", caption, ["Dataset", *table.columns], rows, footer if rows[1:] else []
    )


def scarce_data(report: ReportContext) -> list[Block]:
    """Test each strategy against no reuse at each share of the learning curves, all on the same datasets."""
    curves, headline, answers, tables = report.analysis.curves, report.analysis.headline, list[Block](), list[Block]()
    for grid in reuse_grids(report.study.learners):
        if curves is None or not set(grid.learners.values()) <= set(curves.learners):
            continue
        members, found = [(name, grid.none.name) for name in grid.strategies.values()], []
        for share, cells in curves.cells.items():
            found += [(share, pair) for pair in headline.on(cells).test(members, curves.datasets)]
        tests = list(
            zip((share for share, _ in found), corrected([pair for _, pair in found], report.alpha), strict=True)
        )
        if scarce := [(share, pair) for share, pair in tests if share < 100]:
            answers.append(_scarce_answer(report, grid, scarce))
            tables.append(_scarce_table(report, grid, tests))
    return answers + tables


def _scarce_answer(report: ReportContext, grid: ReuseGrid, tests: list[tuple[float, Pair]]) -> Paragraph:
    headline = report.analysis.headline
    sizes = report.scale(headline).differences.span(pair.difference for _, pair in tests)
    shares = listing(dict.fromkeys(f"{share:g}%" for share, _ in tests))
    text = [f"With {shares} of the training rows, reuse changes the {headline.label} of {_label(grid)} by {sizes}."]
    for verb, side in (("helps", "a"), ("harms", "b")):
        found = [
            f"{report.learners[p.a].grid['reuse']} at {share:g}%" for share, p in tests if p.winner == getattr(p, side)
        ]
        text += [f"It {verb} significantly with {listing(found)}."] if found else []
    if len(text) == 1:
        text.append(f"All {len(tests)} differences could be chance.")
    verdicts = {"better": "Yes, in some cases.", "worse": "No, it can even harm.", "mixed": "It depends on the case."}
    lead = verdicts.get(_direction([pair for _, pair in tests]), "This study does not show that it does.")
    return Paragraph(sentences(*text), lead=lead)


def _scarce_table(report: ReportContext, grid: ReuseGrid, tests: list[tuple[float, Pair]]) -> Table:
    curves, headline = report.analysis.curves, report.analysis.headline
    assert curves
    scale, by_point = report.scale(headline), {(share, pair.a): pair for share, pair in tests}
    without = [table.loc[curves.datasets, grid.none.name].mean() for table in curves.scores.values()]
    columns = [
        Column("Training rows", [Cell(f"{share:g}%", share) for share in curves.scores]),
        Column("none", [scale.cell(mean) for mean in without]),
    ]
    for strategy, name in grid.strategies.items():
        pairs = [by_point.get((share, name)) for share in curves.scores]
        columns.append(
            Column(
                "Difference", [scale.cell(pair.difference, signed=True) if pair else None for pair in pairs], strategy
            )
        )
        columns.append(Column("p", [adjusted_p(report, pair) for pair in pairs], strategy))
    caption = (
        f"{scale.heading} of {_label(grid)} without reuse {report.where(curves.datasets)}, and each strategy's "
        f"difference from it, by the share of the training rows used{report.protocol(headline)}. p is from "
        f"{report.test_name(tests[0][1].test, len(tests))}, and bold if at most {report.alpha:g}."
    )
    return table_of(f"scarce-data-{grid.file_label}", caption, columns)


def independence_tests(report: ReportContext) -> list[Block]:
    """Compare each independence test with the first, in score and in effort."""
    headline, contests = report.analysis.headline, dict[tuple[str, str, str], list[Pair]]()
    for family in headline.families.values():
        for pair in family.pairs if family.axis == "test" else []:
            a, b = report.learners[pair.a], report.learners[pair.b]
            if a.kind == "multidn":
                contests.setdefault((a.entry, b.grid["test"], a.grid["test"]), []).append(pair)
    blocks: list[Block] = []
    for (entry, first, other), pairs in contests.items():
        scale, means = report.scale(headline), [headline.scores.values[[p.b, p.a]].dropna().mean() for p in pairs]
        columns = [
            Column("Learner", [report.labels[pair.a] for pair in pairs]),
            *(Column(test, [scale.cell(each.iloc[i]) for each in means]) for i, test in enumerate((first, other))),
            Column("Difference", [scale.cell(pair.difference, signed=True) for pair in pairs]),
            Column(RECORD, [*map(record_cell, pairs)]),
            Column("p", [report.p_cell(pair.p_adjusted) for pair in pairs]),
        ]
        for effort in report.analysis.efforts.values():
            changes = [change_cell(total_change(effort, pair.a, pair.b)) for pair in pairs]
            columns.append(Column(effort.label, changes, "Change in total"))
        caption = (
            f"{scale.heading} with the independence test {other} in place of {first}{report.protocol(headline)}. p is "
            f"from {report.test_name(pairs[0].test)}, with Holm's correction over the grid's comparisons of tests."
        )
        blocks.append(table_of(f"independence-tests-{entry}-{TESTS[first]}-{TESTS[other]}", caption, columns))
    return blocks
