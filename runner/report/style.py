"""The look that all figures share. Colour never carries a meaning alone: pair it with a marker, a dash or a word."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

INK = "#1c1f23"
MUTED = "#656d76"
FAINT = "#d5d9de"
PAPER = "#ffffff"
TINT = "#e6f1f8"
BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER, MUTED)
"""From Okabe and Ito's palette for colour-blind readers."""
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "*", "h")
DASHES = ("-", "--", "-.", ":")
WIDTH = 6.4
"""Inches: the text width of a one-column paper."""
FONT_SIZE = 9
SMALL = 8
"""Points: no label is smaller."""

RC: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.titlesize": FONT_SIZE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.facecolor": "none",
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}


def series(index: int) -> dict[str, Any]:
    """Give the keywords for ``axes.plot`` that tell line number ``index`` from the others, in grey too."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def wrap(label: str, length: int) -> str:
    r"""Break a long label into lines, after spaces, hyphens and underscores where it has them. Nothing is left out.

    >>> wrap("Mean_Acc1298_Mean_Mem40_Flux", 20)
    'Mean_Acc1298_Mean_\nMem40_Flux'
    """
    lines: list[str] = []
    for line in label.splitlines():
        lines.append("")
        for word in re.findall(rf"[^ _-]{{0,{length}}}[ _-]*", line):
            if lines[-1] and len(lines[-1] + word.rstrip()) > length:
                lines.append("")
            lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def text_width(label: str, size: float = SMALL) -> float:
    """Measure a label's longest line, in points. A character of an East Asian script is as wide as it is high."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=size)
    lines = re.sub("[\u2e80-\U0010ffff]", "W", label).splitlines()
    return max((text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines if line), default=0)


def panels(
    canvas: "Canvas", titles: Sequence[str], x_label: str, y_label: str, size: tuple[float, float]
) -> list["Axes"]:
    """Lay out titled axes of ``size`` inches, up to three in a row, with one label for each direction."""
    n_columns = 2 if len(titles) == 4 else min(len(titles), 3)
    n_rows = math.ceil(len(titles) / n_columns)
    canvas.set_size_inches(size[0] * n_columns, size[1] * n_rows + 0.2)
    canvas.set_layout_engine("constrained")
    grid = [canvas.add_subplot(n_rows, n_columns, place + 1) for place in range(len(titles))]
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(wrap(title, int(11 * size[0])))
        axes.locator_params(nbins=round(1.5 * size[0]) + 1)
    x_label, y_label = wrap(x_label, int(13 * size[0] * n_columns)), wrap(y_label, int(13 * size[1] * n_rows))
    if len(grid) == 1:
        grid[0].set(xlabel=x_label, ylabel=y_label)
    else:
        canvas.supxlabel(x_label, size=FONT_SIZE)
        canvas.supylabel(y_label, size=FONT_SIZE)
    return grid


def legend_below(canvas: "Canvas", handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Put a legend under the canvas, in as many columns as fit its width."""
    labels = [wrap(label, 50) for label in labels]
    n_columns = max(int(72 * canvas.get_figwidth() // (max(map(text_width, labels), default=0) + 36)), 1)
    canvas.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=n_columns, columnspacing=1)


def plain_log_axis(axis: Any) -> None:
    """Label a logarithmic axis 0.1, 1, 10. Call it after ``set_xscale("log")``: the default labels are TeX."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

    low, high = sorted(axis.get_view_interval())
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 6 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_locator(NullLocator())
