"""How often each test calls the best subgroup significant: on pure noise, and with a planted change of dependence.

python benchmarks/emm_false_alarms.py [--datasets 200] [--permutations 39]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from runner import find_subgroups
from runner.emm.api import select_rows

ALPHA, N_ROWS, N_TARGETS = 0.05, 400, 5
TESTS = ["p_permutation", "p_subsets", "p_subsets_empirical", "p_patterns", "p_patterns_empirical"]


def generate(seed, planted):
    """Each target copies the one before in 60% of rows. Where planted, in x0 <= 0.375, none does: frequencies stay."""
    random = np.random.default_rng(seed)
    descriptors = pd.DataFrame(random.random((N_ROWS, 4))).add_prefix("x")
    descriptors["kind"] = random.choice(list("abc"), N_ROWS)
    inside = (descriptors["x0"] <= 0.375).to_numpy() & planted
    targets = random.integers(2, size=(N_ROWS, N_TARGETS))
    for j in range(1, N_TARGETS):
        targets[:, j] = np.where((random.random(N_ROWS) < 0.6) & ~inside, targets[:, j - 1], targets[:, j])
    return descriptors, pd.DataFrame(targets), inside


def study(n_datasets, permutations, planted):
    rows = []
    for seed in range(n_datasets):
        descriptors, targets, inside = generate(seed, planted)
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
    noise = study(arguments.datasets, arguments.permutations, planted=False)
    planted = study(arguments.datasets // 4, arguments.permutations, planted=True)
    print(f"| p <= {ALPHA} (95% interval) | {len(noise)} of noise | {len(planted)} planted |\n|---|---|---|")
    for test in TESTS:
        print(f"| {test} | {rate(noise[test] <= ALPHA)} | {rate(planted[test] <= ALPHA)} |")
    print(f"\nThe first-ranked subgroup overlaps the planted rows by over half: {rate(planted['overlap'] > 0.5)}")


if __name__ == "__main__":
    main()
