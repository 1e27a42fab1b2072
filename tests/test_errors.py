import numpy as np
import pytest

import runner
from runner.errors import InputError

STUDY = {"datasets": ["builtin:iris"], "learners": [{"kind": "zero_r"}]}


def ask_for_too_much(*arguments, **keywords):
    np.empty(2**60, np.uint8)


@pytest.mark.parametrize(
    ("where", "call"),
    [
        ("runner.datasets.sources.entries.load", lambda out: runner.run_experiment(STUDY, out)),
        ("runner.datasets.sources.entries.load", lambda out: runner.train(STUDY)),
        ("runner.learners.rules.zero_r.ZeroR.learn", lambda out: runner.train(STUDY)),
        ("runner.datasets.reading.load", lambda out: runner.read_data("builtin:iris")),
        ("runner.learners.rules.zero_r.ZeroR.learn", lambda out: runner.ZeroR().fit([[0], [1]], [0, 1])),
    ],
)
def test_running_out_of_memory_is_explained_in_python(monkeypatch, tmp_path, where, call):
    monkeypatch.setattr(where, ask_for_too_much)
    with pytest.raises(InputError, match=r"ran out of memory \(Unable to allocate 1.00 EiB"):
        call(tmp_path)


def test_running_out_of_memory_is_explained_on_the_command_line(lab, monkeypatch):
    monkeypatch.setattr("runner.commands.inspect.run", ask_for_too_much)
    status, _, error = lab.cli("inspect", "builtin:iris")
    assert status == 2
    assert error.startswith("ran out of memory")
