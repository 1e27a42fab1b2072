"""What the study is made of: its datasets, its learners, and the settings that inner selection chose."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from runner.report.context import ReportContext, about
from runner.report.document import Block, Bullets, Cell, Details, Paragraph, Section, Table, Value
from runner.report.formats import number_cell
from runner.report.names import setting_text
from runner.study import DatasetInfo, LearnerInfo
from runner.words import count

CAVEATS = {
    "weighted_multidn": (
        "The weighted MultiDN is arff-runner's own extension; its settings were chosen on the 28 UCI datasets that "
        "come with it, so its scores on those are optimistic."
    ),
    "chisqdn": "ChiSqDN is a reconstruction: its paper was not available, so it may differ from the original.",
}
MOST_OPEN_NOTES = 6
MOST_WARNED = 50


def caveats(words: ReportContext) -> list[str]:
    kinds = {learner.kind for learner in words.study.learners}
    return [text for kind, text in CAVEATS.items() if kind in kinds]


def _table(name: str, caption: str, columns: dict[str, list[Value]]) -> list[Block]:
    """Without the columns that are empty, and nothing if only the names are left."""
    known = {heading: cells for heading, cells in columns.items() if any(cell is not None for cell in cells)}
    return [Table(name, caption, list(known), list(zip(*known.values(), strict=True)))] if len(known) > 1 else []


def _notes(notes: Iterable[tuple[str, str]], title: str) -> list[Block]:
    """Pairs of a name and a note; each note is given once, with all its names."""
    names: dict[str, list[str]] = {}
    for name, note in notes:
        names.setdefault(note, []).append(name)
    bullets = Bullets([about(found, note) for note, found in names.items()])
    if len(names) > MOST_OPEN_NOTES:
        return [Details(count(len(names), title.lower()), [bullets])]
    return [Paragraph("", lead=f"{title}s"), bullets] if names else []


def _majority(dataset: DatasetInfo) -> Value:
    total = sum(dataset.class_counts)
    return number_cell(100 * max(dataset.class_counts) / total, 1) if total else None


def dataset_sections(words: ReportContext) -> list[Section]:
    datasets = words.study.datasets
    varies = len({dataset.validation for dataset in datasets}) > 1
    columns: dict[str, list[Value]] = {
        "Dataset": [dataset.name for dataset in datasets],
        "Rows": [dataset.n_rows for dataset in datasets],
        "Attributes": [len(dataset.attributes) or None for dataset in datasets],
        "Numeric": [dataset.n_numeric for dataset in datasets],
        "Missing values": [dataset.n_missing for dataset in datasets],
        "Classes": [len(dataset.classes) or None for dataset in datasets],
        "Largest class (%)": [_majority(dataset) for dataset in datasets],
        "Class attribute": [dataset.class_name or None for dataset in datasets],
        "Positive class": [dataset.positive for dataset in datasets],
        "Row weights": ["yes" if dataset.weighted else None for dataset in datasets],
        "Validation": [(varies and dataset.validation) or None for dataset in datasets],
    }
    caption = f"The {count(len(datasets), 'dataset')}." if len(datasets) > 1 else "The dataset."
    caption += " Missing values are counted by cell." * any(columns["Missing values"])
    caption += " Attributes are those that the learners saw, without the class." * any(columns["Attributes"])
    blocks = _table("datasets", caption, columns)
    blocks += _notes(((each.name, text) for each in datasets for text in each.warnings), "Warning")
    blocks += _notes(((each.name, text) for each in datasets for text in each.notes), "Note")
    return [Section("Datasets", blocks)] if blocks else []


def settings_text(settings: dict[str, object]) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in settings.items() if value not in (None, [], {}))


def _source(learner: LearnerInfo) -> str | None:
    """The file's or folder's own name, whichever way its path is spelled."""
    return PureWindowsPath(learner.source).name or learner.source or None


def learner_sections(words: ReportContext) -> list[Section]:
    learners, labels = words.study.learners, words.labels
    columns: dict[str, list[Value]] = {
        "Learner": [labels[learner.name] for learner in learners],
        "Full name": [None if learner.name == labels[learner.name] else learner.name for learner in learners],
        "Kind": [None if learner.kind == "table" else learner.kind for learner in learners],
        "Settings": [learner.scheme or settings_text(learner.settings) or None for learner in learners],
        "Read from": [_source(learner) for learner in learners],
    }
    caption = "The learners and their settings, defaults included." if any(columns["Settings"]) else "The learners."
    caption += " The CSV files use the full names." * any(columns["Full name"])
    blocks = _table("learners", caption, columns)
    if len(learners) > 12 and blocks:
        blocks = [Details(f"The {len(learners)} learners", blocks)]
    blocks += [Paragraph(text) for text in caveats(words)]
    blocks += _notes(((labels[learner.name], note) for learner in learners for note in learner.notes), "Note")
    warned = Counter((fit.learner, text) for fit in words.study.all_fits for text in fit.details.get("warnings", ()))
    said = ((labels[name], f"In {count(n, 'fit')}: {text}") for (name, text), n in warned.most_common(MOST_WARNED))
    blocks += _notes(said, "Warning")
    return [Section("Learners", blocks)] if blocks else []


def selection_sections(words: ReportContext) -> list[Section]:
    """What ``select = true`` chose."""
    choices: dict[str, dict[str, Counter[str]]] = {}
    for fit in words.study.fits:
        if fit.status == "ok" and (selected := fit.details.get("selected")):
            text = ", ".join(f"{key}={setting_text(value)}" for key, value in selected.items())
            choices.setdefault(fit.learner, {}).setdefault(fit.dataset, Counter())[text] += 1
    if not choices:
        return []
    text = (
        "These learners chose their settings by cross-validation inside each training set. The test rows took no part, "
        "so their scores are not flattered, as that of a grid's best row is."
    )
    blocks: list[Block] = [Paragraph(text)]
    for learner, by_dataset in choices.items():
        rows: list[list[Value]] = [
            [dataset, setting, Cell(f"{n} of {counts.total()}", n)]
            for dataset, counts in by_dataset.items()
            for setting, n in counts.most_common()
        ]
        label = words.labels[learner]
        caption = f"The settings that {label} chose by inner cross-validation, and in how many of its training sets."
        table = Table(f"selected {label}", caption, ["Dataset", "Choice", "Training sets"], rows)
        blocks.append(Details(label, [table]) if len(rows) > 20 else table)
    return [Section("Chosen settings", blocks)]
