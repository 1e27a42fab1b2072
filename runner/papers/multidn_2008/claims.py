"""``claims = "multidn_2008"``: the verdict on each of the slides' claims, and each of their tables beside ours."""

import re
from dataclasses import replace
from math import isclose, log

import pandas as pd

from runner.papers.multidn_2008.reuse import ReuseGrid, mean_efforts, percent_change
from runner.papers.multidn_2008.reuse_sections import change_cell
from runner.papers.multidn_2008.slides import COLUMNS, Replication, slide_table, slides_as_study
from runner.papers.multidn_2008.verdicts import SPEED_CLAIMS, Judge, Verdict
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Paragraph, Table, Value
from runner.report.formats import number_cell
from runner.report.sections.beside import Ours, beside, gap_table
from runner.report.sections.tables import Column, table_of
from runner.settings import ReportOptions
from runner.words import capital, count, listing, sentences


def _verdict_text(verdict: Verdict) -> str:
    if verdict.holds is None:
        return "not tested"
    if verdict.holds_corrected in (None, verdict.holds):
        return "holds" if verdict.holds else "does not hold"
    return "holds, but not after correction" if verdict.holds else "holds only after correction"


def _verdicts(report: ReportContext) -> dict[str, list[Verdict]]:
    """Judge the claims with each MultiDN that can play the slides' own, and on the published numbers; by heading."""
    run, slides = Replication(report), replace(slides_as_study(), options=ReportOptions(alpha=report.alpha))
    first, *others = [each.name for each in run.answering("MultiDN")] or [""]
    judges = {"In this run": Judge(run, first)} | {f"With {report.labels[name]}": Judge(run, name) for name in others}
    judges["On the slides' own numbers"] = Judge(Replication(ReportContext(slides)), "MultiDN")
    return {heading: judge.verdicts() for heading, judge in judges.items()}


def answer(report: ReportContext) -> list[Block]:
    verdicts = _verdicts(report)
    ours = verdicts["In this run"]
    held, failed = ([each for each in ours if each.holds is wanted] for wanted in (True, False))
    lead = f"Of the {len(held) + len(failed)} claims that this run can test, {len(held) or 'none'} hold."
    text = (
        "The slides, by Gámez, Mateo, Nielsen and Puerta (PGM 2008), present MultiDN, a classifier that learns one "
        "network per class and can reuse one class's network as the start for the next. Call complexity is the "
        "work of learning the networks. Their claims about speed concern their Java programs, and cannot be checked "
        "on ours."
    )
    rows: list[list[Value]] = [[row[0].claim, *map(_verdict_text, row)] for row in zip(*verdicts.values(), strict=True)]
    rows += [[claim, *["cannot be checked"] * (len(verdicts) - 1), None] for claim in SPEED_CLAIMS]
    caption = (
        "The slides' claims. They name no test; the one that fits their numbers is Wilcoxon's without correction "
        f"(α = {report.alpha:g}), one-sided for the gain from reuse. The table says where Holm's correction would "
        "change a verdict. “Comparable” is read as no significant difference."
    )
    opening = [Paragraph(text, lead=lead if held or failed else "This run can test none of the claims.")]
    for start, found in (("This run confirms", held), ("It does not confirm", failed)):
        clauses = [re.sub("^[A-Z](?=[a-z])", lambda letter: letter[0].lower(), each.claim[:-1]) for each in found]
        opening += [Paragraph(f"that {'; that '.join(clauses)}.", lead=start)] if found else []
    return [*opening, Table("claims", caption, ["Claim", *verdicts], rows)]


def evidence(report: ReportContext) -> list[Block]:
    blocks: list[Block] = [Paragraph(_protocol(Replication(report)))]
    for heading, column in _verdicts(report).items():
        found = [Paragraph(each.evidence, lead=f"{capital(_verdict_text(each))}: {each.claim}") for each in column]
        blocks += found if len(blocks) == 1 else [Details(heading, found)]
    return blocks


def main_tables(report: ReportContext) -> list[Block]:
    run = Replication(report)
    if not len(run.published("datasets")):
        return []
    return [_accuracy(run)[0], *([_savings(run, grids)] if (grids := _grids(run)) else [])]


def other_tables(report: ReportContext) -> list[Block]:
    run = Replication(report)
    if not len(run.published("datasets")):
        return []
    return [
        _accuracy(run)[1],
        _time(run),
        *_robustness(run, _grids(run)),
        *_hepatitis(run, _grids(run)),
        _datasets(run),
    ]


def _grids(run: Replication) -> dict[str, ReuseGrid]:
    """The reuse grids with BIC, by their entry's name if that tells them apart."""
    grids = [grid for learner in run.answering("MultiDN") if (grid := run.grid(learner.name))]
    distinct = len({grid.none.entry for grid in grids}) == len(grids)
    return {grid.none.entry if distinct else run.report.file_labels[grid.none.name]: grid for grid in grids}


def _protocol(run: Replication) -> str:
    splits = {(fit.repeat, fit.fold or 0) for fit in run.study.fits}
    fitted = [
        each.entry
        for each in run.answering("MultiDN")
        if isclose(each.settings.get("penalty", 1), 1 / log(2), rel_tol=0.01)
    ]
    return sentences(
        "The slides do not state their protocol. The one inferred from their tables is five repeats of 2-fold "
        "cross-validation, with missing values filled in and numbers binned on the whole dataset.",
        (run.study.fit_on != "dataset" or max(splits, default=None) != (5, 2))
        and "This run does not follow the inferred protocol, so expect wider gaps.",
        f"The run has {len(run.published('datasets'))} of the slides' {len(slide_table('datasets'))} datasets.",
        fitted
        and f"The BIC penalty of 1 / ln 2 in {listing(dict.fromkeys(fitted))} was picked because it fits the slides "
        "best, after seeing them, so its agreement confirms nothing. The standard penalty is 1.",
    )


def _datasets(run: Replication) -> Table:
    infos = run.study.datasets
    sizes = {
        "rows": {each.name: each.n_rows for each in infos},
        "variables": {each.name: len(each.attributes) + 1 for each in infos if each.attributes},
        "classes": {each.name: len(each.classes) for each in infos if each.classes},
    }
    ours = {column: {column: pd.Series(values, dtype=float)} for column, values in sizes.items()}
    caption = (
        "The slides' datasets beside ours: rows, variables that the learners saw (the class included), and classes."
    )
    return beside("slides-datasets", caption, run.published("datasets"), ours, 0, mean=False)


def _ours(run: Replication, scores: pd.DataFrame) -> Ours:
    found = {
        column: {run.report.labels[each.name]: scores[each.name] for each in run.answering(column)}
        for column in COLUMNS
    }
    return {column: learners for column, learners in found.items() if learners}


def _accuracy(run: Replication) -> list[Block]:
    theirs, ours = run.published("accuracy"), _ours(run, run.scores("accuracy"))
    caption = "The slides' accuracy (%) beside ours. They do not say which search their MultiBN used."
    return [
        gap_table("slides-gaps", "accuracy (%) of the slides", theirs, ours, 2),
        beside("slides-accuracy", caption, theirs, ours, 2),
    ]


def _time(run: Replication) -> Table:
    theirs, seconds = run.published("time"), run.scores("learning_seconds")
    unit = run.first("MultiDN")
    if unit is None:
        caption = "The slides' learning time, which has no unit, beside ours in CPU milliseconds."
        return beside("slides-time", caption, theirs, _ours(run, 1000 * seconds), 1, mean=False)
    caption = (
        "The slides' learning time beside ours. Theirs has no unit, so both are in percent of MultiDN's on the same "
        f"dataset (ours: {run.report.labels[unit]}); the last column is the slides' own time for MultiDN."
    )
    return beside(
        "slides-time",
        caption,
        100 * theirs.div(theirs["MultiDN"], axis=0),
        _ours(run, 100 * seconds.div(seconds[unit].where(seconds[unit] > 0), axis=0))
        | {"MultiDN's time": {"published": theirs["MultiDN"]}},
        0,
        mean=False,
    )


def _savings(run: Replication, grids: dict[str, ReuseGrid]) -> Table:
    theirs = slide_table("savings").rename(columns={"complexity": "per_network", "time": "milliseconds"})
    sources = {"slides": theirs} | {
        label: mean_efforts(run.report.analysis, grid)[0].reindex(theirs.index) for label, grid in grids.items()
    }
    columns = [Column("Reuse", theirs.index.tolist())]
    groups = {"per_network": "Complexity per network", "complexity": "Complexity per fit"}
    for name, group in groups.items():
        columns += [Column(k, [number_cell(x, 0) for x in v[name]], group) for k, v in sources.items() if name in v]
    for label, means in sources.items():
        columns.append(Column(label, [*map(change_cell, percent_change(means)["milliseconds"])], "Change in time"))
    caption = (
        "The slides' computational savings beside ours, as means over the datasets. The slides do not give the unit of "
        "their call complexity. It is inferred to be one class's network, as that alone matched among the ways of "
        "averaging that were tried; equality to the last digit would be luck. Their times are those of other programs."
    )
    return table_of("slides-savings", caption, columns)


def _robustness(run: Replication, grids: dict[str, ReuseGrid]) -> list[Block]:
    theirs, scores = run.published("robustness"), run.scores("accuracy")
    tables: list[Block] = []
    for label, grid in grids.items() if len(theirs) else []:
        ours = {key: {"ours": column} for key, column in grid.differences(scores).items()}
        caption = (
            f"The slides' robustness table beside that of {label}: accuracy with each strategy less accuracy without "
            f"reuse, in points, on {count(len(theirs), 'dataset')} that the slides list."
        )
        tables.append(beside(f"slides-robustness-{label}", caption, theirs, ours, 2, signed=True))
    return tables


def _hepatitis(run: Replication, grids: dict[str, ReuseGrid]) -> list[Block]:
    theirs = slide_table("hepatitis")
    matrices = {"published": theirs[["DIE", "LIVE"]].to_numpy().tolist()}
    for label, grid in grids.items():
        found = [
            run.hepatitis(grid.learners[each]) if each in grid.learners else None for each in theirs.index.unique()
        ]
        if all(matrix is not None for matrix in found):
            matrices[label] = pd.concat(found).to_numpy().tolist()
    if len(matrices) == 1:
        return []
    table = Table(
        "slides-hepatitis",
        "Confusion matrices on hepatitis without reuse and with first, in rows per repeat, the slides' beside ours. "
        "The actual class is in rows here, and the predicted one in columns; the slides have it the other way round.",
        ["Strategy", "Actual", *["DIE", "LIVE"] * len(matrices)],
        [
            [strategy, actual, *(number_cell(n, 1) for matrix in matrices.values() for n in matrix[row])]
            for row, (strategy, actual) in enumerate(theirs["actual"].items())
        ],
        groups=["", "", *(label for label in matrices for _ in range(2))],
        key_columns=2,
    )
    return [table]
