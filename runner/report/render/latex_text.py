"""Any text as LaTeX that pdflatex sets with no package, in either font encoding."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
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
_OTHER_SCRIPT = re.compile("[\u0370-\u03ff]{3,}|[\u0400-\u1dff\u2e80-\U0010ffff]+")


def transliteration(texts: Iterable[str]) -> Callable[[str], str]:
    """Make a function that spells words of other scripts in Latin letters, and keeps those of ``texts`` apart.

    >>> in_latin = transliteration(["张", "章", "Москва"])
    >>> in_latin("张"), in_latin("章"), in_latin("Москва")
    ('Zhang(U+5F20)', 'Zhang(U+7AE0)', 'Moskva')
    """
    foreign = {word for text in texts if not text.isascii() for word in _OTHER_SCRIPT.findall(text)}
    uses = Counter(map(anyascii, foreign))

    def spelled(match: re.Match[str]) -> str:
        latin = anyascii(match[0])
        return latin if latin and uses[latin] < 2 else f"{latin}({' '.join(f'U+{ord(c):04X}' for c in match[0])})"

    return lambda text: text if text.isascii() else _OTHER_SCRIPT.sub(spelled, text)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    r"""Escape a text. Accents and mathematical signs are kept; other characters are transliterated.

    >>> print(escape("50%_x ≤ χ²"), escape("Gámez"), escape("Москва"))
    50\%\_x $\leq$ $\chi$$^2$ G\'{a}mez Moskva
    """
    text = unicodedata.normalize("NFC", " ".join(text.split()))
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
