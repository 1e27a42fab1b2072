"""How one metric's numbers are printed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runner.analysis.measure import Measure
from runner.report.document import ABSENT, Cell
from runner.report.formats import number, number_cell, number_cells
from runner.words import capital


@dataclass(frozen=True, kw_only=True)
class Scale:
    label: str
    digits: int
    higher_is_better: bool
    unit: str = ""
    factor: float = 1.0
    """What a value is multiplied by, to be in ``unit``."""
    relative: bool = False
    """Whether each dataset has a scale of its own; see `Measure.relative`."""
    given_digits: int | None = None
    """The decimals of a score table, whose means get one more."""

    @classmethod
    def of(cls, measure: Measure) -> "Scale":
        metric, sizes = measure.metric, _sizes(measure.scores.values.to_numpy())
        digits = _decimals(np.median(sizes), 4) if metric.digits is None else metric.digits
        scale = cls(label=metric.label, digits=digits, higher_is_better=metric.higher_is_better, unit=metric.unit)
        if metric.unit == "s":
            unit, factor = ("ms", 1000.0) if np.median(sizes) < 1 else ("s", 1.0)
            return replace(
                scale, unit=unit, factor=factor, digits=min(_decimals(np.percentile(sizes, 5) * factor, 2), 3)
            )
        if metric.name == "score":
            most = _decimals(np.median(sizes), 6)
            given = next((n for n in range(most) if np.allclose(sizes, sizes.round(n), rtol=1e-9, atol=0)), most)
            scale = replace(scale, digits=min(max(given + 1, 2), most), given_digits=given)
        return replace(scale, relative=measure.relative)

    def on_dataset(self, values: np.ndarray) -> "Scale":
        """The scale for one dataset's scores."""
        if self.given_digits is not None:
            return replace(self, digits=self.given_digits, relative=False)
        return replace(self, digits=_decimals(np.median(_sizes(values)), 4), relative=False) if self.relative else self

    @property
    def differences(self) -> "Scale":
        """The scale for differences between learners."""
        if self.relative:
            return replace(self, digits=1, unit="%")
        return replace(self, unit="points") if self.unit == "%" else self

    @property
    def heading(self) -> str:
        return self.with_unit(capital(self.label))

    def with_unit(self, text: str) -> str:
        return f"{text} ({self.unit})" if self.unit else text

    @property
    def best(self) -> str:
        return "highest" if self.higher_is_better else "lowest"

    def number(self, value: float, *, signed: bool = False) -> str:
        return number(value * self.factor, self.digits, signed=signed)

    def amount(self, value: float, *, signed: bool = False) -> str:
        """A value with its unit, for a sentence."""
        return self.number(value, signed=signed) + (f" {self.unit}" if self.unit.isalpha() else self.unit)

    def span(self, values: Iterable[float]) -> str:
        """The range of some differences, as in "between -0.10 and +0.25 points"."""
        low, *_, high = sorted([*values] * 2)
        start, end = self.number(low, signed=True), self.amount(high, signed=True)
        if start == self.number(high, signed=True):
            return end
        return f"between {start}% and {end}" if self.unit == "%" else f"between {start} and {end}"

    def cell(self, value: float, *, signed: bool = False) -> Cell:
        return number_cell(value * self.factor, self.digits, signed=signed)

    def cells(self, values: Iterable[float], marks: Sequence[str] = (), *, bold: bool = True) -> list[Cell]:
        """Cells that are compared with each other, the best in bold."""
        scaled = [value * self.factor for value in values]
        if not bold:
            return number_cells(scaled, self.digits, marks=marks)
        return number_cells(scaled, self.digits, best="high" if self.higher_is_better else "low", marks=marks)

    def interval(self, low: float, high: float, *, signed: bool = True) -> Cell:
        if math.isnan(low) or math.isnan(high):
            return Cell(ABSENT)
        return Cell(f"[{self.number(low, signed=signed)}, {self.number(high, signed=signed)}]", low)


PERCENT = Scale(label="change", digits=1, higher_is_better=False, unit="%")


def _sizes(values: np.ndarray) -> np.ndarray:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return sizes if len(sizes) else np.ones(1)


def _decimals(size: float, significant: int) -> int:
    """Count the decimals that show a number of this size to so many significant digits."""
    return min(max(significant - 1 - math.floor(math.log10(size)), 0), 15)
