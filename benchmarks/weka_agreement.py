"""Print the share of test rows on which our learners predict what Weka predicts, on the same ten folds.

    python benchmarks/weka_agreement.py [LINE ...] [--on COLLECTION ...] [--details] [--models]

A line is as in Weka, less ``weka.classifiers.``: "trees.J48 -M 5". Without any, every learner's default line is run.
`weka_datasets.collection` says what a collection can be. Numbers agree if they are equal to five digits.
"""

import argparse
import difflib

import numpy as np
from weka_datasets import collection
from weka_runs import Run, default_lines, learnable, run_ours, run_weka, task_of, true_classes

from runner.datasets.dataset import Dataset

COLLECTIONS = ["uci", "weighted", "missing", "many-valued", "regression"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lines", nargs="*", metavar="LINE")
    parser.add_argument("--on", nargs="+", default=COLLECTIONS, metavar="COLLECTION")
    parser.add_argument("--folds", type=int, default=10, help="run only the first folds")
    parser.add_argument("--seed", type=int, default=1, help="of the folds")
    parser.add_argument("--most-cells", type=float, default=np.inf, help="leave out datasets with more values")
    parser.add_argument("--details", action="store_true", help="list each dataset on which a row differs")
    parser.add_argument("--models", action="store_true", help="show where the first fold's model prints differently")
    return parser.parse_args()


def compare(ours: Run, wekas: Run, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """For each row, whether the prediction agrees, and whether all its probabilities do, within 1e-6."""
    if task_of(dataset) == "regression":
        same = np.isclose(ours.predictions, wekas.predictions, rtol=1e-5, atol=1e-9)[:, 0]
        return same, np.empty(0, bool)
    same = ours.predictions.argmax(axis=1) == wekas.predictions.argmax(axis=1)
    return same, np.abs(ours.predictions - wekas.predictions).max(axis=1) <= 1e-6


def differing_lines(ours: Run, wekas: Run) -> list[str]:
    texts = [[line.rstrip() for line in run.model.strip().splitlines()] for run in (wekas, ours)]
    return list(difflib.unified_diff(*texts, lineterm="", n=0))[2:]


def percent(parts: list[np.ndarray]) -> str:
    """Rounded down, so that 100 means every row."""
    if not sum(map(len, parts)):
        return "–"
    equal = np.concatenate(parts)
    return "100" if equal.all() else f"{10_000 * equal.sum() // len(equal) / 100:.2f}"


def main() -> None:
    arguments = parse_arguments()
    split = {"folds": arguments.folds, "seed": arguments.seed}
    groups = {group: collection(group) for group in arguments.on}
    datasets = {
        f"{name} ({group})": dataset
        for group, members in groups.items()
        for name, dataset in members.items()
        if dataset.frame.size <= arguments.most_cells
    }
    print(f"| line | {' | '.join(groups)} | lowest on a dataset | probabilities |")
    print(f"|---|{'--:|' * len(groups)}---|--:|")
    details = []
    for line in arguments.lines or default_lines():
        same, close = {}, {}
        for name, wekas in run_weka([line], learnable(line, datasets), **split)[line].items():
            ours = run_ours(line, datasets[name], text=arguments.models, **split)
            same[name], close[name] = compare(ours, wekas, datasets[name])
            if arguments.details and not (same[name].all() and close[name].all()):
                if task_of(datasets[name]) == "regression":
                    truth = true_classes(datasets[name], **split)
                    errors = [np.linalg.norm(run.predictions[:, 0] - truth) for run in (ours, wekas)]
                    more = f"RMSE {errors[0] / errors[1] - 1:+.2%}"
                else:
                    more = f"probabilities in {np.count_nonzero(~close[name])}"
                details.append(f"{line}, {name}: {np.count_nonzero(~same[name])} of {len(same[name])} differ; {more}")
            if arguments.models and (changes := differing_lines(ours, wekas)):
                details += [f"{line}, {name}: the model differs (- is Weka's)", *changes[:8]]
        cells = [percent([same[name] for name in same if name.endswith(f" ({group})")]) for group in groups]
        worst = min(same, key=lambda name: same[name].mean(), default=None)
        lowest = "–" if worst is None else "100" if same[worst].all() else f"{percent([same[worst]])}, {worst}"
        print(f"| `{line}` | {' | '.join(cells)} | {lowest} | {percent(list(close.values()))} |", flush=True)
    print("", *details, sep="\n")


if __name__ == "__main__":
    main()
