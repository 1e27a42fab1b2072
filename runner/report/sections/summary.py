"""The table that sums a study up, a row per learner, and the warnings that must be read with it."""

from typing import Any

import numpy as np

from runner.analysis.families import BASELINE
from runner.analysis.measure import Measure
from runner.report.context import ReportContext, about, best_first, dataset_list, tally
from runner.report.document import Paragraph, Table
from runner.report.formats import number_cells
from runner.report.names import shorten
from runner.study import Study
from runner.words import count

MOST_WARNINGS = 4
HOLM = ", with Holm's correction,"


def summary_table(words: ReportContext) -> Table | None:
    """Best first. None where no learner has a score."""
    analysis, headline = words.analysis, words.analysis.headline
    overall = headline.overall
    order = best_first(overall.means, headline)
    if not order:
        return None
    order += overall.left_out_learners
    datasets = overall.ranks.index.tolist()
    columns: list[tuple[str, str, list[Any]]] = [("", "Learner", [words.labels[name] for name in order])]

    def add(measure: Measure) -> None:
        """Means over the headline's datasets, and none for a learner that lacks one of them."""
        scale, means = words.scale(measure), measure.scores.values.loc[datasets, order].mean(skipna=False)
        marks = None
        if measure.t_tests and len(datasets) == 1:
            marks = [mark.strip("?") for mark in measure.t_tests.marks.loc[datasets[0], order]]
        columns.append(("", scale.heading, scale.cells(means.to_numpy(), marks)))

    for measure in analysis.metrics:
        add(measure)
    if len(datasets) == 1:
        key = [f"Scores on {shorten(datasets[0], 80)}{words.protocol(datasets[0])}."]
        if tested := [measure for measure in analysis.metrics if measure.t_tests]:
            key.append(words.marks_key(tested[0] if len(tested) == 1 else None))
    else:
        key = [f"Means over {len(datasets)} datasets{words.protocol()}."]
        if len(overall.means) > 1:
            columns.append(("", "Mean rank", number_cells(overall.mean_ranks.reindex(order), best="low")))
            key.append(f"Ranks are by {headline.label}, among {len(overall.means)} learners; 1 is best.")
        if family := headline.family(BASELINE):
            pairs = {pair.a: pair for pair in family.pairs if pair.n}
            found, group = [pairs.get(name) for name in order], f"Against {words.baseline}"
            columns.append((group, "W/T/L", [pair and tally(pair.wins, pair.ties, pair.losses) for pair in found]))
            if analysis.baseline in order:
                columns[-1][2][order.index(analysis.baseline)] = "baseline"
            columns.append((group, "p", [pair and words.p_cell(pair.p_adjusted) for pair in found]))
            key.append(
                f"W/T/L counts the datasets with a better, equal and worse {headline.label} than the baseline; p is "
                f"Wilcoxon's{HOLM * (len(pairs) > 1)} and bold if significant at α = {words.alpha:g}."
            )
    key += dict.fromkeys(filter(None, map(words.definition, analysis.metrics)))
    notes = [words.left_out(overall.left_out_learners, overall.left_out_datasets, "means and ranks leave")]
    if overall.left_out_datasets and len(datasets) > 1 and headline.family(BASELINE):
        notes.append("W/T/L and p use every dataset on which the two learners have a score.")
    if times := analysis.costs.get("learning_seconds"):
        add(times)
        key.append("Learning time is per fit.")
        notes.append(words.unlike_times)
    if len(order) > 1:
        key.insert(1, "The best of each column is in bold.")
    groups, headings, cells = zip(*columns, strict=True)
    rows = list(zip(*cells, strict=True))
    return Table("summary", " ".join(key), headings, rows, groups=groups, note=" ".join(notes).strip())


def _datasets_with_thin_folds(study: Study) -> list[str]:
    """None if the headline is a mean over rows, which the size of the folds cannot distort."""
    if study.options.aggregate == "pooled" or study.options.metrics[0] in ("accuracy", "log_loss", "brier", "mae"):
        return []
    n_classes = {info.name: np.count_nonzero(info.class_counts) for info in study.datasets}
    folds = {(fit.dataset, fit.repeat, fit.fold): fit.predictions for fit in study.fits if fit.predictions}
    split_up = {dataset for dataset, _, fold in folds if fold and fold > 1}
    thin = {dataset for (dataset, *_), tested in folds.items() if len(np.unique(tested.actual)) < n_classes[dataset]}
    return [info.name for info in study.datasets if info.name in thin & split_up]


def warnings(words: ReportContext) -> list[Paragraph]:
    """What could make the figures mislead."""
    study, gaps, texts = words.study, words.analysis.gaps, []
    if failed := sum(fit.status != "ok" for fit in study.all_fits):
        texts.append(
            f"{failed:,} of {count(len(study.all_fits), 'fit')} failed or timed out. A learner has no score where it "
            'lacks a fit; "Failed and missing fits" has the reasons.'
        )
    elif gaps:
        texts.append(
            f"Results are missing or incomplete for {words.names(list(dict.fromkeys(gap.learner for gap in gaps)))} on "
            f"{dataset_list(list(dict.fromkeys(gap.dataset for gap in gaps)))}; no score is given there."
        )
    if thin := _datasets_with_thin_folds(study):
        texts.append(
            f"Some test folds of {dataset_list(thin)} lack a class, which distorts a mean of the "
            f'{words.analysis.headline.label} over folds. aggregate = "pooled" under [report] scores all rows together.'
        )
    if study.fit_on == "dataset" and study.learners:
        texts.append(
            'With fit_on = "dataset", missing values were filled in and bins were learned on each whole dataset, test '
            "rows and their classes included. That leaks labels, so these scores are likely to be too good."
        )
    by_text: dict[str, list[str]] = {}
    for dataset in study.datasets:
        for text in dataset.warnings:
            by_text.setdefault(text, []).append(dataset.name)
    if len(by_text) > MOST_WARNINGS:
        named = [dataset.name for dataset in study.datasets if dataset.warnings]
        texts.append(f'There are {len(by_text)} warnings about the data ({dataset_list(named)}); see "Datasets".')
    else:
        texts += [about(names, text) for text, names in by_text.items()]
    return [Paragraph(text, "warning") for text in (*texts, *study.warnings)]
