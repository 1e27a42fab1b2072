"""Any scheme of the real Weka, as a learner."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.datasets.table import Table
from runner.learners.base import BOTH_TASKS, Learner, Model, Output
from runner.learners.rules.zero_r import ZeroR
from runner.schemes.declaration import WekaOptions
from runner.schemes.lines import split_line
from runner.schemes.short_lines import line_title, normalise
from runner.schemes.words import group_options

VERSION = 1
"""Part of a stored result's key, with the jar's hash and the line."""


@dataclass
class JarModel(Model):
    saved: bytes
    """The model, as Java serialises it."""
    text: str
    with_texts: bool
    """Whether the scheme took the string attributes."""

    def output(self, rows: Table) -> Output:
        from runner.learners.adapters import java

        return java.predict(
            Path(self.learner.jar), self.learner.line, self.saved, rows if self.with_texts else _without_texts(rows)
        )

    def describe(self) -> str:
        return self.text


class JarLearner(Learner):
    """A scheme line, run by Weka's command line on the file's own columns.

    If Weka says that the scheme cannot handle string attributes, they are left out, as they are for our learners.
    """

    kind = "weka"
    tasks = BOTH_TASKS
    handles = frozenset({"weights", "sparse", "text"})
    depends_on = frozenset({"names", "layout"})

    line: str
    jar: str
    """The jar's path."""
    jar_digest: str

    def settings(self, changed_only: bool = False) -> dict[str, Any]:
        return {"line": self.line}

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        yield "jar", (self.jar_digest, VERSION)

    def libraries(self) -> dict[str, str]:
        from runner.learners.adapters import java

        return {"weka": java.weka_version(Path(self.jar))}

    def for_warm_up(self) -> Learner:
        return ZeroR()

    def to_weka(self) -> WekaOptions | None:
        return group_options(split_line(self.line)[1])

    def weka_class(self) -> str:  # type: ignore[override]
        return self.line.partition(" ")[0]

    def title(self) -> str:
        return line_title(self.line)

    def description(self) -> str:
        return f"{normalise(self.line)}, run in Weka {self.libraries()['weka']}"

    def learn(self, table: Table, seed: int) -> JarModel:
        from runner.learners.adapters import java

        try:
            return JarModel(*java.train(Path(self.jar), self.line, table), with_texts=True)
        except java.WekaError as error:
            if "Cannot handle string attributes" not in str(error) or not table.X.shape[1]:
                raise
        return JarModel(*java.train(Path(self.jar), self.line, _without_texts(table)), with_texts=False)


def _without_texts(table: Table) -> Table:
    return table.keep(sorted([*table.header.predictor_positions, table.header.class_index]))
