"""Turns pydantic's errors about a table of settings into messages for users."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from runner.errors import InputError, suggest
from runner.settings import Settings

Location = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""
Model = TypeVar("Model", bound=Settings)

_EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text in quotes",
    "bool_type": "true or false, without quotes",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
}


def validated(model: type[Model], table: Any, owner: str) -> Model:
    """Check settings that were given in Python. ``owner``, such as a function's name, starts each message."""
    try:
        return model.model_validate(table)
    except ValidationError as failure:
        problems = explain_errors(model, failure)
    raise InputError("\n".join(f"{owner}: {sentence(where, problem)}" for where, problem in problems.items()))


def sentence(location: Location, problem: str) -> str:
    """The problem, after the name of its key. Lists count from 1.

    >>> sentence(("learners", 1, "kind"), "is missing")
    'learners[2].kind is missing'
    """
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    return f"{name} {problem}" if name else problem


def explain_errors(
    model: type[Settings],
    failure: ValidationError,
    also: Sequence[str] = (),
    home_of: Callable[[str], str | None] = lambda key: None,
) -> dict[Location, str]:
    """What is wrong with each of the first ten wrong keys, as words to follow the key's name.

    ``also`` lists keys that are allowed beside the model's. ``home_of`` says where else an unknown key belongs.
    """
    problems: dict[Location, str] = {}
    for error in failure.errors():
        is_unknown = error["type"] == "extra_forbidden"
        where, owner = _locate(model, error["loc"], is_unknown)
        keys = [*owner.file_keys(), *(also if owner is model else ())]
        problems.setdefault(where, _unknown_key(str(where[-1]), keys, home_of) if is_unknown else _wrong_value(error))
    return dict(list(problems.items())[:10])


def table_in(annotation: Any) -> type[Settings] | None:
    """The table of settings that a type holds, as ``list[Step] | None`` holds ``Step``."""
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return annotation
    return next(filter(None, map(table_in, get_args(annotation))), None)


def _locate(model: type[Settings], path: Location, is_unknown: bool) -> tuple[Location, type[Settings]]:
    """Pydantic's path without the names of union members, and the table that holds its last key."""
    owner = model
    table: type[Settings] | None = model
    for position, part in enumerate(path):
        if isinstance(part, int):
            continue
        if table is None:
            return path[:position], owner
        owner, table = table, table_in(table.file_keys().get(part))
        if part not in owner.file_keys() and not is_unknown:
            return path[:position], owner
    return path, owner


def _unknown_key(key: str, keys: list[str], home_of: Callable[[str], str | None]) -> str:
    if key.lower() in keys:
        return "is given twice"
    if home := home_of(key):
        return f"is not a known key here; it belongs {home}"
    return f"is not a known key; {suggest(key, keys)}"


def _wrong_value(error: Any) -> str:
    kind, value = error["type"], error["input"]
    if kind == "missing":
        return "is missing"
    if kind == "value_error":
        return str(error["ctx"]["error"])
    shown = json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    shown = shown if len(shown) <= 60 else shown[:59] + "…"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return f"is {shown}; {suggest(value, choices)}"
    if kind in _EXPECTED:
        return f"is {shown}; it should be {_EXPECTED[kind]}"
    return f"is {shown}; " + re.sub(r"^(Input|String|List|Value) should", "it should", error["msg"])
