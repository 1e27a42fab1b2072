import os
from functools import partial
from pathlib import Path

import pytest

from runner.experiment.execution.standby import Standby

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def test_a_function_is_called_in_the_prepared_process_and_an_error_is_raised_in_this_one(tmp_path):
    standby = Standby(partial(os.chdir, tmp_path))
    try:
        assert standby.call(Path.cwd) == tmp_path != Path.cwd()
    finally:
        standby.close()
    standby = Standby(int)
    try:
        with pytest.raises(ValueError, match="invalid literal"):
            standby.call(partial(int, "x"))
    finally:
        standby.close()
