"""Folds as ARFF files, for ``export``."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from runner.datasets.arff.writer import format_arff
from runner.datasets.table import Split, Table
from runner.datasets.to_table import to_dataset
from runner.filters.views import View, prepare


def fold_files(table: Table, splits: Iterable[Split], relation: str, view: View) -> Iterator[tuple[str, str]]:
    """The name and text of each split's two ARFF files, with the class last, and of a table of the test rows."""
    table = table.keep([*table.header.predictor_positions, table.header.class_index])
    lines = ["repeat,fold,row"]
    for split in splits:
        encoder = prepare(table.take(split.train), view).encoder
        for side, rows in (("train", split.train), ("test", split.test)):
            part = table.take(rows)
            part = replace(part, header=encoder.header(table.header), X=encoder.transform(part.X))
            yield f"repeat{split.repeat}-fold{split.fold}-{side}.arff", format_arff(to_dataset(part, relation))
        lines += [f"{split.repeat},{split.fold},{row + 1}" for row in split.test.tolist()]
    yield "test-rows.csv", "\n".join(lines) + "\n"
