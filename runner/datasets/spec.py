"""One entry of an experiment file's ``datasets``."""

import sys
from typing import Any, Literal

from pydantic import Field, field_validator

from runner.settings import Settings

EVERY_COLUMN = "*"
"""In ``missing``, the name that stands for all columns."""


def is_frame(value: object) -> bool:
    """Whether the value is a pandas DataFrame. Does not import pandas, so that a typo in a file is answered at once."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


class DatasetSpec(Settings):
    """Where a dataset is, and how to read it. A plain string in the file stands for ``{ path = "…" }``."""

    name: str | None = None
    path: str | list[str] | None = None
    train: str | None = None
    test: str | None = None
    frame: Any = Field(default=None, repr=False)
    optional: bool = False
    encoding: str | None = None
    class_: str | None = Field(default=None, alias="class")
    task: Literal["classification", "regression"] | None = None
    positive: str | None = None
    group: str | None = None
    drop: list[str] = []
    nominal: list[str] = []
    string: list[str] = []
    missing: dict[str, list[float | str]] = {}
    sheet: str | None = None
    header: bool | None = None
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = None
    dates: dict[str, str] = {}
    targets: list[str] | None = None
    map: list[str] | None = Field(default=None, min_length=2, max_length=2)
    subgroups: list[str] = []

    @property
    def named_columns(self) -> dict[str, list[str]]:
        """For each key that names columns, the names that it has."""
        return {
            "class": [] if self.class_ is None else [self.class_],
            "group": [] if self.group is None else [self.group],
            "targets": self.targets or [],
            "drop": self.drop,
            "nominal": self.nominal,
            "string": self.string,
            "missing": [name for name in self.missing if name != EVERY_COLUMN],
            "dates": list(self.dates),
        }

    @field_validator("frame")
    @classmethod
    def _a_frame(cls, value: Any) -> Any:
        if value is not None and not is_frame(value):
            raise ValueError("should be a pandas DataFrame, given from Python; a file is named by `path`")
        return value

    @field_validator("positive", mode="before")
    @classmethod
    def _class_name(cls, value: Any) -> Any:
        """``positive = 1`` names the class "1"."""
        return str(value) if isinstance(value, int) else value
