"""Running tasks on this machine's cores."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from multiprocessing.connection import wait

from runner.experiment.execution.limits import CHECK_SECONDS, ResourceLimits
from runner.experiment.execution.task import Cargo, Outcome, Task
from runner.experiment.execution.worker import Worker


def _start_method() -> str:
    """Fork on Linux, unless the program has chosen to spawn.

    A forked worker has the parent's imports and compiled code, and a script that calls us needs no main guard.
    """
    chosen = multiprocessing.get_start_method(allow_none=True)
    return "fork" if sys.platform == "linux" and chosen != "spawn" else "spawn"


class LocalPool:
    def __init__(self, cargoes: Mapping[str, Cargo], limits: ResourceLimits, jobs: int) -> None:
        self.slots = jobs
        self._cargoes = cargoes
        self._workers = [Worker(_start_method(), limits, cargoes.__getitem__) for _ in range(jobs)]

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def prepare(self, tasks: Sequence[Task]) -> None:
        """Compile once, before workers start."""
        for task in {task.family: task for task in tasks}.values():
            with suppress(Exception):  # The worker will meet the same error, and it is then recorded with the task.
                self._cargoes[task.cargo].warm_up(task.job)

    def run(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Outcome] | None]:
        """Each task with its outcome as it ends, and None now and then while none does."""
        batches = deque(deque(batch) for _, batch in groupby(tasks, lambda task: (task.cargo, task.batch)))
        queues: dict[Worker, deque[Task]] = {worker: deque() for worker in self._workers}

        def feed(worker: Worker) -> None:
            if not queues[worker] and batches:
                queues[worker] = batches.popleft()
            if queue := queues[worker] or max(queues.values(), key=len):  # At the end, it helps with another's batch.
                worker.submit(queue.popleft())

        for worker in self._workers:
            feed(worker)
        while busy := [(worker, worker.task) for worker in self._workers if worker.task]:
            wait([worker.connection for worker, _ in busy], CHECK_SECONDS)
            ended = [(worker, task, outcome) for worker, task in busy if (outcome := worker.poll())]
            for worker, task, outcome in ended:
                feed(worker)
                yield task, outcome
            if not ended:
                yield None
