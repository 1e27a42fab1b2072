"""Sentences, tables and figures for the tests of the qualities that are distances between networks."""

from functools import partial

from runner.emm.findings import Subgroup
from runner.emm.settings import EmmSettings
from runner.report.document import Cell, Figure, Table, Value
from runner.report.formats import number_cell, p_cell, p_phrase
from runner.report.sections.emm.charts import draw_nulls
from runner.report.sections.emm.common import Mined, Shown, without_empty_columns
from runner.words import count

_EDIT_DISTANCE = "the edit distance between the subgroup's network and the whole data's"
_WEIGHTED = ", times the square root of the split's entropy"
_MEASURES = {
    "weed": _EDIT_DISTANCE + _WEIGHTED,
    "edit_distance": _EDIT_DISTANCE,
    "essential": f"the distance between the subgroup's essential graph and the whole data's{_WEIGHTED}",
    "hellinger": f"the Hellinger distance between the subgroup's network and the whole data's{_WEIGHTED}",
}
DRAWS_NOTE = (
    "The p-values against random subsets and patterns ignore that a subgroup was the best of many candidates, and "
    "often call noise significant."
)


def verdict(mined: Mined, subgroup: Subgroup) -> str:
    """Say what the permutation test shows, and no more."""
    n, p = len(subgroup.permutations.qualities), p_phrase(subgroup.p_permutation, mined.alpha)
    if not n:
        return "Without searches on shuffled data, nothing shows that it is more than the best of many chance findings."
    if not mined.tested:
        searches = count(n, "shuffled search", "shuffled searches")
        return f"The permutation test ({p}) cannot reach {mined.alpha:g} with only {searches}."
    claim = "Searches on shuffled data seldom find"
    if subgroup.p_permutation > mined.alpha:
        claim = "It may be chance: searches on shuffled data can find"
    return f"{claim} so large a difference (permutation test, {p}, {count(n, 'search', 'searches')})."


def small_p_cell(p: float) -> Cell:
    """Show a p-value of a normal fit with its exponent, as Duivesteijn et al. do."""
    return Cell(f"{p:.1e}" if p > 1e-300 else "< 1e-300", p) if p < 0.001 else p_cell(p)


def chance_cells(mined: Mined) -> list[Value]:
    """The best subgroup's cells in a `chance_table`."""
    best = mined.findings.ranking[0]
    cells: list[Value] = [best.size, number_cell(best.quality, 3)]
    for null in (best.subsets, best.patterns):
        cells += [number_cell(null.mean, 3), number_cell(null.sd, 3), small_p_cell(null.p_normal(best.quality))]
    return [*cells, number_cell(best.permutations.mean, 3), p_cell(best.p_permutation, mined.alpha)]


def chance_table(name: str, keys: list[str], rows: list[list[Value]]) -> Table:
    """Set best subgroups beside the qualities that chance gives. Each row starts with the columns ``keys``."""
    nulls = [*["Random subsets"] * 3, *["Random patterns"] * 3, *["Shuffled searches"] * 2]
    table = Table(
        name,
        "Each dataset's best subgroup, and the qualities that arise by chance.",
        [*keys, "Size", "Quality", "Mean", "SD", "p", "Mean", "SD", "p", "Mean", "p"],
        rows,
        groups=[""] * (len(keys) + 2) + nulls,
        key_columns=len(keys),
    )
    table = without_empty_columns(table)
    if "Random subsets" in table.groups:
        table.caption += " Random subsets have its size and random patterns its length; their p is a fitted normal's."
        table.note = DRAWS_NOTE
    if "Shuffled searches" in table.groups:
        table.caption += " Each shuffled search gives its best quality; their p is the permutation test's."
    return table


def nulls_figures(shown: Shown) -> list[Figure]:
    """Draw the subgroup's quality among those of chance, if there are any."""
    subgroup = shown.subgroup
    described = {
        "Random subsets": (subgroup.subsets, f"random subsets of {count(subgroup.size, 'row')}"),
        "Random patterns": (subgroup.patterns, f"random patterns of {count(subgroup.conditions, 'condition')}"),
        "Shuffled searches": (subgroup.permutations, "whole searches on shuffled data (the best of each)"),
    }
    nulls = {title: null.qualities for title, (null, _) in described.items() if null.qualities}
    against = "; ".join(f"{len(nulls[title]):,} {described[title][1]}" for title in nulls)
    caption = f"The quality of {shown.name} against chance: {against}."
    draw = partial(draw_nulls, nulls=nulls, found=subgroup.quality)
    return [Figure(f"{shown.stem}-nulls", caption, draw, (0.4 + 2 * len(nulls), 1.8))] if nulls else []


def methods(settings: EmmSettings) -> str:
    text = (
        "Bayesian networks on the targets were fitted by hill climbing on BDeu (equivalent sample size 1) with random "
        "covered-arc reversals"
    )
    if settings.restarts:
        text += f" and {count(settings.restarts, 'restart')}"
    if settings.constant_targets == "isolate":
        text += "; a target that was constant in a subgroup got no arcs there"
    text += (
        f". Quality was {_MEASURES[settings.quality]}, averaged over {count(settings.refits, 'fit')} of the whole data "
        f"and, for the best {settings.top:,} candidates, as many of the subgroup (seed {settings.seed})."
    )
    if settings.draws:
        text += f" Leading subgroups were compared with {settings.draws:,} random subsets and as many random patterns."
    if settings.permutations:
        text += (
            " Significance was judged by a permutation test: the targets' rows were shuffled against the descriptors "
            f"{count(settings.permutations, 'time')}, the whole search was repeated, and each subgroup was compared "
            "with the best qualities of those searches."
        )
    return text
