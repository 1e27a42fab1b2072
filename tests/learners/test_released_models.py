"""Model files of every released format open, and answer as they did when they were trained."""

import json
from pathlib import Path

import numpy as np
import pytest

import runner
from runner.learners.model_file import FORMAT

FOLDER = Path(__file__).parents[1] / "fixtures" / "models"
MODELS = sorted(FOLDER.glob("format-*/*.model"))


def test_every_format_has_its_models():
    assert {path.parent.name for path in MODELS} == {f"format-{number + 1}" for number in range(FORMAT)}


@pytest.mark.slow
@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_answers_as_it_did(path, tmp_path):
    recorded = json.loads(path.with_suffix(".json").read_text())
    X = runner.read_data(recorded["data"]).X[: len(recorded["answers"])]
    runner.load_model(path).save(tmp_path / "again.model")
    for model in runner.load_model(path), runner.load_model(tmp_path / "again.model"):
        answers = model.predict_proba(X) if model.header.classes else model.predict(X)
        np.testing.assert_allclose(answers, recorded["answers"], rtol=1e-9, atol=1e-12)
        assert model.describe()
