"""An example of a classifier of one's own. Any class with ``fit`` and ``predict`` will do."""

import numpy as np
from scipy.special import softmax


class NearestMean:
    """Gives a row the class whose mean is nearest, after whitening by the classes' shared covariance.

    ``shrinkage`` pulls that covariance toward a multiple of the identity: 0 is linear discriminant analysis with
    equal priors, and 1 is the plain nearest centroid.
    """

    def __init__(self, shrinkage: float = 0.1) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NearestMean":
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        residuals = X - self.means_[codes]
        covariance = residuals.T @ residuals / len(X)
        sphere = np.eye(len(covariance)) * covariance.diagonal().mean()
        self.precision_ = np.linalg.pinv((1 - self.shrinkage) * covariance + self.shrinkage * sphere)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        offsets = X[:, None, :] - self.means_
        return softmax(-((offsets @ self.precision_) * offsets).sum(axis=2) / 2, axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
