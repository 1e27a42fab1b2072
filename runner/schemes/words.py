"""The syntax of Weka's command lines: words, double quotes and backslashes."""

import re
from collections.abc import Iterable
from decimal import Decimal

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


def java_double(number: float) -> str:
    """A number as Java prints it.

    >>> [java_double(number) for number in (1, 0.25, 1e-8, 12345678.0)]
    ['1.0', '0.25', '1.0E-8', '1.2345678E7']
    """
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    sign, digits, _ = (exact := Decimal(repr(float(number))).normalize()).as_tuple()
    first, *rest = map(str, digits)
    return f"{'-' if sign else ''}{first}.{''.join(rest) or 0}E{exact.adjusted()}"


def is_option(word: str) -> bool:
    return word == "--" or (word != "-Infinity" and bool(re.fullmatch(r"-[A-Za-z][\w-]*", word)))


def group_options(words: list[str]) -> dict[str, list[str | None]]:
    """Each option with its values, None standing for a flag. A nested scheme's options join its class name.

    >>> group_options("-Q -W J48 -I 5 -- -M 3".split())
    {'-Q': [None], '-W': ['J48 -M 3'], '-I': ['5']}
    """
    options: dict[str, list[str | None]] = {}
    rest, last = [word for word in words if word], ""
    while rest:
        word = rest.pop(0)
        if word != "--":
            takes_value = is_option(word) and rest and not is_option(rest[0])
            options.setdefault(last := word, []).append(rest.pop(0) if takes_value else None)
            continue
        # The rest belongs to the scheme after -W. BayesNet alone has two such parts: -Q up to -E, and then -E.
        owner = last if last in ("-Q", "-E") and "-W" not in options and options[last][-1] else "-W"
        end = rest.index("-E") if owner == "-Q" and "-E" in rest else len(rest)
        if end:
            values = options.setdefault(owner, [None])
            values[-1] = f"{values[-1] or ''} {join_options(rest[:end])}".strip()
        del rest[:end]
    return options
