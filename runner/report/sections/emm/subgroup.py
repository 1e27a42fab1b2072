"""What a report says about one subgroup, whatever the quality."""

from functools import partial
from typing import NamedTuple

import numpy as np

from runner.emm.findings import Subgroup
from runner.emm.results import Members, Overview, Places
from runner.report.document import Block, Bullets, Code, Details, Figure, Link, Paragraph, Table
from runner.report.formats import number_cell
from runner.report.sections.emm import dependence, distance, edges
from runner.report.sections.emm.charts import draw_map
from runner.report.sections.emm.common import Mined, Shown, percent, state_name
from runner.words import count

_OPEN_SENTENCES, _MOST_SENTENCES = 6, 40
_MOST_FREQUENCIES = 16


class Frequency(NamedTuple):
    """The shares of rows that have a target's value."""

    name: str
    inside: float
    outside: float


def place(mined: Mined, subgroup: Subgroup) -> str:
    return f"where {subgroup.words} ({subgroup.size:,} of {mined.findings.overview.n_rows:,} rows)"


def verdict(mined: Mined, subgroup: Subgroup) -> str:
    return dependence.verdict(mined, subgroup) if mined.by_dependence else distance.verdict(mined, subgroup)


def change_sentences(mined: Mined, subgroup: Subgroup) -> list[str]:
    """A sentence for each changed link or edge, the clearest first."""
    if networks := subgroup.networks:
        return [edges.edge_sentence(mined.findings.overview, networks, change) for change in networks.changes]
    return dependence.link_sentences(mined, subgroup)


def frequency_sentence(mined: Mined, subgroup: Subgroup) -> str:
    """Give the largest difference in a target's frequency, and say whether the test can be misled by it."""
    if not subgroup.members:
        return ""
    name, inside, outside = _frequencies(mined.findings.overview, subgroup.members)[0]
    role = "The test allows for that." if mined.by_dependence else "A change in frequencies alone can pass the test."
    return f"Frequencies differ most for {name}: {percent(inside)} of rows inside, {percent(outside)} outside. {role}"


def main_figure(mined: Mined, shown: Shown) -> Figure | None:
    """The figure that shows what changes in a subgroup."""
    if shown.subgroup.networks:
        return edges.figure(mined.findings.overview, shown, shown.subgroup.networks)
    return dependence.figure(mined, shown) if shown.subgroup.links else None


def detail_blocks(mined: Mined, shown: Shown, *, with_main_figure: bool) -> list[Block]:
    overview, subgroup = mined.findings.overview, shown.subgroup
    drawn = mined.is_drawn(subgroup)
    blocks: list[Block] = [
        Paragraph(f"The subgroup {place(mined, subgroup)}. {verdict(mined, subgroup)}"),
        Code(subgroup.description),
    ]
    if caveat := edges.constancy_caveat(overview, subgroup):
        blocks.append(Paragraph(caveat, "warning"))
    if drawn and with_main_figure and (figure := main_figure(mined, shown)):
        blocks.append(figure)
    if drawn and subgroup.networks:
        blocks += _edge_blocks(change_sentences(mined, subgroup))
    if drawn and subgroup.links:
        blocks.append(dependence.links_table(mined, shown))
    if subgroup.members:
        blocks.append(_frequencies_table(overview, subgroup.members, shown))
        if drawn and overview.map and overview.map.rows:
            blocks.append(_map(overview.map, subgroup.members, shown))
        blocks.append(Link(f"subgroups/{shown.stem}.csv", "The subgroup's rows, numbered as in the data file."))
    return [*blocks, *distance.nulls_figures(shown)] if drawn else blocks


def _edge_blocks(sentences: list[str]) -> list[Block]:
    if not sentences:
        return [
            Paragraph("The two networks join the same targets. They differ in directions, strengths or other refits.")
        ]
    blocks: list[Block] = [
        Paragraph(
            "The shares look at two targets alone, while an edge is a dependence given the other targets.",
            lead=f"{count(len(sentences), 'changed edge')}.",
        ),
        Bullets(sentences[:_OPEN_SENTENCES]),
    ]
    if more := sentences[_OPEN_SENTENCES:_MOST_SENTENCES]:
        blocks.append(Details(count(len(more), "more changed edge"), [Bullets(more)]))
    if len(sentences) > _MOST_SENTENCES:
        blocks.append(Link("subgroup_edges.csv", f"All {len(sentences):,} changed edges."))
    return blocks


def _frequencies(overview: Overview, members: Members) -> list[Frequency]:
    """Each target value's frequency inside and outside a subgroup, the largest difference first."""
    size, frequencies = len(members.rows), []
    for target, (codes, counts) in enumerate(zip(members.targets, overview.counts, strict=True)):
        inside, present = np.bincount(codes, minlength=len(counts)), overview.present[target]
        for state in np.flatnonzero(counts).tolist() if present is None else [present]:
            outside = (counts[state] - inside[state]) / (overview.n_rows - size)
            frequencies.append(Frequency(state_name(overview, target, state), inside[state] / size, outside))
    return sorted(frequencies, key=lambda frequency: -abs(frequency.inside - frequency.outside))


def _frequencies_table(overview: Overview, members: Members, shown: Shown) -> Table:
    frequencies, part = _frequencies(overview, members), "largest difference first"
    if len(frequencies) > _MOST_FREQUENCIES:
        part = f"the {_MOST_FREQUENCIES} largest differences of {len(frequencies)}"
    return Table(
        f"{shown.stem}-frequencies",
        f"Frequency (% of rows) of the targets inside and outside {shown.name}; {part}.",
        ["Target", "Inside", "Outside", "Difference"],
        [
            [name, number_cell(100 * a, 1), number_cell(100 * b, 1), number_cell(100 * (a - b), 1, signed=True)]
            for name, a, b in frequencies[:_MOST_FREQUENCIES]
        ],
    )


def _map(places: Places, members: Members, shown: Shown) -> Figure:
    inside = np.isin(places.rows, members.rows)
    caption = f"Where the rows of {shown.name} lie."
    if lacking := len(members.rows) - int(inside.sum()):
        caption += f" Not shown: {count(lacking, 'row')} without coordinates."
    draw = partial(draw_map, names=places.names, coordinates=np.array(places.coordinates), inside=inside)
    return Figure(f"{shown.stem}-map", caption, draw, (4.8, 4.2))
