"""One entry of an experiment file's ``datasets``."""

from typing import Any, Literal

from pydantic import Field, field_validator

from runner.settings import Settings


class DatasetSpec(Settings):
    """Where a dataset is, and how to read it. A plain string in the file stands for ``{ path = "…" }``."""

    name: str | None = None
    path: str | list[str] | None = None
    train: str | None = None
    test: str | None = None
    optional: bool = False
    encoding: str | None = None
    class_: str | None = Field(default=None, alias="class")
    positive: str | None = None
    group: str | None = None
    drop: list[str] = []
    nominal: list[str] = []
    missing: dict[str, list[float | str]] = {}
    sheet: str | None = None
    header: bool | None = None
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = None
    dates: dict[str, str] = {}
    targets: list[str] | None = None
    map: list[str] | None = Field(default=None, min_length=2, max_length=2)
    subgroups: list[str] = []

    @field_validator("positive", mode="before")
    @classmethod
    def _class_name(cls, value: Any) -> Any:
        """``positive = 1`` names the class "1"."""
        return str(value) if isinstance(value, int) else value
