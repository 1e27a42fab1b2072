"""Dependency networks over the same attributes, side by side on one circle."""

import math
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING

import numpy as np

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

LABEL_SIZE = style.FONT_SIZE - 2


def draw_networks(canvas: "Canvas", names: Sequence[str], networks: Sequence[tuple[str, Set[tuple[int, int]]]]) -> None:
    """Each network is a title and arcs between positions in ``names``. Two opposite arcs are drawn as one line."""
    from matplotlib.collections import LineCollection, PolyCollection

    radius = max(42.0, 1.6 * len(names))
    reach = radius + 8 + 0.66 * LABEL_SIZE * max(map(len, names))
    n_columns = min(len(networks), 3 if reach < 85 else 2)
    width, height = 2 * reach + 8, 2 * reach + 26
    total = np.array([width * n_columns, height * math.ceil(len(networks) / n_columns)])
    canvas.set_size_inches(*total / 72)
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set(xlim=(0, total[0]), ylim=(-total[1], 0))
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(names)) + 0.5) / len(names)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for position, (title, arcs) in enumerate(networks):
        row, column = divmod(position, n_columns)
        centre = np.array([width * (column + 0.5), -height * row - 20 - reach])
        nodes = centre + radius * circle
        axes.text(centre[0], centre[1] + reach + 6, title, ha="center", weight="bold")
        mutual = [nodes[[a, b]] for a, b in sorted(arcs) if a < b and (b, a) in arcs]
        one_way = [nodes[[a, b]] for a, b in sorted(arcs) if (b, a) not in arcs]
        axes.add_collection(LineCollection(mutual, colors=style.BLUE, linewidths=1.1))
        axes.add_collection(LineCollection(one_way, colors=style.MUTED, linewidths=0.6))
        axes.add_collection(PolyCollection([_head(*ends) for ends in one_way], facecolors=style.MUTED))
        linked = {node for arc in arcs for node in arc}
        faces = [style.INK if node in linked else style.PAPER for node in range(len(names))]
        axes.scatter(nodes[:, 0], nodes[:, 1], s=11, c=faces, edgecolors=style.INK, linewidths=0.5, zorder=3)
        for node, name in enumerate(names):
            x, y = centre + (radius + 5) * circle[node]
            flipped = circle[node, 0] < 0
            axes.text(
                x, y, name, size=LABEL_SIZE, color=style.INK if node in linked else style.MUTED,
                rotation=math.degrees(angles[node]) + 180 * flipped, rotation_mode="anchor",
                ha="right" if flipped else "left", va="center",
            )  # fmt: skip


def _head(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = (end - start) / np.hypot(*(end - start))
    across = np.array([-along[1], along[0]])
    return np.array([end - 2 * along, end - 7 * along + 1.7 * across, end - 7 * along - 1.7 * across])
