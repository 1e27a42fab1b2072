"""The fits that failed, timed out or are missing, with the reasons."""

import re
from collections import Counter

from runner.report.context import ReportContext, dataset_list
from runner.report.document import Block, Paragraph, Section, Table, Value
from runner.report.names import shorten

MOST_ROWS = 100
_FOLDERS = re.compile(r"(?<![\w./:\\])(?:[A-Za-z]:)?[/\\](?:[^\s/\\\"']+[/\\])+")


def without_folders(text: str) -> str:
    """
    >>> without_folders('File "/home/ann/study/mine.py", line 3: 1/0 at https://a.org/b/c')
    'File "mine.py", line 3: 1/0 at https://a.org/b/c'
    """
    return _FOLDERS.sub("", text)


def failure_sections(words: ReportContext) -> list[Section]:
    analysis = words.analysis
    gaps = [(100.0, gap) for gap in analysis.gaps]
    if analysis.curves:
        gaps += [(share, gap) for share, found in analysis.curves.gaps.items() for gap in found]
    if not gaps:
        return []
    errors: dict[tuple[float, str, str], Counter[str]] = {}
    for fit in words.study.all_fits:
        if fit.status != "ok":
            errors.setdefault((fit.share, fit.dataset, fit.learner), Counter())[fit.error] += 1
    alike: dict[tuple[str, str, str], list[str]] = {}
    for share, gap in gaps:
        what = gap.reason + (f", on {share:g}% of the training rows" if share < 100 else "")
        causes = [error for error, _ in errors.get((share, gap.dataset, gap.learner), Counter()).most_common()]
        why = " Also: ".join(shorten(without_folders(error), 300) for error in causes[:2])
        alike.setdefault((gap.learner, what, why), []).append(gap.dataset)
    rows: list[list[Value]] = [
        [words.labels[learner], dataset_list(datasets), what, why or None]
        for (learner, what, why), datasets in alike.items()
    ]
    columns = ["Learner", "Datasets", "What", *["Why"] * bool(errors)]
    caption = "Where a learner has no score, and why."
    note = f"The first {MOST_ROWS} of {len(rows):,} rows. " * (
        len(rows) > MOST_ROWS
    ) + "results.csv lists each failed fit." * bool(errors)
    text = (
        "A test of two learners uses the datasets on which both have a score; means and ranks, those on which all do."
    )
    if partial := any(gap.expected for _, gap in gaps):
        caption += " The counts are per dataset."
        text = f"A learner that lacks any fit on a dataset has no score there, as the other folds could mislead. {text}"
    blocks: list[Block] = [
        Paragraph(text),
        Table("failures", caption, columns, [row[: len(columns)] for row in rows[:MOST_ROWS]], note=note.strip()),
    ]
    if errors and words.study.experiment_text:
        blocks.append(Paragraph("Run the experiment with --retry-failed to try the failed fits again.", "note"))
    return [Section("Failed and missing fits" if partial else "Missing results", blocks)]
