import json
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.networks.bdeu.scores import NetworkFitter
from runner.networks.bitsets import pack, unpack
from runner.networks.graphs import from_arcs


def plain_local_score(codes, cards, node, parents):
    """Heckerman, Geiger and Chickering's formula."""
    per_row = 1 / math.prod(int(cards[u]) for u in parents)
    per_cell = per_row / cards[node]
    rows = Counter(map(tuple, codes[:, parents].tolist()))
    cells = Counter(map(tuple, codes[:, [*parents, node]].tolist()))
    return sum(math.lgamma(per_row) - math.lgamma(per_row + n) for n in rows.values()) + sum(
        math.lgamma(per_cell + n) - math.lgamma(per_cell) for n in cells.values()
    )


def dependent_codes(random, n_rows, cards):
    codes = random.integers(cards, size=(n_rows, len(cards)))
    for v in range(1, len(cards)):
        codes[:, v] = np.where(random.random(n_rows) < 0.7, codes[:, random.integers(v, size=2)].max(1), codes[:, v])
        codes[:, v] %= cards[v]
    return codes


def seeds(n):
    return np.arange(n, dtype=np.uint64)


def scores_of_arcs(problem, arcs):
    fitter, names = NetworkFitter(problem.targets, problem.cards), problem.target_names
    network = from_arcs([(names.index(a), names.index(b)) for a, b in arcs], len(names))
    return fitter.local_scores(fitter.all_rows[0], network)


def test_local_scores_equal_bnlearns(fixtures, emotions):
    for dag in json.loads((fixtures / "bayes" / "emotions_scores.json").read_text())["dags"]:
        expected = [dag["bdeu_by_node"][name] for name in emotions.target_names]
        assert scores_of_arcs(emotions, dag["arcs"]) == pytest.approx(expected, abs=1e-6, rel=0)


@pytest.mark.parametrize(("name", "restarts"), [("emotions", 0), ("scene", 0), ("yeast", 200)])
def test_repeated_fits_reach_the_best_network_that_bnlearn_finds(name, restarts, fixtures, load_problem, request):
    if name == "scene":
        folder = request.getfixturevalue("shared") / "datasets" / "multilabel"
        problem = load_problem(["scene-train.arff", "scene-test.arff"], folder=folder)
    else:
        problem = request.getfixturevalue(name)
    (best,) = [b for b in json.loads((fixtures / "emm" / "best_networks.json").read_text()) if b["dataset"] == name]
    assert scores_of_arcs(problem, best["arcs"]).sum() == pytest.approx(best["bdeu"], abs=1e-6, rel=0)

    fitter = NetworkFitter(problem.targets, problem.cards, restarts)
    assert fitter.fit(fitter.all_rows, seeds(60))[1].max() == pytest.approx(best["bdeu"], abs=1e-6, rel=0)
    fitter.restarts = 0
    assert fitter.fit(fitter.all_rows, seeds(200))[1].mean() > best["bdeu_by_program"]["PyBNesian"]


@given(st.integers(0, 10**6), st.lists(st.sampled_from([1, 2, 2, 3, 7, 40]), min_size=2, max_size=12))
def test_scores_equal_the_plain_formula_for_any_states_parents_and_rows(seed, cards):
    random = np.random.default_rng(seed)
    codes = dependent_codes(random, 150, cards)
    rows = random.random(150) < 0.7
    is_parent = np.tril(random.random((len(cards), len(cards))) < 0.6, -1)
    expected = [plain_local_score(codes[rows], cards, v, np.flatnonzero(row)) for v, row in enumerate(is_parent)]
    assert NetworkFitter(codes, cards).local_scores(pack(rows), pack(is_parent)) == pytest.approx(expected, abs=1e-6)


def assert_is_local_maximum(codes, cards, network, score, isolate_constant=True):
    is_parent = unpack(network, len(cards))
    graph = nx.DiGraph(is_parent.T)
    assert nx.is_directed_acyclic_graph(graph)
    local = [plain_local_score(codes, cards, v, np.flatnonzero(row)) for v, row in enumerate(is_parent)]
    assert score == pytest.approx(sum(local), abs=1e-6)

    def gain(u, v):
        return plain_local_score(codes, cards, v, sorted(set(graph.predecessors(v)) ^ {u})) - local[v]

    varying = np.flatnonzero((codes != codes[0]).any(axis=0) | (not isolate_constant)).tolist()
    assert {node for arc in graph.edges for node in arc} <= set(varying)
    for v in varying:
        for u in set(varying) - nx.descendants(graph, v) - {v}:
            assert gain(u, v) < 2e-6
    for u, v in graph.edges:
        if not nx.has_path(nx.restricted_view(graph, [], [(u, v)]), u, v):
            assert gain(u, v) + gain(v, u) < 2e-6


@given(st.integers(0, 10**6), st.lists(st.sampled_from([2, 2, 2, 3, 5]), min_size=2, max_size=9), st.integers(0, 2))
def test_a_fit_is_acyclic_and_no_single_move_improves_it(seed, cards, restarts):
    random = np.random.default_rng(seed)
    codes = dependent_codes(random, 200, cards)
    rows = random.random(200) < random.uniform(0.1, 1)
    networks, scores = NetworkFitter(codes, cards, restarts).fit(pack(rows[None]), seeds(1))
    assert_is_local_maximum(codes[rows], cards, networks[0, 0], scores[0, 0])


def test_a_fit_on_more_nodes_than_a_word_has_bits_is_a_local_maximum():
    random = np.random.default_rng(0)
    codes = dependent_codes(random, 60, [2] * 70)[:, random.permutation(70)]
    fitter = NetworkFitter(codes, [2] * 70)
    networks, scores = fitter.fit(fitter.all_rows, seeds(1))
    assert networks[0, 0, :, 1].any()
    assert_is_local_maximum(codes, [2] * 70, networks[0, 0], scores[0, 0])


def test_a_fit_whose_tables_are_too_large_to_lay_out_is_a_local_maximum():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=(600, 5))
    codes[:, 2] = (codes[:, 0] + codes[:, 1]) * 7
    codes[:, 3] = codes[:, 2] + codes[:, 4]
    fitter = NetworkFitter(codes, [40] * 5)
    networks, scores = fitter.fit(fitter.all_rows, seeds(1))
    assert np.bitwise_count(networks).max() >= 2
    assert_is_local_maximum(codes, [40] * 5, networks[0, 0], scores[0, 0])


def test_a_fit_depends_on_its_rows_values_and_seed_alone(yeast):
    random = np.random.default_rng(0)
    rows = random.random((5, len(yeast.targets))) < 0.3
    together = NetworkFitter(yeast.targets, yeast.cards).fit(pack(rows), seeds(6))[0]
    order = random.permutation(len(yeast.targets))
    alone = NetworkFitter(yeast.targets[order], yeast.cards).fit(pack(rows[3:4, order]), seeds(6)[4:5].copy())[0]
    assert (alone[0, 0] == together[3, 4]).all()
    assert len({network.tobytes() for network in together[3]}) > 1


def test_constant_targets_get_no_arcs_although_the_prior_favours_them():
    codes = np.zeros((50, 2), int)
    assert plain_local_score(codes, [2, 2], 0, [1]) > plain_local_score(codes, [2, 2], 0, [])
    fitter = NetworkFitter(codes, [2, 2])
    assert not fitter.fit(fitter.all_rows, seeds(3))[0].any()


@given(st.integers(0, 10**6), st.lists(st.sampled_from([2, 2, 3]), min_size=3, max_size=7))
def test_without_that_rule_a_fit_is_a_local_maximum_of_plain_bdeu(seed, cards):
    codes = dependent_codes(np.random.default_rng(seed), 100, cards)
    codes[:, ::2] = 0
    fitter = NetworkFitter(codes, cards, isolate_constant=False)
    networks, scores = fitter.fit(fitter.all_rows, seeds(1))
    assert_is_local_maximum(codes, cards, networks[0, 0], scores[0, 0], isolate_constant=False)


def test_codes_outside_their_states_are_refused():
    with pytest.raises(ValueError, match="number of states"):
        NetworkFitter(np.array([[0, 2]]), [2, 2])
