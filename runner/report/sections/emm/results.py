"""The report's part on exceptional model mining."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from runner.emm.findings import Findings, Subgroup, assemble, subgroups_frame
from runner.report.document import Block, Details, Link, Paragraph, Section, Table, Value
from runner.report.files.csv_files import to_csv
from runner.report.formats import number, number_cell, p_cell
from runner.report.names import safe_names, shorten
from runner.report.sections.emm.published import best_subgroups_table, datasets_table, papers_subgroups_table
from runner.report.sections.emm.subgroup import edge_records, rows_frame, rows_path, subgroup_blocks
from runner.report.sections.emm.tables import without_empty_columns
from runner.report.sections.emm.words import MEASURES, constancy_caveat, permutation_cell, small_p_cell, verdict
from runner.study import Study
from runner.words import count

_MOST_RANKED = 20
_TASKS = {
    "search": ("search", "searches"),
    "permutation": ("search on shuffled data", "searches on shuffled data"),
    "leading": ("portrait of a leading subgroup", "portraits of leading subgroups"),
    "listed": ("listed subgroup", "listed subgroups"),
    "subsets": ("batch of random subsets", "batches of random subsets"),
    "patterns": ("batch of random patterns", "batches of random patterns"),
}


def emm_answer(study: Study) -> list[str]:
    """For each dataset, its best subgroup and whether that is more than chance."""
    answers = []
    for findings, _ in _datasets(study):
        if not findings.ranking:
            answers.append(f"In {findings.dataset}, {_why_none(findings)}")
            continue
        best = findings.ranking[0]
        if best.quality == 0:
            answers.append(f"In {findings.dataset}, no subgroup's network differs from the whole data's.")
            continue
        answers.append(
            f"In {findings.dataset}, the targets' network differs most from the whole data's where {best.words} "
            f"({best.size:,} of {findings.overview['n_rows']:,} rows, quality {number(best.quality, 3)}). "
            f"{verdict(best, study.options.alpha)} {constancy_caveat(findings, best)}".strip()
        )
    return answers


def emm_headline(study: Study) -> Table:
    """Each dataset's best subgroup, for the terminal."""
    rows: list[list[Value]] = []
    for findings, _ in _datasets(study):
        if findings.ranking:
            best = findings.ranking[0]
            p = permutation_cell(best.p_permutation, study.options.alpha)
            rows.append([findings.dataset, best.description, best.size, number_cell(best.quality, 3), p])
        else:
            rows.append([findings.dataset, _why_none(findings), None, None, None])
    table = Table("emm-headline", "", ["Dataset", "Subgroup", "Size", "Quality", "p"], rows)
    table = without_empty_columns(table)
    tested = ", with the permutation test's p" if "p" in table.columns else ""
    table.caption = f"The most exceptional subgroup of each dataset{tested}."
    return table


def emm_sections(study: Study) -> list[Section]:
    """A section on all mined datasets, then one for each."""
    datasets = _datasets(study)
    if not datasets:
        return []
    all_findings, alpha = [findings for findings, _ in datasets], study.options.alpha
    blocks: list[Block] = [
        Paragraph(
            "A subgroup is exceptional if its targets depend on each other differently than in the whole data. Its "
            f"quality, from 0 to 1, is {MEASURES[all_findings[0].settings.quality]}."
        ),
        datasets_table(all_findings),
    ]
    if any(findings.ranking for findings in all_findings):
        blocks += [best_subgroups_table(all_findings, alpha), Link("subgroups.csv", "Every dataset's plain ranking.")]
    return [
        Section("Exceptional subgroups", blocks),
        *(Section(f"Subgroups of {found.dataset}", _dataset_blocks(found, stem, alpha)) for found, stem in datasets),
    ]


def emm_methods(study: Study) -> str:
    """A paragraph for a paper's methods section; empty without mining."""
    if not study.minings:
        return ""
    settings = assemble(study.minings[0]).settings
    restarts = f" and {count(settings.restarts, 'restart')}" if settings.restarts else ""
    isolated = "; a target that was constant in a subgroup got no arcs there" * (settings.constant_targets == "isolate")
    text = (
        "Subgroups were found by exceptional model mining with Bayesian networks (Duivesteijn et al., 2010): a beam "
        f"search of width {settings.beam_width} and depth {settings.depth}, with numeric descriptors cut at "
        f"{settings.bins} equal-frequency bins and at least {count(settings.min_size, 'row')} per subgroup. Networks "
        "on the targets were fitted by hill climbing on BDeu (equivalent sample size 1) with random covered-arc "
        f"reversals{restarts}{isolated}. Quality was "
        f"{MEASURES[settings.quality]}, averaged over {count(settings.refits, 'fit')} of the whole data and, for the "
        f"best {settings.top:,} candidates, as many of the subgroup (seed {settings.seed})."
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


def emm_files(study: Study) -> dict[str, str]:
    """subgroups.csv, the user's listed subgroups, the changed edges, and the rows of each portrayed subgroup."""
    if not study.minings:
        return {}
    frames, edges = {"subgroups.csv": subgroups_frame(study.minings)}, []
    if len(listed := subgroups_frame(study.minings, listed=True)):
        frames["listed_subgroups.csv"] = listed
    for findings, dataset_stem in _datasets(study):
        for subgroup, _, stem in _portrayed(findings, dataset_stem):
            if subgroup.portrait:
                frames[rows_path(stem)] = rows_frame(findings, subgroup.portrait)
                edges += edge_records(findings, subgroup)
    if edges:
        frames["subgroup_edges.csv"] = pd.DataFrame(edges)
    return {name: to_csv(frame) for name, frame in frames.items()}


def _datasets(study: Study) -> list[tuple[Findings, str]]:
    """Each dataset's findings, and the stem of its files."""
    stems = safe_names(mining.dataset for mining in study.minings)
    return list(zip(map(assemble, study.minings), stems, strict=True))


def _portrayed(findings: Findings, stem: str) -> Iterator[tuple[Subgroup, str, str]]:
    """The leading subgroups and the listed ones, each with its name and the stem of its files."""
    for subgroup in findings.leading:
        yield subgroup, f"subgroup {subgroup.rank}", f"{stem}-rank-{subgroup.rank}"
    for position, subgroup in enumerate(findings.listed, 1):
        yield subgroup, f"listed subgroup {position}", f"{stem}-listed-{position}"


def _why_none(findings: Findings) -> str:
    if findings.n_candidates is None:
        return "the search for subgroups has no result."
    return f"no condition selects at least {count(findings.settings.min_size, 'row')} and leaves out others."


def _dataset_blocks(findings: Findings, stem: str, alpha: float) -> list[Block]:
    blocks: list[Block] = [Paragraph(text, "warning") for text in findings.overview["warnings"] + _gaps(findings)]
    blocks += [Paragraph(text, "note") for text in findings.overview["notes"]]
    ranking, leading = findings.ranking, findings.leading
    if not ranking:
        blocks.append(Paragraph(f"In {findings.dataset}, {_why_none(findings)}"))
    else:
        blocks.append(Paragraph(_search_summary(findings, alpha)))
        if leading:
            caption = f"The best subgroups of {findings.dataset} that overlap little, with their ranks among all."
            blocks.append(_subgroups_table(f"{stem}-leading", caption, leading, alpha))
        if len(ranking) > len(leading):
            top = ranking[:_MOST_RANKED]
            caption = f"The {len(top)} best subgroups of {findings.dataset}, near-copies included."
            table = _subgroups_table(f"{stem}-ranking", caption, top, alpha, draws=False)
            blocks.append(Details("The plain ranking", [table]) if leading else table)
    if findings.listed:
        caption = f"The subgroups of {findings.dataset} that the experiment file lists."
        table = _subgroups_table(f"{stem}-listed", caption, findings.listed, alpha)
        if findings.permutations.qualities:
            table.note = "The permutation test treats each as the best of a search, which costs power. "
        if findings.settings.draws:
            table.note += (
                "For a description that was written before seeing the data, the empirical p of the random subsets is "
                "valid."
            )
        blocks.append(table)
        if published := papers_subgroups_table(findings, f"{stem}-listed-published"):
            blocks.append(published)
    for position, (subgroup, name, file_stem) in enumerate(_portrayed(findings, stem)):
        inner = subgroup_blocks(findings, subgroup, f"{name} of {findings.dataset}", file_stem, alpha)
        summary = f"{name.capitalize()}: {shorten(subgroup.description, 120)}"
        blocks.append(Details(summary, inner) if position else Section(name.capitalize(), inner))
    return blocks


def _search_summary(findings: Findings, alpha: float) -> str:
    ranking, n_leading = findings.ranking, len(findings.leading)
    text = (
        f"The search scored {count(findings.n_candidates or 0, 'set')} of rows and refitted the best {len(ranking):,}."
    )
    if 1 / (len(findings.permutations.qualities) + 1) <= alpha:
        n = sum(subgroup.p_permutation <= alpha for subgroup in ranking)
        text += f" Of these, {n or 'none'} {'pass' if n > 1 else 'passes'} the permutation test at {alpha:g}."
    if 0 < n_leading < min(len(ranking), findings.settings.leading):
        text += (
            f" All but {n_leading} are near-copies of a better one, with over {findings.settings.max_overlap:.0%} "
            "of their joint rows in common."
        )
    return text


def _gaps(findings: Findings) -> list[str]:
    reasons = Counter((failure.identity["stage"], failure.error or failure.status) for failure in findings.failures)
    gaps = [f"No result for {count(n, *_TASKS[stage])}: {error}" for (stage, error), n in reasons.items()]
    done, asked = len(findings.permutations.qualities), findings.settings.permutations
    if done < asked:
        gaps.append(f"The permutation test has only {done:,} of its {asked:,} searches on shuffled data.")
    return gaps


def _subgroups_table(name: str, caption: str, subgroups: list[Subgroup], alpha: float, draws: bool = True) -> Table:
    rows = []
    for position, subgroup in enumerate(subgroups, 1):
        row: list[Value] = [subgroup.rank or position, subgroup.words, subgroup.size]
        row += [number_cell(value, 3) for value in (subgroup.quality, subgroup.quality_sd, subgroup.distance)]
        row.append(permutation_cell(subgroup.p_permutation, alpha))
        for null in (subgroup.subsets, subgroup.patterns) if draws else ():
            row += [small_p_cell(null.p_normal(subgroup.quality)), p_cell(null.p_empirical(subgroup.quality))]
        rows.append(row)
    columns = ["Rank" if subgroups[0].rank else "No.", "Rows where", "Size", "Quality", "SD", "Distance", "p"]
    tested = f"; p is the permutation test's (bold: at most {alpha:g})" if subgroups[0].permutations.qualities else ""
    table = Table(
        name,
        f"{caption} SD is the quality's spread over the refits{tested}.",
        columns + ["Normal", "Empirical"] * 2 * draws,
        rows,
        groups=[""] * len(columns) + ["p, subsets"] * 2 + ["p, patterns"] * 2 if draws else (),
        key_columns=2,
    )
    if draws and any(subgroup.rank and subgroup.subsets.qualities for subgroup in subgroups):
        table.note = (
            "The p-values against random subsets and patterns ignore that these are the best of many candidates, and "
            "often call noise significant."
        )
    return without_empty_columns(table)
