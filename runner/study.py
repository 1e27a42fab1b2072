"""Everything that a report is made from, whether it comes from our store, from Weka's files or from a score table."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from runner.settings import ReportOptions

Status = Literal["ok", "failed", "timeout"]
Task = Literal["classification", "regression"]


@dataclass
class DatasetInfo:
    """A dataset's summary. What a source does not tell stays empty."""

    name: str
    relation: str = ""
    n_rows: int | None = None
    attributes: list[str] = field(default_factory=list)
    """Names of the attributes that learners saw, without the class."""
    n_numeric: int | None = None
    n_missing: int | None = None
    class_name: str = ""
    classes: list[str] = field(default_factory=list)
    class_counts: list[int] = field(default_factory=list)
    positive: str | None = None
    weighted: bool = False
    validation: str = ""
    """For captions: "stratified 10-fold cross-validation, seed 1"."""
    digest: str = ""
    altered_by: list[str] = field(default_factory=list)
    """The dataset's keys that make it another problem than its file is in Weka's Experimenter."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    task: Task = "classification"
    """In regression the class is numeric, and ``classes`` is empty."""


@dataclass
class LearnerInfo:
    """One learner, after grids are expanded."""

    name: str
    kind: str
    """One of our kinds, "sklearn", "weka" for the real Weka, or "table" for a column of scores."""
    entry: str
    """The name of its ``[[learners]]`` entry, which a grid's variants share."""
    settings: dict[str, Any] = field(default_factory=dict)
    """All of them, defaults included."""
    grid: dict[str, Any] = field(default_factory=dict)
    """This variant's value on each axis along which its entry varies, in the file's order."""
    plain: bool = True
    """False where steps or inner selection make it more than its kind and settings."""
    scheme: str = ""
    """Weka's line, class name and options, where it was given as one."""
    source: str = ""
    """The file or folder that its results were read from; empty for this run's own."""
    notes: list[str] = field(default_factory=list)
    title: str = ""
    """What it is, with what is inside: "AdaBoostM1 (J48)". Empty where the source does not say."""
    description: str = ""
    """Its words in a methods paragraph: the method and its paper, every step, and the settings that were changed."""


@dataclass
class Predictions:
    """One fit's scored test rows, in test order."""

    rows: np.ndarray | None
    """Row numbers from 0; None where the source does not give them."""
    actual: np.ndarray
    predicted: np.ndarray
    """Like ``actual``: int32 class codes or, for a numeric class, float64 values."""
    probabilities: np.ndarray | None
    """Rows × declared classes; None where the learner or source gives none."""
    scores: np.ndarray | None = None
    """Decision scores of the same shape, which ``auc`` prefers."""
    weights: np.ndarray | None = None
    training_mean: float | None = None
    """For a numeric class, its weighted mean in the training rows, with which relative errors compare."""


@dataclass
class Fit:
    """One learner on one split of one dataset."""

    dataset: str
    learner: str
    repeat: int = 1
    fold: int = 1
    """From 1; 0 where the source gives only one figure for the whole validation."""
    share: float = 100.0
    """Percent of the training rows used. Below 100, the fit is a point of a learning curve and nothing else."""
    folds: str = ""
    """Names the family of splits. Two fits are paired only if this is equal and not empty, and so are repeat and fold.

    Weka's own are "cv:10:1" (folds, seed of repeat 1) and "split:66:1"; for all others it is a hash of the rows.
    """
    status: Status = "ok"
    error: str = ""
    n_train: float | None = None
    n_test: float | None = None
    predictions: Predictions | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    """Columns of results.csv that a source gives ready-made, in place of predictions."""
    prepare_seconds: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """``calls``, ``complexity``, ``blankets`` ([class][attribute] → positions in ``attributes``), ``selected``, …"""
    machine: dict[str, str] = field(default_factory=dict)
    """"cpu", "python", and the version of each library."""


@dataclass
class TaskResult:
    """One stored task of an EMM run."""

    identity: dict[str, Any]
    status: Status
    error: str = ""
    value: dict[str, Any] | None = None
    seconds: float = 0.0


@dataclass
class Mining:
    """One dataset's EMM run."""

    dataset: str
    overview: dict[str, Any]
    """The dataset's summary and the settings."""
    results: list[TaskResult]


@dataclass
class Study:
    """A whole experiment or comparison. Lists are in the order in which the user gave them."""

    title: str
    datasets: list[DatasetInfo] = field(default_factory=list)
    learners: list[LearnerInfo] = field(default_factory=list)
    fits: list[Fit] = field(default_factory=list)
    minings: list[Mining] = field(default_factory=list)
    options: ReportOptions = field(default_factory=ReportOptions)
    fit_on: Literal["fold", "dataset"] | None = None
    score: Literal["higher", "lower"] | None = None
    """Set for a plain score table, whose figures are the metric ``score``: which way is better."""
    published: dict[str, str] = field(default_factory=dict)
    """The text of each file in ``options.published``, by that name."""
    experiment_name: str = ""
    experiment_text: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
