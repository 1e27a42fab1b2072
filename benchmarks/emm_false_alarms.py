"""How often each test calls the best subgroup significant: on pure noise, and with a planted change of dependence.

python benchmarks/emm_false_alarms.py [--datasets 200] [--permutations 39]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from runner import find_subgroups
from runner.emm.api import select_rows

ALPHA, N_TARGETS = 0.05, 5
FEW_ROWS, MANY_ROWS = 400, 2000
TESTS = ["p_permutation", "p_subsets", "p_subsets_empirical", "p_patterns", "p_patterns_empirical"]


def generate(seed, n_rows, planted):
    """Each target copies the one before in 60% of rows. Where planted, in x0 <= 0.375, none does: frequencies stay."""
    random = np.random.default_rng(seed)
    descriptors = pd.DataFrame(random.random((n_rows, 4))).add_prefix("x")
    descriptors["kind"] = random.choice(list("abc"), n_rows)
    inside = (descriptors["x0"] <= 0.375).to_numpy() & planted
    targets = random.integers(2, size=(n_rows, N_TARGETS))
    for j in range(1, N_TARGETS):
        targets[:, j] = np.where((random.random(n_rows) < 0.6) & ~inside, targets[:, j - 1], targets[:, j])
    return descriptors, pd.DataFrame(targets), inside


def study(n_datasets, n_rows, permutations, planted):
    rows = []
    for seed in range(n_datasets):
        descriptors, targets, inside = generate(seed, n_rows, planted)
        best = find_subgroups(descriptors, targets, permutations=permutations, leading=1, seed=seed, jobs=1).iloc[0]
        found = select_rows(descriptors, best["description"]).to_numpy()
        rows.append({**best[TESTS], "overlap": (found & inside).sum() / (found | inside).sum()})
    return pd.DataFrame(rows)


def rate(events):
    low, high = binomtest(int(events.sum()), len(events)).proportion_ci()
    return f"{events.mean():.1%} ({low:.1%} to {high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=200, help="of pure noise; a quarter as many are planted")
    parser.add_argument("--permutations", type=int, default=39)
    arguments = parser.parse_args()
    print(f"Share of datasets with p <= {ALPHA} (95% interval); last, with over half overlap with the planted rows.\n")
    print(f"| data | datasets | {' | '.join(TESTS)} | found |\n{'|---' * (len(TESTS) + 3)}|")
    for n_rows, planted in ((FEW_ROWS, False), (FEW_ROWS, True), (MANY_ROWS, True)):
        best = study(arguments.datasets // (4 if planted else 1), n_rows, arguments.permutations, planted)
        cells = [rate(best[test] <= ALPHA) for test in TESTS] + [rate(best["overlap"] > 0.5) if planted else ""]
        print(f"| {'planted' if planted else 'noise'}, {n_rows} rows | {len(best)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
