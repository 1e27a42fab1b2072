"""The study that ``compare`` reports on: the merged sources, with the user's choices applied and checked."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from runner import metrics
from runner.analysis.results import results_frame
from runner.comparing.matching import learner_members
from runner.comparing.merge import common_task, merge
from runner.comparing.score_table import stated_metric
from runner.errors import InputError, suggest
from runner.settings import ReportOptions
from runner.study import Study


def compare_studies(
    studies: list[Study],
    *,
    wanted: list[str],
    baseline: str | None,
    positive: str | None,
    matches: Sequence[str],
) -> Study:
    """Merge the sources. ``wanted`` are the metrics that the user asked for; by default, the first source chooses."""
    task, results = common_task(studies), [study for study in studies if not study.score]
    if unknown := [name for name in wanted if name not in metrics.names()]:
        raise InputError(f'--metrics has "{unknown[0]}"; {metrics.suggest_metric(unknown[0])}')
    if results:
        stated = [name for study in studies if study.score and (name := stated_metric(study))]
        own = results[0].options.metrics if "metrics" in results[0].options.model_fields_set else []
        wanted = wanted or list(dict.fromkeys([*stated[:1], *own])) or [metrics.default(task).name]
        wanted = [metrics.find(name, task).name for name in wanted]
    elif wanted:
        _check_direction(wanted[0], studies[0])
    shared = studies[0].options.model_dump(include={"aggregate", "alpha", "metrics"}, exclude_unset=True)
    shared["costs"] = next((study.options.costs for study in studies if study.options.costs), [])
    if wanted:
        shared["metrics"] = wanted
    options = ReportOptions(**shared)
    if positive is not None:
        studies = _with_positive(studies, positive)
    study = merge(studies, matches, options)
    names = ", ".join(PurePath(each.title).name for each in studies) if len(studies) < 4 else f"{len(studies)} sources"
    study = replace(
        study, title=f"Comparison of {names}", minings=[], published={}, experiment_name="", experiment_text=""
    )
    study.options = options.model_copy(update={"baseline": _baseline(study, baseline, studies[0].options.baseline)})
    if results and results_frame(study)[wanted[0]].isna().all():
        advice = "; name its class with --positive" if metrics.find(wanted[0], task).one_class else ""
        raise InputError(f"no source has values for {wanted[0]}{advice}")
    return study


def _check_direction(name: str, table: Study) -> None:
    metric = next(m for task in ("classification", "regression") for m in metrics.of_task(task) if m.name == name)
    if stated_metric(table) not in (None, name):
        raise InputError(f"--metrics is {name}, but the heading of {table.title} says {stated_metric(table)}")
    if metric.higher_is_better != (table.score == "higher"):
        advice = "leave out" if metric.higher_is_better else "add"
        raise InputError(f"if the tables hold {name}, {advice} --lower-is-better")


def _with_positive(studies: list[Study], positive: str) -> list[Study]:
    classes = dict.fromkeys(name for study in studies for info in study.datasets for name in info.classes)
    if positive not in classes:
        raise InputError(f'--positive is "{positive}", a class that no source names; {suggest(positive, classes)}')
    return [
        replace(study, datasets=[replace(d, positive=positive) if positive in d.classes else d for d in study.datasets])
        for study in studies
    ]


def _baseline(study: Study, asked: str | None, default: str | None) -> str | None:
    """Find the learner that the user means by a name, a title or any spelling of its line."""
    names = list(dict.fromkeys(name for info in study.learners for name in (info.name, info.entry)))
    if asked is None or asked in names:
        return asked or (default if default in names else None)
    for member in learner_members({"": study}):
        if member.answers_to(asked):
            return member.info.name
    raise InputError(f'--baseline is "{asked}"; {suggest(asked, names)}')
