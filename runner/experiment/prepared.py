"""A fold's rows in the forms that learners need, each learned from the training rows alone."""

import os
import time
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from runner.datasets.dataset import Split
from runner.datasets.table import Problem, View
from runner.filters.views import fit_encoder


def cpu_seconds() -> float:
    """This process's CPU time, with that of the children that it has waited for, such as Java."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@dataclass(frozen=True)
class Fold:
    """Training rows with their classes, and test rows without."""

    train: np.ndarray
    test: np.ndarray
    cards: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    names: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    classes: tuple[str, ...]
    seconds: float = 0.0
    """All the CPU time that went into it. Every learner that uses it is charged this in full."""
    _views: dict[str, Self] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, problem: Problem, split: Split) -> Self:
        start = cpu_seconds()
        rows = problem.X[split.train], problem.X[split.test]
        y, weights = problem.y[split.train], problem.weights[split.train]
        seconds = cpu_seconds() - start
        return cls(*rows, problem.cards, y, weights, problem.names, problem.values, problem.classes, seconds)

    def view(self, view: View, labelled: bool = False) -> Self:
        """The rows in a view, made once. Only if ``labelled`` has it the new columns' names and values."""
        if view == "raw":
            return self
        if labelled or view not in self._views:
            start = cpu_seconds()
            encoder = fit_encoder(view, self.train, self.cards, self.y, len(self.classes), self.weights)
            self._views[view] = replace(
                self,
                train=encoder.transform(self.train),
                test=encoder.transform(self.test),
                cards=encoder.cards,
                names=tuple(encoder.names(self.names, self.values)) if labelled else (),
                values=tuple(encoder.values(self.values)) if labelled else (),
                seconds=self.seconds + cpu_seconds() - start,
            )
        return self._views[view]
