from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from runner import MultiBN
from runner.networks import pc
from runner.networks.climbing import climb
from runner.networks.counting import make_sample
from runner.networks.iamb import learn_blankets
from runner.networks.independence import make_criterion
from runner.networks.trees import dependence_graph, pair_gains, rooted_tree, weka_tree


def unweighted(X, cards=None):
    return make_sample(X, X.max(axis=0) + 1 if cards is None else cards, np.ones(len(X)))


def acyclic(graph):
    return nx.is_directed_acyclic_graph(nx.DiGraph(graph))


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    name=st.sampled_from(["bic", "g2", "chi2"]),
    df=st.sampled_from(["full", "adjusted"]),
    seeded=st.sampled_from([0, 0.3, 1]),
)
def test_iamb_equals_the_plain_version(plain, seed, name, df, seeded):
    rng, cards = np.random.default_rng(seed), np.array([2, 3, 2, 1, 3, 2])
    X, weights = plain.tangled(seed, 120, cards), rng.choice([0.5, 1, 2], 120)
    seeds = (rng.random((6, 6)) < seeded) & ~np.eye(6, dtype=bool)
    found = learn_blankets(make_sample(X, cards, weights), make_criterion(name, df=df), seeds)
    expected = [plain.iamb(X, cards, weights, j, np.flatnonzero(seeds[j]), name, df=df) for j in range(6)]
    asked = [size for _, sizes in expected for size in sizes]
    assert [np.flatnonzero(row).tolist() for row in found.graph] == [blanket for blanket, _ in expected]
    assert (found.calls, found.complexity) == (len(asked), sum(asked) + 2 * len(asked))


@pytest.mark.parametrize("name", ["bic", "g2", "chi2"])
def test_iamb_recovers_a_known_networks_blankets_from_every_seed(known_network, name):
    X, graph = known_network
    moral = nx.to_numpy_array(nx.moral_graph(nx.DiGraph(graph.T)), range(7), bool, weight=None)
    sample, others = unweighted(X), ~np.eye(7, dtype=bool)
    for number in range(64):
        seeds = np.zeros((7, 7), bool)
        seeds[others] = np.tile(number >> np.arange(6) & 1, 7)
        assert (learn_blankets(sample, make_criterion(name, alpha=1e-4), seeds).graph == moral).all()


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), score=st.sampled_from(["bic", "k2"]))
def test_climbing_ends_where_no_single_move_gains(plain, seed, score):
    cards = np.array([2, 3, 2, 2, 3, 2])
    X, weights = plain.tangled(seed, 150, cards), np.random.default_rng(seed).choice([1.0, 4.0], 150)

    def total(graph):
        return sum(plain.family_score(X, cards, weights, j, np.flatnonzero(graph[j]), score) for j in range(6))

    found = climb(make_sample(X, cards, weights), make_criterion(score))
    assert acyclic(found)
    best = total(found)
    for child, parent in permutations(range(6), 2):
        changed = found.copy()
        changed[child, parent] ^= True
        changed[parent, child] = False
        assert not acyclic(changed) or total(changed) <= best + 1e-6


def test_pc_recovers_a_known_network(known_network):
    X, graph = known_network
    assert (pc.learn_pc(unweighted(X), make_criterion("g2", alpha=0.001)) == graph).all()


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), df=st.sampled_from(["full", "adjusted"]))
def test_pcs_skeleton_equals_the_plain_version(plain, seed, df):
    cards = np.array([2, 5, 3, 6, 2])
    X = plain.tangled(seed, 80, cards)
    edges = nx.complete_graph(len(cards))
    for size in range(len(cards) - 1):
        before = edges.copy()
        for a, b in permutations(before, 2):
            for subset in combinations(set(before[a]) - {b}, size):
                if edges.has_edge(a, b) and plain.strength(X, cards, np.ones(80), a, b, subset, "g2", df=df) <= 0:
                    edges.remove_edge(a, b)
    assert (pc.find_skeleton(unweighted(X, cards), make_criterion("g2", df=df))[0] == nx.to_numpy_array(edges)).all()


def test_pc_keeps_a_chain_whose_tables_are_sparse():
    """With 10 values, a test given one attribute has 810 full degrees of freedom, far above the G² of these rows."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame((rng.integers(10, size=(300, 1)) + rng.integers(2, size=(300, 3)).cumsum(axis=1)) % 10)
    X = pd.concat([X.astype("category")] * 2)
    y = ["a"] * 300 + ["b"] * 300
    assert MultiBN("pc").fit(X, y).parents_[0] == [[], [0], [1]]
    assert MultiBN("pc", df="full").fit(X, y).parents_[0] == [[], [], []]


@given(seed=st.integers(0, 10**6))
def test_orienting_true_separators_gives_an_equivalent_graph(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(8)
    graph = np.tril(rng.random((8, 8)) < 0.35, -1)[order][:, order]
    adjacent, dag = graph | graph.T, nx.DiGraph(graph.T)
    apart = [(a, b) for a, b in combinations(range(8), 2) if not adjacent[a, b]]
    found = pc.orient(adjacent, {(a, b): tuple(nx.find_minimal_d_separator(dag, a, b)) for a, b in apart})
    assert acyclic(found)
    assert ((found | found.T) == adjacent).all()
    assert all(((found[:, a] & found[:, b]) == (graph[:, a] & graph[:, b])).all() for a, b in apart)


def test_contradictory_v_structures_still_give_an_acyclic_graph():
    ring = nx.to_numpy_array(nx.cycle_graph(5), dtype=bool)
    found = pc.orient(ring, {})
    assert acyclic(found)
    assert ((found | found.T) == ring).all()


def test_pc_asks_a_bounded_number_of_questions_when_nothing_separates(monkeypatch):
    sizes = []

    def always_dependent(sample, test, target, subsets, adjacent, weakest):
        sizes.extend((target, len(given)) for given in subsets)
        return np.full(len(adjacent), -1)

    monkeypatch.setattr(pc, "_separate", always_dependent)
    monkeypatch.setattr(pc, "MOST_SETS", 20)
    adjacent, _ = pc.find_skeleton(unweighted(np.zeros((2, 15), np.int32)), make_criterion("g2"))
    assert adjacent.sum() == 15 * 14
    assert np.unique(sizes, axis=0, return_counts=True)[1].max() == 20


def conditional_information(X, a, b):
    y = X[:, -1]
    return sum((y == c).mean() * mutual_info_score(X[y == c, a], X[y == c, b]) for c in np.unique(y))


def test_friedmans_tree_is_the_maximum_spanning_tree(plain):
    X = plain.tangled(5, 300, np.array([3, 2, 4, 3, 2, 3, 2]))
    complete = nx.Graph([(a, b, {"weight": conditional_information(X, a, b)}) for a, b in combinations(range(6), 2)])
    expected = nx.bfs_tree(nx.maximum_spanning_tree(complete), 0)
    assert set(nx.DiGraph(rooted_tree(pair_gains(unweighted(X), 0.0)).T).edges) == set(expected.edges)


@pytest.mark.parametrize("k", [0, 1, 2, 4, 9])
def test_kdbs_graph_follows_sahamis_steps(plain, k):
    X = plain.tangled(6, 300, np.array([3, 2, 4, 3, 2, 3, 2]))
    order = sorted(range(6), key=lambda j: -mutual_info_score(X[:, j], X[:, -1]))
    found = dependence_graph(unweighted(X), k)
    for rank, child in enumerate(order):
        closest = sorted(order[:rank], key=lambda parent: -conditional_information(X, child, parent))
        assert set(np.flatnonzero(found[child])) == set(closest[:k])


@pytest.mark.parametrize("seed", range(30))
def test_tans_tree_is_that_of_trying_every_pair_at_every_step(seed):
    random = np.random.default_rng(seed)
    n = random.integers(2, 15)
    exact = random.integers(-1, random.choice([1, 3, 100]), (n, n)).astype(float)  # with many ties, or few
    expected, linked = np.zeros((n, n), bool), set()
    while len(linked) < n:
        pairs = [(a, b) for a, b in np.ndindex(n, n) if a != b and (not linked or (a in linked) != (b in linked))]
        a, b = max(pairs, key=lambda pair: exact[pair])
        expected[(a, b) if expected[b].any() else (b, a)] = True
        linked |= {a, b}
    assert (weka_tree(exact + random.normal(0, 1e-13, (n, n))) == expected).all()
