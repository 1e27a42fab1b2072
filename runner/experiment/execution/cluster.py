"""Running tasks on a dask.distributed cluster. Each of its threads drives a worker process, as on one machine."""

import logging
import multiprocessing
import pickle
import queue
import shutil
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

import runner
from runner.digest import digest
from runner.errors import InputError
from runner.experiment.execution import fitting, machine
from runner.experiment.execution.limits import CHECK_SECONDS, ResourceLimits
from runner.experiment.execution.task import Outcome, Task, TaskInputs
from runner.experiment.execution.worker import Worker
from runner.learners.adapters.components import package_version
from runner.learners.adapters.jar import JarLearner

_CONNECT_SECONDS = 5
_QUEUED = 1000
"""Tasks that the scheduler holds at a time."""
_ATTEMPTS = 3
_NUDGE_SECONDS = 10


def versions(packages: Sequence[str]) -> dict[str, str]:
    """What must be equal on every machine for a result to mean what its key says."""
    sources = sorted(Path(runner.__file__).parent.glob("**/*.py"))
    code = digest([file.read_text(encoding="utf-8") for file in sources])[:8]
    found = {"arff-runner": f"{runner.__version__} (code {code})"}
    found |= {library: machine.describe()[library] for library in machine.LIBRARIES}
    for package in packages:
        found[package] = "none"
        with suppress(ImportError):
            found[package] = package_version(package)
    return found


def _mismatch(address: str, theirs: dict[str, str], ours: dict[str, str]) -> str:
    for package, version in ours.items():
        if theirs.get(package, "none") != version:
            return (
                f"the worker at {address} has another version of {package}: {theirs.get(package, 'none')}, "
                f"where this machine has {version}; install the same on both"
            )
    return ""


class _RunFiles(WorkerPlugin):
    """A run's data on one Dask worker. The scheduler sends it once to each, also to those that join later."""

    def __init__(self, files: dict[str, bytes], limits: ResourceLimits, packages: list[str]) -> None:
        self.files, self.limits, self.packages, self.expected = files, limits, packages, versions(packages)
        self.run_id = uuid.uuid4().hex

    def setup(self, worker: Any) -> None:
        self.problem = _mismatch(worker.address, versions(self.packages), self.expected)
        self.folder = Path(tempfile.mkdtemp(dir=worker.local_directory))
        for name, content in self.files.items():
            (self.folder / name).write_bytes(content)
        self.files = {}
        self.idle: deque[Worker] = deque()
        self.closing = threading.Event()
        multiprocessing.current_process().daemon = False  # A daemonic process may not have children; ours end with it.

    def teardown(self, worker: Any) -> None:
        self.closing.set()
        with suppress(IndexError):
            while True:
                self.idle.pop().stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _fetch(self, name: str) -> TaskInputs:
        inputs: TaskInputs = pickle.loads((self.folder / name).read_bytes())
        for learner in _jar_learners(inputs):
            vars(learner)["jar"] = str(self.folder / learner.jar_digest)
        return inputs

    def run(self, task: Task) -> Outcome | None:
        """Run a task in a child process. The outcome is None if the Dask worker closed first."""
        if self.problem:
            raise InputError(self.problem)
        try:
            worker = self.idle.pop()
        except IndexError:
            worker = Worker("spawn", self.limits, self._fetch)
        outcome = None
        try:
            worker.submit(task)
            while not self.closing.is_set() and not (outcome := worker.poll()):
                wait([worker.connection], CHECK_SECONDS)
        finally:
            if outcome is None or self.closing.is_set():
                worker.stop()
            else:
                self.idle.append(worker)
        return outcome


def _execute(plugin: str, run_id: str, task: Task) -> Outcome | None:
    run_files: Any = get_worker().plugins.get(plugin)
    if not hasattr(run_files, "closing") or run_files.run_id != run_id:  # a worker that is still starting, or closing
        time.sleep(1)
        return None
    outcome: Outcome | None = run_files.run(task)
    return outcome


class Cluster:
    """A connection to a Dask scheduler.

    ``name`` is the same for every run on one output folder, so that a run replaces what a killed one left.
    """

    def __init__(self, address: str, name: str, tell: Callable[[str], None]) -> None:
        self._address, self._plugin, self._tell = address, f"arff-runner-{name}", tell
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            cause = "is `dask scheduler` running there?" if isinstance(error, OSError) else str(error)
            raise InputError(f"cannot reach the scheduler at {address}: {cause}") from None
        self._run_id = ""
        self.n_workers = 1

    def load(self, inputs: Mapping[str, TaskInputs], limits: ResourceLimits, packages: list[str]) -> None:
        """Check the workers' versions, then send them the data."""

        def probe() -> dict[str, str]:  # Nested, so that it is sent whole and runs where our package is absent.
            try:
                from runner.experiment.execution.cluster import versions

                return versions(packages)
            except ImportError:
                return {}

        ours = versions(packages)
        for address, theirs in self._client.run(probe, on_error="return").items():
            if problem := _mismatch(address, theirs if isinstance(theirs, dict) else {}, ours):
                raise InputError(problem)
        files = {name: pickle.dumps(one, pickle.HIGHEST_PROTOCOL) for name, one in inputs.items()}
        jars = {learner.jar_digest: learner.jar for one in inputs.values() for learner in _jar_learners(one)}
        run_files = _RunFiles(files | {name: Path(path).read_bytes() for name, path in jars.items()}, limits, packages)
        self._run_id = run_files.run_id
        self._client.register_plugin(run_files, name=self._plugin)
        self._count_workers()

    def _count_workers(self) -> None:
        threads = sum(self._client.nthreads().values())
        if not threads and self.n_workers:
            self._tell(f"The scheduler has no worker. Waiting for one: dask worker {self._address}")
        self.n_workers = threads

    def close(self) -> None:
        with suppress(Exception):  # The scheduler may be gone.
            if self._run_id and self._client.status == "running":
                self._client.unregister_worker_plugin(self._plugin)
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def warm_up(self, tasks: Sequence[Task]) -> None:
        """Nothing: each worker compiles for its own processor."""

    def run(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Outcome] | None]:
        """Each task with its outcome as it ends, and None now and then while none does."""
        waiting = deque((task, 1) for task in tasks)
        running: dict[Any, tuple[Any, Task, int]] = {}
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        looked = time.monotonic()
        while waiting or running:
            if self._client.status != "running":
                raise InputError(f"lost the scheduler at {self._address}; the same command goes on from what is stored")
            while waiting and len(running) < max(_QUEUED, 4 * self.n_workers):
                task, attempt = waiting.popleft()
                future = self._client.submit(_execute, self._plugin, self._run_id, task, key=f"fit-{uuid.uuid4().hex}")
                running[future.key] = future, task, attempt
                future.add_done_callback(ended.put)
            try:
                future, task, attempt = running.pop(ended.get(timeout=CHECK_SECONDS).key)
            except queue.Empty:
                if time.monotonic() - looked > _NUDGE_SECONDS:
                    looked = time.monotonic()
                    with suppress(OSError):
                        self._count_workers()
                yield None
                continue
            try:
                outcome = future.result(timeout=_NUDGE_SECONDS)
            except (KilledWorker, CancelledError, TimeoutError):
                outcome, attempt = None, attempt + 1
            future.release()
            if outcome is not None:
                yield task, outcome
            elif attempt > _ATTEMPTS:
                raise InputError("the cluster's workers keep being lost; the same command goes on from what is stored")
            else:
                waiting.append((task, attempt))


def _jar_learners(inputs: TaskInputs) -> list[JarLearner]:
    learners = inputs.learners if isinstance(inputs, fitting.FitInputs) else []
    return [part for learner in learners for part in learner.walk() if isinstance(part, JarLearner)]
