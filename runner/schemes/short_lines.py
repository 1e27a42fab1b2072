"""Short forms of scheme lines, for names and for telling whether two lines mean the same. They are not for running."""

import re
from contextlib import suppress

from runner.errors import InputError
from runner.schemes.declaration import Scheme
from runner.schemes.lines import (
    COMMON_IGNORED,
    default_options,
    find_classes,
    ignored_options,
    read_line,
    split_line,
    write_line,
)
from runner.schemes.words import group_options, join_options, number_or_text, spell

_CLASS_NAME = re.compile(r"\.?(?:[a-z]\w*\.)*[A-Z]\w*[a-z\d]\w*(?:\s|$)|\.?(?:[a-z]\w*\.)+[A-Z]\w*(?:\s|$)")


def split_scheme(line: str) -> tuple[str, list[str]]:
    """The class name, in full if it is one that we implement, and the words after it.

    >>> split_scheme("j48 -M 5")
    ('weka.classifiers.trees.J48', ['-M', '5'])
    """
    name, words = split_line(line)
    known = _declaration(name)
    return known.weka_class() if known else name, words


def normalise(line: str) -> str:
    """A short form of any line, equal for all spellings of it. Defaults are left out, where we know them.

    >>> normalise("weka.classifiers.trees.J48 -M 5.0 -C 0.25 -batch-size 50")
    'J48 -M 5'
    >>> normalise("weka.classifiers.trees.LMT -M 15 -I -1.0")
    'LMT -I -1 -M 15'
    """
    with suppress(InputError):  # A line with an option that we lack is still told apart from others.
        line = write_line(read_line(line, Scheme)) or line
    return _shorten(line)


def line_title(line: str) -> str:
    """The class, with the classifiers and filters inside it.

    >>> line_title('meta.Dagging -F 10 -W weka.classifiers.trees.J48 -- -M 3')
    'Dagging (J48)'
    """
    with suppress(InputError):
        return read_line(line, Scheme).title()
    name, words = split_scheme(line)
    values = [value for values in group_options(words).values() for value in values if value]
    inside = [line_title(value) for value in values if _CLASS_NAME.match(value) and ".core." not in value.split()[0]]
    short = name.rpartition(".")[2]
    return f"{short} ({', '.join(inside)})" if inside else short


def is_default(declared: type[Scheme], option: str, values: list[str | None]) -> bool:
    """Whether an option with these values changes nothing in a scheme."""
    return option in ignored_options(declared) or _has_default(declared, option, values)


def _has_default(declared: type[Scheme], option: str, values: list[str | None]) -> bool:
    defaults = default_options(declared).get(option, [])
    return [_shorten_value(value) for value in values] == [_shorten_value(value) for value in defaults]


def _declaration(name: str) -> type[Scheme] | None:
    found = find_classes(name, Scheme)
    return found[0] if len({declared.weka_class() for declared in found}) == 1 else None


def _shorten(line: str) -> str:
    name, words = split_line(line)
    declared = _declaration(name)
    name = declared.weka_class() if declared else name
    parts = name.lstrip(".").split(".")
    # As much of the package as tells the class from others of the same name.
    endings = (".".join(parts[start:]) for start in reversed(range(len(parts))))
    short = [next((e for e in endings if all(c.weka_class() == name for c in find_classes(e, Scheme))), name)]
    for option, values in sorted(group_options(words).items()):
        if option not in COMMON_IGNORED and not (declared and _has_default(declared, option, values)):
            for value in map(_shorten_value, values):
                short += [option] if value is None else [option, value]
    return join_options(short)


def _shorten_value(value: str | None) -> str | None:
    if value and _CLASS_NAME.match(value):
        with suppress(InputError):
            return _shorten(value)
    return value and spell(number_or_text(value))
