"""A section that sets the paper's figures beside those of a run on its datasets."""

from typing import Any

import pandas as pd

from runner.report.document import Block, Table, Value
from runner.report.formats import number_cell
from runner.report.sections.emm.common import Mined
from runner.report.sections.emm.details import cardinality
from runner.report.sections.emm.distance import chance_cells, chance_table, small_p_cell
from runner.report.sections.emm.outline import mining_section
from runner.shipped import DATA

_PAPER = "Duivesteijn et al. (2010)"


def beside_the_paper(minings: list[Mined]) -> list[Block]:
    """Table II of the paper beside ours, and the listed subgroups that are the paper's."""
    rows: list[list[Value]] = []
    blocks: list[Block] = []
    for mined in minings:
        for paper in _published("best_subgroups", mined) if mined.findings.ranking else ():
            cells: list[Value] = [paper["size"], number_cell(paper["quality"], 3)]
            for test in ("subsets", "patterns"):
                cells += [number_cell(paper[f"{test}_{name}"], 3) for name in ("mean", "sd")]
                cells.append(small_p_cell(paper[f"{test}_p"]))
            rows += [[mined.name, "this run", *chance_cells(mined)], [mined.name, "published", *cells, None, None]]
        blocks += _listed_tables(mined)
    if rows:
        table = chance_table("emm-best-subgroups-published", ["Dataset", "Source"], rows)
        table.caption += f" Published: Table II of {_PAPER}, at depth 2."
        table.note += " The published rows are about the paper's best subgroups, which need not be ours."
        if minings[0].findings.settings.constant_targets == "isolate":
            table.note += " Unlike the paper, this run gives no arcs to a target that is constant in a subgroup."
        blocks.insert(0, table)
    return blocks


def _published(name: str, mined: Mined) -> list[dict[str, Any]]:
    """The rows of a published table that are about this dataset and quality.

    A dataset is the paper's if the four figures of its Table I agree; a name proves nothing.
    """
    overview, folder = mined.findings.overview, DATA / "published"
    shape = [overview.n_rows, overview.n_descriptors, len(overview.targets), round(cardinality(overview) or 0, 2)]
    datasets, table = (pd.read_csv(folder / f"emm_2010_{each}.csv") for each in ("datasets", name))
    same = datasets["dataset"][(datasets[["rows", "descriptors", "targets", "cardinality"]] == shape).all(axis=1)]
    measures = table.get("measure", "weed")  # The paper's single subgroups are all by "weed".
    return table[table["dataset"].isin(same) & (measures == overview.settings.quality)].to_dict("records")


def _listed_tables(mined: Mined) -> list[Table]:
    known = {row["description"]: row for row in _published("subgroups", mined)}
    rows: list[list[Value]] = [
        [position, ours.size, number_cell(ours.quality, 3), row["rank"], row["size"], number_cell(row["quality"], 3)]
        for position, ours in enumerate(mined.findings.listed, 1)
        if (row := known.get(ours.description))
    ]
    if not rows:
        return []
    table = Table(
        f"{mined.stem}-listed-published",
        f"The listed subgroups of {mined.name} that {_PAPER} report in section IV-B, with their figures.",
        ["No.", "Size", "Quality", "Rank", "Size", "Quality"],
        rows,
        groups=["", *["This run"] * 2, *["Published"] * 3],
        note="The descriptions are approximate: the paper rounds its cuts and shortens the attributes' names.",
    )
    return [table]


SECTIONS = [mining_section("Beside the 2010 paper", "short", beside_the_paper)]
