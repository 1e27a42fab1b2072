"""The part of a report on one subgroup, and its files."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from runner.emm.findings import Findings, Subgroup
from runner.report.document import Block, Bullets, Code, Details, Figure, Link, Paragraph, Table
from runner.report.formats import number, number_cell
from runner.report.sections.emm.charts import draw_map, draw_networks, draw_nulls
from runner.report.sections.emm.words import (
    constancy_caveat,
    constant_ends,
    edge_sentence,
    percent,
    refits_disagree,
    state_name,
    verdict,
)
from runner.words import count

_MOST_NODES = 16
_OPEN_SENTENCES, _MOST_SENTENCES = 6, 40
_MOST_FREQUENCIES = 16


def subgroup_blocks(findings: Findings, subgroup: Subgroup, label: str, stem: str, alpha: float) -> list[Block]:
    """``label`` names the subgroup in captions, and ``stem`` in file names."""
    low, high = number(subgroup.quality_min, 3), number(subgroup.quality_max, 3)
    spread = "in every refit" if low == high else f"{low} to {high} over the refits"
    blocks: list[Block] = [
        Paragraph(
            f"The {count(subgroup.size, 'row')} ({percent(subgroup.size, findings.overview['n_rows'])}) where "
            f"{subgroup.words} have a quality of {number(subgroup.quality, 3)} ({spread}). {verdict(subgroup, alpha)}"
        ),
        Code(subgroup.description),
    ]
    if portrait := subgroup.portrait:
        if caveat := constancy_caveat(findings, subgroup):
            blocks.append(Paragraph(caveat, "warning"))
        blocks += [_networks(findings, portrait, label, stem), *_changes(findings, subgroup, portrait["changes"])]
        blocks.append(_frequencies(findings, portrait, label, stem))
        if places := findings.overview["map"]:
            blocks += _map(places, portrait, label, stem)
    blocks += _nulls(subgroup, label, stem)
    if portrait:
        blocks.append(Link(rows_path(stem), "The subgroup's rows, numbered as in the data file."))
    return blocks


def rows_path(stem: str) -> str:
    return f"subgroups/{stem}.csv"


def rows_frame(findings: Findings, portrait: dict[str, Any]) -> pd.DataFrame:
    """Each row's number, the columns in the description, and the targets."""
    overview = findings.overview
    columns = [tuple(column) for column in portrait["described"]] + [
        (name, [states[code] for code in codes])
        for name, states, codes in zip(overview["targets"], overview["states"], portrait["targets"], strict=True)
    ]
    number_column = "row"
    while number_column in dict(columns):
        number_column += "_"
    return pd.DataFrame({number_column: portrait["rows"], **dict(columns)})


def edge_records(findings: Findings, subgroup: Subgroup) -> list[dict[str, Any]]:
    """A record per changed edge, for subgroup_edges.csv."""
    return [
        {
            "dataset": findings.dataset,
            "rank": subgroup.rank,
            "description": subgroup.description,
            "a": findings.overview["targets"][change["a"]],
            "b": findings.overview["targets"][change["b"]],
            "change": change["kind"],
            "share_subgroup": change["share_here"],
            "share_whole": change["share_whole"],
            "nearly_constant": bool(constant_ends(subgroup, change)),
            "refits_disagree": refits_disagree(change),
            "sentence": edge_sentence(findings, subgroup, change),
        }
        for change in (subgroup.portrait["changes"] if subgroup.portrait else [])
    ]


def _networks(findings: Findings, portrait: dict[str, Any], label: str, stem: str) -> Figure:
    names, changes = findings.overview["targets"], portrait["changes"]
    nodes, part = set(range(len(names))), ""
    if len(names) > _MOST_NODES:
        nodes = set()
        for a, b in [(change["a"], change["b"]) for change in changes] or [edge[:2] for edge in portrait["edges"]]:
            if len(nodes | {a, b}) > _MOST_NODES:
                break
            nodes |= {a, b}
        nodes = nodes or set(range(_MOST_NODES))
        which = "at the most changed edges" if changes else "as no edge changed"
        part = f" Only {len(nodes)} of the {len(names)} targets are drawn, {which}."
    return Figure(
        f"{stem}-networks",
        f"The targets' network on the whole data and in {label}: each the best-scoring of "
        f"{count(findings.settings.refits, 'refit')}, with an arrow only where all equivalent networks agree.{part}",
        partial(
            draw_networks,
            names={node: names[node] for node in sorted(nodes)},
            networks={"Whole data": portrait["whole_edges"], "Subgroup": portrait["edges"]},
            kinds={frozenset((change["a"], change["b"])): change["kind"] for change in changes},
        ),
    )


def _changes(findings: Findings, subgroup: Subgroup, changes: list[dict[str, Any]]) -> list[Block]:
    if not changes:
        return [
            Paragraph(
                "The two networks join the same targets. Any distance lies in directions, strengths or other refits."
            )
        ]
    sentences = [edge_sentence(findings, subgroup, change) for change in changes[:_MOST_SENTENCES]]
    n_unsure = sum(map(refits_disagree, changes))
    unsure = f"The refits disagree on {n_unsure:,} of them. " if n_unsure and len(changes) > 1 else ""
    blocks: list[Block] = [
        Paragraph(
            f"{unsure}The shares look at two targets alone, while an edge is a dependence given the other targets.",
            lead=f"{count(len(changes), 'changed edge')}{', the clearest first' if len(changes) > 1 else ''}.",
        ),
        Bullets(sentences[:_OPEN_SENTENCES]),
    ]
    if more := sentences[_OPEN_SENTENCES:]:
        blocks.append(Details(count(len(more), "more changed edge"), [Bullets(more)]))
    if len(changes) > len(sentences):
        blocks.append(Link("subgroup_edges.csv", f"All {len(changes):,} changed edges."))
    return blocks


def _frequencies(findings: Findings, portrait: dict[str, Any], label: str, stem: str) -> Table:
    overview, size = findings.overview, len(portrait["rows"])
    shares = []
    for target, (codes, counts) in enumerate(zip(portrait["targets"], overview["counts"], strict=True)):
        inside = np.bincount(codes, minlength=len(counts))
        here, elsewhere = 100 * inside / size, 100 * (counts - inside) / (overview["n_rows"] - size)
        present = overview["present"][target]
        states = np.flatnonzero(counts).tolist() if present is None else [present]
        shares += [(state_name(overview, target, state), here[state], elsewhere[state]) for state in states]
    shown = sorted(shares, key=lambda share: -abs(share[1] - share[2]))[:_MOST_FREQUENCIES]
    part = (
        f"the {len(shown)} largest differences of {len(shares)}"
        if len(shown) < len(shares)
        else "largest difference first"
    )
    return Table(
        f"{stem}-frequencies",
        f"Frequency (% of rows) of the targets inside and outside {label}; {part}.",
        ["Target", "Inside", "Outside", "Difference"],
        [
            [name, number_cell(here, 1), number_cell(elsewhere, 1), number_cell(here - elsewhere, 1, signed=True)]
            for name, here, elsewhere in shown
        ],
    )


def _map(places: dict[str, Any], portrait: dict[str, Any], label: str, stem: str) -> list[Block]:
    if not places["rows"]:
        return []
    inside = np.isin(places["rows"], portrait["rows"])
    lacking = len(portrait["rows"]) - int(inside.sum())
    caption = f"Where the rows of {label} lie." + (
        f" Not shown: {count(lacking, 'row')} without coordinates." * bool(lacking)
    )
    draw = partial(draw_map, names=places["names"], coordinates=np.array(places["coordinates"]), inside=inside)
    return [Figure(f"{stem}-map", caption, draw, (4.8, 4.2))]


def _nulls(subgroup: Subgroup, label: str, stem: str) -> list[Block]:
    described = {
        "Random subsets": (subgroup.subsets, f"random subsets of {count(subgroup.size, 'row')}"),
        "Random patterns": (subgroup.patterns, f"random patterns of {count(subgroup.conditions, 'condition')}"),
        "Shuffled searches": (subgroup.permutations, "whole searches on shuffled data (the best of each)"),
    }
    nulls = {title: null.qualities for title, (null, _) in described.items() if null.qualities}
    if not nulls:
        return []
    against = "; ".join(f"{len(nulls[title]):,} {described[title][1]}" for title in nulls)
    draw = partial(draw_nulls, nulls=nulls, found=subgroup.quality)
    caption = f"The quality of {label} against chance: {against}."
    return [Figure(f"{stem}-nulls", caption, draw, (0.4 + 2 * len(nulls), 1.8))]
