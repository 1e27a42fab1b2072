"""Each dataset in detail, folded away: the spread over folds, confusion matrices and per-class figures."""

import numpy as np

from runner.analysis.classes import ClassDetail
from runner.report.context import ReportContext, best_first
from runner.report.document import Block, Details, Paragraph, Section, Table, Value
from runner.report.formats import number_cell
from runner.report.names import shorten
from runner.report.sections.scores import baseline_tests, dataset_table

MOST_MATRICES, MOST_CELLS = 150, 20_000
"""Up to these numbers in the whole report, every learner's confusion matrix is shown."""
MOST_CLASSES = 30
"""With more, there are per-class figures only."""
PER_CLASS = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "ROC area"}


def detail_sections(words: ReportContext) -> list[Section]:
    analysis, headline, study = words.analysis, words.analysis.headline, words.study
    cells = sum(len(each.classes) * (min(len(each.classes), MOST_CLASSES) + 5) for each in study.datasets)
    everyone = len(study.learners) * len(study.datasets) <= MOST_MATRICES and len(study.learners) * cells <= MOST_CELLS
    tests, blocks, any_matrix = baseline_tests(words, headline), list[Block](), False
    for dataset in study.datasets:
        order = best_first(headline.scores.values.loc[dataset.name], headline)
        inner: list[Block] = []
        if order and len(study.datasets) > 1 and headline.scores.deviations.loc[dataset.name].notna().any():
            inner.append(dataset_table(words, headline, dataset.name, tests[dataset.name]))
        for learner in words.learners if everyone else dict.fromkeys([*order[:1], analysis.baseline]):
            if found := analysis.class_detail(dataset.name, learner):
                table, any_matrix = _class_table(words, dataset.name, learner, found, dataset.weighted), True
                inner.append(Details(words.labels[learner], [table]) if len(study.datasets) == 1 else table)
        if inner:
            blocks += inner if len(study.datasets) == 1 else [Details(shorten(dataset.name, 80), inner)]
    if any_matrix and not everyone and len(study.learners) > 2:
        text = (
            "Confusion matrices are shown for the baseline and for each dataset's best learner. With "
            "predictions = true under [report], predictions.csv has every learner's rows."
        )
        blocks.insert(0, Paragraph(text, "note"))
    return [Section("Confusion matrices" if len(study.datasets) == 1 else "Each dataset", blocks)] if blocks else []


def _class_table(words: ReportContext, dataset: str, learner: str, detail: ClassDetail, weighted: bool) -> Table:
    classes, counts = detail.confusion.index.tolist(), detail.confusion.to_numpy()
    digits = 0 if np.allclose(counts, counts.round()) else 1
    with_matrix = len(classes) <= MOST_CLASSES
    numbered = with_matrix and sum(map(len, classes)) > 60 and max(map(len, classes)) > 3
    figures = detail.per_class[list(PER_CLASS)].dropna(axis=1, how="all")
    rows: list[list[Value]] = []
    for index, (name, values) in enumerate(zip(classes, figures.to_numpy().tolist(), strict=True)):
        shown = counts[index].tolist() if with_matrix else [detail.per_class["support"].iloc[index]]
        rows.append([
            f"{index + 1}. {name}" if numbered else name,
            *(number_cell(n, digits, bold=with_matrix and column == index) for column, n in enumerate(shown)),
            *(number_cell(value, 3) for value in values),
        ])  # fmt: skip
    predicted = [str(n + 1) for n in range(len(classes))] if numbered else classes if with_matrix else ["Rows"]
    caption = (
        f"{'Confusion matrix and per-class' if with_matrix else 'Per-class'} figures of {words.labels[learner]} on "
        f"{shorten(dataset, 80)}, from all test rows together{', counted by their weights' * weighted}"
        f"{f', averaged over {detail.repeats} repeats' * (detail.repeats > 1)}."
        f"{' Right predictions are in bold.' * with_matrix}"
        f"{' A dash is undefined.' * bool(figures.isna().any(axis=None))}"
    )
    return Table(
        f"classes {shorten(dataset, 30)} {words.labels[learner]}",
        caption,
        ["Actual class", *predicted, *(PER_CLASS[name] for name in figures)],
        rows,
        groups=["", *["Predicted" * with_matrix] * len(predicted), *[""] * figures.shape[1]],
    )
