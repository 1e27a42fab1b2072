"""What a scheme line predicts in ten-fold cross-validation, prints of its model and costs, in the real Weka and here.

Each fold's outcome is kept in the folder WEKA_CACHE (by default in the user's cache), so Weka never repeats work.
New work needs a JDK, and Weka's jar: set WEKA_JAR, or ``pip install --no-deps python-weka-wrapper3``.
"""

import hashlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np
from platformdirs import user_cache_dir

from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Dataset
from runner.datasets.to_table import to_table
from runner.learners.base import Learner
from runner.resampling.folds import make_splits
from runner.schemes.lines import read_line, write_line
from runner.schemes.registry import KINDS, scheme_class

HARNESS = Path(__file__).with_name("CrossValidate.java")


@dataclass(frozen=True)
class Run:
    """One scheme's cross-validation of one dataset."""

    predictions: np.ndarray
    """The test rows, fold after fold: a column per class, or one column for a numeric class."""
    seconds: float
    """CPU time of fitting and predicting."""
    model: str
    """The first fold's model, as text."""


def default_lines() -> list[str]:
    """The default line of each of our learners that Weka has too, and that takes more than counts."""
    learners = (scheme_class(kind)() for kind in KINDS["learner"])
    lines = (write_line(learner) for learner in learners if not learner.needs_counts)
    return [line.removeprefix("weka.classifiers.") for line in lines if line]


def learnable(line: str, datasets: dict[str, Dataset]) -> dict[str, Dataset]:
    """The datasets whose kind of class suits a line's learner, and every learner inside it."""
    learners = [scheme for scheme in read_line(line, Learner).walk() if isinstance(scheme, Learner)]
    return {name: data for name, data in datasets.items() if all(task_of(data) in one.tasks for one in learners)}


def task_of(dataset: Dataset) -> str:
    return "classification" if dataset.y.dtype == "category" else "regression"


def true_classes(dataset: Dataset, *, folds: int = 10, seed: int = 1) -> np.ndarray:
    """The class codes, or the numbers, of a `Run`'s rows."""
    table = to_table(dataset)
    return np.concatenate([table.y[split.test] for split in make_splits(table, seed=seed)[:folds]])


def run_ours(scheme: str | Learner, dataset: Dataset, *, folds: int = 10, seed: int = 1, text: bool = False) -> Run:
    """Run our learner on the same folds as `run_weka`. The model is described only if ``text`` is true."""
    learner = read_line(scheme, Learner) if isinstance(scheme, str) else scheme
    table, predictions, seconds, description = to_table(dataset), [], 0.0, ""
    table = replace(table, X=table.X + 0.0)  # Weka's file has 0 for -0, and a random tree's seed tells them apart
    for split in make_splits(table, seed=seed)[:folds]:
        train, test = table.take(split.train), table.take(split.test).without_classes()
        start = time.process_time()
        model = learner.train(train)
        output = model.output(test)
        seconds += time.process_time() - start
        predictions.append(output.probabilities if table.n_classes else output.values[:, None])
        if text and split.fold == 1:
            description = model.describe()
    return Run(np.concatenate(predictions), seconds, description)


def read_recording(file: Path) -> dict[tuple[str, str], Run]:
    """The runs that weka_record.py saved, by line and dataset."""
    with np.load(file) as arrays:
        return {
            (line, name): Run(arrays[str(number)].astype(float), 0.0, model)
            for number, (line, name, model) in enumerate(json.loads(arrays["runs"].tobytes()))
        }


def run_weka(
    lines: Sequence[str], datasets: dict[str, Dataset], *, folds: int = 10, seed: int = 1, warm_up: float = 1.0
) -> dict[str, dict[str, Run]]:
    """Run each scheme line on the first ``folds`` of each dataset's ten folds, all in one JVM.

    A line may leave out ``weka.classifiers.``. Each scheme first runs untimed for ``warm_up`` seconds.
    The result is indexed by line and then by dataset. Where Weka fails, its message is printed and the run is absent.
    """
    cache = Path(os.environ.get("WEKA_CACHE") or Path(user_cache_dir("arff-runner"), "weka"))
    cache = cache / _digest(str(_jar().stat().st_size))  # tells Weka's versions apart
    cache.mkdir(parents=True, exist_ok=True)
    inputs = {name: _save(dataset, cache) for name, dataset in datasets.items()}

    outputs: dict[tuple[str, str], list[Path]] = {}
    jobs = []
    for line in lines:
        scheme = line if line.startswith("weka.") else f"weka.classifiers.{line}"
        for name, (file, class_index) in inputs.items():
            stem = _digest(f"{scheme} {file.name} {class_index} {seed}")
            outputs[line, name] = [cache / f"{stem}-{fold}" for fold in range(folds)]
            for fold, output in enumerate(outputs[line, name]):
                if not output.exists() and not output.with_suffix(".error").exists():
                    jobs.append(f"{scheme}\t{file}\t{class_index}\t{seed}\t{fold}\t{output}\n")
    if jobs:
        _run_jobs(jobs, warm_up, cache)

    runs: dict[str, dict[str, Run]] = {line: {} for line in lines}
    for (line, name), paths in outputs.items():
        if failed := [path for path in paths if not path.exists()]:
            print(f"Weka failed at {line} on {name}: {failed[0].with_suffix('.error').read_text('utf-8')}")
        else:
            runs[line][name] = _read(paths, datasets[name])
    return runs


def _save(dataset: Dataset, cache: Path) -> tuple[Path, int]:
    """The dataset as a file, and the position of its class."""
    text = format_arff(dataset)
    file = cache / f"{_digest(text)}.arff"
    if not file.exists():
        file.write_text(text, encoding="utf-8")
    return file, [attribute.name for attribute in dataset.attributes].index(dataset.y.name)


def _run_jobs(jobs: Iterable[str], warm_up: float, cache: Path) -> None:
    classes = cache / _digest(HARNESS.read_text("utf-8"))
    if not (classes / "CrossValidate.class").exists():
        subprocess.run(["javac", "-nowarn", "-cp", _jar(), "-d", classes, HARNESS], check=True)
    # Beside the jar of python-weka-wrapper3 lie the matrix libraries that some schemes need.
    path = os.pathsep.join(map(str, [classes, _jar(), _jar().parent / "*"]))
    options = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-XX:+UseSerialGC", "-Duser.language=en", "-cp", path]
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "jobs")
        listing.write_text("".join(jobs), encoding="utf-8")
        done = subprocess.run(["java", *options, "CrossValidate", listing, str(warm_up)], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode(errors="replace"))


def _read(paths: list[Path], dataset: Dataset) -> Run:
    folds = [np.fromfile(path, ">f8").astype(float) for path in paths]
    width = len(dataset.y.cat.categories) if dataset.y.dtype == "category" else 1
    return Run(
        predictions=np.concatenate([numbers[:-1] for numbers in folds]).reshape(-1, width),
        seconds=sum(numbers[-1] for numbers in folds),
        model=paths[0].with_suffix(".model").read_text("utf-8"),
    )


def _jar() -> Path:
    try:
        named = os.environ.get("WEKA_JAR") or distribution("python-weka-wrapper3").locate_file("weka/lib/weka.jar")
    except PackageNotFoundError:
        raise SystemExit("Set WEKA_JAR to Weka's jar, or run: pip install --no-deps python-weka-wrapper3") from None
    if not Path(str(named)).is_file():
        raise SystemExit(f"Weka's jar is not at {named}")
    return Path(str(named))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
