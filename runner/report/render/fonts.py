"""The fonts that a figure's PDF embeds."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure as Canvas
    from matplotlib.text import Text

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
    """Set the canvas's upright labels in a copy of their font that has little more than the characters of ``text``.

    Embedding the whole font's subset takes most of the time of a PDF, and matplotlib does it anew for each.
    """
    characters = _USUAL | set(text)
    for label in _labels(canvas):
        font = label.get_fontproperties()
        if (font.get_family(), font.get_style()) == (["sans-serif"], "normal"):
            font.set_file(_lean_font(characters, font.get_weight()))


def _labels(artist: "Artist") -> Iterator["Text"]:
    """Like ``findobj``, which would first make the ticks of every hidden axis."""
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    if isinstance(artist, Text):
        yield artist
    elif not isinstance(artist, Axis) or getattr(artist.axes, "axison", True):
        for child in artist.get_children():
            yield from _labels(child)


@cache
def _scratch() -> TemporaryDirectory:
    """Removed when the process ends."""
    return TemporaryDirectory(prefix="arff-runner-", ignore_cleanup_errors=True)


@cache
def _lean_font(characters: frozenset[str], weight: int | str) -> Path:
    from fontTools import subset
    from matplotlib.font_manager import FontProperties, findfont

    options = subset.Options(hinting=False, legacy_kern=True)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    path = Path(_scratch().name) / f"{_lean_font.cache_info().currsize}.ttf"
    whole = findfont(FontProperties(family=style.RC["font.sans-serif"][0], weight=weight))
    with subset.load_font(str(whole), options) as font:
        subsetter.subset(font)
        font.save(path)
    return path
