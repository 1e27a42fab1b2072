"""A subgroup's network beside the whole data's, its null distributions, and its rows on a map."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.report import style
from runner.report.names import shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_LABEL_SIZE = style.FONT_SIZE - 1.5
_EDGE_STYLES: dict[str, dict[str, Any]] = {
    "in both": {"color": style.MUTED, "linewidth": 0.6, "linestyle": "-"},
    "lost": {"color": style.ORANGE, "linewidth": 1.4, "linestyle": (0, (3.5, 1.6))},
    "gained": {"color": style.BLUE, "linewidth": 1.9, "linestyle": "-"},
    "opposite": {"color": style.GREEN, "linewidth": 1.9, "linestyle": (0, (1, 1))},
}


def draw_networks(
    canvas: "Canvas",
    names: Mapping[int, str],
    networks: Mapping[str, Sequence[Sequence[int]]],
    kinds: Mapping[frozenset[int], str],
) -> None:
    """The nodes in ``names`` on one circle per titled network of (from, to, directed) edges; changed ones by kind."""
    from matplotlib.lines import Line2D

    labels = [shorten(name, 26) for name in names.values()]
    radius = 38 + 2.4 * len(names)
    width, height = 2 * (radius + 12 + 0.56 * _LABEL_SIZE * max(map(len, labels))), 2 * radius + 62
    canvas.set_size_inches(width * len(networks) / 72, height / 72)
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set(xlim=(0, width * len(networks)), ylim=(-radius - 36, radius + 26))
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(names)) + 0.5) / len(names)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    drawn = set()
    for position, (title, edges) in enumerate(networks.items()):
        centre = np.array([width * (position + 0.5), 0])
        places = dict(zip(names, centre + radius * circle, strict=True))
        axes.text(centre[0], radius + 16, title, ha="center", weight="bold")
        for a, b, directed in edges:
            if a in places and b in places:
                drawn.add(kind := kinds.get(frozenset((a, b)), "in both"))
                _draw_edge(axes, places[a], places[b], bool(directed), kind)
        axes.scatter(centre[0] + radius * circle[:, 0], radius * circle[:, 1], s=26, color=style.INK, zorder=4)
        for label, direction in zip(labels, circle, strict=True):
            x, y = centre + (radius + 7) * direction
            side = "center" if abs(direction[0]) < 0.01 else "left" if direction[0] > 0 else "right"
            axes.text(x, y, label, size=_LABEL_SIZE, ha=side, va="top" if side == "center" else "center")
    handles = [
        Line2D([], [], label=kind.replace("opposite", "opposite sign"), **look)
        for kind, look in _EDGE_STYLES.items()
        if kind in drawn
    ]
    if handles:
        axes.legend(handles=handles, loc="lower center", ncols=len(handles), borderaxespad=0, handlelength=2.6)


def _draw_edge(axes: "Axes", start: np.ndarray, end: np.ndarray, directed: bool, kind: str) -> None:
    look, layer = _EDGE_STYLES[kind], 1 if kind == "in both" else 2
    along = (end - start) / np.hypot(*(end - start))
    across = np.array([-along[1], along[0]]) * (1.3 + 0.8 * look["linewidth"])
    axes.plot(*np.array([start, end - 9 * along * directed]).T, zorder=layer, solid_capstyle="butt", **look)
    if directed:
        head = np.array([end - 3 * along, end - 10 * along + across, end - 10 * along - across])
        axes.fill(*head.T, color=look["color"], linewidth=0, zorder=layer)


def draw_nulls(canvas: "Canvas", nulls: Mapping[str, Sequence[float]], found: float) -> None:
    """A titled histogram of each set of qualities, on one scale, with the subgroup's quality as a line."""
    from matplotlib.ticker import MaxNLocator

    low, high = min(found, *map(min, nulls.values())), max(found, *map(max, nulls.values()))
    margin = max(0.05 * (high - low), 1e-3)
    bounds = np.linspace(low - margin, high + margin, 33)
    canvas.subplots_adjust(left=0.07, right=0.99, bottom=0.24, top=0.86, wspace=0.22)
    for axes, (title, qualities) in zip(canvas.subplots(1, len(nulls), squeeze=False)[0], nulls.items(), strict=True):
        counts = np.histogram(qualities, bounds)[0]
        axes.stairs(counts, bounds, fill=True, color=style.SKY)
        axes.axvline(found, color=style.ORANGE)
        on_right = found > (low + high) / 2
        axes.annotate(
            f"found: {found:.3f}", (found, 1), xycoords=("data", "axes fraction"), xytext=(-3 if on_right else 3, 0),
            textcoords="offset points", ha="right" if on_right else "left", va="top", size=_LABEL_SIZE,
        )  # fmt: skip
        axes.set(xlabel="Quality", xlim=(bounds[0], bounds[-1]), ylim=(0, 1.2 * counts.max()))
        axes.set_title(title, y=1)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    canvas.axes[0].set_ylabel("Count")


def draw_map(canvas: "Canvas", names: Sequence[str], coordinates: np.ndarray, inside: np.ndarray) -> None:
    """Every row at its two coordinates, the subgroup's larger and darker."""
    axes = canvas.subplots()
    area = float(np.clip(16_000 / len(inside), 1, 30))
    common: dict[str, Any] = {"linewidths": 0, "rasterized": len(inside) > 1000}
    x, y = coordinates
    axes.scatter(x[~inside], y[~inside], 0.45 * area, color=style.MUTED, alpha=0.45, label="other rows", **common)
    axes.scatter(x[inside], y[inside], area, color=style.BLUE, marker="s", label="the subgroup", **common)
    axes.set(xlabel=shorten(names[0]), ylabel=shorten(names[1]))
    if names[1].casefold().startswith("lat") and abs(middle := np.median(y)) < 80:
        axes.set_aspect(1 / np.cos(np.radians(middle)), adjustable="box")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, markerscale=(30 / area) ** 0.5)
