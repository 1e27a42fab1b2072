"""Record what Weka predicts on a small, awkward dataset, as the reference for tests/classic/test_recorded_weka.py.

python benchmarks/weka_record.py
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from weka_side import PAIRS, run_weka

from runner.datasets.reading import read_arff
from runner.datasets.to_table import to_problem

FOLDER = Path(__file__).parent.parent / "tests" / "fixtures" / "classic"


def main() -> None:
    weighted = to_problem(read_arff(FOLDER / "awkward.arff"))
    problems = {"weighted": weighted, "unweighted": replace(weighted, weights=np.ones(len(weighted.y)))}
    jobs = {
        f"{label}, {name}": (problem, pair)
        for label, pair in PAIRS.items()
        for name, problem in problems.items()
        if pair.kind in ("c45", "knn", "svm", "mlp")
    }
    runs = run_weka(list(jobs.values()))
    recorded = {key: run.probabilities.astype(np.float32) for key, run in zip(jobs, runs, strict=True)}
    np.savez_compressed(FOLDER / "awkward_weka.npz", **recorded)


if __name__ == "__main__":
    main()
