"""What is sent to a worker, and what comes back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from runner.study import Predictions, Status


class KeyParts(NamedTuple):
    """The hashes that a key is made of. The store keeps them, to say why a result is outdated."""

    data: str
    split: str
    settings: str
    code: str


@dataclass
class Outcome:
    """A task's result, or its failure."""

    status: Status = "ok"
    error: str = ""
    predictions: Predictions | None = None
    details: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    """CPU time by phase: "prepare", "fit" and "predict"."""
    machine: dict[str, str] = field(default_factory=dict)


class TaskInputs(Protocol):
    """The bulky input of many tasks, such as a dataset and its splits. A worker is sent it once."""

    def warm_up(self, job: Any) -> None:
        """Import and compile what a job needs, outside any timing."""

    def run(self, job: Any) -> Outcome:
        """Do one job. The outcome depends on nothing but the inputs and the job."""


@dataclass(frozen=True, slots=True)
class Task:
    """One fit, or one stage of a mining."""

    key: str
    parts: KeyParts
    inputs_name: str
    """The name of its `TaskInputs` in the plan."""
    job: Any
    batch: int
    """Tasks with the same inputs and batch share prepared data, so they best run on one worker."""
    algorithm: str
    """Tasks with the same algorithm share a warm-up, and their times are in proportion to their costs."""
    cost: float
    """A guess of its CPU seconds."""
    only_warm_up: bool = False
    """If so, the job is compiled and not run."""
