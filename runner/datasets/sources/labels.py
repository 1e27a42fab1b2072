"""Which attributes of a multi-label file are its labels."""

import re
from pathlib import Path

from runner.datasets.dataset import Dataset
from runner.datasets.sources.file_names import stem, without_side
from runner.datasets.text import quoted, read_text
from runner.datasets.xml_scan import scan_xml
from runner.errors import InputError, suggest
from runner.settings import Limits

_MEKA_OPTION = re.compile(r"(?:^|[:\s])-C\s*(-?\d{1,9})(?![\d.])")
_MULAN_ROOT = re.compile(r"<(\w+:)?labels[\s>]")


def find_labels(dataset: Dataset, path: Path, limits: Limits) -> list[str] | None:
    """Labels in the file's order. Mulan's XML wins, since filters leave a stale ``-C`` in the relation's name."""
    names = dataset.names
    for name in dict.fromkeys([stem(path.name), without_side(stem(path.name))]):
        xml = path.with_name(f"{name}.xml")
        if xml.is_file() and _MULAN_ROOT.search(text := read_text(xml, limits=limits)):
            return _mulan_labels(text, str(xml), names, limits)
    return dataset.labels or meka_labels(dataset.relation, names)


def meka_labels(relation: str, names: list[str]) -> list[str] | None:
    """``-C n`` in the relation's name means the first n attributes, ``-C -n`` the last.

    >>> meka_labels("taste: -C -2", ["mass", "sweet", "sour"])
    ['sweet', 'sour']
    """
    match = _MEKA_OPTION.search(relation.partition("weka.")[0])
    count = int(match[1]) if match else 0
    if not 0 < abs(count) <= len(names):
        return None
    return names[:count] if count > 0 else names[count:]


def _mulan_labels(text: str, source: str, names: list[str], limits: Limits) -> list[str]:
    is_label = dict.fromkeys(names, False)

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        if tag == "label":
            name = attributes.get("name", "")
            if name not in is_label:
                raise InputError(f"{source}: the label {quoted(name)} is not in the data; {suggest(name, names)}")
            is_label[name] = True

    scan_xml(text.lstrip(), source, limits, on_element)
    return [name for name in names if is_label[name]]
