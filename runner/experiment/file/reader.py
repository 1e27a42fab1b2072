"""Reads an experiment from a TOML file or a dictionary, and says where and how it is wrong."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from runner.datasets.spec import is_frame
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.experiment.file.schema import Experiment
from runner.messages import Location, Model, explain_errors, sentence, table_in

_SYNTAX_HINTS = (
    (r"[“”‘’]", 'use plain quotes ("), not curly ones'),
    (r"[^\S \t]|[\u200b\ufeff]", "it has a no-break or invisible space, as pasted text may; type the spaces again"),
    (r'"[^"]*\\', "in a path, write / for \\, or put it in single quotes"),
    (r'=\s*"[^"]*"[^\s,\]}#].*"', "the text has double quotes inside it, so put it in single quotes"),
    (r"\b(True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"\bNone\b", 'write "None" in quotes'),
    (r"=\s*\d+,\d+\s*(#|$)", "write a decimal point, not a comma"),
    (r"=\s*\[?\s*[A-Za-z]", "text needs quotes"),
    (r"^\s*\[learners\]", "write [[learners]], with two brackets, for each learner"),
    (r"^\s*\w+\s*:", "write key = value"),
)
_INNER_QUOTES = re.compile(r'\s*(\w+\s*=\s*\[?\s*)?"([^"]*\s-\w+ +".*)"(\s*,?\s*\]?)\s*(?:#.*)?')
"""Options with double quotes of their own, as Weka's "Copy configuration" gives them, between double quotes."""
_MAX_LINES_SEARCHED = 2000
_DEEPEST = 100
"""The depth at which a dictionary is taken to hold itself."""


@dataclass(frozen=True)
class Source:
    """The text of an experiment file."""

    path: Path
    text: str
    is_file: bool = field(default=True, kw_only=True)
    """False if the text was written from a dictionary, so that its lines mean nothing to the user."""

    def error(self, location: Location, problem: str) -> InputError:
        """An error that starts with the place, as in ``study.toml, line 9: learners[2].reuse``."""
        if not self.is_file:
            return InputError(f"the experiment: {sentence(location, problem)}")
        line = self._line(location)
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {sentence(location, problem)}")

    @contextmanager
    def blame(self, location: Location, value: str) -> Iterator[None]:
        """Put the place and its value before an error from code that knows neither."""
        try:
            yield
        except InputError as error:
            raise self.error(location, f'is "{value}": {error}') from None

    def validate(self, model: type[Model], table: Any, location: Location = (), also: Sequence[str] = ()) -> Model:
        """Check a table, which stands at ``location`` and may ``also`` hold keys that the model lacks."""
        try:
            return model.model_validate(table)
        except ValidationError as failure:
            problems = explain_errors(model, failure, also, home_of)
        raise InputError("\n".join(str(self.error((*location, *where), text)) for where, text in problems.items()))

    def _line(self, location: Location) -> int | None:
        """Find the line of a key, by parsing longer and longer prefixes of the file."""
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


def read_experiment(given: str | PathLike[str] | Mapping[str, Any]) -> ExperimentFile:
    """Read a TOML file, or a dictionary of the same shape, whose paths start from the working folder."""
    if isinstance(given, Mapping):
        source = Source(Path("experiment.toml"), "", is_file=False)
        tables = _as_toml_values(given, (), source)
        text = tomli_w.dumps(_without_frames(tables))
    elif isinstance(given, str | PathLike):
        source = Source(Path(given), text := read_text(Path(given)))
        tables = _parse(source)
    else:
        raise InputError(f"an experiment is a TOML file's path or a dictionary, not a {type(given).__name__}")
    experiment = source.validate(Experiment, tables)
    if _depth(tables) > experiment.limits.nesting:
        raise source.error((), f"values are nested more than {experiment.limits.nesting} deep; see [limits] nesting")
    return ExperimentFile(source.path, text, experiment, is_file=source.is_file)


def _parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(source, error) from None
    except RecursionError:
        raise source.error((), "its lists or tables are nested too deeply") from None


def _as_toml_values(value: Any, location: Location, source: Source) -> Any:
    """Convert tuples, ranges, paths and NumPy's values to what a file would hold. A dataset's frame stays as it is."""
    if len(location) > _DEEPEST:
        raise source.error((), "its lists or tables are nested too deeply")
    if is_frame(value):
        if "datasets" in location and location[-1] == "frame":
            return value
        raise source.error(location, 'is a frame; write "datasets": [{"name": "mine", "frame": frame}]')
    if hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {
            str(key): _as_toml_values(item, (*location, str(key)), source)
            for key, item in value.items()
            if item is not None or "params" in location
        }
    if isinstance(value, list | tuple | range):
        return [_as_toml_values(item, (*location, position), source) for position, item in enumerate(value)]
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, str | int | float):
        return value
    if value is None:
        return "None"
    raise source.error(
        location,
        f"is a Python object ({type(value).__name__}); give text, numbers, lists and dictionaries, as in a file. "
        'A learner is written {"kind": "c45"} or {"estimator": "sklearn.svm.SVC", "params": {"C": 2}}',
    )


def _without_frames(value: Any) -> Any:
    """Put a description in the place of each frame, for the text that is stored with the results."""
    if isinstance(value, dict):
        return {key: _without_frames(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_frames(item) for item in value]
    return f"<a pandas frame of {len(value):,} rows and {value.shape[1]:,} columns>" if is_frame(value) else value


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
    hint = _syntax_hint(lines[number - 1])
    return InputError(f"{source.path}, line {number}: not valid TOML ({cause}){f'; {hint}' if hint else ''}")


def _syntax_hint(line: str) -> str | None:
    if match := _INNER_QUOTES.fullmatch(line):
        key, text, end = match.groups("")
        quote = "'''" if "'" in text else "'"
        return f"the text has double quotes inside it, so put it in single quotes: {key}{quote}{text}{quote}{end}"
    return next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line)), None)


def home_of(key: str) -> str | None:
    """Where a key belongs that was written under the wrong table."""
    if key in Experiment.file_keys():
        return "at the top of the file, above the first [table]"
    for name, annotation in Experiment.file_keys().items():
        if (table := table_in(annotation)) and key in table.file_keys():
            return {"datasets": "in an entry of datasets", "learners": "under [[learners]]"}.get(
                name, f"under [{name}]"
            )
    return None
