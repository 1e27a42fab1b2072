import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from runner import find_subgroups, select_rows
from runner.emm.dependence.mining import split_rows
from runner.emm.findings import assemble
from runner.emm.settings import EmmSettings


def find(descriptors, targets, **keys):
    return find_subgroups(descriptors, targets, quality="dependence", jobs=1, **keys)


def chain(random, shift, strength, n_targets=3):
    """Each target's log odds are the shift, plus or minus half the strength as the one before is present or absent."""
    targets = np.zeros((len(shift), n_targets), int)
    for j in range(n_targets):
        targets[:, j] = random.random(len(shift)) < expit(shift + (strength * (targets[:, j - 1] - 0.5) if j else 0))
    return targets


def overlap(descriptors, description, planted):
    rows = select_rows(descriptors, description).to_numpy()
    return (rows & planted).sum() / (rows | planted).sum()


def test_a_planted_change_is_ranked_first_and_confirmed_and_its_links_are_named(planted, study_of):
    descriptors, targets, inside = planted
    findings = assemble(study_of(descriptors, targets, EmmSettings(quality="dependence")).minings[0])
    (best,) = findings.leading
    assert overlap(descriptors, best.description, inside) > 0.9
    assert best.p_dependence < 1e-6
    assert {(link.a, link.b) for link in best.links} == {(0, 1), (1, 2), (2, 3)}


def test_a_change_between_many_valued_targets_is_found_beside_a_shift_and_missing_values():
    random = np.random.default_rng(0)
    descriptors = pd.DataFrame(random.random((1200, 3)), columns=["x", "y", "z"])
    a, other = random.choice(5, (2, 1200), p=[0.4, 0.3, 0.294, 0.003, 0.003])
    a = np.where((descriptors.y > 0.5) & (random.random(1200) < 0.4), 1, a)
    inside = (descriptors.x <= 0.25).to_numpy()
    targets = pd.DataFrame({"a": a, "b": np.where(inside & (random.random(1200) < 0.6), a, other)})
    best = find(descriptors.mask(random.random((1200, 3)) < 0.05), targets).iloc[0]
    assert best.p_dependence < 0.001
    assert overlap(descriptors, best.description, inside) > 0.8


@pytest.mark.slow
def test_one_reversed_link_is_found_among_60_targets():
    random = np.random.default_rng(0)
    x, targets = random.random((600, 2)), random.integers(2, size=(600, 60))
    targets[:, 59] = targets[:, 40] ^ (x[:, 1] < 0.4) ^ (random.random(600) < 0.15)
    best = find(x, targets).iloc[0]
    assert best.p_dependence < 0.001
    assert overlap(x, best.description, x[:, 1] < 0.4) > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("case", ["step", "smooth", "missing", "rare", "groups"])
def test_false_alarms_are_rare_where_only_frequencies_or_single_groups_differ(case):
    alarms = {"found": 0, "listed": 0, "ignoring groups": 0}
    for seed in range(25):
        random = np.random.default_rng(seed)
        group = np.arange(900) // (15 if case == "groups" else 1)
        x = random.random((900, 2))[group]
        shift = {"smooth": 5 * x[:, 0] - 2.5, "rare": 2 * (x[:, 0] > 0.7) - 4.5}.get(case, 4 * (x[:, 0] > 0.3) - 2)
        targets = chain(random, shift, 1 + random.normal(0, 3 * (case == "groups"), 900)[group])
        x[(random.random(900) < 0.3) & (case == "missing"), 0] = np.nan
        found = find(x, targets, depth=1, subgroups=["x0 >= 0.5"], group=group if case == "groups" else None)
        alarms["found"] += found.p_dependence[0] <= 0.05
        alarms["listed"] += found.p_dependence.iloc[-1] <= 0.05
        if case == "groups":
            alarms["ignoring groups"] += find(x, targets, depth=1).p_dependence[0] <= 0.05
    most = stats.binom.ppf(0.99, 25, 0.05)
    assert max(alarms["found"], alarms["listed"]) <= most
    assert (alarms["ignoring groups"] > most) == (case == "groups")


def test_listed_subgroups_are_corrected_for_each_other_and_not_for_the_search(planted):
    one, other = "soil == 'clay'", "east <= 0.5"
    alone = find(*planted[:2], depth=1, subgroups=[one]).p_dependence.iloc[-1]
    assert 0 < alone < 1e-6
    both = find(*planted[:2], depth=1, bins=3, subgroups=[one, other]).p_dependence.iloc[-2:]
    assert both.iloc[0] / alone == pytest.approx(2)
    assert both.iloc[1] > 0.05


def test_groups_stay_whole_and_change_the_tasks_only_for_dependence(load_problem):
    keys = {"targets": ["class", "buying"], "settings": EmmSettings(quality="dependence")}
    grouped, plain = (
        load_problem("builtin:car", group="doors", **keys),
        load_problem("builtin:car", drop=["doors"], **keys),
    )
    first, second = split_rows(grouped, seed=1)
    assert sorted([*first, *second]) == list(range(1728))
    assert len(first) == len(second)
    assert not set(grouped.groups[first]) & set(grouped.groups[second])
    assert any("only 4 groups" in warning for warning in grouped.warnings)
    assert grouped.digest != plain.digest == load_problem("builtin:car", group="doors", targets=keys["targets"]).digest


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(4, 90), st.lists(st.sampled_from([1, 2, 3, 15]), max_size=3))
def test_small_and_degenerate_data_give_p_values(seed, n_rows, cards):
    random = np.random.default_rng(seed)
    x = random.choice([0, 1, 2.5, np.nan, np.inf], (n_rows, 2), p=random.dirichlet(np.ones(5)))
    x[:2, 0] = 0, 1
    rare = np.arange(n_rows) == 0
    targets = np.column_stack([rare, rare ^ (x[:, 0] > 0), *(random.integers(card, size=n_rows) for card in cards)])
    targets[:2, 1] = 0, 1
    found = find(x, targets, min_size=1, subgroups=["x0 <= 0"])
    assert np.isfinite(found.quality).all()
    assert found.p_dependence[found.leading | found["rank"].isna()].between(0, 1).all()
