"""Print the CPU time of MultiDN's 280 fits on the 28 UCI datasets, beside that of Weka's TAN on the same folds.

    python benchmarks/multidn_speed.py

Both sides are timed as in weka_speed.py, while they bin, fit and predict.
"""

from weka_datasets import collection
from weka_runs import run_ours, run_weka

from runner.learners.bayes.multidn import MultiDN

_NET = "weka.classifiers.bayes.net"
TAN = f"bayes.BayesNet -D -Q {_NET}.search.local.TAN -- -S BAYES -E {_NET}.estimate.SimpleEstimator -- -A 0.5"
OURS = {"MultiDN, BIC": MultiDN(), "MultiDN, G²": MultiDN(test="g2")}


def main() -> None:
    datasets = collection("uci")
    weka = sum(run.seconds for run in run_weka([TAN], datasets)[TAN].values())
    print(f"| learner | CPU s | Weka's TAN takes |\n|---|--:|--:|\n| Weka's TAN | {weka:.2f} | |")
    for label, learner in OURS.items():
        run_ours(learner, datasets["labor"])  # compiles the kernels, or loads them
        seconds = sum(run_ours(learner, dataset).seconds for dataset in datasets.values())
        print(f"| {label} | {seconds:.2f} | {weka / seconds:.1f}× as long |", flush=True)


if __name__ == "__main__":
    main()
