from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.networks.bdeu.scores import NetworkFitter
from runner.networks.bitsets import pack, unpack
from runner.networks.distances import edit_distances, essential_distances
from runner.networks.graphs import essential_graphs, from_arcs
from runner.networks.hellinger import POINTS, Hellinger

X, Y, Z = range(3)
FIGURE_1 = {
    "a": [(X, Y), (Y, Z)],
    "b": [(Z, Y), (Y, X)],
    "c": [(X, Y), (Z, Y)],
    "d": [(X, Y), (Z, Y), (X, Z)],
    "i": [],
}


def random_arcs(random, n_nodes, density):
    order = random.permutation(n_nodes).tolist()
    return [arc for arc in combinations(order, 2) if random.random() < density]


def test_distances_are_those_of_the_papers_figure_1():
    networks = np.array([from_arcs(arcs, 3) for arcs in FIGURE_1.values()])
    thirds = [[0, 0, 1, 1, 2], [0, 0, 1, 1, 2], [1, 1, 0, 1, 3], [1, 1, 1, 0, 3], [2, 2, 3, 3, 0]]
    assert edit_distances(networks, networks) == pytest.approx(np.array(thirds) / 3)


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 9, 70]))
def test_edit_distance_equals_one_from_networkx_moral_graphs(seed, n_nodes):
    random = np.random.default_rng(seed)
    a, b = (random_arcs(random, n_nodes, min(0.5, 3 / n_nodes)) for _ in range(2))
    skeletons = [set(map(frozenset, arcs)) for arcs in (a, b)]
    morals = [set(map(frozenset, nx.moral_graph(nx.DiGraph(arcs)).edges)) for arcs in (a, b)]
    differing = (skeletons[0] ^ skeletons[1]) | (morals[0] ^ morals[1])
    distance = edit_distances(from_arcs(a, n_nodes)[None], from_arcs(b, n_nodes)[None])
    assert distance[0, 0] == pytest.approx(2 * len(differing) / (n_nodes * (n_nodes - 1)))


def arcs_of_equivalent_networks(arcs):
    """By Verma and Pearl's theorem, from every orientation of the skeleton."""

    def colliders(graph):
        return {(frozenset((a, b)), child) for a, child, b in nx.dag.v_structures(graph)}

    found, wanted = set(), colliders(nx.DiGraph(arcs))
    for steps in product((1, -1), repeat=len(arcs)):
        graph = nx.DiGraph([arc[::step] for arc, step in zip(arcs, steps, strict=True)])
        if nx.is_directed_acyclic_graph(graph) and colliders(graph) == wanted:
            found |= set(graph.edges)
    return found


@given(st.integers(0, 10**6))
def test_essential_graphs_and_their_distance_equal_an_enumeration(seed):
    random = np.random.default_rng(seed)
    nodes = [0, 3, 63, 64, 66]
    pair = [[(nodes[a], nodes[b]) for a, b in random_arcs(random, 5, 0.55)[:7]] for _ in range(2)]
    networks, expected = np.array([from_arcs(arcs, 67) for arcs in pair]), list(map(arcs_of_equivalent_networks, pair))
    assert set(map(tuple, np.argwhere(unpack(essential_graphs(networks)[0, 1], 67)).tolist())) == expected[0]
    differing = set(map(frozenset, expected[0] ^ expected[1]))
    assert essential_distances(networks, networks)[0, 1] == pytest.approx(len(differing) / (67 * 33))


def plain_distribution(codes, cards, network):
    states = np.indices(cards).reshape(len(cards), -1)
    joint = np.ones(states.shape[1])
    for v, is_parent in enumerate(unpack(network, len(cards))):
        family = [*np.flatnonzero(is_parent), v]
        table = np.full(np.array(cards)[family], 1 / np.prod(np.array(cards)[family]))
        np.add.at(table, tuple(codes[:, family].T), 1)
        joint *= (table / table.sum(axis=-1, keepdims=True))[tuple(states[family])]
    return joint


@pytest.mark.parametrize(("name", "tolerance"), [("emotions", 1e-9), ("three states", 1e-9), ("yeast", 0.03)])
def test_hellinger_distance_equals_a_sum_over_all_states(name, tolerance, request):
    if name == "three states":
        labels = request.getfixturevalue("emotions").targets
        codes, cards = labels[:, :3] + labels[:, 3:], [3, 3, 4]
    else:
        codes, cards = request.getfixturevalue(name).targets, request.getfixturevalue(name).cards.tolist()
    assert (np.prod(cards) > POINTS) == (name == "yeast")
    fitter, seeds = NetworkFitter(codes, cards), np.arange(3, dtype=np.uint64)
    rows = np.array([codes[:, 0] == 1, np.arange(len(codes)) < 200])
    whole, networks = fitter.fit(fitter.all_rows, seeds)[0][0], fitter.fit(pack(rows), seeds[:1])[0]
    hellinger = Hellinger(codes, fitter.distinct, fitter.all_rows[0], whole, seed=1)

    references = [plain_distribution(codes, cards, network) for network in whole]
    for inside, (network,), (distances,) in zip(rows, networks, hellinger.distances(pack(rows), networks), strict=True):
        here = plain_distribution(codes[inside], cards, network)
        expected = [np.sqrt(((np.sqrt(here) - np.sqrt(reference)) ** 2).sum() / 2) for reference in references]
        assert distances == pytest.approx(expected, abs=tolerance)
    assert np.diag(hellinger.distances(fitter.all_rows, whole[None])[0]) == pytest.approx(0, abs=1e-6)
