"""LogitBoost (Friedman, Hastie and Tibshirani, 2000), with a line through one column as each round's regression."""

import math

import numpy as np

from runner.kernels import inner, kernel

LARGEST_RESPONSE = 3.0
_BLOCK = 512
"""So many rows' sums are made at a time, within the processor's cache."""
_ROUNDING = 1e-11
_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@kernel(error_model="numpy", _nrt=False)
def working_responses(
    probabilities: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    label: int,
    cap: float,
    responses: np.ndarray,
    working_weights: np.ndarray,
) -> float:
    """Fill in what a round's regression for the class ``label`` fits, and with which weights. Returns their sum.

    ``probabilities`` are rows × classes, and the responses are limited to ± ``cap``.
    """
    total = 0.0
    for row in range(len(y)):
        p = probabilities[row, label]
        if y[row] == label:
            responses[row] = min(1 / p, cap)
            working_weights[row] = weights[row] * ((1 - p) / responses[row])
        else:
            responses[row] = max(-1 / (1 - p), -cap)
            working_weights[row] = weights[row] * (-p / responses[row])
        total += working_weights[row]
    return total


@kernel(error_model="numpy", _nrt=False)
def softmax_rows(scores: np.ndarray, probabilities: np.ndarray) -> None:
    """Fill in each row's softmax."""
    for row in range(len(scores)):
        top, total = scores[row, _first_best(scores, row)], 0.0
        for c in range(scores.shape[1]):
            probabilities[row, c] = math.exp(scores[row, c] - top) if scores[row, c] < top else 1.0
            total += probabilities[row, c]
        for c in range(scores.shape[1]):
            probabilities[row, c] /= total


@kernel(error_model="numpy")
def boost(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_train: int,
    patience: int,
    tally: np.ndarray,
    lines: np.ndarray,
) -> int:
    """Boost on the first ``n_train`` rows for ``len(tally) - 1`` rounds at most, and return how many were run.

    ``columns`` is columns × rows: first ones, and then an odd number of others, roughly centred. ``lines`` gathers the
    model, as columns × classes. The error rate on the other rows, if there are any, is added to ``tally`` for each
    number of rounds from 0. Boosting then ends early, one round after ``patience + 1`` rounds without a new lowest.
    """
    n_classes, n_rows = lines.shape[1], len(y)
    n_fitted = 1 if n_classes == 2 else n_classes  # the second of two classes mirrors the first
    scores, work = np.zeros((n_classes, n_rows)), np.zeros((n_classes + 2, _BLOCK))
    sums, shrinkage = np.zeros((n_fitted, len(columns), 3)), (n_classes - 1) / n_classes
    fits = np.zeros((n_fitted, 3))
    lowest, stale = np.inf, 0
    tally[0] += _error_rate(scores, y, weights, n_train)
    for done in range(1, len(tally)):
        for first in range(0, n_train, _BLOCK):
            _add_block(columns, y, weights, scores, first, min(first + _BLOCK, n_train), work, sums)
        for c in range(n_fitted):
            fits[c, 0], fits[c, 1], fits[c, 2] = _best_line(sums[c])
            if fits[c, 0] < 0:
                return done - 1
        for c in range(n_classes):
            fit, factor = (fits[c], shrinkage) if c < n_fitted else (fits[0], -shrinkage)
            column, intercept, slope = int(fit[0]), factor * fit[1], factor * fit[2]
            lines[0, c] += intercept
            lines[column, c] += slope
            for row in range(n_rows):
                scores[c, row] += intercept + slope * columns[column, row]
        if n_train < n_rows:
            tally[done] += _error_rate(scores, y, weights, n_train)
            if stale > patience:
                return done
            stale = 0 if tally[done] < lowest else stale + 1
            lowest = min(lowest, tally[done])
    return len(tally) - 1


@kernel(error_model="numpy", fastmath={"contract", "reassoc"}, _nrt=False)
def _add_block(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    first: int,
    end: int,
    work: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add some rows to each class's Σwx, Σwx² and Σwzx of each column x.

    Here z and w are those of `working_responses`, which need no division in this form. All loops run along the rows,
    in vector instructions.
    """
    n, tops, totals, labels, given = end - first, work[-1], work[-2], y[first:end], weights[first:end]
    for i in range(n):
        tops[i], totals[i] = -np.inf, 0.0
    for c in range(len(scores)):
        own = scores[c, first:end]
        for i in range(n):
            tops[i] = own[i] if own[i] > tops[i] else tops[i]
    for c in range(len(scores)):
        own, odds = scores[c, first:end], work[c]
        for i in range(n):
            odds[i] = exp_of_negative((own[i] - tops[i]) / 16)  # in sixteenths, to reach the smallest numbers
        for i in range(n):
            odds[i] **= 16
            totals[i] += odds[i]
    for c in range(len(sums)):
        wz, w = work[c], tops
        for i in range(n):
            error = (1.0 if labels[i] == c else 0.0) - wz[i] / totals[i]
            wz[i] = given[i] * error
            w[i] = abs(wz[i]) * max(1 - abs(error), 1 / LARGEST_RESPONSE)
        for j in range(0, len(columns), 2):  # two at a time, which share their weights
            one, two = columns[j, first:end], columns[j + 1, first:end]
            wx1 = wxx1 = wzx1 = wx2 = wxx2 = wzx2 = 0.0
            for i in range(n):
                wx1, wxx1, wzx1 = wx1 + w[i] * one[i], wxx1 + w[i] * one[i] * one[i], wzx1 + wz[i] * one[i]
                wx2, wxx2, wzx2 = wx2 + w[i] * two[i], wxx2 + w[i] * two[i] * two[i], wzx2 + wz[i] * two[i]
            for k, part in enumerate((wx1, wxx1, wzx1, wx2, wxx2, wzx2)):
                sums[c, j + k // 3, k % 3] += part


@inner
def _best_line(sums: np.ndarray) -> tuple[int, float, float]:
    """The first column whose least-squares line has the least error, or -1, and that line's intercept and slope.

    Differences that rounding could make do not count. The sums are cleared.
    """
    total, mean_response = sums[0, 0], sums[0, 2] / sums[0, 0]
    best, most, intercept, slope = -1, -1.0, 0.0, 0.0
    for j in range(len(sums)):
        mean = sums[j, 0] / total
        squares, cross = sums[j, 1] - mean * sums[j, 0], sums[j, 2] - mean_response * sums[j, 0]
        if squares > _ROUNDING * sums[j, 1] and cross / squares * cross > most * (1 + _ROUNDING):
            best, slope = j, cross / squares
            most, intercept = slope * cross, mean_response - slope * mean
        sums[j, 0] = sums[j, 1] = sums[j, 2] = 0.0
    return best, intercept, slope


@inner
def _error_rate(scores: np.ndarray, y: np.ndarray, weights: np.ndarray, first_row: int) -> float:
    wrong = total = 0.0
    for row in range(first_row, len(y)):
        total += weights[row]
        wrong += weights[row] if _first_best(scores.T, row) != y[row] else 0.0
    return wrong / total if total else 0.0


@inner
def _first_best(scores: np.ndarray, row: int) -> int:
    best, top = 0, scores[row, 0]
    for c in range(1, scores.shape[1]):
        best, top = c if scores[row, c] > top else best, max(top, scores[row, c])
    return best


@kernel(fastmath={"contract"}, forceinline=True, no_cpython_wrapper=True, _nrt=False)
def exp_of_negative(x: float) -> float:
    """exp(x) to 13 digits, as exp(x / 128) to the 128th power. Unlike the library's, it vectorises."""
    small, result = max(x, -50.0) / 128, 0.0
    for factor in _SERIES:
        result = result * small + factor
    for _ in range(7):
        result *= result
    return result if x > -50 else 0.0
