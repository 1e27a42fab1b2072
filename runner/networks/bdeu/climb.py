"""Hill climbing on BDeu with random covered-arc reversals (Duivesteijn et al., 2010, section III-B).

From the empty graph, take the best addition, removal or reversal of an arc. Between steps, reverse a random number of
covered arcs: that leads to an equivalent network with other neighbours. A step rescores only the nodes whose parents
changed, from a cache of the scores of sets.
"""

from typing import NamedTuple

import numpy as np

from runner.kernels import inner, kernel
from runner.networks.bdeu.counts import SCALE, DistinctRows, Workspace, list_members, load_rows, score_neighbours
from runner.networks.bitsets import ONE, bit, lowest_bit, mix, n_words

MIN_GAIN = int(1e-6 * SCALE)
STEP_REVERSALS = 4
"""Between two steps, from none to this many covered arcs are reversed."""
ESCAPE_REVERSALS = 8
ESCAPES = 8
"""At a local maximum, from one to `ESCAPE_REVERSALS` are reversed, and this many such tries in a row end the climb."""
_EMPTY_SET = np.uint64(1 << 63)


class Climb(NamedTuple):
    """One thread's working memory for a climb."""

    parents: np.ndarray
    descendants: np.ndarray
    """Bitsets: each node and its descendants."""
    arcs: np.ndarray
    """Three rows: the arcs' tails, their heads, and room for a list of the covered ones."""
    keys: np.ndarray
    """A set's key is the exclusive or of its members' keys."""
    parent_keys: np.ndarray
    scored_keys: np.ndarray
    """``parent_keys`` as they were when each node was last scored."""
    gains: np.ndarray
    """``gains[v, u]`` is what adding or removing u → v gains; the last column is v's local score."""
    useful: np.ndarray
    """Bitsets: the u for which that gain is positive."""
    best_gain: np.ndarray
    """Each node's greatest gain."""
    cache_keys: np.ndarray
    cache: np.ndarray


def new_climb(n_nodes: int) -> Climb:
    """Working memory for networks on so many nodes."""
    slot_bits = min(n_nodes, 10 if n_nodes <= 20 else 13)
    keys = np.random.PCG64(0).random_raw(n_nodes)
    # The low bits of a key choose its place in the cache: let the first nodes' sets never compete for one.
    keys[:slot_bits] = keys[:slot_bits] >> np.uint64(slot_bits) << np.uint64(slot_bits)
    keys[:slot_bits] |= ONE << np.arange(slot_bits, dtype=np.uint64)
    parents, descendants, useful = np.zeros((3, n_nodes, n_words(n_nodes)), np.uint64)
    return Climb(
        parents=parents,
        descendants=descendants,
        arcs=np.zeros((3, n_nodes * n_nodes // 2 + 1), np.uint32),
        keys=keys,
        parent_keys=np.zeros(n_nodes, np.uint64),
        scored_keys=np.zeros(n_nodes, np.uint64),
        gains=np.zeros((n_nodes, n_nodes + 1), np.int64),
        useful=useful,
        best_gain=np.zeros(n_nodes, np.int64),
        cache_keys=np.zeros(2**slot_bits, np.uint64),
        cache=np.zeros((2**slot_bits, n_nodes + 1), np.int64),
    )


@inner
def _toggle(climb: Climb, u: int, v: int) -> None:
    """Add u to v's parents, or take it away."""
    climb.parents[v, u >> 6] ^= bit(u)
    climb.parent_keys[v] ^= climb.keys[u]


@inner
def _rescore(distinct: DistinctRows, workspace: Workspace, n_present: int, climb: Climb, v: int) -> None:
    """Update node v's gains: the changes in F of the set of v and its parents, less those of its parents alone."""
    gains = climb.gains[v]
    for u in range(len(gains)):
        gains[u] = 0
    for _ in range(2):
        key = climb.parent_keys[v]
        slot = key & np.uint64(len(climb.cache_keys) - 1)
        if climb.cache_keys[slot] != key:
            climb.cache_keys[slot] = key
            score_neighbours(distinct, workspace, n_present, climb.parents[v], climb.cache[slot])
        for u in range(len(gains)):
            gains[u] = climb.cache[slot, u] - gains[u]
        _toggle(climb, v, v)
    gains[v] = 0
    best_gain = 0
    for w in range(climb.useful.shape[1]):
        useful = np.uint64(0)
        for u in range(min(64, len(climb.keys) - 64 * w)):
            gain = gains[np.uint64(64 * w + u)]
            useful |= np.uint64(gain > MIN_GAIN) << np.uint64(u)
            best_gain = max(best_gain, gain)
        climb.useful[v, w] = useful
    climb.best_gain[v] = best_gain if workspace.varies[v >> 6] & bit(v) else 0
    climb.scored_keys[v] = climb.parent_keys[v]


@inner
def _best_move(climb: Climb, n_arcs: int) -> tuple[int, int, int]:
    """Find the best legal move: the tail and head of an arc to add or remove, or the position of one to reverse.

    A reversal, if there is one, is the better. -1 stands for none.
    """
    best, tail, head, reverse = MIN_GAIN, -1, -1, -1
    for v in range(len(climb.keys)):
        if climb.best_gain[v] > best:
            for w in range(climb.useful.shape[1]):
                legal = climb.useful[v, w] & ~climb.descendants[v, w]
                while legal:
                    u = 64 * w + lowest_bit(legal)
                    legal &= legal - ONE
                    if climb.gains[v, u] > best:
                        best, tail, head = climb.gains[v, u], u, v
    for arc in range(n_arcs):
        a, b = climb.arcs[0, arc], climb.arcs[1, arc]
        gain = climb.gains[b, a] + climb.gains[a, b]
        if gain > best:
            detours = np.uint64(0)
            for w in range(climb.descendants.shape[1]):
                detours |= climb.descendants[a, w] & climb.parents[b, w] & ~(bit(a) if w == a >> 6 else np.uint64(0))
            if not detours:
                best, reverse = gain, arc
    return tail, head, reverse


@inner
def _reverse(climb: Climb, arc: int) -> None:
    u, v = climb.arcs[0, arc], climb.arcs[1, arc]
    climb.arcs[0, arc], climb.arcs[1, arc] = v, u
    _toggle(climb, u, v)
    _toggle(climb, v, u)


@inner
def _find_descendants(climb: Climb, n_arcs: int) -> None:
    descendants = climb.descendants
    for v in range(len(descendants)):
        for w in range(descendants.shape[1]):
            descendants[v, w] = 0
        descendants[v, v >> 6] = bit(v)
    grown = ONE
    while grown:
        grown = np.uint64(0)
        for w in range(descendants.shape[1]):
            for arc in range(n_arcs):
                u, v = climb.arcs[0, arc], climb.arcs[1, arc]
                grown |= descendants[v, w] & ~descendants[u, w]
                descendants[u, w] |= descendants[v, w]


@inner
def _move(climb: Climb, n_arcs: int, u: int, v: int, reverse: int) -> int:
    """Make a move from `_best_move`, and return the new number of arcs."""
    arcs, descendants = climb.arcs, climb.descendants
    if reverse >= 0:
        _reverse(climb, reverse)
    else:
        _toggle(climb, u, v)
        if climb.parents[v, u >> 6] & bit(u):
            arcs[0, n_arcs], arcs[1, n_arcs] = u, v
            for w in range(descendants.shape[1]):
                for above in range(len(descendants)):
                    descendants[above, w] |= descendants[v, w] * np.uint64(descendants[above, u >> 6] & bit(u) != 0)
            return n_arcs + 1
        n_arcs -= 1
        for arc in range(n_arcs):
            if arcs[0, arc] == u and arcs[1, arc] == v:
                arcs[0, arc], arcs[1, arc] = arcs[0, n_arcs], arcs[1, n_arcs]
    _find_descendants(climb, n_arcs)
    return n_arcs


@inner
def _random_below(random: np.uint64, n: int) -> np.int64:
    """A random whole number under n."""
    return np.int64((random >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@inner
def _reverse_covered(climb: Climb, n_arcs: int, random: np.uint64) -> None:
    """Reverse a random arc u → v among those where v's parents are u and u's parents, if there is one."""
    arcs, descendants = climb.arcs, climb.descendants
    n_covered = 0
    for arc in range(n_arcs):
        u, v = arcs[0, arc], arcs[1, arc]
        arcs[2, n_covered] = arc
        n_covered += climb.parent_keys[u] ^ climb.keys[u] == climb.parent_keys[v]
    if n_covered:
        chosen = arcs[2, _random_below(random, n_covered)]
        u, v = arcs[0, chosen], arcs[1, chosen]
        _reverse(climb, chosen)
        # Whatever reached one of the two reaches both, so no other node's descendants change.
        for w in range(descendants.shape[1]):
            descendants[v, w] = descendants[u, w]
            reached = bit(u) if w == u >> 6 else np.uint64(0)
            for arc in range(n_arcs):
                reached |= descendants[arcs[1, arc], w] * np.uint64(arcs[0, arc] == u)
            descendants[u, w] = reached


@inner
def _start(climb: Climb, network: np.ndarray, random: np.uint64) -> int:
    """Start from a network, less the arcs of two random nodes. Returns the number of arcs."""
    n_nodes = len(network)
    freed = _random_below(random, n_nodes), _random_below(mix(random), n_nodes)
    n_arcs = 0
    for v in range(n_nodes):
        climb.parent_keys[v], climb.scored_keys[v] = _EMPTY_SET, 0
        for w in range(network.shape[1]):
            climb.parents[v, w] = 0
        for k in range(list_members(network[v], climb.arcs[2])):
            u = climb.arcs[2, k]
            if u != freed[0] and u != freed[1] and v != freed[0] and v != freed[1]:
                _toggle(climb, u, v)
                climb.arcs[0, n_arcs], climb.arcs[1, n_arcs] = u, v
                n_arcs += 1
    _find_descendants(climb, n_arcs)
    return n_arcs


@inner
def _climb(
    distinct: DistinctRows, workspace: Workspace, n_present: int, climb: Climb, n_arcs: int, random: np.uint64
) -> float:
    """Climb until no escape is found, and return the score."""
    n_nodes = len(climb.keys)
    failures = 0
    while True:
        for v in range(n_nodes):
            if climb.scored_keys[v] != climb.parent_keys[v]:
                _rescore(distinct, workspace, n_present, climb, v)
        tail, head, reverse = _best_move(climb, n_arcs)
        random = mix(random)
        if tail >= 0 or reverse >= 0:
            n_arcs = _move(climb, n_arcs, tail, head, reverse)
            failures, reversals = 0, _random_below(random, STEP_REVERSALS + 1)
        elif failures < ESCAPES:
            failures, reversals = failures + 1, 1 + _random_below(random, ESCAPE_REVERSALS)
        else:
            break
        for _ in range(reversals):
            random = mix(random)
            _reverse_covered(climb, n_arcs, random)
    score = 0.0
    for v in range(n_nodes):
        score += climb.gains[v, n_nodes] / SCALE
    return score


@kernel(error_model="numpy")
def fit_networks(
    distinct: DistinctRows,
    workspace: Workspace,
    climb: Climb,
    row_sets: np.ndarray,
    seeds: np.ndarray,
    restarts: int,
    networks: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill ``networks``, which starts as zeros, and ``scores`` with one fit for each bitset of rows and each seed."""
    for i in range(len(row_sets)):
        n_present, digest = load_rows(distinct, row_sets[i], workspace)
        for slot in range(len(climb.cache_keys)):
            climb.cache_keys[slot] = 0
        for k in range(len(seeds)):
            for attempt in range(restarts + 1):
                random = mix(mix(seeds[k]) + np.uint64(attempt)) ^ digest
                n_arcs = _start(climb, networks[i, k], mix(~random))
                score = _climb(distinct, workspace, n_present, climb, n_arcs, random)
                if attempt == 0 or score >= scores[i, k]:
                    scores[i, k] = score
                    for v in range(networks.shape[2]):
                        for w in range(networks.shape[3]):
                            networks[i, k, v, w] = climb.parents[v, w]
