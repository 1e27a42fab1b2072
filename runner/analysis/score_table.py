"""A plain table of scores, a row per dataset and a column per learner, as people copy it out of a paper."""

import re

import numpy as np
import pandas as pd

from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.reader import parse_rows
from runner.datasets.text import quoted
from runner.errors import InputError

_SHAPE = "expected a row per dataset, with its name first and then a column per learner"
_SUMMARY = re.compile(
    r"((overall|grand|arithmetic|geometric) )?(mean|average|aver|avg|median|total|sum|overall|std|sd|best|winner)\.?"
    r"([ _](rank|ranking|accuracy|acc|score|error|dev)s?\.?)?:?|ranks?|wins?|w(ins?)?/[tdl]\w*/[tdl]\w*",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"n|size|(#|n|no\.?|num\.?|number)?[ _]?(of )?(rows|instances|examples|samples|attributes|features|classes)"
    r"|(remark|note|comment|source|domain|description)s?",
    re.IGNORECASE,
)
_DATASET = re.compile(r"data[ _]?(sets?)?", re.IGNORECASE)
_DECORATED = re.compile(
    r"\**(?P<figure>[-+−]?(\d{1,30}(\.\d+|,(?!\d{3}\b)\d+)?|0,\d+|\.\d+))\**\s*+%?"
    r"\s*+((±|\+/?-)\s*[\d.,]+\s*+%?|\(\s*+±?\s*[\d.,]+\s*+%?\s*\))?[\s*v†‡•◦↑↓]*"
)
"""A figure with a deviation or a mark: ``85.3 ± 1.2``, ``85.3 (1.2) v``. A comma before three digits is ambiguous."""


def parse_score_table(content: str | bytes, source: str) -> pd.DataFrame:
    r"""Datasets × learners, NaN where a cell is empty; the index is named after the first heading.

    Rows and columns that sum the others up or describe the data, such as "Average", "Instances" and "Remarks", are
    left out, and named in ``attrs["left_out"]``.

    >>> parse_score_table("data;NB;TAN\niris;95,3 ± 1,2;-\nMean;95,3;\n", "scores.csv").to_dict("index")
    {'iris': {'NB': 95.3, 'TAN': nan}}
    """
    rows = _named_rows(content, source)
    names, learners = rows.iloc[:, 0], rows.columns[1:].tolist()
    left_out = [name for name in names.dropna() if _SUMMARY.fullmatch(name)]
    names = names[~names.isin(left_out)]
    left_out += [name for name in learners if _SUMMARY.fullmatch(name) or _DESCRIPTION.fullmatch(name)]
    for line in names.index[names.isna() | names.duplicated()]:
        fault = "has no dataset's name" if pd.isna(names[line]) else f"is the second for {quoted(names[line])}"
        raise InputError(f"{source}, line {line}: this row {fault}; each dataset has one row, with its name first")
    figures = {
        learner: [_figure(cell, f"{source}, line {line}", learner) for line, cell in rows[learner][names.index].items()]
        for learner in learners
        if learner not in left_out
    }
    table = pd.DataFrame(figures, pd.Index(names.tolist(), name=rows.columns[0]), dtype=float)
    if table.isna().all(axis=None):
        raise InputError(f"{source}: the table holds no figures; {_SHAPE}")
    table.attrs["left_out"] = left_out
    return table


def _named_rows(content: str | bytes, source: str) -> pd.DataFrame:
    """The table with its rows' names in the first column. A figure is never taken for a name."""
    rows = parse_rows(content, source, text_columns=[0])
    if rows.shape[1] < 2 or rows.empty:
        raise InputError(f"{source}: {_SHAPE}")
    if {"dataset", "learner", "fold"} <= set(rows.columns):
        raise InputError(f"{source} has a row per fold; if it is a run's results.csv, give the run's folder instead")
    headed = [position for position, name in enumerate(rows.columns) if _DATASET.fullmatch(name)]
    if headed and headed[0] and not _is_headed(rows.columns[0]):
        rows = parse_rows(content, source, text_columns=headed[:1])
        return rows[[rows.columns[headed[0]], *rows.columns.delete(headed[0])]]
    if all(map(_DECORATED.fullmatch, rows.columns[1:])) and not _is_headed(rows.columns[0]):
        raise InputError(f"{source}: the table starts with scores; put a line with the learners' names above it")
    first = rows.iloc[:, 0].dropna().tolist()
    if all(re.fullmatch(r"\d+\.?", name) for name in first):
        if rows.shape[1] > 2 and all(isinstance(c, str) and not _DECORATED.fullmatch(c) for c in rows.iloc[:, 1]):
            return parse_rows(content, source, text_columns=[0, 1]).iloc[:, 1:]  # numbered, and then named
        if _is_headed(rows.columns[0]):
            return rows
    if first and all(map(_DECORATED.fullmatch, first)):
        raise InputError(f"{source}: the first column, {quoted(rows.columns[0])}, holds numbers; {_SHAPE}")
    return rows


def _is_headed(heading: str) -> bool:
    """Whether this can only be the heading of the datasets' column."""
    return bool(re.fullmatch(r"|#|no\.?|name|(data[ _]?(sets?)?|task|problem)?[ _]?(id)?", heading, re.IGNORECASE))


def _figure(cell: str | float, where: str, learner: str) -> float:
    if not isinstance(cell, str):
        return cell
    if cell.lower() in MISSING_WORDS:
        return np.nan
    if match := _DECORATED.fullmatch(cell):
        return float(match["figure"].replace(",", ".").replace("−", "-"))
    raise InputError(f"{where}: {quoted(cell)} under {quoted(learner)} is not a number")
