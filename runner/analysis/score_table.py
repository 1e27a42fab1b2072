"""A plain table of scores, a row per dataset and a column per learner, as people copy it out of a paper."""

import re

import numpy as np
import pandas as pd

from runner.datasets.tabular import parse_rows
from runner.datasets.tabular_layout import MISSING_WORDS
from runner.datasets.text import quoted
from runner.errors import InputError

_SUMMARY = re.compile(
    r"(overall |grand )?(mean|average|aver|avg|median|total|sum|rank|wins?)\.?([ _](rank|accuracy|score)s?)?:?"
)
_DECORATED = re.compile(
    r"\**(?P<figure>[-+−]?(\d+(\.\d+|,(?!\d{3}\b)\d+)?|0,\d+|\.\d+))\**\s*%?"
    r"\s*((±|\+/?-)\s*[\d.,]+\s*%?|\(\s*±?\s*[\d.,]+\s*%?\s*\))?[\s*v†‡•◦↑↓]*"
)
"""A figure with a deviation or a mark: ``85.3 ± 1.2``, ``85.3 (1.2) v``. A comma before three digits is ambiguous."""


def parse_score_table(content: str | bytes, source: str) -> pd.DataFrame:
    r"""Datasets × learners, NaN where a cell is empty; the index is named after the first heading.

    Last rows that sum the others up, such as "Average", are left out.

    >>> parse_score_table("data;NB;TAN\niris;95,3 ± 1,2;-\nMean;95,3;\n", "scores.csv").to_dict("index")
    {'iris': {'NB': 95.3, 'TAN': nan}}
    """
    rows = parse_rows(content, source, text_columns=[0])
    names = rows.iloc[:, 0]
    while len(names) > 1 and _SUMMARY.fullmatch(str(names.iloc[-1]).lower()):
        names = names.iloc[:-1]
    if rows.shape[1] < 2 or names.empty:
        raise InputError(f"{source}: expected a row per dataset, with its name first and then a column per learner")
    for line in names.index[names.isna() | names.duplicated()]:
        fault = "has no dataset's name" if pd.isna(names[line]) else f"is the second for {quoted(names[line])}"
        raise InputError(f"{source}, line {line}: this row {fault}; each dataset has one row, with its name first")
    figures = {
        learner: [_figure(cell, f"{source}, line {line}", learner) for line, cell in cells.items()]
        for learner, cells in rows.iloc[: len(names), 1:].items()
    }
    table = pd.DataFrame(figures, pd.Index(names.tolist(), name=rows.columns[0]), dtype=float)
    if table.isna().all(axis=None):
        raise InputError(f"{source}: the table holds no figures")
    return table


def _figure(cell: str | float, where: str, learner: str) -> float:
    if not isinstance(cell, str):
        return cell
    if cell.lower() in MISSING_WORDS:
        return np.nan
    if match := _DECORATED.fullmatch(cell):
        return float(match["figure"].replace(",", ".").replace("−", "-"))
    raise InputError(f"{where}: {quoted(cell)} under {quoted(learner)} is not a number")
