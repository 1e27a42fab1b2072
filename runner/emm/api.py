"""Exceptional model mining from Python."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from runner.cores import count_jobs
from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.frames import encode_frame, to_frame
from runner.datasets.spec import DatasetSpec
from runner.emm import tasks
from runner.emm.data import MiningData, encode_descriptors, holds_codes, prepare_mining
from runner.emm.descriptions import parse
from runner.emm.findings import as_frame, assemble
from runner.emm.settings import EmmSettings
from runner.emm.summaries import overview
from runner.errors import InputError, memory_errors_explained
from runner.messages import validated
from runner.networks.bitsets import unpack
from runner.study import Mining, TaskResult

_GROUP = "(group)"
_WORTH_ANNOUNCING_SECONDS = 90


@memory_errors_explained()
def find_subgroups(
    descriptors: pd.DataFrame,
    targets: pd.DataFrame,
    *,
    subgroups: Sequence[str] = (),
    group: Any = None,
    jobs: int | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Find subgroups in which the targets depend on each other differently (Duivesteijn et al., 2010), best first.

    A run of minutes first says on standard error how long it will take.

    Parameters
    ----------
    descriptors : numeric, nominal (text, boolean or categorical) and date columns, with missing values or without.
        An array's or a sparse matrix's columns are called x0, x1 and so on.
    targets : two or more columns for the same rows: nominal, or with at most 20 different whole numbers.
    subgroups : descriptions of your own to evaluate. They follow the ranking, without a rank.
    group : which rows belong together, such as a patient's: a column of ``descriptors`` by name, or a value per row.
        Only ``quality="dependence"`` allows for it.
    jobs : threads; by default, or with -1, one per core. The result does not depend on it.
    **settings : any key of ``[emm]``, such as ``quality="dependence"`` or ``depth=3``.

    Returns
    -------
    The columns of subgroups.csv but ``dataset`` and ``measure``. ``attrs["notes"]`` has warnings about the data, and
    says what was left out of it.

    Examples
    --------
    Two symptoms go together, except in the young:

    >>> random = np.random.default_rng(0)
    >>> age, cough, other = random.integers(20, 80, 600), *(random.random((2, 600)) < 0.5)
    >>> symptoms = pd.DataFrame({"cough": cough, "fever": np.where(age < 50, other, cough)})
    >>> found = find_subgroups(pd.DataFrame({"age": age}), symptoms, quality="dependence")
    >>> found.loc[0, "description"][:3], bool(found.loc[0, "p_dependence"] < 0.001)
    ('age', True)
    """
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in settings.items()}
    options, threads = validated(EmmSettings, plain, "find_subgroups"), count_jobs(jobs)
    descriptors = _named_frame(descriptors, "x")
    if np.ndim(group):
        if len(group) != len(descriptors):
            raise InputError(f"there are {len(descriptors):,} rows of descriptors but {len(group):,} of groups")
        descriptors, group = descriptors.assign(**{_GROUP: np.asarray(group)}), _GROUP
    dataset = _as_dataset(descriptors, _named_frame(targets, "target"))
    listed = [subgroups] if isinstance(subgroups, str) else list(subgroups)
    data = prepare_mining(dataset, DatasetSpec(subgroups=listed, group=None if group is None else str(group)), options)
    first = tasks.first_tasks(options)
    _announce(sum(tasks.estimate_seconds(data, first + tasks.expected_later_tasks(data, options))) / threads)
    results = _run(data, first, threads)
    results += _run(data, tasks.later_tasks(data, options, results), threads)
    findings = assemble(Mining("", overview(data, options).model_dump(), results))
    frame = as_frame(findings.ranking + findings.listed)
    frame.attrs["notes"] = data.warnings + data.notes
    return frame


def select_rows(descriptors: pd.DataFrame, description: str) -> pd.Series:
    """Which rows a description selects. A missing value meets no condition, which ``DataFrame.query`` does not keep to.

    >>> select_rows(pd.DataFrame({"soil": ["sand", "clay", None]}), "soil != 'sand'").tolist()
    [False, True, False]
    """
    frame = _named_frame(descriptors, "x").rename(columns=str)
    encoded = encode_descriptors(frame, list(frame.columns))
    return pd.Series(unpack(encoded.select(parse(description, encoded)), len(frame)), index=frame.index)


def _announce(seconds: float) -> None:
    if seconds > _WORTH_ANNOUNCING_SECONDS:
        print(
            f"find_subgroups will take about {seconds / 60:,.0f} minutes. Fewer permutations or draws make it shorter; "
            "an experiment file's run can be stopped and resumed.",
            file=sys.stderr,
        )


def _run(data: MiningData, identities: list[dict[str, Any]], threads: int) -> list[TaskResult]:
    """Run tasks on threads, which share a single task's fits or else take whole tasks."""
    if threads == 1 or len(identities) == 1:
        values = [tasks.run_task(data, identity, threads) for identity in identities]
    else:
        with ThreadPoolExecutor(threads) as pool:
            values = list(pool.map(tasks.run_task, [data] * len(identities), identities))
    return [TaskResult(identity, "ok", value=value) for identity, value in zip(identities, values, strict=True)]


def _named_frame(table: Any, prefix: str) -> pd.DataFrame:
    """Make a frame. Columns without names, as an array's, are numbered from 0 after the prefix."""
    frame = pd.DataFrame(table.toarray() if sparse.issparse(table) else table)
    return frame.add_prefix(prefix) if isinstance(frame.columns, pd.RangeIndex) else frame


def _as_dataset(descriptors: pd.DataFrame, targets: pd.DataFrame) -> Dataset:
    if len(descriptors) != len(targets):
        raise InputError(f"there are {len(descriptors):,} rows of descriptors but {len(targets):,} of targets")
    if not descriptors.index.equals(targets.index) and set(descriptors.index) == set(targets.index):
        raise InputError(
            "descriptors and targets have the same index in different orders; pass targets.loc[descriptors.index] to "
            "match rows by it, or reset both indexes to match them by position"
        )
    names = pd.Index([str(name) for name in (*descriptors.columns, *targets.columns)])
    if names.has_duplicates:
        raise InputError(f'"{names[names.duplicated()][0]}" occurs twice among the descriptors and the targets')

    labels = list(names[descriptors.shape[1] :])
    discrete = [_discrete(column, name) for name, (_, column) in zip(labels, targets.items(), strict=True)]
    parts = [part.reset_index(drop=True) for part in (descriptors, *discrete)]
    frame = pd.concat(parts, axis="columns").set_axis(names, axis="columns")
    codes, cards, values = encode_frame(frame)
    nominal = to_frame(codes[:, cards > 0], list(names[cards > 0]), [declared for declared in values if declared])
    frame = pd.concat([frame.loc[:, cards == 0], nominal], axis="columns")[names]
    attributes = [
        Attribute(name, "nominal" if declared else "numeric", declared)
        for name, declared in zip(names, values, strict=True)
    ]
    return Dataset("", attributes, frame, labels=labels)


def _discrete(column: pd.Series, name: str) -> pd.Series:
    known = column.dropna().infer_objects()
    if known.empty:
        raise InputError(f'the target "{name}" has no values')
    if known.dtype.kind in "iuf" and not holds_codes(known):
        raise InputError(
            f'the target "{name}" is numeric, and targets must be discrete; make it nominal with pandas.qcut or, '
            'if its values are codes, with .astype("category")'
        )
    return column.astype("category")
