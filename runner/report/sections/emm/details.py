"""The details on subgroups: the mined datasets, each one's ranking, and each leading or listed subgroup."""

from runner.emm.findings import Subgroup
from runner.emm.results import Overview
from runner.report.document import Block, Details, Link, Paragraph, Section, Table, Value
from runner.report.formats import number_cell, p_cell
from runner.report.sections.emm import distance
from runner.report.sections.emm.answer import first_passed
from runner.report.sections.emm.common import Mined, without_empty_columns
from runner.report.sections.emm.subgroup import detail_blocks
from runner.words import count

_MOST_RANKED = 20


def details(minings: list[Mined]) -> list[Block]:
    overviews = {mined.findings.dataset: mined.findings.overview for mined in minings}
    shapes: list[list[Value]] = [
        [name, each.n_rows, each.n_descriptors, len(each.targets), number_cell(cardinality(each))]
        for name, each in overviews.items()
    ]
    columns = ["Dataset", "Rows", "Descriptors", "Targets", "Cardinality"]
    datasets = without_empty_columns(Table("emm-datasets", "The mined datasets.", columns, shapes))
    if "Cardinality" in datasets.columns:
        datasets.caption += " Cardinality is the mean number of binary targets that a row has."
    blocks: list[Block] = [datasets]
    ranked = [mined for mined in minings if mined.findings.ranking]
    if rows := [[mined.name, *distance.chance_cells(mined)] for mined in ranked if not mined.by_dependence]:
        blocks.append(distance.chance_table("emm-best-subgroups", ["Dataset"], rows))
    if ranked:
        blocks.append(Link("subgroups.csv", "Every dataset's plain ranking."))
    in_opening = first[1].stem if (first := first_passed(minings)) else None
    for mined in minings:
        if inner := _rankings(mined) + _subgroups(mined, in_opening):
            blocks.append(Section(f"Subgroups of {mined.name}", inner))
    return blocks


def cardinality(overview: Overview) -> float | None:
    """The mean number of targets that a row has, if every target says whether a row has something."""
    present = [counts[i] for counts, i in zip(overview.counts, overview.present, strict=True) if i is not None]
    return sum(present) / overview.n_rows if len(present) == len(overview.targets) else None


def _rankings(mined: Mined) -> list[Block]:
    findings = mined.findings
    blocks: list[Block] = [Paragraph(_search_summary(mined))] if findings.ranking else []
    if findings.leading:
        caption = f"The best subgroups of {mined.name} that overlap little, with their ranks among all."
        blocks.append(_table(mined, "leading", caption, findings.leading))
    if len(findings.ranking) > len(findings.leading):
        top = findings.ranking[:_MOST_RANKED]
        caption = f"The {len(top)} best subgroups of {mined.name}, near-copies included."
        blocks.append(Details("The plain ranking", [_table(mined, "ranking", caption, top)]))
    if findings.listed:
        caption = f"The subgroups of {mined.name} that the experiment file lists."
        blocks.append(_table(mined, "listed", caption, findings.listed))
    return blocks


def _subgroups(mined: Mined, in_opening: str | None) -> list[Block]:
    return [
        Details(
            f"{shown.title}: {shown.subgroup.description}",
            detail_blocks(mined, shown, with_main_figure=shown.stem != in_opening),
        )
        for shown in mined.shown
    ]


def _search_summary(mined: Mined) -> str:
    findings = mined.findings
    text = f"The search scored {count(findings.n_candidates or 0, 'set')} of rows"
    if findings.dependence:
        text += (
            f" in the two halves of the data, and {count(findings.dependence.tested, 'subgroup')} went on to the test. "
            f"Frequencies were adjusted for {count(findings.dependence.covariates, 'covariate')} made of descriptors."
        )
    else:
        text += f" and refitted the best {len(findings.ranking):,}."
    if mined.tested:
        n = sum(subgroup.p_verdict <= mined.alpha for subgroup in findings.ranking)
        among = "Of the tested subgroups" if mined.by_dependence else "Counting near-copies"
        text += f" {among}, {n or 'none'} passed at {mined.alpha:g}."
    return text


def _table(mined: Mined, kind: str, caption: str, subgroups: list[Subgroup]) -> Table:
    rows = []
    for position, subgroup in enumerate(subgroups, 1):
        row: list[Value] = [subgroup.rank or position, subgroup.words, subgroup.size]
        row += [number_cell(subgroup.quality, 1 if mined.by_dependence else 3)]
        row += [number_cell(subgroup.quality_sd, 3), number_cell(subgroup.distance, 3)]
        row.append(p_cell(subgroup.p_verdict, mined.alpha))
        for null in (subgroup.subsets, subgroup.patterns):
            p = [distance.small_p_cell(null.p_normal(subgroup.quality)), p_cell(null.p_empirical(subgroup.quality))]
            row += [None, None] if kind == "ranking" else p
        rows.append(row)
    columns = ["No." if kind == "listed" else "Rank", "Rows where", "Size", "Quality", "SD", "Distance", "p"]
    groups = [""] * len(columns) + ["p, subsets"] * 2 + ["p, patterns"] * 2
    columns += ["Normal", "Empirical"] * 2
    table = without_empty_columns(Table(f"{mined.stem}-{kind}", caption, columns, rows, groups=groups, key_columns=2))
    if mined.by_dependence:
        table.caption += " Quality is the log odds of a changed dependence; p is corrected for the subgroups tested."
        if any(subgroup.p is None for subgroup in subgroups):
            table.note = "A subgroup without a p was not tested."
        return table
    table.caption += " SD is the quality's spread over the refits."
    if "p" in table.columns:
        table.caption += " The first p is the permutation test's."
    if "Empirical" in table.columns:
        in_advance = "For a description that was written before seeing the data, the subsets' empirical p is valid."
        table.note = in_advance if kind == "listed" else distance.DRAWS_NOTE
    return table
