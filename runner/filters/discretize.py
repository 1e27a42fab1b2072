"""Filters that make numeric attributes nominal."""

from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.header import Header, predictor
from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.base import Mapping, RangeFilter
from runner.filters.binning import bin_labels, mdl_cuts
from runner.filters.sorting import sort_known
from runner.kernels import kernel
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option


@dataclass
class MadeNominal(Mapping):
    """``summary`` is the filter's name."""

    header: Header
    columns: list[int]

    def encode(self, X: np.ndarray) -> None:
        """Put codes in place of the numbers in ``columns``."""
        raise NotImplementedError

    def apply(self, rows: Table) -> Table:
        if not self.columns:
            return rows
        self.encode(X := rows.dense(self.summary).X.copy())
        return replace(rows, header=self.header, X=X)

    def describe(self) -> str:
        lines = [f"  {self.header.names[j]}: {', '.join(self.header.values[j])}" for j in self.columns]
        return "\n".join([f"{self.summary}:", *lines]) if lines else f"{self.summary} found no numeric attribute."


@dataclass
class Bins(MadeNominal):
    cuts: list[np.ndarray]

    def encode(self, X: np.ndarray) -> None:
        starts = np.cumsum([0, *map(len, self.cuts)])
        _bin_in_place(X, np.array(self.columns), np.concatenate(self.cuts), starts)


@kernel(_nrt=False)
def _bin_in_place(X: np.ndarray, columns: np.ndarray, cuts: np.ndarray, starts: np.ndarray) -> None:
    for row in range(len(X)):
        for j in range(len(columns)):
            value, code = X[row, columns[j]], 0
            for cut in cuts[starts[j] : starts[j + 1]]:
                code += value > cut
            X[row, columns[j]] = value if np.isnan(value) else code


@dataclass
class DistinctValues(MadeNominal):
    def encode(self, X: np.ndarray) -> None:
        for j in self.columns:
            codes = {label: code for code, label in enumerate(self.header.values[j])}
            numbers, positions = np.unique(X[:, j] + 0.0, return_inverse=True)
            X[:, j] = np.array([codes.get(number_text(number), np.nan) for number in numbers.tolist()])[positions]


def _with_labels(header: Header, labels: dict[int, tuple[str, ...]]) -> Header:
    return header.with_predictors(
        predictor(column.name, labels[j]) if j in labels else column for j, column in enumerate(header.predictors)
    )


class Binning(RangeFilter):
    """A filter that finds cut points. A value equal to a cut goes to the lower bin."""

    def cuts(self, table: Table, columns: list[int]) -> list[np.ndarray]:
        raise NotImplementedError

    def learn(self, table: Table) -> Bins:
        columns = self.numeric_columns(table.header)
        cuts = self.cuts(table.dense(self.title()), columns) if columns else []
        header = _with_labels(table.header, dict(zip(columns, map(bin_labels, cuts), strict=True)))
        return Bins(self.title(), header, columns, cuts)


class SupervisedDiscretize(Binning):
    """Bins that separate the classes, as many as the minimum description length rule allows."""

    kind = "supervised_discretize"
    method = "MDL discretisation (Fayyad and Irani, 1993)"
    papers = (
        "Fayyad, U. M. and Irani, K. B. (1993). Multi-interval discretization of continuous-valued attributes for "
        "classification learning. Proc. IJCAI, 1022–1027.",
    )
    weka = "weka.filters.supervised.attribute.Discretize -R first-last -precision 6"
    needs_nominal_class = True

    count_candidates: bool = option(False, "-E", "Charge a cut log2 of the candidate cuts, and not of the rows.")

    def cuts(self, table: Table, columns: list[int]) -> list[np.ndarray]:
        return mdl_cuts(
            table.X,
            np.array(columns),
            table.y,
            table.weights,
            as_repeats=table.weights_are_counts,
            count_candidates=self.count_candidates,
        )


class Discretize(Binning):
    """Bins of equal width, or of equal weight, that take no notice of the class."""

    kind = "discretize"
    method = "unsupervised discretisation"
    always_described = ("n_bins", "equal_frequency")
    weka = "weka.filters.unsupervised.attribute.Discretize -B 10 -M -1.0 -R first-last -precision 6"

    n_bins: int = option(10, "-B", "The most bins of an attribute.", gt=0, le=100_000)
    equal_frequency: bool = option(False, "-F", "Give the bins equal weights, and not equal widths.")

    def cuts(self, table: Table, columns: list[int]) -> list[np.ndarray]:
        if not self.equal_frequency:
            return [equal_width_cuts(table.X[:, j], self.n_bins) for j in columns]
        sorted_columns = (sort_known(table.X[:, j]) for j in columns)
        return [_equal_weight_cuts(values, table.weights[rows], self.n_bins) for values, rows in sorted_columns]


def equal_width_cuts(values: np.ndarray, n_bins: int) -> np.ndarray:
    """The cuts between bins that span the finite values; none if those are all equal."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return np.empty(0)
    low, high = float(finite.min()), float(finite.max())
    width = (high - low) / n_bins if high - low < np.inf else high / n_bins - low / n_bins
    return np.unique(low + width * np.arange(1, n_bins if width > 0 else 1))


@kernel
def _equal_weight_cuts(values: np.ndarray, weights: np.ndarray, n_bins: int) -> np.ndarray:
    """Each cut is at the midpoint that brings its bin nearest to an equal share of the weight that is left."""
    cuts, n_cuts = np.empty(n_bins), 0
    left = 0.0
    for weight in weights:
        left += weight
    target, filled, filled_before, before = left / n_bins, 0.0, 0.0, np.nan
    for i in range(len(values) - 1):
        filled += weights[i]
        left -= weights[i]
        midpoint = (values[i] + values[i + 1]) / 2
        if values[i] == values[i + 1] or n_cuts == n_bins - 1 or not np.isfinite(midpoint):
            continue
        if filled < target:
            before, filled_before = midpoint, filled
            continue
        if not np.isnan(before) and target - filled_before < filled - target:
            cuts[n_cuts], before, filled = before, midpoint, filled - filled_before
        else:
            cuts[n_cuts], before, filled = midpoint, np.nan, 0.0
        n_cuts += 1
        target, filled_before = (left + filled) / (n_bins - n_cuts), filled
    if n_cuts < n_bins - 1 and not np.isnan(before):
        cuts[n_cuts] = before
        n_cuts += 1
    return cuts[:n_cuts]


class NumericToNominal(RangeFilter):
    """Makes each number a label, with at most six decimals. A label that training did not see counts as missing."""

    kind = "numeric_to_nominal"
    method = "numbers read as labels"
    weka = "weka.filters.unsupervised.attribute.NumericToNominal -R first-last"

    def learn(self, table: Table) -> DistinctValues:
        header, columns = table.header, self.numeric_columns(table.header)
        if not header.classes and header.class_index in self.chosen(header):
            raise InputError(
                f'NumericToNominal may not change the class "{header.target.name}"; leave it out of the attributes, '
                'or give the dataset task = "classification"'
            )
        X = table.dense(self.title()).X
        labels = {j: _labels(X[:, j]) for j in columns}
        return DistinctValues(self.title(), _with_labels(header, labels), columns)


def _labels(column: np.ndarray) -> tuple[str, ...]:
    numbers = np.unique(column[~np.isnan(column)] + 0.0).tolist()  # the sum makes -0 into 0
    return tuple(dict.fromkeys(map(number_text, numbers or [0])))
