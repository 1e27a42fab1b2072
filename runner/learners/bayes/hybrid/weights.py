"""The weights of the local models, by penalised logistic regression."""

import numpy as np

_RIDGE = 10.0


def fit_weights(
    evidence: np.ndarray, n_attributes: int, log_prior: np.ndarray, y: np.ndarray, row_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and biases for classes × rows × local models. A weight is that of its kind, plus a deviation."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    n_classes, n_rows, n_models = evidence.shape
    if not n_models or not n_rows:
        return np.zeros(n_models), log_prior
    n_kinds, rows = n_models // n_attributes, np.arange(n_rows)
    flat = (evidence - evidence[y, rows]).reshape(-1, n_models).astype(np.float32)

    def unpack(shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kinds, deviations, biases = np.split(shift, [n_kinds, n_kinds + n_models])
        return np.repeat(kinds + 0.5 / n_kinds, n_attributes) + deviations, log_prior + biases

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        weights, biases = unpack(shift)
        scores = (flat @ weights.astype(np.float32)).reshape(n_classes, n_rows) + biases[:, None]
        log_posterior = log_softmax(scores, axis=0)
        errors = np.exp(log_posterior)
        errors[y, rows] -= 1
        errors *= row_weights
        slopes = errors.ravel().astype(np.float32) @ flat
        gradient = np.concatenate([slopes.reshape(n_kinds, -1).sum(axis=1), slopes, errors.sum(axis=1)])
        return _RIDGE * shift @ shift - log_posterior[y, rows] @ row_weights, gradient + 2 * _RIDGE * shift

    start = np.zeros(n_kinds + n_models + n_classes)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x)
