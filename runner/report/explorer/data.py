"""Gathering the Explore view's data. Its scores and marks are the cells of the report's own tables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from runner import metrics
from runner.analysis.measure import Measure
from runner.report import style
from runner.report.context import ReportContext
from runner.report.document import Cell
from runner.report.explorer.datasets import dataset_charts
from runner.report.files import csv_files
from runner.report.render import latex_text, markdown
from runner.report.sections.scores import scored_learners, scores_table

FIRST_CHOSEN = 5
"""How many of the best learners stand beside the baseline when the view opens."""
MOST_SCORES = 20_000
"""If all metrics together would have more, only those that the experiment chose are offered."""


def explorer_data(report: ReportContext) -> dict[str, Any] | None:
    """Gather the view's data, ready for JSON; None if no learner has a score."""
    analysis, learners = report.analysis, list(report.learners)
    if not report.compares or not (measures := _offered(report)):
        return None
    in_latin = latex_text.transliteration([*report.labels.values(), *report.datasets])

    def in_each_format(text: str) -> dict[str, Any]:
        latex = latex_text.escape(in_latin(text))
        return {"text": text, "latex": latex, "markdown": markdown.escape(text), "csv": csv_files.escape(text)}

    best = [name for name in measures[0].rankings[None].learners if name != analysis.baseline][:FIRST_CHOSEN]
    return {
        "learners": [in_each_format(report.labels[name]) for name in learners],
        "datasets": [in_each_format(name) for name in report.datasets],
        "baseline": learners.index(analysis.baseline),
        "chosen": [learners.index(name) for name in (best if len(learners) > FIRST_CHOSEN + 2 else learners)],
        "metrics": [_table(report, measure, in_each_format) for measure in measures],
        "charts": [dataset_charts(report, dataset) for dataset in report.datasets.values()],
        "colours": style.COLOURS,
    }


def _offered(report: ReportContext) -> list[Measure]:
    """List the chosen metrics, the others that some fit has a value of, and those of effort."""
    analysis = report.analysis
    has_positive = any(dataset.positive is not None for dataset in report.datasets.values())
    others = [
        metric.name
        for metric in metrics.of_task(report.study.task)
        if (has_positive or not metric.one_class) and analysis.results[metric.name].notna().any()
    ]
    if len(others) * len(report.learners) * len(report.datasets) > MOST_SCORES:
        others = []
    measures = dict.fromkeys([*analysis.metrics, *map(analysis.measure, others), *analysis.efforts.values()])
    return [measure for measure in measures if measure.scores.values.notna().any(axis=None)]


def _table(report: ReportContext, measure: Measure, in_each_format: Callable[[str], Any]) -> dict[str, Any]:
    """Describe a metric's table. A cell is its text, mark, value and standard deviation."""
    table, scale, scores = scores_table(report, measure), report.scale(measure), measure.scores
    shown = scored_learners(report, measure)

    def row(cells: list[Cell], deviations: list[str]) -> dict[str, Any]:
        values = [cell.sort for cell in cells if cell.sort is not None]
        highest_is_best = [cell.sort == max(values) for cell in cells if cell.bold]
        listed = {
            name: [cell.text, cell.mark, _rounded(cell.sort, scale.digits + 3), deviation]
            for name, cell, deviation in zip(shown, cells, deviations, strict=True)
        }
        return {
            "cells": [listed.get(name, ["–", "", None, ""]) for name in report.learners],
            "best": None if not highest_is_best else "max" if any(highest_is_best) else "min",
        }

    rows = []
    spreads = scores.deviations[shown].where(scores.values[shown].notna()).to_numpy().tolist()
    for dataset, (_, *cells), spread in zip(report.datasets, table.body(), spreads, strict=True):
        number = report.scale(measure, dataset).number
        rows.append(row(cells, ["" if np.isnan(each) else number(each) for each in spread]))
    return {
        "name": measure.name,
        "heading": in_each_format(scale.heading),
        "description": measure.metric.description,
        "caption": in_each_format(table.caption),
        "note": in_each_format(table.note),
        "rows": rows,
        "footer": [
            row(cells, [""] * len(cells)) | {"name": in_each_format(name.text)} for name, *cells in table.foot()
        ],
        "meanDigits": None if measure.relative else scale.digits,
        "higherIsBetter": measure.higher_is_better,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return round(value, digits) if value is not None and np.isfinite(value) else None
