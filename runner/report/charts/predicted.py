"""Predicted against actual values of a numeric class."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_VECTOR_POINTS = 400
"""A panel with more is drawn as pixels, which keeps the file small."""


def draw_predicted(canvas: "Canvas", panels: Mapping[str, tuple[np.ndarray, np.ndarray]], class_name: str = "") -> None:
    """Draw a titled panel for each pair of actual and predicted values. On the diagonal, a prediction is right."""
    name = class_name or "value"
    grid = style.panels(canvas, list(panels), f"Actual {name}", f"Predicted {name}", size=(2.15, 2.15))
    for axes, (actual, predicted) in zip(grid, panels.values(), strict=True):
        area = np.clip(2000 / max(len(actual), 1), 1.5, 12)
        axes.scatter(actual, predicted, area, style.BLUE, alpha=0.5, lw=0, rasterized=len(actual) > MOST_VECTOR_POINTS)
        limits = [*axes.get_xlim(), *axes.get_ylim()]
        span = min(limits), max(limits)
        axes.plot(span, span, color=style.MUTED, linewidth=0.7)
        axes.set(xlim=span, ylim=span)
