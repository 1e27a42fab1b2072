"""The tables of an experiment file."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, field_validator, model_validator

from runner.datasets.spec import DatasetSpec
from runner.emm.settings import EmmSettings, Quality
from runner.learners.adapters.steps import Input
from runner.settings import Limits, MetricName, ReportOptions, Settings

Percent = Annotated[float, Field(gt=0, le=100)]


class Validation(Settings):
    folds: int = Field(10, ge=2)
    train_percent: float | None = Field(None, gt=0, lt=100)
    repeats: PositiveInt = 1
    seed: int = Field(1, ge=-(2**31), lt=2**31)
    curve: list[Percent] = []

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if self.train_percent is not None and "folds" in self.model_fields_set:
            raise ValueError("has both folds and train_percent; keep one")
        return self

    @field_validator("train_percent", "curve")
    @classmethod
    def _not_a_fraction(cls, value: Any) -> Any:
        percents = value if isinstance(value, list) else [value]
        if value and (max(percents) < 1 or min(percents) < max(percents) == 1):
            raise ValueError(f"is in percent: write {min(percents) * 100:g}, not {min(percents):g}")
        return value


class Preprocessing(Settings):
    fit_on: Literal["fold", "dataset"] = "fold"


class Execution(Settings):
    timeout: PositiveFloat = 3600.0
    memory_mb: PositiveInt | None = None


class Step(Settings):
    estimator: str | list[str]
    params: dict[str, Any] = {}


class LearnerEntry(Settings):
    """One ``[[learners]]`` table. Its other keys are its kind's settings, checked as its grid is expanded."""

    model_config = ConfigDict(extra="allow")

    name: str | None = Field(None, pattern=r"\S")
    kind: str | None = None
    weka: list[str] | None = None
    jar: str | None = None
    estimator: list[str] | None = None
    params: dict[str, Any] | None = None
    input: list[Input] | None = None
    steps: list[Step] = []
    select: bool = False
    select_by: MetricName | None = None
    inner_folds: int = Field(5, ge=2)


class _WithDatasets(Settings):
    datasets: list[DatasetSpec] = []

    @field_validator("datasets", mode="before")
    @classmethod
    def _paths(cls, entries: Any) -> Any:
        return [{"path": entry} if isinstance(entry, str) else entry for entry in entries]


class Emm(_WithDatasets, EmmSettings):
    quality: list[Quality] = Field(["weed"], min_length=1)  # type: ignore[assignment]

    @property
    def settings(self) -> list[EmmSettings]:
        """The settings of each quality's mining."""
        shared = self.model_dump(exclude={"datasets", "quality"}, exclude_unset=True)
        return [EmmSettings(quality=quality, **shared) for quality in dict.fromkeys(self.quality)]


class Experiment(_WithDatasets):
    title: str | None = None
    jar: str | None = None
    validation: Validation = Validation()
    preprocessing: Preprocessing = Preprocessing()
    execution: Execution = Execution()
    report: ReportOptions = ReportOptions()
    limits: Limits = Limits()
    learners: list[LearnerEntry] = []
    emm: Emm | None = None

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if self.learners and not self.datasets:
            raise ValueError('there are [[learners]] but no data; put datasets = ["data.arff"] above the first table')
        if self.emm is not None and not self.emm.datasets:
            raise ValueError('[emm] needs its own datasets, such as datasets = ["builtin:emotions"]')
        if self.datasets and not self.learners:
            raise ValueError('there are datasets but no learner; add a [[learners]] table with kind = "naive_bayes"')
        if not self.datasets and self.emm is None:
            raise ValueError("there is nothing to run; give datasets and [[learners]], or [emm], or both")
        return self
