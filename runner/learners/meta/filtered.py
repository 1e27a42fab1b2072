"""A learner behind a filter that is fitted to the training rows alone."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.base import Filter, Mapping
from runner.filters.discretize import SupervisedDiscretize
from runner.filters.selection import AttributeSelection, Selecting, evenly_weighted
from runner.learners.base import HoldingModel, Learner
from runner.learners.meta.members import MetaLearner, needs_resample, train_member
from runner.learners.trees.c45 import C45
from runner.resampling.bootstrap import resample
from runner.resampling.row_seed import data_seeded
from runner.schemes.declaration import option

_PREVIEW_ROWS = 200


@dataclass
class FilteredModel(HoldingModel):
    mappings: list[Mapping]

    def inner_rows(self, rows: Table) -> Table:
        for mapping in self.mappings:
            rows = mapping.apply(rows)
        return rows

    def describe(self) -> str:
        return "\n\n".join([*(mapping.describe() for mapping in self.mappings), self.inner.describe()])

    def details(self) -> dict[str, Any]:
        return self.inner.details_without_positions() | {"attributes": len(self.inner.header.predictors)}


class BehindFilter(MetaLearner):
    """A learner whose ``base`` gets what a filter gives."""

    depends_on = frozenset({"layout"})

    def first_filter(self) -> Filter:
        raise NotImplementedError

    def title(self) -> str:
        return f"{self.learners()[0].title()} after {self.first_filter().title()}"

    def description(self) -> str:
        return f"{self.learners()[0].description()}, after {self.first_filter().description()} in each training set"

    def filters(self) -> list[Filter]:
        return [scheme for scheme in self.first_filter().walk() if isinstance(scheme, Filter)]

    def can_use(self, what: str) -> bool:
        if what == "text":
            return super().can_use(what) or any(one.can_use(what) for one in self.filters())
        return True

    def check(self, table: Table) -> None:
        """The filter is tried on a few rows, so that the learner can be asked about what it gives."""
        if table.header.task not in self.tasks:
            Learner.check(self, table)
        for one in self.filters():
            if one.needs_nominal_class and not table.n_classes:
                name = one.weka_class().removeprefix("weka.filters.")
                raise InputError(f'{name} needs a nominal class, and "{table.header.target.name}" is numeric')
        rows = np.flatnonzero(table.labelled & (table.weights > 0))
        super().check(self.first_filter().preview(table.take(rows[:: 1 + len(rows) // _PREVIEW_ROWS])))


class FilteredClassifier(BehindFilter):
    """Fits a filter to the training rows, and a learner to what it gives. Filters that draw rows spare test rows.

    As in Weka, the seeds of the filter and the learner are replaced by ones drawn from ``random_state`` and the data.
    """

    kind = "filtered"
    weka = (
        'weka.classifiers.meta.FilteredClassifier -F "weka.filters.supervised.attribute.Discretize -R first-last '
        '-precision 6" -S 1 -W weka.classifiers.trees.J48 -- -C 0.25 -M 2'
    )
    weka_ignored = "-doNotCheckForModifiedClassAttribute"

    base: Learner = option(C45(), "-W", "The learner.")
    filter: Filter = option(SupervisedDiscretize(), "-F", "The filter; `multi_filter` holds several.")
    random_state: int = option(1, "-S", "The seed, from which the filter and the learner get theirs.")

    def first_filter(self) -> Filter:
        return self.filter

    def description(self) -> str:
        return super().description() + ("" if self.random_state == 1 else f" with seed {self.random_state}")

    def learn(self, table: Table, seed: int) -> FilteredModel:
        random = cache(lambda: data_seeded(table, self.random_state))  # writing out a wide row takes time
        rows = resample(table, random()) if needs_resample(self.filter, table) else table
        mappings, rows = (self.filter.reseeded(random()) if self.filter.seed_setting else self.filter).fit(rows, seed)
        if needs_resample(self.base, rows):
            rows = resample(rows, random())
        base = self.base.reseeded(random()) if self.base.seed_setting else self.base
        return FilteredModel(train_member(base, rows, seed), mappings)


class AttributeSelectedClassifier(Selecting, BehindFilter):
    """Chooses attributes from the training rows, and trains a learner on those."""

    kind = "attribute_selected"
    weka = (
        'weka.classifiers.meta.AttributeSelectedClassifier -E "weka.attributeSelection.CfsSubsetEval -P 1 -E 1" '
        '-S "weka.attributeSelection.BestFirst -D 1 -N 5" -W weka.classifiers.trees.J48 -- -C 0.25 -M 2'
    )
    tasks = ("classification",)
    seed_setting = ""

    base: Learner = option(C45(), "-W", "The learner.")

    def first_filter(self) -> AttributeSelection:
        return AttributeSelection(evaluator=self.evaluator, search=self.search)

    def learn(self, table: Table, seed: int) -> FilteredModel:
        drawn = evenly_weighted(table)
        kept = self.first_filter().learn(drawn)
        if len(kept.positions) == len(table.header.columns):
            kept.positions.sort()
        return FilteredModel(
            train_member(self.base, kept.apply(table if self.base.can_use("weights") else drawn), seed), [kept]
        )
