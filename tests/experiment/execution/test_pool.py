import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from runner.experiment.execution.limits import ResourceLimits
from runner.experiment.execution.pool import LocalPool
from runner.experiment.execution.task import KeyParts, Task
from runner.experiment.load import load_study
from runner.kernels import NotCompiled, may_compile

STUDY = 'datasets = ["builtin:iris"]\nvalidation.folds = 2\nlearners = [{ kind = "zero_r" }]\n'
SCRIPT = """
import multiprocessing
import runner

multiprocessing.set_start_method("spawn", force=True)
if {condition}:
    runner.run_experiment("study.toml", "out", jobs=1)
"""


@dataclass
class Compiling:
    """Inputs with two jobs that can only be compiled at the same time, and one that has to come after them."""

    folder: Path

    def warm_up(self, job):
        if job == "cached":
            return
        if not may_compile.get() or (job == "later" and len(list(self.folder.iterdir())) < 2):
            raise NotCompiled
        (self.folder / job).write_text(str(os.getpid()))
        while len(list(self.folder.iterdir())) < 2:
            time.sleep(0.01)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="a spawned worker cannot import this file")
def test_workers_compile_side_by_side_what_is_not_cached(tmp_path):
    pool = LocalPool({"inputs": Compiling(tmp_path)}, ResourceLimits(60), 2, print)
    parts = KeyParts("", "", "", "")
    try:
        pool.warm_up([Task(job, parts, "inputs", job, 0, job, 1.0) for job in ("cached", "first", "later", "second")])
    finally:
        pool.close()
    assert (tmp_path / "later").exists()
    assert len({str(os.getpid()), (tmp_path / "first").read_text(), (tmp_path / "second").read_text()}) == 3


@pytest.mark.slow
def test_a_script_without_a_main_guard_is_told_so_and_stores_no_failure(lab):
    lab.study(STUDY)
    lab.write("script.py", SCRIPT.format(condition="True"))
    process = lab.start(module="script")
    assert 'under `if __name__ == "__main__":`' in process.communicate(timeout=240)[1].splitlines()[-1]
    assert lab.stored() == 0

    lab.write("script.py", SCRIPT.format(condition='__name__ == "__main__"'))
    process = lab.start(module="script")
    error = process.communicate(timeout=240)[1]
    assert process.returncode == 0, error
    assert lab.outputs(load_study(lab.out)) == lab.outputs(lab.fit(out=lab.folder / "forked"))
