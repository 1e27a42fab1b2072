"""The model of an experiment with ``fit_on = "dataset"``."""

from dataclasses import dataclass

from runner.datasets.table import Table
from runner.filters.views import DatasetBins
from runner.learners.base import HoldingModel


@dataclass
class PrebinnedModel(HoldingModel):
    """A model that was trained on a binned dataset, and so needs new rows binned in the same way."""

    bins: DatasetBins

    def inner_rows(self, rows: Table) -> Table:
        return self.bins.apply(rows)
