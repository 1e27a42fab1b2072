"""What filters of rows promise, on any table. Weka's own draws are in tests/learners/meta."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from runner.filters.rows import SMOTE, ClassBalancer, Resample, SpreadSubsample, SupervisedResample
from runner.shipped import DATA

SIZES = st.lists(st.integers(4, 30), min_size=2, max_size=4)
SEEDS = st.integers(-(2**31), 2**31 - 1)


def classes_of(sizes):
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))


@pytest.mark.parametrize("kind", [Resample, SupervisedResample])
@given(sizes=SIZES, percent=st.integers(25, 75), seed=SEEDS)
def test_a_sample_without_replacement_and_its_inverse_share_out_the_rows(make_table, kind, sizes, percent, seed):
    table = make_table(classes_of(sizes))
    drawn, left = (
        kind(percent=percent, replacement=False, invert=invert, random_state=seed).fit(table, 0).rows
        for invert in (False, True)
    )
    assert_array_equal(np.sort(np.append(drawn.X, left.X)), table.X[:, 0])
    assert_array_equal(drawn.y, table.y[drawn.X[:, 0].astype(int)])
    assert -1e-9 < len(table) * percent / 100 - len(drawn) <= len(sizes)


@pytest.mark.parametrize(
    "balancer", [SupervisedResample(bias=1), SpreadSubsample(max_ratio=1), ClassBalancer()], ids=repr
)
@given(sizes=SIZES)
def test_classes_get_equal_weights_and_test_rows_are_spared(make_table, balancer, sizes):
    table = make_table(classes_of(sizes))
    (mapping,), rows = balancer.fit(table, 0)
    totals = np.bincount(rows.y, rows.weights)
    assert_allclose(totals, np.full(len(sizes), totals[0]))
    assert mapping.apply(table) is table


@given(sizes=SIZES, seed=SEEDS)
def test_undersampling_repeats_no_row_and_can_keep_the_class_totals(make_table, sizes, seed):
    sampler = SpreadSubsample(max_ratio=1.5, keep_weights=True, random_state=seed)
    rows = sampler.fit(make_table(classes_of(sizes)), 0).rows
    assert len(np.unique(rows.X)) == len(rows)
    assert_array_equal(np.bincount(rows.y), np.minimum(sizes, int(1.5 * min(sizes))))
    assert_allclose(np.bincount(rows.y, rows.weights), sizes)


@pytest.mark.slow
@pytest.mark.parametrize("cards", [[0, 0], [0, 3], [3, 3]], ids=str)
@settings(max_examples=10)
@given(sizes=SIZES, percent=st.sampled_from([50, 100, 250]), seed=SEEDS, sparse=st.booleans())
def test_smote_adds_rows_among_those_of_the_smallest_class(make_table, cards, sizes, percent, seed, sparse):
    pytest.importorskip("imblearn")
    y, smallest = classes_of(sizes), np.argmin(sizes)
    X = np.random.default_rng(1).integers(2, size=(len(y), 2)) + (y == smallest)[:, None] * 1.0
    X[np.flatnonzero(y != smallest)[0]] = np.nan
    table = make_table(y, X, cards)
    table = replace(table, header=replace(table.header, sparse=sparse)).as_declared()
    rows = SMOTE(percent=percent, random_state=seed).fit(table, 0).rows.dense("the test")
    assert_array_equal(rows.X[: len(y)], X)
    assert rows.y[len(y) :].tolist() == [smallest] * (min(sizes) * percent // 100)
    made = rows.X[len(y) :]
    assert ((made >= 1) & (made <= 2)).all()
    assert not (made[:, np.array(cards) > 0] % 1).any()


@pytest.mark.slow
def test_a_saved_experiment_with_smote_converts_and_its_report_says_that_the_rows_differ(lab, weka):
    pytest.importorskip("imblearn")
    line = "weka.filters.supervised.instance.SMOTE -C 0 -K 5 -P 100.0 -S 1"
    words = ["-F", line, "-S", "1", "-W", "weka.classifiers.bayes.NaiveBayes"]
    options = "".join(f'<object class="java.lang.String" name="{at}">{word}</object>' for at, word in enumerate(words))
    scheme = (
        f'<object class="weka.classifiers.meta.FilteredClassifier"><object name="options">{options}</object></object>'
    )
    saved = (weka / "experiments" / "crossvalidation.xml").read_text().replace('"yes">10<', '"yes">1<')
    saved = re.sub(r'(?s)(name="propertyArray">).*?\n   (</object>)', rf"\1{scheme}\2", saved)
    lab.write("saved.xml", saved)
    assert lab.cli("init", "--from-weka", "saved.xml", "--data", DATA)[0] == 0
    converted = (lab.folder / "experiment.toml").read_text()
    assert line in converted and "jar" not in converted
    assert lab.cli("experiment.toml", "--out", "out", "--jobs", "1")[0] == 0
    assert "its rows differ from Weka's" in (lab.out / "report.md").read_text("utf-8")
