"""Counts and names in sentences."""

import re
from collections.abc import Iterable, Mapping, Sequence


def count(n: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "fit"), count(6000, "fit"), count(2, "class", "classes")
    ('1 fit', '6,000 fits', '2 classes')
    """
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def ordinal(n: int) -> str:
    """
    >>> [ordinal(n) for n in (1, 2, 3, 4, 12, 23)]
    ['1st', '2nd', '3rd', '4th', '12th', '23rd']
    """
    ending = "th" if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return f"{n}{ending}"


def listing(names: Iterable[str], most: int = 8, word: str = "and") -> str:
    """
    >>> listing("abc"), listing("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} more"]
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def with_choices(text: str, choices: Mapping[str, Sequence[str]]) -> str:
    """Widen the description of a grid's first variant to all its variants, given the values of each varied setting.

    >>> with_choices("kNN with k = 1", {"k": ["1", "3", "5"], "weighting": ["none", "inverse"]})
    'kNN with k = 1, 3 or 5, and with weighting = none or inverse'
    """
    others = []
    for setting, values in choices.items():
        all_values = listing(values, len(values), "or")
        found = list(
            re.finditer(rf"\b({re.escape(setting.rpartition('.')[2])} ?= ?){re.escape(values[0])}(?!\.?\w)", text)
        )
        if len(found) == 1:
            text = text[: found[0].end(1)] + all_values + text[found[0].end() :]
        else:
            others.append(f"{setting} = {all_values}")
    return f"{text}{', and' if ' with ' in text else ''} with {' and '.join(others)}" if others else text


def unused_name(name: str, taken: Iterable[str]) -> str:
    """
    >>> unused_name("J48", ["J48", "IBk"])
    'J48 (2)'
    """
    names = set(taken)
    return next(new for new in (name, *(f"{name} ({n})" for n in range(2, len(names) + 3))) if new not in names)


def quoted_listing(names: Iterable[str]) -> str:
    return listing(f'"{name}"' for name in names)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: object) -> str:
    """Join the parts that are not empty, None or False.

    >>> sentences("One.", 1 > 2 and "Two.", "", "Three.")
    'One. Three.'
    """
    return " ".join(str(part) for part in parts if part)
