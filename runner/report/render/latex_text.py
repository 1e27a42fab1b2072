"""Any text as LaTeX that pdflatex sets with no package, in either font encoding."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

_SIGNS = {
    **{sign: rf"\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # at the start of a row they would be arguments of \\
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": "$<$", ">": "$>$", '"': r"\texttt{\char34}", "`": "{`}",
    "–": "{--}", "—": "{---}", "…": r"\dots{}", "‘": "{`}", "’": "'", "“": "{``}", "”": "{''}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "§": r"\S{}", "£": r"\pounds{}",
}  # fmt: skip
_MATH = {
    "×": r"\times", "±": r"\pm", "−": "-", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "·": r"\cdot",
    "→": r"\rightarrow", "←": r"\leftarrow", "↔": r"\leftrightarrow", "↑": r"\uparrow", "↓": r"\downarrow",
    "∞": r"\infty", "√": r"\surd", "∧": r"\wedge", "†": r"\dagger", "‡": r"\ddagger", "°": r"^\circ", "•": r"\bullet",
    "¹": "^1", "²": "^2", "³": "^3", "µ": r"\mu",
    "λ": r"\lambda", "Λ": r"\Lambda",
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_GREEK_WORD = re.compile("[\u0370-\u03ff]{3,}")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    r"""Accents and mathematical signs are kept; words in other scripts are transliterated.

    >>> print(escape("50%_x ≤ χ²"), escape("Gámez"), escape("Москва"))
    50\%\_x $\leq$ $\chi$$^2$ G\'{a}mez Moskva
    """
    text = _GREEK_WORD.sub(lambda word: anyascii(word[0]), unicodedata.normalize("NFC", " ".join(text.split())))
    return re.sub(r"(?<!\{)-(?=-)(?!-\})", "-{}", "".join(map(_character, text)))


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character.isascii():
        return character if character.isprintable() else ""
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return "".join(map(_character, anyascii(character)))
