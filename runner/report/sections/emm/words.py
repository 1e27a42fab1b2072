"""Sentences about subgroups: what the permutation test allows us to say, and what changed on an edge."""

from typing import Any

from runner.emm.findings import Findings, Subgroup
from runner.report.document import Cell
from runner.report.formats import p_cell, p_phrase
from runner.words import count, listing

_EDIT_DISTANCE = "the edit distance between the subgroup's network and the whole data's"
_WEIGHTED = ", times the square root of the split's entropy"
MEASURES = {
    "weed": _EDIT_DISTANCE + _WEIGHTED,
    "edit_distance": _EDIT_DISTANCE,
    "essential": f"the distance between the subgroup's essential graph and the whole data's{_WEIGHTED}",
    "hellinger": f"the Hellinger distance between the subgroup's network and the whole data's{_WEIGHTED}",
}
_FEW_ROWS = 10
"""A share of fewer rows is given as a count."""
_KINDS = {"lost": "Lost", "gained": "Gained", "opposite": "Kept, with the opposite sign"}


def percent(part: float, whole: float = 1) -> str:
    """Whole percents, of which 0% means none and 100% means all.

    >>> percent(1, 3), percent(1, 500), percent(499, 500), percent(0, 4)
    ('33%', 'under 1%', 'over 99%', '0%')
    """
    share = part / whole
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def small_p_cell(p: float) -> Cell:
    """A p-value of a normal fit, whose exponent the paper prints."""
    return Cell(f"{p:.1e}" if p > 1e-300 else "< 1e-300", p) if p < 0.001 else p_cell(p)


def permutation_cell(p: float, alpha: float) -> Cell:
    """Bold if significant. The test is exact, so a p equal to ``alpha`` is."""
    cell = p_cell(p, alpha)
    return Cell(cell.text, cell.sort, bold=p <= alpha)


def verdict(subgroup: Subgroup, alpha: float) -> str:
    """What the permutation test shows, and no more."""
    n, p = len(subgroup.permutations.qualities), subgroup.p_permutation
    if not n:
        return "Without searches on shuffled data, nothing shows that it is more than the best of many chance findings."
    searches = count(n, "shuffled search", "shuffled searches")
    if p <= alpha:
        return (
            "It is stronger than searches find when descriptors are unrelated to targets "
            f"(permutation test, {p_phrase(p, alpha)}, {searches})."
        )
    if 1 / (n + 1) > alpha:
        return f"The permutation test ({p_phrase(p, alpha)}) cannot reach {alpha:g} with only {searches}."
    return (
        "It may be chance: searches find as much when descriptors are unrelated to targets "
        f"(permutation test, {p_phrase(p, alpha)}, {searches})."
    )


def nearly_constant(subgroup: Subgroup, targets: list[int]) -> list[int]:
    """Those of the targets on which under 5% of the subgroup's rows, or under five, differ from the commonest value."""
    columns = (subgroup.portrait or {})["targets"]
    return [
        target
        for target in targets
        if subgroup.size - max(map(columns[target].count, set(columns[target]))) < max(5, 0.05 * subgroup.size)
    ]


def constant_ends(subgroup: Subgroup, change: dict[str, Any]) -> list[int]:
    """The targets whose near-constancy may be all that there is to a lost edge, or constancy to a gained one."""
    ends = [change["a"], change["b"]]
    if change["kind"] == "lost":
        return nearly_constant(subgroup, ends)
    return [end for end in ends if len(set((subgroup.portrait or {})["targets"][end])) == 1]


def constancy_caveat(findings: Findings, subgroup: Subgroup) -> str:
    """Empty unless targets that hardly vary account for a quarter of the changed edges."""
    changes = subgroup.portrait["changes"] if subgroup.portrait else []
    ends = [found for change in changes if (found := constant_ends(subgroup, change))]
    if not ends or 4 * len(ends) < len(changes):
        return ""
    names = [findings.overview["targets"][target] for target in sorted({target for end in ends for target in end})]
    which = (
        f"Of its {len(changes):,} changed edges, {len(ends):,}" if len(ends) < len(changes) else "Every changed edge"
    )
    return (
        f"{which} {'are' if 1 < len(ends) < len(changes) else 'is'} at a target that is nearly constant in the "
        f"subgroup ({listing(names, 4)}): such a change says more about frequency than about dependence."
    )


def state_name(overview: dict[str, Any], target: int, state: int) -> str:
    """Just ``fever`` for what a row has or has not; otherwise ``colour = red``."""
    name = overview["targets"][target]
    return name if overview["present"][target] == state else f"{name} = {overview['states'][target][state]}"


def edge_sentence(findings: Findings, subgroup: Subgroup, change: dict[str, Any]) -> str:
    """The change, its direction and size in the rows, and how many refits agree."""
    overview, names = findings.overview, findings.overview["targets"]
    a, b = (state_name(overview, change[end], change[f"state_{end}"]) for end in "ab")
    elsewhere = _shares(change["elsewhere"], a, b, brief=all(map(sum, change["here"])))
    text = (
        f"{_KINDS[change['kind']]}: {names[change['a']]} – {names[change['b']]}. "
        f"Here {_shares(change['here'], a, b)}; elsewhere {elsewhere}. "
        f"The edge is in {percent(change['share_here'])} of the subgroup's refits and "
        f"{percent(change['share_whole'])} of the whole data's."
    )
    if constant := [names[target] for target in constant_ends(subgroup, change)]:
        text += f" Caution: {listing(constant)} {'is' if len(constant) == 1 else 'are'} nearly constant here."
    if refits_disagree(change):
        text += " Caution: the refits disagree on this change."
    return text


def refits_disagree(change: dict[str, Any]) -> bool:
    """Whether a lost or gained edge may be the luck of the two networks that are drawn.

    It is firm if most refits of the one side have it, and most of the other's do not.
    """
    shares = change["share_here"], change["share_whole"]
    having, lacking = shares if change["kind"] == "gained" else shares[::-1]
    return change["kind"] != "opposite" and not having > 0.5 > lacking


def _shares(table: list[list[int]], a: str, b: str, *, brief: bool = False) -> str:
    """
    >>> _shares([[8, 2], [9, 41]], "A", "B")
    '82% of rows with A have B, against 20% of the others'
    >>> _shares([[8, 2], [0, 1]], "A", "B")
    '1 of 1 rows with A have B, against 20% of the others'
    """
    without, with_a = table
    if not sum(with_a) or not sum(without):
        rows = with_a if sum(with_a) else without
        return f"{'every' if sum(with_a) else 'no'} row has {a}, and {percent(rows[1], sum(rows))} have {b}"
    if brief:
        return f"{_share(with_a)} against {_share(without)}"
    return f"{_share(with_a, ' of')} rows with {a} have {b}, against {_share(without, ' of the')} others"


def _share(counts: list[int], after_percent: str = "") -> str:
    n = sum(counts)
    return f"{counts[1]} of {n}" if n < _FEW_ROWS else percent(counts[1], n) + after_percent
