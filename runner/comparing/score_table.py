"""A plain table of scores as a study, with one value per dataset and learner."""

import math
import re

import numpy as np

from runner import metrics
from runner.analysis.published import scale_factor
from runner.analysis.score_table import parse_score_table
from runner.errors import InputError, suggest
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, Study, Task
from runner.weka.learners import labelled_learner
from runner.weka.naming import Hints
from runner.words import count, listing

_LOSS_WORDS = {"error", "errors", "err", "loss", "mse", "mape", "time", "runtime", "seconds"}


def read_scores(content: str | bytes, source: str, hints: Hints) -> Study:
    """Read a table from text or the bytes of a workbook. A metric that its heading names goes into the options."""
    table = parse_score_table(content, source, keep=hints.keep, leave_out=hints.leave_out, metric=hints.metric)
    study = Study(source, notes=table.attrs["notes"], warnings=table.attrs["warnings"])
    if absent := [name for name in (*hints.keep, *hints.leave_out) if name not in table.attrs["names"]]:
        study.warnings.append(
            f'{source} has no row or column "{absent[0]}"; {suggest(absent[0], table.attrs["names"])}'
        )
    heading = str(table.index.name)
    stated, is_loss = _read_heading(heading)
    if stated and stated.higher_is_better and hints.lower_is_better:
        raise InputError(f'{source} is headed "{heading}", of which higher is better; leave out --lower-is-better')
    study.score = "lower" if is_loss or hints.lower_is_better else "higher"
    if stated:
        study.options = ReportOptions(metrics=[stated.name])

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


def _read_heading(heading: str) -> tuple[metrics.Metric | None, bool]:
    """Find the metric that a heading names, before or in its brackets, and whether it names any kind of loss.

    >>> [_read_heading(heading)[1] for heading in ("data (RMSE)", "Test error (%)", "Time series", "neg_log_loss")]
    [True, True, False, False]
    """
    known = (*metrics.of_task("classification"), *metrics.of_task("regression"))
    parts = [" ".join(re.findall(r"[^\W_]+", part)) for part in re.split("[(,]", heading.casefold())]
    for metric in known:
        if {metric.name.replace("_", " "), metric.label.casefold()}.intersection(parts):
            return metric, not metric.higher_is_better
    losses = _LOSS_WORDS | {metric.name for metric in known if not metric.higher_is_better}
    last_words = {part.removesuffix(" rate").rpartition(" ")[2] for part in parts if not part.startswith("neg ")}
    return None, bool(losses & last_words)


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
