import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_ndtr
from scipy.stats import chi2

from runner.datasets.frames import encode_frame
from runner.networks.counting import make_sample, stratify, weigh
from runner.networks.independence import dependence, log_chi2_tail, make_criterion
from runner.networks.tables import count_tables

CRITERIA = [
    ("bic", {}),
    ("bic", {"penalty": 1.44}),
    ("k2", {}),
    ("g2", {"alpha": 0.01}),
    ("g2", {"df": "adjusted"}),
    ("chi2", {}),
    ("chi2", {"df": "adjusted"}),
]


def ask(sample, criterion, target, candidates, given=()):
    given = np.array(given, np.int64)
    return dependence(sample, criterion, target, given, stratify(sample, given), np.array(candidates, np.int64))


def sample_of(frame):
    X, cards, _ = encode_frame(frame.apply(lambda column: column.cat.remove_unused_categories()))
    return make_sample(X, cards, np.ones(len(X))), list(frame.columns)


def test_g_tests_equal_bnlearn(fixtures, shipped):
    samples = {name: sample_of(shipped(name).frame) for name in ("car", "kr-vs-kp")}
    compared = 0
    for case in json.loads((fixtures / "bayes" / "g_tests.json").read_text()):
        sample, names = samples[case["dataset"]]
        x, y, z = names.index(case["x"]), names.index(case["y"]), np.array([names.index(n) for n in case["z"]], int)
        evidence = weigh(sample, stratify(sample, z), x, np.array([y]), 0.0)
        assert 2 * evidence.gain[0] == pytest.approx(case["mi"]["statistic"], abs=1e-8)
        for key, df in (("mi", "full"), ("mi-adf", "adjusted")):
            if df == "adjusted" and case["dataset"] == "car" and len(z) == 3:
                continue  # bnlearn declines to test with under five rows per cell.
            p = math.exp(math.log(0.05) - ask(sample, make_criterion("g2", df=df), x, [y], z)[0])
            assert p == pytest.approx(case[key]["p_value"], rel=1e-7, abs=1e-300)
            assert df == "full" or evidence.adjusted_df[0] == case[key]["df"]
            compared += 1
    assert compared == 56


@pytest.mark.parametrize("score", ["bic", "k2"])
def test_gains_add_up_to_bnlearns_scores(fixtures, shipped, score):
    reference = json.loads((fixtures / "bayes" / "emotions_scores.json").read_text())
    sample, names = sample_of(shipped("emotions").frame[reference["nodes"]])
    empty, *others = reference["dags"]
    for dag in others:
        total, parents = empty[score], {name: [] for name in names}
        for parent, child in dag["arcs"]:
            total += ask(sample, make_criterion(score), names.index(child), [names.index(parent)], parents[child])[0]
            parents[child].append(names.index(parent))
        assert total == pytest.approx(dag[score], abs=1e-7)


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(1, 80),
    cards=st.lists(st.sampled_from([1, 2, 3, 5, 40]), min_size=5, max_size=5),
    n_given=st.integers(0, 3),
)
def test_every_criterion_equals_its_definition(plain, seed, n_rows, cards, n_given):
    cards = np.array(cards)
    X, weights = plain.tangled(seed, n_rows, cards), np.random.default_rng(seed).choice([0.25, 1, 3], n_rows)
    given, candidates = list(range(n_given)), list(range(n_given, 4))
    for name, settings in CRITERIA:
        expected = [plain.strength(X, cards, weights, 4, j, given, name, **settings) for j in candidates]
        found = ask(make_sample(X, cards, weights), make_criterion(name, **settings), 4, candidates, given)
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-6)


@pytest.mark.parametrize("df", [1, 2, 7, 100, 5000, 10**6])
def test_the_log_tail_equals_scipys(df):
    statistics = np.concatenate(
        [[1e-9, df / 2], df + np.array([0, 1, 1.99, 2, 3]), df + np.sqrt(df) * np.array([3, 30])]
    )
    found = [log_chi2_tail(statistic, float(df)) for statistic in statistics]
    assert found == pytest.approx(chi2.logsf(statistics, df), rel=1e-7, abs=1e-12)


@pytest.mark.parametrize("statistic", [2000.0, 1e5, 1e8])
def test_the_log_tail_is_right_where_p_underflows(statistic):
    assert log_chi2_tail(statistic, 2.0) == pytest.approx(-statistic / 2, rel=1e-12)
    assert log_chi2_tail(statistic, 1.0) == pytest.approx(math.log(2) + log_ndtr(-math.sqrt(statistic)), rel=1e-12)


@pytest.mark.parametrize("name", ["bic", "g2", "chi2"])
def test_more_configurations_than_a_float_holds_mean_independence(name):
    X = np.zeros((200, 122), np.int32)
    X[::2, :2] = 1
    sample = make_sample(X, np.array([2, 2] + [5000] * 120), np.ones(200))
    assert ask(sample, make_criterion(name), 0, [1])[0] > 0
    assert -np.inf < ask(sample, make_criterion(name), 0, [1], range(2, 122))[0] < 0


@given(seed=st.integers(0, 10**6), n_rows=st.integers(0, 60), card=st.sampled_from([1, 2, 3, 5000]))
def test_tables_equal_direct_counts_on_any_graph(plain, seed, n_rows, card):
    rng, cards = np.random.default_rng(seed), np.array([card] * 7 + [2])
    X, weights = plain.tangled(seed, n_rows, cards), rng.choice([0, 0.5, 2], n_rows)
    graph = (rng.random((8, 8)) < rng.random()) & ~np.eye(8, dtype=bool)
    rows = np.vstack([X[:10], plain.tangled(seed + 1, 10, cards)])
    parents = [np.flatnonzero(row).tolist() for row in graph]
    tables = count_tables(X, cards, weights, graph)
    assert tables.parents() == parents
    assert tables.log_probabilities(rows, 0.5) == pytest.approx(
        plain.log_probabilities(X, cards, weights, parents, rows, 0.5)
    )
