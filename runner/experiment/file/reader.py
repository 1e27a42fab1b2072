"""Reading an experiment file, and saying where and how it is wrong."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from runner.datasets.text import read_text
from runner.errors import InputError, suggest
from runner.experiment.file.schema import Experiment
from runner.settings import Settings

Location = tuple[str | int, ...]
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
_SYNTAX_HINTS = (
    (r"[“”‘’]", 'use plain quotes ("), not curly ones'),
    (r"[^\S \t]|[\u200b\ufeff]", "it has a no-break or invisible space, as pasted text may; type the spaces again"),
    (r'"[^"]*\\', "in a path, write / for \\, or put it in single quotes"),
    (r"\b(True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"\bNone\b", 'write "None" in quotes'),
    (r"=\s*\d+,\d+\s*(#|$)", "write a decimal point, not a comma"),
    (r"=\s*\[?\s*[A-Za-z]", "text needs quotes"),
    (r"^\s*\[learners\]", "write [[learners]], with two brackets, for each learner"),
    (r"^\s*\w+\s*:", "write key = value"),
)
_MAX_LINES_SEARCHED = 2000


@dataclass(frozen=True)
class Source:
    """The text of an experiment file."""

    path: Path
    text: str

    def error(self, location: Location, problem: str) -> InputError:
        """``study.toml, line 9: learners[2].reuse`` and then the problem. Lists count from 1."""
        line = self._line(location)
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {name and f'{name} '}{problem}")

    def validate(self, model: type[Model], table: Any, location: Location = (), also: Sequence[str] = ()) -> Model:
        """Check a table, which stands at ``location`` and may ``also`` hold keys that the model lacks."""
        try:
            return model.model_validate(table)
        except ValidationError as failure:
            errors = failure.errors()
        problems: dict[Location, str] = {}
        for error in errors:
            where, owner = _locate(model, error["loc"], unknown=error["type"] == "extra_forbidden")
            keys = [*owner.file_keys(), *(also if owner is model else ())]
            problems.setdefault((*location, *where), _explain(error, keys))
        raise InputError("\n".join(str(self.error(*problem)) for problem in list(problems.items())[:10]))

    def _line(self, location: Location) -> int | None:
        """Where a key is written: in the last statement of the shortest start of the file that has it."""
        lines = self.text.split("\n")
        if not location or len(lines) > _MAX_LINES_SEARCHED:
            return None
        start = 0
        for end in range(1, len(lines) + 1):
            try:
                value: Any = tomllib.loads("\n".join(lines[:end]) + "\n")
                for part in location:
                    value = value[part]
            except tomllib.TOMLDecodeError:
                continue
            except (LookupError, TypeError):
                start = end
                continue
            word = re.compile(rf"\b{re.escape(str(location[-1]))}\s*=")
            hits = [number for number in range(start, end) if word.search(lines[number])]
            return (hits[0] if len(hits) == 1 else start) + 1
        return self._line(location[:-1])


@dataclass(frozen=True)
class ExperimentFile(Source):
    """A file whose tables are valid. Its learners' settings and its data are yet to be checked."""

    experiment: Experiment

    @property
    def folder(self) -> Path:
        """What the file's paths are relative to."""
        return self.path.parent


def read_experiment(path: Path) -> ExperimentFile:
    source = Source(path, re.sub(r"\r\n?", "\n", read_text(path)))
    try:
        tables = tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(source, error) from None
    except RecursionError:
        raise InputError(f"{path}: its lists or tables are nested too deeply") from None
    experiment = source.validate(Experiment, tables)
    if _depth(tables) > experiment.limits.nesting:
        raise InputError(f"{path}: values are nested more than {experiment.limits.nesting} deep; see [limits] nesting")
    return ExperimentFile(path, source.text, experiment)


def _depth(tables: dict[str, Any]) -> int:
    depth, level = 0, list(tables.values())
    while nested := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
    return depth


def _syntax_error(source: Source, error: tomllib.TOMLDecodeError) -> InputError:
    if re.search(r"(?im)^\s*@relation\b", source.text) or source.path.suffix.lower() in (".csv", ".tsv"):
        return InputError(f"{source.path} is data, not an experiment file; write one with: init --data {source.path}")
    lines = source.text.rstrip().split("\n")
    cause, _, position = str(error).partition(" (at ")
    number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", position)) else len(lines)
    hints = [hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, lines[number - 1])]
    return InputError(f"{source.path}, line {number}: not valid TOML ({cause}){f'; {hints[0]}' if hints else ''}")


def _table_in(annotation: Any) -> type[Settings] | None:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)


def _locate(model: type[Settings], path: Location, unknown: bool) -> tuple[Location, type[Settings]]:
    """Pydantic's path without the names of union members, and the table that holds its last key."""
    owner = model
    table: type[Settings] | None = model
    for position, part in enumerate(path):
        if isinstance(part, int):
            continue
        if table is None:
            return path[:position], owner
        owner, table = table, _table_in(table.file_keys().get(part))
        if part not in owner.file_keys() and not unknown:
            return path[:position], owner
    return path, owner


def home_of(key: str) -> str | None:
    """Where a key belongs that was written under the wrong table."""
    if key in Experiment.file_keys():
        return "at the top of the file, above the first [table]"
    for name, annotation in Experiment.file_keys().items():
        if (table := _table_in(annotation)) and key in table.file_keys():
            return {"datasets": "in an entry of datasets", "learners": "under [[learners]]"}.get(
                name, f"under [{name}]"
            )
    return None


def _explain(error: Any, keys: list[str]) -> str:
    kind, value = error["type"], error["input"]
    shown = json.dumps(value, default=str, ensure_ascii=False)
    shown = shown if len(shown) <= 60 else shown[:59] + "…"
    if kind == "extra_forbidden":
        key = str(error["loc"][-1])
        if key.lower() in keys:
            return "is given twice"
        home = home_of(key)
        return f"is not a known key{f' here; it belongs {home}' if home else f'; {suggest(key, keys)}'}"
    if kind == "missing":
        return "is missing"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return f"is {shown}; {suggest(value, choices)}"
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind in _EXPECTED:
        return f"is {shown}; it should be {_EXPECTED[kind]}"
    return f"is {shown}; " + re.sub(r"^(Input|String|List|Value) should", "it should", error["msg"])
