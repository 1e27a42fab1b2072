"""A plain table of scores as a study, with one value per dataset and learner."""

import math
import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from runner import metrics
from runner.analysis.published import scale_factor
from runner.analysis.score_table import parse_score_table
from runner.datasets.text import quoted
from runner.errors import InputError, suggest
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, Study, Task
from runner.weka.learners import labelled_learner
from runner.weka.naming import Hints
from runner.words import count, listing

_LOSS_WORDS = ("error", "errors", "err", "loss", "mse", "mape", "time", "runtime", "seconds")
_NO_MEASURES = re.compile(r"standard errors?|time series|cost sensitive|error correcting")
_NAMES_A_MEASURE = re.compile(r"[(\[](?!scores?\W|acc\W)[^\W\d]", re.IGNORECASE)
_SAYS_LOWER = re.compile(r"↓|\b(lower|smaller|less)\b.{0,20}\bbetter\b", re.IGNORECASE)
_SAYS_HIGHER = re.compile(r"↑|\b(higher|larger|more)\b.{0,20}\bbetter\b", re.IGNORECASE)


class _Meaning(NamedTuple):
    """What a heading says of the scores."""

    metric: str | None
    better: Literal["higher", "lower"] | None


_UNSTATED = _Meaning(None, None)


def read_scores(content: str | bytes, source: str, hints: Hints) -> Study:
    """Read a table from text or the bytes of a workbook. A metric that its heading names goes into the options."""
    table = parse_score_table(content, source, keep=hints.keep, leave_out=hints.leave_out, metric=hints.metric)
    study = Study(source, notes=table.attrs["notes"], warnings=table.attrs["warnings"])
    if absent := [name for name in (*hints.keep, *hints.leave_out) if name not in table.attrs["names"]]:
        study.warnings.append(
            f'{source} has no row or column "{absent[0]}"; {suggest(absent[0], table.attrs["names"])}'
        )
    _settle_direction(study, table, hints)
    table = table.rename(index=_unescape, columns=_unescape)
    if table.index.has_duplicates or table.columns.has_duplicates:
        raise InputError(f"{source}: two names differ only in a leading apostrophe")
    study.datasets = [DatasetInfo(name) for name in table.index]
    study.learners = [labelled_learner(name, source, "table") for name in table.columns]
    study.fits = [
        Fit(dataset, learner, fold=None, aggregation="unstated", metrics={"score": value})
        for dataset, scores in table.to_dict("index").items()
        for learner, value in scores.items()
        if not math.isnan(value)
    ]
    datasets = listing(table.index) if len(table) < 6 else f"{table.index[0]} to {table.index[-1]}"
    study.notes.append(
        f"{source} is read as {count(len(table), 'dataset')} ({datasets}) and {count(table.shape[1], 'learner')} "
        f"({listing(table.columns, 20)}); {study.score} is better."
    )
    highest = table.max()
    if highest.min() <= 1 and highest.max() > 30:
        study.warnings.append(
            f'In {source}, "{highest.idxmin()}" is never above 1 and "{highest.idxmax()}" reaches {highest.max():g}: '
            "are both in one unit?"
        )
    return study


def _settle_direction(study: Study, table: pd.DataFrame, hints: Hints) -> None:
    """Take the metric, and which way is better, from the heading or else from what all columns' names state.

    A title is free text, so it counts only if it says outright that lower is better. Other signs give a warning.
    """
    source, heading, remarks = study.title, str(table.index.name), " ".join(table.attrs["remarks"])
    meaning, in_columns = _read_heading(heading), {name: _read_heading(name) for name in table.columns}
    first, are_alike = table.columns[0], len(set(in_columns.values())) == 1
    # "Hinge loss" and "Focal loss" may be learners, but "SVM (error)" and "SVM RMSE" state a measure.
    if meaning == _UNSTATED and are_alike and (in_columns[first].metric or "(" in first):
        meaning = in_columns[first]
    if meaning.better == "higher" and hints.lower_is_better:
        raise InputError(f"by the headings of {source}, higher is better; leave out --lower-is-better")
    is_told = hints.lower_is_better or (meaning == _UNSTATED and _SAYS_LOWER.search(remarks))
    study.score = "lower" if is_told else meaning.better or "higher"
    if meaning.metric:
        study.options = ReportOptions(metrics=[meaning.metric])
    if not are_alike:
        odd = next(name for name, found in in_columns.items() if found != _UNSTATED)
        study.warnings.append(
            f"In {source}, {quoted(odd)} seems to name a measure that other columns do not, yet all are ranked "
            "together. Name those that hold something else with --leave-out."
        )
    elif meaning == _UNSTATED and not (is_told or hints.metric):
        doubts = [heading] if _NAMES_A_MEASURE.search(heading) else []
        doubts += [text for text in (remarks, first) if _read_heading(text).better == "lower"]
        if doubts:
            study.warnings.append(
                f"{source} says {quoted(doubts[0])}, but higher is taken as better. If not, give --lower-is-better."
            )


def _read_heading(heading: str) -> _Meaning:
    """Find the first measure that a heading names, and which way is better.

    >>> [_read_heading(heading).better for heading in ("rmse_mean", "Test error (%)", "Time series", "neg_log_loss")]
    ['lower', 'lower', None, 'higher']
    """
    words = _NO_MEASURES.sub("", _words(heading))
    if re.search(r"\b1 ?[-−] ?(acc|auc)", heading, re.IGNORECASE):
        return _Meaning(None, "lower")
    if "neg" in words.split():  # as scikit-learn names an error with its sign turned
        return _Meaning(None, "higher")
    spellings = {
        _words(spelling): _Meaning(metric.name, "higher" if metric.higher_is_better else "lower")
        for metric in (*metrics.of_task("classification"), *metrics.of_task("regression"))
        for spelling in (metric.name, metric.label)
    } | dict.fromkeys(_LOSS_WORDS, _Meaning(None, "lower"))
    found = re.search(rf"\b({'|'.join(sorted(spellings, key=len, reverse=True))})\b", words)
    meaning = spellings[found[0]] if found else _UNSTATED
    said = "lower" if _SAYS_LOWER.search(heading) else "higher" if _SAYS_HIGHER.search(heading) else meaning.better
    return meaning if said == meaning.better else _Meaning(None, said)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _unescape(name: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return name[1:] if re.match(r"'+[=+\-@]", name) else name


def stated_metric(table: Study) -> str | None:
    """The metric that a table's heading names."""
    return table.options.metrics[0] if "metrics" in table.options.model_fields_set else None


def check_alike(tables: dict[str, Study]) -> None:
    """Refuse tables, given by name, that cannot hold the same metric in the same unit."""
    stated = {name: metric for name, table in tables.items() if (metric := stated_metric(table))}
    for said in (stated, {name: f"scores of which {table.score} is better" for name, table in tables.items()}):
        if len(set(said.values())) > 1:
            held = listing(f"{name} holds {what}" for name, what in said.items())
            raise InputError(f'{held}; only tables of one metric can be compared, each headed like "dataset (rmse)"')
    scores = {name: [fit.metrics["score"] for fit in table.fits] for name, table in tables.items()}
    small = [name for name, values in scores.items() if max(values) <= 1]
    large = [name for name, values in scores.items() if np.median(values) > 1]
    if small and large:
        raise InputError(
            f"the scores in {small[0]} are never above 1, and most in {large[0]} are; bring both to one unit, "
            "such as percent"
        )


def read_as_metric(table: Study, name: str, headline: metrics.Metric) -> str:
    """Make a table's scores those of a metric, so that it can stand beside other sources. Returns a note on that."""
    if headline.higher_is_better != (table.score == "higher") or stated_metric(table) not in (None, headline.name):
        held = stated_metric(table) or f"scores of which {table.score} is better"
        raise InputError(
            f"{name} holds {held}, but beside other sources it must hold {headline.label}; name its metric with "
            "--metrics, and give --lower-is-better only for an error"
        )
    task: Task = "regression" if headline.task == "regression" else "classification"
    scores = [fit.metrics["score"] for fit in table.fits]
    factor = scale_factor(scores, headline.name, task)
    for fit, score in zip(table.fits, scores, strict=True):
        fit.metrics = {headline.name: score * factor}
    for info in table.datasets:
        info.task = task
    unit = {100: ", from 0 to 1", 0.01: ", in percent"}.get(factor, "")
    return f"The scores in {name} are taken as {headline.label}{unit}."
