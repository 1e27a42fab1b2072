"""The ``[report]`` table's links to the rest of an experiment, and the files that it names."""

from dataclasses import replace
from pathlib import Path

from runner.analysis.comparison import Analysis, chosen_metrics
from runner.datasets.text import read_text
from runner.errors import InputError, suggest
from runner.experiment.file.reader import ExperimentFile
from runner.metrics import cost_matrix, cost_problem, of_task
from runner.paths import resolve_path
from runner.study import Study


def read_attachments(file: ExperimentFile, study: Study) -> tuple[dict[str, str], dict[str, str]]:
    """The texts of the published tables and of the Weka result files. Whatever would stop the report is refused now."""
    options, limits = study.options, file.experiment.limits
    published = {}
    for name in options.published:
        from runner.analysis.published import parse_published, resolve

        published[name] = read_text(resolve(name, file.folder), limits=limits)
        parse_published(published[name], name)
    paths = {name: resolve_path(name, file.folder) for name in options.weka_results}
    weka_results = {name: read_text(path, limits=limits) for name, path in paths.items()}

    merged = with_weka_results(study, weka_results)
    learners = merged.learners
    try:
        Analysis(merged)
    except InputError as error:
        key, _, problem = str(error).partition(" ")
        raise file.error(tuple(key.split(".")), problem) from None
    datasets = [info.name for info in study.datasets]
    for name in options.networks:
        if name not in datasets:
            raise file.error(("report", "networks"), f'names "{name}", which is no dataset; {suggest(name, datasets)}')
    if options.networks and not any(info.kind == "multidn" for info in learners):
        raise file.error(("report", "networks"), 'draws the networks of a learner of kind "multidn", and there is none')
    if problem := metrics_problem(study):
        raise file.error(("report", "metrics"), problem)
    if problem := cost_problem(options.costs, study.datasets):
        raise file.error(("report", "costs"), problem)
    return published, weka_results


def metrics_problem(study: Study) -> str:
    """Say why the chosen metrics do not fit the datasets; nothing if they do."""
    known = {metric.name: metric for metric in of_task(study.task)}
    lacking = [info for info in study.datasets if info.positive is None]
    for position, name in enumerate(chosen_metrics(study) if study.datasets else []):
        if name not in known:
            kind = "numeric" if study.task == "regression" else "nominal"
            return f'has "{name}", which is not a metric for a {kind} class; the choices are {", ".join(known)}'
        if known[name].one_class and lacking and (position == 0 or len(lacking) == len(study.datasets)):
            example = lacking[0].classes[-1] if lacking[0].classes else "…"
            return (
                f'has "{name}", which is about one class; give dataset "{lacking[0].name}" one in the experiment file, '
                f'such as positive = "{example}", and run that'
            )
    unpriced = [info for info in study.datasets if not cost_matrix(study.options.costs, info.name, info.classes)]
    if "cost" in study.options.metrics and unpriced:
        example = '{ actual = "…", predicted = "…", cost = 5 }'
        return f'has "cost", but no costs apply to dataset "{unpriced[0].name}"; add costs = [{example}] to [report]'
    return ""


def with_weka_results(study: Study, texts: dict[str, str]) -> Study:
    """The study with the schemes of Weka's result files beside its own learners."""
    if not texts:
        return study
    from runner.comparing.merge import merge
    from runner.comparing.sources import parse_source

    merged = merge([study, *(parse_source(text, Path(name).name) for name, text in texts.items())])
    kept = ("title", "minings", "options", "published", "experiment_name", "experiment_text")
    return replace(merged, **{name: getattr(study, name) for name in kept})
