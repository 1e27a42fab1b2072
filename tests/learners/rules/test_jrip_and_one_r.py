"""Printed rules, applied by pandas, must say what the model does."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner import JRip, OneR

seeds = st.integers(0, 10**6)


def noisy_rows(seed, gaps):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"a": random.integers(20, size=200) / 4, "b": random.integers(-5, 5, size=200) * 1.0})
    X["c"] = pd.Categorical(random.choice(["red", "green", "blue"], 200))
    y = np.select([(X.a > 3) & (X.c == "red"), X.b < -2], ["rare", "some"], "most")
    return X.mask(random.random(X.shape) < gaps), np.where(random.random(200) < 0.1, random.permutation(y), y)


@given(seed=seeds, gaps=st.sampled_from([0, 0.2]), pruned=st.booleans(), weighted=st.booleans())
def test_jrips_printed_rules_cover_the_rows_that_they_count(seed, gaps, pruned, weighted):
    X, y = noisy_rows(seed, gaps)
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(y)) if weighted else np.ones(len(y))
    model, left = JRip(pruned=pruned).fit(X, y, weights), np.ones(len(y), bool)
    for conditions, label, covered, wrong in re.findall(r"(.*) => class=(\w+) \((.+)/(.+)\)", model.describe()):
        rows = left & (X.eval(re.sub(r" = (\w+)", r" == '\1'", conditions)).to_numpy() if conditions else True)
        assert [float(covered), float(wrong)] == pytest.approx([weights @ rows, weights @ (rows & (y != label))])
        shares = np.array([weights @ (rows & (y == one)) for one in model.classes_])
        assert not rows.any() or np.allclose(model.predict_proba(X[rows]), shares / shares.sum())
        left &= ~rows
    assert not left.any()


@given(seed=seeds)
def test_jrip_finds_a_rule_that_holds_without_exception(seed):
    X, _ = noisy_rows(seed, 0)
    y = (X.a > 2) & (X.c == "red")
    assert JRip().fit(X, y).score(X, y) >= 0.98


@given(seed=seeds, gaps=st.sampled_from([0, 0.2]))
def test_one_r_with_buckets_of_one_row_is_the_best_table_of_one_attribute(seed, gaps):
    X, y = noisy_rows(seed, gaps)
    best = max(pd.crosstab(X[name].astype(object).fillna("?").map(str), y).max(axis=1).sum() for name in X)
    model = OneR(min_bucket=1).fit(X, y)
    assert (model.predict(X) == y).sum() == best
    assert f"({best}/200 instances correct)" in model.describe()
