"""Every scored test row, as predictions.csv and as a frame."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from runner.report.files.csv_files import escape
from runner.study import Study

COLUMNS = (
    "dataset", "learner", "repeat", "fold", "row", "actual", "predicted", "confidence", "probabilities", "scores",
)  # fmt: skip


def predictions_frame(study: Study) -> pd.DataFrame:
    """Make a frame with the columns of predictions.csv. Probabilities and scores are lists."""
    return pd.DataFrame([row for rows in _fits(study, str, list) for row in rows], columns=COLUMNS)


def predictions_csv(study: Study) -> Iterator[bytes]:
    """Yield the file one fit at a time, as it can be larger than the memory."""
    yield f"{','.join(COLUMNS)}\n".encode()
    names = [name for dataset in study.datasets for name in (dataset.name, *dataset.classes)]
    names += [learner.name for learner in study.learners]
    # Unquoted, a carriage return would start a new row.
    quoting: Any = csv.QUOTE_ALL if "\r" in "".join(names) else csv.QUOTE_MINIMAL
    for rows in _fits(study, escape, json.dumps):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n", quoting=quoting).writerows(rows)
        yield text.getvalue().encode(errors="replace")


def _fits(study: Study, name: Callable[[str], Any], vector: Callable[[list[float]], Any]) -> Iterator[list[tuple]]:
    """Yield each fit's rows, with None for what its source does not give. ``name`` and ``vector`` format values."""
    datasets = {dataset.name: dataset for dataset in study.datasets}
    for fit in study.fits:
        found, dataset = fit.predictions, datasets[fit.dataset]
        if found is None or fit.status != "ok" or not (n := len(found.actual)):
            continue
        actual, predicted, nothing = found.actual.tolist(), found.predicted.tolist(), [None] * n
        probabilities, confidence = found.probabilities, nothing
        if probabilities is not None:
            confidence = _known(np.where(found.predicted < 0, np.nan, probabilities[np.arange(n), predicted]).tolist())
        if dataset.task == "regression":
            predicted = _known(predicted)
        else:
            classes = dataset.classes or [str(code + 1) for code in range(1 + max(*actual, *predicted))]
            labels = [*map(name, classes), None]  # a row without a prediction has the code -1
            actual, predicted = [labels[code] for code in actual], [labels[code] for code in predicted]
        rows = nothing if found.rows is None else (found.rows + 1).tolist()
        vectors = [nothing if each is None else map(vector, each.tolist()) for each in (probabilities, found.scores)]
        start = name(fit.dataset), name(fit.learner), fit.repeat, fit.fold or 0
        yield [start + rest for rest in zip(rows, actual, predicted, confidence, *vectors, strict=True)]


def _known(values: list[float]) -> list[Any]:
    return [None if math.isnan(value) else value for value in values]
