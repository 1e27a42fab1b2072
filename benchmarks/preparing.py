"""CPU time of preparing folds: slicing the rows, learning a view from the training rows, and applying it to both sides.

Usage: python benchmarks/preparing.py
"""

import time

import numpy as np

from runner.datasets.reading import read_data
from runner.datasets.sources.builtin import UCI
from runner.datasets.to_table import to_table
from runner.filters.views import fit_encoder
from runner.resampling.folds import make_splits

REPEATS = 3


def seconds(view, X, cards, y, train, test):
    """The least of several measurements, which leaves compilation out."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        rows = X[train]
        encoder = fit_encoder(view, rows, cards, y[train], y.max() + 1, np.ones(len(train)))
        encoder.transform(rows)
        encoder.transform(X[test])
        times.append(time.process_time() - start)
    return min(times)


def main():
    tables = [to_table(read_data(f"builtin:{name}")) for name in UCI]
    folds = [(p.X, p.cards, p.y, split.train, split.test) for p in tables for split in make_splits(p)]
    print("| work | CPU s |\n|---|---|")
    for view in ("binned", "scaled"):
        print(f"| {view}, the {len(folds)} folds of the UCI datasets | {sum(seconds(view, *f) for f in folds):.2f} |")
    random = np.random.default_rng(1)
    for n_classes in (2, 100):
        separation = random.uniform(size=20)
        for n_rows in (100_000, 1_000_000):
            y = random.integers(n_classes, size=n_rows, dtype=np.int32)
            X = random.normal(size=(n_rows, 20)) + y[:, None] * separation
            taken = seconds("binned", X, np.zeros(20, np.int64), y, np.arange(n_rows), np.arange(0))
            print(f"| binned, {n_rows:,} rows of 20 continuous attributes, {n_classes} classes | {taken:.2f} |")


if __name__ == "__main__":
    main()
