"""False alarms and power of the tests of subgroups, on the generated cases of emm_cases.py.

python benchmarks/emm_power.py [--tests dependence …] [--datasets 200] [--cases TEXT …] [--cache FILE.jsonl]

A dataset counts if its first subgroup has p <= 0.05. Where a change is planted, that subgroup or the rest of the rows
must also overlap the planted rows by over half. "subsets" and "patterns" are the 2010 paper's two tests of "weed".
Without --cases, each test runs on the cases for which docs/emm.md shows it.

"weed" and "hellinger" have a permutation test of 19 searches, which stops at the first that is as good. Where only
frequencies shift, "hellinger" would need all 19 every time. So for its false alarms the datasets share their shuffled
searches: each is compared with one from each of the next 19 datasets.
"""

import argparse
import json
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd
from emm_cases import CASES, MAIN_CASES, generate
from scipy.stats import binomtest

from runner import find_subgroups, select_rows
from runner.datasets.spec import DatasetSpec
from runner.emm import tasks
from runner.emm.api import _as_dataset
from runner.emm.data import prepare_mining
from runner.emm.settings import EmmSettings

ALPHA, PERMUTATIONS = 0.05, 19
USUAL_CASES = {
    "dependence": list(CASES),
    "weed": list(MAIN_CASES),
    "hellinger": list(MAIN_CASES),
    "subsets": ["noise, 400"],
    "patterns": ["noise, 400"],
}


@lru_cache(PERMUTATIONS + 1)
def prepare(name, quality, seed):
    """One dataset as the tasks take it, and those tasks: the search, then the searches on shuffled data."""
    descriptors, targets, groups, _ = generate(CASES[name], seed)
    settings, spec = EmmSettings(quality=quality, permutations=PERMUTATIONS, seed=seed), DatasetSpec()
    if CASES[name].group_size > 1:
        descriptors, spec = descriptors.assign(group=groups), DatasetSpec(group="group")
    return prepare_mining(_as_dataset(descriptors, targets), spec, settings), tasks.first_tasks(settings)


@cache
def shuffled_best(name, quality, seed, number):
    data, identities = prepare(name, quality, seed)
    return tasks.run_task(data, identities[number])["best"]


@cache
def best_with_draws(name, seed):
    descriptors, targets, *_ = generate(CASES[name], seed)
    return find_subgroups(descriptors, targets, permutations=0, leading=1, seed=seed, jobs=1).iloc[0]


def counts(name, test, seed):
    """Whether one dataset raises a false alarm or, if a change is planted in it, has that confirmed."""
    case = CASES[name]

    def is_wanted(description):
        if not case.changed:
            return True
        descriptors, _, _, planted = generate(case, seed)
        found = select_rows(descriptors, description).to_numpy()
        return any((rows & planted).sum() > (rows | planted).sum() / 2 for rows in (found, ~found))

    if test in ("subsets", "patterns"):
        best = best_with_draws(name, seed)
        return is_wanted(best["description"]) and bool(best[f"p_{test}"] <= ALPHA)
    data, (search, *_) = prepare(name, test, seed)
    best = tasks.run_task(data, search)["subgroups"][0]
    if not is_wanted(best["description"]):
        return False
    if test == "dependence":
        return best["p"] <= ALPHA
    shared = test == "hellinger" and not case.changed
    shuffles = [(seed + k, 1) if shared else (seed, k) for k in range(1, PERMUTATIONS + 1)]
    return all(shuffled_best(name, test, *shuffle) < best["quality"] for shuffle in shuffles)


def rate(events):
    low, high = binomtest(sum(events), len(events)).proportion_ci()
    return f"{sum(events) / len(events):.1%} ({100 * low:.0f} to {100 * high:.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", nargs="+", choices=USUAL_CASES, default=list(USUAL_CASES))
    parser.add_argument("--datasets", type=int, default=200, help="per case")
    parser.add_argument("--cases", nargs="+", help="those whose names start with one of these")
    parser.add_argument("--cache", type=Path, help="keep each dataset's outcome here, so that a run can be resumed")
    arguments = parser.parse_args()
    lines = arguments.cache.read_text().splitlines() if arguments.cache and arguments.cache.exists() else []
    outcomes = {tuple(key): outcome for *key, outcome in map(json.loads, lines)}
    chosen = arguments.cases and [name for name in CASES if name.startswith(tuple(arguments.cases))]
    table = {test: {} for test in arguments.tests}
    for test in arguments.tests:
        for name in chosen or USUAL_CASES[test]:
            keys = [(name, test, seed) for seed in range(arguments.datasets)]
            for key in keys:
                if key not in outcomes:
                    outcomes[key] = counts(*key)
                    if arguments.cache:
                        with arguments.cache.open("a") as file:
                            print(json.dumps([*key, outcomes[key]]), file=file)
            table[test][name] = rate([outcomes[key] for key in keys])
    print(f"Share of {arguments.datasets} datasets (95% interval)\n")
    print(pd.DataFrame(table).fillna("").rename_axis("case, rows").to_markdown())


if __name__ == "__main__":
    main()
