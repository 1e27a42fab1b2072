"""Kernel density estimates of numeric attributes within each class (John and Langley, 1995), with Weka's numbers."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from runner.kernels import inner, kernel

FLOOR = 1e-75
"""The least likelihood of one value."""
_NEGLIGIBLE = 0.01
"""A sum over kernels ends when those that are left could add less than this share."""


class Densities(NamedTuple):
    """A normal kernel at each distinct value of each attribute in each class. Values are multiples of a precision."""

    starts: np.ndarray
    """Attribute j's kernels in class c are those from ``starts[j * n_classes + c]`` up to the next start."""
    centres: np.ndarray
    """In units of the precision, and rising."""
    weights: np.ndarray
    totals: np.ndarray
    """Attributes × classes."""
    deviations: np.ndarray
    """Attributes × classes, in units of the precision."""


def fit_densities(steps: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> Densities:
    """``steps`` are attributes × rows: whole numbers of the attribute's precision, or NaN."""
    rows = np.flatnonzero(weights > 0)
    rows = rows[y[rows].argsort(kind="stable")]
    bounds = np.searchsorted(y[rows], np.arange(n_classes + 1))
    steps, order = np.ascontiguousarray(steps[:, rows]), np.empty((len(steps), len(rows)), np.int64)
    for first, end in pairwise(bounds):
        order[:, first:end] = first + steps[:, first:end].argsort(axis=1)
    starts, (totals, deviations) = np.zeros(len(steps) * n_classes + 1, np.int64), np.zeros((2, len(steps), n_classes))
    centres, sums = np.empty((2, steps.size))
    _gather(steps, order, bounds, weights[rows], Densities(starts, centres, sums, totals, deviations))
    return Densities(starts, centres[: starts[-1]].copy(), sums[: starts[-1]].copy(), totals, deviations)


@kernel(error_model="numpy", _nrt=False)
def _gather(steps: np.ndarray, order: np.ndarray, bounds: np.ndarray, weights: np.ndarray, out: Densities) -> None:
    starts, centres, sums, totals, deviations = out
    end, n_classes = 0, len(bounds) - 1
    for j in range(len(steps)):
        for c in range(n_classes):
            first = end
            for at in range(bounds[c], bounds[c + 1]):
                step, weight = steps[j, order[j, at]], weights[order[j, at]]
                if not math.isnan(step):
                    if end == first or step > centres[end - 1]:
                        centres[end], sums[end] = step, 0.0
                        end += 1
                    sums[end - 1] += weight
                    totals[j, c] += weight
            spread = (centres[end - 1] - centres[first]) / math.sqrt(totals[j, c]) if end > first else 0.0
            starts[j * n_classes + c + 1], deviations[j, c] = end, max(spread, 1 / 6)


@kernel(error_model="numpy")
def add_log_likelihoods(densities: Densities, precisions: np.ndarray, steps: np.ndarray, scores: np.ndarray) -> None:
    """Add to ``scores``, rows × classes. A kernel's mass is computed only once for each distance."""
    starts, centres, weights, totals, deviations = densities
    n_rows, n_classes = scores.shape
    reach = min(64 * n_rows, 1 << 16)
    masses = np.empty(2 * reach + 2)  # the last place takes what is too far away to remember
    for j in range(len(steps)):
        for c in range(n_classes):
            first, end = starts[j * n_classes + c], starts[j * n_classes + c + 1]
            total, deviation = totals[j, c], deviations[j, c]
            known = int(min(reach, 8 * deviation + 1))
            for at in range(2 * known + 1):
                masses[at] = -1.0
            for row in range(n_rows):
                step = steps[j, row]
                if math.isnan(step):
                    continue
                middle, above = first, end
                while middle < above:
                    half = (middle + above) // 2
                    middle, above = (half + 1, above) if centres[half] < step else (middle, half)
                # Upwards from the value and then downwards, each time until the rest is negligible.
                found, unseen = 0.0, total
                for direction in (1, -1):
                    k = middle if direction > 0 else middle - 1
                    while first <= k < end:
                        distance = centres[k] - step
                        at = known + int(distance) if abs(distance) <= known else -1
                        mass = masses[at] if at >= 0 else -1.0
                        if mass < 0:
                            mass = masses[at] = normal_mass(distance, 1.0, deviation)
                        found, unseen = found + mass * weights[k], unseen - weights[k]
                        if mass * unseen < _NEGLIGIBLE * found:
                            break
                        k += direction
                likelihood = found / (total * precisions[j]) if total else normal_mass(step, 1.0, deviation)
                scores[row, c] += math.log(max(likelihood, FLOOR))


@inner
def normal_mass(distance: float, width: float, deviation: float) -> float:
    """The probability of an interval whose middle is ``distance`` from the mean, as a plain difference like Weka's."""
    return _normal_below((distance + width / 2) / deviation) - _normal_below((distance - width / 2) / deviation)


@inner
def _normal_below(z: float) -> float:
    tail = 0.5 * math.erfc(abs(z) * math.sqrt(0.5))
    return 1 - tail if z > 0 else tail
