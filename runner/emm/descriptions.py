"""Patterns as text, such as ``depth >= 0.7 and soil != 'sand'``, and back.

The spelling is that of pandas' ``DataFrame.query``: a name that is no identifier stands in backticks.
"""

import ast
import keyword
import re

import numpy as np
import pandas as pd

from runner.datasets.dataset import number_label
from runner.emm.conditions import ABOVE, AT_LEAST, AT_MOST, BELOW, IS, IS_NOT, Condition, Descriptors, Pattern
from runner.errors import InputError, suggest

_SIGNS = {AT_MOST: "<=", AT_LEAST: ">=", IS: "==", IS_NOT: "!=", BELOW: "<", ABOVE: ">"}
_OPERATORS = {sign: operator for operator, sign in _SIGNS.items()} | {
    "=": IS, "≤": AT_MOST, "≥": AT_LEAST, "≠": IS_NOT, "<>": IS_NOT,
}  # fmt: skip
_WORDS = {
    AT_MOST: "is at most",
    AT_LEAST: "is at least",
    IS: "is",
    IS_NOT: "is not",
    BELOW: "is below",
    ABOVE: "is above",
}
_DATE_WORDS = _WORDS | {AT_MOST: "is on or before", AT_LEAST: "is on or after", BELOW: "is before", ABOVE: "is after"}
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_AND = r"\s+and\s+|\s*(?:&&?|∧)\s*"
_COMPARISON = rf"""\s*(?P<name>`(?:[^`]|``)*`|{_QUOTED}|[^`<>=!≤≥≠]+?)\s*(?P<sign><=|>=|==|!=|<>|[<>=≤≥≠])
    \s*(?P<value>{_QUOTED}|[^'"<>=≤≥≠]+?)"""
_PLAIN, _BRACKETED = (
    re.compile(rf"{form}(?:(?P<more>{_AND})|\s*\Z)", re.VERBOSE | re.IGNORECASE | re.DOTALL)
    for form in (_COMPARISON, rf"\s*\({_COMPARISON}\s*\)")
)


def describe(pattern: Pattern, descriptors: Descriptors) -> str:
    """Write a pattern as text, which `parse` reads back as a pattern with the same rows."""
    parts = []
    for condition in pattern:
        name, value = descriptors.names[condition.column], value_text(descriptors, condition.column, condition.value)
        if not name.isidentifier() or keyword.iskeyword(name):
            name = "`" + name.replace("`", "``") + "`"
        quote = descriptors.labels[condition.column] or descriptors.dates[condition.column]
        parts.append(f"{name} {_SIGNS[condition.operator]} {repr(value) if quote else value}")
    return " and ".join(parts)


def in_words(pattern: Pattern, descriptors: Descriptors) -> str:
    """Write a pattern for a sentence: "depth is at least 0.7 and soil is not sand"."""
    return " and ".join(
        f"{descriptors.names[column]} {(_DATE_WORDS if descriptors.dates[column] else _WORDS)[operator]} "
        + value_text(descriptors, column, value)
        for column, operator, value in pattern
    )


def value_text(descriptors: Descriptors, column: int, value: float) -> str:
    """A value of a column as a user knows it."""
    if labels := descriptors.labels[column]:
        return labels[int(value)]
    if descriptors.dates[column]:
        return str(np.datetime64(int(value), "ms")).removesuffix(".000").removesuffix("T00:00:00")
    return number_label(value)


def with_round_cuts(pattern: Pattern, descriptors: Descriptors) -> Pattern:
    """Round each cut to the fewest decimals that divide the whole column in the same place."""
    return tuple(_round_cut(condition, descriptors) for condition in pattern)


def _round_cut(condition: Condition, descriptors: Descriptors) -> Condition:
    if condition.operator not in (AT_MOST, AT_LEAST):
        return condition
    sign = 1 if condition.operator == AT_MOST else -1
    column, inside = sign * descriptors.data[condition.column], sign * condition.value
    outside = column[column > inside].min(initial=np.inf)
    if descriptors.dates[condition.column]:
        return condition._replace(value=float(sign * np.ceil(inside)))
    for decimals in range(16):
        nearest = round(inside, decimals)
        cut = nearest if nearest >= inside else round(nearest + 10.0**-decimals, decimals)
        if inside <= cut < outside:
            return condition._replace(value=sign * cut)
    return condition


def parse(text: str, descriptors: Descriptors) -> Pattern:
    """Read conditions joined by "and". Quotes may be left out where a name or a value has no sign in it."""
    conditions, position = [], 0
    while match := _next_condition(text, position, descriptors):
        column = _column(match["name"], descriptors)
        operator = _OPERATORS[match["sign"]]
        conditions.append(Condition(column, operator, _value(_unquote(match["value"]), column, operator, descriptors)))
        if not match["more"]:
            return tuple(conditions)
        position = match.end()
    raise InputError("""write conditions joined by "and", such as depth >= 0.7 and soil != 'sand'""")


def _next_condition(text: str, position: int, descriptors: Descriptors) -> re.Match[str] | None:
    """Match one condition. Brackets around it are dropped, unless the first belongs to a column's name."""
    plain = _PLAIN.match(text, position)
    if plain and _unquote(plain["name"]) in descriptors.names:
        return plain
    return _BRACKETED.match(text, position) or plain


def _unquote(text: str) -> str:
    if text.startswith("`"):
        return text[1:-1].replace("``", "`")
    if not re.fullmatch(_QUOTED, text, re.DOTALL):
        return text.strip()
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return text[1:-1]


def _column(written: str, descriptors: Descriptors) -> int:
    name = _unquote(written)
    if name not in descriptors.names:
        raise InputError(f'"{name}" is not a descriptor; {suggest(name, descriptors.names)}')
    return descriptors.names.index(name)


def _value(text: str, column: int, operator: int, descriptors: Descriptors) -> float:
    name = descriptors.names[column]
    if labels := descriptors.labels[column]:
        if operator not in (IS, IS_NOT):
            raise InputError(f'"{name}" is nominal, so it can be compared by == and != only')
        if text not in labels:
            raise InputError(f'"{name}" has no value "{text}"; {suggest(text, labels)}')
        return labels.index(text)
    try:
        if descriptors.dates[column]:
            moment = pd.to_datetime(text, format="ISO8601", utc=True).tz_localize(None)
            value = (moment.to_datetime64() - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
        else:
            value = float(text.replace("−", "-"))
    except ValueError:
        value = np.nan
    if np.isnan(value):
        wanted = "a date such as '2010-12-31'" if descriptors.dates[column] else "a number such as 0.7"
        raise InputError(f'"{name}" must be compared with {wanted}, not with "{text}"')
    return float(value)
