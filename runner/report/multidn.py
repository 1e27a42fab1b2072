"""MultiDN's own tables: what each reuse strategy saves and gains, and one independence test against another."""

import pandas as pd

from runner.analysis.comparison import Analysis
from runner.analysis.families import Pair
from runner.analysis.reuse import (
    EFFORTS,
    STRATEGIES,
    TESTS,
    ReuseGrid,
    efforts,
    percent_change,
    reuse_by_share,
    reuse_grids,
)
from runner.report.document import Block, Paragraph, Section, Table, Value
from runner.report.formats import count, listing, number, number_cell, p_cell, p_phrase
from runner.report.names import short_labels
from runner.study import Study


def multidn_sections(study: Study, analysis: Analysis) -> list[Section]:
    """Nothing, unless MultiDN varies in ``reuse`` (with "none" among the values) or in ``test``."""
    blocks: list[Block] = []
    for grid in reuse_grids(study.learners):
        tables = [*_savings(analysis, grid), _robustness(study, analysis, grid), *_scarce_data(analysis, grid)]
        blocks.append(Section(f"Reuse in {grid.label}", tables))
    blocks += _independence_tests(study, analysis)
    return [Section("MultiDN", blocks)] if blocks else []


def digits_of(metric: str) -> int:
    """Decimals for a metric in a table."""
    return 2 if metric == "accuracy" else 4


def _heading(analysis: Analysis) -> str:
    return analysis.headline.label + (" (%)" if analysis.headline.name == "accuracy" else "")


def _record(pair: Pair | None) -> str | None:
    return f"{pair.wins} / {pair.ties} / {pair.losses}" if pair else None


def _holm_cell(pair: Pair | None, analysis: Analysis) -> Value:
    return p_cell(pair.p_adjusted, analysis.alpha) if pair else None


def _left_out(analysis: Analysis, used: list[str]) -> str:
    missing = [name for name in analysis.cells.datasets if name not in used]
    return f" Left out for lack of results: {listing(missing)}." if missing else ""


def _savings(analysis: Analysis, grid: ReuseGrid) -> list[Block]:
    means, datasets = efforts(analysis, grid.learners)
    if means.isna().all(axis=None):
        return []
    means["learning_seconds"] *= 1000
    change = percent_change(means).drop("none").reindex(means.index)
    tests = {name: grid.pairs(analysis.costs.get(name)) for name in EFFORTS[1:]}
    rows = []
    for strategy in means.index:
        row: list[Value] = [STRATEGIES[strategy]]
        for name in EFFORTS:
            row.append(number_cell(means.at[strategy, name], 2 if name == "learning_seconds" else 0))
            row.append(number_cell(change.at[strategy, name], 1, signed=True, unit="%"))
            row += [_holm_cell(tests[name].get(strategy), analysis)] if name in tests else []
        rows.append(row)
    table = Table(
        f"savings-{grid.label}",
        f"Computational savings of reuse in {grid.label}: mean per fit over {count(len(datasets), 'dataset')}, and "
        "the change in the total against no reuse. A call is one independence test; complexity adds up the variables "
        "in those calls; time is CPU time for preparing and fitting.",
        ["Strategy", "mean", "change", "mean", "change", "p", "mean", "change", "p"],
        rows,
        groups=["", *["Calls"] * 2, *["Complexity"] * 3, *["Time (ms)"] * 3],
        note="p: Wilcoxon's test over the datasets, with Holm's correction over the entry's reuse tests; bold is "
        "significant. Large datasets dominate a total, while the test counts each dataset by its rank."
        + _left_out(analysis, datasets),
    )
    return [table]


def _robustness(study: Study, analysis: Analysis, grid: ReuseGrid) -> Table:
    values, digits = analysis.headline.scores.values, digits_of(analysis.headline.name)
    table = pd.concat([values[grid.none.name].rename("none"), grid.differences(values)], axis=1)
    complete, pairs = table.dropna(), grid.pairs(analysis.headline)

    def row(label: str, figures: pd.Series) -> list[Value]:
        return [label, *(number_cell(value, digits, signed=key != "none") for key, value in figures.items())]

    footer = [row("Mean", complete.mean())]
    if pairs:
        footer.append(["Wins / ties / losses", None, *(_record(pairs.get(each)) for each in grid.strategies)])
        footer.append(["p (Holm)", None, *(_holm_cell(pairs.get(each), analysis) for each in grid.strategies)])
    validations = {dataset.validation for dataset in study.datasets}
    validation = f", {min(validations)}" if len(validations) == 1 and min(validations) else ""
    return Table(
        f"robustness-{grid.label}",
        f"Robustness of {grid.label}: {_heading(analysis)} without reuse, and each strategy's difference from "
        f"it{validation}. {'Higher' if analysis.headline.higher_is_better else 'Lower'} is better.",
        ["Dataset", *(STRATEGIES[strategy] for strategy in table.columns)],
        [row(dataset, figures) for dataset, figures in table.iterrows()],
        footer,
        note=(
            (
                "p: Wilcoxon's test, with Holm's correction over the entry's reuse tests; bold is significant."
                if pairs
                else ""
            )
            + _left_out(analysis, complete.index.tolist())
        ).strip(),
    )


def _scarce_data(analysis: Analysis, grid: ReuseGrid) -> list[Block]:
    pairs, curves = reuse_by_share(analysis, grid), analysis.curves
    if not pairs or curves is None:
        return []
    digits = digits_of(analysis.headline.name)
    rows = []
    for share, without in curves.means[grid.none.name].items():
        tests = [pairs[share, strategy] for strategy in grid.strategies]
        cells = [
            number_cell(p.mean.value, digits, signed=True, mark="" if not p.winner else "†" if p.winner == p.a else "‡")
            for p in tests
        ]
        smallest = p_cell(min(pair.p_adjusted for pair in tests), analysis.alpha)
        rows.append(
            [number_cell(share, 0 if share % 1 == 0 else 1, unit="%"), number_cell(without, digits), *cells, smallest]
        )
    table = Table(
        f"scarce-data-{grid.label}",
        f"Reuse on scarce data in {grid.label}: mean {_heading(analysis)} over "
        f"{count(len(curves.datasets), 'dataset')} without reuse, and each strategy's difference from it, by the "
        "share of the training rows used. † is significantly better than no reuse, ‡ significantly worse.",
        ["Training rows", *(STRATEGIES[strategy] for strategy in grid.learners), "Smallest p"],
        rows,
        note=f"Wilcoxon's test, with Holm's correction over this table's {count(len(pairs), 'test')}."
        + _left_out(analysis, curves.datasets),
    )
    return [Paragraph(_scarce_answer(analysis, pairs, digits), lead="Does reuse help when data is scarce?"), table]


def _scarce_answer(analysis: Analysis, pairs: dict[tuple[float, str], Pair], digits: int) -> str:
    scarce = {key: pair for key, pair in pairs.items() if key[0] < 100}
    by_share = pd.Series({key: pair.mean.value for key, pair in pairs.items()}).groupby(level=0).mean()
    sizes = listing(
        [f"{number(by_share[share], digits, signed=True)} with {share:g}%" for share in by_share.index[[0, -1]]]
    )
    sentences = []
    for verb, side in (("helps", "a"), ("harms", "b")):
        found = [f"{STRATEGIES[s]} at {share:g}%" for (share, s), p in scarce.items() if p.winner == getattr(p, side)]
        if found:
            sentences.append(f"It {verb} significantly with {listing(found)}.")
    if not sentences:
        smallest = min(pair.p_adjusted for pair in scarce.values())
        sentences.append(
            "This run does not show that it does: no strategy differs significantly from no reuse on part of the "
            f"training rows (smallest adjusted {p_phrase(smallest, analysis.alpha)})."
        )
    return " ".join(
        [*sentences, f"Averaged over the strategies, reuse changes {_heading(analysis)} by {sizes} of the rows."]
    )


def _independence_tests(study: Study, analysis: Analysis) -> list[Section]:
    """One table per entry and pair of tests, with a row for each combination of the entry's other axes."""
    learners, labels = {learner.name: learner for learner in study.learners}, short_labels(study.learners)
    contests: dict[tuple[str, str, str], list[Pair]] = {}
    for family in analysis.headline.families if analysis.metrics else []:
        for pair in family.pairs:
            a, b = learners[pair.a], learners[pair.b]
            if family.axis == "test" and a.kind == "multidn":
                contests.setdefault((a.entry, TESTS[b.grid["test"]], TESTS[a.grid["test"]]), []).append(pair)
    sections, digits = [], digits_of(study.options.metrics[0])
    for (entry, first, other), pairs in contests.items():
        rows = []
        for pair in pairs:
            axes = {key: value for key, value in learners[pair.b].grid.items() if key != "test"}
            variant = ", ".join(
                STRATEGIES[value] if key == "reuse" else f"{key}={value}" for key, value in axes.items()
            )
            means = analysis.headline.scores.values[[pair.b, pair.a]].dropna().mean()
            change = percent_change(efforts(analysis, {"a": pair.a, "b": pair.b})[0], "b").loc["a"]
            rows.append(
                [
                    variant or labels[pair.b],
                    *(number_cell(mean, digits) for mean in means),
                    number_cell(pair.mean.value, digits, signed=True),
                    _record(pair),
                    _holm_cell(pair, analysis),
                    *(number_cell(change[name], 1, signed=True, unit="%") for name in EFFORTS[1:]),
                ]
            )
        left_out = list(dict.fromkeys(name for pair in pairs for name in pair.left_out))
        table = Table(
            f"independence-tests-{entry}-{first}-{other}",
            f"{first} against {other} as the independence test of {entry}: mean {_heading(analysis)} over the "
            f"datasets, then {other}'s difference from {first}, its wins, ties and losses, and the change in total "
            "complexity and learning time.",
            ["Variant", first, other, "Difference", "W / T / L", "p (Holm)", "Complexity", "Time"],
            rows,
            note="p: Wilcoxon's test of the difference, with Holm's correction over the entry's tests along this "
            "axis; bold is significant." + (f" Some rows lack results on {listing(left_out)}." if left_out else ""),
        )
        sections.append(Section(f"{first} against {other} in {entry}", [table]))
    return sections
