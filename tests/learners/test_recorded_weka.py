"""Every setting against what Weka 3.9.7 predicted. benchmarks/weka_record.py makes the small recording."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.weka_datasets import collection
from benchmarks.weka_runs import read_recording, run_ours
from runner.datasets.reading import read_arff

ROOT = Path(__file__).parents[2]
RECORDED = read_recording(ROOT / "tests" / "fixtures" / "classic" / "awkward_weka.npz")


@pytest.mark.parametrize(("line", "name"), RECORDED)
def test_probabilities_are_wekas(line, name, monkeypatch):
    monkeypatch.chdir(ROOT)
    ours = run_ours(line, collection(name)["awkward"]).predictions
    differing = np.count_nonzero(np.abs(ours - RECORDED[line, name].predictions).max(axis=1) > 1e-6)
    assert differing <= (1 if "Kernel" in line else 0)  # libsvm stops within its own tolerance of the optimum


@pytest.mark.parametrize(
    ("folder_name", "line", "least"),
    [("J48", "J48", 1.0), ("IBk1", "IBk", 0.995), ("IBk3-I", "IBk -K 3 -I", 0.995), ("SMO", "SMO", 1.0)],
)
def test_predictions_on_the_uci_datasets_are_wekas(shared, folder_name, line, least):
    same = []
    for path in sorted((shared / "weka" / "predictions").glob(f"*/{folder_name}.csv.gz")):
        dataset = read_arff(shared / "datasets" / "uci" / f"{path.parent.name}.arff")
        dataset = replace(dataset, class_name="class") if path.parent.name == "wine" else dataset
        predicted = dataset.y.cat.categories[run_ours(line, dataset).predictions.argmax(axis=1)]
        same.append(predicted == pd.read_csv(path, dtype=str, keep_default_na=False)["predicted"].to_numpy())
    assert min(map(np.mean, same)) >= 0.93
    assert np.concatenate(same).mean() >= least
