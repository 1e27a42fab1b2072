"""What all sections say alike: labels, units, the validation, and the names of the tests."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from runner.analysis.comparison import Analysis
from runner.analysis.families import Family
from runner.analysis.measure import Measure
from runner.analysis.scores import denoise
from runner.report.document import ABSENT, Cell
from runner.report.formats import number, number_cell, number_cells, p_cell, p_phrase
from runner.report.names import setting_text, short_labels, shorten
from runner.settings import ONE_CLASS_METRICS
from runner.study import Study
from runner.words import listing


def best_first(scores: pd.Series, measure: Measure) -> list[str]:
    """The learners that have a score; ties stay in the study's order."""
    known = scores.dropna()
    losses = denoise(known.to_numpy(dtype=float)) * (-1 if measure.higher_is_better else 1)
    return known.index[losses.argsort(kind="stable")].tolist()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def dataset_list(names: list[str]) -> str:
    return listing((shorten(name, 40) for name in names), 4)


def about(names: list[str], text: str) -> str:
    """A note with the names that it is about in front, unless it starts with its one name."""
    return text if len(names) == 1 and text.startswith(f"{names[0]}:") else f"{dataset_list(names)}: {text}"


@dataclass(frozen=True)
class Scale:
    """How one measure's figures are printed."""

    label: str
    digits: int
    higher_is_better: bool
    unit: str = ""
    factor: float = 1.0
    given_digits: int | None = None
    """The decimals of a score table, whose means get one more."""

    @classmethod
    def of(cls, measure: Measure) -> "Scale":
        values = measure.scores.values.to_numpy()
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        typical, small = np.percentile(sizes, [50, 5]) if len(sizes) else (1.0, 1.0)
        digits, unit, factor, given = 3, "", 1.0, None
        if measure.name == "accuracy":
            digits, unit = 2, "%"
        elif measure.name == "complexity":
            digits = 0 if small >= 10 else 1
        elif measure.name == "learning_seconds":
            unit, factor = ("ms", 1000.0) if typical < 1 else ("s", 1.0)
            digits = min(max(1 - math.floor(math.log10(small * factor)), 0), 3)
        elif measure.name == "score":  # as many decimals as the table has, up to six significant digits
            most = min(max(5 - math.floor(math.log10(typical)), 0), 12)
            exact = next((n for n in range(most) if np.allclose(sizes, sizes.round(n), rtol=1e-9, atol=0)), most)
            digits, given = max(min(exact + 1, most), min(2, most)), exact
        return cls(measure.label, digits, measure.higher_is_better, unit, factor, given)

    @property
    def as_given(self) -> "Scale":
        """For the figures of single datasets."""
        return self if self.given_digits is None else replace(self, digits=self.given_digits)

    @property
    def heading(self) -> str:
        return capital(self.label) + (f" ({self.unit})" if self.unit else "")

    @property
    def difference_unit(self) -> str:
        """For a caption, after the word "difference"."""
        return {"": "", "%": " in percentage points"}.get(self.unit, f" in {self.unit}")

    @property
    def best(self) -> str:
        return "highest" if self.higher_is_better else "lowest"

    def figure(self, value: float, *, signed: bool = False) -> str:
        return number(value * self.factor, self.digits, signed=signed)

    def amount(self, value: float) -> str:
        """A score in a sentence."""
        return self.figure(value) + (f" {self.unit}" if self.unit.isalpha() else self.unit)

    def gap(self, value: float) -> str:
        """The size of a difference in a sentence."""
        text = self.figure(abs(value))
        if value and text == self.figure(0):
            text = f"less than {number(10.0**-self.digits, self.digits)}"
        return f"{text} {'points' if self.unit == '%' else self.unit}".strip()

    def cell(self, value: float, *, signed: bool = False) -> Cell:
        return number_cell(value * self.factor, self.digits, signed=signed)

    def cells(self, values: "np.ndarray | list[float]", marks: "list[str] | None" = None) -> list[Cell]:
        """With the best in bold."""
        scaled = (np.asarray(values, dtype=float) * self.factor).tolist()
        return number_cells(scaled, self.digits, best="high" if self.higher_is_better else "low", marks=marks or ())

    def interval(self, low: float, high: float) -> Cell:
        if math.isnan(low) or math.isnan(high):
            return Cell(ABSENT)
        return Cell(f"[{self.figure(low, signed=True)}, {self.figure(high, signed=True)}]", low)


def tally(wins: int, ties: int, losses: int) -> Cell:
    return Cell(f"{wins}/{ties}/{losses}", float(wins - losses))


class ReportContext:
    """A study and its analysis, with the phrases that recur in its report."""

    def __init__(self, study: Study, analysis: Analysis) -> None:
        self.study, self.analysis = study, analysis
        self.labels = short_labels(study.learners)
        self.learners = {learner.name: learner for learner in study.learners}
        self.datasets = [dataset.name for dataset in study.datasets]
        self.baseline = self.labels.get(analysis.baseline, "")
        self.alpha = analysis.alpha
        self.level = f"{100 * (1 - self.alpha):g}%"
        self._scales = {each.name: Scale.of(each) for each in (*analysis.metrics, *analysis.costs.values())}

    def scale(self, measure: Measure) -> Scale:
        return self._scales[measure.name]

    def names(self, learners: list[str], most: int = 4) -> str:
        return listing((self.labels[name] for name in learners), most)

    def p(self, value: float) -> str:
        return p_phrase(value, self.alpha)

    def p_cell(self, value: float) -> Cell:
        return p_cell(value, self.alpha)

    @property
    def rope(self) -> str:
        unit = (" point" if self.analysis.rope == 1 else " points") if self.analysis.headline.name == "accuracy" else ""
        return f"±{self.analysis.rope:g}{unit}"

    @cached_property
    def validation(self) -> str:
        """Empty where no source tells it."""
        kinds = list(dict.fromkeys(dataset.validation for dataset in self.study.datasets))
        return kinds[0] if len(kinds) == 1 else "each dataset's own validation" if kinds else ""

    @cached_property
    def has_folds(self) -> bool:
        """Whether some score comes from more than one split."""
        return any(len(rows) > 1 for rows in self.analysis.cells.positions.values())

    @property
    def pooling(self) -> str:
        """How a dataset's score comes from its folds."""
        if not self.has_folds:
            return ""
        if not self.analysis.pooled:
            return "mean over folds"
        if len(self.analysis.pooled) == len(self.datasets):
            return "test rows pooled over folds"
        return f"mean over folds, but test rows pooled on {dataset_list(self.analysis.pooled)}"

    def protocol(self, dataset: str | None = None, *, cost: bool = False) -> str:
        """What a caption says of where its figures come from, with the punctuation before it; or nothing."""
        validation, pooling = self.validation, "mean per fit" if cost else self.pooling
        if dataset is not None:
            validation = next(each.validation for each in self.study.datasets if each.name == dataset)
            pooling = pooling and ("test rows pooled" if dataset in self.analysis.pooled else "mean over folds")
        leak = "bins learned on the whole dataset" if self.study.fit_on == "dataset" else ""
        parts = [part for part in (validation, pooling, leak) if part]
        return f" ({'; '.join(parts)})" if parts else ""

    def definition(self, measure: Measure) -> str:
        """A sentence on a measure that is not known by its name."""
        if measure.name == "complexity":
            return "Complexity sums, over all tests of independence, the number of variables in each."
        if measure.name == "score":
            return f"{'Higher' if measure.higher_is_better else 'Lower'} is better."
        if (
            measure.name in ONE_CLASS_METRICS
            and len({dataset.positive for dataset in self.study.datasets} - {None}) > 1
        ):
            named = [f'"{each.positive}" in {each.name}' for each in self.study.datasets if each.positive is not None]
            return f"The positive class is {listing(named)}."
        return self.timing if measure.name == "learning_seconds" else ""

    @cached_property
    def timing(self) -> str:
        if all(fit.machine for fit in self.study.fits if fit.fit_seconds is not None):
            return "Learning time is the CPU time of preparing the training rows and fitting."
        return "Learning time is the time of training, as each source reports it."

    @cached_property
    def mixed_machines(self) -> str:
        """A warning for every table of times, if they were not all measured alike."""
        timed = (fit for fit in self.study.fits if fit.fit_seconds is not None)
        machines = {fit.machine.get("cpu") or (self.learners[fit.learner].source,) for fit in timed}
        if len(machines) < 2:
            return ""
        named = sorted(machine for machine in machines if isinstance(machine, str))
        if len(named) < len(machines):
            return (
                "These times come from different sources, perhaps from different machines, so compare them with care."
            )
        return f"These times were measured on different machines ({listing(named, 3)}), so they are not comparable."

    @cached_property
    def unlike_times(self) -> str:
        """`mixed_machines`, and a warning of the learners that ran in Weka's jar."""
        in_java = [learner.name for learner in self.study.learners if learner.kind == "weka" and not learner.imported]
        java = f"For {self.names(in_java)}, run in Weka itself, the time includes starting Java and predicting."
        return " ".join(filter(None, [self.mixed_machines, java * bool(in_java)]))

    def time_warning(self, measure: Measure) -> str:
        return self.unlike_times if measure.name == "learning_seconds" else ""

    def left_out(self, learners: list[str], datasets: list[str], what: str) -> str:
        """A sentence, or nothing. ``what`` comes with its verb: "the means leave"."""
        parts = [
            f"the {noun}{'s' * (len(names) > 1)} {listed}"
            for noun, names, listed in (
                ("learner", learners, self.names(learners)),
                ("dataset", datasets, dataset_list(datasets)),
            )
            if names
        ]
        return f"For lack of scores, {what} out {', and '.join(parts)}." if parts else ""

    def marks_key(self, measure: Measure | None) -> str:
        """What Weka's marks mean."""
        return (
            f"v and * mark a score significantly higher and lower than that of {self.baseline} (corrected resampled "
            f"t-test, α = {self.alpha:g}, not adjusted for the number of tests)"
            + ("." if measure is None or measure.higher_is_better else "; lower is better here.")
        )

    def axis_phrase(self, family: Family) -> str:
        """What one axis of a grid compares, as in "changing k from 1 to 3 in knn"."""
        axis = family.axis or ""
        reference = setting_text(self.learners[family.pairs[0].b].grid.get(axis))
        values = {setting_text(self.learners[pair.a].grid.get(axis)) for pair in family.pairs}
        other = shorten(min(values)) if len(values) == 1 else "another value"
        return f"changing {axis} from {shorten(reference)} to {other} in {shorten(family.entry or '')}"
