"""The base of every table in an experiment file, and the tables that several packages read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

Metric = Literal[
    "accuracy", "balanced_accuracy", "kappa", "mcc", "f1_macro", "f1_weighted", "precision_weighted", "recall_weighted",
    "mcc_weighted", "auc", "log_loss", "brier", "mae", "rmse", "f1", "precision", "recall", "pr_auc",
]  # fmt: skip
ONE_CLASS_METRICS = ("f1", "precision", "recall", "pr_auc")


class Settings(BaseModel):
    """Refuses unknown keys, and values of another type: ``true`` is not a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Limits(Settings):
    """Sizes past which input is refused rather than left to exhaust the machine."""

    cells: PositiveInt = Field(200_000_000, description="rows × attributes of one dataset")
    unzipped_mb: PositiveInt = Field(800, description="size of a file, unzipped or downloaded")
    nesting: PositiveInt = Field(20, description="depth of nested declarations or values")
    tasks: PositiveInt = Field(2_000_000, description="tasks in one plan")
    targets: PositiveInt = Field(1000, description="targets of one EMM dataset")


DEFAULT_LIMITS = Limits()


class ReportOptions(Settings):
    """The ``[report]`` table. None of it causes a refit."""

    baseline: str | None = None
    metrics: list[Metric] = Field(["accuracy"], min_length=1)
    predictions: bool = False
    aggregate: Literal["mean", "pooled"] = "mean"
    alpha: float = Field(0.05, gt=0, lt=1)
    rope: float | None = Field(None, ge=0)
    """Half-width of the region of practical equivalence, in the headline metric's unit; by default 1% of its scale."""
    networks: list[str] = []
    """Datasets for which MultiDN's per-class networks are drawn."""
    published: list[str] = []
    """CSV files of published figures, shown beside ours; ``builtin:NAME`` is a shipped one."""
    claims: Literal["multidn_2008"] | None = None
    """Check a paper's claims against this run."""
    weka_results: list[str] = []
    """Weka result files whose schemes appear beside the learners."""
