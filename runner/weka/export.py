"""A study's fits as the results file that the Experimenter's Analyse panel opens."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from runner.analysis.results import scorable
from runner.comparing.matching import scheme_of
from runner.comparing.splits import run_of
from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Attribute, Dataset
from runner.metrics.classification import Scorable, score_all
from runner.schemes.lines import split_scheme
from runner.schemes.words import join_options
from runner.settings import ONE_CLASS_METRICS
from runner.study import Fit, Predictions, Study
from runner.weka.columns import FIRST_CLASS, FOLD_FAMILY, METRIC_OF, OUR_VERSION

_FIRST_CLASS = {column: metric for column, metric in METRIC_OF.items() if metric in ONE_CLASS_METRICS} | {
    "Matthews_correlation": "mcc",
    "Area_under_ROC": "auc",
}
_OURS = {
    "UserCPU_Time_training": "learning_seconds",
    "UserCPU_Time_testing": "predict_seconds",
    "Balanced_accuracy": "balanced_accuracy",
    "Log_loss": "log_loss",
    "Brier_score": "brier",
    "measureCalls": "calls",
    "measureComplexity": "complexity",
    "Score": "score",
}


def format_results(study: Study, results: pd.DataFrame) -> str:
    """The text of weka_results.arff. ``results`` is `results_frame` of the study.

    The first thirteen columns are Weka's, in its order, so commands that number them work on both. A failed fit has
    missing figures, and Weka leaves that fold out of its tests.
    """
    fits, results = study.fits, results.iloc[: len(study.fits)]
    keys = _keys(study, fits)
    columns = keys | _figures(study, fits, results) | {FOLD_FAMILY: [_family(fit) for fit in fits]}
    frame, attributes = pd.DataFrame(columns), []
    for name in frame.columns:
        if name in (*keys, FOLD_FAMILY):
            values = tuple(dict.fromkeys(frame[name].tolist()))
            values = tuple(sorted(values, key=int)) if name in ("Key_Run", "Key_Fold") else values
            frame[name] = pd.Categorical(frame[name], categories=values)
            attributes.append(Attribute(name, "nominal", values))
        else:
            attributes.append(Attribute(name, "numeric"))
    return format_arff(Dataset("InstanceResultListener", attributes, frame))


def _family(fit: Fit) -> str:
    """With runs counted as Weka counts them, each of its families starts at seed 1."""
    scheme = fit.split_scheme
    if fit.fold is None or not scheme.is_known:
        return "unknown"
    return scheme.digest or replace(scheme, seed=1).encode()


def _keys(study: Study, fits: list[Fit]) -> dict[str, list[str]]:
    schemes: dict[str, tuple[str, str]] = {}
    for learner in study.learners:
        line = scheme_of(learner, study)
        name, options = split_scheme(line) if line else (learner.name, [])
        key = name, join_options(options)
        schemes[learner.name] = (learner.name, "") if key in schemes.values() else key
    return {
        "Key_Dataset": _dataset_keys(study, fits),
        "Key_Run": [str(run_of(fit)) for fit in fits],
        "Key_Fold": [str(fit.fold or 0) for fit in fits],
        "Key_Scheme": [schemes[fit.learner][0] for fit in fits],
        "Key_Scheme_options": [schemes[fit.learner][1] for fit in fits],
        "Key_Scheme_version_ID": [OUR_VERSION + fit.learner for fit in fits],
    }


def _dataset_keys(study: Study, fits: list[Fit]) -> list[str]:
    """Relation names, where they are distinct. Weka pairs by run and fold alone, so other splits get another name."""
    relations = Counter(name for info in study.datasets for name in {info.relation, info.name})
    names = {
        info.name: info.relation if info.relation and relations[info.relation] == 1 else info.name
        for info in study.datasets
    }
    families: dict[str, dict[object, int]] = defaultdict(dict)
    keys = []
    for fit in fits:
        seen = families[fit.dataset]
        number = seen.setdefault(
            (fit.split_scheme if fit.split_scheme.is_known else fit.learner) if fit.fold else "", len(seen) + 1
        )
        keys.append(names[fit.dataset] + f" (splits {number})" * (number > 1))
    return keys


def _figures(study: Study, fits: list[Fit], results: pd.DataFrame) -> dict[str, np.ndarray]:
    def ours(name: str) -> np.ndarray:
        return results[name].to_numpy(dtype=float, copy=True)

    none = np.where(np.isnan(ours("accuracy")), np.nan, 0.0)
    figures = {
        "Date_time": np.full(len(fits), np.nan),
        "Number_of_training_instances": ours("n_train"),
        "Number_of_testing_instances": ours("n_test"),
        "Number_correct": ours("n_correct"),
        "Number_incorrect": ours("n_test") - ours("n_correct"),
        "Number_unclassified": none,
        "Percent_correct": ours("accuracy"),
        "Percent_incorrect": 100 - ours("accuracy"),
        "Percent_unclassified": none,
        **{column: ours(metric) for column, metric in METRIC_OF.items()},
    }
    datasets = {info.name: info for info in study.datasets}
    seen = [_as_weka_sees(fit) for fit in fits]
    voted = [i for i, fit in enumerate(fits) if seen[i] is not fit.predictions and fit.status == "ok"]
    by_votes = score_all([scorable(found, datasets[fits[i].dataset]) for i in voted if (found := seen[i])])
    figures["Weighted_avg_area_under_ROC"][voted] = by_votes["auc"]
    first_class = score_all([_first_against_rest(found) if found else None for found in seen])
    is_first = [(info := datasets[fit.dataset]).positive in (FIRST_CLASS, *info.classes[:1]) for fit in fits]
    for column, metric in _FIRST_CLASS.items():
        given = np.where(is_first, figures.get(column, np.nan), np.nan)
        figures[column] = np.where([found is None for found in seen], given, first_class[metric])
    return figures | {
        column: ours(name) for column, name in _OURS.items() if name in results and results[name].notna().any()
    }


def _as_weka_sees(fit: Fit) -> Predictions | None:
    """Weka ranks rows by probabilities, even where those are shares of votes."""
    found = fit.predictions if fit.status == "ok" else None
    if found and found.scores is not None and found.probabilities is not None:
        return replace(found, scores=None)
    return found


def _first_against_rest(found: Predictions) -> Scorable:
    """The Experimenter's one-class columns are for the first declared class, whatever our ``positive`` is."""
    ranking = found.scores if found.probabilities is None else found.probabilities
    scores = None if ranking is None else np.column_stack([ranking[:, 0], -ranking[:, 0]])
    actual, predicted = ((codes != 0).astype(np.int32) for codes in (found.actual, found.predicted))
    return Scorable(Predictions(None, actual, predicted, None, scores, found.weights), 2, 0)
