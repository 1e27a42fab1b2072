import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from runner.kernels import Kernel, NotCompiled, cache, forbidden, inner, kernel, may_compile, may_wait

ROOT = Path(__file__).parents[2]
CALLEE = """
from math import floor as rounded
from typing import NamedTuple
import numpy as np
from runner.kernels import inner, kernel

FACTOR = 2
OFFSETS = (np.array([1]), 0)
Pair = NamedTuple("Pair", [("low", int), ("high", int)])

@inner
def scale(x, extra=0):
    return FACTOR * x + extra

@kernel(error_model="numpy")
def shift(x):
    return scale(x) + OFFSETS[0][0] + rounded(0.5)
"""
CALLER = """
import callee
from runner.kernels import kernel

@kernel(error_model="numpy")
def total(pair, divisor):
    return callee.shift(pair.low) / divisor
"""


@pytest.fixture
def run_edited(tmp_path, monkeypatch):
    """Import two files anew, with one text replaced, and call their kernel. All calls share a cache."""
    monkeypatch.setattr("runner.kernels.compiler.cache_folder", lambda: tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def run(old="", new="", divisor=1.0):
        for name, text in (("callee", CALLEE), ("caller", CALLER)):
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(name, None)
        return __import__("caller").total(sys.modules["callee"].Pair(3, 10), divisor)

    yield run
    del sys.modules["caller"], sys.modules["callee"]


def test_no_edit_in_another_file_leaves_a_stale_kernel(run_edited):
    assert run_edited() == 7
    assert run_edited("FACTOR * x", "FACTOR + x") == 6
    assert run_edited("FACTOR = 2", "FACTOR = 3") == 10
    assert run_edited("extra=0", "extra=1") == 8
    assert run_edited("np.array([1])", "np.array([5])") == 11
    assert run_edited("floor as", "ceil as") == 8
    assert run_edited('("low", int), ("high", int)', '("high", int), ("low", int)') == 21
    assert run_edited(divisor=0.0) == np.inf
    with pytest.raises(ZeroDivisionError):
        run_edited('"numpy")\ndef total', '"python")\ndef total', divisor=0.0)


def test_only_a_kernel_that_is_cached_and_whole_is_loaded(run_edited, tmp_path):
    with pytest.raises(NotCompiled), forbidden(may_compile):
        run_edited()
    before = Kernel.seconds_compiling
    run_edited()
    assert Kernel.seconds_compiling > before
    with forbidden(may_compile):
        assert run_edited("import callee", "# a comment\nimport callee") == 7
    for file in tmp_path.glob("total-*"):
        file.write_bytes(file.read_bytes()[:500])
    assert run_edited() == 7


def test_a_kernel_that_another_is_compiling_can_be_left_for_later(run_edited, tmp_path):
    run_edited()
    path = f"{sys.modules['caller'].total._for_python._cache.stem}.lock"
    with FileLock(path), forbidden(may_wait), pytest.raises(NotCompiled):
        run_edited()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_compiles_what_its_parent_lacked(run_edited):
    with pytest.raises(NotCompiled), forbidden(may_compile):
        run_edited()
    arguments = sys.modules["callee"].Pair(3, 10), 1.0
    total = sys.modules["caller"].total
    child = multiprocessing.get_context("fork").Process(target=total, args=arguments)
    child.start()
    child.join()
    with forbidden(may_compile):
        assert total(*arguments) == 7


@inner
def _checked(n):
    if n < 0:
        raise ValueError("negative")
    return n


@kernel
def _factorial(n):
    if _checked(n) == 0:
        return 1
    return n * _factorial(n - 1)


def test_kernels_can_call_themselves_and_raise():
    assert kernel(lambda n: _factorial(n) + 1)(3) == 7
    assert _factorial(10) == 3_628_800
    with pytest.raises(ValueError, match="negative"):
        _factorial(-1)


def test_the_cache_moves_to_the_users_folder_or_is_left_out_where_none_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # Even root can make no folder under a file.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "file" / "cache.py"))
    monkeypatch.setattr(cache, "user_cache_dir", lambda name: tmp_path / "home")
    assert cache.cache_folder.__wrapped__() == tmp_path / "home" / "kernels"
    monkeypatch.setattr(cache, "user_cache_dir", lambda name: tmp_path / "file")
    monkeypatch.setattr("runner.kernels.compiler.cache_folder", cache.cache_folder.__wrapped__)
    assert cache.cache_folder.__wrapped__() is None
    assert kernel(lambda x: x + 1)(1) == 2


@pytest.mark.slow
def test_of_two_processes_only_one_compiles(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE)
    (tmp_path / "caller.py").write_text(CALLER)
    program = "import caller, callee; caller.total(callee.Pair(3, 1), 1.0)\n"
    program += "print(len(caller.total._for_python._cache_misses))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    options = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", program], **options) for _ in range(2)]
    assert sorted(int(process.communicate()[0]) for process in processes) == [0, 1]
