"""Draws a figure and saves it as SVG and PDF, the same bytes for the same figure."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from runner.report import style
from runner.report.document import Figure
from runner.report.render.fonts import fallback_families, use_lean_font

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MARGIN = 0.04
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

    with matplotlib.style.context(["default", style.RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def render(figure: Figure, name: str) -> Picture:
    """``name`` seeds the SVG's ids, so that several pictures can share a page."""
    with styled():
        canvas, box, svg = _draw(figure, name)
        if fallbacks := fallback_families(svg):
            canvas, box, svg = _draw(figure, name, fallbacks)
        else:
            use_lean_font(canvas, svg)
        pdf, blank = io.BytesIO(), dict.fromkeys(("Creator", "Producer", "CreationDate"))
        canvas.savefig(pdf, format="pdf", dpi=200, bbox_inches=box, metadata=blank)
    return Picture(svg, pdf.getvalue(), box.width)


def _draw(figure: Figure, name: str, fallbacks: Sequence[str] = ()) -> tuple["Canvas", Any, str]:
    """The drawing, the box around it, and its SVG."""
    from matplotlib import rcParams
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    rcParams.update({"svg.hashsalt": name, "font.family": ["sans-serif", *fallbacks]})
    canvas = Canvas(figsize=figure.size, dpi=72)
    FigureCanvasAgg(canvas)
    figure.draw(canvas)
    if engine := canvas.get_layout_engine():
        engine.execute(canvas)
        canvas.set_layout_engine(None)
    box = canvas.get_tightbbox().padded(MARGIN)
    svg, blank = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    canvas.savefig(svg, format="svg", dpi=200, bbox_inches=box, metadata=blank)
    return canvas, box, svg.getvalue().translate(_NOT_XML)
