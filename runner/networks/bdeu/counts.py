"""Counting for BDeu scores, with equivalent sample size 1.

For a set S of variables with q joint states, let F(S) = Σ ln Γ(1/q + n) − ln Γ(1/q) over the counts n of those states.
A node's local score is F(parents and node) − F(parents), so scores of sets serve every node and every direction of
an arc. They are summed in fixed point, so that equivalent networks tie exactly and the order of a sum cannot matter.

Equal rows are counted once, with a weight. Each distinct row is a bitset of its variables' states, and one pass over
them counts S against all other variables at once.
"""

import math
from typing import NamedTuple

import numpy as np

from runner.kernels import inner
from runner.networks.bitsets import LANES, ONE, add_where, append_digit, bit, lowest_bit, mix, n_words, pack, popcount

SCALE = 2.0**30
"""Fixed-point units in one nat."""
MAX_STATES = 256
_DENSE_CELLS = 1024


class DistinctRows(NamedTuple):
    """The distinct rows of a table of discrete variables, and where each occurs. Never written to."""

    cards: np.ndarray
    codes: np.ndarray
    """uint8, variables × distinct rows."""
    states: np.ndarray
    """A uint16 bitset per distinct row: bit 0 is set, then each variable has a bit for each state but its first."""
    first: np.ndarray
    """Each variable's first bit in ``states``."""
    row: np.ndarray
    word: np.ndarray
    mask: np.ndarray
    """Entry e says that the rows ``mask[e]`` of word ``word[e]`` equal distinct row ``row[e]``."""


class Workspace(NamedTuple):
    """One thread's working memory for scoring sets of variables on one set of rows."""

    weights: np.ndarray
    codes: np.ndarray
    states: np.ndarray
    """These three hold the distinct rows that occur among the rows."""
    varies: np.ndarray
    """The bitset of variables that may have arcs: those with more than one value among the rows, and ``always``."""
    always: np.ndarray
    members: np.ndarray
    cell: np.ndarray
    """Each distinct row's joint state, or cell, of the set being scored."""
    numbers: np.ndarray
    table: np.ndarray
    """Cells × bits of ``states``: the counts. All zero between uses, as is ``merged``."""
    example: np.ndarray
    occupied: np.ndarray
    merged: np.ndarray
    q: np.ndarray
    terms: np.ndarray
    """``terms[i, n]`` is ln Γ(1/q + n) − ln Γ(1/q) for ``q[i]``, filled when first needed."""


def find_distinct_rows(codes: np.ndarray, cards: np.ndarray) -> DistinctRows:
    """Find the distinct rows of a rows × variables table of codes. Their order does not depend on the table's."""
    cards = np.array(cards, np.int64)
    if cards.max() > MAX_STATES or codes.min() < 0 or (codes >= cards).any():
        raise ValueError(f"codes must lie between 0 and their variable's number of states, at most {MAX_STATES}")
    rows = np.ascontiguousarray(codes, np.uint8)
    _, examples, of_row = np.unique(rows.view(f"V{len(cards)}").ravel(), return_index=True, return_inverse=True)
    unique = rows[examples]

    first = np.cumsum(cards - 1) - (cards - 1) + 1
    flags = np.zeros((len(unique), _whole_lanes(1 + int((cards - 1).sum()))), bool)
    flags[:, 0] = True
    index, variable = np.nonzero(unique)
    flags[index, first[variable] + unique[index, variable] - 1] = True
    states = np.packbits(flags, axis=1, bitorder="little").view(np.uint16)

    row = np.arange(len(rows))
    entries, entry_of_row = np.unique(row // 64 * len(unique) + of_row, return_inverse=True)
    mask = np.zeros(len(entries), np.uint64)
    np.bitwise_or.at(mask, entry_of_row, ONE << (row % 64).astype(np.uint64))
    word, index = np.divmod(entries, len(unique))
    return DistinctRows(cards, unique.T.copy(), states, first, index.astype(np.uint32), word.astype(np.uint32), mask)


def _whole_lanes(n: int) -> int:
    return -(-n // LANES) * LANES


def cell_memory(codes: np.ndarray, cards: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Allocate what `assign_cells` needs: a padded copy of the codes (variables × rows), ``cell`` and ``numbers``."""
    padded = np.zeros((len(cards), _whole_lanes(codes.shape[1])), np.uint8)
    padded[:, : codes.shape[1]] = codes
    n_cells = max(_DENSE_CELLS, padded.shape[1])
    return padded, np.zeros(padded.shape[1], np.uint32), np.zeros(n_cells * int(cards.max()), np.uint32)


def new_workspace(distinct: DistinctRows, n_rows: int, isolate_constant: bool) -> Workspace:
    """Allocate working memory. Most of its pages are never touched, and so take no room."""
    n_variables, n_distinct = distinct.codes.shape
    codes, cell, numbers = cell_memory(distinct.codes, distinct.cards)
    n_cells = max(_DENSE_CELLS, len(cell))
    n_terms = min(max(2**25 // n_rows, 8), 1024)
    width = distinct.states.shape[1] * LANES
    table = np.zeros(n_cells * width + LANES, np.uint32)
    aligned = -table.ctypes.data % 64 // 4  # A vector that straddles two cache lines is slow to add to.
    return Workspace(
        weights=np.zeros(n_distinct, np.uint32),
        codes=codes,
        states=np.zeros_like(distinct.states),
        varies=np.zeros(n_words(n_variables), np.uint64),
        always=pack(np.full(n_variables, not isolate_constant)),
        members=np.zeros(n_variables, np.uint32),
        cell=cell,
        numbers=numbers,
        table=table[aligned : aligned + n_cells * width].reshape(n_cells, width),
        example=np.zeros(n_cells, np.uint32),
        occupied=np.zeros((3, n_cells + 1), np.uint32),
        merged=np.zeros(n_cells, np.uint32),
        q=np.zeros(n_terms),
        terms=np.zeros((n_terms, n_rows + 1), np.int64),
    )


@inner
def count_rows(distinct: DistinctRows, rows: np.ndarray, weights: np.ndarray) -> None:
    """Count each distinct row among a bitset of rows."""
    for p in range(len(weights)):
        weights[p] = 0
    for e in range(len(distinct.mask)):
        weights[distinct.row[e]] += popcount(rows[distinct.word[e]] & distinct.mask[e])


@inner
def load_rows(distinct: DistinctRows, rows: np.ndarray, workspace: Workspace) -> tuple[int, np.uint64]:
    """Prepare to score on a bitset of rows. Returns how many of them are distinct, and a hash of their counts."""
    weights, present = workspace.weights, workspace.example
    count_rows(distinct, rows, weights)
    n_present = 0
    digest = np.uint64(0)
    for p in range(len(weights)):
        weight = weights[p]
        digest += mix(np.uint64(p << 32) | np.uint64(weight))
        weights[n_present], present[n_present] = weight, p
        n_present += weight > 0
    for i in range(n_present):
        for w in range(workspace.states.shape[1]):
            workspace.states[i, w] = distinct.states[present[i], w]
    for w in range(len(workspace.varies)):
        workspace.varies[w] = workspace.always[w]
    for v in range(len(distinct.cards)):
        differs = False
        for i in range(n_present):
            workspace.codes[v, i] = distinct.codes[v, present[i]]
        for i in range(n_present):
            differs |= workspace.codes[v, i] != workspace.codes[v, 0]
        if differs:
            workspace.varies[v >> 6] |= bit(v)
    return n_present, digest


@inner
def list_members(bitset: np.ndarray, members: np.ndarray) -> int:
    """Write out a bitset's members, and return their number."""
    n = 0
    for w in range(len(bitset)):
        word = bitset[w]
        while word:
            members[n] = 64 * w + lowest_bit(word)
            word &= word - ONE
            n += 1
    return n


@inner
def assign_cells(
    members: np.ndarray, skip: int, cards: np.ndarray, codes: np.ndarray, n: int, cell: np.ndarray, numbers: np.ndarray
) -> int:
    """Give each of ``n`` distinct rows the number of its joint state of the members but the one at position ``skip``.

    Returns the range of those numbers. It is the product of the members' cardinalities, the last member changing
    fastest, unless that is too large for a table: then only the states that occur are numbered.
    """
    for p in range(n):
        cell[p] = 0
    size = 1
    for k in range(len(members)):
        if k == skip:
            continue
        v = np.int64(members[k])
        for p in range(0, n, LANES):
            append_digit(cell, p, cards[v], codes, v * codes.shape[1] + p)
        size *= cards[v]
        if size > _DENSE_CELLS and size > n:
            for p in range(n):
                numbers[cell[p]] = n
            size = 0
            for p in range(n):
                if numbers[cell[p]] == n:
                    numbers[cell[p]] = size
                    size += 1
                cell[p] = numbers[cell[p]]
    return size


@inner
def _row_of_terms(q: float, known: np.ndarray, terms: np.ndarray) -> int:
    """Find, or fill, the row of ``terms`` for a set with ``q`` joint states. The next call may overwrite it."""
    i = 0
    while i < len(known) - 1 and known[i] != q and known[i] != 0:
        i += 1
    if known[i] != q:
        known[i] = q
        base = math.lgamma(1 / q)
        for n in range(1, terms.shape[1]):
            terms[i, n] = np.int64(np.rint((math.lgamma(1 / q + n) - base) * SCALE))
    return i


@inner
def score_neighbours(
    distinct: DistinctRows, workspace: Workspace, n_present: int, bitset: np.ndarray, scores: np.ndarray
) -> None:
    """Set ``scores[-1]`` to F(S), and ``scores[v]`` to the change in F when variable v joins or leaves S.

    Only the variables in ``varies`` are tried.
    """
    cards, table, cell, merged = distinct.cards, workspace.table, workspace.cell, workspace.merged
    cells, totals, into = workspace.occupied[0], workspace.occupied[1], workspace.occupied[2]
    members = workspace.members[: list_members(bitset, workspace.members)]
    q = 1.0
    for v in members:
        q *= cards[v]
    size = assign_cells(members, -1, cards, workspace.codes, n_present, cell, workspace.numbers)
    width = table.shape[1]
    for w in range(width // LANES):
        for p in range(n_present):
            add_where(table, cell[p] * width + w * LANES, workspace.states[p, w], workspace.weights[p])
    for p in range(n_present):
        workspace.example[cell[p]] = p
    n_cells = 0
    for c in range(size):
        cells[n_cells], totals[n_cells] = c, table[c, 0]
        n_cells += table[c, 0] > 0

    terms = workspace.terms[_row_of_terms(q, workspace.q, workspace.terms)]
    own = 0
    for c in range(n_cells):
        own += terms[totals[c]]
    scores[len(cards)] = own

    card = 0
    for v in range(len(cards)):
        if not workspace.varies[v >> 6] & ~bitset[v >> 6] & bit(v):
            scores[v] = 0
            continue
        if cards[v] != card:
            card = cards[v]
            terms = workspace.terms[_row_of_terms(q * card, workspace.q, workspace.terms)]
        first = np.uint64(distinct.first[v])
        score = -own
        if card == 2:
            for c in range(n_cells):
                count = table[cells[c], first]
                score += terms[count] + terms[np.uint32(totals[c] - count)]
        else:
            for c in range(n_cells):
                rest = np.int64(totals[c])
                for state in range(card - 1):
                    count = table[cells[c], first + np.uint64(state)]
                    score += terms[count]
                    rest -= count
                score += terms[rest]
        scores[v] = score
    for c in range(n_cells):
        for w in range(width // LANES):
            for lane in range(LANES):
                table[cells[c], np.uint64(w * LANES + lane)] = 0

    stride = 1
    for k in range(len(members) - 1, -1, -1):
        v = members[k]
        if size == q:
            for c in range(n_cells):
                into[c] = cells[c] - stride * np.int64(workspace.codes[v, workspace.example[cells[c]]])
            stride *= cards[v]
        else:
            assign_cells(members, k, cards, workspace.codes, n_present, cell, workspace.numbers)
            for c in range(n_cells):
                into[c] = cell[workspace.example[cells[c]]]
        for c in range(n_cells):
            merged[into[c]] += totals[c]
        terms = workspace.terms[_row_of_terms(q / cards[v], workspace.q, workspace.terms)]
        score = -own
        for c in range(n_cells):
            score += terms[merged[into[c]]]
            merged[into[c]] = 0
        scores[v] = score
