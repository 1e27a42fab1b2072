"""``claims = "multidn_2008"``: the verdict on each of the slides' claims, and each of their tables beside ours."""

from dataclasses import replace
from math import isclose, log

import pandas as pd

from runner.analysis.comparison import Analysis, analyse
from runner.papers.multidn_2008.reuse import STRATEGIES, ReuseGrid, efforts, percent_change
from runner.papers.multidn_2008.reuse_tables import change_cell
from runner.papers.multidn_2008.slides import COLUMNS, Replication, slide_table, slides_as_study
from runner.papers.multidn_2008.verdicts import Judge
from runner.report.document import Block, Details, Paragraph, Section, Table, Value
from runner.report.formats import number_cell
from runner.report.names import short_labels
from runner.report.sections.beside import Ours, beside, gap_table
from runner.settings import ReportOptions
from runner.study import Study
from runner.words import count, listing

_WORDS = {True: "holds", False: "does not hold", None: "not tested"}


def claims_section(study: Study, analysis: Analysis) -> Section:
    run = Replication(study, analysis)
    labels = short_labels(study.learners)
    blocks: list[Block] = [Paragraph(_protocol(run)), Section("Claims", _claims(run, labels))]
    if len(run.published("datasets")):
        grids = _grids(run, labels)
        blocks.append(Section("Datasets", [_datasets(run)]))
        blocks.append(Section("Accuracy and learning time", [*_accuracy(run, labels), _time(run, labels)]))
        if grids:
            blocks.append(Section("Reuse", [_savings(run, grids), *_robustness(run, grids), *_hepatitis(run, grids)]))
    return Section("The slides of 2008 beside this run", blocks)


def _grids(run: Replication, labels: dict[str, str]) -> dict[str, ReuseGrid]:
    """The reuse grids with BIC, by their entry's name if that tells them apart."""
    grids = [grid for learner in run.answering("MultiDN") if (grid := run.grid(learner.name))]
    distinct = len({grid.none.entry for grid in grids}) == len(grids)
    return {grid.none.entry if distinct else labels[grid.none.name]: grid for grid in grids}


def _protocol(run: Replication) -> str:
    sentences = [
        "The slides are Gámez, Mateo, Nielsen and Puerta's “Robust Classification using Mixtures of Dependency "
        "Networks” (PGM 2008). They do not state their protocol. The one inferred from their tables is five repeats of "
        "2-fold cross-validation, with missing values imputed and numbers binned on the whole dataset."
    ]
    splits = {(fit.repeat, fit.fold) for fit in run.study.fits}
    if run.study.fit_on != "dataset" or max(splits, default=None) != (5, 2):
        sentences.append("This run does not follow the inferred protocol, so expect wider gaps.")
    sentences.append(
        f"The run has {len(run.published('datasets'))} of the slides' {len(slide_table('datasets'))} datasets."
    )
    if fitted := [
        each.entry
        for each in run.answering("MultiDN")
        if isclose(each.settings.get("penalty", 1), 1 / log(2), rel_tol=0.01)
    ]:
        sentences.append(
            f"The BIC penalty of 1 / ln 2 in {listing(dict.fromkeys(fitted))} was picked because it fits the slides "
            "best, after seeing them, so its agreement with them is no independent confirmation. The standard "
            "penalty is 1."
        )
    return " ".join(sentences)


def _claims(run: Replication, labels: dict[str, str]) -> list[Block]:
    judges = {f"With {labels[each.name]}": Judge(run, each.name) for each in run.answering("MultiDN")}
    slides = replace(slides_as_study(), options=ReportOptions(alpha=run.analysis.alpha))
    theirs = {"On the slides' own figures": Judge(Replication(slides, analyse(slides)), "MultiDN")}
    verdicts = {
        heading: judge.verdicts() for heading, judge in ((judges or {"In this run": Judge(run, None)}) | theirs).items()
    }
    table = Table(
        "claims",
        "The slides' claims, checked against this run. The slides do not name their tests, so the last column shows "
        "what ours make of their published figures.",
        ["Claim", *verdicts],
        [[row[0].claim, *(_WORDS[each.holds] for each in row)] for row in zip(*verdicts.values(), strict=True)],
        note=f"Tests are Wilcoxon's at α = {run.analysis.alpha:g}, with Holm's correction within three families: "
        "accuracy against SVM, learning time, and reuse. “Comparable” is read as no significant difference, which does "
        "not show equivalence. Claims on time are about the authors' programs, and are checked on ours. Complexity "
        "is judged by its totals. A strategy saves or costs time only if its total and its test in the table of "
        "savings agree, as a few percent can be noise.",
    )
    evidence = [
        Details(
            f"{heading}: the evidence",
            [Paragraph(each.evidence, lead=f"{each.claim[:-1]}: {_WORDS[each.holds]}.") for each in column],
        )
        for heading, column in verdicts.items()
    ]
    return [table, *evidence]


def _datasets(run: Replication) -> Table:
    infos = run.study.datasets
    sizes = {
        "rows": {each.name: each.n_rows for each in infos},
        "variables": {each.name: len(each.attributes) + 1 for each in infos if each.attributes},
        "classes": {each.name: len(each.classes) for each in infos if each.classes},
    }
    ours = {column: {column: pd.Series(figures, dtype=float)} for column, figures in sizes.items()}
    caption = (
        "The slides' datasets beside ours: rows, variables that the learners saw (the class included), and classes."
    )
    return beside("slides-datasets", caption, run.published("datasets"), ours, 0, mean=False)


def _ours(run: Replication, labels: dict[str, str], scores: pd.DataFrame) -> Ours:
    found = {column: {labels[each.name]: scores[each.name] for each in run.answering(column)} for column in COLUMNS}
    return {column: learners for column, learners in found.items() if learners}


def _accuracy(run: Replication, labels: dict[str, str]) -> list[Block]:
    theirs, ours = run.published("accuracy"), _ours(run, labels, run.scores("accuracy"))
    caption = "The slides' accuracy (%) beside ours. They do not say which search their MultiBN used."
    return [
        gap_table("slides-gaps", "accuracy (%) of the slides", theirs, ours, 2),
        beside("slides-accuracy", caption, theirs, ours, 2),
    ]


def _time(run: Replication, labels: dict[str, str]) -> Table:
    theirs, seconds = run.published("time"), run.scores("learning_seconds")
    unit = run.first("MultiDN")
    if unit is None:
        caption = "The slides' learning time, which has no unit, beside ours in CPU milliseconds."
        return beside("slides-time", caption, theirs, _ours(run, labels, 1000 * seconds), 1, mean=False)
    caption = (
        "The slides' learning time beside ours. Theirs has no unit, so both are in percent of MultiDN's on the same "
        f"dataset (ours: {labels[unit]}); the last column is the slides' own figure for MultiDN."
    )
    return beside(
        "slides-time",
        caption,
        100 * theirs.div(theirs["MultiDN"], axis=0),
        _ours(run, labels, 100 * seconds.div(seconds[unit].where(seconds[unit] > 0), axis=0))
        | {"MultiDN's time": {"published": theirs["MultiDN"]}},
        0,
        mean=False,
    )


def _savings(run: Replication, grids: dict[str, ReuseGrid]) -> Table:
    theirs = slide_table("savings").rename(columns={"time": "learning_seconds"})
    sources = {"published": theirs}
    for label, grid in grids.items():
        means = efforts(run.analysis, grid.learners)[0].reindex(theirs.index)
        sources[label] = means.assign(learning_seconds=1000 * means["learning_seconds"])
    rows: list[list[Value]] = []
    for strategy in theirs.index:
        rows.append([STRATEGIES[strategy]])
        for column in theirs.columns:
            for means in sources.values():
                change = percent_change(means).at[strategy, column]
                absolute = number_cell(means.at[strategy, column], 0 if means.at["none", column] >= 100 else 2)
                rows[-1].append(absolute if strategy == "none" else change_cell(change))
    return Table(
        "slides-savings",
        "The slides' computational savings beside ours: the mean per fit without reuse, and each strategy's change in "
        "the total. Compare the percentages only: the slides' times have no unit (ours are CPU milliseconds), and "
        "they do not say enough about their count of complexity to reproduce it.",
        ["Strategy", *sources, *sources],
        rows,
        groups=["", *["Complexity"] * len(sources), *["Time"] * len(sources)],
    )


def _robustness(run: Replication, grids: dict[str, ReuseGrid]) -> list[Block]:
    theirs, scores = run.published("robustness").rename(columns=STRATEGIES), run.scores("accuracy")
    tables: list[Block] = []
    for label, grid in grids.items() if len(theirs) else []:
        ours = {STRATEGIES[key]: {"ours": column} for key, column in grid.differences(scores).items()}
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
        "Confusion matrices on hepatitis without reuse and with First, in rows per repeat, the slides' beside ours. "
        "The actual class is in rows here, and the predicted one in columns; the slides have it the other way round.",
        ["Strategy", "Actual", *["DIE", "LIVE"] * len(matrices)],
        [
            [STRATEGIES[strategy], actual, *(number_cell(n, 1) for matrix in matrices.values() for n in matrix[row])]
            for row, (strategy, actual) in enumerate(theirs["actual"].items())
        ],
        groups=["", "", *(label for label in matrices for _ in range(2))],
        key_columns=2,
    )
    return [table]
