"""No label covers another, measured by matplotlib's own text boxes."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from runner.report.charts.curves import draw_curves
from runner.report.charts.effects import Effect, draw_effects
from runner.report.charts.ranks import draw_critical_difference
from runner.report.charts.tradeoff import Point, draw_tradeoff
from runner.report.render.pictures import styled


def drawn_labels(draw, *arguments):
    """The texts that reach the paper, after checking that no two overlap."""
    boxes, original = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            boxes.append((text.get_text(), text.get_window_extent(renderer)))
        original(text, renderer)

    with styled(), pytest.MonkeyPatch.context() as patch:
        canvas = Figure(dpi=72)
        draw(FigureCanvasAgg(canvas).figure, *arguments)
        patch.setattr(Text, "draw", record)
        canvas.canvas.draw()
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.padded(-0.3).overlaps(other)] == []
    return {text for text, _ in boxes}


def names(k):
    return [f"multidn (g2, variant {n})" for n in range(k)]


@pytest.mark.parametrize("k", [3, 14, 20, 30, 60])
def test_the_critical_difference_diagram(k):
    ranks = dict.fromkeys(names(k), (k + 1) / 2)
    assert len(drawn_labels(draw_critical_difference, ranks, 1.2 * k, [names(k)])) > k


@pytest.mark.parametrize("cloud", ["scattered", "one spot", "a line", "zero time"])
def test_every_point_of_the_tradeoff_is_named(cloud):
    rng = np.random.default_rng(1)
    times = {"one spot": np.ones(30), "zero time": np.arange(30.0)}.get(cloud, 10 ** rng.uniform(0, 3, 30))
    scores = rng.normal(85, 2, 30) if cloud == "scattered" else np.full(30, 85.0)
    points = [Point(name, *spot, name == names(1)[0]) for name, *spot in zip(names(30), times, scores, strict=True)]
    assert set(names(30)) <= drawn_labels(draw_tradeoff, points, "Time", "Accuracy")


def test_effects_and_curves():
    effects = [Effect(name, n / 10, np.nan if n else -1, n, n > 9) for n, name in enumerate(names(30))]
    assert set(names(30)) <= drawn_labels(draw_effects, effects, 1.0, "Difference")
    frame = pd.DataFrame(np.random.default_rng(1).uniform(99.1, 99.9, (3, 8)), [5, 50, 100], names(8))
    for n_panels in (1, 5):
        panels = {f"{n} a dataset with a very long name": frame for n in range(n_panels)}
        assert set(names(8)) <= drawn_labels(draw_curves, panels, "Accuracy (%)")
