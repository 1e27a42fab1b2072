import os
import shutil
from pathlib import Path

import pytest

from runner.api import run_experiment
from runner.shipped import DATA
from runner.weka.readers.saved import convert


@pytest.fixture(scope="session")
def weka(fixtures):
    """The folder of Weka's recorded output."""
    return fixtures / "weka"


@pytest.fixture(scope="session")
def weka_jar():
    if not os.environ.get("WEKA_JAR") or not shutil.which("java"):
        pytest.skip("needs Java, and the path of weka.jar in WEKA_JAR")
    return Path(os.environ["WEKA_JAR"])


@pytest.fixture(scope="session")
def converted_run(weka, tmp_path_factory):
    """The result folder of one of Weka's saved experiments, converted and run by us."""
    folders = {}

    def run(name):
        if name not in folders:
            folder = tmp_path_factory.mktemp(name)
            text = convert(weka / "experiments" / f"{name}.xml", [DATA], folder)
            (folder / "experiment.toml").write_text(text, encoding="utf-8")
            run_experiment(folder / "experiment.toml", out=folder / "ours", jobs=1)
            folders[name] = folder / "ours"
        return folders[name]

    return run
