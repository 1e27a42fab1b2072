"""Generated datasets in which it is known whether, and where, the targets' dependence changes.

The targets follow a log-linear model: the descriptors may shift each value's log odds, and a link adds its strength to
the log odds of two targets being equal. So a shift changes frequencies and leaves every odds ratio as it is.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd

STRONG = np.log(4)  # between binary targets, an odds ratio of 16: each equals the one before in 80% of rows
CHAIN = {(a, a + 1): STRONG for a in range(4)}


class Case(NamedTuple):
    rows: int
    shift: str = "none"
    changed: dict | None = None  # the strengths of the links that differ where x0 <= 0.375
    targets: int = 5  # the first so many of the chain
    values: int = 2
    rarity: float = 0.0  # taken off the log odds of every value but the first
    missing: float = 0.0  # the share of descriptors' values that are blanked
    group_size: int = 1  # a group's rows share their descriptors, and have frequencies and links of their own
    bystanders: int = 0  # further binary targets, which are shifted too but have no links


SHIFTS = {
    "none": lambda x: 0 * x.x0,
    "step": lambda x: 1.0 * (x.x1 <= 0.3) - 0.3,
    "smooth": lambda x: 1.6 * (x.x1 - 0.5) + 0.4 * np.sin(2 * np.pi * x.x2),
    "several": lambda x: 0.8 * ((x.x0 > 0.45) & (x.x1 < 0.6)) + 1.2 * (x.x2 - 0.5) * x.x3 - 0.6 * (x.kind == "a"),
}
ALL_CUT, TWO_CUT = dict.fromkeys(CHAIN, 0.0), {(0, 1): 0.0, (2, 3): 0.0}
MAIN_CASES = {
    "noise, 400": Case(400),
    "noise, 3000": Case(3000),
    "four links lost, 400": Case(400, changed=ALL_CUT),
    "four links lost, step shift, 400": Case(400, "step", ALL_CUT),
    "two links lost, step shift, 600": Case(600, "step", TWO_CUT),
    "step shift, 400": Case(400, "step"),
    "step shift, 3000": Case(3000, "step"),
    "smooth shift, 400": Case(400, "smooth"),
    "smooth shift, 3000": Case(3000, "smooth"),
}
CASES = MAIN_CASES | {
    "several shifts, 10% missing, 3000": Case(3000, "several", missing=0.1),
    "three values, several shifts, 1000": Case(1000, "several", values=3),
    "rare targets, step shift, 1000": Case(1000, "step", rarity=1.0),
    "two targets, smooth shift, 400": Case(400, "smooth", targets=2),
    "20 targets, smooth shift, 400": Case(400, "smooth", bystanders=15),
    "groups of 10, 600": Case(600, group_size=10),
    "one link reversed, 400": Case(400, changed={(1, 2): -STRONG}),
    "one link gained, 1000": Case(1000, changed={(0, 4): STRONG}),
    "one link stronger, 3000": Case(3000, changed={(1, 2): 1.6 * STRONG}),
    "three values, two links lost, 600": Case(600, changed=TWO_CUT, values=3),
    "two targets, link lost, 400": Case(400, changed=ALL_CUT, targets=2),
    "20 targets, two links lost, 600": Case(600, changed=TWO_CUT, bystanders=15),
    "groups of 10, four links lost, 600": Case(600, changed=ALL_CUT, group_size=10),
    "groups of 30, four links lost, 600": Case(600, changed=ALL_CUT, group_size=30),
}


def generate(case, seed):
    """Descriptors, targets, each row's group, and which rows have the changed links."""
    random = np.random.default_rng(seed)
    n_groups = case.rows // case.group_size
    groups = np.arange(case.rows) // case.group_size
    descriptors = pd.DataFrame(random.random((n_groups, 4))).add_prefix("x")
    descriptors["kind"] = random.choice(list("abc"), n_groups)
    descriptors = descriptors.iloc[groups].reset_index(drop=True)
    inside = (descriptors.x0 <= 0.375).to_numpy() & (case.changed is not None)
    shift = SHIFTS[case.shift](descriptors).to_numpy()

    def of_group(spread):
        return random.normal(0, spread, n_groups)[groups] if case.group_size > 1 else 0

    states = np.array(list(itertools.product(range(case.values), repeat=case.targets)))
    log_odds = np.outer(shift + of_group(0.3), (states == 1).sum(axis=1)) - case.rarity * (states > 0).sum(axis=1)
    for a, b in (link for link in CHAIN | (case.changed or {}) if link[1] < case.targets):
        usual = CHAIN.get((a, b), 0.0)
        strength = np.where(inside, (case.changed or {}).get((a, b), usual), usual) + of_group(0.5)
        log_odds += np.outer(strength, states[:, a] == states[:, b])
    targets = states[(log_odds + random.gumbel(size=log_odds.shape)).argmax(axis=1)]
    bystanders = 2 * shift[:, None] + random.logistic(size=(case.rows, case.bystanders)) > 0.5
    descriptors = descriptors.mask(random.random(descriptors.shape) < case.missing)
    return descriptors, pd.DataFrame(np.hstack([targets, bystanders])).add_prefix("t"), groups, inside
