"""The syntax of Weka's command lines: words, double quotes and backslashes."""

import re
from collections.abc import Iterable

from runner.errors import InputError

_WORD = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s"]\S*)|("))', re.DOTALL)
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPED = str.maketrans({"\\": "\\\\", '"': '\\"', "'": "\\'", "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def unescape(text: str) -> str:
    """What stood between Weka's quotes, with its backslashes resolved. Other backslashes stay, as in a path."""
    return re.sub(r"""\\([\\'"%nrt])""", lambda found: _UNESCAPED.get(found[1], found[1]), text)


def split_options(text: str) -> list[str]:
    r"""The words of an option string. A nested specification stays one word.

    >>> split_options(r'-K 3 -A "Search -A \"Distance -D\""')
    ['-K', '3', '-A', 'Search -A "Distance -D"']
    """
    words = []
    for found in _WORD.finditer(text.strip()):
        quoted, bare, unclosed = found.groups()
        if unclosed:
            raise InputError(f"a double quote is not closed in: {text}")
        words.append(bare if quoted is None else unescape(quoted))
    return words


def join_options(words: Iterable[str]) -> str:
    r"""The inverse of `split_options`.

    >>> print(join_options(["-A", 'Search -A "Distance -D"']))
    -A "Search -A \"Distance -D\""
    """
    return " ".join(f'"{word.translate(_ESCAPED)}"' if re.search(r"""[\s"']|^$""", word) else word for word in words)


def number_or_text(word: str) -> float | str:
    """A value in the form in which two spellings of it are equal: ``1``, ``1.0`` and ``1.0E0``."""
    return float(word) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", word) else word


def spell(value: object) -> str:
    """A value as an option's word, without a needless ``.0``."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
