"""Learning curves, in one panel or several."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from runner.report import style

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure as Canvas


def draw_curves(canvas: "Canvas", panels: Mapping[str, "pd.DataFrame"], score_label: str) -> None:
    """Draw a panel per frame. Each has a row per share of the training rows and the same columns, one per learner."""
    single = len(panels) == 1
    titles = [""] if single else list(panels)
    grid = style.panels(canvas, titles, "Training rows used (%)", score_label, (4.3, 2.9) if single else (2.15, 1.8))
    for axes, frame in zip(grid, panels.values(), strict=True):
        for index, label in enumerate(frame.columns):
            axes.plot(frame.index, frame[label], markersize=4.5 if single else 3, **style.series(index))
        axes.set(xlim=(0, 104), xticks=range(0, 101, 25))
        axes.grid(axis="y")
    style.legend_below(canvas, axes.lines, [str(label) for label in frame.columns])
