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
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from runner.experiment.execution import machine
from runner.experiment.execution.task import Cargo, Outcome, Task
from runner.learners.adapters.components import explain

CHECK_SECONDS = 0.2
"""How often a busy worker's time and memory are looked at."""
_WARM_UP_SECONDS = 900


@dataclass(frozen=True)
class Allowance:
    """What one task may use."""

    seconds: float
    memory_mb: int | None = None

    @property
    def memory_bytes(self) -> float:
        return self.memory_mb * 2**20 if self.memory_mb else 0.8 * psutil.virtual_memory().total


class Worker:
    """The parent's handle on a worker process, which it starts on first use and replaces after a failure."""

    def __init__(self, start_method: str, allowance: Allowance, fetch: Callable[[str], Cargo]) -> None:
        self._context: Any = multiprocessing.get_context(start_method)
        self._allowance, self._fetch = allowance, fetch
        self._memory = allowance.memory_bytes
        self._process: Any = None
        self._cargo: str | None = None
        self._warm: set[str] = set()
        self._retried = False
        self._deadline = self._next_check = 0.0
        self.task: Task | None = None
        self.connection: Connection

    def submit(self, task: Task) -> None:
        if self._process is None:
            self.connection, theirs = self._context.Pipe()
            process = self._context.Process(target=_serve, args=(theirs,), name="arff-runner worker")
            process.start()
            theirs.close()
            self._process, self._cargo, self._warm = process, None, set()
        cargo = None if task.cargo == self._cargo else self._fetch(task.cargo)
        cold = cargo is not None or task.family not in self._warm
        self.task, self._cargo = task, task.cargo
        with suppress(ConnectionError):  # it has died, as `poll` will find
            self.connection.send((cargo, task.job, task.family not in self._warm))
        self._warm.add(task.family)
        self._start_clock(_WARM_UP_SECONDS if cold else 0)

    def _start_clock(self, extra: float = 0) -> None:
        now = time.monotonic()
        self._deadline, self._next_check = now + self._allowance.seconds + extra, now + CHECK_SECONDS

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
                self._start_clock()
        except (EOFError, ConnectionError):
            return self._died()
        except OSError as error:
            if error.errno is None:  # it died in the middle of a message
                return self._died()
            raise
        now = time.monotonic()
        if now > self._deadline:
            return self._fail(Outcome("timeout", f"no result within the timeout of {self._allowance.seconds:g} s"))
        if now < self._next_check:
            return None
        self._next_check = now + CHECK_SECONDS
        if not self._process.is_alive() and not self.connection.poll():  # a child of its own holds the pipe open
            return self._died()
        if self._memory_used() > self._memory:
            limit = f"{self._memory / 2**20:,.0f} MB, the limit that [execution] memory_mb sets"
            return self._fail(Outcome("failed", f"ran out of memory: it used more than {limit}"))
        return None

    def _memory_used(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def _died(self) -> Outcome | None:
        self._process.join(1)
        code, task = self._process.exitcode or 0, self.task
        killed = code == -getattr(signal, "SIGKILL", 9)
        if killed and task is not None and not self._retried:  # The kill may have been meant for the whole run.
            self.stop()
            self._retried = True
            self.submit(task)
            return None
        cause = f"signal {-code}: {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        return self._fail(Outcome("failed", f"its process crashed ({cause}){'; out of memory?' if killed else ''}"))

    def _fail(self, outcome: Outcome) -> Outcome:
        self.stop()
        self.task, self._retried, outcome.machine = None, False, machine.describe()
        return outcome

    def stop(self) -> None:
        """Kill the process, and any that it has started."""
        process, self._process = self._process, None
        if process is not None:
            _kill_family(process.pid)
            process.kill()
            process.join()
            self.connection.close()


def _kill_family(pid: int) -> None:
    with suppress(OSError, psutil.Error):
        if hasattr(os, "killpg"):
            os.killpg(pid, signal.SIGKILL)
        else:
            for process in (*psutil.Process(pid).children(recursive=True), psutil.Process(pid)):
                process.kill()


def _die_with_parent() -> None:
    """A thread could not act while a learner holds the interpreter's lock, so where possible a process keeps watch."""
    parent, me = multiprocessing.parent_process(), os.getpid()
    assert parent is not None
    sentinel = parent.sentinel

    def watch() -> None:
        wait([sentinel])
        _kill_family(me)

    if not hasattr(os, "fork"):
        threading.Thread(target=watch, daemon=True).start()
        return
    os.setsid()
    if os.fork() == 0:
        try:
            os.closerange(0, sentinel)
            os.closerange(sentinel + 1, min(os.sysconf("SC_OPEN_MAX"), 65536))
            watch()
        finally:
            os._exit(0)


def _serve(connection: Connection) -> None:
    """The worker's side. It says when a task's clock starts, then sends the outcome, or the number of a disk error."""
    for number in (signal.SIGINT, signal.SIGTERM):  # The parent decides what an interrupt means.
        signal.signal(number, signal.SIG_IGN)
    _die_with_parent()
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # When memory runs out, Linux spares the parent.
    os.environ.update(dict.fromkeys(machine.THREAD_VARIABLES, "1"))
    sys.stdout = sys.stderr = open(2, "w", buffering=1, closefd=False, errors="replace")  # noqa: SIM115
    from threadpoolctl import threadpool_limits

    cargo: Any = None
    while True:
        try:
            sent, job, cold = connection.recv()
        except EOFError:
            return
        cargo = cargo if sent is None else sent
        try:
            if cold:
                modules = len(sys.modules)
                cargo.warm_up(job)
                if len(sys.modules) > modules or sent is not None:
                    threadpool_limits(1)
            if cold or sent is not None:
                connection.send(None)
            outcome = _run(cargo, job)
        except BaseException as error:  # A learner may call sys.exit.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                connection.send(error.errno)
                continue
            outcome = Outcome("failed", explain(error))
        outcome.machine = machine.describe() | outcome.machine
        connection.send(outcome)


def _run(cargo: Cargo, job: Any) -> Outcome:
    """Warnings, such as a solver's that it did not converge, go with the result, not through the progress bar."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        outcome = cargo.run(job)
    texts = {" ".join(str(item.message).split())[:200] for item in caught if issubclass(item.category, UserWarning)}
    if texts:
        outcome.details["warnings"] = sorted(texts)[:5]
    return outcome
