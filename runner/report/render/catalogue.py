"""The number, file name and anchor of each table, figure and section, which all formats share."""

from typing import NamedTuple

from runner.report.document import Document, Figure, Section, Table, walk
from runner.report.names import safe_names


class Entry(NamedTuple):
    number: int
    name: str


class Catalogue:
    """Look a block up with ``catalogue[block]``."""

    def __init__(self, document: Document) -> None:
        in_order = [*document.at("short"), *document.at("detail")]
        blocks = list({id(block): block for block in walk(in_order)}.values())
        self.tables = [block for block in blocks if isinstance(block, Table)]
        self.figures = [block for block in blocks if isinstance(block, Figure)]
        sections = [block for block in blocks if isinstance(block, Section)]
        self._entries: dict[int, Entry] = {}
        for members, names in (
            (self.tables, [table.name for table in self.tables]),
            (self.figures, [figure.name for figure in self.figures]),
            (sections, [section.title for section in sections]),
        ):
            for number, (block, name) in enumerate(zip(members, safe_names(names), strict=True), 1):
                self._entries[id(block)] = Entry(number, name)

    def __getitem__(self, block: Table | Figure | Section) -> Entry:
        return self._entries[id(block)]
