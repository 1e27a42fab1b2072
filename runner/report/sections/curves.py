"""Learning curves: their mean over the datasets, and each dataset's own."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from runner.analysis.curves import Curves
from runner.report.charts.curves import draw_curves
from runner.report.context import ReportContext, best_first
from runner.report.document import Block, Cell, Details, Figure, Paragraph, Section, Table, Value
from runner.report.names import shorten
from runner.report.sections.scores import learner_columns

MOST_LINES = 8
PANELS = 12
MOST_PANELS = 72


def _where(curves: Curves) -> str:
    names = curves.datasets
    return f"on {shorten(names[0], 40)}" if len(names) == 1 else f"over {len(names)} datasets"


def curve_sentences(words: ReportContext) -> Iterator[str]:
    """Who leads at the two ends of the curves."""
    curves, headline = words.analysis.curves, words.analysis.headline
    if curves is None or curves.means.empty:
        return
    scale, means = words.scale(headline), curves.means
    what = f"{'mean ' * (len(curves.datasets) > 1)}{headline.label} {_where(curves)}"
    for share in (means.index[0], means.index[-1]):
        order = best_first(means.loc[share], headline)
        score = scale.amount(means.loc[share, order[0]])
        best = [name for name in order if scale.amount(means.loc[share, name]) == score]
        who = f"the {scale.best} {what} is {score}, by {words.names(best, 2)}"
        yield f"With {share:g}% of the training rows, {who if len(order) > 1 else f'the {what} is {score}'}."
    if left_out := words.left_out(curves.left_out_learners, curves.left_out_datasets, "the curves leave"):
        yield left_out


def curve_sections(words: ReportContext) -> list[Section]:
    curves, headline = words.analysis.curves, words.analysis.headline
    if curves is None:
        return []
    if curves.means.empty:
        return [Section("Learning curves", [Paragraph("No learner has a score at every share of the training rows.")])]
    scale, means, learners = words.scale(headline), curves.means, curves.means.columns.tolist()
    what = f"{scale.heading} against the share of each training set that was used"
    caption = f"{what}, {'as the mean ' * (len(curves.datasets) > 1)}{_where(curves)}{words.protocol()}."
    blocks: list[Block] = [Paragraph(" ".join(curve_sentences(words)))]

    n_parts = -(-len(learners) // MOST_LINES)
    size = -(-len(learners) // n_parts)
    parts = [learners[start : start + size] for start in range(0, len(learners), size)]

    def figure(name: str, text: str, panels: dict[str, pd.DataFrame], part: list[str]) -> Figure:
        frames = {title: frame[part].rename(columns=words.labels) for title, frame in panels.items()}
        text += f" {len(part)} of the {len(learners)} learners are shown." * (len(parts) > 1)
        return Figure(name, text, partial(draw_curves, panels=frames, score_label=shorten(scale.heading, 40)))

    blocks += [figure("learning-curves", caption, {"": means}, part) for part in parts]
    by_share = [scale.cells(row) for row in means.to_numpy()]
    rows: list[list[Value]] = [[words.labels[name], *cells] for name, *cells in zip(learners, *by_share, strict=True)]
    shares = [f"{share:g}%" for share in means.index]
    bold = f" Bold is the {scale.best} of a column." * (len(learners) > 1)
    blocks.append(Table("learning-curves", caption + bold, ["Learner", *shares], rows))
    if len(words.datasets) == 1:
        return [Section("Learning curves", blocks)]

    stacked = pd.concat(curves.scores).swaplevel()
    frames = {name: stacked.xs(name)[learners] for name in words.datasets}
    drawn = [name for name, frame in frames.items() if frame.notna().any(axis=None)]
    text = f"{what}, per dataset{words.protocol()}."
    folded: list[Block] = [
        figure(
            "learning-curves per dataset", text, {name: frames[name] for name in drawn[start : start + PANELS]}, part
        )
        for part in (parts if len(drawn) * len(parts) <= MOST_PANELS else [])
        for start in range(0, len(drawn), PANELS)
    ]
    rows = [
        [name, Cell(f"{share:g}%", share), *scale.cells(scores)]
        for name, frame in frames.items()
        for share, scores in zip(frame.index, frame.to_numpy(), strict=True)
    ]
    columns, groups = learner_columns(words, learners)
    text += f" Bold is the {scale.best} of a row." * (len(learners) > 1)
    headings = ["Dataset", "Share", *columns]
    folded.append(Table("learning-curves per dataset", text, headings, rows, groups=["", "", *groups], key_columns=2))
    return [Section("Learning curves", [*blocks, Details("Each dataset's curves", folded)])]
