"""A fit is charged the time and memory of its own work, in whatever process, and no other."""

import sys

import numpy as np
import psutil
import pytest

from runner.experiment.execution.limits import available_memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and control groups")

PARENT = """
import multiprocessing, subprocess, sys, time
import numpy as np

def work():
    start = time.process_time()
    while time.process_time() - start < 0.3:
        pass

class Parent:
    def __init__(self, act=""):
        self.act = act

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        getattr(self, self.act)()

    def predict(self, X):
        return np.repeat(self.classes_[0], len(X))

    def work_in_a_lasting_child(self):
        global pool
        pool = globals().get("pool") or multiprocessing.get_context("fork").Pool(1)
        pool.apply(work)

    def hoard_in_a_child(self):
        subprocess.run([sys.executable, "-c", "import time; hoard = b'x' * 2**29; time.sleep(60)"])

    def terminate_a_child(self):
        child = subprocess.Popen(["sleep", "60"])
        child.terminate()
        child.wait(20)

    def pause(self):
        time.sleep(0.5)

    def ask_for_too_much(self):
        np.empty(2**60, np.uint8)
"""


def fit(lab, act, execution=""):
    lab.write("parent.py", PARENT)
    learner = f'[[learners]]\nestimator = "parent.py:Parent"\nparams.act = "{act}"\n'
    return lab.fit(f'datasets = ["builtin:iris"]\nvalidation.folds = 2\n[execution]\n{execution}\n{learner}').fits


def test_the_time_of_children_that_outlive_a_fit_counts_once(lab):
    seconds = [one.fit_seconds for one in fit(lab, "work_in_a_lasting_child")]
    assert seconds == pytest.approx([0.35, 0.35], abs=0.12)


def test_the_memory_of_children_counts(lab):
    assert all("300 MB, the limit" in one.error for one in fit(lab, "hoard_in_a_child", "memory_mb = 300"))


def test_the_memory_that_a_worker_inherits_does_not_count(lab):
    held = np.ones(2**26)
    assert held.nbytes > 300 * 2**20
    assert [one.error for one in fit(lab, "pause", "memory_mb = 300")] == ["", ""]


def test_a_learner_can_terminate_its_child(lab):
    assert [one.error for one in fit(lab, "terminate_a_child")] == ["", ""]


def test_a_refused_allocation_is_explained(lab):
    assert all(one.error.startswith("ran out of memory (Unable to allocate") for one in fit(lab, "ask_for_too_much"))


@pytest.mark.parametrize(
    ("groups", "limits", "expected"),
    [
        ("0::/slurm/job/step", {"slurm/job/memory.max": 4096, "slurm/job/step/memory.max": "max"}, 4096),
        ("5:cpu:/other\n4:memory:/job", {"memory/job/memory.limit_in_bytes": 8192}, 8192),
        ("0::/outside/the/container", {"memory.max": 2048}, 2048),
        ("0::/", {"memory.max": "max"}, psutil.virtual_memory().total),
    ],
)
def test_the_default_memory_is_that_of_the_batch_job(lab, groups, limits, expected):
    lab.write("proc/self/cgroup", groups)
    for name, limit in limits.items():
        lab.write(f"sys/fs/cgroup/{name}", f"{limit}\n")
    assert available_memory(lab.folder) == expected
