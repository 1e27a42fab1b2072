"""Choosing attributes: an evaluator scores attributes or subsets, and a search picks the best."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from runner.datasets.table import Table
from runner.filters.base import Filter
from runner.filters.columns import Kept
from runner.filters.information import BinnedColumns, Information
from runner.filters.weka_sort import weka_argsort
from runner.resampling.bootstrap import resample
from runner.resampling.java_random import JavaRandom
from runner.schemes.declaration import Scheme, option

Subset = tuple[int, ...]
"""Columns of a table's ``X``, in rising order."""


class Evaluator(Scheme):
    """Scores attributes after MDL discretisation. It counts rows, so weighted rows are first drawn by weight."""

    family = "evaluator"

    missing_as_value: bool = option(False, "-M", "Count missing as a value, and do not spread it over the others.")


class InfoGain(Evaluator):
    """An attribute's information gain about the class, in bits."""

    kind = "info_gain"
    method = "information gain"
    weka = "weka.attributeSelection.InfoGainAttributeEval"

    def scores(self, information: Information) -> np.ndarray:
        return information.gain


class GainRatio(InfoGain):
    """An attribute's information gain about the class, over its own entropy."""

    kind = "gain_ratio"
    method = "gain ratio"
    weka = "weka.attributeSelection.GainRatioAttributeEval"

    def scores(self, information: Information) -> np.ndarray:
        gain, entropy = information.gain, information.entropy
        return np.divide(gain, entropy, out=np.zeros(len(gain)), where=entropy > 1e-12)


class CFS(Evaluator):
    """Prefers subsets whose attributes correlate with the class, and not with each other."""

    kind = "cfs"
    method = "correlation-based feature selection (Hall, 1999)"
    papers = (
        "Hall, M. A. (1999). Correlation-based Feature Selection for Machine Learning. PhD thesis, University of "
        "Waikato.",
    )
    weka = "weka.attributeSelection.CfsSubsetEval -P 1 -E 1"
    weka_ignored = "-P -E -Z -D"

    locally_predictive: bool = option(
        True, "-L", "After the search, add each attribute that correlates most with the class, and not a chosen one."
    )


class Correlations:
    """Symmetric uncertainties, rounded to single precision as in Weka. Each attribute's are computed when needed."""

    def __init__(self, table: Table, missing_as_value: bool) -> None:
        self._columns, self._missing_as_value = BinnedColumns.of(table), missing_as_value
        self._known: dict[int, np.ndarray] = {}
        self.with_class = self._against(table.y, table.n_classes, if_none=0.0)

    def with_attribute(self, attribute: int) -> np.ndarray:
        """With every other attribute; 0 with itself. As in Weka, two independent attributes count as 1."""
        if attribute not in self._known:
            codes, card = self._columns.column(attribute), int(self._columns.cards[attribute])
            self._known[attribute] = self._against(codes, card, if_none=1.0)
            self._known[attribute][attribute] = 0.0
        return self._known[attribute]

    def merits(self, subset: Subset) -> tuple[float, np.ndarray]:
        """A subset's merit; and for each attribute, the merit after adding it or, if it is a member, deleting it."""
        members, signs = list(subset), np.ones(len(self.with_class))
        signs[members] = -1.0
        overlaps = sum(map(self.with_attribute, subset), np.zeros(len(signs)))
        relevance, redundancy = self.with_class[members].sum(), len(subset) + overlaps[members].sum()
        # Redundancy is 1 or more, but for the empty subset.
        changed = (relevance + signs * self.with_class) / np.sqrt(
            np.maximum(redundancy + signs * (1 + 2 * overlaps), 1)
        )
        return relevance / np.sqrt(max(redundancy, 1)), changed

    def with_locally_predictive(self, subset: Subset) -> Subset:
        chosen = set(subset)
        closest = np.max([np.zeros(len(self.with_class)), *map(self.with_attribute, subset)], axis=0)
        for attribute in np.argsort(-self.with_class, kind="stable").tolist():
            if attribute not in chosen and closest[attribute] <= self.with_class[attribute]:
                chosen.add(attribute)
                closest = np.maximum(closest, self.with_attribute(attribute))
        return tuple(sorted(chosen))

    def _against(self, codes: np.ndarray, card: int, if_none: float) -> np.ndarray:
        gain, entropy, other = self._columns.against(codes, card, self._missing_as_value)
        found = np.divide(2 * gain, entropy + other, out=np.zeros(len(gain)), where=np.minimum(entropy, other) > 1e-6)
        return np.where(found < 1e-6, if_none, found).astype(np.float32).astype(np.float64)


class Search(Scheme):
    family = "search"


class Ranker(Search):
    """Orders the attributes by their scores, and keeps the best. It goes with `info_gain` and `gain_ratio`."""

    kind = "ranker"
    method = "ranking"
    weka = "weka.attributeSelection.Ranker -T -1.7976931348623157E308 -N -1"

    n_attributes: int | None = option(None, "-N", "How many to keep.", words={"-1": None}, gt=0)
    threshold: float | None = option(
        None,
        "-T",
        "Without `n_attributes`, keep the scores above this. Without either, all are kept.",
        words={"-1.7976931348623157E308": None},
    )

    def choose(self, scores: np.ndarray) -> list[int]:
        order = weka_argsort(scores)[::-1]
        if self.n_attributes is None and self.threshold is not None:
            order = order[scores[order] > self.threshold]
        return order[: self.n_attributes].tolist()


class BestFirst(Search):
    """Changes the most promising subset by one attribute at a time, and can go back. It goes with `cfs`."""

    kind = "best_first"
    method = "best-first search"
    weka = "weka.attributeSelection.BestFirst -D 1 -N 5"
    weka_ignored = "-S"

    direction: Literal["forward", "backward", "both"] = option(
        "forward",
        "-D",
        "Add attributes to none, delete them from all, or start from none and do both.",
        words={"0": "backward", "1": "forward", "2": "both"},
    )
    patience: int = option(5, "-N", "Stop after this many subsets have been changed without a new best.", gt=0)

    def choose(self, correlations: Correlations) -> Subset:
        best = tuple(range(len(correlations.with_class))) if self.direction == "backward" else ()
        best_merit, stale = correlations.merits(best)[0], 0
        queue = [(best_merit, best)]
        while queue and stale < self.patience:
            subset, stale = queue.pop(0)[1], stale + 1
            merits = correlations.merits(subset)[1]
            for adding, attributes in self._moves(subset, len(merits)):
                for attribute in attributes[merits[attributes] >= best_merit].tolist():
                    gain = merits[attribute] - best_merit
                    if gain > 1e-5 if adding else gain > 0 or (gain == 0 and len(subset) <= len(best)):
                        best, best_merit, stale = _toggled(subset, attribute), merits[attribute], 0
                leaders = attributes[np.argsort(-merits[attributes], kind="stable")[: self.patience]].tolist()
                queue += [(merits[attribute], _toggled(subset, attribute)) for attribute in leaders]
            queue = sorted(queue, key=lambda entry: -entry[0])[: self.patience]
        return best

    def _moves(self, subset: Subset, n_attributes: int) -> Iterator[tuple[bool, np.ndarray]]:
        """The attributes that may be added, and those that may be deleted."""
        members = np.array(subset, np.int64)
        if self.direction != "backward":
            yield True, np.delete(np.arange(n_attributes), members)
        if self.direction != "forward":
            yield False, members


def _toggled(subset: Subset, attribute: int) -> Subset:
    return tuple(sorted(set(subset) ^ {attribute}))


def evenly_weighted(table: Table) -> Table:
    """The rows or, if their weights differ, a sample that is drawn by weight."""
    if not table.has_unequal_weights:
        return table
    random = JavaRandom(1)
    for _ in range(10):  # Weka discards these.
        random.next_double()
    return resample(table, random)


class Selecting(Scheme):
    """The settings that the filter and the meta-learner share."""

    evaluator: Evaluator = option(CFS(), "-E", "What scores the attributes.")
    search: Search = option(BestFirst(), "-S", "`best_first` for `cfs`, and `ranker` for the others.")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        needed = BestFirst if isinstance(self.evaluator, CFS) else Ranker
        if not isinstance(self.search, needed):
            raise ValueError(f"the evaluator {self.evaluator.kind} needs the search {needed.kind}")
        return self


class AttributeSelection(Selecting, Filter):
    """Keeps the attributes that a search chooses: in their own order after `best_first`, and by rank after `ranker`."""

    kind = "attribute_selection"
    weka = (
        'weka.filters.supervised.attribute.AttributeSelection -E "weka.attributeSelection.CfsSubsetEval -P 1 -E 1" '
        '-S "weka.attributeSelection.BestFirst -D 1 -N 5"'
    )
    needs_nominal_class = True

    def title(self) -> str:
        return type(self.evaluator).__name__

    def description(self) -> str:
        return f"{self.evaluator.description()} and {self.search.description()}"

    def learn(self, table: Table) -> Kept:
        evaluator, search, header, table = self.evaluator, self.search, table.header, evenly_weighted(table)
        if isinstance(evaluator, InfoGain) and isinstance(search, Ranker):
            information = BinnedColumns.of(table).against(table.y, table.n_classes, evaluator.missing_as_value)
            chosen = search.choose(scores := evaluator.scores(information))
            lines = [f"  {scores[j]:.4f}  {header.names[j]}" for j in chosen]
        else:
            assert isinstance(evaluator, CFS) and isinstance(search, BestFirst)
            subset = search.choose(correlations := Correlations(table, evaluator.missing_as_value))
            chosen = list(correlations.with_locally_predictive(subset) if evaluator.locally_predictive else subset)
            lines = [f"  {header.names[j]}" for j in chosen]
        summary = "\n".join([f"{self.title()} keeps {len(chosen):,} of {len(header.names):,} attributes:", *lines])
        return Kept(summary, [*(header.predictor_positions[j] for j in chosen), header.class_index])

    def preview(self, table: Table) -> Table:
        """One attribute stands for those that will be chosen: a numeric one, if there is any."""
        header = table.header
        first = [header.predictor_positions[j] for j in np.argsort(header.cards, kind="stable")[:1]]
        return table.keep([*first, header.class_index])
