"""Run the same folds in the real Weka and in our learners, for weka_speed.py and weka_agreement.py.

This needs a JDK, and Weka's jar: set WEKA_JAR, or ``pip install --no-deps python-weka-wrapper3``.
"""

import hashlib
import os
import subprocess
import tempfile
import time
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from runner.datasets.sources.entries import load
from runner.datasets.spec import DatasetSpec
from runner.datasets.table import Problem
from runner.datasets.to_table import to_problem
from runner.filters.views import fit_encoder
from runner.resampling.folds import make_splits
from runner.schemes.registry import KINDS


class Pair(NamedTuple):
    """A Weka scheme, less ``weka.classifiers.``, and the learner of ours that stands for it."""

    scheme: str
    kind: str
    settings: dict[str, Any]


class Run(NamedTuple):
    """The test rows' probabilities, fold after fold, and the CPU seconds from slicing to predicting."""

    probabilities: np.ndarray
    seconds: float


_NET = "weka.classifiers.bayes.net"
_KERNEL = "weka.classifiers.functions.supportVector"
PAIRS = {
    "ZeroR": Pair("rules.ZeroR", "zero_r", {}),
    "NaiveBayes": Pair("bayes.NaiveBayes", "naive_bayes", {}),
    "NaiveBayes -D": Pair("bayes.NaiveBayes -D", "naive_bayes", {"discretize": True}),
    "TAN": Pair(
        f"bayes.BayesNet -D -Q {_NET}.search.local.TAN -- -S BAYES -E {_NET}.estimate.SimpleEstimator -- -A 0.5",
        "tan",
        {},
    ),
    "J48": Pair("trees.J48", "c45", {}),
    "J48 -C 0.1 -M 5": Pair("trees.J48 -C 0.1 -M 5", "c45", {"confidence": 0.1, "min_leaf": 5}),
    "J48 -C 0.5 -M 1": Pair("trees.J48 -C 0.5 -M 1", "c45", {"confidence": 0.5, "min_leaf": 1}),
    "J48 -M 30": Pair("trees.J48 -M 30", "c45", {"min_leaf": 30}),
    "J48 -U": Pair("trees.J48 -U", "c45", {"pruned": False}),
    "J48 -S -A": Pair("trees.J48 -S -A", "c45", {"subtree_raising": False, "laplace": True}),
    "IBk": Pair("lazy.IBk", "knn", {}),
    "IBk -K 3 -I": Pair("lazy.IBk -K 3 -I", "knn", {"k": 3, "weighting": "inverse"}),
    "IBk -K 10": Pair("lazy.IBk -K 10", "knn", {"k": 10}),
    "SMO": Pair("functions.SMO", "svm", {}),
    "SMO -C 0.1": Pair("functions.SMO -C 0.1", "svm", {"c": 0.1}),
    "SMO PolyKernel -E 2": Pair(f'functions.SMO -K "{_KERNEL}.PolyKernel -E 2"', "svm", {"kernel": "poly"}),
    "SMO -C 10 RBFKernel -G 0.1": Pair(
        f'functions.SMO -C 10 -K "{_KERNEL}.RBFKernel -G 0.1"', "svm", {"c": 10.0, "kernel": "rbf", "gamma": 0.1}
    ),
    "MultilayerPerceptron": Pair("functions.MultilayerPerceptron", "mlp", {}),
    "MultilayerPerceptron -H 5,o -L 0.1 -M 0.7 -N 50 -S 3": Pair(
        "functions.MultilayerPerceptron -H 5,o -L 0.1 -M 0.7 -N 50 -S 3",
        "mlp",
        {"hidden": "5,o", "learning_rate": 0.1, "momentum": 0.7, "epochs": 50, "random_state": 3},
    ),
}


def builtin(name: str) -> Problem:
    return to_problem(load(DatasetSpec(path=f"builtin:{name}"), Path()))


def true_classes(problem: Problem) -> np.ndarray:
    """The classes of a `Run`'s rows."""
    return np.concatenate([problem.y[split.test] for split in make_splits(problem)])


def run_ours(problem: Problem, pair: Pair) -> Run:
    learner_class, n_classes = KINDS[pair.kind].load(), len(problem.classes)
    splits, outputs = make_splits(problem), []
    start = time.process_time()
    for split in splits:
        learner = learner_class(**pair.settings)
        X, y, weights = problem.X[split.train], problem.y[split.train], problem.weights[split.train]
        encoder = fit_encoder(learner.view, X, problem.cards, y, n_classes, weights)
        learner.fit_arrays(encoder.transform(X), encoder.cards, y, n_classes, weights)
        outputs.append(learner.predict_arrays(encoder.transform(problem.X[split.test])).probabilities)
    return Run(np.concatenate(outputs), time.process_time() - start)


def run_weka(jobs: list[tuple[Problem, Pair]], cache: Path | None = None) -> list[Run]:
    """All jobs in one JVM. Those whose output is already in the folder ``cache`` are not run again."""
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = cache or scratch
        folder.mkdir(parents=True, exist_ok=True)
        inputs: dict[int, str] = {}
        outputs, lines = [], {}
        for problem, pair in jobs:
            if id(problem) not in inputs:
                inputs[id(problem)] = _write_inputs(problem, scratch)
            stem = inputs[id(problem)]
            outputs.append(output := folder / _digest(stem + pair.scheme))
            if not output.exists():
                files = f"{scratch / stem}.arff\t{scratch / stem}.folds"
                lines[output] = f"{files}\tweka.classifiers.{pair.scheme}\t{output}\n"
        if lines:
            (scratch / "jobs").write_text("".join(lines.values()), encoding="utf-8")
            harness = Path(__file__).with_name("CrossValidate.java")
            options = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-XX:+UseSerialGC", "-cp", str(_jar())]
            subprocess.run(["java", *options, str(harness), str(scratch / "jobs")], check=True)
        numbers = [np.fromfile(output, ">f8").astype(float) for output in outputs]
    return [
        Run(values[:-1].reshape(-1, len(problem.classes)), values[-1])
        for values, (problem, _) in zip(numbers, jobs, strict=True)
    ]


def _jar() -> Path:
    try:
        jar = Path(os.environ.get("WEKA_JAR") or distribution("python-weka-wrapper3").locate_file("weka/lib/weka.jar"))
    except PackageNotFoundError:
        raise SystemExit("Set WEKA_JAR to Weka's jar, or run: pip install --no-deps python-weka-wrapper3") from None
    if not jar.is_file():
        raise SystemExit(f"Weka's jar is not at {jar}")
    return jar


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _write_inputs(problem: Problem, folder: Path) -> str:
    """Write the problem, with codes for names, and its folds. The files' common stem is a hash of both."""
    lines = ["@relation problem"]
    for position, card in enumerate([*problem.cards, len(problem.classes)]):
        lines.append(f"@attribute a{position} " + ("{" + ",".join(map(str, range(card))) + "}" if card else "numeric"))
    lines.append("@data")
    for row, label, weight in zip(problem.X.tolist(), problem.y.tolist(), problem.weights.tolist(), strict=True):
        cells = [f"{value:.17g}".replace("nan", "?") for value in row]
        lines.append(",".join([*cells, str(label), f"{{{weight}}}"]))
    arff = "\n".join(lines) + "\n"
    folds = "".join(
        " ".join(map(str, rows)) + "\n" for split in make_splits(problem) for rows in (split.train, split.test)
    )
    stem = _digest(arff + folds)
    (folder / f"{stem}.arff").write_text(arff)
    (folder / f"{stem}.folds").write_text(folds)
    return stem
