"""How Weka splits a line of ARFF into tokens, and what it takes for a number.

Commas, spaces and control characters separate. Outside quotes ``%`` starts a comment, and a brace stands alone.
A token keeps its quotes until `unquote`, since ``'?'`` and ``'{'`` are ordinary text.
"""

import re
from itertools import islice

_WORD = r"""[^\x00-\x20,%'"{}]++"""
_SINGLE, _DOUBLE = (rf"{quote}(?:[^{quote}\\\n]++|\\.)*+" for quote in "'\"")
_OTHER = rf"""{_SINGLE}'?|{_DOUBLE}"?|[{{}}]|%.*"""
TOKEN = re.compile(rf"{_WORD}|{_OTHER}")
SPACED_TOKEN = re.compile(rf"{_WORD}(?: ++{_WORD})*+|{_OTHER}")
"""KEEL's rule: only commas separate, so a label may hold spaces."""
LONE_VALUE = re.compile(rf"""[ \t]*+({_WORD}|{_SINGLE}'|{_DOUBLE}")[ \t]*+""")
BRACES = ("{", "}")

_INSIDE_QUOTES = {"'": re.compile(_SINGLE), '"': re.compile(_DOUBLE)}
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)")
_BLANKS = "".join(map(chr, range(33)))
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_DECIMAL = re.compile(r"([+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?)[dDfF]?|([+-]?(?:NaN|Infinity))", re.ASCII)
_HEXADECIMAL = re.compile(r"([+-]?0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]++)p[+-]?\d{1,3})[df]?", re.ASCII | re.IGNORECASE)


class LineError(ValueError):
    """What is wrong with a line; whoever reads the lines adds the file and the number."""


def split_line(line: str, token: re.Pattern[str] = TOKEN, at_most: int | None = None) -> list[str]:
    """The line's tokens, less its comment. ``at_most`` keeps an endless line from filling the memory.

    >>> split_line("1.5,, 'a b' {2} % note")
    ['1.5', "'a b'", '{', '2', '}']
    """
    short = len(line) < 1_000_000
    if short and token is TOKEN and line.isprintable() and not any(mark in line for mark in "%'\""):  # the same, faster
        return line.replace(",", " ").replace("{", " { ").replace("}", " } ").split()
    tokens = token.findall(line) if short else [match[0] for match in islice(token.finditer(line), at_most)]
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    return tokens


def unquote(token: str) -> str:
    r"""The text that a token stands for. As in Weka, the line's end closes an open quote.

    >>> unquote(r"'it\'s'")
    "it's"
    """
    inside = _INSIDE_QUOTES.get(token[0])
    match = inside and inside.match(token)
    return _ESCAPE.sub(_unescape, match[0][1:]) if match else token


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def java_number(text: str) -> float:
    """The number as Java reads it: ``1d`` and ``Infinity`` are numbers, ``inf`` and ``1_0`` raise ValueError."""
    text = text.strip(_BLANKS)
    if match := _DECIMAL.fullmatch(text):
        return float(match[1] or match[2])
    if match := _HEXADECIMAL.fullmatch(text):
        return float.fromhex(match[1])
    raise ValueError(text)
