"""The rows and columns of a score table that hold no scores: averages, ranks, deviations, sizes and remarks.

There are three signs of one: its name, values that are derived from the others, and values of another scale. With two
signs, or if derived from three or more others, it is left out; otherwise it is kept.
Either way a warning gives the signs, and the flag that overrides them.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from runner.datasets.text import quoted
from runner.words import listing

_PLAIN_SUMMARY = re.compile(
    r"((overall|grand|arithmetic|geometric) )?(mean|average|aver|avg|median|total|sum|overall|std|sd|best|winner)\.?"
    r"([ _](rank|ranking|accuracy|acc|score|error|dev)s?\.?)?:?|ranks?|wins?|w(ins?)?/[tdl]\w*/[tdl]\w*"
    r"|n|size|(#|n|no\.?|num\.?|number)?[ _]?(of )?(rows|instances|examples|samples|attributes|features|classes)"
    r"|(remark|note|comment|source|domain|description)s?",
    re.IGNORECASE,
)
"""Names that need no second sign."""
_MIDDLE_WORDS = {"mean", "average", "avg", "median"}
_SPREAD_WORDS = {"std", "stdev", "stddev", "sd", "se", "sem", "dev", "deviation", "var", "variance", "ci", "±"}
_OTHER_WORDS = {"rank", "ranks", "ranking", "total", "sum", "wins", "losses", "ties", "diff", "difference", "gain", "p"}
_FACTOR = 4
"""Values are of another scale if they are this many times above or below all the others."""


@dataclass
class Extras:
    """The rows and columns to leave out, and what the user is told of them."""

    rows: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_extras(
    numbers: pd.DataFrame,
    unreadable: pd.DataFrame,
    source: str,
    *,
    learners_in_rows: bool,
    keep: Collection[str],
    leave_out: Collection[str],
) -> Extras:
    """Judge each row and column. ``unreadable`` marks the cells that hold text; the user's two lists decide first."""

    def is_plain(name: str) -> bool:
        return name in leave_out or (name not in keep and bool(_PLAIN_SUMMARY.fullmatch(name)))

    extras = Extras(list(filter(is_plain, numbers.index)), list(filter(is_plain, numbers.columns)))
    if named := [*extras.rows, *extras.columns]:
        extras.notes.append(f"Left out of {source} as not being scores: {', '.join(map(quoted, named))}.")
    # Learners first: their columns of deviations would hide that a row is the mean rank of the others.
    for in_rows in (learners_in_rows, not learners_in_rows):
        values, has_text = (table.drop(index=extras.rows, columns=extras.columns) for table in (numbers, unreadable))
        values, has_text = (values, has_text) if in_rows else (values.T, has_text.T)
        if values.empty or values.index.has_duplicates:
            continue
        are_learners = in_rows == learners_in_rows
        found = (_learner_signs if are_learners else _dataset_signs)(values)
        for name, signs in found.items():
            if signs and has_text.loc[name].any():
                signs.append("it holds text")
            if not signs or name in keep:
                continue
            what, why = f"In {source}, {quoted(name)} is", listing(filter(None, signs))
            if len(signs) > 1:
                (extras.rows if in_rows else extras.columns).append(name)
                extras.warnings.append(f"{what} left out, as {why}. To keep it, give --keep {quoted(name)}.")
            else:
                noun = "learner" if are_learners else "dataset"
                extras.warnings.append(f"{what} taken as a {noun}, though {why}. Say which with --keep or --leave-out.")
    return extras


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|±", name.casefold()))


def _dataset_signs(table: pd.DataFrame) -> dict[str, list[str]]:
    """Find the signs of each row of a datasets × learners table. Summaries follow the datasets that they sum up."""
    signs: dict[str, list[str]] = {name: [] for name in table.index}
    n_datasets = len(table)
    for position in range(len(table) - 1, max(0, len(table) - 9), -1):
        name, row = table.index[position], table.iloc[position]
        if _words(name) & (_MIDDLE_WORDS | _SPREAD_WORDS | _OTHER_WORDS):
            signs[name].append("its name is that of a summary")
        # Up to three other summaries may stand between it and the datasets.
        bodies = [table.iloc[:end] for end in range(position, max(1, position - 4), -1)]
        signs[name] += next(filter(None, (_derived_signs(row, body, ranks=True) for body in bodies)), [])
        spans = [(body.min(axis=None), body.max(axis=None)) for body in bodies]
        if any(high < 2 * _FACTOR * low and _is_outside(row, low, high).all() for low, high in spans):
            signs[name].append("its values are of another scale")
        if len(signs[name]) > 1 or (signs[name] and n_datasets == position + 1):
            n_datasets = position
    # A row in the midst of datasets may equal a mean of those above by chance.
    last_plain = max(position for position, found in enumerate(signs.values()) if not found)
    return dict(list(signs.items())[last_plain + 1 :])


def _learner_signs(table: pd.DataFrame) -> dict[str, list[str]]:
    """Find the signs of each row of a learners × datasets table."""
    names = list(table.index)
    # "A_sd" and "B_sd" after "A" and "B" follow a pattern in any language.
    endings = {name: name.removeprefix(base) for base in names for name in names if name != base and base in name}
    repeated = Counter(endings.values())
    middle = [name for name in names if _words(name) & _MIDDLE_WORDS]
    worded = [name for name in names if _words(name) & (_SPREAD_WORDS | _OTHER_WORDS - {"p"}) or [name] == middle]
    patterned = [name for name, ending in endings.items() if repeated[ending] > 1]
    plain = table.drop(index=[*worded, *patterned])
    signs: dict[str, list[str]] = {}
    for position, name in enumerate(names):
        row, others = table.loc[name], plain.drop(index=name, errors="ignore")
        signs[name] = _derived_signs(row, others[others.index.isin(names[:position])], ranks=False)
        is_spread = position and _words(name) & _SPREAD_WORDS and (1.5 * row < table.iloc[position - 1]).mean() > 0.5
        enough = len(others) > 1 or name not in plain.index
        if is_spread or (enough and _is_outside(row, others.min(), others.max()).mean() > 0.5):
            signs[name].append("its values are of another scale")
        if name in worded or (name in patterned and signs[name]):
            signs[name].insert(0, "its name is that of a summary")
    return signs


def _is_outside(row: pd.Series, low: float | pd.Series, high: float | pd.Series) -> pd.Series:
    return ((low > 0) & ((row * _FACTOR < low) | (row > high * _FACTOR)))[row.notna()]


def _derived_signs(row: pd.Series, others: pd.DataFrame, *, ranks: bool) -> list[str]:
    """Tell if a row is a summary of other rows, to its last digit. With three or more, that is no longer chance."""
    known = row.notna()
    if len(others) < 2 or known.sum() < 2 or not (others.loc[:, known].std() > 0).any():
        return []
    summaries = {"mean": others.mean(), "sum": others.sum(), "standard deviation": others.std()}
    if ranks:
        summaries["mean rank"] = others.rank(axis=1, ascending=False).mean()
        summaries["mean rank, from below,"] = others.rank(axis=1).mean()
    else:
        summaries["difference"] = others.iloc[-1] - others.iloc[-2]
    decimals = next((n for n in range(10) if np.allclose(row[known], row[known].round(n), rtol=0, atol=1e-12)), 10)
    # The others may be rounded too, which moves their mean by as much again.
    tolerance = 10.0**-decimals if (decimals > 1 and row.abs().max() > 1) or decimals > 2 else 0.501 * 10.0**-decimals
    for what, values in summaries.items():
        if ((row - values)[known].abs() <= tolerance).all():
            # An empty sign counts, and is not shown.
            derived = f"it is the {what} of the {len(others)} before it"
            return [derived, ""] if len(others) > 2 else [derived]
    return []
