"""Several files as one dataset: joined, or as the sides of given splits."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, column_of
from runner.datasets.sparse import OBJECT_TYPES
from runner.datasets.table import Split
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.words import listing


def check_same_columns(names: Sequence[Collection[str]], sources: Sequence[str]) -> None:
    """Refuse files whose columns have other names than those of the first. Their order may differ."""
    for own, source in zip(names, sources, strict=True):
        for one, other, where in ((own, set(names[0]), "here"), (names[0], set(own), "there")):
            if extra := [name for name in one if name not in other]:
                raise InputError(
                    f"{source}: its header differs from that of {sources[0]}: {quoted(extra[0])} is only {where}"
                )


def join(parts: list[Dataset], sources: list[str], trained: Collection[str] = ()) -> Dataset:
    """The rows of all parts, in order. Columns and labels are matched by name.

    The columns in ``trained`` keep the first part's labels, and other labels become missing values, as they do in
    Weka's InputMappedClassifier. Any other column has the labels of all parts.
    """
    first = parts[0]
    if len(parts) == 1:
        return first
    check_same_columns([part.names for part in parts], sources)
    for part, source in zip(parts, sources, strict=True):
        if part.class_name != first.class_name:
            raise InputError(f"{source}: its header differs from that of {sources[0]}: @outputs names another class")
        if part.names != first.names:
            part.keep_columns(first.names)
    declarations = zip(*(part.attributes for part in parts), strict=True)
    differing = [_merged(same, parts, sources, trained) for same in declarations if len(set(same)) > 1]
    for part, source in zip(parts, sources, strict=True):
        before = {one.name: part.column(one.name).count() for one in differing}
        part.set_columns((one, conformed(part.column(one.name), one)) for one in differing)
        if lost := [quoted(name) for name, count in before.items() if part.column(name).count() < count]:
            first.notes.append(f"Labels of {listing(lost)} that only {source} declares count as missing values.")
    if differing:
        names = listing(quoted(one.name) for one in differing)
        first.notes.append(f"The files declare {names} differently; their labels are matched by name.")
    weights = np.concatenate([np.ones(part.n_rows) if part.weights is None else part.weights for part in parts])
    first.append_rows(parts[1:])
    first.weights = weights if (weights != 1).any() else None
    return first


def conformed(column: pd.Series, attribute: Attribute) -> pd.Series:
    """The column with the attribute's labels, by name. A column without any value takes the attribute's type."""
    if not column.count():
        return missing_column(attribute, len(column))
    return column.cat.set_categories(list(attribute.values)) if attribute.type == "nominal" else column


def missing_column(attribute: Attribute, n_rows: int) -> pd.Series:
    if attribute.type in OBJECT_TYPES:
        return pd.Series([None] * n_rows, dtype=object)
    return pd.Series(column_of(attribute, np.full(n_rows, np.nan)))


def _merged(same: Sequence[Attribute], parts: list[Dataset], sources: list[str], trained: Collection[str]) -> Attribute:
    """One declaration for a column that the parts declare differently."""
    first = same[0]
    for one, part, source in zip(same, parts, sources, strict=True):
        if (one.type, one.children) != (first.type, first.children) and part.column(one.name).count():
            difference = (
                "holds other attributes" if one.type == first.type else f"is {one.type} here and {first.type} there"
            )
            raise InputError(f"{source}: its header differs from that of {sources[0]}: {quoted(one.name)} {difference}")
    if first.name in trained or first.type != "nominal":
        return first
    return replace(first, values=tuple(dict.fromkeys(label for one in same for label in one.values)))


def keep_given_splits(dataset: Dataset, sizes: list[int]) -> None:
    """Set ``given`` on the join of a training file, its test file, the next training file, and so on.

    Ready-made folds repeat each row in every fold, so with several folds each row is kept once.
    """
    files = np.split(np.arange(dataset.n_rows), np.cumsum(sizes)[:-1])
    pairs = list(zip(files[::2], files[1::2], strict=True))
    if len(pairs) > 1:
        hashes = dataset.row_hashes(dataset.names)
        if dataset.weights is not None:
            hashes += pd.util.hash_array(dataset.weights)
        kept, rows = _each_row_once(pd.factorize(hashes)[0], pairs)
        dataset.keep_rows(kept)
        pairs = [(rows[train], rows[test]) for train, test in pairs]
    dataset.given = [Split(1, fold, train, test) for fold, (train, test) in enumerate(pairs, 1)]


def _each_row_once(contents: np.ndarray, pairs: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep, test files first, and for every row its position among those.

    Equal rows within one fold are true duplicates and stay apart. The folds take turns to test such copies, so that
    in a partition every row is tested once and none is on both sides.
    """
    kinds = contents.max() + 1
    folds = [np.concatenate([test, train]) for train, test in pairs]
    copies = np.max([np.bincount(contents[fold], minlength=kinds) for fold in folds], axis=0)
    first_copy, tested = np.cumsum(copies) - copies, np.zeros(kinds, np.int64)
    identities = np.empty_like(contents)
    for fold, (_, test) in zip(folds, pairs, strict=True):
        kind = contents[fold]
        occurrence = pd.Series(kind).groupby(kind).cumcount().to_numpy()
        identities[fold] = first_copy[kind] + (tested[kind] + occurrence) % copies[kind]
        tested += np.bincount(contents[test], minlength=kinds)
    order = np.concatenate([test for _, test in pairs] + [train for train, _ in pairs])
    rows = np.empty_like(contents)
    rows[order] = pd.factorize(identities[order])[0]
    return order[np.unique(rows[order], return_index=True)[1]], rows
