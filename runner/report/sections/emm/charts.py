"""A subgroup's odds ratios, its quality among those of chance, and its rows on a map."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.emm.results import LinkChange
from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def draw_odds_ratios(canvas: "Canvas", labels: Sequence[str], links: Sequence[LinkChange]) -> None:
    """Draw each link's odds ratio inside and outside the subgroup, with intervals, on a logarithmic axis."""
    from matplotlib.ticker import NullFormatter

    labels = [style.wrap(label, 26) for label in labels]
    line_height = 0.2 + 0.13 * max(label.count("\n") + 1 for label in labels)
    canvas.set_size_inches(3.0, line_height * (len(links) + 0.4))
    axes = canvas.add_axes((0, 0, 1, 1), xscale="log")
    axes.axvline(1, color=style.MUTED, linewidth=0.7)
    for side, offset, color, marker in (("inside", -0.15, style.BLUE, "o"), ("outside", 0.15, style.ORANGE, "s")):
        ratios, y = [getattr(link, side) for link in links], np.arange(len(links)) + offset
        low, high = np.clip([[ratio.low, ratio.high] for ratio in ratios], 1e-5, 1e5).T
        axes.hlines(y, low, high, color=color, linewidth=1.2)
        axes.scatter([ratio.estimate for ratio in ratios], y, 20, color=color, marker=marker, label=side, zorder=3)
    axes.set_yticks(range(len(links)), labels)
    axes.set(ylim=(len(links) - 0.3, -0.7), xlabel="Odds ratio (1: no dependence)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("{x:g}" if np.ptp(np.log10(axes.get_xlim())) < 1 else NullFormatter())
    axes.tick_params(axis="y", length=0)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw_nulls(canvas: "Canvas", nulls: Mapping[str, Sequence[float]], found: float) -> None:
    """Draw a titled histogram of each set of qualities, on one scale, with the subgroup's quality as a line."""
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
            textcoords="offset points", ha="right" if on_right else "left", va="top", size=style.SMALL,
        )  # fmt: skip
        axes.set(xlabel="Quality", xlim=(bounds[0], bounds[-1]), ylim=(0, 1.2 * counts.max()))
        axes.set_title(title, y=1)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    canvas.axes[0].set_ylabel("Count")


def draw_map(canvas: "Canvas", names: Sequence[str], coordinates: np.ndarray, inside: np.ndarray) -> None:
    """Draw every row at its two coordinates, the subgroup's larger and darker."""
    axes = canvas.subplots()
    area = float(np.clip(16_000 / len(inside), 1, 30))
    common: dict[str, Any] = {"linewidths": 0, "rasterized": len(inside) > 1000}
    x, y = coordinates
    axes.scatter(x[~inside], y[~inside], 0.45 * area, color=style.MUTED, alpha=0.45, label="other rows", **common)
    axes.scatter(x[inside], y[inside], area, color=style.BLUE, marker="s", label="the subgroup", **common)
    axes.set(xlabel=style.wrap(names[0], 48), ylabel=style.wrap(names[1], 48))
    if names[1].casefold().startswith("lat") and abs(middle := np.median(y)) < 80:
        axes.set_aspect(1 / np.cos(np.radians(middle)), adjustable="box")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, markerscale=(30 / area) ** 0.5)
