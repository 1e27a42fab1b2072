"""Markov blankets by IAMB (Tsamardinos, Aliferis and Statnikov, 2003), from a seed as in Gámez et al. (2008)."""

from typing import NamedTuple

import numpy as np

from runner.kernels import kernel
from runner.networks.counting import Sample, exceeds, split, stratify
from runner.networks.independence import Criterion, dependence


class Blankets(NamedTuple):
    """Every attribute's blanket, and the work of finding them."""

    graph: np.ndarray
    """bool: ``graph[target, member]``."""
    calls: int
    """Questions of the form "does T depend on X given B?"."""
    complexity: int
    """The sum of |B| + 2 over those questions."""


def learn_blankets(
    sample: Sample, criterion: Criterion, seeds: np.ndarray | None = None, *, shrink: bool = True
) -> Blankets:
    """Run IAMB for each attribute in turn, starting from its row of ``seeds``. ``shrink`` is the backward phase."""
    n_attributes = sample.slots.shape[1]
    graph = np.zeros((n_attributes, n_attributes), bool) if seeds is None else seeds.astype(bool, order="C")
    np.fill_diagonal(graph, False)
    if not len(sample.weights):
        return Blankets(np.zeros_like(graph), 0, 0)
    return Blankets(graph, *_iamb(sample, criterion, graph, shrink))


@kernel
def _iamb(sample: Sample, criterion: Criterion, graph: np.ndarray, shrink: bool) -> tuple[int, int]:
    """Turn each row of ``graph`` from a seed into a blanket. The first of equally strong candidates is taken."""
    n_attributes = len(graph)
    members, others = np.empty(n_attributes, np.int64), np.empty(n_attributes, np.int64)
    calls = complexity = 0
    for target in range(n_attributes):
        inside = graph[target]
        size = 0
        for attribute in range(n_attributes):
            if inside[attribute]:
                members[size] = attribute
                size += 1
        n_seeded = size

        strata = stratify(sample, members[:size])
        while size < n_attributes - 1:
            n_others = 0
            for attribute in range(n_attributes):
                if attribute != target and not inside[attribute]:
                    others[n_others] = attribute
                    n_others += 1
            strengths = dependence(sample, criterion, target, members[:size], strata, others[:n_others])
            calls += n_others
            complexity += n_others * (size + 2)
            best, strongest = -1, 0.0
            for k in range(n_others):
                if exceeds(strengths[k], strongest):
                    best, strongest = others[k], strengths[k]
            if best < 0:
                break
            inside[best] = True
            members[size] = best
            size += 1
            strata = split(sample, strata, best)

        for position in range(size if shrink else 0):
            n_others = 0
            for k in range(size):
                if k != position and inside[members[k]]:
                    others[n_others] = members[k]
                    n_others += 1
            calls += 1
            complexity += n_others + 2
            if n_seeded <= position == n_others == size - 1:
                break  # The very question that admitted the last member.
            given, member = others[:n_others], members[position : position + 1]
            strength = dependence(sample, criterion, target, given, stratify(sample, given), member)[0]
            inside[member[0]] = exceeds(strength, 0.0)
    return calls, complexity
