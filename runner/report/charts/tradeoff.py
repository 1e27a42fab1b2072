"""A score against time, with the learners that no other beats in both."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from runner.report import style
from runner.report.charts.outliers import crowd

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


class Point(NamedTuple):
    label: str
    """Empty for a point that is drawn small and not named."""
    time: float
    score: float
    on_front: bool


def draw_tradeoff(canvas: "Canvas", points: Sequence[Point], time_label: str, score_label: str) -> None:
    """Draw a marker per point, filled on the Pareto front, with a legend from the highest score to the lowest."""
    (axes,) = style.panels(canvas, [""], time_label, score_label, size=(4.3, 3.0))
    least, most = crowd([point.score for point in points])
    margin = 0.2 * (most - least)
    handles: list[Any] = []
    labels, front = [], []
    for point in sorted(points, key=lambda point: -point.score):
        far = not least <= point.score <= most
        height = point.score if not far else least - margin if point.score < least else most + margin
        if point.on_front:
            front.append((point.time, height))
        if not point.label:
            axes.plot(point.time, height, "o", markersize=2.5, color=style.MUTED)
            continue
        look: dict[str, Any] = style.series(len(handles)) | {"linestyle": "none", "markersize": 6.5, "zorder": 3}
        handles += axes.plot(point.time, height, markerfacecolor=look["color"] if point.on_front else "none", **look)
        labels.append(f"{point.label} ({point.score:.4g}, off the scale)" if far else point.label)
    axes.step(*zip(*sorted(front), strict=True), where="post", color=style.MUTED, linewidth=0.7)
    axes.margins(0.08)
    if min(point.time for point in points) > 0:
        axes.set_xscale("log")
        style.plain_log_axis(axes.xaxis)
    if any(not least <= point.score <= most for point in points):  # no tick may put a value on such a point
        axes.set_ylim(axes.get_ylim())
        axes.set_yticks([tick for tick in axes.get_yticks() if least - margin / 2 <= tick <= most + margin / 2])
    style.legend_below(canvas, handles, labels)
