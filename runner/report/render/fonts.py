"""The fonts that a figure's PDF embeds."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_FIRST_EAST_ASIAN = "\u2e80"
_USUAL = frozenset(map(chr, range(256))) | frozenset("–−…←→▲▼≤≥≠")


def fallback_families(text: str) -> list[str]:
    """Installed fonts for the characters that matplotlib's own lacks, if the text has any."""
    from matplotlib.font_manager import fontManager

    if max(text) < _FIRST_EAST_ASIAN:
        return []
    installed = {font.name for font in fontManager.ttflist}
    return [family for family in EAST_ASIAN_FONTS if family in installed]


def use_lean_font(canvas: "Canvas", text: str) -> None:
    """Set the canvas's regular labels in a copy of their font that has little more than the characters of ``text``.

    Embedding the whole font's subset takes most of the time of a PDF, and matplotlib does it anew for each.
    """
    from matplotlib.text import Text

    path = _lean_font(_USUAL | set(text))
    for label in canvas.findobj(Text):
        font = label.get_fontproperties()
        if (font.get_family(), font.get_weight(), font.get_style()) == (["sans-serif"], "normal", "normal"):
            font.set_file(path)


@cache
def _scratch() -> TemporaryDirectory:
    """Removed when the process ends."""
    return TemporaryDirectory(prefix="arff-runner-", ignore_cleanup_errors=True)


@cache
def _lean_font(characters: frozenset[str]) -> Path:
    from fontTools import subset
    from matplotlib.font_manager import findfont

    options = subset.Options(hinting=False, legacy_kern=True)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    path = Path(_scratch().name) / f"{_lean_font.cache_info().currsize}.ttf"
    with subset.load_font(str(findfont(style.RC["font.sans-serif"][0])), options) as font:
        subsetter.subset(font)
        font.save(path)
    return path
