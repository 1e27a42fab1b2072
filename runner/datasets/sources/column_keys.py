"""The dataset keys that name columns: ``class``, ``drop``, ``missing``, ``nominal``, ``string`` and ``task``."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset, number_label, plain_rows
from runner.datasets.spec import EVERY_COLUMN, DatasetSpec
from runner.datasets.text import quoted
from runner.errors import InputError, suggest

NUMBERS_AS_CLASSES = 'The numbers in {} are read as classes. To predict them as numbers, set task = "regression".'


def check_names(spec: DatasetSpec, names: Sequence[str], source: str) -> None:
    """Refuse a key that names no column, and keys that contradict each other."""
    known = set(names)
    for key, columns in spec.named_columns.items():
        for name in columns:
            if name not in known:
                raise InputError(
                    f"{source}: `{key}` names {quoted(name)}, which is not a column; {suggest(name, names)}"
                )
            if key in ("class", "group", "targets") and name in spec.drop:
                raise InputError(f"{source}: {quoted(name)} is in both `{key}` and `drop`; take it out of `drop`")
    if both := sorted(set(spec.nominal) & set(spec.string)):
        raise InputError(f"{source}: {quoted(both[0])} is in both `nominal` and `string`; keep one")
    if spec.task == "regression" and (spec.positive is not None or class_column(spec, names) in spec.nominal):
        raise InputError(
            f'{source}: with task = "regression", the class cannot be `nominal` or have a `positive` value'
        )
    if known <= {*spec.drop, spec.group}:
        raise InputError(f"{source}: no column is left to be the class")


def match_columns(attributes: Iterable[Attribute], names: Sequence[str]) -> dict[str, Attribute]:
    """The attribute that each column's name stands for: the one of that name, or else the only one in another case."""
    declared = {attribute.name: attribute for attribute in attributes}
    exact = {name: declared.pop(name) for name in names if name in declared}
    others = Counter(name.strip().casefold() for name in names if name not in exact)
    folded = {name.strip().casefold(): attribute for name, attribute in declared.items()}
    alike = ((name, name.strip().casefold()) for name in names if name not in exact)
    return exact | {name: folded[key] for name, key in alike if key in folded and others[key] == 1}


def class_column(spec: DatasetSpec, names: Sequence[str]) -> str:
    """The ``class`` key, or else the last column that is neither dropped nor the group."""
    if spec.class_ is not None:
        return spec.class_
    return next((name for name in reversed(names) if name not in spec.drop and name != spec.group), "")


def plainly_classes(values: np.ndarray) -> bool:
    """Whether numbers are class codes: two values, a few recurring whole ones, or many that count from 0 or 1.

    >>> plainly_classes(np.array([2.0, 4, 4, 2, 7, 7])), plainly_classes(np.array([31.0, 45, 52, 45]))
    (True, False)
    """
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) <= 2 or (distinct != distinct.round()).any():
        return 0 < len(distinct) <= 2
    are_counted = distinct[0] in (0, 1) and distinct[-1] - distinct[0] < 1.1 * len(distinct)
    return len(known) >= 2 * len(distinct) and (len(distinct) <= 20 or bool(are_counted))


def missing_codes(spec: DatasetSpec, name: str) -> list[float | str]:
    return spec.missing.get(name, []) + spec.missing.get(EVERY_COLUMN, [])


def is_code(label: str, codes: list[float | str]) -> bool:
    """Whether a cell is one of the codes, as text or as a number.

    >>> is_code("99.0", [99]), is_code("refused", ["refused"]), is_code("9", [99])
    (True, True, False)
    """
    return any(label == code or as_number(label) == as_number(code) for code in codes)


def as_number(value: float | str) -> float:
    try:
        return float(value)
    except ValueError:
        return math.nan


def report_codes(dataset: Dataset, spec: DatasetSpec, counts: dict[str, int]) -> None:
    """Say how many cells ``missing`` emptied in each column, and where it met nothing."""
    if found := ", ".join(f"{count:,} in {quoted(name)}" for name, count in counts.items() if count):
        dataset.notes.append(f"Codes read as missing values: {found}.")
    for name in spec.missing:
        if name not in spec.drop and not (any(counts.values()) if name == EVERY_COLUMN else counts.get(name)):
            dataset.warnings.append(f"None of the `missing` codes of {quoted(name)} occurs in the data.")


def recode(dataset: Dataset, spec: DatasetSpec, source: str) -> None:
    """Apply ``drop``, ``missing``, ``nominal`` and ``string`` to data that declares its types."""
    counts = {}

    def changed_columns() -> Iterator[tuple[Attribute, pd.Series]]:
        for attribute in dataset.attributes:
            name, kind = attribute.name, attribute.type
            codes = missing_codes(spec, name)
            if not codes and name not in spec.nominal and name not in spec.string:
                continue
            if kind == "relational":
                raise InputError(
                    f"{source}: the keys that change a column do not apply to the relational {quoted(name)}"
                )
            written = dataset.column(name)
            column = _without_codes(written, kind, codes) if codes else written
            counts[name] = int(written.count() - column.count())
            if name in spec.string:
                yield as_string(name, column)
            elif name in spec.nominal or kind == "nominal":
                yield as_nominal(name, column)
            else:
                yield attribute, column

    if spec.drop:
        dataset.drop(spec.drop)
    dataset.set_columns(changed_columns())
    report_codes(dataset, spec, counts)


def apply_task(dataset: Dataset, spec: DatasetSpec, source: str, guess: bool) -> None:
    """Give the class the type that ``task`` asks for. Without that key, ``guess`` treats numbers as in a CSV file."""
    y, name = dataset.y, str(dataset.y.name)
    is_numeric = y.dtype.kind == "f"
    if spec.task == "classification":
        dataset.set_columns([as_nominal(name, y)])
    elif spec.task == "regression" and not is_numeric:
        dataset.set_columns([as_numeric(name, y, f'{source}: task = "regression" needs numbers')])
    elif guess and not spec.task and is_numeric and (spec.positive is not None or plainly_classes(y.to_numpy())):
        dataset.set_columns([as_nominal(name, y)])
        dataset.notes.append(NUMBERS_AS_CLASSES.format(quoted(name)))


def _without_codes(column: pd.Series, kind: str, codes: list[float | str]) -> pd.Series:
    if kind == "numeric":
        return column.mask(column.isin([as_number(code) for code in codes]))
    if kind == "date":
        moments = [pd.to_datetime(code, format="ISO8601", errors="coerce") for code in codes if isinstance(code, str)]
        return column.mask(column.isin(moments))
    if kind == "nominal":
        return column.cat.set_categories([label for label in column.cat.categories if not is_code(label, codes)])
    return pd.Series([None if text is None or is_code(text, codes) else text for text in column], dtype=object)


def as_nominal(name: str, column: pd.Series) -> tuple[Attribute, pd.Series]:
    """Numbers and dates in rising order and strings in order of appearance, as Weka's filters have them."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = pd.factorize(column, sort=column.dtype.kind in "fM")
        values = [value for (value,) in plain_rows(distinct.to_frame())]
        labels = [number_label(value) if isinstance(value, float) else str(value) for value in values]
        column = pd.Series(pd.Categorical.from_codes(np.asarray(codes), labels))
    return Attribute(name, "nominal", tuple(column.cat.categories)), column


def as_string(name: str, column: pd.Series) -> tuple[Attribute, pd.Series]:
    labels = as_nominal(name, column)[1].cat
    return Attribute(name, "string"), pd.Series(
        np.array([*labels.categories, None], object)[labels.codes], dtype=object
    )


def as_numeric(name: str, column: pd.Series, need: str) -> tuple[Attribute, pd.Series]:
    """Labels that are numbers, as those numbers. ``need`` starts the message about one that is not."""
    labels = as_nominal(name, column)[1].cat.remove_unused_categories().cat
    numbers = np.array([*map(as_number, labels.categories), np.nan])
    if len(words := labels.categories[np.isnan(numbers[:-1])]):
        raise InputError(f"{need}, but {quoted(name)} has the value {quoted(words[0])}")
    return Attribute(name, "numeric"), pd.Series(numbers[labels.codes])
