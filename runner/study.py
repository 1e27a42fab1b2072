"""Everything that a report is made from, whether it comes from our store, from Weka's files or from a score table."""

import re
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from runner.settings import ReportOptions

Status = Literal["ok", "failed", "timeout", "not run"]
Task = Literal["classification", "regression"]


@dataclass
class DatasetInfo:
    """A dataset's summary. What a source does not tell stays empty."""

    name: str
    _: KW_ONLY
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
    """One of our kinds, "sklearn", "weka" for a class of Weka's, or "table" for a column of scores."""
    entry: str
    """The name of its ``[[learners]]`` entry, which a grid's variants share."""
    _: KW_ONLY
    settings: dict[str, Any] = field(default_factory=dict)
    """All of them, defaults included."""
    grid: dict[str, Any] = field(default_factory=dict)
    """This variant's value on each axis along which its entry varies, in the file's order."""
    plain: bool = True
    """False where steps or inner selection make it more than its kind and settings."""
    named: bool = False
    """True if the user gave its entry a name, which a report then keeps as it is."""
    scheme: str = ""
    """Weka's line, class name and options, where it was given as one."""
    source: str = ""
    """The file or folder that its results were read from; empty for this run's own."""
    imported: bool = False
    """True if its results were read from Weka's files or a score table, false if a run of ours fitted it."""
    notes: list[str] = field(default_factory=list)
    title: str = ""
    """What it is, with what is inside: "AdaBoostM1 (J48)". Empty where the source does not say."""
    description: str = ""
    """Its words in a methods paragraph: the method and its paper, every step, and the settings that were changed."""
    references: list[str] = field(default_factory=list)
    """The works that ``description`` cites, each in full."""
    caveat: str = ""
    """A sentence that must be read with its scores, such as that it is a reconstruction."""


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
    training_mean: float | np.ndarray | None = None
    """For a numeric class, its weighted mean in the training rows, with which relative errors compare. Pooled folds
    have one per row."""


@dataclass(frozen=True, kw_only=True)
class SplitScheme:
    """How a dataset was split into training and test rows, as far as the source tells."""

    method: Literal["cv", "holdout", "other"] = "other"
    """Weka's cross-validation, its percentage split, or anything else, such as grouped folds or a test file."""
    n_folds: int | None = None
    train_percent: float | None = None
    seed: int | None = None
    """That of repeat 1. Each further repeat adds one."""
    digest: str = ""
    """A hash of the test rows, for other splits than Weka's."""
    variant: int = 1
    """Tells apart splits that have the same description but other rows."""

    @property
    def is_known(self) -> bool:
        """Whether it fixes the rows. Two fits are paired if it does and their scheme, repeat and fold are equal."""
        return self.seed is not None or bool(self.digest)

    def encode(self) -> str:
        """Write it as a store or an export holds it: "cv:10:1", "split:66:1", a hash, or nothing if it is not known."""
        if self.seed is None:
            return self.digest
        if self.method == "cv":
            return f"cv:{self.n_folds or '?'}:{self.seed}"
        return f"split:{f'{self.train_percent:g}' if self.train_percent else '?'}:{self.seed}"

    @classmethod
    def decode(cls, text: str) -> "SplitScheme":
        """Read what `encode` wrote."""
        if found := re.fullmatch(r"cv:(?:(\d{1,9})|\?):(-?\d{1,12})", text):
            return cls(method="cv", n_folds=int(found[1]) if found[1] else None, seed=int(found[2]))
        if found := re.fullmatch(r"split:(?:(\d+(?:\.\d+)?)|\?):(-?\d{1,12})", text):
            return cls(method="holdout", train_percent=float(found[1]) if found[1] else None, seed=int(found[2]))
        return cls(digest=text)


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a fit in a merged study comes from."""

    source: str
    """The short name of the file or folder."""
    match: str
    """A name shared by all the sources' copies of its learner."""


@dataclass
class Fit:
    """One learner on one split of one dataset."""

    dataset: str
    learner: str
    _: KW_ONLY
    repeat: int = 1
    fold: int | None = 1
    """From 1. None where the source gives only one value for the whole validation; results.csv then has 0."""
    aggregation: Literal["pooled", "mean", "unstated"] = "pooled"
    """How such a value was formed: from all test rows together, as the mean over folds, or in an unstated way."""
    share: float = 100.0
    """Percent of the training rows used; below 100 in `Study.curve_fits` only."""
    split_scheme: SplitScheme = SplitScheme()
    origin: Origin | None = None
    """Set when sources are merged."""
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
    """What the learner reports of its model, such as ``calls``, ``leaves`` or ``selected``."""
    machine: dict[str, str] = field(default_factory=dict)
    """"cpu", "python", and the version of each library."""

    @property
    def run(self) -> int:
        """The run of Weka's Experimenter, which is also the seed. On other splits than Weka's, the repeat."""
        seed = self.split_scheme.seed
        return self.repeat if seed is None else self.repeat + seed - 1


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
    """Those that used all their training rows."""
    _: KW_ONLY
    curve_fits: list[Fit] = field(default_factory=list)
    """The points of learning curves: fits on a share of the training rows."""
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

    @property
    def all_fits(self) -> list[Fit]:
        """``fits`` with each split's ``curve_fits`` before its own: the rows of results.csv."""
        if not self.curve_fits:
            return self.fits
        order = {dataset.name: position for position, dataset in enumerate(self.datasets)}
        return sorted(self.curve_fits + self.fits, key=lambda f: (order[f.dataset], f.repeat, f.fold or 0, f.share))

    @property
    def task(self) -> Task:
        """That of its datasets; a study has only one."""
        return self.datasets[0].task if self.datasets else "classification"
