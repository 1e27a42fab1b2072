"""What one task may use, and what a worker does use."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import psutil

CHECK_SECONDS = 0.2
"""How often a busy worker's time and memory are looked at."""


@dataclass(frozen=True)
class ResourceLimits:
    """What one task may use."""

    seconds: float
    memory_mb: int | None = None

    @property
    def memory_bytes(self) -> float:
        return self.memory_mb * 2**20 if self.memory_mb else 0.8 * available_memory()


def available_memory(root: Path = Path("/")) -> int:
    """The machine's memory in bytes, or the smaller limit of the container or batch job (a Linux control group)."""
    limits: list[int] = [psutil.virtual_memory().total]
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        if mount in controllers.split(","):
            path = Path(group.lstrip("/"))
            for folder in (path, *path.parents):
                with suppress(OSError, ValueError):  # A group without a limit has no such file, or "max" in it.
                    limits.append(int((root / "sys/fs/cgroup" / mount / folder / name).read_text()))
    return min(limits)


def uses_more_memory(worker: int, limit: float) -> bool:
    """Whether a worker process, with those that it started, holds more than ``limit`` bytes.

    Pages that a process shares do not count, as a forked worker shares all the run's data with its parent. Telling
    them apart is slow, so it is done only once the plain sum is over the limit.
    """
    processes = worker_processes(worker)
    return all(sum(_memory(pid, private) for pid in processes) > limit for private in (False, True))


def _memory(pid: int, private: bool) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        with suppress(psutil.AccessDenied):  # macOS tells private pages only to root.
            if private:
                return int(process.memory_full_info().uss)
        return int(process.memory_info().rss)
    return 0


def worker_processes(worker: int) -> list[int]:
    """The ids of a worker process and of all that it has started."""
    if hasattr(os, "getpgid"):
        return _process_groups(time.monotonic() // CHECK_SECONDS).get(worker, [worker])
    with suppress(psutil.Error):
        return [*(child.pid for child in psutil.Process(worker).children(recursive=True)), worker]
    return []


@lru_cache(maxsize=1)
def _process_groups(moment: float) -> dict[int, list[int]]:
    """Each process group's members. All workers that are checked at one ``moment`` share the answer."""
    groups = defaultdict(list)
    for pid in filter(None, psutil.pids()):
        with suppress(OSError):
            groups[os.getpgid(pid)].append(pid)
    return groups
