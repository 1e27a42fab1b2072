"""A dataset that stores only its cells that are not zero, as sparse ARFF and LIBSVM files do."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy import sparse

from runner.datasets.dataset import Attribute, Dataset, column_of, numbers_of
from runner.errors import InputError

OBJECT_TYPES = ("string", "relational")


class SparseDataset(Dataset):
    """``matrix`` has a column per attribute, with the numbers of `numbers_of`. ``frame`` is made when asked for.

    String and relational attributes are in ``objects``, and their columns of the matrix are empty.
    """

    def __init__(self, relation: str, attributes: list[Attribute], matrix: Any, objects: dict[str, pd.Series]) -> None:
        self.relation, self.objects, self.notes, self.warnings = relation, objects, [], []
        self._set(attributes, matrix)

    def __repr__(self) -> str:
        return f"SparseDataset({self.relation!r}, {self.n_rows} rows, {len(self.attributes)} attributes)"

    def _set(self, attributes: list[Attribute], matrix: Any) -> None:
        self.attributes, self.matrix = attributes, sparse.csr_array(matrix)
        self.matrix.eliminate_zeros()
        self.matrix.sort_indices()
        self._positions = {attribute.name: j for j, attribute in enumerate(attributes)}
        for cached in ("frame", "_by_column"):
            vars(self).pop(cached, None)

    @cached_property
    def frame(self) -> pd.DataFrame:
        needed = 8 * self.n_rows * len(self.attributes)
        if needed > psutil.virtual_memory().available:
            raise InputError(
                f"{self.name or self.relation}: as a dense frame, this sparse data would take {needed / 1e9:.1f} GB of "
                "memory, which is more than is free. In Python, use the dataset's `matrix`"
            )
        return pd.DataFrame({name: self.column(name) for name in self.names}, copy=False)

    @cached_property
    def _by_column(self) -> sparse.csc_array:
        return self.matrix.tocsc()

    @property
    def n_rows(self) -> int:
        return self.matrix.shape[0]

    @property
    def n_cells(self) -> int:
        return self.matrix.nnz + self.n_rows * len(self.objects)

    def column(self, name: str) -> pd.Series:
        if "frame" in vars(self):  # a program may have changed it
            return self.frame[name]
        if name in self.objects:
            return self.objects[name].rename(name)
        j, numbers = self._positions[name], np.zeros(self.n_rows)
        stored = slice(*self._by_column.indptr[j : j + 2])
        numbers[self._by_column.indices[stored]] = self._by_column.data[stored]
        return pd.Series(column_of(self.attributes[j], numbers), name=name, copy=False)

    def submatrix(self, names: Sequence[str]) -> sparse.csr_array:
        """These columns of the matrix."""
        matrix = self.matrix[:, [self._positions[name] for name in names]]
        matrix.sort_indices()
        return matrix

    def keep_columns(self, names: Sequence[str]) -> None:
        self.objects = {name: self.objects[name] for name in names if name in self.objects}
        self._set([self.attributes[self._positions[name]] for name in names], self.submatrix(names))

    def keep_rows(self, rows: np.ndarray) -> None:
        self.objects = {name: column.iloc[rows].reset_index(drop=True) for name, column in self.objects.items()}
        self.weights = None if self.weights is None else self.weights[rows]
        self._set(self.attributes, self.matrix[rows])

    def set_columns(self, columns: Iterable[tuple[Attribute, Any]]) -> None:
        declared, positions = {one.name: one for one in self.attributes}, dict(self._positions)
        added: list[sparse.csc_array] = []
        for attribute, values in columns:
            declared[attribute.name], positions[attribute.name] = attribute, len(self.attributes) + len(added)
            if attribute.type in OBJECT_TYPES:
                self.objects[attribute.name] = pd.Series(values, dtype=object)
                added.append(sparse.csc_array((self.n_rows, 1)))
            else:
                self.objects.pop(attribute.name, None)
                added.append(sparse.csc_array(numbers_of(pd.Series(values))[:, None]))
        if added:
            self._set(list(declared.values()), sparse.hstack([self._by_column, *added])[:, list(positions.values())])

    def append_rows(self, others: Sequence[Dataset]) -> None:
        parts = [self, *map(_as_sparse, others)]
        self.objects = {
            name: pd.concat([part.objects[name] for part in parts], ignore_index=True) for name in self.objects
        }
        self._set(self.attributes, sparse.vstack([part.matrix for part in parts]))

    def row_hashes(self, names: Sequence[str]) -> np.ndarray:
        matrix = self.submatrix(names)
        values = pd.factorize(matrix.data)[0]
        cells = pd.util.hash_array(values + (matrix.indices.astype(np.int64) << 32) + 2)
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])
        return np.diff(running[matrix.indptr]) + super().row_hashes([name for name in names if name in self.objects])


def _as_sparse(dataset: Dataset) -> SparseDataset:
    if isinstance(dataset, SparseDataset):
        return dataset
    converted = SparseDataset(dataset.relation, [], sparse.csr_array((dataset.n_rows, 0)), {})
    converted.set_columns((one, dataset.column(one.name)) for one in dataset.attributes)
    return converted
