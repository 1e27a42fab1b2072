"""Nothing is lost: real processes, real signals."""

import os
import signal
import sys

import pandas as pd
import psutil
import pytest

from runner.experiment.load import load_study

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

HEAD = 'datasets = ["builtin:iris"]\n[validation]\nfolds = 3\n'
NB = '[[learners]]\nkind = "naive_bayes"\n'


def statuses(study):
    return {fit.learner: (fit.status, fit.error) for fit in study.fits if fit.status != "ok"}


def test_a_learner_that_misbehaves_costs_that_fit_only(lab):
    acts = "".join(lab.moody(act=act) for act in ("raise", "crash", "exit"))
    study = lab.fit(HEAD + acts + NB, jobs=2)
    failed = statuses(study)
    assert sum(fit.status == "ok" for fit in study.fits) == 9
    line = (lab.folder / "moody.py").read_text().split("\n").index('        raise RuntimeError("no luck")') + 1
    assert failed["raise"] == ("failed", f"moody.py, line {line}, in _raise: RuntimeError: no luck")
    assert "crashed (signal 11" in failed["crash"][1]
    assert "SystemExit" in failed["exit"][1]

    assert statuses(lab.fit()) == failed
    assert lab.fitted == 0
    assert not statuses(lab.fit(retry_failed=True))
    assert lab.fitted == 3


@pytest.mark.slow
def test_a_hang_times_out_and_runs_again_when_the_limit_is_raised(lab):
    learners = lab.moody(act="hang") + NB
    assert statuses(lab.fit(HEAD + "[execution]\ntimeout = 2\n" + learners))["hang"][0] == "timeout"
    assert not psutil.pid_exists(int((lab.folder / "hang0").read_text()))
    lab.fit()
    assert lab.fitted == 0
    assert not statuses(lab.fit(HEAD + "[execution]\ntimeout = 30\n" + learners))
    assert lab.fitted == 1


def test_a_learner_that_hoards_memory_is_stopped(lab):
    study = lab.fit(HEAD + "[execution]\nmemory_mb = 400\n" + lab.moody(act="hoard") + NB)
    assert list(statuses(study)) == ["hoard"]
    assert "out of memory" in statuses(study)["hoard"][1]


def test_failures_give_status_1_and_a_report_with_the_reason(lab):
    status, _, error = lab.cli(lab.study(HEAD + lab.moody(act="raise") + NB), "--out", lab.out)
    assert status == 1
    assert "no luck" in error
    assert "no luck" in (lab.out / "report.html").read_text()
    assert pd.read_csv(lab.out / "results.csv").status.value_counts().to_dict() == {"ok": 5, "failed": 1}


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_after_a_signal_no_worker_lives_and_the_run_goes_on(lab, number, status):
    lab.study(HEAD + "repeats = 5\n" + lab.moody(act="hang", pause=0.1) + NB)
    process = lab.start(lab.file, "--out", lab.out, "--jobs", 2, start_new_session=True)
    lab.until(lambda: (lab.folder / "hang0").exists() and lab.stored() > 5)
    second = lab.cli(lab.file, "--out", lab.out)
    assert second[0] == 2
    assert "in use by another run" in second[2]

    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, number)
    error = process.communicate(timeout=60)[1]
    assert process.returncode == status, error
    assert "Traceback" not in error
    assert len(family) >= 2
    lab.until(lambda: lab.gone(family), 30)

    stored = lab.stored()
    assert 5 < stored < 30
    assert sum("not run yet" in fit.error for fit in load_study(lab.out).fits) == 30 - stored
    resumed = lab.fit()
    assert lab.fitted == 30 - stored
    assert lab.outputs(resumed) == lab.outputs(lab.fit(out=lab.folder / "unbroken", jobs=2))


@pytest.mark.slow
def test_a_full_disk_loses_nothing_and_leaves_the_old_report(lab):
    import resource

    assert lab.cli(lab.study(HEAD + NB), "--out", lab.out)[0] == 0
    report, size = (lab.out / "report.html").read_bytes(), (lab.out / "results.sqlite").stat().st_size + 80_000
    lab.study(HEAD + "repeats = 30\n" + NB)
    process = lab.start(
        lab.file, "--out", lab.out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    error = process.communicate(timeout=240)[1]
    assert process.returncode == 2, error
    assert "disk" in error
    assert (lab.out / "report.html").read_bytes() == report
    assert lab.stored() >= 3
    assert lab.outputs(lab.fit()) == lab.outputs(lab.fit(out=lab.folder / "unbroken"))


def test_fresh_deletes_nothing_of_the_users(lab):
    lab.fit(HEAD + NB)
    own = [lab.write(f"out/{name}", "mine") for name in ("notes.txt", "figures/drawn.svg", "tables/own.tex")]
    status, _, said = lab.cli(lab.file, "--out", lab.out, "--fresh")
    assert status == 0
    assert "0 stored, 3 to run" in said
    assert [path.read_text() for path in own] == ["mine"] * 3
