"""The CSV files on subgroups."""

from typing import Any

import pandas as pd

from runner.emm.findings import Subgroup, subgroups_frame
from runner.emm.results import Members, Overview
from runner.report.files.csv_files import to_csv
from runner.report.sections.emm import edges
from runner.report.sections.emm.common import minings
from runner.study import Study


def emm_files(study: Study) -> dict[str, str]:
    """The ranking, the listed subgroups, the changed edges and links, and each leading or listed subgroup's rows."""
    frames = {"subgroups.csv": subgroups_frame(study.minings)}
    if len(listed := subgroups_frame(study.minings, listed=True)):
        frames["listed_subgroups.csv"] = listed
    changes: dict[str, list[dict[str, Any]]] = {"subgroup_edges.csv": [], "subgroup_links.csv": []}
    for mined in minings(study):
        overview = mined.findings.overview
        for subgroup, _, stem in mined.shown:
            if subgroup.members:
                frames[f"subgroups/{stem}.csv"] = _rows(overview, subgroup.members)
            key = {"dataset": mined.findings.dataset, "rank": subgroup.rank, "description": subgroup.description}
            measure = {"measure": overview.settings.quality}
            changes["subgroup_edges.csv"] += [key | record | measure for record in _edges(overview, subgroup)]
            changes["subgroup_links.csv"] += [key | record for record in _links(overview, subgroup)]
    frames |= {name: pd.DataFrame(records) for name, records in changes.items() if records}
    return {name: to_csv(frame) for name, frame in frames.items()}


def _rows(overview: Overview, members: Members) -> pd.DataFrame:
    """Each row's number, the columns in the description, and the targets."""
    targets = zip(overview.targets, overview.states, members.targets, strict=True)
    columns = dict(members.described) | {name: [states[code] for code in codes] for name, states, codes in targets}
    number_column = "row"
    while number_column in columns:
        number_column += "_"
    return pd.DataFrame({number_column: members.rows, **columns})


def _edges(overview: Overview, subgroup: Subgroup) -> list[dict[str, Any]]:
    if not (networks := subgroup.networks):
        return []
    return [
        {
            "a": overview.targets[change.a],
            "b": overview.targets[change.b],
            "change": change.kind,
            "share_subgroup": change.share_here,
            "share_whole": change.share_whole,
            "nearly_constant": bool(edges.constant_ends(networks, change)),
            "refits_disagree": edges.refits_disagree(change),
            "sentence": edges.edge_sentence(overview, networks, change),
        }
        for change in networks.changes
    ]


def _links(overview: Overview, subgroup: Subgroup) -> list[dict[str, Any]]:
    return [
        {
            "p_dependence": subgroup.p_dependence,
            "a": overview.targets[link.a],
            "value_a": overview.states[link.a][link.state_a],
            "b": overview.targets[link.b],
            "value_b": overview.states[link.b][link.state_b],
            "odds_ratio_inside": link.inside.estimate,
            "low_inside": link.inside.low,
            "high_inside": link.inside.high,
            "odds_ratio_outside": link.outside.estimate,
            "low_outside": link.outside.low,
            "high_outside": link.outside.high,
            "p_link": link.p,
        }
        for link in subgroup.links
    ]
