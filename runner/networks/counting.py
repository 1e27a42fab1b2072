"""Weighted counts of one attribute against many others, within the strata of a conditioning set.

No contingency table is ever laid out. Rows are grouped by the configurations that occur, and each group is counted
into one vector with a slot per declared value, so time and memory follow the rows whatever the number of values.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from scipy.special import xlogy

from runner.kernels import Intrinsic, kernel

_N_LOG_N = xlogy(np.arange(1024.0), np.arange(1024.0))
_AHEAD = 24


class Sample(NamedTuple):
    """Rows of nominal values, without missing ones, ready to be counted."""

    slots: np.ndarray
    """uint32, rows × attributes: each value's code plus its attribute's offset."""
    columns: np.ndarray
    """uint32, attributes × rows: the codes again, for passes over one attribute."""
    weights: np.ndarray
    """float64, all above 0."""
    offsets: np.ndarray
    """int64: attribute j owns the slots from ``offsets[j]`` up to ``offsets[j + 1]``."""
    total: float


class Groups(NamedTuple):
    """A partition of a sample: group g is ``rows[bounds[g]:bounds[g + 1]]``."""

    rows: np.ndarray
    bounds: np.ndarray


class Evidence(NamedTuple):
    """What the counts say about a target and each candidate, given the strata."""

    gain: np.ndarray
    """The rise in the target's log-likelihood, which is G² / 2; under a prior, in its log marginal likelihood."""
    pearson: np.ndarray
    """Pearson's χ²."""
    adjusted_df: np.ndarray
    """Degrees of freedom without the empty rows and columns of each stratum."""


def make_sample(X: np.ndarray, cards: np.ndarray, weights: np.ndarray) -> Sample:
    """A sample of the rows of ``X`` that have weight."""
    if not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    offsets = np.zeros(len(cards) + 1, np.int64)
    np.cumsum(cards, out=offsets[1:])
    slots = X.astype(np.uint32, order="C")
    slots += offsets[:-1].astype(np.uint32)
    return Sample(slots, X.T.astype(np.uint32, order="C"), weights.astype(np.float64), offsets, float(weights.sum()))


@kernel
def n_values(sample: Sample, attribute: int) -> int:
    return sample.offsets[attribute + 1] - sample.offsets[attribute]


@kernel
def split(sample: Sample, groups: Groups, attribute: int) -> Groups:
    """Divide each group by its rows' values of one attribute. The parts stay where the group was."""
    column = sample.columns[attribute]
    old_rows, old_bounds = groups
    rows = np.empty(len(old_rows), np.uint32)
    values = np.empty(len(old_rows), np.uint32)
    bounds = np.empty(len(old_rows) + 1, np.int64)
    places = np.zeros(n_values(sample, attribute), np.int64)
    seen = np.empty(len(places) + 1, np.int64)
    n_groups = 0
    for group in range(len(old_bounds) - 1):
        start, stop = old_bounds[group], old_bounds[group + 1]
        n_seen = 0
        for i in range(start, stop):
            value = values[i] = column[old_rows[i]]
            seen[n_seen] = value
            n_seen += places[value] == 0
            places[value] += 1
        place = start
        for k in range(n_seen):
            bounds[n_groups] = place
            n_groups += 1
            places[seen[k]], place = place, place + places[seen[k]]
        for i in range(start, stop):
            rows[places[values[i]]] = old_rows[i]
            places[values[i]] += 1
        for k in range(n_seen):
            places[seen[k]] = 0
    bounds[n_groups] = len(rows)
    return Groups(rows, bounds[: n_groups + 1])


@kernel
def stratify(sample: Sample, attributes: np.ndarray) -> Groups:
    """A group for each configuration of the attributes that occurs."""
    rows = np.empty(len(sample.weights), np.uint32)
    for row in range(len(rows)):
        rows[row] = row
    bounds = np.zeros(2, np.int64)
    bounds[1] = len(rows)
    groups = Groups(rows, bounds)
    for attribute in attributes:
        groups = split(sample, groups, attribute)
    return groups


@Intrinsic
def _prefetch(types: Any, address: Any) -> Any:
    """Have the processor load an address early: rows are visited out of order, and a large sample outgrows caches."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = context.get_value_type(types.voidptr), ir.IntType(32)
        prefetch = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        )
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return types.void(types.uintp), generate


@kernel
def _term(count: float, prior: float, lgamma_prior: float) -> float:
    """What a count adds to a log-likelihood (prior 0), or to a Dirichlet log marginal likelihood."""
    if prior > 0:
        return math.lgamma(count + prior) - lgamma_prior
    if count < len(_N_LOG_N) and count == int(count):
        return _N_LOG_N[int(count)]
    return count * math.log(count)


@kernel(error_model="numpy")
def weigh(sample: Sample, strata: Groups, target: int, candidates: np.ndarray, prior: float) -> Evidence:
    """The evidence that the target depends on each candidate, from one pass over the rows.

    A cell is the rows of a stratum that share a value of the target. ``prior`` is the Dirichlet count per entry of
    the target's table, or 0 for maximum likelihood.
    """
    slots, columns, weights, offsets, _ = sample
    rows, cell_bounds = split(sample, strata, target)
    n_candidates, n_slots = len(candidates), offsets[-1]
    gain, pearson, adjusted_df = np.zeros(n_candidates), np.zeros(n_candidates), np.zeros(n_candidates)
    in_cell, in_stratum, squares = np.zeros(n_slots), np.zeros(n_slots), np.zeros(n_slots)
    used_slots, used_by = np.empty(n_slots, np.int64), np.empty(n_slots, np.int64)
    stratum_prior = prior * n_values(sample, target)
    lgamma_cell, lgamma_stratum = math.lgamma(prior), math.lgamma(stratum_prior)
    without = shared_pearson = shared_df = 0.0
    row_bytes, last_byte = np.uint64(slots.strides[0]), np.uint64(slots.strides[0] - 1)

    last_cell = 0
    for stratum in range(len(strata.bounds) - 1):
        first_cell = last_cell
        while cell_bounds[last_cell] < strata.bounds[stratum + 1]:
            last_cell += 1
        n_cells = last_cell - first_cell
        if n_cells == 0 or (n_cells == 1 and prior == 0):
            continue  # Where the target is constant, no candidate adds to the likelihood.
        n_used, stratum_total = 0, 0.0
        for cell in range(first_cell, last_cell):
            start, stop = cell_bounds[cell], cell_bounds[cell + 1]
            cell_total = 0.0
            if n_candidates == 1:
                column, first = columns[candidates[0]], np.uint64(offsets[candidates[0]])
                for i in range(start, stop):
                    cell_total += weights[rows[i]]
                    in_cell[first + column[rows[i]]] += weights[rows[i]]
            else:
                for i in range(start, stop):
                    coming = rows[min(i + _AHEAD, len(rows) - 1)]
                    _prefetch(slots.ctypes.data + coming * row_bytes)
                    _prefetch(slots.ctypes.data + coming * row_bytes + last_byte)
                    _prefetch(weights.ctypes.data + coming * np.uint64(8))
                    row, weight = rows[i], weights[rows[i]]
                    cell_total += weight
                    for k in range(n_candidates):
                        in_cell[slots[row, np.uint64(candidates[k])]] += weight
            stratum_total += cell_total
            without += _term(cell_total, prior, lgamma_cell)
            for k in range(n_candidates):
                # Collect the counts by value or by row, whichever are fewer.
                candidate = candidates[k]
                size = offsets[candidate + 1] - offsets[candidate]
                by_value = size <= stop - start
                for i in range(size if by_value else stop - start):
                    slot = offsets[candidate] + i if by_value else np.int64(slots[rows[start + i], candidate])
                    count = in_cell[slot]
                    if count > 0:
                        if in_stratum[slot] == 0:
                            used_slots[n_used], used_by[n_used] = slot, k
                            n_used += 1
                        gain[k] += _term(count, prior, lgamma_cell)
                        in_stratum[slot] += count
                        squares[slot] += count * count / cell_total
                        in_cell[slot] = 0
        for i in range(n_used):
            slot, k = used_slots[i], used_by[i]
            gain[k] -= _term(in_stratum[slot], stratum_prior, lgamma_stratum)
            pearson[k] += stratum_total * squares[slot] / in_stratum[slot]
            adjusted_df[k] += n_cells - 1
            in_stratum[slot] = squares[slot] = 0
        without -= _term(stratum_total, stratum_prior, lgamma_stratum)
        shared_pearson += stratum_total
        shared_df += n_cells - 1

    noise = 1e-11 * sample.total  # Exact independence must give exactly 0.
    for k in range(n_candidates):
        gain[k] = gain[k] - without if abs(gain[k] - without) > noise else 0.0
        pearson[k] = pearson[k] - shared_pearson if pearson[k] - shared_pearson > noise else 0.0
        adjusted_df[k] -= shared_df
    return Evidence(gain, pearson, adjusted_df)


@kernel
def exceeds(value: float, best: float) -> bool:
    """Greater by more than rounding error, so that the first of equal candidates wins in any order of the rows."""
    return value > best + 1e-9 * (1 + abs(best))
