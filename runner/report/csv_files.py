"""The report's CSV files, written so that a spreadsheet never takes a name for a formula."""

import csv
import json
import re
from functools import partial

import numpy as np
import pandas as pd

from runner.analysis.comparison import Analysis
from runner.study import Study

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_PREDICTION_COLUMNS = [
    "dataset", "learner", "repeat", "fold", "row", "actual", "predicted", "confidence", "probabilities",
]  # fmt: skip


def escape(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run.

    Text that already looks escaped gets one too, so that removing one always gives back the original.

    >>> escape("=1+1"), escape("-1.5"), escape("a=b")
    ("'=1+1", '-1.5', 'a=b')
    """
    if isinstance(value, str) and _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _for_csv(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        known = column.dropna().to_numpy()
        return column.astype("Int64") if ((np.abs(known) < 2**53) & (known == np.round(known))).all() else column
    if pd.api.types.is_numeric_dtype(column):
        return column
    changed = {value: escaped for value in column.dropna().unique() if (escaped := escape(value)) is not value}
    return column.astype(object).map(lambda value: changed.get(value, value)) if changed else column


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index: numbers in full, counts without a decimal point, NaN as an empty cell."""
    safe = pd.DataFrame({number: _for_csv(column) for number, (_, column) in enumerate(frame.items())})
    write = partial(safe.to_csv, index=False, header=[escape(name) for name in frame.columns], lineterminator="\n")
    text = write()
    return write(quoting=csv.QUOTE_ALL) if "\r" in text else text  # or a carriage return would start a new row


def predictions_frame(study: Study) -> pd.DataFrame:
    """A row per scored test row of each fit on all training rows. What the source does not give stays empty."""
    classes = {dataset.name: dataset.classes for dataset in study.datasets}
    columns: dict[str, list] = {name: [] for name in _PREDICTION_COLUMNS}
    for fit in study.fits:
        found = fit.predictions
        if found is None or fit.status != "ok" or fit.share < 100:
            continue
        n, names = len(found.actual), classes[fit.dataset]
        for key in ("dataset", "learner", "repeat", "fold"):
            columns[key] += [getattr(fit, key)] * n
        columns["row"] += [np.nan] * n if found.rows is None else (found.rows + 1).tolist()
        for key, codes in (("actual", found.actual), ("predicted", found.predicted)):
            columns[key] += ["" if code < 0 else names[code] if names else code + 1 for code in codes.tolist()]
        if found.probabilities is None:
            columns["confidence"] += [np.nan] * n
            columns["probabilities"] += [""] * n
        else:
            columns["confidence"] += found.probabilities[np.arange(n), found.predicted].tolist()
            columns["probabilities"] += map(json.dumps, found.probabilities.tolist())
    return pd.DataFrame(columns)


def csv_files(study: Study, analysis: Analysis) -> dict[str, str]:
    """The text of results.csv and tests.csv and, if the options ask for it, predictions.csv. None without learners."""
    if not study.learners:
        return {}
    frames = {"results.csv": analysis.results, "tests.csv": analysis.tests}
    if study.options.predictions:
        frames["predictions.csv"] = predictions_frame(study)
    return {name: to_csv(frame) for name, frame in frames.items()}
