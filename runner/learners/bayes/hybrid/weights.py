"""The weights of the local models, by penalised logistic regression on their leave-one-out evidence."""

import numpy as np

_KIND_PENALTY = 30.0
_ATTRIBUTE_PENALTY = 1.5
_MODEL_PENALTY = 6.0
_BIAS_PENALTY = 1.0
_WIDTH_PENALTY = 10.0
_STOP = {"maxiter": 50, "ftol": 1e-4}


def fit_weights(
    evidence: np.ndarray, log_prior: np.ndarray, y: np.ndarray, row_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Kinds × attributes of weights, and the classes' biases, for classes × rows × kinds × attributes of evidence.

    A weight is its kind's, times factors for its attribute and for itself. None is negative: leaving a row out makes
    useless models point away from its class, which a negative weight would exploit. ``evidence`` is overwritten.
    """
    from scipy.optimize import Bounds, minimize

    n_classes, n_rows, n_kinds, n_attributes = evidence.shape
    rows = np.arange(n_rows)
    evidence -= evidence[y, rows]  # Changes no posterior, and makes the true class's terms 0.
    flat = evidence.reshape(n_classes * n_rows, -1)
    credibility = _credibility(evidence, log_prior, row_weights)
    sizes = [n_kinds, n_attributes, n_kinds * n_attributes, n_classes]
    penalties = np.repeat([_KIND_PENALTY, _ATTRIBUTE_PENALTY, _MODEL_PENALTY, _BIAS_PENALTY], sizes)
    ends = np.cumsum(sizes)

    # L-BFGS needs fewer steps on parameters that are scaled by a rough guess of the loss's curvature.
    squares = np.einsum("ij,ij->j", flat, flat).reshape(n_kinds, -1) * credibility**2 * row_weights.mean() / n_classes
    curvatures = [
        np.sqrt(squares).sum(axis=1) ** 2 / np.sqrt(n_attributes),
        2 * squares.sum(axis=0) / n_kinds**2,
        squares.ravel() / n_kinds**2,
        np.full(n_classes, row_weights.sum()),
    ]
    scales = 1 / np.sqrt(2 * penalties + 0.05 * np.concatenate(curvatures))

    def unpack(shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        kinds, attributes, models, biases = np.split(shifts, ends[:-1])
        factors = credibility * np.exp(np.minimum(attributes + models.reshape(n_kinds, -1), 8))
        return np.maximum(kinds + 1 / n_kinds, 0)[:, None] * factors, factors, log_prior + biases

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        shifts = scaled * scales
        weights, factors, biases = unpack(shifts)
        scores = (flat @ weights.ravel().astype(flat.dtype)).reshape(n_classes, n_rows) + biases[:, None]
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -30))  # smaller numbers would be slow in single precision
        totals = odds.sum(axis=0)
        errors = odds * (row_weights / totals)
        errors[y, rows] -= row_weights
        slopes = (errors.ravel().astype(flat.dtype) @ flat).reshape(n_kinds, -1)
        by_model = slopes * weights
        gradient = [(slopes * factors).sum(axis=1), by_model.sum(axis=0), by_model.ravel(), errors.sum(axis=1)]
        value = row_weights @ (np.log(totals) - scores[y, rows]) + penalties @ shifts**2
        return value, (np.concatenate(gradient) + 2 * penalties * shifts) * scales

    lowest = np.where(np.arange(ends[-1]) < n_kinds, -1 / n_kinds / scales, -np.inf)
    found = minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", bounds=Bounds(lowest), options=_STOP)
    weights, _, biases = unpack(found.x * scales)
    return weights, biases


def _credibility(evidence: np.ndarray, log_prior: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """A factor from 0 to 1 for each attribute, which mutes those that show no use where rows are few for the width.

    It rises with the t statistic of the attribute's evidence for the true class, whose own terms are 0 here.
    """
    support = -np.tensordot(np.exp(log_prior).astype(evidence.dtype), evidence, 1).sum(axis=1)
    total = row_weights.sum()
    mean = row_weights @ support / total
    t = mean * total / (np.sqrt(row_weights @ (support - mean) ** 2) + 1e-6)
    return 1 / (1 + _WIDTH_PENALTY * len(t) / total * np.exp(-t.clip(-20, 20)))
