"""Our counterparts of Tables I and II of Duivesteijn et al. (2010), with the paper's figures where they apply."""

from typing import Any

import pandas as pd

from runner.emm.findings import Findings
from runner.report.document import Table, Value
from runner.report.formats import number_cell
from runner.report.sections.emm.tables import without_empty_columns
from runner.report.sections.emm.words import permutation_cell, small_p_cell
from runner.shipped import DATA

_PAPER = "Duivesteijn et al. (2010)"


def _published(table: str) -> list[dict[str, Any]]:
    return pd.read_csv(DATA / "published" / f"emm_2010_{table}.csv").to_dict("records")


def _statistics(findings: Findings) -> dict[str, Any]:
    """Cardinality, the mean number of targets that a row has, exists only if all are of the has-or-not kind."""
    overview, cardinality = findings.overview, None
    if None not in overview["present"]:
        n_present = sum(counts[state] for counts, state in zip(overview["counts"], overview["present"], strict=True))
        cardinality = round(n_present / overview["n_rows"], 2)
    shape = {"rows": overview["n_rows"], "descriptors": overview["n_descriptors"], "targets": len(overview["targets"])}
    return shape | {"cardinality": cardinality}


def _in_paper(findings: Findings) -> dict[str, Any] | None:
    """The paper's dataset with the same four statistics. A name proves nothing."""
    return next((row for row in _published("datasets") if _statistics(findings).items() <= row.items()), None)


def datasets_table(all_findings: list[Findings]) -> Table:
    """Table I."""

    def cells(row: dict[str, Any] | None) -> list[Value]:
        return [row["rows"], row["descriptors"], row["targets"], number_cell(row["cardinality"])] if row else [None] * 4

    papers = [_in_paper(findings) for findings in all_findings]
    columns = ["Rows", "Descriptors", "Targets", "Cardinality"]
    caption = "The mined datasets. Cardinality is the mean number of binary targets that a row has."
    rows = [[findings.dataset, *cells(_statistics(findings))] for findings in all_findings]
    if not any(papers):
        return Table("emm-datasets", caption, ["Dataset", *columns], rows)
    return Table(
        "emm-datasets",
        f"{caption} Published: Table I of {_PAPER}.",
        ["Dataset", *columns, *columns],
        [[*row, *cells(paper)] for row, paper in zip(rows, papers, strict=True)],
        groups=["", *["This run"] * 4, *["Published"] * 4],
        note="A dataset is taken for the paper's only if all four figures agree.",
    )


def papers_subgroups_table(findings: Findings, name: str) -> Table | None:
    """The listed subgroups that are the paper's, with its figures. Its qualities are all of the weighted measure."""
    paper = _in_paper(findings)
    if not paper or findings.settings.quality != "weed":
        return None
    known = {row["description"]: row for row in _published("subgroups") if row["dataset"] == paper["dataset"]}
    rows: list[list[Value]] = [
        [position, ours.size, number_cell(ours.quality, 3), row["rank"], row["size"], number_cell(row["quality"], 3)]
        for position, ours in enumerate(findings.listed, 1)
        if (row := known.get(ours.description))
    ]
    if not rows:
        return None
    return Table(
        name,
        f"The listed subgroups of {findings.dataset} that {_PAPER} report in section IV-B, with their figures.",
        ["No.", "Size", "Quality", "Rank", "Size", "Quality"],
        rows,
        groups=["", *["This run"] * 2, *["Published"] * 3],
        note="The descriptions are approximate: the paper rounds its cuts and shortens the attributes' names.",
    )


def best_subgroups_table(all_findings: list[Findings], alpha: float) -> Table:
    """Table II, with the permutation test beside it."""
    rows: list[list[Value]] = []
    for findings in all_findings:
        if not findings.ranking:
            continue
        best, paper = findings.ranking[0], _in_paper(findings)
        rows.append([findings.dataset, "this run", best.size, number_cell(best.quality, 3)])
        for null, p in ((best.subsets, best.p_subsets), (best.patterns, best.p_patterns)):
            rows[-1] += [number_cell(null.mean, 3), number_cell(null.sd, 3), small_p_cell(p)]
        rows[-1] += [number_cell(best.permutations.mean, 3), permutation_cell(best.p_permutation, alpha)]
        for row in _published("best_subgroups") if paper else ():
            if paper and (row["dataset"], row["measure"]) == (paper["dataset"], findings.settings.quality):
                rows.append([findings.dataset, "published", row["size"], number_cell(row["quality"], 3)])
                for test in ("subsets", "patterns"):
                    rows[-1] += [number_cell(row[f"{test}_{name}"], 3) for name in ("mean", "sd")]
                    rows[-1].append(small_p_cell(row[f"{test}_p"]))
                rows[-1] += [None, None]
    published = any(row[1] == "published" for row in rows)
    table = Table(
        "emm-best-subgroups",
        "",
        ["Dataset", "Source", "Size", "Quality", "Mean", "SD", "p", "Mean", "SD", "p", "Mean", "p"],
        [[row[0], row[1] if published else None, *row[2:]] for row in rows],
        groups=[*[""] * 4, *["Random subsets"] * 3, *["Random patterns"] * 3, *["Shuffled searches"] * 2],
        key_columns=1 + published,
    )
    table = without_empty_columns(table)
    against, notes = [], []
    if "Random subsets" in table.groups:
        against.append(
            "the qualities of random subsets of its size and of random patterns of its length, with the p of a normal "
            "fitted to them"
        )
        notes.append(
            "The two normal fits ignore that the best of many candidates was picked, and often call noise significant."
        )
    if "Shuffled searches" in table.groups:
        against.append(
            "the best qualities of whole searches on shuffled data, with the permutation test's p "
            f"(bold: at most {alpha:g})"
        )
    table.caption = "Each dataset's best subgroup" + (f" against chance: {', and '.join(against)}." if against else ".")
    if published:
        table.caption += f" Published: Table II of {_PAPER}, at depth 2."
        notes.append("The published rows are about the paper's best subgroups, which need not be ours.")
        if all_findings[0].settings.constant_targets == "isolate":
            notes.append(
                "This run gives no arcs to a target that is constant in a subgroup; the paper has no such rule."
            )
    table.note = " ".join(notes)
    return table
