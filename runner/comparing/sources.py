"""A file of results, of any kind that Weka writes or a plain table, told apart by its content."""

import re
from pathlib import Path

from runner.comparing.score_table import read_scores
from runner.datasets.spreadsheet.reader import parse_rows
from runner.datasets.text import ZIP_MAGIC, decode, read_bytes, unify_line_ends
from runner.errors import InputError
from runner.settings import DEFAULT_LIMITS, Limits
from runner.study import Study
from runner.weka.naming import NO_HINTS, Hints
from runner.weka.readers import analyse_table, evaluation_text, listing, results_rows
from runner.weka.readers.results_file import read_results

JAVA_MAGIC = b"\xac\xed\x00\x05"

_ARFF = re.compile(r"^[ \t]*+@relation\b", re.MULTILINE | re.IGNORECASE)
_SUMMARY = re.compile(r"Correctly Classified Instances|Correlation coefficient")


def read_source(path: Path, hints: Hints = NO_HINTS, limits: Limits = DEFAULT_LIMITS) -> Study:
    """The results in a file, which may be compressed."""
    source = str(path)
    content = read_bytes(path, source, limits)
    if content.startswith(JAVA_MAGIC):
        raise InputError(f"{source} is a model or experiment saved by Weka; give the results that it wrote")
    if not content.startswith(ZIP_MAGIC):
        return parse_source(decode(content, source), source, hints)
    frame = parse_rows(content, source)
    if "Key_Dataset" in frame.columns:
        return read_results(results_rows.sheet_rows(frame, source), source)
    return read_scores(content, source, hints.lower_is_better)


def parse_source(text: str, name: str, hints: Hints = NO_HINTS) -> Study:
    """The results in a file's text. ``name`` is for messages, and names what the text itself does not."""
    text = unify_line_ends(text).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise InputError(f"{name} is empty")
    if text.lstrip().startswith("<"):
        advice = f"; for a saved experiment, use: init --from-weka {name}" * ("weka.experiment" in text)
        raise InputError(f"{name} is XML or HTML, which is not read as results{advice}")
    if _ARFF.search(text):
        return read_results(results_rows.arff_rows(text, name), name)
    if results_rows.HEADER.search(text):
        return read_results(results_rows.csv_rows(text, name), name)
    if analyse_table.HEADER.search(text):
        return analyse_table.read_analysis(text, name)
    if listing.HEADER.search(text) and not _SUMMARY.search(text):
        return listing.read_listing(text, name, hints)
    if evaluation_text.HEADING.search(text):
        return evaluation_text.read_evaluations(text, name, hints)
    if _SUMMARY.search(text):
        raise InputError(f"{name} lacks the === heading === that tells cross-validation from results on training data")
    return read_scores(text, name, hints.lower_is_better)
