"""The report's CSV files, written so that a spreadsheet never takes a name for a formula."""

import csv
import io
import re
from functools import cache, partial

import numpy as np
import pandas as pd
from pydantic_core import to_json

from runner.analysis.comparison import Analysis
from runner.study import Study

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_PREDICTION_HEADER = "dataset,learner,repeat,fold,row,actual,predicted,confidence,probabilities\n"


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


def _field(text: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([escape(text), ""])
    return line.getvalue().removesuffix(",\r\n")


def predictions_csv(study: Study) -> bytes:
    """A row per scored test row of each fit on all training rows. What the source does not give stays empty.

    There may be millions, so lines are joined here, and pydantic prints the floats: in full, and ten times as fast.
    """
    field, out = cache(_field), io.BytesIO()
    classes = {dataset.name: [*map(field, dataset.classes), ""] for dataset in study.datasets}
    out.write(_PREDICTION_HEADER.encode())
    for fit in study.fits:
        found = fit.predictions
        if found is None or fit.status != "ok" or not (n := len(found.actual)):
            continue
        names = classes[fit.dataset]
        if len(names) == 1:
            names = [*map(str, range(1, 2 + max(found.actual.max(), found.predicted.max()))), ""]
        rows = [""] * n if found.rows is None else (found.rows + 1).tolist()
        confidences = vectors = [""] * n
        if found.probabilities is not None:
            chosen = to_json(found.probabilities[np.arange(n), found.predicted].tolist()).decode()
            confidences = chosen[1:-1].replace("NaN", "").split(",")
            lists = to_json(found.probabilities.tolist()).decode()[1:-1].replace(",", ", ")
            vectors = f'"{lists}"'.replace("], [", ']"\n"[').split("\n")
        start = f"{field(fit.dataset)},{field(fit.learner)},{fit.repeat},{fit.fold or 0}"
        columns = zip(rows, found.actual.tolist(), found.predicted.tolist(), confidences, vectors, strict=True)
        lines = [f"{start},{row},{names[a]},{names[p]},{sure},{vector}\n" for row, a, p, sure, vector in columns]
        out.write("".join(lines).encode(errors="replace"))
    return out.getvalue()


def csv_files(study: Study, analysis: Analysis) -> dict[str, str | bytes]:
    """results.csv, tests.csv and, if the options ask for it, predictions.csv. None without learners."""
    if not study.learners:
        return {}
    files: dict[str, str | bytes] = {"results.csv": to_csv(analysis.results), "tests.csv": to_csv(analysis.tests)}
    if study.options.predictions:
        files["predictions.csv"] = predictions_csv(study)
    return files
