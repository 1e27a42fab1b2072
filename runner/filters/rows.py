"""Filters that draw, weight or make training rows. Rows to predict pass through them unchanged."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.base import Filter, Fitted, Mapping
from runner.filters.columns import Kept, ReplaceMissingValues
from runner.filters.discretize import equal_width_cuts
from runner.kernels import kernel
from runner.resampling.java_random import JavaRandom, next_int
from runner.schemes.declaration import option


class RowFilter(Filter):
    """A subclass implements `sample`."""

    handles = frozenset()

    def sample(self, table: Table) -> Table:
        raise NotImplementedError

    def fit(self, table: Table, seed: int) -> Fitted:
        rows = self.sample(table)
        summary = f"{self.title()} turns {len(table):,} training rows into {len(rows):,}"
        if rows.n_classes:
            weights = zip(rows.header.classes, np.bincount(rows.y, rows.weights, rows.n_classes), strict=True)
            summary += f", of weight {', '.join(f'{weight:g} ({name})' for name, weight in weights)}"
        if not rows.weights.any():
            raise InputError(f"{self.title()} leaves none of the {len(table)} training rows")
        return Fitted([Mapping(f"{summary}.")], rows)

    def preview(self, table: Table) -> Table:
        return table


class Resample(RowFilter):
    """Draws a random sample of the rows."""

    kind = "resample"
    method = "random resampling"
    weka = "weka.filters.unsupervised.instance.Resample -S 1 -Z 100.0 [-no-replacement] [-V]"
    seed_setting = "random_state"

    percent: float = option(100.0, "-Z", "The size of the sample, in percent of the rows.", gt=0, le=100_000)
    replacement: bool = option(True, "-no-replacement", "Whether a row may be drawn again.")
    invert: bool = option(False, "-V", "Keep the rows that are not drawn.", when={"replacement": False})
    random_state: int = option(1, "-S", "The seed.")

    def sample(self, table: Table) -> Table:
        size = int(len(table) * self.percent / 100)
        return table.take(self.draw(np.arange(len(table)), size, JavaRandom(self.random_state)))

    def draw(self, rows: np.ndarray, size: int, random: JavaRandom) -> np.ndarray:
        if self.replacement:
            return rows[_draw(random.state, len(rows), size, False)]
        n_left = max(len(rows) - size, 0)
        _draw_to_end(random.state, rows, n_left)
        return rows[:n_left] if self.invert else rows[n_left:]


class SupervisedResample(Resample):
    """Draws a random sample from each class. With ``bias = 1`` all classes get the same number of rows."""

    kind = "supervised_resample"
    method = "stratified resampling"
    weka = "weka.filters.supervised.instance.Resample -B 0.0 -S 1 -Z 100.0 [-no-replacement] [-V]"
    needs_nominal_class = True

    bias: float = option(0.0, "-B", "From 0, the classes' own shares, to 1, equal shares.", ge=0, le=1)

    def sample(self, table: Table) -> Table:
        classes, random, drawn = _rows_by_class(table), JavaRandom(self.random_state), []
        for rows in classes:
            size = self.percent / 100 * ((1 - self.bias) * len(rows) + self.bias * len(table) / len(classes))
            drawn.append(self.draw(rows, int(size), random))
        return table.take(np.concatenate(drawn))


class SpreadSubsample(RowFilter):
    """Leaves out rows of the larger classes. With ``max_ratio = 1`` all classes are as small as the smallest."""

    kind = "spread_subsample"
    method = "random undersampling"
    weka = "weka.filters.supervised.instance.SpreadSubsample -M 0.0 -X 0.0 [-W] -S 1"
    weka_unquoted = ()
    seed_setting = "random_state"
    needs_nominal_class = True

    max_ratio: float = option(0.0, "-M", "The most rows of a class, in multiples of the smallest; 0 is no limit.", ge=0)
    max_count: float = option(0.0, "-X", "The most rows of a class; 0 is no limit.", ge=0)
    keep_weights: bool = option(False, "-W", "Weight the rows that are kept, so that each class keeps its total.")
    random_state: int = option(1, "-S", "The seed.")

    def sample(self, table: Table) -> Table:
        classes, random, drawn, weights = _rows_by_class(table), JavaRandom(self.random_state), [], []
        smallest = min(classes, key=len)
        for rows in classes:
            limited = self.max_ratio and rows is not smallest
            size = int(min(len(rows), len(smallest) * self.max_ratio if limited else np.inf, self.max_count or np.inf))
            drawn.append(rows[_draw(random.state, len(rows), size, True)])
            weights.append(np.full(size, table.weights[rows].sum() / max(size, 1)))
        sample = table.take(np.concatenate(drawn))
        return sample.with_weights(np.concatenate(weights)) if self.keep_weights else sample


class ClassBalancer(RowFilter):
    """Weights the rows so that every class has the same total."""

    kind = "class_balancer"
    method = "weighting to equal class totals"
    weka = "weka.filters.supervised.instance.ClassBalancer -num-intervals 10"
    handles = frozenset({"weights"})

    n_intervals: int = option(10, "-num-intervals", "The bins of equal width for a numeric class.", gt=0, le=100_000)

    def sample(self, table: Table) -> Table:
        classes, n_classes = table.y, table.n_classes
        if not n_classes:
            cuts = equal_width_cuts(table.y, self.n_intervals)
            classes, n_classes = np.searchsorted(cuts, table.y), len(cuts) + 1
        totals = np.bincount(classes, table.weights)
        share = totals.cumsum()[-1] / n_classes
        return table.with_weights(share * table.weights / np.where(totals > 0, totals, 1)[classes])


class SMOTE(RowFilter):
    """Makes new rows of one class, each between a row and one of its neighbours. It needs imbalanced-learn.

    Nominal attributes are treated by SMOTE-NC or SMOTE-N. Missing values are imputed only for making the new rows.
    """

    kind = "smote"
    method = "SMOTE (Chawla et al., 2002) from imbalanced-learn"
    papers = (
        "Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE: synthetic minority "
        "over-sampling technique. Journal of Artificial Intelligence Research 16, 321–357.",
    )
    caveat = (
        "SMOTE ran through imbalanced-learn: it makes as many rows as Weka's SMOTE, but its rows differ from Weka's."
    )
    weka = "weka.filters.supervised.instance.SMOTE -C 0 -K 5 -P 100.0 -S 1"
    needs_nominal_class = True

    class_number: int = option(0, "-C", "The class, counted from 1; 0 is the smallest.", ge=0)
    k: int = option(5, "-K", "The number of neighbours.", gt=0)
    percent: float = option(100.0, "-P", "The new rows, in percent of the class's rows.", ge=0, le=1_000_000)
    random_state: int = option(1, "-S", "The seed.")

    def libraries(self) -> dict[str, str]:
        from importlib.metadata import version

        if not find_spec("imblearn"):
            raise InputError("SMOTE needs imbalanced-learn; install it with: pip install imbalanced-learn")
        return {"imblearn": version("imbalanced-learn")}

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        yield from super().code_versions()
        yield "outside", self.libraries()["imblearn"]

    def preview(self, table: Table) -> Table:
        self.libraries()
        if self.class_number > table.n_classes:
            raise InputError(f"SMOTE is given class {self.class_number}, and the data has only {table.n_classes}")
        return table.keep(_without_texts(table))

    def fit(self, table: Table, seed: int) -> Fitted:
        """String attributes are left out, as the new rows would have no text."""
        mappings, rows = super().fit(self.preview(table), seed)
        return Fitted([Kept(mappings[0].summary, _without_texts(table))], rows)

    def sample(self, table: Table) -> Table:
        from imblearn import over_sampling
        from scipy import sparse

        label = self.class_number - 1 if self.class_number else table.y[min(_rows_by_class(table), key=len)[0]]
        wanted, nominal = table.y == label, table.cards > 0
        n_rows = int(wanted.sum())
        n_new = int(n_rows * self.percent / 100)
        if n_rows < 2 or not n_new or wanted.all() or not len(nominal):
            return table
        X = table.dense("SMOTE with nominal attributes").X if nominal.any() else table.X
        if np.isnan(X.data if sparse.issparse(X) else X).any():
            X = ReplaceMissingValues().fit(replace(table, X=X), 0).rows.X
        settings = {
            "sampling_strategy": {1: n_rows + n_new},
            "k_neighbors": min(self.k, n_rows - 1),
            "random_state": self.random_state % 2**32,
        }
        if nominal.all() or not nominal.any():
            sampler = (over_sampling.SMOTEN if nominal.all() else over_sampling.SMOTE)(**settings)
        else:
            sampler = over_sampling.SMOTENC(np.flatnonzero(nominal).tolist(), **settings)
        made = sampler.fit_resample(X, wanted.astype(np.int64))[0][len(table) :].astype(np.float64)
        if table.is_sparse:
            X = sparse.vstack([table.X, sparse.csr_array(made)], format="csr").sorted_indices()
        else:
            X = np.ascontiguousarray(np.concatenate([table.X, made]))
        # The new rows have the class, weight and group of the class's rows, taken in turn.
        like = np.concatenate([np.arange(len(table)), np.resize(np.flatnonzero(wanted), n_new)])
        return replace(table.take(like), X=X)


def _without_texts(table: Table) -> list[int]:
    return sorted([*table.header.predictor_positions, table.header.class_index])


def _rows_by_class(table: Table) -> list[np.ndarray]:
    """The rows of each class that has any."""
    return [np.flatnonzero(table.y == label) for label in np.flatnonzero(np.bincount(table.y))]


@kernel
def _draw(state: np.ndarray, bound: int, size: int, distinct: bool) -> np.ndarray:
    """Whole numbers below ``bound``. If they must be ``distinct``, a repeat is drawn again."""
    drawn, seen, count = np.empty(size, np.int64), np.zeros(bound, np.bool_), 0
    while count < size:
        drawn[count] = number = next_int(state, bound)
        count += not (distinct and seen[number])
        seen[number] = True
    return drawn


@kernel(_nrt=False)
def _draw_to_end(state: np.ndarray, rows: np.ndarray, n_left: int) -> None:
    """Move random rows to the end, until ``n_left`` are left before them."""
    for n in range(len(rows), n_left, -1):
        other = next_int(state, n)
        rows[n - 1], rows[other] = rows[other], rows[n - 1]
