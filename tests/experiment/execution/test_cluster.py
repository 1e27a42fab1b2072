"""A real scheduler and real workers, on the loopback interface."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

import runner
from runner.errors import InputError
from runner.experiment.load import load_study

distributed = pytest.importorskip("distributed")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
HEAD = 'datasets = ["flowers.arff"]\n[validation]\nfolds = 4\nrepeats = 4\n[execution]\ntimeout = 6\n'
REST = '[[learners]]\nkind = "multidn"\n[emm]\ndatasets = ["builtin:emotions"]\ndepth = 1\ntop = 3\npermutations = 2\ndraws = 5\n'
REGRESSION = """
jar = "weka.jar"
datasets = ["builtin:cpu"]
validation.folds = 2
learners = [{ kind = "linear_regression" }, { weka = "weka.classifiers.functions.SimpleLinearRegression" }]
"""


@pytest.fixture
def scheduler(lab):
    file = lab.folder / "scheduler.json"
    flags = "--host", "127.0.0.1", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    lab.start("scheduler", *flags, "--scheduler-file", file, module="dask", **QUIET)
    lab.until(lambda: file.exists() and file.read_text().endswith("}"))
    shutil.copy(Path(runner.__file__).parents[1] / "data" / "uci" / "iris.arff", lab.folder / "flowers.arff")
    return json.loads(file.read_text())["address"]


def join(lab, scheduler, folder, count, env=None):
    flags = "--host", "127.0.0.1", "--nthreads", 1, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    options = {"module": "dask", "cwd": folder, "env": env, **QUIET}
    workers = [lab.start("worker", scheduler, *flags, "--local-directory", folder, **options) for _ in range(count)]
    with distributed.Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(count, timeout=200)
    return workers


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(lab, scheduler, tmp_path_factory):
    workers = join(lab, scheduler, tmp_path_factory.mktemp("far"), 2)
    lab.study(HEAD + lab.moody(pause=0.3) + REST)
    local = lab.fit(out=lab.folder / "local", jobs=2)
    process = lab.start(lab.file, "--out", lab.out, "--scheduler", scheduler)
    lab.until(lambda: lab.stored() > 4)
    for name in ("flowers.arff", "moody.py"):  # The workers have no use for our disk.
        (lab.folder / name).rename(lab.folder / f"{name}.away")
    nanny = psutil.Process(workers[0].pid)
    family = [nanny, *nanny.children(recursive=True)]
    for victim in (nanny, *nanny.children()):
        victim.kill()
    assert lab.stored() < 32
    error = process.communicate(timeout=300)[1]
    assert process.returncode == 0, error
    lab.until(lambda: lab.gone(family), 30)
    remote = load_study(lab.out)
    assert lab.outputs(remote) == lab.outputs(local)
    assert [task.value for task in remote.minings[0].results] == [task.value for task in local.minings[0].results]

    text = 'datasets = ["builtin:iris"]\nvalidation.folds = 2\nexecution.timeout = 2\n' + lab.moody(act="hang")
    assert sorted(fit.status for fit in lab.fit(text, scheduler=scheduler).fits) == ["ok", "timeout"]


@pytest.mark.slow
def test_a_worker_that_joins_late_is_sent_the_jar_and_a_numeric_class(lab, scheduler, weka_jar, tmp_path_factory):
    shutil.copy(weka_jar, lab.folder / "weka.jar")
    local = lab.fit(REGRESSION, out=lab.folder / "local")
    process = lab.start(lab.file, "--out", lab.out, "--scheduler", scheduler)
    assert any("Waiting for one" in line for line in process.stderr)
    with distributed.Client(scheduler, set_as_default=False) as client:
        lab.until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    (lab.folder / "weka.jar").rename(lab.folder / "away.jar")
    join(lab, scheduler, tmp_path_factory.mktemp("far"), 1)
    error = process.communicate(timeout=300)[1]
    assert process.returncode == 0, error
    assert lab.outputs(load_study(lab.out)) == lab.outputs(local)
    assert {fit.predictions.predicted.dtype.kind for fit in local.fits} == {"f"}


@pytest.mark.slow
def test_a_worker_of_another_version_is_refused(lab, scheduler, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    shutil.copytree(Path(runner.__file__).parent, other / "runner", ignore=shutil.ignore_patterns("__pycache__"))
    init = other / "runner" / "__init__.py"
    init.write_text(init.read_text().replace(runner.__version__, "0.0.9"))
    join(lab, scheduler, other, 1, {"PYTHONPATH": str(other)})
    with pytest.raises(InputError, match=r"another version of arff-runner: 0\.0\.9"):
        lab.fit(HEAD + '[[learners]]\nkind = "zero_r"', scheduler=scheduler)


@pytest.mark.slow
def test_an_unreachable_scheduler_gets_a_message(lab):
    with socket.socket() as held:  # bound, so that the port is ours, but not listening
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach the scheduler at {address}"):
            lab.fit('datasets = ["builtin:iris"]\n[[learners]]\nkind = "zero_r"', scheduler=address)
