"""Sentences and the figure on the edges that differ between a subgroup's network and the whole data's."""

from collections import Counter
from functools import partial

from runner.emm.findings import Subgroup
from runner.emm.results import EdgeChange, Networks, Overview
from runner.report import style
from runner.report.charts.graph import Edge, Graph, draw_graphs
from runner.report.document import Figure
from runner.report.sections.emm.common import Shown, percent, state_name
from runner.words import count, listing

_MOST_NODES = 16
_FEW_ROWS = 10
"""A share of fewer rows is given as a count."""
_KINDS = {"lost": "Lost", "gained": "Gained", "opposite": "Kept, with the opposite sign"}
_LOOKS: dict[str, dict[str, object]] = {
    "in both": {"color": style.MUTED, "linewidth": 0.6},
    "lost": {"color": style.ORANGE, "linewidth": 1.4, "linestyle": "--"},
    "gained": {"color": style.BLUE, "linewidth": 1.9},
    "opposite sign": {"color": style.GREEN, "linewidth": 1.9, "linestyle": ":"},
}


def constant_ends(networks: Networks, change: EdgeChange) -> list[int]:
    """The targets of a changed edge that vary too little in the subgroup for the change to mean much.

    An edge may be lost just because under 5% of the rows, or under five, differ from a target's commonest value. It may
    be gained just because none does.
    """
    size = len(networks.rows)
    enough = max(5, 0.05 * size) if change.kind == "lost" else 1
    return [end for end in (change.a, change.b) if size - max(Counter(networks.targets[end]).values()) < enough]


def refits_disagree(change: EdgeChange) -> bool:
    """Whether a lost or gained edge may be the luck of the two networks that are drawn.

    It is firm if most refits of the one side have it, and most of the other's do not.
    """
    shares = change.share_here, change.share_whole
    having, lacking = shares if change.kind == "gained" else shares[::-1]
    return change.kind != "opposite" and not having > 0.5 > lacking


def constancy_caveat(overview: Overview, subgroup: Subgroup) -> str:
    """Warn if targets that hardly vary account for a quarter of the changed edges; otherwise give no text."""
    if not (networks := subgroup.networks):
        return ""
    ends = [found for change in networks.changes if (found := constant_ends(networks, change))]
    if not ends or 4 * len(ends) < len(networks.changes):
        return ""
    names = [overview.targets[target] for target in sorted({target for end in ends for target in end})]
    return (
        f"A target that is nearly constant in the subgroup ({listing(names, 4)}) accounts for {len(ends):,} of its "
        f"{count(len(networks.changes), 'changed edge')}: that says more about frequency than about dependence."
    )


def edge_sentence(overview: Overview, networks: Networks, change: EdgeChange) -> str:
    """Say what changed, its direction and size in the rows, and how many refits agree."""
    names = overview.targets
    a, b = state_name(overview, change.a, change.state_a), state_name(overview, change.b, change.state_b)
    elsewhere = _shares(change.elsewhere, a, b, brief=all(map(sum, change.here)))
    text = (
        f"{_KINDS[change.kind]}: {names[change.a]} – {names[change.b]}. "
        f"Here {_shares(change.here, a, b)}; elsewhere {elsewhere}. "
        f"The edge is in {percent(change.share_here)} of the subgroup's refits and "
        f"{percent(change.share_whole)} of the whole data's."
    )
    if constant := [names[target] for target in constant_ends(networks, change)]:
        text += f" Caution: {listing(constant)} {'is' if len(constant) == 1 else 'are'} nearly constant here."
    if refits_disagree(change):
        text += " Caution: the refits disagree on this change."
    return text


def figure(overview: Overview, shown: Shown, networks: Networks) -> Figure:
    """Draw the two networks. Of many targets, only those at the clearest changes are drawn."""
    names, nodes, part = overview.targets, set(range(len(overview.targets))), ""
    if len(names) > _MOST_NODES:
        nodes = set()
        for a, b in [[change.a, change.b] for change in networks.changes] or [edge[:2] for edge in networks.edges]:
            if len(nodes | {a, b}) > _MOST_NODES:
                break
            nodes |= {a, b}
        nodes = nodes or set(range(_MOST_NODES))
        part = f" Only {len(nodes)} of the {len(names)} targets are drawn, those at the clearest changes first."
    kinds = {frozenset((c.a, c.b)): c.kind.replace("opposite", "opposite sign") for c in networks.changes}

    def graph(edges: list[list[int]], title: str) -> Graph:
        drawn = [
            Edge(a, b, directed=bool(directed), kind=kinds.get(frozenset((a, b)), "in both"))
            for a, b, directed in edges
            if {a, b} <= nodes
        ]
        return Graph({node: names[node] for node in sorted(nodes)}, drawn, title)

    graphs = [graph(networks.whole_edges, "Whole data"), graph(networks.edges, "Subgroup")]
    return Figure(
        f"{shown.stem}-networks",
        f"The targets' network on the whole data and in {shown.name}: each the best-scoring of "
        f"{count(overview.settings.refits, 'refit')}, with an arrow only where all equivalent networks agree.{part}",
        partial(draw_graphs, graphs=graphs, looks=_LOOKS),
    )


def _shares(table: list[list[int]], a: str, b: str, *, brief: bool = False) -> str:
    """Compare how often rows with and without A have B.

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
