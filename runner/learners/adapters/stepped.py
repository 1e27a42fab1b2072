"""One of our learners, or a scheme in the jar, behind outside steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.datasets.header import Header, predictor
from runner.datasets.table import Table
from runner.digest import digest
from runner.errors import InputError
from runner.learners.adapters.components import importable
from runner.learners.adapters.outside import ViewOnly
from runner.learners.adapters.steps import FittedSteps, StepRows, WithSteps
from runner.learners.base import HoldingModel, Learner, Model


@dataclass
class SelectedModel(HoldingModel):
    """The steps only picked rows and attributes, so the inner model takes attributes as they are."""

    kept: list[int]
    """Positions among the header's columns."""

    def inner_rows(self, rows: Table) -> Table:
        return rows.keep(self.kept)

    def describe(self) -> str:
        kept = self.inner.header.names
        opening = f"The steps kept {len(kept)} of {len(self.header.names)} attributes: {', '.join(kept)}."
        return f"{opening}\n\n{self.inner.describe()}"

    def details(self) -> dict[str, Any]:
        return (
            self.inner.details()
            if len(self.kept) == len(self.header.columns)
            else self.inner.details_without_positions()
        )


@dataclass
class TransformedModel(HoldingModel):
    steps: FittedSteps

    def inner_rows(self, rows: Table) -> Table:
        with importable(self.learner.references(), rewind=False):
            X = self.steps.transform(self.learner, replace(rows, X=self.in_view(rows)))
        return Table.unlabelled(self.inner.header, _encode(X, self.inner.header))

    def describe(self) -> str:
        return "\n".join([*self.steps.lines, "", self.inner.describe()])

    def details(self) -> dict[str, Any]:
        return self.inner.details_without_positions()


class Stepped(WithSteps):
    """A learner that is trained on what the steps give. What was nominal stays so wherever it can.

    A selector passes whole attributes on as they were: one is kept if any of its 0/1 columns is.
    """

    learner: Learner

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.learner.kind

    def check(self, table: Table) -> None:
        super().check(table)
        if table.header.task not in self.learner.tasks:
            self.learner.check(table)

    def settings(self, changed_only: bool = False) -> dict[str, Any]:
        return self.learner.settings(changed_only) | self.step_settings()

    def settings_digest(self) -> str:
        return digest(self.kind, self.settings(changed_only=True))

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        yield from super().code_versions()
        if any(hasattr(step.reference.load(), "get_support") for step in self.steps):
            yield "own", "whole attributes"  # Release 1.0 passed on imputed 0/1 columns.

    def for_warm_up(self) -> Learner:
        self.import_code()
        return ViewOnly(input=self.input)

    def title(self) -> str:
        return f"{self.learner.title()} after {', '.join(step.reference.name for step in self.steps)}"

    def description(self) -> str:
        return self.after_steps(self.learner.description())

    def train(self, table: Table, seed: int = 0) -> Model:
        """Unlike other learners it needs the table twice: in its view for the steps, and as it is for its learner."""
        prepared = self.prepare(table)
        with importable(self.references()):
            steps, rows = self.fit_steps(prepared.table(), seed)
        y = steps.labels.decode(rows.y, "the resampled y")
        if not np.shape(rows.X)[1]:
            raise InputError("the steps left no attribute to learn from")
        sources = getattr(prepared.encoder, "sources", np.arange(len(table.cards)))
        model: Model
        if rows.rows is not None and rows.columns is not None:
            dropped = np.delete(table.header.predictor_positions, sources[rows.columns])
            kept = np.delete(np.arange(len(table.header.columns)), dropped).tolist()
            picked = replace(table.take(rows.rows).keep(kept), y=y, weights=rows.weights)
            model = SelectedModel(self.learner.train(picked, seed), kept)
        else:
            cards = prepared.encoder.cards if self.input == "binned" else np.where(table.cards > 0, 2, 0)[sources]
            header = _new_header(rows, None if self.input == "frame" else cards, table.header)
            made = Table(header, _encode(rows.X, header), y, rows.weights, identity=table.identity)
            model = TransformedModel(self.learner.train(made, seed), steps)
        model.learner, model.header, model.encoder = self, table.header, prepared.encoder
        return model


def _new_header(rows: StepRows, input_cards: np.ndarray | None, old: Header) -> Header:
    """Columns x1, x2 and so on. One is nominal if a frame says so, or if it was and still holds only its codes."""
    import pandas as pd

    from runner.datasets.frames import encode_frame

    values: Any = [()] * np.shape(rows.X)[1]
    if not hasattr(rows.X, "tocsr"):
        X, _, values = encode_frame(pd.DataFrame(rows.X))
        if input_cards is not None and rows.columns is not None:
            cards = input_cards[rows.columns]
            cards = np.where(((X.round() == X) & (X >= 0) & (cards > X)).all(axis=0), cards, 0)
            values = [map(str, range(card)) for card in cards]
    header = Header.of((predictor(f"x{j}", declared) for j, declared in enumerate(values, 1)), old.target)
    return replace(header, positive=old.positive, sparse=hasattr(rows.X, "tocsr"))


def _encode(X: Any, header: Header) -> Any:
    import pandas as pd
    from scipy.sparse import csr_array

    from runner.datasets.frames import encode_frame

    if not hasattr(X, "tocsr"):
        return encode_frame(pd.DataFrame(X), header.values)[0]
    return csr_array(X, dtype=np.float64).sorted_indices()
