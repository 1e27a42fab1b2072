"""A file of results, of any kind that Weka writes or a plain table, told apart by its content."""

import csv
import re
from pathlib import Path

import pandas as pd

from runner.comparing.score_table import read_scores
from runner.datasets.spreadsheet.reader import parse_rows
from runner.datasets.text import ZIP_MAGIC, decode, read_bytes, unify_line_ends
from runner.errors import InputError
from runner.settings import DEFAULT_LIMITS, Limits
from runner.study import Study
from runner.weka.naming import NO_HINTS, Hints
from runner.weka.readers import analyse_table, evaluation_text, listing, results_rows
from runner.weka.readers.results_file import read_results
from runner.weka.readers.saved import JAVA_MAGIC

_ARFF = re.compile(r"^[ \t]*+@relation\b", re.MULTILINE | re.IGNORECASE)
_JAVA_ERROR = re.compile(
    r"^(Weka exception|Exception in thread|Error: |(java|weka)\.[\w.]+(Exception|Error)\b).*", re.MULTILINE
)
_SUMMARY = re.compile(r"Correctly Classified Instances|Correlation coefficient")


def read_source(path: Path, hints: Hints = NO_HINTS, limits: Limits = DEFAULT_LIMITS) -> Study:
    """Read the results in a file, which may be compressed."""
    source = str(path)
    content = read_bytes(path, source, limits)
    if content.startswith(JAVA_MAGIC):
        raise InputError(f"{source} is a model or experiment saved by Weka; give the results that it wrote")
    if not content.startswith(ZIP_MAGIC):
        return parse_source(decode(content, source), source, hints)
    frame = parse_rows(content, source)
    if "Key_Dataset" in frame.columns:
        return read_results(results_rows.sheet_rows(frame, source), source)
    return read_scores(content, source, hints)


def read_frame(frame: pd.DataFrame, name: str, hints: Hints = NO_HINTS) -> Study:
    """Read a frame of scores as its CSV file would be read. A numbered index yields to a column of names."""
    labels = [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in frame.columns]
    table = frame.set_axis(labels, axis=1)
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        headings = [str(name or "dataset") for name in frame.index.names]
        table = table.rename_axis(headings).reset_index(allow_duplicates=True)
    elif all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        table = table.rename_axis("dataset").reset_index(allow_duplicates=True)
    return read_scores(table.to_csv(index=False, quoting=csv.QUOTE_ALL), name, hints)


def parse_source(text: str, name: str, hints: Hints = NO_HINTS) -> Study:
    """Read the results in a file's text. ``name`` is for messages, and names what the text itself does not."""
    text = unify_line_ends(text).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise InputError(f"{name} is empty")
    if text.lstrip().startswith("<"):
        advice = f"; for a saved experiment, use: init --from-weka {name}" if "weka.experiment" in text else ""
        raise InputError(f"{name} is XML or HTML, which is not read as results{advice}")
    # A FilteredClassifier prints an ARFF header as part of its model.
    if _ARFF.search(text) and not evaluation_text.HEADING.search(text):
        return read_results(results_rows.arff_rows(text, name), name)
    if results_rows.HEADER.search(text):
        return read_results(results_rows.csv_rows(text, name), name)
    if not _SUMMARY.search(text) and (error := _JAVA_ERROR.search(text)):
        raise InputError(f"{name} has no results, because Weka stopped: {error[0][:300]}")
    if analyse_table.HEADER.search(text):
        return analyse_table.read_analysis(text, name)
    if listing.HEADER.search(text) and not _SUMMARY.search(text):
        return listing.read_listing(text, name, hints)
    if evaluation_text.HEADING.search(text):
        return evaluation_text.read_evaluations(text, name, hints)
    if _SUMMARY.search(text):
        raise InputError(f"{name} lacks the === heading === that tells cross-validation from results on training data")
    return read_scores(text, name, hints)
