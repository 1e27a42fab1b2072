import os
import signal
import subprocess
import sys

import pytest

from runner.experiment.execution.machine import THREAD_VARIABLES

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")]

SCRIPT = """
import multiprocessing, time
from functools import partial
from runner.report.charts.ranks import draw_critical_difference
from runner.report.document import Figure
from runner.report.render.background import drawing
from runner.report.render.pictures import render

draw = partial(draw_critical_difference, ranks={"A": 1.2, "B": 1.8, "C": 3}, critical=1, cliques=[["A", "B"]])
with drawing(2) as order:
    sent, kept = order(Figure("f", "", draw), "f")(), order(Figure("f", "", lambda canvas: draw(canvas)), "f")()
    print(len(multiprocessing.active_children()), sent == kept == render(Figure("f", "", draw), "f"), flush=True)
    time.sleep(600)
"""


def test_other_processes_draw_the_same_bytes_and_end_with_a_killed_run(tmp_path):
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE, text=True, env=environment) as run:
        found = run.stdout.readline()
        run.send_signal(signal.SIGKILL)
        run.communicate(timeout=60)  # returns only when the drawing processes have closed the pipe too
    assert found == "2 True\n"
