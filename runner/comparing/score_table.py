"""A plain table of scores as a study, with one figure per dataset and learner."""

import math
import re

from runner.analysis.score_table import parse_score_table
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.study import DatasetInfo, Fit, Study
from runner.weka.naming import named_learner

_LEARNER_WORD = re.compile(r"(learner|classifier|algorithm|method|model|scheme)s?", re.IGNORECASE)


def read_scores(content: str | bytes, source: str, lower_is_better: bool) -> Study:
    """``content`` is text, or the bytes of a workbook."""
    study = Study(source, score="lower" if lower_is_better else "higher")
    table = parse_score_table(content, source)
    if left_out := table.attrs.get("left_out"):
        study.notes.append(f"Left out of {source} as not being scores: {', '.join(map(quoted, left_out))}.")
    if _LEARNER_WORD.fullmatch(heading := str(table.index.name)):
        table = table.T
        study.notes.append(f'The first column of {source} is headed "{heading}", so its rows are read as learners.')
    table = table.rename(index=_unescape, columns=_unescape)
    if table.index.has_duplicates or table.columns.has_duplicates:
        raise InputError(f"{source}: two names differ only in a leading apostrophe")
    study.datasets = [DatasetInfo(name) for name in table.index]
    study.learners = [named_learner(name, source, "table") for name in table.columns]
    study.fits = [
        Fit(dataset, learner, fold=None, aggregation="unstated", metrics={"score": value})
        for dataset, scores in table.to_dict("index").items()
        for learner, value in scores.items()
        if not math.isnan(value)
    ]
    highest = table.max()
    if highest.min() <= 1 and highest.max() > 30:
        study.warnings.append(
            f'In {source}, "{highest.idxmin()}" is never above 1 and "{highest.idxmax()}" reaches {highest.max():g}: '
            "are both in one unit?"
        )
    return study


def _unescape(name: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return name[1:] if re.match(r"'+[=+\-@]", name) else name
