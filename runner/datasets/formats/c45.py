"""C4.5's files: rows in ``NAME.data`` and ``NAME.test``, and their columns in ``NAME.names``."""

import re
from pathlib import Path

from runner.datasets.arff.reader import parse_data
from runner.datasets.arff.writer import quote
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.sources.file_names import stem
from runner.datasets.text import read_text
from runner.settings import Limits

EXTENSIONS = (".data", ".test")
_COMMENT = re.compile(r"\|.*")
_CLOSING_PERIOD = re.compile(r"\.[ \t]*$", re.MULTILINE)


def parse_c45(text: str, path: Path, source: str, limits: Limits) -> Dataset | None:
    """The rows, or None unless a .names file beside them declares their columns. Many such files are only prose."""
    names = path.with_name(f"{stem(path.name)}.names")
    columns = _declared_columns(read_text(names, limits=limits)) if names.is_file() else {}
    rows = [line.split(",") for line in _CLOSING_PERIOD.sub("", _COMMENT.sub("", text)).split("\n")]
    if len(columns) < 2 or len(columns) != next((len(row) for row in rows if len(row) > 1), 0):
        return None
    lines = [",".join("?" if cell == "?" else quote(cell) for cell in map(str.strip, row) if cell) for row in rows]
    attributes = [_attribute(name, values) for name, values in columns.items()]
    dataset = parse_data(stem(source), attributes, "\n".join(lines), source, limits)
    dataset.drop([name for name, values in columns.items() if values == ["ignore"]])
    dataset.notes.append(f"The columns are those that {names.name} declares, in C4.5's format.")
    return dataset


def without_punctuation(text: str) -> str:
    r"""Remove C4.5's comments and closing periods, if every row has such a period.

    >>> without_punctuation("|test\n1, ripe.\n")
    '\n1, ripe\n'
    """
    bare = _COMMENT.sub("", text)
    rows = [line.rstrip() for line in bare.split("\n") if line.strip()]
    return _CLOSING_PERIOD.sub("", bare) if rows and all("," in row and row[-1] == "." for row in rows) else text


def _declared_columns(text: str) -> dict[str, list[str]]:
    """Each column's values or type, with the class last; nothing if the text is not a list of declarations."""
    text = re.sub(r",\s+", ",", _COMMENT.sub("", text))
    entries = [entry.strip() for entry in re.split(r"\.(?!\S)|\n", text) if entry.strip()]
    if not entries or ":" in entries[0] or not all(re.match(r"[^:]+:(?!\s*discrete\b)", one) for one in entries[1:]):
        return {}
    pairs = [entry.split(":", 1) for entry in [*entries[1:], f"class:{entries[0]}"]]
    return {name.strip(): [value.strip() for value in values.split(",")] for name, values in pairs}


def _attribute(name: str, values: list[str]) -> Attribute:
    if values == ["continuous"]:
        return Attribute(name, "numeric")
    if values == ["ignore"]:
        return Attribute(name, "string")
    return Attribute(name, "nominal", tuple(dict.fromkeys(values)))
