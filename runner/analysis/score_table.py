"""A plain table of scores, as people copy it out of a paper or write it from a script."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from runner.analysis.score_table_extras import find_extras
from runner.datasets.spreadsheet.layout import MISSING_WORDS
from runner.datasets.spreadsheet.reader import parse_rows
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.words import quoted_listing

_SHAPE = "expected a row per dataset, with its name first and then a column per learner"
_DATASET = re.compile(r"(data[ _]?(sets?)?|task|problem)([ _]?(name|id))?( *\(.*\))?", re.IGNORECASE)
_LEARNER = re.compile(
    r"(learner|classifier|regressor|estimator|algorithm|method|model|scheme|approach)s?([ _]?name)?( *\(.*\))?",
    re.IGNORECASE,
)
_MARKDOWN_RULE = re.compile(r"^[ |:]*+-[-|: ]*+$", re.MULTILINE)
_DECORATED = re.compile(
    r"\**(?P<number>[-+−]?(\d{1,30}(\.\d+|,(?!\d{3}\b)\d+)?|0,\d+|\.\d+))\**\s*+%?"
    r"\s*+((±|\+/?-)\s*[\d.,]+\s*+%?|\(\s*+±?\s*[\d.,]+\s*+%?\s*\))?[\s*v†‡•◦↑↓]*"
)
"""A number with a deviation or a mark: ``85.3 ± 1.2``, ``85.3 (1.2) v``. A comma before three digits is ambiguous."""


def parse_score_table(
    content: str | bytes,
    source: str,
    *,
    keep: Collection[str] = (),
    leave_out: Collection[str] = (),
    metric: str | None = None,
) -> pd.DataFrame:
    r"""Read a table as datasets × learners, NaN where a cell is empty.

    The index is named after the heading that may state the metric. Rows and columns that hold no scores are left out,
    unless ``keep`` names them. ``attrs`` has the "notes" and "warnings" on that, the "names" of all rows and
    columns, and the "remarks" above and below the table. ``metric`` chooses the column of a table in long form, which
    has a row per dataset and learner.

    >>> parse_score_table("data;NB;TAN\niris;95,3 ± 1,2;-\nMean;95,3;\n", "scores.csv").to_dict("index")
    {'iris': {'NB': 95.3, 'TAN': nan}}
    """
    if isinstance(content, str):
        if re.search(r"&[^&\n]*\\\\\s*$", content, re.MULTILINE):
            raise InputError(f"{source} is a LaTeX table; save it as CSV")
        content = _MARKDOWN_RULE.sub("", content)
    rows = parse_rows(content, source, text_columns=[0])
    remarks = rows.attrs["remarks"]
    if rows.shape[1] < 2 or rows.empty:
        raise InputError(f"{source}: {_SHAPE}")
    if {"dataset", "learner", "fold"} <= set(rows.columns):
        raise InputError(f"{source} has a row per fold; if it is a run's results.csv, give the run's folder instead")
    texts = parse_rows(content, source, text_columns=range(rows.shape[1]))
    if keys := _long_form_keys(texts, source):
        cells, lines = _pivot(rows, texts[keys], source, metric)
    else:
        rows = _with_names_first(rows, texts, source)
        cells, lines = rows.set_index(rows.columns[0]), rows.index
        if cells.index.hasnans:
            raise InputError(f"{source}, line {lines[cells.index.isna()][0]}: this row has no name; {_SHAPE}")
    numbers = cells.map(_number).astype(float)
    unreadable = numbers.isna() & cells.map(lambda cell: isinstance(cell, str) and cell.lower() not in MISSING_WORDS)
    turned = bool(_LEARNER.fullmatch(str(cells.index.name)))
    extras = find_extras(numbers, unreadable, source, learners_in_rows=turned, keep=keep, leave_out=leave_out)
    kept = np.ix_(~cells.index.isin(extras.rows), ~cells.columns.isin(extras.columns))
    table, lines = numbers.iloc[kept[0].ravel(), kept[1].ravel()], lines[kept[0].ravel()]
    for row in np.flatnonzero(table.index.duplicated()):
        raise InputError(
            f"{source}, line {lines[row]}: this row is the second for {quoted(table.index[row])}; {_SHAPE}"
        )
    for row, column in np.argwhere(unreadable.to_numpy()[kept] | np.isinf(table.to_numpy())):
        cell, heading = quoted(str(cells.to_numpy()[kept][row, column])), quoted(table.columns[column])
        raise InputError(
            f"{source}, line {lines[row]}: {cell} under {heading} is not a number; if its row or column holds no "
            "scores, name it with --leave-out"
        )
    if table.isna().all(axis=None):
        raise InputError(f"{source}: the table holds no scores; {_SHAPE}")
    table = table.T.rename_axis(index=cells.index.name, columns=None) if turned else table
    table.attrs = {"notes": extras.notes, "warnings": extras.warnings, "names": [*cells.index, *cells.columns]}
    table.attrs["remarks"] = remarks
    return table


def _long_form_keys(texts: pd.DataFrame, source: str) -> list[str]:
    """Find the columns of the dataset and the learner, if the table has a row for each pair of them."""
    named = [name for name in texts if name and texts[name].notna().all() and texts[name].map(_number).isna().all()]
    learner = next(filter(_LEARNER.fullmatch, texts.columns), None)
    dataset = next(filter(_DATASET.fullmatch, texts.columns), None) or next((n for n in named if n != learner), None)
    if dataset is None or not texts[dataset].dropna().duplicated().any():
        return []
    if not (learner or _DATASET.fullmatch(dataset)) and named[1:] and texts[named[1]].duplicated().any():
        raise InputError(
            f"{source} seems to have a row per dataset and learner; head their two columns, now "
            f'{quoted_listing(named[:2])}, "dataset" and "learner"'
        )
    learner = learner or next((name for name in named if name != dataset and _DATASET.fullmatch(dataset)), None)
    return [dataset, learner] if learner else []


def _pivot(rows: pd.DataFrame, keys: pd.DataFrame, source: str, metric: str | None) -> tuple[pd.DataFrame, pd.Index]:
    """Turn a table in long form into datasets × learners. Also gives each dataset's first line."""
    for line in keys.index[keys.duplicated() | keys.isna().any(axis=1)]:
        raise InputError(
            f"{source}, line {line}: each row needs its own pair of {quoted_listing(keys.columns)}; if there is a row "
            "per fold or seed, average those first"
        )
    others = [name for name in rows if name and name not in keys and rows[name].map(_number).notna().any()]
    chosen = [name for name in others if name.casefold() == metric] or others
    if len(chosen) != 1:
        found = f"it has {quoted_listing(others)}; choose one with --metrics, or delete the others" if others else ""
        raise InputError(
            f"{source} needs one column of scores beside {quoted_listing(keys.columns)}; {found or _SHAPE}"
        )
    datasets, learners = (keys[name].drop_duplicates() for name in keys)
    cells = rows[chosen[0]].set_axis(pd.MultiIndex.from_frame(keys)).unstack().loc[datasets, learners]
    stated = [str(rows[name].iloc[0]) for name in rows if name.casefold() == "metric" and rows[name].nunique() == 1]
    return cells.rename_axis(index=(stated or chosen)[0], columns=None), datasets.index


def _with_names_first(rows: pd.DataFrame, texts: pd.DataFrame, source: str) -> pd.DataFrame:
    """Put the column that names the rows first. A score is never taken for a name."""
    first, second = rows.columns[:2]
    is_headed = bool(_DATASET.fullmatch(first) or re.fullmatch(r"|#|no\.?|name|id", first, re.IGNORECASE))
    if not is_headed and (headed := next(filter(_DATASET.fullmatch, rows.columns), None)):
        return pd.concat([texts[headed], rows.drop(columns=headed)], axis=1)
    if not is_headed and all(map(_DECORATED.fullmatch, rows.columns[1:])):
        raise InputError(f"{source}: the table starts with scores; put a line with the learners' names above it")
    names = rows[first].dropna().tolist()
    if all(re.fullmatch(r"\d+\.?", name) for name in names):
        if rows.shape[1] > 2 and all(isinstance(c, str) and not _DECORATED.fullmatch(c) for c in rows[second]):
            return rows.iloc[:, 1:]  # numbered, and then named
        if is_headed:
            return rows
    if names and all(map(_DECORATED.fullmatch, names)):
        raise InputError(f"{source}: the first column, {quoted(first)}, holds numbers; {_SHAPE}")
    return rows


def _number(cell: str | float) -> float:
    if not isinstance(cell, str):
        return cell
    if re.fullmatch(r"[-+]?\d+(\.\d+)?e[-+]?\d{1,3}", cell, re.IGNORECASE):
        return float(cell)
    found = _DECORATED.fullmatch(cell)
    return float(found["number"].replace(",", ".").replace("−", "-")) if found else np.nan
