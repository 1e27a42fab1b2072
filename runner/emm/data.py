"""A dataset as descriptors and discrete targets."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.frames import encode_frame
from runner.datasets.spec import DatasetSpec
from runner.digest import digest
from runner.emm.conditions import Descriptors
from runner.emm.descriptions import describe, parse
from runner.emm.settings import EmmSettings
from runner.errors import InputError, suggest
from runner.networks.bdeu.counts import MAX_STATES
from runner.networks.bitsets import sizes
from runner.settings import DEFAULT_LIMITS, Limits
from runner.words import quoted_listing

MISSING_STATE = "(missing)"
_FLAGS = ({"0", "1"}, {"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"absent", "present"})
_PRESENT = {"1", "true", "t", "yes", "y", "present"}
_FEW_GROUPS = 20
_MOST_CODES = 20


@dataclass(frozen=True)
class MiningData:
    """The rows that are mined, in the file's order."""

    descriptors: Descriptors
    targets: np.ndarray
    """uint8 codes, rows × targets."""
    target_names: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    """Each target's declared values."""
    rows: np.ndarray
    """Each row's number in the file, from 1."""
    groups: np.ndarray | None
    """Each row's group, numbered from 0. None unless the quality allows for groups."""
    listed: tuple[str, ...]
    """The user's own descriptions."""
    map_columns: tuple[int, ...]
    notes: list[str]
    warnings: list[str]
    digest: str
    """Of the data with its column names, which descriptions hold; not of ``listed`` or ``map_columns``."""

    @property
    def cards(self) -> np.ndarray:
        return np.array([len(states) for states in self.states], np.int64)


def present_state(states: tuple[str, ...]) -> int | None:
    """For a target that says whether a row has something, find the state that says it has.

    >>> present_state(("yes", "no")), present_state(("low", "high"))
    (0, None)
    """
    folded = [state.casefold() for state in states]
    return int(folded[1] in _PRESENT) if len(folded) == 2 and set(folded) in _FLAGS else None


def holds_codes(numbers: pd.Series) -> bool:
    """Whether a numeric column can be a target: it has few values, all whole."""
    known = numbers.dropna()
    return bool((known % 1 == 0).all() and known.nunique() <= _MOST_CODES)


def prepare_mining(
    dataset: Dataset, spec: DatasetSpec, settings: EmmSettings, limits: Limits = DEFAULT_LIMITS
) -> MiningData:
    """Divide a dataset into targets and descriptors, and check both. Messages leave its name to the caller."""
    notes, warnings = list(dataset.notes), list(dataset.warnings)
    targets = _find_targets(dataset, spec, limits)
    codes, states, kept = _encode_targets(dataset.frame, targets, settings, notes)
    if len(codes) <= settings.min_size:
        hint = '; missing_targets = "state" keeps rows with a missing target' if not kept.all() else ""
        raise InputError(
            f"{len(codes)} rows are too few for a subgroup of min_size = {settings.min_size} and some others{hint}"
        )
    names = tuple(target.name for target in targets)
    if constant := [name for name, column in zip(names, codes.T, strict=True) if (column == column[0]).all()]:
        warnings.append(
            f"These targets have one value in every row, and show no dependence: {quoted_listing(constant)}."
        )
        if settings.quality == "dependence" and len(names) - len(constant) < 2:
            raise InputError(f"a dependence needs two targets that vary, and these do not: {quoted_listing(constant)}")
    if dataset.weights is not None and (dataset.weights != 1).any():
        warnings.append("The rows' weights are not used in subgroup mining: every row counts once.")
    frame, groups = dataset.frame[kept], None
    if spec.group is not None and settings.quality == "dependence":
        groups = _group_codes(frame, spec.group, names, warnings)
    elif spec.group is not None:
        warnings.append(
            f'"{spec.group}" is not a descriptor. The significance tests take rows to be independent, so their '
            "p-values are too small if the rows of a group resemble each other. "
            'quality = "dependence" allows for groups.'
        )

    others = [attribute for attribute in dataset.attributes if attribute.name not in {*names, spec.group}]
    descriptors = encode_descriptors(frame, _usable(others, frame, notes))
    warnings += dataset_warnings(dataset, names, ignore=set(dataset.names) - set(descriptors.names))
    rows = np.flatnonzero(kept) + 1
    content = digest(
        descriptors.data, descriptors.names, descriptors.labels, descriptors.dates, codes, names, states, rows
    )
    if groups is not None:
        content = digest(content, groups)
    listed = tuple(dict.fromkeys(_check_listed(text, descriptors) for text in spec.subgroups))
    map_columns = tuple(_map_column(name, descriptors) for name in spec.map or ())
    return MiningData(
        descriptors=descriptors,
        targets=codes,
        target_names=names,
        states=states,
        rows=rows,
        groups=groups,
        listed=listed,
        map_columns=map_columns,
        notes=notes,
        warnings=warnings,
        digest=content,
    )


def encode_descriptors(frame: pd.DataFrame, names: list[str]) -> Descriptors:
    """Encode these columns of a frame. Text, booleans and categories are nominal."""
    data, _, labels = encode_frame(frame[names])
    for j, name in enumerate(names):
        dtype = frame[name].dtype
        if dtype.kind == "f" and (size := getattr(dtype, "itemsize", 8)) < 8:
            # As they print: widened bit for bit, a float32 of 0.4 would not meet "<= 0.4".
            data[:, j] = data[:, j].astype(f"f{size}").astype(str).astype(float)
    dates = tuple(pd.api.types.infer_dtype(frame[name]) in ("datetime64", "datetime", "date") for name in names)
    return Descriptors(tuple(names), labels, dates, np.where(np.array(dates)[:, None], data.T.round(), data.T).copy())


def _find_targets(dataset: Dataset, spec: DatasetSpec, limits: Limits) -> list[Attribute]:
    """Find and check the targets. They keep the file's order, so that the order of a list changes nothing."""
    names = dataset.labels if spec.targets is None else spec.targets
    if names is None:
        raise InputError(
            'it has no targets; name at least two with targets = ["a", "b"], or put a Mulan XML file beside the data, '
            "or MEKA's -C in its relation's name"
        )
    by_name = {attribute.name: attribute for attribute in dataset.attributes}
    for name in names:
        if name not in by_name:
            raise InputError(f'the target "{name}" is not a column; {suggest(name, by_name)}')
    chosen = set(names)
    if len(chosen) < 2:
        raise InputError(
            f"subgroup mining compares how targets depend on each other, so it needs at least two targets, "
            f"not {len(chosen)}" + (f" ({quoted_listing(names[:1])})" if names else "")
        )
    if len(chosen) > limits.targets:
        raise InputError(f"{len(chosen):,} targets are over the limit of {limits.targets:,}; raise targets in [limits]")
    targets = [attribute for attribute in dataset.attributes if attribute.name in chosen]
    if wrong := [target for target in targets if target.type != "nominal"]:
        kind = "numeric" if wrong[0].type == "numeric" else f"a {wrong[0].type} attribute"
        raise InputError(
            f'the target "{wrong[0].name}" is {kind}, and targets must be discrete; if its values are codes, '
            f"add nominal = {json.dumps([target.name for target in wrong], ensure_ascii=False)} to the dataset"
        )
    return targets


def _encode_targets(
    frame: pd.DataFrame, targets: list[Attribute], settings: EmmSettings, notes: list[str]
) -> tuple[np.ndarray, tuple[tuple[str, ...], ...], np.ndarray]:
    """The codes of the rows that are kept, each target's states, and which rows those are."""
    codes = np.column_stack([frame[target.name].cat.codes.to_numpy(np.int32) for target in targets])
    states = [target.values for target in targets]
    missing = codes < 0
    kept = missing.sum(axis=1) == 0
    if n_lacking := np.count_nonzero(~kept):
        if settings.missing_targets == "state":
            codes = np.where(missing, [len(values) for values in states], codes)
            states = [(*values, MISSING_STATE) if missing[:, j].any() else values for j, values in enumerate(states)]
            notes.append(f"A missing target counts as a value of its own, in {n_lacking:,} of {len(kept):,} rows.")
            kept[:] = True
        else:
            notes.append(
                f"Rows with a missing target are left out, also of subgroups' sizes: {n_lacking:,} of {len(kept):,}."
            )
    for target, values in zip(targets, states, strict=True):
        if len(values) > MAX_STATES:
            raise InputError(
                f'the target "{target.name}" has {len(values):,} values, and at most {MAX_STATES} are possible; '
                "merge some, or leave it out"
            )
    return codes[kept].astype(np.uint8), tuple(states), kept


def _group_codes(frame: pd.DataFrame, name: str, targets: tuple[str, ...], warnings: list[str]) -> np.ndarray:
    """Number the groups in order of appearance."""
    if name not in frame:
        raise InputError(f'the group "{name}" is not a column; {suggest(name, list(frame.columns))}')
    if name in targets:
        raise InputError(f'group is "{name}", which is a target; name the column that says which rows belong together')
    codes, groups = pd.factorize(frame[name])
    if n_lacking := np.count_nonzero(codes < 0):
        raise InputError(
            f'the group "{name}" is missing in {n_lacking:,} of {len(codes):,} rows; fill it in or remove them'
        )
    if len(groups) < 2:
        raise InputError(
            f'all rows are in one group of "{name}", and a test needs some to search and others to confirm'
        )
    if len(groups) < _FEW_GROUPS:
        warnings.append(
            f'"{name}" has only {len(groups)} groups. Each counts as one observation, so even a large change can '
            f"seldom be confirmed with fewer than {_FEW_GROUPS}."
        )
    return codes


def _usable(attributes: list[Attribute], frame: pd.DataFrame, notes: list[str]) -> list[str]:
    """The names of the attributes that can describe subgroups."""
    names, texts, identifiers = [], [], []
    for attribute in attributes:
        if attribute.type in ("string", "relational"):
            texts.append(attribute.name)
        elif attribute.type == "nominal" and frame[attribute.name].nunique() > max(100, 0.9 * len(frame)):
            identifiers.append(attribute.name)
        else:
            names.append(attribute.name)
    if texts:
        notes.append(f"String and relational attributes do not describe subgroups: {quoted_listing(texts)}.")
    if identifiers:
        notes.append(
            f"Nominal attributes with a value for nearly every row are left out: {quoted_listing(identifiers)}."
        )
    if not names:
        raise InputError("no numeric, nominal or date column is left beside the targets to describe subgroups by")
    return names


def _check_listed(text: str, descriptors: Descriptors) -> str:
    try:
        pattern = parse(text, descriptors)
    except InputError as error:
        raise InputError(f'in the subgroup "{text}": {error}') from None
    size = sizes(descriptors.select(pattern))
    if size in (0, descriptors.n_rows):
        raise InputError(
            f'the subgroup "{text}" selects {"every" if size else "no"} row, so there is nothing to compare'
        )
    return describe(pattern, descriptors)


def _map_column(name: str, descriptors: Descriptors) -> int:
    if name not in descriptors.names:
        raise InputError(f'map names "{name}", which is not a descriptor; {suggest(name, descriptors.names)}')
    column = descriptors.names.index(name)
    if descriptors.labels[column]:
        raise InputError(f'map names "{name}", which is nominal; coordinates must be numeric')
    return column
