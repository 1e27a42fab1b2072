"""Differences with their confidence intervals, one learner to a line."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from runner.report import style
from runner.report.charts.outliers import crowd

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


class Effect(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    significant: bool
    points: Sequence[float] = ()
    """The single differences, such as each dataset's, drawn small behind the value."""


def draw_effects(canvas: "Canvas", effects: Sequence[Effect], rope: float | None, axis_label: str) -> None:
    """Draw a line per effect. A filled marker is significant; the band is the region of practical equivalence."""
    labels = [style.wrap(effect.label, 29) for effect in effects]
    line_height = 0.1 + 0.13 * max(label.count("\n") + 1 for label in labels)
    canvas.set_size_inches(2.4, line_height * (len(effects) + 1))
    axes = canvas.add_axes((0, 0, 1, 1))
    if rope:
        axes.axvspan(-rope, rope, color=style.FAINT, alpha=0.55, linewidth=0)
    axes.axvline(0, color=style.MUTED, linewidth=0.7)
    least, most = crowd([effect.value for effect in effects])
    near = {y: effect for y, effect in enumerate(effects) if least <= effect.value <= most}
    for y, effect in enumerate(effects):
        if y not in near:
            left = effect.value < least
            text = f"{effect.value:+.4g}, {'' if effect.significant else 'not '}significant".replace("-", "−")
            axes.text(
                0.01 if left else 0.99, y, f"← {text}" if left else f"{text} →", size=style.SMALL, va="center",
                ha="left" if left else "right", transform=axes.get_yaxis_transform(),
                bbox={"facecolor": style.PAPER, "linewidth": 0, "pad": 1},
            )  # fmt: skip
    bounded = [(y, e.low, e.high) for y, e in near.items() if math.isfinite(e.low) and math.isfinite(e.high)]
    if bounded:
        axes.hlines(*zip(*bounded, strict=True), color=style.BLUE, linewidth=1.2)
    dots = [(point, y) for y, effect in near.items() for point in effect.points]
    if dots:
        across, down = zip(*dots, strict=True)
        axes.scatter(across, down, s=9, color=style.MUTED, alpha=0.45, linewidths=0)
    faces = [style.BLUE if effect.significant else style.PAPER for effect in near.values()]
    axes.scatter([effect.value for effect in near.values()], list(near), 24, faces, edgecolors=style.BLUE, zorder=3)
    axes.set_yticks(range(len(effects)), labels)
    axes.set(ylim=(len(effects) - 0.2, -0.8), xlabel=style.wrap(axis_label, 36))
    axes.locator_params(axis="x", nbins=5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
