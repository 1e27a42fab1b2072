"""CPU seconds of our random forest and of scikit-learn's, with 100 trees each, on the folds of the 28 UCI datasets.

python benchmarks/forest_speed.py
"""

import time

from sklearn.ensemble import RandomForestClassifier
from weka_datasets import collection
from weka_runs import run_ours

from runner.datasets.to_table import to_table
from runner.resampling.folds import make_splits


def main() -> None:
    ours = theirs = 0.0
    for dataset in collection("uci").values():
        run_ours("trees.RandomForest", dataset, folds=1)  # loads the kernels
        ours += run_ours("trees.RandomForest", dataset).seconds
        table = to_table(dataset)
        for split in make_splits(table, seed=1):
            train, test = table.take(split.train), table.take(split.test)
            start = time.process_time()
            RandomForestClassifier(100, random_state=1).fit(train.X, train.y).predict_proba(test.X)
            theirs += time.process_time() - start
    print(f"ours: {ours:.1f} s; scikit-learn's: {theirs:.1f} s")


if __name__ == "__main__":
    main()
