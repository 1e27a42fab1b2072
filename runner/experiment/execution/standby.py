"""A process that imports what a function needs while this one is busy, and later calls the function."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from runner.experiment.execution.limits import CHECK_SECONDS, ResourceLimits
from runner.experiment.execution.task import KeyParts, Outcome, Task
from runner.experiment.execution.worker import Worker


@dataclass
class _Functions:
    prepare: Callable[[], object]

    def warm_up(self, job: Any) -> None:
        self.prepare()

    def run(self, job: Callable[[], object]) -> Outcome:
        return Outcome(details={"value": job()})


class Standby:
    """A forked worker that calls ``prepare`` at once."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._worker = Worker("fork", ResourceLimits(math.inf), lambda _: _Functions(prepare))
        self._submit(None)

    def call(self, function: Callable[[], Any]) -> Any:
        """Call a function there. If that fails in any way, call it here, so that an error is raised as usual."""
        self._wait()
        self._submit(function)
        outcome = self._wait()
        return outcome.details["value"] if outcome.status == "ok" else function()

    def close(self) -> None:
        self._worker.stop()

    def _submit(self, job: Any) -> None:
        self._worker.submit(Task("", KeyParts("", "", "", ""), "", job, 0, "", 0, only_warm_up=job is None))

    def _wait(self) -> Outcome:
        while not (outcome := self._worker.poll()):
            wait([self._worker.connection], CHECK_SECONDS)
        return outcome
