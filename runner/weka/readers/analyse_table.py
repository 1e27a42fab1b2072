"""The table that the Experimenter's Analyse panel prints: a mean per dataset and scheme."""

import math
import re

from runner import metrics
from runner.errors import InputError
from runner.schemes.short_lines import split_scheme
from runner.schemes.words import join_options
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, Study
from runner.weka.columns import FIRST_CLASS
from runner.weka.learners import weka_learner
from runner.words import unused_name

HEADER = re.compile(r"^Tester:[ \t]+weka\.", re.MULTILINE)

_BETTER = "give the results file (ARFF or CSV) that it was made from"
_ROW = re.compile(r"(.{1,500}?) *+\(\d++\)([^|]*+\|.*)")
_DEVIATION_OR_MARK = re.compile(r"\([^()]*\)|[v*|]")


def read_analysis(text: str, source: str) -> Study:
    """Read the table, with the key of schemes below it."""
    lines = text.split("\n")
    column = next((line.split()[1:] for line in lines if line.startswith("Analysing:")), ["nothing"])
    top = next((i for i, line in enumerate(lines) if re.match(r"Dataset +\(\d+\)", line)), None)
    if top is None or len(HEADER.findall(text)) > 1:
        raise InputError(f"{source} is from Weka's Analyse panel, but is not one plain table of scores; {_BETTER}")
    known = (*metrics.of_task("classification"), *metrics.of_task("regression"))
    if not (candidates := [metric for metric in known if [metric.weka] == column]):
        raise InputError(f"{source} analyses {' '.join(column)}, which is not one of our metrics; {_BETTER}")
    body = [(number, line) for number, line in enumerate(lines[top + 1 :], top + 2) if line.strip()][1:]
    end = next((i for i, (_, line) in enumerate(body) if line.startswith("---")), 0)
    key = {found[1]: line for _, line in body[end:] if (found := re.match(r"\((\d+)\) \S+ '.*' -?\d+\s*$", line))}
    shown = re.findall(r"(?<!\S)\((\d+)\)", lines[top])
    if not end or not all(number in key for number in shown):
        raise InputError(f"{source}, line {top + 1}: the table or its key of schemes is incomplete; is it cut off?")
    name = candidates[0].name
    study = Study(source, options=ReportOptions(metrics=[name]))
    for number in shown:
        try:
            class_name, options = split_scheme(key[number])
            learner = weka_learner(join_options([class_name, *options]), source)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        learner.name = learner.entry = unused_name(learner.name, (other.name for other in study.learners))
        study.learners.append(learner)
    for line_number, line in body[:end]:
        _read_row(line, study, name, f"{source}, line {line_number}")
    _settle_task(study, candidates)
    study.notes.append(f"{source} has rounded means and no folds; for tests per dataset, {_BETTER}.")
    return study


def _read_row(line: str, study: Study, metric: str, place: str) -> None:
    row = _ROW.fullmatch(line)
    cells = _DEVIATION_OR_MARK.sub(" ", row[2]).replace(",", ".").split() if row else []
    if not row or len(cells) != len(study.learners) or not all(re.fullmatch(r"-?\d{1,30}(\.\d+)?", c) for c in cells):
        raise InputError(f"{place}: this row lacks a mean for each of {len(study.learners)} schemes; {_BETTER}")
    name = re.sub(r"^\((\d+)\)$", r"dataset \1", row[1].strip("'"))
    name = re.sub(r"^\(\d+\) +", "", name)
    if any(dataset.name == name for dataset in study.datasets):
        raise InputError(f'{place}: a second dataset that Weka shortened to "{name}"; {_BETTER}')
    study.datasets.append(DatasetInfo(name, relation="" if row[1].endswith(")") else name))
    study.fits += [
        Fit(name, learner.name, fold=None, aggregation="mean", metrics={metric: float(cell)})
        for learner, cell in zip(study.learners, cells, strict=True)
    ]


def _settle_task(study: Study, candidates: list[metrics.Metric]) -> None:
    """Both tasks have some of Weka's columns, such as the RMSE. An error of probabilities is never above 1."""
    highest = max(value for fit in study.fits for value in fit.metrics.values())
    metric = next((metric for metric in candidates if highest <= (metric.maximum or math.inf)), None)
    if metric is None:
        raise InputError(f"{study.title}: a {candidates[0].weka} cannot be {highest:g}; {_BETTER}")
    if metric is not candidates[-1]:
        study.notes.append(f"No {metric.weka} in {study.title} is above 1, so its classes are taken to be nominal.")
    for info in study.datasets:
        info.task = "regression" if metric.task == "regression" else "classification"
        info.positive = FIRST_CLASS if metric.one_class else None
