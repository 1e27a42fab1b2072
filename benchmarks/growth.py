"""How reading and the learners grow with the data, in CPU seconds and peak memory.

    python benchmarks/growth.py [rows | shapes | tan | hybrid | knn | lines [LINE ...]]

``rows`` reads an ARFF file of 20 attributes and fits MultiDN, at 100,000 and at 1,000,000 rows. ``shapes`` fits every
Bayesian learner to 1,000 attributes, to attributes of 5,000 values, and to 100 classes. ``tan`` fits TAN to 250, 1,000
and 4,000 attributes, and ``hybrid`` the hybrid MultiDN to 10,000 and 100,000 rows. ``knn`` runs one of ten folds of
20,000 and 200,000 rows, and ``lines`` one of 10,000 and 100,000 rows for each Weka line, by default every learner's.
The exit status is 1 if ``rows`` finds a ratio over 13, ``hybrid`` over 15 or ``tan`` over 20, or if a fit of the first
four parts takes 2 GB.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from weka_runs import default_lines, learnable, run_ours

from runner import MultiDN, read_arff
from runner.datasets.dataset import Attribute, Dataset
from runner.learners.estimators import estimator_class

MOST_RATIO = 13
MOST_MB = 2000
SIZES = (100_000, 1_000_000)
RUNS = 5
SHAPES = {
    "1,000 attributes": {"n_rows": 2000, "cards": [0, 3] * 500, "n_classes": 2},
    "5,000 values": {"n_rows": 20_000, "cards": [0, 3] * 9 + [5000] * 2, "n_classes": 2},
    "100 classes": {"n_rows": 20_000, "cards": [0, 3] * 10, "n_classes": 100},
}
LEARNERS = [
    ("naive_bayes", {}),
    ("tan", {}),
    ("kdb", {"k": 4}),
    ("multidn", {}),
    ("multidn", {"test": "g2", "reuse": "union"}),
    ("multidn", {"test": "chi2", "df": "adjusted", "reuse": "best_logl"}),
    ("weighted_multidn", {}),
    ("hybrid_multidn", {}),
    *(("multibn", {"search": search}) for search in ("bic", "k2", "pc")),
    ("chisqdn", {}),
]


def generate(n_rows: int, cards: list[int], n_classes: int) -> pd.DataFrame:
    """A chain of normal variables whose means depend on the class, the last column. Those with a card are cut up."""
    rng = np.random.default_rng(1)
    means = rng.normal(0, 0.5, (len(cards), n_classes))
    y = rng.integers(n_classes, size=n_rows)
    columns, noise = {}, rng.normal(size=n_rows)
    for j, card in enumerate(cards):
        noise = 0.6 * noise + 0.8 * rng.normal(size=n_rows)
        values = noise + means[j, y]
        columns[f"a{j}"] = pd.qcut(values, card, labels=[f"v{v}" for v in range(card)]) if card else values.round(3)
    return pd.DataFrame({**columns, "class": pd.Categorical.from_codes(y, [f"c{c}" for c in range(n_classes)])})


def write_file(path: Path, n_rows: int) -> None:
    frame = generate(n_rows, [0, 3] * 10, 3)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("@relation growth\n")
        for name, column in frame.items():
            declared = "numeric" if column.dtype == float else "{" + ",".join(column.cat.categories) + "}"
            file.write(f"@attribute {name} {declared}\n")
        file.write("@data\n")
        frame.to_csv(file, header=False, index=False)


def read_and_fit(path: Path) -> tuple[float, float, float]:
    """Seconds of reading, seconds of binning and fitting, and the peak in MB."""
    warm_up(MultiDN())
    start = time.process_time()
    data = read_arff(path)
    read = time.process_time()
    MultiDN().fit(data.X, data.y)
    return read - start, time.process_time() - read, peak_mb()


def fit_shape(shape: dict[str, Any], kind: str, settings: dict[str, Any]) -> tuple[float, float, float]:
    """Seconds of fitting four rows in five and predicting the rest, the accuracy, and the peak in MB."""
    frame = generate(**shape)
    y, n_train = frame.pop("class"), len(frame) * 4 // 5
    learner = warm_up(estimator_class(kind)(**settings))
    start = time.process_time()
    accuracy = learner.fit(frame[:n_train], y[:n_train]).score(frame[n_train:], y[n_train:])
    return time.process_time() - start, 100 * accuracy, peak_mb()


def warm_up(learner: Any) -> Any:
    frame = generate(200, [0, 3, 0], 2)
    y = frame.pop("class")
    learner.fit(frame, y).predict(frame)
    return learner


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def rows() -> bool:
    """The sizes take turns, so that a change in the machine's load falls on both."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{n_rows}.arff") for n_rows in SIZES]
        for path, n_rows in zip(paths, SIZES, strict=True):
            alone(write_file, path, n_rows)
        runs = np.array([[alone(read_and_fit, path) for path in paths] for _ in range(RUNS)])
    seconds, peaks = np.median(runs[:, :, :2], axis=0), runs[:, :, 2].max(axis=0)
    seconds = np.column_stack([seconds, seconds.sum(axis=1)])
    ratios = seconds[1] / seconds[0]
    print("| rows | reading, s | MultiDN, s | both, s | peak, MB |\n|--:|--:|--:|--:|--:|")
    for n_rows, times, peak in zip(SIZES, seconds, peaks, strict=True):
        print(f"| {n_rows:,} | " + " | ".join(f"{time:.2f}" for time in times) + f" | {peak:.0f} |")
    print("| ratio | " + " | ".join(f"{ratio:.1f}×" for ratio in ratios) + " | |\n", flush=True)
    return bool(ratios.max() <= MOST_RATIO and peaks.max() < MOST_MB)


def shapes() -> bool:
    print("| learner | " + " | ".join(SHAPES) + " |\n|---|" + "--:|" * len(SHAPES))
    fits = True
    for kind, settings in LEARNERS:
        results = [alone(fit_shape, shape, kind, settings) for shape in SHAPES.values()]
        fits &= all(peak < MOST_MB for _, _, peak in results)
        name = " ".join([kind, *(f"{key}={value}" for key, value in settings.items())])
        cells = [f"{seconds:.1f} s, {peak:.0f} MB, {accuracy:.0f}%" for seconds, accuracy, peak in results]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
    return fits


def steps(kind: str, sizes: list[tuple[int, int]], most_ratio: float) -> bool:
    """Fit a learner to more and more rows × attributes, half of which are numeric."""
    print(f"| {kind}: rows | attributes | seconds | times the last | MB |\n|--:|--:|--:|--:|--:|")
    met, last = True, 0.0
    for n_rows, n_attributes in sizes:
        shape = {"n_rows": n_rows, "cards": [0, 3] * (n_attributes // 2), "n_classes": 3}
        seconds, _, peak = alone(fit_shape, shape, kind, {})
        ratio = f"{seconds / last:.1f}" if last else ""
        print(f"| {n_rows:,} | {n_attributes:,} | {seconds:.2f} | {ratio} | {peak:.0f} |", flush=True)
        met &= peak < MOST_MB and (not last or seconds <= most_ratio * last)
        last = seconds
    return met


def tan() -> bool:
    return steps("tan", [(500, 250), (500, 1000), (500, 4000)], most_ratio=20)


def hybrid() -> bool:
    return steps("hybrid_multidn", [(10_000, 20), (100_000, 20)], most_ratio=15)


def as_dataset(n_rows: int, numeric_class: bool = False) -> Dataset:
    """20 attributes and three classes. A numeric class is the last numeric attribute, which the others bear on."""
    frame = generate(n_rows, [0, 3] * 10, 3)
    attributes = [
        Attribute(name, "numeric")
        if column.dtype == float
        else Attribute(name, "nominal", tuple(column.cat.categories))
        for name, column in frame.items()
    ]
    return Dataset("growth", attributes, frame, class_name="a18" if numeric_class else "class")


def one_fold(line: str, dataset: Dataset) -> float:
    """The least of up to three times, as short ones vary."""
    times = [run_ours(line, dataset, folds=1).seconds]
    while len(times) < 3 and sum(times) < 1:
        times.append(run_ours(line, dataset, folds=1).seconds)
    return min(times)


def lines(chosen: list[str], sizes: tuple[int, int] = (10_000, 100_000)) -> bool:
    print(f"| line | class | {sizes[0]:,} rows, s | {sizes[1]:,} rows, s | ratio |\n|---|---|--:|--:|--:|")
    datasets = {name: [as_dataset(n, name == "numeric") for n in (300, *sizes)] for name in ("nominal", "numeric")}
    for line in chosen or default_lines():
        for name in learnable(line, {name: sized[0] for name, sized in datasets.items()}):
            _, small, large = (one_fold(line, dataset) for dataset in datasets[name])  # the first loads the kernels
            print(f"| `{line}` | {name} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)
    return True


if __name__ == "__main__":
    parts = {"rows": rows, "shapes": shapes, "tan": tan, "hybrid": hybrid}
    parts |= {"knn": lambda: lines(["lazy.IBk"], (20_000, 200_000)), "lines": lambda: lines(arguments.lines)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all")
    parser.add_argument("lines", nargs="*", metavar="LINE", help='such as "rules.JRip -O 1"')
    arguments = parser.parse_args()
    met = [measure() for name, measure in parts.items() if arguments.part in (None, name)]
    sys.exit(not all(met))
