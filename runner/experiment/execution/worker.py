"""A process that runs one task at a time, so that a hang, a crash or a memory blow-up costs that task only."""

import errno
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from runner.errors import InputError, out_of_memory
from runner.experiment.execution import machine
from runner.experiment.execution.limits import CHECK_SECONDS, ResourceLimits, uses_more_memory, worker_processes
from runner.experiment.execution.task import Outcome, Task, TaskInputs
from runner.kernels import NotCompiled, forbidden, may_wait
from runner.learners.adapters.components import explain

_WARM_UP_SECONDS = 900
_SIGKILL = getattr(signal, "SIGKILL", 9)
_STARTED, _CLOCK_STARTS = "started", "the task's clock starts"
"""What a worker tells its parent, besides outcomes and the numbers of disk errors."""


class Worker:
    """The parent's handle on a worker process, which it starts on first use and replaces after a failure."""

    def __init__(self, start_method: str, limits: ResourceLimits, fetch: Callable[[str], TaskInputs]) -> None:
        self._context: Any = multiprocessing.get_context(start_method)
        self._limits, self._fetch = limits, fetch
        self._memory = limits.memory_bytes
        self._process: Any = None
        self._inputs_name: str | None = None
        self._warm: set[str] = set()
        self._started = self._retried = False
        self._deadline = self._next_check = 0.0
        self.task: Task | None = None
        self.connection: Connection

    def submit(self, task: Task) -> None:
        """Hand it a task. `poll` gives the outcome."""
        if self._process is None:
            self.connection, theirs = self._context.Pipe()
            process = self._context.Process(target=_serve, args=(theirs,), name=machine.WORKER_NAME)
            process.start()
            theirs.close()
            self._process, self._inputs_name, self._started = process, None, False
        inputs = None
        if task.inputs_name != self._inputs_name:
            inputs, self._warm = self._fetch(task.inputs_name), set()
        needs_warm_up = task.algorithm not in self._warm
        self.task, self._inputs_name = task, task.inputs_name
        with suppress(ConnectionError):  # it has died, as `poll` will find
            self.connection.send((inputs, task.job, needs_warm_up, task.only_warm_up))
        if not task.only_warm_up:
            self._warm.add(task.algorithm)
        self._start_clock(_WARM_UP_SECONDS if needs_warm_up else 0)

    def _start_clock(self, extra: float = 0) -> None:
        now = time.monotonic()
        self._deadline, self._next_check = now + self._limits.seconds + extra, now + CHECK_SECONDS

    def poll(self) -> Outcome | None:
        """The outcome of the submitted task, if it has ended in any way. Does not wait."""
        try:
            while self.connection.poll():
                message = self.connection.recv()
                if isinstance(message, Outcome):
                    self.task, self._retried = None, False
                    return message
                if isinstance(message, int):
                    raise OSError(message, os.strerror(message))
                self._started = True
                if message == _CLOCK_STARTS:
                    self._start_clock()
        except (EOFError, ConnectionError):
            return self._died()
        except OSError as error:
            if error.errno is None:  # it died in the middle of a message
                return self._died()
            raise
        now = time.monotonic()
        if now > self._deadline:
            return self._fail(Outcome("timeout", f"no result within the timeout of {self._limits.seconds:g} s"))
        if now < self._next_check:
            return None
        self._next_check = now + CHECK_SECONDS
        if not self._process.is_alive() and not self.connection.poll():  # a child of its own holds the pipe open
            return self._died()
        if uses_more_memory(self._process.pid, self._memory):
            limit = f"{self._memory / 2**20:,.0f} MB, the limit that [execution] memory_mb sets"
            return self._fail(Outcome("failed", f"ran out of memory: it used more than {limit}"))
        return None

    def _died(self) -> Outcome | None:
        self._process.join(1)
        code, task = self._process.exitcode or 0, self.task
        if -code in (_SIGKILL, signal.SIGTERM) and task is not None and not self._retried:
            self.stop()  # The signal may have been meant for the whole run, so it is not held against the task.
            self._retried = True
            self.submit(task)
            return None
        cause = f"signal {-code}: {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        if not self._started:
            raise InputError(
                f"a worker process ended while starting ({cause}). Where workers are spawned, as on macOS and Windows, "
                'each imports your script again, so put its work under `if __name__ == "__main__":`'
            )
        if code == errno.ENOMEM:
            return self._fail(Outcome("failed", out_of_memory(MemoryError())))
        guess = "; out of memory?" if -code == _SIGKILL else ""
        return self._fail(Outcome("failed", f"its process crashed ({cause}){guess}"))

    def _fail(self, outcome: Outcome) -> Outcome:
        self.stop()
        self.task, self._retried, outcome.machine = None, False, machine.describe()
        return outcome

    def stop(self) -> None:
        """Kill the process, and any that it has started."""
        process, self._process = self._process, None
        if process is not None:
            _kill_with_children(process.pid)
            process.kill()
            process.join()
            self.connection.close()


def _kill_with_children(worker: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(worker, signal.SIGKILL)
        return
    for pid in worker_processes(worker):
        with suppress(psutil.Error):
            psutil.Process(pid).kill()


def _die_with_parent() -> None:
    """Arrange that this worker and its children are killed when the parent ends, in whatever way.

    Where possible a process keeps watch, as a thread could not act while a learner holds the interpreter's lock.
    """
    parent, me = multiprocessing.parent_process(), os.getpid()
    assert parent is not None
    sentinel = parent.sentinel

    def watch() -> None:
        wait([sentinel])
        _kill_with_children(me)

    if not hasattr(os, "fork"):
        threading.Thread(target=watch, daemon=True).start()
        return
    os.setsid()
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        if os.fork() == 0:  # A grandchild, so that a worker's children are only those of its learners.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.closerange(0, sentinel)
            os.closerange(sentinel + 1, min(os.sysconf("SC_OPEN_MAX"), 65536))
            watch()
    finally:
        os._exit(0)


def _serve(connection: Connection) -> None:
    """The worker's side: receive a job, run it and send its outcome, until the parent closes the pipe."""
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent acts on it. SIG_IGN would pass to a learner's children.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _die_with_parent()
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # When memory runs out, Linux spares the parent.
    os.environ.update(dict.fromkeys(machine.THREAD_VARIABLES, "1"))
    sys.stdout = sys.stderr = open(2, "w", buffering=1, closefd=False, errors="replace")  # noqa: SIM115
    from threadpoolctl import threadpool_limits

    connection.send(_STARTED)
    inputs: Any = None
    n_modules = 0
    while True:
        try:
            sent, job, needs_warm_up, only_warm_up = connection.recv()
        except EOFError:
            return
        except MemoryError:
            sys.exit(errno.ENOMEM)  # The pipe may hold half a message, so a new worker must take over.
        inputs = inputs if sent is None else sent
        try:
            if only_warm_up:
                _send(connection, _compile(inputs, job))
                continue
            if needs_warm_up:
                inputs.warm_up(job)
                if len(sys.modules) > n_modules:  # An import may have loaded a library that starts threads.
                    threadpool_limits(1)
                    n_modules = len(sys.modules)
                connection.send(_CLOCK_STARTS)
            _send(connection, _run(inputs, job))
        except BaseException as error:  # A learner may call sys.exit.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                connection.send(error.errno)
            else:
                _send(connection, Outcome("failed", explain(error)))


def _send(connection: Connection, outcome: Outcome) -> None:
    outcome.machine = machine.describe() | outcome.machine
    connection.send(outcome)


def _compile(inputs: TaskInputs, job: Any) -> Outcome:
    """Compile a job's kernels, but give up at one that another worker is compiling."""
    try:
        with forbidden(may_wait):
            inputs.warm_up(job)
    except NotCompiled:
        return Outcome("not run")
    return Outcome()


def _run(inputs: TaskInputs, job: Any) -> Outcome:
    """Run a job, and keep its warnings, such as that a solver did not converge, with the result."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        outcome = inputs.run(job)
    texts = {" ".join(str(item.message).split())[:200] for item in caught if issubclass(item.category, UserWarning)}
    if texts:
        outcome.details["warnings"] = sorted(texts)[:5]
    return outcome
