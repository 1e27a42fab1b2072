"""Every pair of learners: wins, losses and the adjusted p."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_WITH_FIGURES = 16
"""With more learners, cells have room for the verdict only."""
_TINTS = {1: "#cfe5f3", 0: "#f3f4f6", -1: "#fadfca"}
_SIGNS = {1: "▲ ", 0: "", -1: "▼ "}


class Duel(NamedTuple):
    """The row's learner against the column's."""

    wins: int
    losses: int
    p: str
    verdict: int
    """1 if significantly better, -1 if significantly worse, else 0."""


def draw_matrix(canvas: "Canvas", labels: Sequence[str], duels: Mapping[tuple[int, int], Duel]) -> None:
    """The upper triangle: ``duels`` is keyed by positions in ``labels``, the lower one first."""
    from matplotlib.collections import PolyCollection

    k = len(labels)
    roomy = k <= MOST_WITH_FIGURES
    longest = max((len(f"{duel.wins}{duel.losses}") for duel in duels.values()), default=0)
    width, height = (max(0.54, 0.08 * (longest + 3)), 0.35) if roomy else (0.19, 0.19)
    canvas.set_size_inches(width * (k - 1), height * (k - 1))
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set(xlim=(0.5, k - 0.5), ylim=(k - 1.5, -0.5))
    corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    squares = [[(column + dx, row + dy) for dx, dy in corners] for row, column in duels]
    tints = [_TINTS[duel.verdict] for duel in duels.values()]
    axes.add_collection(PolyCollection(squares, facecolors=tints, edgecolors=style.PAPER, linewidths=1.2))
    for position, label in enumerate(labels):
        if position < k - 1:
            axes.text(position + 0.5 - 0.06 / width, position, label, ha="right", va="center")
        if position:
            axes.text(
                position, -0.5 - 0.07 / height, label, rotation=40 if roomy else 60, rotation_mode="anchor", va="center"
            )
    if roomy:
        for (row, column), duel in duels.items():
            text = f"{_SIGNS[duel.verdict]}{duel.wins}–{duel.losses}"
            axes.text(column, row - 0.04, text, ha="center", size=style.SMALL)
            axes.text(column, row + 0.33, duel.p, ha="center", size=style.SMALL, color=style.MUTED)
        return
    for verdict, marker, colour in ((1, "^", style.BLUE), (-1, "v", style.ORANGE)):
        cells = [cell for cell, duel in duels.items() if duel.verdict == verdict]
        axes.plot([column for _, column in cells], [row for row, _ in cells], marker, color=colour)
