"""What the study is made of: its datasets and learners, the settings that they chose, and the fits that are lacking."""

import re
from collections import Counter, defaultdict
from pathlib import PureWindowsPath

from runner.report.context import ReportContext
from runner.report.document import Block, Bullets, Cell, Paragraph, Table, Value
from runner.report.formats import number_cell
from runner.report.names import setting_text
from runner.report.registry import SectionSpec
from runner.report.sections.tables import Column, table_of
from runner.report.warnings import by_text
from runner.words import count, listing, sentences

_MOST_LISTED = 100
_FOLDERS = re.compile(r"(?<![\w./:\\])(?:[A-Za-z]:)?[/\\](?:[^\s/\\\"']+[/\\])+")


def without_folders(text: str) -> str:
    """Cut paths down to their files' names, as a report is passed on to others.

    >>> without_folders('File "/home/ann/study/mine.py", line 3: 1/0 at https://a.org/b/c')
    'File "mine.py", line 3: 1/0 at https://a.org/b/c'
    """
    return _FOLDERS.sub("", text)


def _settings_text(settings: dict[str, object]) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in settings.items() if value not in (None, [], {}))


def _with_notes(table: Table, notes: list[tuple[str, str]]) -> list[Block]:
    """The table, if it holds more than names, and the notes on what it lists."""
    blocks: list[Block] = [table] if len(table.columns) > 1 else []
    return [*blocks, Bullets(by_text(notes))] if notes else blocks


def _datasets(report: ReportContext) -> list[Block]:
    datasets = report.study.datasets
    varies = len({dataset.validation for dataset in datasets}) > 1
    largest = [100 * max(d.class_counts) / sum(d.class_counts) if any(d.class_counts) else None for d in datasets]
    columns = [
        Column("Dataset", [dataset.name for dataset in datasets]),
        Column("Rows", [dataset.n_rows for dataset in datasets]),
        Column("Attributes", [len(dataset.attributes) or None for dataset in datasets]),
        Column("Numeric", [dataset.n_numeric for dataset in datasets]),
        Column("Missing values", [dataset.n_missing for dataset in datasets]),
        Column("Classes", [len(dataset.classes) or None for dataset in datasets]),
        Column("Largest class (%)", [number_cell(share, 1) for share in largest]),
        Column("Class attribute", [dataset.class_name for dataset in datasets]),
        Column("Positive class", [dataset.positive for dataset in datasets]),
        Column("Row weights", ["yes" if dataset.weighted else None for dataset in datasets]),
        Column("Validation", [dataset.validation for dataset in datasets] if varies else []),
    ]
    caption = sentences(
        "The datasets.",
        any(dataset.attributes for dataset in datasets)
        and "Attributes are those that the learners saw, without the class.",
        any(dataset.n_missing for dataset in datasets) and "Missing values are counted by cell.",
    )
    return _with_notes(table_of("datasets", caption, columns), [(d.name, text) for d in datasets for text in d.notes])


def _learners(report: ReportContext) -> list[Block]:
    learners, labels = report.study.learners, report.labels
    columns = [
        Column("Learner", [labels[each.name] for each in learners]),
        Column("Name in the CSV files", [None if each.name == labels[each.name] else each.name for each in learners]),
        Column("What it is", [None if each.kind == "table" else each.title or each.kind for each in learners]),
        Column("Settings", [each.scheme or _settings_text(each.settings) for each in learners]),
        Column("Read from", [PureWindowsPath(each.source).name or each.source for each in learners]),
    ]
    notes = [(labels[learner.name], note) for learner in learners for note in learner.notes]
    warned = Counter((fit.learner, text) for fit in report.study.all_fits for text in fit.details.get("warnings", ()))
    notes += [(labels[name], f"In {count(n, 'fit')}: {text}") for (name, text), n in warned.most_common(_MOST_LISTED)]
    return _with_notes(table_of("learners", "The learners, with all settings that are known.", columns), notes)


def _chosen_settings(report: ReportContext) -> list[Block]:
    choices: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for fit in report.study.fits:
        if fit.status == "ok" and (selected := fit.details.get("selected")):
            text = ", ".join(f"{key}={setting_text(value)}" for key, value in selected.items())
            choices[fit.learner][fit.dataset][text] += 1
    blocks: list[Block] = []
    for learner, by_dataset in choices.items():
        rows: list[list[Value]] = [
            [dataset, setting, Cell(f"{n} of {counts.total()}", n)]
            for dataset, counts in by_dataset.items()
            for setting, n in counts.most_common()
        ]
        caption = (
            f"The settings that {report.labels[learner]} chose by cross-validation inside its training sets, and how "
            "often. The test rows took no part."
        )
        blocks.append(
            Table(f"selected {report.file_labels[learner]}", caption, ["Dataset", "Choice", "Training sets"], rows)
        )
    return blocks


def _lacking_fits(report: ReportContext) -> list[Block]:
    curves = report.analysis.curves
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for share, cells in ((curves.cells if curves else {}) | {100.0: report.analysis.cells}).items():
        for gap in cells.gaps:
            if share == 100 or gap.expected:  # a learner that was read from a file has no curve
                what = gap.reason if share == 100 else f"{gap.reason}, on {share:g}% of the training rows"
                why = " Also: ".join(without_folders(error)[:300] for error in gap.errors[:2])
                alike[gap.learner, what, why].append(gap.dataset)
    if not alike:
        return []
    shown = list(alike)[:_MOST_LISTED]
    columns = [
        Column("Learner", [report.labels[learner] for learner, _, _ in shown]),
        Column("Datasets", [listing(alike[key], 4) for key in shown]),
        Column("On each", [what for _, what, _ in shown]),
        Column("Why", [why for _, _, why in shown]),
    ]
    caption = (
        "Where a learner has no score, and why. If any fold is lacking, the others could mislead and do not count."
    )
    failed = any(fit.status in ("failed", "timeout") for fit in report.study.all_fits)
    note = sentences(len(shown) < len(alike) and f"The first {len(shown)} of {len(alike):,} rows; results.csv has all.")
    retry = [Paragraph("Run the experiment with --retry-failed to try the failed fits again.", "note")]
    return [table_of("failures", caption, columns, note), *(retry if failed and report.study.experiment_text else [])]


SECTIONS = [
    SectionSpec(name, "detail", build, applies=lambda report: report.compares)
    for name, build in {
        "Failed and missing fits": _lacking_fits,
        "Chosen settings": _chosen_settings,
        "Datasets": _datasets,
        "Learners": _learners,
    }.items()
]
