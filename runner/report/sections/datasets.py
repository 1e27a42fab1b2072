"""Each dataset on its own: the spread over the folds, and what the learners predicted."""

from functools import partial

import numpy as np
import pandas as pd

from runner.analysis.classes import confusion_matrix, per_class
from runner.metrics import pool
from runner.report.charts.predicted import draw_predicted
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph, Table
from runner.report.formats import number_cell
from runner.report.names import shorten
from runner.report.registry import SectionSpec
from runner.report.sections.scores import dataset_table
from runner.report.sections.tables import Column, table_of
from runner.words import sentences

_MOST_MATRICES, _MOST_CELLS = 150, 20_000
"""Up to these numbers in the whole report, every learner's confusion matrix is given."""
_MOST_CLASSES = 30
"""With more, there are per-class scores only."""
_MOST_PANELS = 6
_PER_CLASS = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "ROC area"}


def _best_first(report: ReportContext, dataset: str) -> list[str]:
    headline = report.analysis.headline
    scores = headline.scores.values.loc[dataset].dropna().round(10)
    return (-scores if headline.higher_is_better else scores).sort_values(kind="stable").index.tolist()


def _dataset_blocks(report: ReportContext) -> list[Block]:
    analysis, headline, study = report.analysis, report.analysis.headline, report.study
    size = sum(len(each.classes) * (min(len(each.classes), _MOST_CLASSES) + 5) for each in study.datasets)
    everyone = len(study.learners) * len(study.datasets) <= _MOST_MATRICES and len(study.learners) * size <= _MOST_CELLS
    blocks: list[Block] = []
    for name, dataset in report.datasets.items():
        order, inner = _best_first(report, name), list[Block]()
        if order and len(study.datasets) > 1 and headline.scores.deviations.loc[name].notna().any():
            inner.append(dataset_table(report, headline, name, f"{headline.name} on {name}"))
        for learner in report.learners if everyone else dict.fromkeys([*order[:1], analysis.baseline]):
            if (matrix := confusion_matrix(analysis.cells.fits(name, learner), dataset)) is not None:
                inner.append(_class_table(report, name, learner, matrix))
        if len(study.datasets) == 1:
            return inner
        inner += _predicted(report, f"on {name}", {report.labels[each]: (name, each) for each in order})
        blocks += [Details(name, inner)] if inner else []
    if blocks and not everyone and study.task == "classification":
        blocks.insert(
            0, Paragraph("Confusion matrices are given for the baseline and each dataset's best learner.", "note")
        )
    return blocks


def _class_table(report: ReportContext, dataset: str, learner: str, matrix: pd.DataFrame) -> Table:
    fits, classes, counts = report.analysis.cells.fits(dataset, learner), matrix.index.tolist(), matrix.to_numpy()
    digits, repeats = 0 if np.allclose(counts, counts.round()) else 1, len({fit.repeat for fit in fits})
    with_matrix = len(classes) <= _MOST_CLASSES
    numbered = with_matrix and sum(map(len, classes)) > 60 and max(map(len, classes)) > 3
    columns = [Column("Actual class", [f"{i}. {name}" for i, name in enumerate(classes, 1)] if numbered else classes)]
    for j, name in enumerate(classes if with_matrix else []):
        cells = [number_cell(n, digits, bold=i == j) for i, n in enumerate(counts[:, j].tolist())]
        columns.append(Column(str(j + 1) if numbered else name, cells, "Predicted"))
    if not with_matrix:
        columns.append(Column("Rows", [number_cell(n, digits) for n in counts.sum(axis=1).tolist()]))
    scores = per_class(fits, classes)
    columns += [
        Column(heading, [number_cell(x, 3) for x in scores[name].tolist()]) for name, heading in _PER_CLASS.items()
    ]
    caption = sentences(
        f"{report.labels[learner]} on {dataset}, class by class, from all test rows together.",
        repeats > 1 and f"The numbers are means over {repeats} repeats.",
        report.datasets[dataset].weighted and "Rows count by their weights.",
        with_matrix and "Right predictions are in bold.",
    )
    return table_of(f"classes {shorten(dataset, 30)} {report.file_labels[learner]}", caption, columns)


def _predicted(report: ReportContext, subject: str, cells: dict[str, tuple[str, str]]) -> list[Block]:
    """Draw predicted against actual values, with a panel for each of the first few datasets and learners, by title."""
    panels = {}
    for title, cell in list(cells.items())[:_MOST_PANELS] if report.study.task == "regression" else []:
        fits = report.analysis.cells.fits(*cell)
        if parts := [fit.predictions for fit in fits if fit.predictions and fit.repeat == fits[0].repeat]:
            rows = pool(parts)
            panels[title] = rows.actual, rows.predicted
    if not panels:
        return []
    class_names = {report.datasets[dataset].class_name for dataset, _ in cells.values()}
    caption = sentences(
        f"Predicted against actual values {subject}. A dot is a test row of the first repeat; a perfect prediction "
        "lies on the diagonal.",
        len(panels) < len(cells) and f"The first {len(panels)} of {len(cells)} panels are shown.",
    )
    draw = partial(draw_predicted, panels=panels, class_name=class_names.pop() if len(class_names) == 1 else "value")
    return [Figure(f"predicted {subject}", caption, draw)]


def _main_predictions(report: ReportContext) -> list[Block]:
    main = report.analysis.standings
    if main is None:
        return []
    if len(report.datasets) == 1:
        (name,) = report.datasets
        return _predicted(report, f"on {name}", {report.labels[each]: (name, each) for each in main.order})
    return _predicted(
        report, f"of {report.labels[main.subject]}", {name: (name, main.subject) for name in report.datasets}
    )


SECTIONS = [
    SectionSpec("Predicted against actual values", "short", _main_predictions),
    SectionSpec(
        lambda report: "Each dataset" if len(report.datasets) > 1 else "Confusion matrices",
        "detail",
        _dataset_blocks,
        applies=lambda report: report.compares,
    ),
]
