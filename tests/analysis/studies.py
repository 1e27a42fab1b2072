"""Small studies for the tests of the analysis."""

from itertools import product

import numpy as np

from runner.report.document import Table, walk
from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo, Predictions, SplitScheme, Study

STRATEGIES = ["none", "best_logl", "threshold_logl", "first", "intersection", "union"]


def score_table(columns, score="higher", **options):
    """A figure per learner and dataset; None is a missing cell."""
    datasets = [f"d{number + 1}" for number in range(len(next(iter(columns.values()))))]
    fits = [
        Fit(dataset, learner, fold=None, metrics={"score": value})
        for learner, values in columns.items()
        for dataset, value in zip(datasets, values, strict=True)
        if value is not None
    ]
    return study_of(fits, datasets, score=score, options=ReportOptions(**options))


def study_of(fits, datasets=None, learners=None, **fields):
    datasets = datasets or dict.fromkeys(fit.dataset for fit in fits)
    learners = learners or [LearnerInfo(name, "table", name) for name in dict.fromkeys(fit.learner for fit in fits)]
    infos = [each if isinstance(each, DatasetInfo) else DatasetInfo(each) for each in datasets]
    whole, partial = [fit for fit in fits if fit.share == 100], [fit for fit in fits if fit.share < 100]
    return Study("A study", infos, learners, whole, curve_fits=partial, **fields)


def folds_of(dataset, learner, values, metric="accuracy", **fields):
    """One cross-validation with ready-made figures."""
    scheme = SplitScheme.decode(fields.pop("folds", f"cv:{len(values)}:1"))
    fields = {"split_scheme": scheme, "n_train": 10 * (len(values) - 1), "n_test": 10} | fields
    return [Fit(dataset, learner, fold=i + 1, metrics={metric: value}, **fields) for i, value in enumerate(values)]


def grid(entry, kind="multidn", settings=None, **axes):
    variants = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    names = [f"{entry} ({', '.join(f'{key}={value}' for key, value in each.items())})" for each in variants]
    return [
        LearnerInfo(name, kind, entry, settings=(settings or {}) | each, grid=each)
        for name, each in zip(names, variants, strict=True)
    ]


def hard(actual, predicted):
    """Predictions without probabilities."""
    return Predictions(np.arange(len(actual)), np.array(actual), np.array(predicted), None)


def tables_of(sections):
    """The text of every table's rows and footer, by the table's name."""
    tables = [block for block in walk(sections) if isinstance(block, Table)]
    return {t.name: [[cell.text + cell.mark for cell in row] for row in t.body() + t.foot()] for t in tables}
