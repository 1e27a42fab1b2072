"""A small copy of the figures' font, which makes writing a PDF several times as fast.

matplotlib cuts a font down for each PDF anew, and with the whole DejaVu Sans that takes longer than the drawing.
"""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.report import style

CHARACTERS = frozenset([*map(chr, range(256)), *"–−…←→▲▼≤≥≠"])
_FAMILY = "arff-runner's small font"


@cache
def folder() -> TemporaryDirectory:
    """Make a folder that is removed when the process ends."""
    return TemporaryDirectory(prefix="arff-runner-", ignore_cleanup_errors=True)


@cache
def small_font(weight: str) -> str:
    """Make a copy of the font that has only ``CHARACTERS``, and return the family under which matplotlib finds it."""
    from fontTools import subset
    from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager

    options = subset.Options(hinting=False, legacy_kern=True)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=sorted(map(ord, CHARACTERS)))
    path = Path(folder().name) / f"{weight}-{os.getpid()}.ttf"
    whole = findfont(FontProperties(family=style.RC["font.sans-serif"][0], weight=weight))
    with subset.load_font(str(whole), options) as font:
        subsetter.subset(font)
        font.save(path)
    fontManager.ttflist.append(FontEntry(fname=str(path), name=_FAMILY, weight=weight, size="scalable"))
    return _FAMILY
