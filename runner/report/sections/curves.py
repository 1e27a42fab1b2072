"""Learning curves: their mean over the datasets, and each dataset's own."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from runner.analysis.curves import Curves
from runner.report.charts.curves import draw_curves
from runner.report.context import ReportContext
from runner.report.document import Block, Cell, Figure, Paragraph, Table, Value
from runner.report.registry import SectionSpec
from runner.report.scale import Scale
from runner.report.sections.tables import learner_columns
from runner.words import sentences

_MOST_LINES, _PANELS, _MOST_PANELS = 8, 12, 72
_MEAN_RANK = Scale(label="mean rank", digits=2, higher_is_better=False)


def _figures(
    report: ReportContext, name: str, caption: str, panels: dict[str, pd.DataFrame], label: str
) -> Iterator[Figure]:
    """Draw tables of shares × learners, split evenly over as many figures as keep the lines apart."""
    learners = next(iter(panels.values())).columns.tolist()
    size = -(-len(learners) // -(-len(learners) // _MOST_LINES))
    for first_line in range(0, len(learners), size):
        part = learners[first_line : first_line + size]
        text = sentences(
            caption, len(part) < len(learners) and f"{len(part)} of the {len(learners)} learners are shown."
        )
        for first_panel in range(0, len(panels), _PANELS):
            titles = list(panels)[first_panel : first_panel + _PANELS]
            frames = {title: panels[title][part].rename(columns=report.labels) for title in titles}
            yield Figure(name, text, partial(draw_curves, panels=frames, score_label=label))


def _mean_curves(report: ReportContext, curves: Curves) -> list[Block]:
    if not curves.datasets:
        return [Paragraph("No learner has a score at every share of the training rows.")]
    headline, where = report.analysis.headline, report.where(curves.datasets)
    tables = {share: table.loc[curves.datasets, curves.learners] for share, table in curves.scores.items()}
    scale = report.scale(headline)
    if headline.relative:
        scale, tables = _MEAN_RANK, {share: table.rank(axis=1) for share, table in tables.items()}
    means = pd.DataFrame({share: table.mean() for share, table in tables.items()}).T
    text = []
    for share, scores in means.iloc[[0, -1]].iterrows():
        best = scale.amount(scores.max() if scale.higher_is_better else scores.min())
        who = report.names([name for name in curves.learners if scale.amount(scores[name]) == best], 2)
        text.append(
            f"With {share:g}% of the training rows, the {scale.best} {scale.label} {where} is {best}, by {who}."
        )
    if left_out := [name for name in curves.scores[means.index[0]] if name not in curves.learners]:
        text.append(f"For lack of scores, the curves leave out {report.names(left_out)}.")
    caption = f"{scale.heading} {where}, by the share of each training set that was used{report.protocol(headline)}."
    by_share = [scale.cells(row) for row in means.to_numpy()]
    rows: list[list[Value]] = [[report.labels[n], *cells] for n, *cells in zip(curves.learners, *by_share, strict=True)]
    columns = ["Learner", *(f"{share:g}%" for share in means.index)]
    return [
        Paragraph(sentences(*text)),
        *_figures(report, "learning-curves", caption, {"": means}, scale.heading),
        Table(
            "learning-curves", sentences(caption, rows[1:] and f"Bold is the {scale.best} of a column."), columns, rows
        ),
    ]


def _each_dataset(report: ReportContext, curves: Curves) -> list[Block]:
    headline, stacked = report.analysis.headline, pd.concat(curves.scores).swaplevel()
    heading, frames = report.scale(headline).heading, {name: stacked.xs(name) for name in report.datasets}
    drawn = {name: frame for name, frame in frames.items() if frame.notna().any(axis=None)}
    caption = f"{heading} on each dataset, by the share of each training set that was used{report.protocol(headline)}."
    rows: list[list[Value]] = [
        [name, Cell(f"{share:g}%", share), *report.scale(headline, name).cells(scores)]
        for name, frame in frames.items()
        for share, scores in zip(frame.index, frame.to_numpy(), strict=True)
    ]
    columns, groups = learner_columns(report, stacked.columns.tolist())
    name, few = "learning-curves per dataset", 0 < len(drawn) * -(-len(columns) // _MOST_LINES) <= _MOST_PANELS
    table = Table(
        name,
        f"{caption} Bold is the best of a row.",
        ["Dataset", "Share", *columns],
        rows,
        groups=["", "", *groups],
        key_columns=2,
    )
    return [*(_figures(report, name, caption, drawn, heading) if few else []), table]


def _blocks(report: ReportContext, *, per_dataset: bool) -> list[Block]:
    curves = report.analysis.curves
    if curves is None or (per_dataset and len(report.datasets) == 1):
        return []
    return _each_dataset(report, curves) if per_dataset else _mean_curves(report, curves)


SECTIONS = [
    SectionSpec("Learning curves", "short", partial(_blocks, per_dataset=False)),
    SectionSpec("Learning curves per dataset", "detail", partial(_blocks, per_dataset=True)),
]
