import time

import pytest

from runner import cores
from runner.errors import InputError
from runner.experiment.execution import machine
from runner.kernels import Kernel


def test_a_cpu_clock_that_ticks_as_on_windows_gives_way_to_the_wall_clock(lab, monkeypatch):
    fine = time.process_time
    monkeypatch.setattr(time, "process_time", lambda: fine() // 0.015625 * 0.015625)
    cached = cores.cpu_clock_is_coarse, machine.describe
    try:
        for function in cached:
            function.cache_clear()
        study = lab.fit('datasets = ["builtin:iris"]\nlearners = [{ kind = "zero_r" }]')
    finally:
        for function in cached:
            function.cache_clear()
    assert all(fit.fit_seconds > 0 for fit in study.fits)
    assert study.fits[0].machine["cpu"].endswith("timed by the wall clock")


def test_compiling_is_not_charged(monkeypatch):
    before = cores.cpu_seconds()
    monkeypatch.setattr(Kernel, "seconds_compiling", Kernel.seconds_compiling + 1000)
    assert cores.cpu_seconds() == pytest.approx(before - 1000, abs=10)


def test_the_number_of_jobs():
    assert cores.count_jobs(-1) == cores.count_jobs(None) >= 1
    with pytest.raises(InputError, match="1 or more"):
        cores.count_jobs(0)
