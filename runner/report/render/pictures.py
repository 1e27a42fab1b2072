"""Drawing a figure and saving it as SVG and PDF, with the same bytes for the same figure."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from runner.errors import InputError
from runner.report import style
from runner.report.document import Figure
from runner.report.render.fonts import CHARACTERS, small_font

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MARGIN = 0.04
EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
"""Those that are installed stand in for the characters that matplotlib's own font lacks."""
_NOT_XML = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {9, 10, 13})


class Picture(NamedTuple):
    svg: str
    pdf: bytes
    width: float
    """In points."""

    @property
    def smallest_text(self) -> float:
        """The size of the smallest label, in points."""
        return min(
            map(float, re.findall(r'style="[^"]*?font(?:-size)?:[^;"]*?([\d.]+)px', self.svg)), default=style.SMALL
        )


@contextmanager
def styled() -> Iterator[None]:
    """Use our style in place of the user's matplotlibrc, for the block only."""
    import matplotlib.style
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    families = {"font.family": ["sans-serif", *(name for name in EAST_ASIAN_FONTS if name in installed)]}
    with matplotlib.style.context(["default", style.RC | families]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def render(figure: Figure, name: str) -> Picture:
    """Draw a figure. ``name`` seeds the SVG's ids, so that several pictures can share a page."""
    from matplotlib import rcParams
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    with styled():
        rcParams["svg.hashsalt"] = name
        canvas = Canvas(figsize=figure.size, dpi=72)
        FigureCanvasAgg(canvas)
        figure.draw(canvas)
        if engine := canvas.get_layout_engine():
            engine.execute(canvas)
            canvas.set_layout_engine(None)
        box = canvas.get_tightbbox().padded(MARGIN)
        svg, pdf = io.StringIO(), io.BytesIO()
        save = partial(canvas.savefig, dpi=200, bbox_inches=box)
        save(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        if CHARACTERS.issuperset(svg.getvalue()):
            rcParams["font.sans-serif"] = [small_font("normal")]
            if re.search("font(-weight)?: 700", svg.getvalue()):
                small_font("bold")
        save(pdf, format="pdf", metadata=dict.fromkeys(["Creator", "Producer", "CreationDate"]))
    return Picture(svg.getvalue().translate(_NOT_XML), pdf.getvalue(), 72 * box.width)


def save_drawing(draw: "Callable[[Canvas], None]", path: Path) -> None:
    """Write a drawing as SVG or PDF, whichever the file's name ends in."""
    if path.suffix.lower() not in (".svg", ".pdf"):
        raise InputError(f"{path}: a figure's name should end in .svg or .pdf")
    picture = render(Figure(path.stem, "", draw), path.stem)
    path.write_bytes(picture.pdf if path.suffix.lower() == ".pdf" else picture.svg.encode())
