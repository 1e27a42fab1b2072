"""A paper's scores beside ours."""

import re

from runner.analysis.published import match_learners, on_our_datasets, parse_published, scale_factor
from runner.report.context import ReportContext
from runner.report.document import Block, Paragraph
from runner.report.registry import SectionSpec
from runner.report.sections.beside import beside, gap_table
from runner.words import listing, sentences


def _blocks(report: ReportContext) -> list[Block]:
    files = {name.removeprefix("builtin:").replace("\\", "/"): text for name, text in report.study.published.items()}
    return [block for name, text in files.items() for block in _compare(report, name.rpartition("/")[2], text)]


def _compare(report: ReportContext, name: str, text: str) -> list[Block]:
    study, analysis, table = report.study, report.analysis, parse_published(text, name)
    measure = analysis.measure(table.metric) if table.metric and not study.score else analysis.headline
    factor = scale_factor(table.values, measure.name, study.task)
    theirs = on_our_datasets(table.values, study.datasets) * factor
    if theirs.empty:
        return [Paragraph(f"No dataset of {name} ({listing(table.values.index)}) has the name of one in this run.")]
    scores, scale = measure.scores.values, report.scale(measure)
    matched = match_learners(theirs.columns, study.learners)
    ours = {column: {report.labels[learner]: scores[learner]} for column, learner in matched.items()}
    unmatched = [column for column in theirs.columns if column not in matched]
    notes = sentences(
        f"The scores in {name} come from other folds, and often another protocol, so no test is made.",
        table.metric is None and f"The file names no metric, and is taken to hold the {measure.label}.",
        factor != 1 and f"Its numbers were multiplied by {factor:g} to be in our unit.",
        unmatched and f"No learner of this run is named {listing(unmatched)}.",
        *table.values.attrs["notes"],
        len(theirs) < len(table.values)
        and f"Of its {len(table.values)} rows, {len(theirs)} name a dataset of this run.",
    )
    label = scale.with_unit(measure.label)
    shown = ours or {"This run": {report.labels[each]: scores[each] for each in measure.rankings[None].ranks}}
    caption = f"Published {label} from {name}, beside this run's."
    blocks: list[Block] = [
        Paragraph(notes),
        # An experiment has no flags with which to overrule these.
        *(
            Paragraph(re.sub(r" (To keep it|Say which).*", "", text), "warning")
            for text in table.values.attrs["warnings"]
        ),
        beside(f"published-{name}", caption, theirs, shown, scale.digits, mean=not measure.relative),
    ]
    if ours and not measure.relative:
        blocks.append(gap_table(f"published-{name}-gaps", f"{label} from {name}", theirs, ours, scale.digits))
    return blocks


SECTION = SectionSpec("Beside published scores", "short", _blocks, applies=lambda report: report.compares)
