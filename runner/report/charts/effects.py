"""Differences with their confidence intervals, one learner to a line."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


class Effect(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    significant: bool


def draw_effects(canvas: "Canvas", effects: Sequence[Effect], rope: float | None, axis_label: str) -> None:
    """A filled point is significant. The band is the region of practical equivalence."""
    canvas.set_size_inches(4.4, 0.2 * (len(effects) + 1))
    axes = canvas.add_axes((0, 0, 1, 1))
    if rope:
        axes.axvspan(-rope, rope, color=style.FAINT, alpha=0.55, linewidth=0)
    axes.axvline(0, color=style.MUTED, linewidth=0.7)
    bounded = [(y, e.low, e.high) for y, e in enumerate(effects) if math.isfinite(e.low) and math.isfinite(e.high)]
    if bounded:
        axes.hlines(*zip(*bounded, strict=True), color=style.BLUE, linewidth=1.2)
    faces = [style.BLUE if effect.significant else style.PAPER for effect in effects]
    axes.scatter([e.value for e in effects], range(len(effects)), 24, faces, edgecolors=style.BLUE, zorder=3)
    axes.set_yticks(range(len(effects)), [effect.label for effect in effects], size=style.FONT_SIZE)
    axes.set(ylim=(len(effects) - 0.2, -0.8), xlabel=axis_label)
    axes.locator_params(axis="x", nbins=7)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
