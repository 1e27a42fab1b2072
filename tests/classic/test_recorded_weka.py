"""Every setting against what Weka 3.9.7 predicted. benchmarks/weka_record.py makes the small recording."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.weka_side import PAIRS, run_ours
from runner.datasets.reading import read_arff
from runner.datasets.to_table import to_problem


def labels(*kinds):
    return [label for label, pair in PAIRS.items() if pair.kind in kinds]


@pytest.fixture(scope="module", params=["weighted", "unweighted"])
def both(request, fixtures):
    """A scheme's probabilities on the awkward dataset: ours and Weka's."""
    problem = to_problem(read_arff(fixtures / "classic" / "awkward.arff"))
    if request.param == "unweighted":
        problem = replace(problem, weights=np.ones(len(problem.y)))
    with np.load(fixtures / "classic" / "awkward_weka.npz") as recorded:
        yield lambda label: (run_ours(problem, PAIRS[label]).probabilities, recorded[f"{label}, {request.param}"])


@pytest.mark.parametrize("label", [*labels("c45", "knn", "mlp"), "SMO", "SMO -C 0.1"])
def test_probabilities_are_wekas(both, label):
    np.testing.assert_allclose(*both(label), atol=1e-6)


@pytest.mark.parametrize("label", [label for label in labels("svm") if "Kernel" in label])
def test_libsvms_vote_shares_are_wekas_but_for_rows_within_the_solvers_tolerance(both, label):
    ours, wekas = both(label)
    assert np.count_nonzero(np.abs(ours - wekas).max(axis=1) > 1e-6) <= 1


@pytest.mark.parametrize(
    ("folder_name", "label", "least"),
    [("J48", "J48", 1.0), ("IBk1", "IBk", 0.995), ("IBk3-I", "IBk -K 3 -I", 0.995), ("SMO", "SMO", 1.0)],
)
def test_predictions_on_the_uci_datasets_are_wekas(shared, folder_name, label, least):
    same = []
    for path in sorted((shared / "weka" / "predictions").glob(f"*/{folder_name}.csv.gz")):
        dataset = read_arff(shared / "datasets" / "uci" / f"{path.parent.name}.arff")
        problem = to_problem(replace(dataset, class_name="class") if path.parent.name == "wine" else dataset)
        predicted = np.array(problem.classes)[run_ours(problem, PAIRS[label]).probabilities.argmax(axis=1)]
        same.append(predicted == pd.read_csv(path, dtype=str, keep_default_na=False)["predicted"].to_numpy())
    assert min(map(np.mean, same)) >= 0.93
    assert np.concatenate(same).mean() >= least
