"""Print the CPU time that Weka and we need for ten-fold cross-validation of the 28 UCI datasets, on one core.

    python benchmarks/weka_speed.py [--cache FOLDER] [--only SCHEME ...]

Both sides get the same folds, and are timed while they slice, prepare, fit and predict. Reading files, starting the JVM
and compiling our kernels are left out, and so are the JVM's compiler and garbage collector threads.
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from weka_side import PAIRS, builtin, run_ours, run_weka, true_classes

from runner.datasets.sources.builtin import UCI

TIMED = ("NaiveBayes", "J48", "TAN", "IBk", "IBk -K 3 -I", "SMO")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, help="keep Weka's output and times in this folder, and reuse them")
    parser.add_argument("--only", nargs="+", metavar="SCHEME", choices=PAIRS, default=TIMED)
    arguments = parser.parse_args()

    problems = {name: builtin(name) for name in UCI}
    truths = [true_classes(problem) for problem in problems.values()]
    jobs = [(problem, PAIRS[label]) for label in arguments.only for problem in problems.values()]
    weka_runs = iter(run_weka(jobs, arguments.cache))

    print("| scheme | Weka, CPU s | ours, CPU s | ratio | Weka, accuracy | ours, accuracy |\n|---|--:|--:|--:|--:|--:|")
    totals = np.zeros(2)
    for label in arguments.only:
        run_ours(problems["labor"], PAIRS[label])  # compiles the kernels, or loads them
        with threadpool_limits(1):
            sides = [next(weka_runs) for _ in problems], [run_ours(one, PAIRS[label]) for one in problems.values()]
        seconds = np.array([sum(run.seconds for run in runs) for runs in sides])
        accuracies = [
            100 * np.mean([np.mean(run.probabilities.argmax(axis=1) == y) for run, y in zip(runs, truths, strict=True)])
            for runs in sides
        ]
        totals += seconds
        print(f"| `{label}` | {time_cells(seconds)} | {accuracies[0]:.2f} | {accuracies[1]:.2f} |", flush=True)
    print(f"| all | {time_cells(totals)} | | |")


def time_cells(seconds: np.ndarray) -> str:
    return f"{seconds[0]:.2f} | {seconds[1]:.2f} | {seconds[0] / seconds[1]:.1f}×"


if __name__ == "__main__":
    main()
