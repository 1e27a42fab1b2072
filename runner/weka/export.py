"""A study's fits as the results file that the Experimenter's Analyse panel opens."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from runner import metrics
from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Attribute, Dataset
from runner.schemes.short_lines import split_scheme
from runner.schemes.words import join_options
from runner.study import Fit, Predictions, Study
from runner.weka.columns import FIRST_CLASS, FOLD_FAMILY, OUR_VERSION
from runner.weka.learners import weka_line

_ORDER = {
    "classification": "Number_correct Number_incorrect Number_unclassified Percent_correct Percent_incorrect "
    "Percent_unclassified Kappa_statistic Mean_absolute_error Root_mean_squared_error Weighted_avg_IR_precision "
    "Weighted_avg_IR_recall Weighted_avg_F_measure Weighted_avg_matthews_correlation Weighted_avg_area_under_ROC "
    "Unweighted_macro_avg_F_measure IR_precision IR_recall F_measure Area_under_PRC Matthews_correlation "
    "Area_under_ROC UserCPU_Time_training UserCPU_Time_testing Balanced_accuracy Log_loss Brier_score",
    "regression": "Mean_absolute_error Root_mean_squared_error Relative_absolute_error Root_relative_squared_error "
    "Correlation_coefficient UserCPU_Time_training UserCPU_Time_testing",
}
"""The columns after the keys and sizes. Weka's tester takes a column by its number, so others go after these."""


def format_results(study: Study, results: pd.DataFrame) -> str:
    """Write the text of weka_results.arff. ``results`` is `results_frame` of the study.

    The first thirteen columns are Weka's, in its order, so commands that number them work on both. A failed fit has
    missing values, and Weka leaves that fold out of its tests.
    """
    keys = _keys(study)
    columns = keys | _values(study, results.iloc[: len(study.fits)])
    frame, attributes = pd.DataFrame(columns | {FOLD_FAMILY: [_fold_family(fit) for fit in study.fits]}), []
    for name in frame.columns:
        if name in (*keys, FOLD_FAMILY):
            values = tuple(dict.fromkeys(frame[name].tolist()))
            values = tuple(sorted(values, key=int)) if name in ("Key_Run", "Key_Fold") else values
            frame[name] = pd.Categorical(frame[name], categories=values)
            attributes.append(Attribute(name, "nominal", values))
        else:
            attributes.append(Attribute(name, "numeric"))
    return format_arff(Dataset("InstanceResultListener", attributes, frame))


def _fold_family(fit: Fit) -> str:
    """Write a fit's split scheme. Its seed is always 1, because ``Key_Run`` holds the run, and run r has seed r."""
    scheme = fit.split_scheme
    if fit.fold is None or not scheme.is_known:
        return "unknown"
    return scheme.digest or replace(scheme, seed=1).encode()


def _keys(study: Study) -> dict[str, list[str]]:
    schemes: dict[str, tuple[str, str]] = {}
    for learner in study.learners:
        line = weka_line(learner, study)
        name, options = split_scheme(line) if line else (learner.name, [])
        key = name, join_options(options)
        schemes[learner.name] = (learner.name, "") if key in schemes.values() else key
    return {
        "Key_Dataset": _dataset_keys(study),
        "Key_Run": [str(fit.run) for fit in study.fits],
        "Key_Fold": [str(fit.fold or 0) for fit in study.fits],
        "Key_Scheme": [schemes[fit.learner][0] for fit in study.fits],
        "Key_Scheme_options": [schemes[fit.learner][1] for fit in study.fits],
        "Key_Scheme_version_ID": [OUR_VERSION + fit.learner for fit in study.fits],
    }


def _dataset_keys(study: Study) -> list[str]:
    """Name datasets by their relation, if it is distinct. Weka pairs by run and fold, so other splits are renamed."""
    uses = Counter(name for info in study.datasets for name in {info.relation, info.name})
    names = {i.name: i.relation if i.relation and uses[i.relation] == 1 else i.name for i in study.datasets}
    numbers: dict[str, dict[object, int]] = defaultdict(dict)
    keys = []
    for fit in study.fits:
        seen, splits = numbers[fit.dataset], fit.split_scheme if fit.split_scheme.is_known else fit.learner
        number = seen.setdefault(splits if fit.fold else None, len(seen) + 1)
        keys.append(names[fit.dataset] if number == 1 else f"{names[fit.dataset]} (splits {number})")
    return keys


def _values(study: Study, results: pd.DataFrame) -> dict[str, np.ndarray]:
    """The numeric columns. One without any value is left out, unless Weka's own files have it in that place."""

    def ours(name: str) -> np.ndarray:
        return results[name].to_numpy(dtype=float, copy=True) if name in results else np.full(len(results), np.nan)

    task = study.task
    values = {"UserCPU_Time_training": ours("learning_seconds"), "UserCPU_Time_testing": ours("predict_seconds")}
    counts = sorted(metric.name for metric in metrics.efforts() if metric.unit != "s")
    values |= {f"measure{name.title()}": ours(name) for name in counts}
    for metric in metrics.of_task(task):
        values[metric.weka or metric.name.replace("brier", "brier_score").capitalize()] = ours(metric.name)
    if task == "classification":
        zero = np.where(np.isnan(ours("accuracy")), np.nan, 0.0)
        values |= {"Number_correct": ours("n_correct"), "Number_incorrect": ours("n_test") - ours("n_correct")}
        values |= {"Percent_incorrect": 100 - ours("accuracy"), "Number_unclassified": zero}
        values |= {"Percent_unclassified": zero}
        _score_as_weka(study, values)
    order = _ORDER[task].split()
    always = order[: order.index("UserCPU_Time_training")]
    return {
        "Date_time": np.full(len(results), np.nan),
        "Number_of_training_instances": ours("n_train"),
        "Number_of_testing_instances": ours("n_test"),
        **{name: values[name] for name in (*order, *values) if name in always or not np.isnan(values[name]).all()},
    }


def _score_as_weka(study: Study, values: dict[str, np.ndarray]) -> None:
    """Compute again the columns that mean something else in Weka.

    Its one-class columns are for the first declared class, whatever our ``positive`` is. Its ROC area ranks rows by
    their probabilities, even where those are shares of votes and we have decision scores.
    """
    datasets = {info.name: info for info in study.datasets}
    rows = [fit.predictions if fit.status == "ok" else None for fit in study.fits]
    voted = [i for i, found in enumerate(rows) if found and not (found.scores is None or found.probabilities is None)]
    by_votes = (metrics.scorable(_without_scores(study.fits[i]), datasets[study.fits[i].dataset]) for i in voted)
    values["Weighted_avg_area_under_ROC"][voted] = metrics.score_all(by_votes)["auc"]
    computed = metrics.score_all(_first_against_rest(found) if found else None for found in rows)
    is_first = [(info := datasets[fit.dataset]).positive in (FIRST_CLASS, *info.classes[:1]) for fit in study.fits]
    columns = {metric.weka: metric.name for metric in metrics.of_task("classification") if metric.one_class}
    for column, name in (columns | {"Matthews_correlation": "mcc", "Area_under_ROC": "auc"}).items():
        given = np.where(is_first, values.get(column, np.nan), np.nan)
        values[column] = np.where([found is None for found in rows], given, computed[name])


def _without_scores(fit: Fit) -> Predictions:
    found = fit.predictions
    assert found is not None
    return Predictions(None, found.actual, found.predicted, found.probabilities, weights=found.weights)


def _first_against_rest(found: Predictions) -> metrics.Scorable:
    ranking = found.scores if found.probabilities is None else found.probabilities
    scores = None if ranking is None else np.column_stack([ranking[:, 0], -ranking[:, 0]])
    actual, predicted = ((codes != 0).astype(np.int32) for codes in (found.actual, found.predicted))
    return metrics.Scorable(Predictions(None, actual, predicted, None, scores=scores, weights=found.weights), 2, 0)
