"""Cross-validate 20,000 documents × 50,000 words, of which 0.2% are not zero, from a sparse ARFF file to the report.

    python benchmarks/sparse_words.py [LEARNER ...] [--jobs N] [--folds N]

Each learner has a run of its own. Memory is the peak of all the run's processes together, shared pages counted once
(Linux only). The learner ``weka`` times NaiveBayesMultinomial beside Weka's, as weka_speed.py does.
"""

import argparse
import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from weka_runs import run_ours, run_weka

from runner.datasets.reading import read_data

LEARNERS = {
    "naive_bayes_multinomial": 'kind = "naive_bayes_multinomial"',
    "svm": 'kind = "svm"',
    "logistic": 'kind = "logistic"',
    "knn": 'kind = "knn"',
    "selection": 'kind = "attribute_selected"\nevaluator = "info_gain"\nsearch = {kind = "ranker", n_attributes = 100}',
    "sklearn": 'estimator = "sklearn.linear_model.LogisticRegression"',
}


def write_documents(path: Path, n_rows: int = 20_000, n_words: int = 50_000) -> None:
    """Words follow Zipf's law, and each of the two classes uses them at somewhat different rates."""
    random = np.random.default_rng(1)
    rates = random.lognormal(0, 0.25, (2, n_words)) / (10 + np.arange(n_words))
    limits = rates.cumsum(axis=1) / rates.sum(axis=1, keepdims=True)
    lines = ["@relation words", *(f"@attribute w{j} numeric" for j in range(n_words)), "@attribute y {a,b}", "@data"]
    for label in random.integers(2, size=n_rows):
        words, counts = np.unique(limits[label].searchsorted(random.random(106)), return_counts=True)
        cells = [f"{word} {count}" for word, count in zip(words.tolist(), counts.tolist(), strict=True)]
        lines.append(f"{{{','.join(cells)},{n_words} {'ab'[label]}}}")
    path.write_text("\n".join(lines))


def run(folder: Path, name: str, jobs: int, folds: int) -> None:
    file, out = folder / f"{name}.toml", folder / name
    file.write_text(f'datasets = ["words.arff"]\nvalidation.folds = {folds}\n[[learners]]\n{LEARNERS[name]}')
    before, peak = children_seconds(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "runner", file, "--out", out, "--jobs", str(jobs), "--quiet"], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"the run of {name} ended with status {process.returncode}")
    fits = pd.read_csv(out / "results.csv")
    fitting, whole = fits.fit_seconds.sum() + fits.predict_seconds.sum(), children_seconds() - before
    print(f"| {name} | {fitting:.1f} | {whole:.0f} | {peak / 1e6:.0f} | {fits.accuracy.mean():.3g} |", flush=True)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def beside_weka(path: Path) -> None:
    line, dataset = "bayes.NaiveBayesMultinomial", read_data(path)
    wekas = run_weka([line], {"words": dataset})[line]["words"]
    run_ours(line, dataset, folds=1)  # compiles the kernel, or loads it
    ours = run_ours(line, dataset)
    gap = np.abs(ours.predictions - wekas.predictions).max()
    print(f"{line}: Weka {wekas.seconds:.2f} s, ours {ours.seconds:.2f} s; probabilities differ by {gap:.1g} at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("learners", nargs="*", default=[*LEARNERS, "weka"], metavar="LEARNER", help=", ".join(LEARNERS))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--folds", type=int, default=10)
    arguments = parser.parse_args()
    print("| learner | fitting and predicting, CPU s | whole run, CPU s | MB | accuracy |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        write_documents(Path(folder, "words.arff"))
        for name in arguments.learners:
            if name == "weka":
                beside_weka(Path(folder, "words.arff"))
            else:
                run(Path(folder), name, arguments.jobs, arguments.folds)


if __name__ == "__main__":
    main()
