"""What the Explore view draws for one dataset: confusion matrices and curves, or predicted against actual values.

Only one learner's predictions for one repeat are in memory at a time.
"""

from typing import Any

import numpy as np

from runner import metrics
from runner.analysis.classes import confusion_matrix
from runner.report.context import ReportContext
from runner.study import DatasetInfo, Fit, Predictions

GRID = 250
"""Curves are stored in whole steps of 1 / GRID, which is about a pixel."""
TOLERANCE = 0.025
"""No point of a curve lies further than this from a point that is kept, counted along both axes."""
MOST_CURVES, MOST_POINTS = 2500, 60_000
"""About how many pairs of curves, and how many predicted values, a whole page holds."""
MOST_CLASSES = 30
"""With more, there is no confusion matrix."""


def dataset_charts(report: ReportContext, dataset: DatasetInfo) -> dict[str, Any]:
    """Gather a dataset's charts, with an entry per learner: None where it has no score, or no predictions."""
    n_pairs = len(report.learners) * len(report.datasets)
    all_fits = [report.analysis.cells.fits(dataset.name, learner) for learner in report.learners]
    repeats = max(len({fit.repeat for fit in fits}) for fits in all_fits)
    if dataset.task == "regression":
        size = int(np.clip(MOST_POINTS // n_pairs, 50, 500))
        points = [(found := _first_repeat(fits)) and _sample(found, size) for fits in all_fits]
        return {"className": dataset.class_name, "points": points, "sample": size, "repeats": repeats}
    drawn = _curve_classes(dataset)[: max(MOST_CURVES // n_pairs, 1)]
    return {
        "classes": dataset.classes,
        "drawn": drawn,
        "matrices": [_matrix(fits, dataset) for fits in all_fits],
        "curves": [(found := _first_repeat(fits)) and [curves(found, label) for label in drawn] for fits in all_fits],
        "grid": GRID,
        "repeats": repeats,
        "weighted": dataset.weighted,
    }


def _curve_classes(dataset: DatasetInfo) -> list[int]:
    """Order the classes that have rows: the positive one, and then from the rarest."""
    counts = dataset.class_counts or [1] * len(dataset.classes)
    present = [label for label, count in enumerate(counts) if count]
    return sorted(present, key=lambda label: (dataset.classes[label] != dataset.positive, counts[label]))


def _first_repeat(fits: list[Fit]) -> Predictions | None:
    first = min((fit.repeat for fit in fits), default=0)
    parts = [fit.predictions for fit in fits if fit.repeat == first]
    return metrics.pool(filter(None, parts)) if parts and all(parts) else None


def _matrix(fits: list[Fit], dataset: DatasetInfo) -> list[list[str]] | None:
    matrix = confusion_matrix(fits, dataset) if 0 < len(dataset.classes) <= MOST_CLASSES else None
    if matrix is None:
        return None
    counts = matrix.to_numpy()
    digits = 0 if np.allclose(counts, counts.round()) else 1
    return [[f"{count:.{digits}f}" for count in row] for row in counts.tolist()]


def _sample(found: Predictions, size: int) -> list[list[float]]:
    """Choose rows evenly from the lowest actual value to the highest; give their actual and predicted values."""
    known = np.flatnonzero(np.isfinite(found.predicted))
    order = known[np.argsort(found.actual[known], kind="stable")]
    rows = order[np.linspace(0, len(order) - 1, min(size, len(order))).round().astype(int)]
    spread = float(np.ptp(found.actual[rows])) if len(rows) else 0
    digits = 3 - int(np.floor(np.log10(spread or 1)))
    return [[round(value, digits) for value in values[rows].tolist()] for values in (found.actual, found.predicted)]


def curves(found: Predictions, label: int) -> dict[str, list[int]] | None:
    """Trace the ROC and the precision-recall curve of one class against the rest; None where there are none.

    Rows are ranked as for ``auc``: by decision score or else by probability, and tied rows are one point. A curve is
    a flat list of steps in x and y, from (0, 0).
    """
    ranking = found.probabilities if found.scores is None else found.scores
    if ranking is None or not len(ranking) or np.isnan(ranking[:, label]).any():
        return None
    order = np.argsort(-ranking[:, label], kind="stable")
    confidence, in_class = ranking[order, label], found.actual[order] == label
    weights = np.ones(len(order)) if found.weights is None else found.weights[order]
    is_point = np.append(confidence[1:] != confidence[:-1], True)
    true, false = np.cumsum(weights * in_class)[is_point], np.cumsum(weights * ~in_class)[is_point]
    if not (true[-1] > 0 and false[-1] > 0):
        return None
    true, false = true[true + false > 0], false[true + false > 0]
    recall = true / true[-1]
    return {"roc": _thinned(false / false[-1], recall), "pr": _thinned(recall, true / (true + false))}


def _thinned(x: np.ndarray, y: np.ndarray) -> list[int]:
    """Keep the first and last point of each short stretch of a curve, and of each straight run only the ends."""
    points = np.column_stack([x, y])
    stretch = np.cumsum(np.abs(points[1:] - points[:-1]).sum(axis=1)) // TOLERANCE
    changes = stretch != np.append(0, stretch[:-1])
    points = np.rint(GRID * points[np.append(True, changes) | np.append(changes, True)]).astype(int)
    points = points[np.append(True, (points[1:] != points[:-1]).any(axis=1))]
    corner = np.ones(len(points), dtype=bool)
    steps = np.sign(points[1:] - points[:-1])
    corner[1:-1] = (steps[1:] != steps[:-1]).any(axis=1) | steps[1:].all(axis=1)
    return np.diff(points[corner], axis=0, prepend=0).ravel().tolist()
