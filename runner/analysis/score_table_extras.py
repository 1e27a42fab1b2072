"""The rows and columns of a score table that hold no scores: averages, ranks, deviations, sizes and remarks.

There are three signs of one: its name, values that are derived from the others, and values of another scale. With two
signs, or with one that cannot be chance, it is left out; otherwise it is kept. Either way a warning gives the signs,
and the flag that overrides them.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from runner.datasets.text import quoted
from runner.words import listing

_PLAIN_SUMMARY = re.compile(
    r"((overall|grand|arithmetic|geometric) )?(mean|average|aver|avg|median|total|sum|overall|std|sd|best|winner)\.?"
    r"([ _](rank|ranking|accuracy|acc|score|error|dev)s?\.?)?:?|ranks?|wins?|w(ins?)?/[tdl]\w*/[tdl]\w*"
    r"|n|size|(#|n|no\.?|num\.?|number)?[ _]?(of )?(rows|instances|examples|samples|attributes|features|classes)"
    r"|(remark|note|comment|source|domain|description)s?|# ?[^\W\d]{3,}\.?|p[- _]?val(ue)?",
    re.IGNORECASE,
)
"""Names that need no second sign."""
_MIDDLE_WORDS = {"mean", "average", "avg", "median"}
_SPREAD_WORDS = {"std", "stdev", "stddev", "sd", "se", "sem", "dev", "deviation", "var", "variance", "ci", "±"}
_OTHER_WORDS = {"rank", "ranks", "ranking", "total", "sum", "wins", "losses", "ties", "diff", "difference", "gain"}
_EXTREME_WORDS = {"min", "minimum", "max", "maximum", "best", "worst", "oracle"}
_FACTOR = 4
"""Values are of another scale if they are this many times above or below all the others."""
_SUMMARY_ROWS = 8
"""So many rows at the foot of a table are checked, whatever their names."""


class _Sign(NamedTuple):
    reason: str
    weight: int = 1
    """2 for a sign that suffices alone."""


_NAMED = _Sign("its name is that of a summary")
_OUT_OF_SCALE = _Sign("its values are of another scale")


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
                signs.append(_Sign("it holds text"))
            if not signs or name in keep:
                continue
            what, why = f"In {source}, {quoted(name)} is", listing(sign.reason for sign in signs)
            if sum(sign.weight for sign in signs) > 1:
                (extras.rows if in_rows else extras.columns).append(name)
                extras.warnings.append(f"{what} left out, as {why}. To keep it, give --keep {quoted(name)}.")
            else:
                noun = "learner" if are_learners else "dataset"
                extras.warnings.append(f"{what} taken as a {noun}, though {why}. Say which with --keep or --leave-out.")
    return extras


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|±", name.casefold()))


def _dataset_signs(table: pd.DataFrame) -> dict[str, list[_Sign]]:
    """Find the signs of each row of a datasets × learners table."""
    is_named = np.array(
        [bool(_words(name) & (_MIDDLE_WORDS | _SPREAD_WORDS | _OTHER_WORDS | _EXTREME_WORDS)) for name in table.index]
    )
    plain = np.flatnonzero(~is_named)
    signs: dict[str, list[_Sign]] = {}
    is_foot = True
    for position, name in reversed(list(enumerate(table.index))):
        is_foot &= position >= max(1, len(table) - _SUMMARY_ROWS)
        if not (is_foot or is_named[position] or position == 0):
            continue
        row, above = table.iloc[position], plain[plain < position]
        # It may sum up the rows above, less up to three unnamed summaries; its own group of them; or all the others.
        groups = [above[:end] for end in range(len(above), max(1, len(above) - 4), -1)]
        group_start = max(np.flatnonzero(is_named[: max(above, default=0)]), default=0)
        groups += [above[above >= group_start], plain[plain != position]]
        derived = [sign for group in groups if (sign := _derived(row, table.iloc[group], are_learners=False))]
        found = signs[name] = [_NAMED] * int(is_named[position]) + derived[:1]
        spans = [(table.iloc[group].min(axis=None), table.iloc[group].max(axis=None)) for group in groups[:-2]]
        if is_foot and any(high < 2 * _FACTOR * low and _is_outside(row, low, high).all() for low, high in spans):
            found.append(_OUT_OF_SCALE)
        if not (is_foot or is_named[position]):  # a first row, which is seldom a summary
            signs[name] = [sign for sign in found if sign.weight > 1 and row.count() > 2]
        is_foot &= bool(found)
    return dict(reversed(signs.items()))


def _learner_signs(table: pd.DataFrame) -> dict[str, list[_Sign]]:
    """Find the signs of each row of a learners × datasets table."""
    names = list(table.index)
    # "A_sd" and "B_sd" after "A" and "B" follow a pattern in any language.
    endings = {name: name.removeprefix(base) for base in names for name in names if name != base and base in name}
    repeated = Counter(endings.values())
    middle = [name for name in names if _words(name) & _MIDDLE_WORDS]
    worded = [name for name in names if _words(name) & (_SPREAD_WORDS | _OTHER_WORDS) or [name] == middle]
    patterned = [name for name, ending in endings.items() if repeated[ending] > 1]
    extreme = [name for name in names if _words(name) & _EXTREME_WORDS]
    plain = table.drop(index=[*worded, *patterned])
    signs: dict[str, list[_Sign]] = {}
    for position, name in enumerate(names):
        row, others = table.loc[name], plain.drop(index=name, errors="ignore")
        summed = others[others.index.isin(names[:position])]
        if len(summed) < 2 and name in (*worded, *extreme):  # a summary may also stand first
            summed = others
        derived = _derived(row, summed, are_learners=True)
        signs[name] = [derived] if derived else []
        is_spread = position and _words(name) & _SPREAD_WORDS and (1.5 * row < table.iloc[position - 1]).mean() > 0.5
        enough = len(others) > 1 or name not in plain.index
        if is_spread or (enough and _is_outside(row, others.min(), others.max()).mean() > 0.5):
            signs[name].append(_OUT_OF_SCALE)
        if name in worded or (name in patterned and signs[name]) or (name in extreme and derived):
            signs[name].insert(0, _NAMED)
    return signs


def _is_outside(row: pd.Series, low: float | pd.Series, high: float | pd.Series) -> pd.Series:
    return ((low > 0) & ((row * _FACTOR < low) | (row > high * _FACTOR)))[row.notna()]


def _derived(row: pd.Series, others: pd.DataFrame, *, are_learners: bool) -> _Sign | None:
    """Tell if a row is a summary of other rows, to its last digit.

    That is sure if it sums up three or more, and they differ by so much that a hit in every cell is not chance.
    """
    known = row.notna()
    if len(others) < 2 or known.sum() < 2 or (others.loc[:, known] == row[known]).all(axis=1).any():
        return None
    summaries = {"mean": others.mean(), "sum": others.sum(), "standard deviation": others.std()}
    if are_learners:
        summaries["difference"] = others.iloc[-1] - others.iloc[-2]
    else:
        summaries["mean rank"] = others.rank(axis=1, ascending=False).mean()
        summaries["mean rank, from below,"] = others.rank(axis=1).mean()
        summaries["geometric mean"] = np.exp(np.log(others[others > 0]).mean())
    # These are values that the others have too, so ties can explain them.
    picked = {"median": others.median(), "maximum": others.max(), "minimum": others.min()}
    decimals = next((n for n in range(10) if np.allclose(row[known], row[known].round(n), rtol=0, atol=1e-12)), 10)
    # The others may be rounded too, which moves their mean by as much again.
    tolerance = 10.0**-decimals if (decimals > 1 and row.abs().max() > 1) or decimals > 2 else 0.501 * 10.0**-decimals
    ranges = (picked["maximum"] - picked["minimum"])[known]
    chance = (2 * tolerance / ranges).clip(upper=1).prod()
    for what, values in (summaries | picked).items():
        if chance < 0.3 and ((row - values)[known].abs() <= tolerance).all():
            is_sure = len(others) > 2 and chance < 0.005 and what not in picked
            return _Sign(f"it is the {what} of {len(others)} others", 2 if is_sure else 1)
    return None
