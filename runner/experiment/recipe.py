"""Everything that defines one learner, in a form that is hashed into keys and sent to workers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from runner.digest import digest
from runner.learners.adapters.components import Component, Reference
from runner.schemes.registry import KINDS
from runner.settings import ONE_CLASS_METRICS

PIPELINE_VERSION = 1
"""Raise it when a change to steps, selection or the calling of outside learners alters any output."""


@dataclass(frozen=True)
class Jar:
    """A Weka jar."""

    path: str
    digest: str


@dataclass(frozen=True)
class Selection:
    """Choose among a grid's variants by inner cross-validation."""

    candidates: tuple[tuple[dict[str, Any], "Recipe"], ...]
    metric: str
    folds: int

    @property
    def needs_positive(self) -> bool:
        return self.metric in ONE_CLASS_METRICS


@dataclass(frozen=True)
class Recipe:
    kind: str
    """One of `KINDS`, "sklearn" for any importable classifier, or "weka" for a scheme run in a jar."""
    settings: dict[str, Any] = field(default_factory=dict)
    estimator: Component | None = None
    jar: Jar | None = None
    input: str = "numeric"
    """The form of the data that the first step gets or, without steps, an outside estimator."""
    steps: tuple[Component, ...] = ()
    selection: Selection | None = None

    def leaves(self) -> Iterator["Recipe"]:
        """The recipes that are really fitted."""
        yield from (recipe for _, recipe in self.selection.candidates) if self.selection else (self,)

    @cached_property
    def references(self) -> list[Reference]:
        components = [part for leaf in self.leaves() for part in (*leaf.steps, leaf.estimator) if part]
        return [reference for component in components for reference in component.references()]

    @cached_property
    def reads_names(self) -> bool:
        """Whether it is shown the attributes' names, on which its result may then depend."""
        return any(leaf.jar or leaf.input == "frame" for leaf in self.leaves())

    def describe(self) -> dict[str, Any]:
        """All settings as JSON, without names, paths or versions."""
        if self.selection:
            candidates = [leaf.describe() for leaf in self.leaves()]
            return {"select": self.selection.metric, "inner_folds": self.selection.folds, "candidates": candidates}
        described = {**self.settings, **(self.estimator.describe() if self.estimator else {})}
        if self.estimator or self.steps:
            described["input"] = self.input
        if self.steps:
            described["steps"] = [step.describe() for step in self.steps]
        return described

    @cached_property
    def settings_digest(self) -> str:
        if self.selection:
            grid = [(point, leaf.settings_digest) for point, leaf in self.selection.candidates]
            return digest(grid, self.selection.metric, self.selection.folds)
        described = self.describe()
        if self.kind in KINDS:  # Defaults are left out, so that a release with one more setting keeps the keys.
            defaults = KINDS[self.kind].settings().model_dump()
            described = {
                key: value for key, value in described.items() if key not in defaults or defaults[key] != value
            }
        return digest(self.kind, described)

    @cached_property
    def code_digest(self) -> str:
        """The versions of all the code that decides its results."""
        from runner.filters import views as encoding
        from runner.learners.adapters import java as jar

        own = [KINDS[leaf.kind].load().version for leaf in self.leaves() if leaf.kind in KINDS]
        jars = [(leaf.jar.digest, jar.VERSION) for leaf in self.leaves() if leaf.jar]
        pipeline = PIPELINE_VERSION if self.references or jars or self.selection else 0
        return digest(encoding.VERSION, pipeline, own, jars, [reference.version for reference in self.references])
