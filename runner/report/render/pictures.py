"""Draws a figure and saves it as SVG and PDF, the same bytes for the same figure."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from runner.report import style
from runner.report.document import Figure

MARGIN = 0.04
EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
"""For the characters that matplotlib's own font lacks, where they are installed."""
_FIRST_EAST_ASIAN = "\u2e80"
_NOT_XML = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {9, 10, 13})


class Picture(NamedTuple):
    svg: str
    pdf: bytes
    width: float
    """Inches."""


@contextmanager
def styled() -> Iterator[None]:
    """Our style in place of the user's matplotlibrc, for the block only."""
    import matplotlib.style

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with matplotlib.style.context(["default", style.RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def render(figure: Figure, name: str) -> Picture:
    """``name`` seeds the SVG's ids, so that several pictures can share a page."""
    from matplotlib.font_manager import fontManager

    picture = _render(figure, name, [])
    if max(picture.svg) >= _FIRST_EAST_ASIAN:
        installed = {font.name for font in fontManager.ttflist}
        if fallbacks := [family for family in EAST_ASIAN_FONTS if family in installed]:
            return _render(figure, name, fallbacks)
    return picture


def _render(figure: Figure, name: str, fallbacks: list[str]) -> Picture:
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    with styled():
        matplotlib.rcParams["svg.hashsalt"] = name
        matplotlib.rcParams["font.family"] = ["sans-serif", *fallbacks]
        canvas = Canvas(figsize=figure.size, dpi=72)
        FigureCanvasAgg(canvas)
        figure.draw(canvas)
        if engine := canvas.get_layout_engine():
            engine.execute(canvas)
            canvas.set_layout_engine(None)
        box = canvas.get_tightbbox().padded(MARGIN)
        svg, pdf = io.StringIO(), io.BytesIO()
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        canvas.savefig(svg, format="svg", dpi=200, bbox_inches=box, metadata=blank)
        blank = dict.fromkeys(("Creator", "Producer", "CreationDate"))
        canvas.savefig(pdf, format="pdf", dpi=200, bbox_inches=box, metadata=blank)
    return Picture(svg.getvalue().translate(_NOT_XML), pdf.getvalue(), box.width)
