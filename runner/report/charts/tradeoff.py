"""A score against time, with the Pareto front and labels that keep clear of each other."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from runner.report import style
from runner.report.charts.outliers import crowd

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

LABEL_SIZE = style.FONT_SIZE - 1
_NEAR = 6.0
"""Points from a marker to a label that needs no leader line."""


class Point(NamedTuple):
    label: str
    """Empty for a point that is drawn small and not named."""
    time: float
    score: float
    on_front: bool


def draw_tradeoff(canvas: "Canvas", points: Sequence[Point], time_label: str, score_label: str) -> None:
    least, most = crowd([point.score for point in points])
    edges = least - 0.2 * (most - least), most + 0.2 * (most - least)
    markers = ["v" if point.score < least else "^" if point.score > most else "o" for point in points]
    points = [
        point if marker == "o" else point._replace(
            label=f"{point.label} ({point.score:.4g}, off the scale)".strip(), score=edges[marker == "^"]
        )
        for point, marker in zip(points, markers, strict=True)
    ]  # fmt: skip
    named = sorted((point for point in points if point.label), key=lambda point: not point.on_front)
    canvas.set_size_inches(5.8, max(2.2, min(0.17 * len(named) + 1.2, 8)))
    axes = canvas.add_axes((0, 0, 1, 1))
    front = sorted((point.time, point.score) for point in points if point.on_front)
    axes.step(*zip(*front, strict=True), where="post", color=style.BLUE, linewidth=0.9, alpha=0.55)
    for point, marker in zip(points, markers, strict=True):
        face, edge = (style.BLUE, style.BLUE) if point.on_front else (style.PAPER, style.MUTED)
        axes.plot(
            point.time, point.score, marker, ms=5.5 if point.label else 3, mfc=face, mec=edge, zorder=3 + point.on_front
        )
    axes.set(xlabel=time_label, ylabel=score_label)
    axes.margins(0.12, 0.1)
    if min(point.time for point in points) > 0:
        axes.set_xscale("log")
        style.plain_log_axis(axes.xaxis)
    axes.autoscale_view()
    if set(markers) != {"o"}:  # no tick may put a value on a point that is off the scale
        axes.set_ylim(axes.get_ylim())
        slack = 0.1 * (most - least)
        axes.set_yticks([tick for tick in axes.get_yticks() if least - slack <= tick <= most + slack])
    _name_points(axes, points, named, front)


def _name_points(axes: Any, points: Sequence[Point], named: Sequence[Point], front: list[tuple[float, float]]) -> None:
    canvas = axes.figure
    to_points = 72 / canvas.dpi
    spots = axes.transData.transform([(point.time, point.score) for point in points]) * to_points
    anchors = axes.transData.transform([(point.time, point.score) for point in named]) * to_points
    labels = [axes.text(0, 0, point.label, size=LABEL_SIZE, ha="center", va="center") for point in named]
    sizes = np.array([label.get_window_extent().size * to_points for label in labels])
    corners = [(x, y) for (_, y), (x, _) in pairwise(front)]
    path = [spot for pair in zip(front, [*corners, front[-1]], strict=True) for spot in pair]
    trace = axes.transData.transform(path) * to_points
    centres = place_labels(anchors, sizes, spots, trace, canvas.get_size_inches() * 72)
    to_data = axes.transData.inverted()
    for label, anchor, size, centre in zip(labels, anchors, sizes, centres, strict=True):
        label.set_position(tuple(to_data.transform(centre / to_points)))
        edge = np.clip(anchor, centre - size / 2 - 1, centre + size / 2 + 1)
        if np.hypot(*(edge - anchor)) > 1.5 * _NEAR:
            ends = to_data.transform(np.array([anchor, edge]) / to_points)
            axes.plot(*ends.T, color=style.MUTED, lw=0.4, zorder=1, scalex=False, scaley=False, clip_on=False)


def place_labels(anchors: np.ndarray, sizes: np.ndarray, spots: np.ndarray, line: np.ndarray, frame: Any) -> np.ndarray:
    """The centre of each label, in points: the cheapest place that covers no other label and no marker.

    Distance costs, and so do leaving the frame and meeting a line. No label goes left of the frame or under it, where
    the axes' own labels are.
    """
    angles = np.radians(np.arange(0, 360, 15))
    radii = _NEAR + np.concatenate([[0], np.arange(8, 200 + 14 * len(anchors), 7)])
    directions = np.tile(np.column_stack([np.cos(angles), np.sin(angles)]), (len(radii), 1))
    distance = np.repeat(radii, len(angles))
    boxes = np.empty((0, 4))
    strokes = np.vstack([line, *(_along(a, b) for a, b in pairwise(line))])
    centres = []
    for anchor, size in zip(anchors, sizes, strict=True):
        ends = anchor + directions * distance[:, None]
        candidates = ends + np.clip(3 * directions, -1, 1) * size / 2
        low, high = candidates - size / 2 - (3, 1), candidates + size / 2 + (3, 1)
        allowed = (low > 0).all(1) & ~_meets(low, high, boxes) & ~_meets(low, high, np.hstack([spots - 2, spots + 2]))
        cost = distance + np.abs(directions[:, 1]) - directions[:, 0] / 2 + 40 * (high > frame).any(1)
        shortlist = np.flatnonzero(allowed)[np.argsort(cost[allowed], kind="stable")[:150]]
        cost = cost[shortlist] + 30 * _meets(low[shortlist], high[shortlist], np.hstack([strokes, strokes]))
        others = spots[np.hypot(*(spots - anchor).T) > 4]
        beside_another = _meets(low[shortlist] - 4, high[shortlist] + 4, np.hstack([others, others]))
        cost += 12 * beside_another
        for share in np.linspace(0.1, 0.95, 12):
            on_leader = anchor + share * (ends[shortlist] - anchor)
            cost += 25 * _meets(on_leader, on_leader, boxes)
        best = shortlist[np.argmin(cost)]
        centres.append(candidates[best])
        boxes = np.vstack([boxes, [*low[best], *high[best]]])
        strokes = np.vstack([strokes, _along(anchor, ends[best])])
    return np.array(centres)


def _along(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return np.linspace(start, end, math.ceil(np.hypot(*(end - start)) / 4) + 1)


def _meets(low: np.ndarray, high: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For each rectangle from ``low`` to ``high``, whether it overlaps any of the boxes."""
    across = (low[:, :1] < boxes[:, 2]) & (high[:, :1] > boxes[:, 0])
    return np.logical_or.reduce(across & (low[:, 1:] < boxes[:, 3]) & (high[:, 1:] > boxes[:, 1]), axis=1)
