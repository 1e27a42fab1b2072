"""Exceptional model mining from Python."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy import sparse

from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.spec import DatasetSpec
from runner.datasets.to_table import encode_frame, to_frame
from runner.emm import tasks
from runner.emm.data import EmmProblem, encode_descriptors, make_problem
from runner.emm.descriptions import parse
from runner.emm.findings import as_frame, assemble
from runner.emm.settings import EmmSettings
from runner.errors import InputError, suggest
from runner.networks.bitsets import unpack
from runner.study import Mining, TaskResult

_MOST_CODES = 20
_WORTH_ANNOUNCING_SECONDS = 90


def find_subgroups(
    descriptors: pd.DataFrame,
    targets: pd.DataFrame,
    *,
    subgroups: Sequence[str] = (),
    jobs: int | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Subgroups in which the targets depend on each other differently (Duivesteijn et al., 2010), best first.

    A run of minutes first says on standard error how long it will take.

    Parameters
    ----------
    descriptors : numeric, nominal (text, boolean or categorical) and date columns, with missing values or without.
        An array's or a sparse matrix's columns are called x0, x1 and so on.
    targets : two or more columns for the same rows: nominal, or with at most 20 different whole numbers.
    subgroups : descriptions of your own to evaluate. They follow the ranking, without a rank.
    jobs : threads; by default, one per core. The result does not depend on it.
    **settings : any key of ``[emm]``, such as ``depth=3`` or ``permutations=0``.

    Returns
    -------
    The columns of subgroups.csv but ``dataset``. ``attrs["notes"]`` says what was left out of the data.

    Examples
    --------
    Two symptoms go together, except in the young:

    >>> random = np.random.default_rng(0)
    >>> age, cough, other = random.integers(20, 80, 600), *(random.random((2, 600)) < 0.5)
    >>> symptoms = pd.DataFrame({"cough": cough, "fever": np.where(age < 50, other, cough)})
    >>> found = find_subgroups(pd.DataFrame({"age": age}), symptoms, depth=1, permutations=19)
    >>> found.loc[0, "description"][:6], float(found.loc[0, "p_permutation"])
    ('age <=', 0.05)
    """
    options = _validate(settings)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, and must be at least 1")
    dataset = _as_dataset(_named_frame(descriptors, "x"), _named_frame(targets, "target"))
    listed = [subgroups] if isinstance(subgroups, str) else list(subgroups)
    problem = make_problem(dataset, DatasetSpec(subgroups=listed), options)
    threads = jobs or os.cpu_count() or 1
    first = tasks.first_tasks(problem, options)
    _announce(sum(tasks.estimate_seconds(problem, first + tasks.expected_later_tasks(problem, options))) / threads)
    results = _run(problem, first, threads)
    results += _run(problem, tasks.later_tasks(problem, options, results), threads)
    findings = assemble(Mining("", tasks.overview(problem, options), results))
    frame = as_frame(findings.ranking + findings.listed)
    frame.attrs["notes"] = problem.warnings + problem.notes
    return frame


def select_rows(descriptors: pd.DataFrame, description: str) -> pd.Series:
    """Which rows a description selects. A missing value meets no condition, which ``DataFrame.query`` does not keep to.

    >>> select_rows(pd.DataFrame({"soil": ["sand", "clay", None]}), "soil != 'sand'").tolist()
    [False, True, False]
    """
    frame = _named_frame(descriptors, "x").rename(columns=str)
    encoded = encode_descriptors(frame, list(frame.columns))
    return pd.Series(unpack(encoded.select(parse(description, encoded)), len(frame)), index=frame.index)


def _validate(settings: dict[str, Any]) -> EmmSettings:
    try:
        return EmmSettings(
            **{key: value.item() if isinstance(value, np.generic) else value for key, value in settings.items()}
        )
    except ValidationError as error:
        first = error.errors()[0]
        key = first["loc"][0]
        if first["type"] == "extra_forbidden":
            raise InputError(f'there is no setting "{key}"; {suggest(key, EmmSettings.model_fields)}') from None
        raise InputError(f"{key} is {first['input']!r}: {first['msg'].lower()}") from None


def _announce(seconds: float) -> None:
    if seconds > _WORTH_ANNOUNCING_SECONDS:
        print(
            f"find_subgroups will take about {seconds / 60:,.0f} minutes. Fewer permutations or draws make it shorter; "
            "an experiment file's run can be stopped and resumed.",
            file=sys.stderr,
        )


def _run(problem: EmmProblem, identities: list[dict[str, Any]], threads: int) -> list[TaskResult]:
    """Threads share a lone task's fits, or else take whole tasks."""
    if threads == 1 or len(identities) == 1:
        values = [tasks.run_task(problem, identity, threads) for identity in identities]
    else:
        with ThreadPoolExecutor(threads) as pool:
            values = list(pool.map(tasks.run_task, [problem] * len(identities), identities))
    return [TaskResult(identity, "ok", value=value) for identity, value in zip(identities, values, strict=True)]


def _named_frame(table: Any, prefix: str) -> pd.DataFrame:
    """Columns without names, as an array's or a sparse matrix's, are numbered from 0 after the prefix."""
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

    attributes: list[Attribute] = []
    columns = {}
    for name, (_, column) in zip(names, [*descriptors.items(), *targets.items()], strict=True):
        if len(attributes) >= descriptors.shape[1]:
            column = _discrete(column, name)
        data, _, (values,) = encode_frame(column.to_frame(name))
        attributes.append(Attribute(name, "nominal" if values else "numeric", values))
        columns[name] = to_frame(data, [name], [values])[name] if values else column.reset_index(drop=True)
    return Dataset("", attributes, pd.DataFrame(columns), labels=list(names[descriptors.shape[1] :]))


def _discrete(column: pd.Series, name: str) -> pd.Series:
    known = column.dropna().infer_objects()
    if known.empty:
        raise InputError(f'the target "{name}" has no values')
    if known.dtype.kind in "iuf" and ((known % 1 != 0).any() or known.nunique() > _MOST_CODES):
        raise InputError(
            f'the target "{name}" is numeric, and targets must be discrete; make it nominal with pandas.qcut or, '
            'if its values are codes, with .astype("category")'
        )
    return column.astype("category")
