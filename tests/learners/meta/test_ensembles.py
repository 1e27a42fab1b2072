"""Meta-learners against plain versions, on random tables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from runner.datasets.reading import read_data
from runner.datasets.to_table import to_table
from runner.errors import InputError
from runner.learners.base import Learner
from runner.learners.meta.cost_sensitive import CostSensitiveClassifier
from runner.learners.meta.ensembles import Vote
from runner.schemes.lines import read_line

SEEDS = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def noisy(make_table):
    """Makes 60 rows whose classes overlap."""

    def make(seed, n_classes=2, weights=None):
        y = np.arange(60) % n_classes
        return make_table(y, np.random.default_rng(seed).normal(y[:, None], 1.5, (60, 3)), weights=weights)

    return make


def train(line, table):
    return read_line(line, Learner).train(table)


def probabilities(model, table):
    return model.output(table.without_classes()).probabilities


@given(seed=SEEDS)
def test_boosting_reweights_so_that_the_last_member_is_no_better_than_chance(noisy, seed):
    table = noisy(seed)
    model, margins = train("AdaBoostM1 -I 5", table), np.zeros(len(table))
    for member, vote in zip(model.members, model.votes, strict=True):
        right = member.output(table).predicted == table.y
        margins += np.where(right, vote, -vote)
        assert np.average(right, weights=np.exp(-margins / 2)) == pytest.approx(0.5)
    assert_allclose(probabilities(model, table)[np.arange(60), table.y], 1 / (1 + np.exp(-margins)))


@given(seed=SEEDS, n_classes=st.integers(2, 4))
def test_small_steps_of_logit_boost_lower_the_training_loss(noisy, seed, n_classes):
    table = noisy(seed, n_classes)
    models = (train(f"LogitBoost -H 0.1 -I {n_rounds}", table) for n_rounds in (1, 2, 6))
    losses = [-np.log(probabilities(model, table)[np.arange(60), table.y]).mean() for model in models]
    assert np.log(n_classes) > losses[0] > losses[1] > losses[2]


@given(seed=SEEDS)
def test_bagging_never_draws_a_row_of_weight_zero(noisy, seed):
    table = noisy(seed, weights=np.arange(60) % 2)
    assert_array_equal(probabilities(train(f"Bagging -S {seed} -W J48", table), table), np.tile([0, 1], (60, 1)))


@pytest.mark.parametrize(
    ("rule", "combine"), [("average", np.mean), ("product", np.prod), ("minimum", np.min), ("maximum", np.max)]
)
@given(seed=SEEDS)
def test_a_vote_combines_what_its_members_say_alone(noisy, rule, combine, seed):
    table, members = noisy(seed, 3), [read_line(line, Learner) for line in ("NaiveBayes", "J48 -A", "ZeroR")]
    combined = combine([probabilities(member.train(table), table) for member in members], axis=0)
    found = probabilities(Vote(base=members, rule=rule).train(table), table)
    assert_allclose(found, combined / combined.sum(axis=1, keepdims=True))


def test_the_median_of_three_is_the_middle_one_though_weka_takes_the_smallest():
    table, members = to_table(read_data("builtin:cpu")), ("ZeroR", "REPTree", "DecisionStump")
    alone = [train(line, table).output(table).predicted for line in members]
    vote = train(f"Vote -R MED -B {' -B '.join(members)}", table)
    assert_array_equal(vote.output(table).predicted, np.median(alone, axis=0))


def test_stacking_does_not_trust_a_member_that_only_remembers_its_training_rows(make_table):
    random = np.random.default_rng(1)
    table = make_table(random.integers(2, size=300), random.random((300, 2)))
    assert_array_equal(train("IBk", table).output(table).predicted, table.y)
    assert np.abs(probabilities(train("Stacking -B IBk -M Logistic", table), table) - 0.5).max() < 0.15


@given(seed=SEEDS, cost=st.floats(0.1, 10))
def test_costs_move_the_threshold_or_the_priors(noisy, seed, cost):
    table, base = noisy(seed), read_line("NaiveBayes", Learner)
    costs = {"cost_matrix": [[0, 1], [cost, 0]]}
    least = CostSensitiveClassifier(base=base, minimize_cost=True, **costs).train(table)
    assert_array_equal(least.output(table).predicted, probabilities(base.train(table), table)[:, 1] > 1 / (1 + cost))
    priors = probabilities(CostSensitiveClassifier(**costs).train(table), table)
    assert priors[0, 1] == pytest.approx((60 * cost / (1 + cost) + 1) / 62)  # ZeroR adds 1 to each class


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("LogitBoost -W J48", "needs a learner that predicts numbers"),
        ("Bagging -W LinearRegression", "needs a numeric class"),
        ("Vote -R MED", "cannot take the median"),
        ('CostSensitiveClassifier -cost-matrix "[0 1; 5 0]"', 'a row and a column for each of "0", "1" and "2"'),
        ("FilteredClassifier -F StringToWordVector", "finds no string attribute"),
        ('FilteredClassifier -F "Remove -R last"', "would remove the class"),
    ],
)
def test_what_cannot_work_is_refused_before_any_fit(noisy, line, message):
    with pytest.raises(InputError, match=message):
        read_line(line, Learner).check(noisy(0, 3))
