"""The critical-difference diagram of Demšar (2006)."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

LINE, BAR = 13.0, 6.0
"""Points between two lines of text, and between two bars."""


def draw_critical_difference(
    canvas: "Canvas", ranks: Mapping[str, float], critical: float, cliques: Sequence[Sequence[str]]
) -> None:
    """Draw mean ranks on an axis, the best on the left, with a bar across each clique."""
    order = sorted(ranks, key=ranks.__getitem__)
    k, half = len(order), math.ceil(len(order) / 2)
    bars = _levels(
        [(min(ranks[name] for name in clique), max(ranks[name] for name in clique)) for clique in cliques], k
    )
    labels = {name: style.wrap(name, 30) for name in order}
    row = LINE * max(label.count("\n") + 1 for label in labels.values())
    first_label = BAR * (max((level for _, _, level in bars), default=0) + 1) + row
    top, bottom = -44.0, first_label + row * (half - 0.5)
    canvas.set_size_inches(min(1.2 + 0.15 * k, 2.8), (bottom - top) / 72)
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    end = max(k, 1 + critical)
    pad = (end - 1) * 0.04
    axes.set(xlim=(1 - pad, end + pad), ylim=(bottom, top))

    def line(xs: Sequence[float], ys: Sequence[float], width: float = 0.7, colour: str = style.INK) -> None:
        axes.plot(xs, ys, color=colour, linewidth=width, solid_capstyle="round", clip_on=False)

    step = 1 if end <= 12 else 2 if end <= 20 else 5 if end <= 50 else 10 * math.ceil(end / 100)
    line([1, k], [0, 0])
    axes.vlines(range(1, k + 1), 0, -3, color=style.INK, linewidth=0.7)
    for tick in sorted({1, *range(step + (step == 2), k + 1, step)}):
        axes.text(tick, -6, str(tick), ha="center", va="baseline")
    line([1, 1, 1, 1 + critical, 1 + critical, 1 + critical], [-28, -22, -25, -25, -28, -22])
    axes.text(1, -32, f"critical difference {critical:.2f}", va="baseline")

    for position, name in enumerate(order):
        left = position < half
        y = first_label + row * (position if left else k - 1 - position)
        edge = 1 - pad if left else k + pad
        line([ranks[name], ranks[name], edge], [0, y, y], colour=style.MUTED)
        text = f"{labels[name]} · {ranks[name]:.2f}" if left else f"{ranks[name]:.2f} · {labels[name]}"
        axes.text(edge + pad / 2 * (-1 if left else 1), y, text, ha="right" if left else "left", va="center")
    for low, high, level in bars:
        line([low - pad / 6, high + pad / 6], [BAR * (level + 1.2)] * 2, 2.6, style.BLUE)


def _levels(spans: list[tuple[float, float]], k: int) -> list[tuple[float, float, int]]:
    """Give each span the highest level at which it touches no other.

    >>> _levels([(1.5, 2.3), (2.3, 3.6), (3.6, 4.6)], 5)
    [(1.5, 2.3, 0), (2.3, 3.6, 1), (3.6, 4.6, 0)]
    """
    ends: dict[int, float] = {}
    bars = []
    for low, high in sorted(spans):
        level = next((level for level, end in ends.items() if low - end > 0.05 * k), len(ends))
        ends[level] = high
        bars.append((low, high, level))
    return bars
