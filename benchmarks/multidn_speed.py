"""Print the CPU time of MultiDN's 280 fits on the 28 UCI datasets, beside that of Weka's TAN on the same folds.

    python benchmarks/multidn_speed.py

Both sides are timed as in weka_speed.py, while they slice, bin, fit and predict.
"""

from weka_side import PAIRS, Pair, builtin, run_ours, run_weka

from runner.datasets.sources.builtin import UCI

OURS = {
    "MultiDN, BIC": Pair("", "multidn", {}),
    "MultiDN, G²": Pair("", "multidn", {"test": "g2"}),
}


def main() -> None:
    problems = [builtin(name) for name in UCI]
    weka = sum(run.seconds for run in run_weka([(problem, PAIRS["TAN"]) for problem in problems]))
    print(f"| learner | CPU s | Weka's TAN takes |\n|---|--:|--:|\n| Weka's TAN | {weka:.2f} | |")
    for label, pair in OURS.items():
        run_ours(builtin("labor"), pair)  # compiles the kernels, or loads them
        seconds = sum(run_ours(problem, pair).seconds for problem in problems)
        print(f"| {label} | {seconds:.2f} | {weka / seconds:.1f}× as long |", flush=True)


if __name__ == "__main__":
    main()
