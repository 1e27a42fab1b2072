"""LogitBoost (Friedman, Hastie and Tibshirani, 2000), with a line through one column as each round's regression."""

import math

import numpy as np

from runner.kernels import inner, kernel

LARGEST_RESPONSE = 3.0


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
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_train: int, patience: int, tally: np.ndarray, lines: np.ndarray
) -> int:
    """Boost on the first ``n_train`` rows for ``len(tally) - 1`` rounds at most, and return how many were run.

    ``lines`` gathers the model: a line of intercepts, then one per column, with a column per class. The error rate on
    the other rows, if there are any, is added to ``tally`` for each number of rounds from 0. Boosting then ends
    early, one round after ``patience + 1`` rounds without a new lowest tally.
    """
    n_classes = lines.shape[1]
    scores, probabilities = np.zeros((len(X), n_classes)), np.zeros((n_train, n_classes))
    responses, working_weights, sums = np.zeros(n_train), np.zeros(n_train), np.zeros((3, X.shape[1]))
    fits, shrinkage = np.zeros((3, n_classes)), (n_classes - 1) / n_classes
    varies = np.zeros(X.shape[1])
    for row in range(n_train):
        for j in range(X.shape[1]):
            varies[j] += X[row, j] != X[0, j]

    lowest, stale = np.inf, 0
    tally[0] += _error_rate(scores, y, weights, n_train)
    for done in range(1, len(tally)):
        softmax_rows(scores[:n_train], probabilities)
        for c in range(n_classes):
            total = working_responses(
                probabilities, y[:n_train], weights, c, LARGEST_RESPONSE, responses, working_weights
            )
            for row in range(n_train):
                working_weights[row] *= n_train / total
            column, fits[1, c], fits[2, c] = _best_line(X, responses, working_weights, varies, sums)
            if column < 0:
                return done - 1
            fits[0, c] = column
        for c in range(n_classes):
            lines[0, c] += shrinkage * fits[1, c]
            lines[1 + int(fits[0, c]), c] += shrinkage * fits[2, c]
        for row in range(len(X)):
            mean = 0.0
            for c in range(n_classes):
                mean += fits[1, c] + fits[2, c] * X[row, int(fits[0, c])]
            mean /= n_classes
            for c in range(n_classes):
                fit = fits[1, c] + fits[2, c] * X[row, int(fits[0, c])]
                scores[row, c] += (fit - mean) * (n_classes - 1) / n_classes
        if n_train < len(X):
            tally[done] += _error_rate(scores, y, weights, n_train)
            if stale > patience:
                return done
            stale = 0 if tally[done] < lowest else stale + 1
            lowest = min(lowest, tally[done])
    return len(tally) - 1


@kernel(error_model="numpy", _nrt=False)
def _best_line(
    X: np.ndarray, responses: np.ndarray, weights: np.ndarray, varies: np.ndarray, sums: np.ndarray
) -> tuple[int, float, float]:
    """The first column whose least-squares line has the least error, or -1, and that line's intercept and slope.

    Columns often tie but for rounding, so every sum runs in row order.
    """
    means, cross, squares = sums[0], sums[1], sums[2]
    for j in range(len(means)):
        means[j] = cross[j] = squares[j] = 0.0
    total = mean = spread = 0.0
    for row in range(len(responses)):
        weight = weights[row]
        total += weight
        mean += weight * responses[row]
        for j in range(len(means)):
            means[j] += weight * X[row, j]
    mean /= total
    for j in range(len(means)):
        means[j] /= total
    for row in range(len(responses)):
        weight, pull = weights[row], weights[row] * (responses[row] - mean)
        spread += pull * (responses[row] - mean)
        for j in range(len(means)):
            gap = X[row, j] - means[j]
            cross[j] += pull * gap
            squares[j] += weight * gap * gap
    best, least, intercept, slope = -1, np.inf, 0.0, 0.0
    for j in range(len(means)):
        error = spread - cross[j] / squares[j] * cross[j]
        if varies[j] and squares[j] > 0 and error < least:
            best, least, slope = j, error, cross[j] / squares[j]
            intercept = mean - slope * means[j]
    return best, intercept, slope


@inner
def _error_rate(scores: np.ndarray, y: np.ndarray, weights: np.ndarray, first_row: int) -> float:
    wrong = total = 0.0
    for row in range(first_row, len(y)):
        total += weights[row]
        wrong += weights[row] if _first_best(scores, row) != y[row] else 0.0
    return wrong / total if total else 0.0


@inner
def _first_best(scores: np.ndarray, row: int) -> int:
    best = 0
    for c in range(scores.shape[1]):
        if scores[row, c] > scores[row, best]:
            best = c
    return best
