"""Running what a plan asks for and a store lacks."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from runner.digest import digest
from runner.emm.tasks import later_tasks
from runner.errors import InputError
from runner.experiment.execution.limits import ResourceLimits
from runner.experiment.execution.pool import LocalPool
from runner.experiment.execution.progress import Reporter
from runner.experiment.execution.task import Task
from runner.experiment.load import manifest, task_results
from runner.experiment.plan.status import Redo, Status, count_stored, reason_to_redo
from runner.experiment.plan.tasks import Plan
from runner.experiment.store import Store
from runner.learners.adapters.steps import code_of
from runner.words import count

_SENTENCES_SHOWN = 12


def status_of(plan: Plan, store: Store | None, redo: Redo) -> Status:
    if store is None:
        return count_stored(plan, {}, [], [], redo)
    minings = (store.manifest() or {}).get("minings", [])
    searched = [mining["dataset"] for mining in minings if next(iter(mining["tasks"])) in store.index]
    for mining in plan.minings:
        if all(key in store.index for key in mining.identities):
            mining.add(later_tasks(mining.data, mining.settings, task_results(store, mining.identities)))
    return count_stored(plan, store.index, store.names(), searched, redo)


class Run:
    """One pass over a plan. Workers are started only if there is something to do."""

    def __init__(self, plan: Plan, store: Store, reporter: Reporter, jobs: int, scheduler: str | None) -> None:
        self._plan, self._store, self._reporter, self._jobs, self._scheduler = plan, store, reporter, jobs, scheduler
        execution = plan.file.experiment.execution
        self._limits = ResourceLimits(execution.timeout, execution.memory_mb)
        self._pool: Any = None
        self.done = 0

    def complete(self, redo: Redo, frozen: bool) -> None:
        plan, store = self._plan, self._store
        first = [dict(mining.identities) for mining in plan.minings]
        status = status_of(plan, store, redo)
        redone = status.redone()
        if redone and frozen:
            raise InputError("\n  ".join(["--frozen: nothing was run or changed, since", *redone]))
        for sentence in redone[:_SENTENCES_SHOWN] if not redo.fresh else ():
            self._reporter.tell(f"{sentence}; running again.")
        if len(redone) > _SENTENCES_SHOWN and not redo.fresh:
            self._reporter.tell(f"So are those of {len(redone) - _SENTENCES_SHOWN} more; `check` lists them.")
        forget = set(store.index) if redo.fresh else status.forget
        keys = {*plan.fits, *(key for mining in plan.minings for key in mining.identities)}
        missing = sum(key in forget or key not in store.index for key in keys)
        self._reporter.tell(f"{count(len(keys), 'task')}: {len(keys) - missing:,} stored, {missing:,} to run.")

        with ExitStack() as self._stack:
            if missing:
                self._start_pool()  # before anything is forgotten, in case the cluster cannot be used
            store.begin(manifest(plan), ((*fit[:5], fit.key) for fit in plan.planned_fits), forget)
            self._run([task for key, task in plan.fits.items() if key not in store.index])
            if not plan.minings:
                return
            for mining, identities in zip(plan.minings, first, strict=True):
                mining.identities = dict(identities)
                mining.add(later_tasks(mining.data, mining.settings, task_results(store, identities)))
            added = {key for mining in plan.minings for key in mining.identities} - keys
            stale = [
                k for k in added if k in store.index and reason_to_redo(store.index[k], redo, self._limits.seconds)
            ]
            store.begin(manifest(plan), forget=stale)
            self._run([])

    def _start_pool(self) -> None:
        if self._pool is None:
            self._pool = self._stack.enter_context(self._connect())

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        plan = self._plan
        if self._scheduler is None:
            with closing(LocalPool(plan.inputs, self._limits, self._jobs, self._reporter.tell)) as pool:
                yield pool
            return
        try:
            from runner.experiment.execution.cluster import Cluster
        except ModuleNotFoundError:
            raise InputError('--scheduler needs Dask; install it with: pip install "dask[distributed]"') from None
        name = digest(socket.gethostname(), str(Path(self._store.path).resolve()))
        references = [reference for named in plan.learners for reference in code_of(named.learner)]
        with closing(Cluster(self._scheduler, name, self._reporter.tell)) as cluster:
            cluster.load(plan.inputs, self._limits, sorted({ref.package for ref in references if not ref.bundle}))
            yield cluster

    def _run(self, fits: list[Task]) -> None:
        """Do some fits, and all the EMM tasks that are known and not stored."""
        minings = [(m, [key for key in m.identities if key not in self._store.index]) for m in self._plan.minings]
        n_tasks = len(fits) + sum(len(keys) for _, keys in minings)
        if not n_tasks:
            return
        self._start_pool()
        threads = 1 if self._scheduler else max(1, self._jobs // n_tasks)
        self._pool.warm_up([m.task(keys[0], threads) for m, keys in minings if keys] + fits)
        tasks = fits + list({task.key: task for m, keys in minings for task in m.tasks(keys, threads)}.values())
        searching = [m for m in self._plan.minings if next(iter(m.identities)) not in self._store.index]
        later = sum(mining.seconds_after_search() for mining in searching) if len(tasks) > len(fits) else None
        with self._reporter.bar(tasks, self._pool.n_workers, later) as bar:
            for ended in self._pool.run(tasks):
                if ended:
                    task, outcome = ended
                    self._store.put(task.key, task.parts, outcome, self._limits.seconds)
                    self.done += 1
                    bar.finish(task, outcome)
                self._store.commit_if_due()
                bar.draw(self._pool.n_workers)
        self._store.commit()
