"""From a dataset to the table that learners are trained on, and back."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from runner.datasets.dataset import Attribute, Dataset, column_of, numbers_of
from runner.datasets.frames import encode_texts
from runner.datasets.header import Header, predictor
from runner.datasets.sparse import SparseDataset
from runner.datasets.table import Split, Table
from runner.errors import InputError, suggest
from runner.words import quoted_listing


def to_table(dataset: Dataset, *, group: str | None = None) -> Table:
    """A dataset's rows as arrays. The ``group`` column is left out, and dates become milliseconds since 1970.

    Messages do not name the dataset: the caller knows best what to call it.
    """
    target = _find(dataset, dataset.class_name or dataset.attributes[-1].name, "class")
    labelled = _labelled_rows(dataset, target)
    groups = None if group is None else _group_codes(dataset, group, target, labelled)
    columns = tuple(attribute for attribute in dataset.attributes if attribute.name != group)
    if relational := [column.name for column in columns if column.type == "relational"]:
        raise InputError(
            f'"{relational[0]}" is a relational attribute, which no learner here can use; '
            f'add drop = ["{relational[0]}"] to the dataset, or turn it into plain attributes first'
        )
    if len(columns) == 1:
        raise InputError(
            "no attribute is left to learn from; check the file's columns, and the dataset's drop and group"
        )
    header = Header(columns, columns.index(target), sparse=isinstance(dataset, SparseDataset))
    rows = rows_under(header, dataset, [column.name for column in columns])
    return replace(rows, weights=_weights(dataset), groups=groups)


def rows_under(header: Header, dataset: Dataset, names: list[str]) -> Table:
    """A dataset's columns ``names``, which are declared as the header's are, as a table in the header's form."""
    predictors = [names[j] for j in header.predictor_positions]
    if isinstance(dataset, SparseDataset):
        X = dataset.submatrix(predictors)
    else:
        X = np.empty((dataset.n_rows, len(predictors)))
        for j, name in enumerate(predictors):
            X[:, j] = numbers_of(dataset.column(name))
    y = numbers_of(dataset.column(names[header.class_index]))
    y = np.nan_to_num(y, nan=-1).astype(np.int32) if header.classes else y.copy()
    texts = tuple(encode_texts(dataset.column(names[j])) for j in header.text_positions)
    return Table(header, X, y, np.ones(len(y)), texts).as_declared()


def to_dataset(table: Table, relation: str) -> Dataset:
    """A table as a dataset, to be written as ARFF. Dates stay numbers."""
    header, attributes = table.header, {}
    for position, column in enumerate(header.columns):
        name = column.name
        while name in attributes or (name == header.target.name and position != header.class_index):
            name += "_"  # One-hot columns can meet a name that is taken.
        attributes[name] = Attribute(name, "string") if column.type == "string" else predictor(name, column.values)
    names, declared = list(attributes), list(attributes.values())
    texts = {
        names[j]: pd.Series(text, dtype=object) for j, text in zip(header.text_positions, table.texts, strict=True)
    }
    y = np.where(table.labelled, table.y, np.nan)[:, None]
    order = np.argsort([*header.predictor_positions, header.class_index, *header.text_positions])
    no_numbers = np.zeros((len(table), len(texts)))
    dataset: Dataset
    if table.is_sparse:
        dataset = SparseDataset(relation, declared, sparse.hstack([table.X, y, no_numbers]).tocsr()[:, order], texts)
    else:
        numbers = np.hstack([table.X, y, no_numbers])[:, order]
        cells = {one.name: column_of(one, numbers[:, j]) for j, one in enumerate(declared)}
        dataset = Dataset(relation, declared, pd.DataFrame(cells | texts))
    dataset.weights = None if (table.weights == 1).all() else table.weights
    return dataset


def table_notes(dataset: Dataset, table: Table, group: str | None = None, *, text_is_read: bool = False) -> list[str]:
    """Sentences on how a dataset was read and made into its table. With ``text_is_read``, every learner reads text."""
    notes, columns = list(dataset.notes), table.header.columns
    strings = [column.name for column in columns if column.type == "string"]
    if strings and not text_is_read:
        notes.append(
            f"String attributes are left out: {quoted_listing(strings)}. Only a learner behind the filter "
            "StringToWordVector, or with a scikit-learn vectoriser as its first step, learns from their words."
        )
    if dates := [column.name for column in columns if column.type == "date"]:
        notes.append(f"Dates are used as numbers (milliseconds since 1970): {quoted_listing(dates)}.")
    if unlabelled := np.count_nonzero(~table.labelled):
        notes.append(f"Rows without a class are neither learned from nor scored: {unlabelled} of {len(table)}.")
    if (table.weights != 1).any():
        notes.append("Rows have weights, which count in fitting and in scoring.")
    if table.groups is not None:
        n_groups = len(np.unique(table.groups[table.labelled]))
        notes.append(f'"{group}" puts the rows in {n_groups} groups, and learners do not see it.')
    return notes


def table_warnings(dataset: Dataset, table: Table, group: str | None = None) -> list[str]:
    """Sentences on what in a dataset's table may make results wrong."""
    warnings, header = list(dataset.warnings), table.header
    if labels := [name for name in dataset.labels or () if name in header.names]:
        warnings.append(
            f"This is multi-label data, and learners see the labels {quoted_listing(labels)} when they predict "
            f'"{header.target.name}". `drop` leaves them out.'
        )
    if table.groups is not None:
        warnings += _shared_group_warnings(dataset.given or [], table.groups, group)
        warnings += _lone_group_warnings(table.y, table.groups, header.classes) if header.classes else []
    if len(occurring := np.unique(table.y[table.labelled])) == 1:
        value = header.classes[occurring[0]] if header.classes else f"{occurring[0]:g}"
        warnings.append(f'All rows have the class "{value}", so scores say nothing of a learner.')
    positions = table.X.indices[np.isinf(table.X.data)] if table.is_sparse else np.nonzero(np.isinf(table.X))[1]
    if infinite := [header.names[j] for j in np.unique(positions)]:
        warnings.append(
            f"There are infinite values in {quoted_listing(infinite)}. "
            "Learners that need finite numbers get the nearest finite training value instead."
        )
    return warnings


def _find(dataset: Dataset, name: str, key: str) -> Attribute:
    attributes = {attribute.name: attribute for attribute in dataset.attributes}
    if name not in attributes:
        raise InputError(f'{key} is "{name}", but there is no such attribute; {suggest(name, attributes)}')
    return attributes[name]


def _labelled_rows(dataset: Dataset, target: Attribute) -> np.ndarray:
    """Whether each row has a class. A class that cannot be learned is refused."""
    subject, other = f'the class "{target.name}"', 'name another attribute with class = "…"'
    if target.type == "string":
        raise InputError(
            f"{subject} is a string attribute; if its values are labels, "
            f'add nominal = ["{target.name}"] to the dataset, or else {other}'
        )
    if target.type not in ("nominal", "numeric"):
        raise InputError(f"{subject} is a {target.type} attribute, not a nominal or numeric one; {other}")
    if not dataset.n_rows:
        raise InputError("there are no rows to learn from")
    y = numbers_of(dataset.column(target.name))
    if np.isnan(y).all():
        raise InputError(f"no row has a value for {subject}; {other}")
    if len(infinite := np.flatnonzero(np.isinf(y))):
        raise InputError(f"{subject} is infinite in row {infinite[0] + 1}; correct the value, or make it missing")
    if len(target.values) == 1:
        raise InputError(f'{subject} has only the value "{target.values[0]}", so there is nothing to predict; {other}')
    return ~np.isnan(y)


def _weights(dataset: Dataset) -> np.ndarray:
    if dataset.weights is None:
        return np.ones(dataset.n_rows)
    weights = np.array(dataset.weights, dtype=np.float64)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise InputError(f"row {bad[0] + 1} has the weight {weights[bad[0]]:g}; a weight is a finite number, 0 or more")
    if not weights.any():
        raise InputError("every row has the weight 0, so there is nothing to learn from")
    return weights


def _group_codes(dataset: Dataset, group: str, target: Attribute, labelled: np.ndarray) -> np.ndarray:
    """Groups numbered in order of appearance, so that folds depend on neither their names nor the column's type."""
    attribute = _find(dataset, group, "group")
    if attribute.name == target.name or attribute.type == "relational":
        what = "the class" if attribute.name == target.name else "a relational attribute"
        raise InputError(f'group is "{group}", which is {what}; name the column that says which rows belong together')
    codes, _ = pd.factorize(dataset.column(group))
    if len(lacking := np.flatnonzero((codes < 0) & labelled)):
        raise InputError(
            f'the group "{group}" is missing in {len(lacking)} of {len(codes)} rows, first in row {lacking[0] + 1}; '
            "fill it in or remove those rows, since a row of an unknown group could leak into any fold"
        )
    return codes.astype(np.int32)


def _shared_group_warnings(given: list[Split], groups: np.ndarray, name: str | None) -> list[str]:
    for split in given:
        if shared := np.count_nonzero(np.intersect1d(groups[split.train], groups[split.test]) >= 0):
            return [
                f'Given split {split.fold} has {shared} of the groups of "{name}" in both its training and its test '
                "rows. The split is kept, so scores may be too high for new groups."
            ]
    return []


def _lone_group_warnings(y: np.ndarray, groups: np.ndarray, classes: tuple[str, ...]) -> list[str]:
    n_groups = pd.Series(groups[y >= 0]).groupby(y[y >= 0]).nunique()
    if not (lone := [classes[code] for code in n_groups.index[n_groups == 1]]):
        return []
    return [
        f"A class found in only one group is never trained on when it is tested. That is so for {quoted_listing(lone)}."
    ]
