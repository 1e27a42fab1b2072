"""False alarms and power of the qualities "dependence", "weed" and "hellinger", on the generated cases of emm_cases.py.

python benchmarks/emm_power.py [--quality dependence …] [--datasets 200] [--cases TEXT …] [--cache FILE.jsonl]

A dataset counts if its first subgroup has p <= 0.05. Where a change is planted, that subgroup or the rest of the rows
must also overlap the planted rows by over half. "weed" and "hellinger" have a permutation test of 19 searches.
"""

import argparse
import json
from pathlib import Path

import pandas as pd
from emm_cases import CASES, generate
from scipy.stats import binomtest

from runner import find_subgroups, select_rows
from runner.datasets.spec import DatasetSpec
from runner.emm import tasks
from runner.emm.api import _as_dataset
from runner.emm.data import prepare_mining
from runner.emm.settings import EmmSettings

ALPHA, PERMUTATIONS = 0.05, 19


def by_permutation(descriptors, targets, quality, seed):
    """The best description, and whether it passes. One shuffled search that is as good settles that it does not."""
    settings = EmmSettings(quality=quality, permutations=PERMUTATIONS, seed=seed)
    problem = prepare_mining(_as_dataset(descriptors, targets), DatasetSpec(), settings)
    search, *shuffled = tasks.first_tasks(settings)
    best = tasks.run_task(problem, search)["subgroups"][0]
    return best["description"], all(tasks.run_task(problem, task)["best"] < best["quality"] for task in shuffled)


def counts(name, quality, seed):
    """Whether one dataset raises a false alarm or, if a change is planted in it, has that confirmed."""
    case = CASES[name]
    descriptors, targets, groups, planted = generate(case, seed)
    if quality == "dependence":
        group = groups if case.group_size > 1 else None
        best = find_subgroups(descriptors, targets, quality=quality, group=group, seed=seed, jobs=1).iloc[0]
        description, passes = best["description"], best["p_dependence"] <= ALPHA
    else:
        description, passes = by_permutation(descriptors, targets, quality, seed)
    if not passes or not planted.any():
        return bool(passes)
    found = select_rows(descriptors, description).to_numpy()
    return any((rows & planted).sum() > (rows | planted).sum() / 2 for rows in (found, ~found))


def rate(events):
    low, high = binomtest(sum(events), len(events)).proportion_ci()
    return f"{sum(events) / len(events):.1%} ({100 * low:.0f} to {100 * high:.0f}) of {len(events)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quality", nargs="+", default=["dependence", "weed", "hellinger"])
    parser.add_argument("--datasets", type=int, default=200, help="per case")
    parser.add_argument("--cases", nargs="+", default=[""], help="only those whose names start with one of these")
    parser.add_argument("--cache", type=Path, help="keep each dataset's outcome here, so that a run can be resumed")
    arguments = parser.parse_args()
    lines = arguments.cache.read_text().splitlines() if arguments.cache and arguments.cache.exists() else []
    outcomes = {tuple(key): outcome for *key, outcome in map(json.loads, lines)}
    names = [name for name in CASES if name.startswith(tuple(arguments.cases))]
    seeds = range(arguments.datasets)
    for key in ((name, quality, seed) for seed in seeds for name in names for quality in arguments.quality):
        if key not in outcomes:
            outcomes[key] = counts(*key)
            if arguments.cache:
                with arguments.cache.open("a") as cache:
                    print(json.dumps([*key, outcomes[key]]), file=cache)
    table = {q: [rate([outcomes[name, q, seed] for seed in seeds]) for name in names] for q in arguments.quality}
    print(
        f"Share of datasets (95% interval)\n\n{pd.DataFrame(table, pd.Index(names, name='case, rows')).to_markdown()}"
    )


if __name__ == "__main__":
    main()
