"""Published figures beside ours."""

from runner.analysis.comparison import Analysis
from runner.analysis.published import match_learners, on_our_datasets, parse_published, scale_factor
from runner.metrics.classification import LABELS
from runner.papers.multidn_2008.claims import claims_section
from runner.report.document import Block, Paragraph, Section
from runner.report.names import short_labels
from runner.report.sections.beside import beside, gap_table
from runner.study import Study
from runner.words import listing


def published_sections(study: Study, analysis: Analysis) -> list[Section]:
    """A paper's claims, if the options name one, and a section for each file of published figures."""
    if not analysis.metrics:
        return []
    sections = [claims_section(study, analysis)] if study.options.claims else []
    for name, text in study.published.items():
        title = name.removeprefix("builtin:").replace("\\", "/").rsplit("/", 1)[-1]
        sections.append(Section(f"Published figures: {title}", _compare(study, analysis, title, text)))
    return sections


def _compare(study: Study, analysis: Analysis, name: str, text: str) -> list[Block]:
    table = parse_published(text, name)
    metric = "score" if study.score else table.metric or analysis.headline.name
    factor = scale_factor(table.values, metric)
    theirs = on_our_datasets(table.values, study.datasets) * factor
    if theirs.empty:
        message = f"No dataset of {name} ({listing(table.values.index)}) has the name of one in this run."
        return [Paragraph(message, "warning")]
    labels, matched = short_labels(study.learners), match_learners(theirs.columns, study.learners)
    scores = analysis.scores(metric)
    ours = {column: {labels[learner]: scores[learner]} for column, learner in matched.items()}
    label, digits = ("accuracy (%)", 2) if metric == "accuracy" else (LABELS[metric], 3)
    notes = ["A published figure comes from other folds, and often another protocol, so no test is made."]
    if table.metric is None:
        notes.append(f"The file names no metric, and is taken to hold {LABELS[metric]}.")
    if factor != 1:
        notes.append(f"Its figures were multiplied by {factor:g} to be in our unit.")
    if unmatched := [column for column in theirs.columns if column not in matched]:
        notes.append(f"No learner of this run is named {listing(unmatched)}.")
    if left_out := table.values.attrs["left_out"]:
        notes.append(f"Left out as being neither a dataset nor a learner: {listing(left_out)}.")
    if len(theirs) < len(table.values):
        notes.append(f"Of its {len(table.values)} rows, {len(theirs)} name a dataset of this run.")
    shown = ours or {"This run": {labels[each]: scores[each] for each in analysis.headline.rankings[0].means.index}}
    blocks: list[Block] = [
        Paragraph(" ".join(notes)),
        beside(f"published-{name}", f"Published {label} from {name}, beside this run's.", theirs, shown, digits),
    ]
    if ours:
        blocks.append(gap_table(f"published-{name}-gaps", f"{label} from {name}", theirs, ours, digits))
    return blocks
