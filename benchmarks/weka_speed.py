"""Print the CPU time that Weka and we need for ten-fold cross-validation, on one core.

    python benchmarks/weka_speed.py [LINE ...] [--on COLLECTION ...] [--details]

Lines and collections are as in weka_agreement.py. Both sides get the same folds, and are timed while they prepare, fit
and predict. Reading files, starting the JVM and compiling our kernels are left out, and so are the JVM's compiler and
garbage collector threads. Weka's times are kept with its predictions: empty the folder WEKA_CACHE to take them again.
"""

import argparse

from threadpoolctl import threadpool_limits
from weka_datasets import collection
from weka_runs import default_lines, learnable, run_ours, run_weka


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lines", nargs="*", metavar="LINE")
    parser.add_argument("--on", nargs="+", default=["uci", "regression"], metavar="COLLECTION")
    parser.add_argument("--folds", type=int, default=10, help="run only the first folds")
    parser.add_argument("--details", action="store_true", help="also give each dataset's times")
    arguments = parser.parse_args()

    groups = {group: collection(group) for group in arguments.on}
    print("| line | datasets | Weka, CPU s | ours, CPU s | ratio |\n|---|---|--:|--:|--:|")
    for line in arguments.lines or default_lines():
        for group, datasets in groups.items():
            runs = run_weka([line], learnable(line, datasets), folds=arguments.folds)[line]
            times = []
            with threadpool_limits(1):
                for name, wekas in runs.items():
                    run_ours(line, datasets[name], folds=1)  # compiles the kernels that it needs, or loads them
                    ours = run_ours(line, datasets[name], folds=arguments.folds)
                    times.append((wekas.seconds, ours.seconds))
                    if arguments.details:
                        print_row(line, name, *times[-1])
            if times:
                print_row(line, group, *map(sum, zip(*times, strict=True)))


def print_row(line: str, datasets: str, wekas: float, ours: float) -> None:
    print(f"| `{line}` | {datasets} | {wekas:.3f} | {ours:.3f} | {wekas / ours:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
