"""What in a dataset may make its scores wrong: identifiers, duplicate rows, and classes that are never trained on."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, numbers_of
from runner.datasets.sparse import SparseDataset
from runner.datasets.text import quoted
from runner.words import listing

_NAMED_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")
_NAMED_NUMBER = re.compile(r"(?i)(^|[\W_])(row|no|nr|serial|key)\.?$")
_FEWEST_ROWS = 10
_NEARLY_ALL = 0.95
_MANY_DUPLICATES = 0.1
"""The share of the rows, beyond those that are equal by chance, from which duplicates get a warning."""


def dataset_warnings(dataset: Dataset, targets: Sequence[str] | None = None, ignore: Collection[str] = ()) -> list[str]:
    """The warnings about a dataset's content. Those from reading its file are in ``dataset.warnings``.

    ``targets`` are the class or the labels by default. ``ignore`` names columns that no learner sees, as the group.
    """
    if not dataset.n_rows:
        return []
    targets = list(targets or dataset.labels or [str(dataset.y.name)])
    skipped = {*targets, *ignore}
    features = [one for one in dataset.attributes if one.name not in skipped]
    identifiers = _identifiers(dataset, features, targets)
    found = list(identifiers.values())[:5]
    if len(targets) == 1 and isinstance((y := dataset.column(targets[0])).dtype, pd.CategoricalDtype):
        found += _class_warnings(dataset, y)
    compared = [one.name for one in features if one.name not in identifiers and _holds_content(dataset, one)]
    if compared and not dataset.shipped:  # a benchmark is used as it was published, and its duplicates are documented
        found += _duplicate_warnings(dataset, [*compared, *targets], list(identifiers))
    return found


def _holds_content(dataset: Dataset, attribute: Attribute) -> bool:
    """False for a string attribute of single words, which are names that would hide duplicates."""
    return attribute.type != "string" or any(" " in text for text in dataset.column(attribute.name).dropna()[:100])


def _identifiers(dataset: Dataset, features: list[Attribute], targets: list[str]) -> dict[str, str]:
    """A warning for each column that names rows, or groups of rows, rather than describes them."""
    if isinstance(dataset, SparseDataset):
        stored = np.bincount(dataset.matrix.indices, minlength=len(dataset.attributes))
        filled = {
            name for name, count in zip(dataset.names, stored.tolist(), strict=True) if count > dataset.n_rows / 2
        }
        features = [one for one in features if one.name in filled]
    found = {}
    for one in features:
        is_candidate = one.type == "numeric" or (one.type == "nominal" and len(one.values) >= 5)
        if is_candidate and (reason := _why_identifier(dataset, one, targets)):
            found[one.name] = f"{quoted(one.name)} looks like an identifier: {reason}."
    return found


def _why_identifier(dataset: Dataset, attribute: Attribute, targets: list[str]) -> str:
    numbers = numbers_of(dataset.column(attribute.name))
    known = numbers[np.isfinite(numbers)]
    if len(known) < _FEWEST_ROWS or (known != np.floor(known)).any():
        return ""
    distinct, is_named_id = len(pd.unique(known)), bool(_NAMED_ID.search(attribute.name))
    if distinct < _NEARLY_ALL * len(known):
        advice = f"if its {distinct:,} values are people or sites with several rows each, make it the `group`"
        return advice if is_named_id and distinct >= 5 else ""
    if attribute.type == "numeric":
        steps = np.diff(known)
        is_counter = (steps >= 0).all() or (steps <= 0).all() or np.ptp(known) < 1.5 * len(known)
        if not (is_counter or is_named_id or _NAMED_NUMBER.search(attribute.name)):
            return ""
        order = np.argsort(numbers, kind="stable")[: len(known)]
        if told := next((name for name in targets if _neighbours_agree(dataset.column(name).iloc[order])), None):
            return (
                f"nearly every row has a value of its own, and it gives {quoted(told)} away, which flatters results; "
                "list it under `drop`"
            )
    return "nearly every row has a value of its own; list it under `drop`"


def _neighbours_agree(target: pd.Series) -> bool:
    """Whether successive rows differ in the target less than half as much as rows taken at random."""
    target = target.dropna()
    if len(target) < _FEWEST_ROWS:
        return False
    if target.dtype.kind == "f":
        ranks = target.rank().to_numpy()
        return bool(np.mean(np.diff(ranks) ** 2) < ranks.var())
    codes = pd.factorize(target.astype(str))[0]
    by_chance = 1 - ((np.bincount(codes) / len(codes)) ** 2).sum()
    return bool(np.mean(np.diff(codes) != 0) < by_chance / 2)


def _class_warnings(dataset: Dataset, y: pd.Series) -> list[str]:
    codes = y.cat.codes.to_numpy()
    if y.count() >= 2 * _FEWEST_ROWS and y.nunique() > y.count() / 2:
        return [
            f"The class {quoted(y.name)} has {y.nunique():,} values in {y.count():,} rows, so few can be learned. "
            'If another column is the class, name it with class = "…".'
        ]
    tested = [codes[split.test][codes[split.test] >= 0] for split in dataset.given or []]
    trained = [codes[split.train] for split in dataset.given or []]
    unseen = [test[~np.isin(test, train)] for test, train in zip(tested, trained, strict=True)]
    if not (count := sum(map(len, unseen))):
        return []

    def labels(parts: list[np.ndarray]) -> str:
        return listing(quoted(y.cat.categories[code]) for code in np.unique(np.concatenate(parts)) if code >= 0)

    return [
        f"{count:,} of the {sum(map(len, tested)):,} test rows have a class that none of their training rows has "
        f"({labels(unseen)}), so no learner can get them right. The training rows have {labels(trained)}."
    ]


def _duplicate_warnings(dataset: Dataset, names: list[str], identifiers: list[str]) -> list[str]:
    n = sum(len(split.test) for split in dataset.given) if dataset.given else dataset.n_rows
    copies = _count_copies(dataset, dataset.row_hashes(names))
    if copies < _MANY_DUPLICATES * n:
        return []
    is_copied_file = bool(dataset.given) and copies > n / 2
    if not is_copied_file and copies - _copies_by_chance(dataset, names) < _MANY_DUPLICATES * n:
        return []
    apart = f", apart from {listing(map(quoted, identifiers))}" if identifiers else ""
    if dataset.given:
        return [f"{copies:,} of the {n:,} test rows also occur in their training file{apart}, which flatters scores."]
    return [
        f"Duplicate rows: {copies:,} of {n:,}{apart}. "
        "Unless they are separate observations, they make results look better than they are."
    ]


def _count_copies(dataset: Dataset, hashes: np.ndarray) -> int:
    """Count the test rows that are also training rows or, with no given split, the rows that repeat an earlier one."""
    if dataset.given:
        return sum(int(np.isin(hashes[split.test], hashes[split.train]).sum()) for split in dataset.given)
    return len(hashes) - len(pd.unique(hashes))


def _copies_by_chance(dataset: Dataset, names: list[str]) -> int:
    """Count the copies after shuffling each column on its own. Few columns with few values must give equal rows."""
    if isinstance(dataset, SparseDataset):
        return 0
    random, hashes = np.random.default_rng(0), np.zeros(dataset.n_rows, np.uint64)
    for name in names:
        hashes = pd.util.hash_array(hashes + random.permutation(dataset.row_hashes([name])))
    return _count_copies(dataset, hashes)
