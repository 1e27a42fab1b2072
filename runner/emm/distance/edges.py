"""How a subgroup's network differs from the whole data's, edge by edge."""

from typing import Any

import numpy as np

from runner.emm.conditions import Pattern
from runner.emm.data import MiningData, present_state
from runner.emm.distance.quality import Scorer
from runner.emm.results import EdgeChange, Networks
from runner.emm.summaries import members
from runner.networks.bitsets import unpack
from runner.networks.graphs import essential_graphs, skeletons_and_moral_graphs

_CLEAR_Z = 3.0
"""How many standard errors from independence two targets must be, inside and outside, to call their sign changed."""


def compare_networks(data: MiningData, pattern: Pattern, scorer: Scorer) -> Networks:
    """Compare the essential graphs of the best-scoring refits. The clearest changes come first."""
    rows = data.descriptors.select(pattern)
    inside = unpack(rows, data.descriptors.n_rows)
    whole_edges, in_whole, whole_shares = _summarise(scorer.whole, scorer.whole_scores)
    edges, in_subgroup, shares = _summarise(*scorer.refit(rows))
    here, elsewhere = data.targets[inside], data.targets[~inside]

    changes = []
    for a, b in np.argwhere(np.triu(in_whole | in_subgroup)).tolist():
        change = _compare_pair(here, elsewhere, a, b, data.states)
        if in_whole[a, b] != in_subgroup[a, b]:
            change["kind"] = "lost" if in_whole[a, b] else "gained"
        if change["kind"]:
            changes.append(EdgeChange(**change, share_here=shares[a, b], share_whole=whole_shares[a, b]))
    changes.sort(key=lambda c: -c.size * (1 if c.kind == "opposite" else abs(c.share_here - c.share_whole)))
    return Networks(**dict(members(data, pattern)), whole_edges=whole_edges, edges=edges, changes=changes)


def _summarise(networks: np.ndarray, scores: np.ndarray) -> tuple[list[list[int]], np.ndarray, np.ndarray]:
    """The best network's edges (from, to, 1 if directed), its skeleton, and the share of all that have each edge."""
    n_nodes, best = networks.shape[1], int(scores.round(6).argmax())
    skeletons = unpack(skeletons_and_moral_graphs(networks)[:, 0], n_nodes)
    points_to = unpack(essential_graphs(networks[best : best + 1])[0, 1], n_nodes)
    edges = [
        [a, b, int(not points_to[b, a])] for a, b in np.argwhere(points_to).tolist() if a < b or not points_to[b, a]
    ]
    return edges, skeletons[best], skeletons.mean(axis=0)


def _compare_pair(
    here: np.ndarray, elsewhere: np.ndarray, a: int, b: int, states: tuple[tuple[str, ...], ...]
) -> dict[str, Any]:
    """Find the states of two targets whose covariance changes most, and give the fields of their `EdgeChange`.

    Target a is the one of the two that divides the rows more evenly.
    """
    shape = len(states[a]), len(states[b])
    joint = np.array(
        [
            np.bincount(codes[:, a].astype(np.int64) * shape[1] + codes[:, b], minlength=shape[0] * shape[1])
            for codes in (here, elsewhere)
        ]
    ).reshape(2, *shape)
    shares = joint / joint.sum(axis=(1, 2), keepdims=True)
    covariance = shares - shares.sum(axis=2, keepdims=True) * shares.sum(axis=1, keepdims=True)
    change = np.abs(covariance[0] - covariance[1]).round(12)
    i, j = (int(position) for position in np.unravel_index(change.argmax(), shape))
    i, j = _state_to_name(states[a], i), _state_to_name(states[b], j)

    both, with_a, with_b = joint[:, i, j], joint[:, i].sum(axis=1), joint[:, :, j].sum(axis=1)
    n = joint.sum(axis=(1, 2))
    tables = np.array([[n - with_a - with_b + both, with_b - both], [with_a - both, both]]).transpose(2, 0, 1)
    variance = with_a / n * (1 - with_a / n) * with_b / n * (1 - with_b / n)
    z = covariance[:, i, j] * np.sqrt(n / np.maximum(variance, 1e-300))
    found = {"kind": "opposite" if z.min() < -_CLEAR_Z and z.max() > _CLEAR_Z else "", "size": float(change[i, j])}
    if tables.sum(axis=1).min() > tables.sum(axis=2).min():
        a, b, i, j, tables = b, a, j, i, tables.transpose(0, 2, 1)
    return found | {
        "a": a,
        "b": b,
        "state_a": i,
        "state_b": j,
        "here": tables[0].tolist(),
        "elsewhere": tables[1].tolist(),
    }


def _state_to_name(states: tuple[str, ...], found: int) -> int:
    """Prefer the state that says "has": with two states, either shows the same change."""
    present = present_state(states)
    return found if present is None else present
