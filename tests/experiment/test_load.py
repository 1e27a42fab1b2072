import shutil

import pandas as pd
import pytest

from runner.analysis.comparison import Analysis
from runner.api import run_experiment
from runner.errors import InputError
from runner.experiment import load
from runner.settings import ReportOptions


@pytest.mark.slow
def test_predictions_that_stay_in_the_store_give_the_same_scores(tmp_path, monkeypatch):
    (tmp_path / "e.toml").write_text('datasets = ["builtin:iris"]\nlearners = [{ kind = "naive_bayes" }]\n')
    held = run_experiment(tmp_path / "e.toml", tmp_path / "out", jobs=1, quiet=True).study
    monkeypatch.setattr(load, "_BYTES_HELD", 1000)
    stored = load.load_study(tmp_path / "out")
    held.options = stored.options = ReportOptions(aggregate="pooled")
    pd.testing.assert_frame_equal(Analysis(stored).results, Analysis(held).results)
    pd.testing.assert_frame_equal(Analysis(stored).scores("auc"), Analysis(held).scores("auc"))
    shutil.rmtree(tmp_path / "out")
    assert len(stored.fits[0].predictions.actual) == 15
    with pytest.raises(InputError, match="moved or changed"):
        len(stored.fits[5].predictions.actual)
