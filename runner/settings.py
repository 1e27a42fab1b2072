"""The base of every table in an experiment file, and the tables that several packages read."""

from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, model_validator

from runner import metrics

ONE_CLASS_METRICS = tuple(metric.name for metric in metrics.of_task("classification") if metric.one_class)


def _known_metric(name: str) -> str:
    if name.lower() not in metrics.names():
        raise ValueError(f'is "{name}"; {metrics.suggest_metric(name)}')
    return name.lower()


MetricName = Annotated[str, AfterValidator(_known_metric)]


def _as_declared(value: Any, annotation: Any) -> Any:
    """Forgive what has only one reading: the letter case of a choice, and one item in place of a list."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    options = tuple(option for option in options if option is not type(None))
    if len(options) != 1 or value is None:
        return value
    origin, arguments = get_origin(options[0]), get_args(options[0])
    if origin is list:
        return [_as_declared(item, arguments[0]) for item in (value if isinstance(value, list) else [value])]
    if origin is Literal and isinstance(value, str) and value.lower() in arguments:
        return value.lower()
    return value


class Settings(BaseModel):
    """Refuses unknown keys, and values of another type: ``true`` is not a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def file_keys(cls) -> dict[str, Any]:
        """Each key as a file spells it, with its type."""
        return {field.alias or name: field.annotation for name, field in cls.model_fields.items()}

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        known, clean = cls.file_keys(), {}
        for key, value in table.items():
            lower = str(key).lower()
            name = lower if lower in known and lower not in table and lower not in clean else key
            clean[name] = _as_declared(value, known.get(name))
        return clean


class Limits(Settings):
    """Sizes past which input is refused rather than left to exhaust the machine."""

    cells: PositiveInt = Field(100_000_000, description="rows × attributes of one dataset")
    unzipped_mb: PositiveInt = Field(400, description="size of a file, unzipped or downloaded")
    nesting: PositiveInt = Field(20, description="depth of nested declarations or values")
    tasks: PositiveInt = Field(2_000_000, description="tasks in one plan")
    targets: PositiveInt = Field(1000, description="targets of one EMM dataset")


DEFAULT_LIMITS = Limits()


class Cost(Settings):
    """What it costs to predict one class for a row of another. ``docs/imbalanced-classes.md`` has the rules."""

    actual: str
    predicted: str
    cost: float
    dataset: str | None = None


class ReportOptions(Settings):
    """The ``[report]`` table. Without ``against_rest``, ``effect_of`` or ``claims``, it asks for the best learner."""

    against_rest: str | None = None
    """Ask how this learner compares with each of the others."""
    effect_of: str | None = None
    """Ask what this setting changes."""
    baseline: str | None = None
    metrics: list[MetricName] = Field(["accuracy"], min_length=1)
    costs: list[Cost] = []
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
    """Ask whether a paper's claims hold."""
    weka_results: list[str] = []
    """Weka result files whose schemes appear beside the learners."""

    @model_validator(mode="after")
    def _one_question(self) -> "ReportOptions":
        if len(asked := [key for key in ("against_rest", "effect_of", "claims") if getattr(self, key)]) > 1:
            raise ValueError(f"has both {asked[0]} and {asked[1]}, but a report opens with one question; keep one")
        return self
