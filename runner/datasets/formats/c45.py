"""C4.5's files: rows in ``NAME.data`` and ``NAME.test``, and their columns in ``NAME.names``."""

import re
from pathlib import Path

from runner.datasets.arff.reader import parse_data
from runner.datasets.arff.writer import quote
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.sources.file_names import stem
from runner.datasets.text import read_text
from runner.settings import Limits
from runner.words import unused_name

EXTENSIONS = (".data", ".test")
_UNUSED = (["ignore"], ["label"])
_COMMENT = re.compile(r"\|.*")
_CLOSING_PERIOD = re.compile(r"\.[ \t]*$", re.MULTILINE)


def parse_c45(text: str, path: Path, source: str, limits: Limits) -> Dataset | None:
    """Read the rows, if a .names file beside them declares their columns. Many such files are only prose."""
    names = path.with_name(f"{stem(path.name)}.names")
    class_name, columns = _declared_columns(read_text(names, limits=limits) if names.is_file() else "")
    lines = _CLOSING_PERIOD.sub("", _COMMENT.sub("", text)).split("\n")
    rows = [[cell.strip() or "?" for cell in line.split(",")] if line.strip() else [] for line in lines]
    if len(columns) < 2 or len(columns) != next((len(row) for row in rows if len(row) > 1), 0):
        return None
    attributes = []
    for j, (name, values) in enumerate(columns.items()):
        if re.fullmatch(r"discrete +\d+", values[0]):  # the rows give the labels
            values = [row[j] for row in rows if len(row) > j and row[j] != "?"]
        attributes.append(_attribute(name, values))
    lines = [",".join("?" if cell == "?" else quote(cell) for cell in row) for row in rows]
    dataset = parse_data(stem(source), attributes, "\n".join(lines), source, limits)
    dataset.drop([name for name, values in columns.items() if values in _UNUSED])
    dataset.class_name = class_name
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


def _declared_columns(text: str) -> tuple[str, dict[str, list[str]]]:
    """Read the class's name, and each column's values or type. Text that is no list of declarations has no columns.

    The first entry lists the classes of a last column or, as C5.0 allows, names the column that holds the class.
    """
    text = re.sub(r",\s+", ",", _COMMENT.sub("", text))
    entries = [entry.strip() for entry in re.split(r"\.(?!\S)|\n", text) if entry.strip()]
    if not entries or ":" in entries[0] or not all(re.match(r"[^:]+:", entry) for entry in entries[1:]):
        return "", {}
    declared = {name.strip(): values for name, values in (entry.split(":", 1) for entry in entries[1:])}
    class_name = entries[0] if entries[0] in declared else unused_name("class", declared)
    declared.setdefault(class_name, entries[0])
    return class_name, {name: [value.strip() for value in values.split(",")] for name, values in declared.items()}


def _attribute(name: str, values: list[str]) -> Attribute:
    if values == ["continuous"]:
        return Attribute(name, "numeric")
    if values in _UNUSED:
        return Attribute(name, "string")
    return Attribute(name, "nominal", tuple(dict.fromkeys(values)))
