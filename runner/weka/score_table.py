"""A plain table of scores, with a row per dataset and a column per learner."""

import math
import re

import pandas as pd

from runner.datasets.tabular import parse_rows
from runner.datasets.tabular_layout import MISSING_WORDS
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.study import DatasetInfo, Fit, Study
from runner.weka.naming import named_learner

_SHAPE = "a score table has a row per dataset, its name first, and a column per learner"
_SUMMARY = re.compile(
    r"((overall|arithmetic|geometric) )?(mean|average|avg|median|total|sum|overall|std|sd|stdev|best|winner|min|max)\.?"
    r"([ _](rank|ranks|ranking|accuracy|acc|score|error|dev|value)\.?)?:?|ranks?|wins?|w(ins?)?/[tdl]\w*/[tdl]\w*",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"n|size|(#|n|no\.?|num\.?|number)?[ _]?(of )?(rows|instances|examples|samples|attributes|features|classes)",
    re.IGNORECASE,
)
_LEARNER_WORD = re.compile(r"(learner|classifier|algorithm|method|model|scheme)s?", re.IGNORECASE)
_DECORATED = re.compile(
    r"\**([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?) ?%?\** ?(?:(?:±|\+/?-) ?[\d.,]+ ?%?|\([±\d.,]+ ?%?\))? ?[*v†‡•◦]*",
    re.IGNORECASE,
)


def read_scores(content: str | bytes, source: str, lower_is_better: bool) -> Study:
    """``content`` is text, or the bytes of a workbook."""
    study = Study(source, score="lower" if lower_is_better else "higher")
    frame = _parse(content, source)
    lines = frame.index.tolist()
    heading, *columns = (_unescape(name) for name in frame.columns)
    rows = [_unescape(name) if isinstance(name, str) else "" for name in frame.iloc[:, 0].tolist()]
    left_out = [name for name in (*rows, *columns) if _SUMMARY.fullmatch(name) or _DESCRIPTION.fullmatch(name)]
    scores: dict[tuple[str, str], float] = {}
    seen = set(left_out)
    for line, row, cells in zip(lines, rows, frame.iloc[:, 1:].to_numpy(dtype=object).tolist(), strict=True):
        if row in left_out:
            continue
        if not row or row in seen:
            problem = f"a second row for {quoted(row)}" if row else "this row has no name"
            raise InputError(f"{source}, line {line}: {problem}; {_SHAPE}")
        seen.add(row)
        for column, cell in zip(columns, cells, strict=True):
            if column not in left_out and not math.isnan(value := _score(cell, f"{source}, line {line}", column)):
                scores[row, column] = value
    if not scores:
        raise InputError(f"{source} holds neither Weka's results nor scores; {_SHAPE}")
    rows, columns = ([name for name in names if name not in left_out] for names in (rows, columns))
    if _LEARNER_WORD.fullmatch(heading):
        rows, columns, scores = columns, rows, {(column, row): value for (row, column), value in scores.items()}
        study.notes.append(f'The first column of {source} is headed "{heading}", so its rows are read as learners.')
    if left_out:
        study.notes.append(f"Left out of {source} as not being scores: {', '.join(map(quoted, left_out))}.")
    study.datasets = [DatasetInfo(name) for name in rows]
    study.learners = [named_learner(name, source, "table") for name in columns]
    study.fits = [
        Fit(dataset, learner, fold=0, metrics={"score": value}, details={"figure": "given"})
        for (dataset, learner), value in scores.items()
    ]
    _warn_of_scales(study, source)
    return study


def _parse(content: str | bytes, source: str) -> pd.DataFrame:
    """The table, with the names in its first column."""
    frame = parse_rows(content, source, text_columns=[0])
    if {"dataset", "learner", "fold"} <= set(frame.columns):
        raise InputError(f"{source} has a row per fold; if it is one of our files, give its folder instead")
    if frame.shape[1] < 2:
        raise InputError(f"{source} is not Weka's results, output or predictions, nor a table; {_SHAPE}")
    if all(_DECORATED.fullmatch(name) for name in frame.columns[1:]) and any(
        "." in name or "," in name for name in frame.columns[1:]
    ):
        raise InputError(f"{source}: the table starts with scores; put a line with the learners' names above it")
    first = frame.iloc[:, 0].dropna().tolist()
    if all(re.fullmatch(r"\d+\.?", name) for name in first):
        second = frame.iloc[:, 1].dropna().tolist()
        if frame.shape[1] > 2 and any(isinstance(cell, str) and not _DECORATED.fullmatch(cell) for cell in second):
            return parse_rows(content, source, text_columns=[0, 1]).iloc[:, 1:]  # the rows are numbered, then named
        if re.fullmatch(r"|#|no\.?|id|.*(data|task|problem).*", frame.columns[0], re.IGNORECASE):
            return frame
    if first and all(map(_DECORATED.fullmatch, first)):
        raise InputError(f"{source}: the first column, {quoted(frame.columns[0])}, holds numbers; {_SHAPE}")
    return frame


def _unescape(name: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return name[1:] if re.match(r"'+[=+\-@]", name) else name


def _score(cell: object, place: str, column: str) -> float:
    """A paper's "85.3 ± 1.2", "85.3 (2)" and "85.3*" are 85.3."""
    if isinstance(cell, float):
        return cell
    text = " ".join(str(cell).split())
    if text.lower() in MISSING_WORDS:
        return math.nan
    found = _DECORATED.fullmatch(text) if len(text) < 100 else None
    if not found or not math.isfinite(value := float(found[1].replace(",", "."))):
        raise InputError(f"{place}: {quoted(text)} under {quoted(column)} is not a score; {_SHAPE}")
    return value


def _warn_of_scales(study: Study, source: str) -> None:
    highest: dict[str, float] = {}
    for fit in study.fits:
        highest[fit.learner] = max(highest.get(fit.learner, -math.inf), fit.metrics["score"])
    small, large = min(highest, key=lambda name: highest[name]), max(highest, key=lambda name: highest[name])
    if highest[small] <= 1 and highest[large] > 30:
        study.warnings.append(
            f'In {source}, "{small}" is never above 1 and "{large}" reaches {highest[large]:g}: are both in one unit?'
        )
