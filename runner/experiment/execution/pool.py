"""Running tasks on this machine's cores."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from multiprocessing.connection import wait

from runner.experiment.execution import machine
from runner.experiment.execution.limits import CHECK_SECONDS, ResourceLimits
from runner.experiment.execution.task import Outcome, Task, TaskInputs
from runner.experiment.execution.worker import Worker
from runner.kernels import NotCompiled, forbidden, may_compile


def start_method() -> str:
    """Fork on Linux, unless the program has chosen to spawn.

    A forked worker has the parent's imports and compiled code, and a script that calls us needs no main guard.
    """
    chosen = multiprocessing.get_start_method(allow_none=True)
    return "fork" if sys.platform == "linux" and chosen != "spawn" else "spawn"


class LocalPool:
    """A worker process for each core in use."""

    def __init__(
        self, inputs: Mapping[str, TaskInputs], limits: ResourceLimits, jobs: int, tell: Callable[[str], None]
    ) -> None:
        self.n_workers, self._inputs, self._tell = jobs, inputs, tell
        machine.describe()  # once, for forked workers to inherit
        *self._workers, self._spare = (Worker(start_method(), limits, inputs.__getitem__) for _ in range(jobs + 1))

    def close(self) -> None:
        for worker in (*self._workers, self._spare):
            worker.stop()

    def warm_up(self, tasks: Sequence[Task]) -> None:
        """Load the tasks' kernels, for forked workers to inherit. The workers share out those not yet compiled."""
        missing = [task for task in {task.algorithm: task for task in tasks}.values() if not self._load(task)]
        if not missing:
            return
        self._tell("Compiling. This happens once, when a learner is first used.")
        # These tasks are few and long. With one more process than cores, a core is less often idle at the end.
        workers = [*self._workers, self._spare] if self.n_workers > 1 else self._workers
        for _ in self._run([replace(task, batch=at, only_warm_up=True) for at, task in enumerate(missing)], workers):
            pass  # An error is met again by the task itself, and then recorded.
        self._spare.stop()

    def _load(self, task: Task) -> bool:
        """Load a task's kernels into this process, and say whether all were in the cache."""
        try:
            with forbidden(may_compile), suppress(Exception):
                self._inputs[task.inputs_name].warm_up(task.job)
        except NotCompiled:
            return False
        return True

    def run(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Outcome] | None]:
        """Each task with its outcome as it ends, and None now and then while none does."""
        return self._run(tasks, self._workers)

    @staticmethod
    def _run(tasks: Sequence[Task], workers: list[Worker]) -> Iterator[tuple[Task, Outcome] | None]:
        batches = deque(deque(batch) for _, batch in groupby(tasks, lambda task: (task.inputs_name, task.batch)))
        queues: dict[Worker, deque[Task]] = {worker: deque() for worker in workers}

        def feed(worker: Worker) -> None:
            if not queues[worker] and batches:
                queues[worker] = batches.popleft()
            if queue := queues[worker] or max(queues.values(), key=len):  # At the end, it helps with another's batch.
                worker.submit(queue.popleft())

        for worker in workers:
            feed(worker)
        while busy := [(worker, worker.task) for worker in workers if worker.task]:
            wait([worker.connection for worker, _ in busy], CHECK_SECONDS)
            ended = [(worker, task, outcome) for worker, task in busy if (outcome := worker.poll())]
            for worker, task, outcome in ended:
                if outcome.status == "not run":  # a warm-up that would have had to wait for another
                    batches.append(deque([task]))
                feed(worker)
                yield task, outcome
            if not ended:
                yield None
