"""Several files as one dataset: joined, or as the sides of given splits."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, Split
from runner.datasets.text import quoted
from runner.errors import InputError


def check_same_header(first: list[Attribute], other: list[Attribute], first_source: str, source: str) -> None:
    for position, (expected, found) in enumerate(zip_longest(first, other), 1):
        if expected != found:
            raise InputError(
                f"{source}: its header differs from that of {first_source}: {_difference(position, expected, found)}"
            )


def _difference(position: int, expected: Attribute | None, found: Attribute | None) -> str:
    if not expected or not found or expected.name != found.name:
        here, there = (quoted(attribute.name) if attribute else "absent" for attribute in (found, expected))
        return f"attribute {position} is {here} here and {there} there"
    name = quoted(found.name)
    if expected.type != found.type:
        return f"{name} is {found.type} here and {expected.type} there"
    for one, another, where in ((found, expected, "here"), (expected, found, "there")):
        if extra := sorted(set(one.values) - set(another.values)):
            return f"{name} has the value {quoted(extra[0])} only {where}; declare the same values in both"
    return f"{name} declares its values in another order" if found.values else f"{name} holds other attributes"


def join(parts: list[Dataset], sources: list[str]) -> Dataset:
    """The rows of all parts, in order."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part, source in zip(parts, sources, strict=True):
        check_same_header(first.attributes, part.attributes, sources[0], source)
        if part.class_name != first.class_name:
            raise InputError(f"{source}: its header differs from that of {sources[0]}: @outputs names another class")
    weights = np.concatenate([np.ones(len(part.frame)) if part.weights is None else part.weights for part in parts])
    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    return replace(first, frame=frame, weights=weights if (weights != 1).any() else None)


def row_contents(frame: pd.DataFrame) -> np.ndarray:
    """A number per row, the same for equal rows, counting from 0 in order of appearance."""
    contents = np.zeros(len(frame), np.int64)
    for _, column in frame.items():
        codes, distinct = pd.factorize(column.map(repr) if column.dtype == object else column)
        contents = pd.factorize(contents * (len(distinct) + 1) + codes + 1)[0]
    return contents


def keep_given_splits(dataset: Dataset, sizes: list[int]) -> None:
    """Set ``given`` on the join of a training file, its test file, the next training file, and so on.

    Ready-made folds repeat each row in every fold, so with several folds each row is kept once.
    """
    files = np.split(np.arange(len(dataset.frame)), np.cumsum(sizes)[:-1])
    pairs = list(zip(files[::2], files[1::2], strict=True))
    contents = row_contents(dataset.frame)
    seen = sum(np.isin(contents[test], contents[train]).sum() for train, test in pairs)
    if seen > sum(sizes[1::2]) / 2:
        dataset.warnings.append(
            f"{seen:,} of the {sum(sizes[1::2]):,} test rows also occur in their training file, which flatters scores."
        )
    if len(pairs) > 1:
        if dataset.weights is not None:
            contents = row_contents(pd.DataFrame({"row": contents, "weight": dataset.weights}))
        kept, rows = _each_row_once(contents, pairs)
        dataset.frame = dataset.frame.iloc[kept].reset_index(drop=True)
        dataset.weights = None if dataset.weights is None else dataset.weights[kept]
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
