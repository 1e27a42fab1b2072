"""Learning curves, in one panel or several."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from runner.report import style
from runner.report.names import shorten

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure as Canvas


def draw_curves(canvas: "Canvas", panels: Mapping[str, "pd.DataFrame"], score_label: str) -> None:
    """Each panel's frame has a row per share of the training rows and the same columns, one per learner."""
    n_columns = min(len(panels), 3)
    n_rows = math.ceil(len(panels) / n_columns)
    single = len(panels) == 1
    width, height = (4.6, 2.8) if single else (2.15 * n_columns, 1.75 * n_rows)
    canvas.set_size_inches(width, height)
    spacing = {"left": 0 if single else 0.75 / width, "right": 1, "bottom": 0 if single else 0.5 / height, "top": 1}
    grid = canvas.add_gridspec(n_rows, n_columns, wspace=0.34, hspace=0.45, **spacing)
    for position, (title, frame) in enumerate(panels.items()):
        axes = canvas.add_subplot(grid[position])
        for index, label in enumerate(frame.columns):
            axes.plot(frame.index, frame[label], markersize=4.5 if single else 3, **style.series(index))
        axes.locator_params(nbins=6 if single else 4)
        axes.set(xlim=(0, 104), xticks=range(0, 101, 20 if single else 25))
        axes.grid(axis="y")
        axes.set_title("" if single else shorten(title, 24), y=1)
    if single:
        axes.set(xlabel="Training rows used (%)", ylabel=score_label)
    else:
        canvas.supxlabel("Training rows used (%)", size=style.FONT_SIZE, y=0)
        canvas.supylabel(score_label, size=style.FONT_SIZE, x=0)
    labels = [str(label) for label in frame.columns]
    per_line = max(1, min(4, 80 // (max(map(len, labels)) + 8)))
    below = (0.5, (-0.5 if single else -0.05) / height)
    canvas.legend(axes.lines, labels, loc="upper center", bbox_to_anchor=below, ncols=per_line, handlelength=3)
