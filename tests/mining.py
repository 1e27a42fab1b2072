"""Fixtures for subgroup mining, which the tests of several packages share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from runner.datasets.sources import entries as sources
from runner.datasets.spec import DatasetSpec
from runner.emm import tasks
from runner.emm.data import prepare_mining
from runner.emm.settings import EmmSettings
from runner.emm.summaries import overview
from runner.study import Mining, Study, TaskResult


@pytest.fixture(scope="session")
def load_problem():
    def load(path, settings=None, folder=Path(), **keys):
        spec = DatasetSpec(path=path if isinstance(path, list) else str(path), **keys)
        return prepare_mining(sources.load(spec, folder), spec, settings or EmmSettings())

    return load


@pytest.fixture(scope="session")
def emotions(load_problem):
    return load_problem("builtin:emotions")


@pytest.fixture(scope="session")
def yeast(load_problem):
    return load_problem("builtin:yeast")


@pytest.fixture(scope="session")
def mine():
    def run(problem, settings, name="data"):
        def results(identities):
            return [TaskResult(identity, "ok", value=tasks.run_task(problem, identity)) for identity in identities]

        first = results(tasks.first_tasks(settings))
        later = results(tasks.later_tasks(problem, settings, first))
        return Mining(name, overview(problem, settings).model_dump(), first + later)

    return run


@pytest.fixture(scope="session")
def study_of(tmp_path_factory, load_problem, mine):
    def make(descriptors, targets, settings, name="sites", **keys):
        path = tmp_path_factory.mktemp("emm") / "data.csv"
        descriptors.join(targets).to_csv(path, index=False)
        data = load_problem(path, settings, targets=list(targets), nominal=list(targets), **keys)
        return Study("Title", minings=[mine(data, settings, name)])

    return make


@pytest.fixture(scope="session")
def planted():
    """Four targets in a chain, which is broken on clay with depth up to 0.5. Every target is 1 in half of any rows."""
    random = np.random.default_rng(3)
    descriptors = pd.DataFrame(random.random((1200, 3)).round(3), columns=["depth", "east", "north"])
    descriptors["soil"] = random.choice(["clay", "sand"], 1200)
    inside = ((descriptors["depth"] <= 0.5) & (descriptors["soil"] == "clay")).to_numpy()
    targets = random.integers(2, size=(1200, 4))
    for j in (1, 2, 3):
        targets[:, j] = np.where((random.random(1200) < 0.8) & ~inside, targets[:, j - 1], targets[:, j])
    return descriptors, pd.DataFrame(targets, columns=["oak", "moss", "fern", "vole"]), inside
