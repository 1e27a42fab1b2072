"""Reading the sections on subgroups as text."""

from runner.report.document import Bullets, Paragraph, Table, walk
from runner.report.sections.emm import answer, details
from runner.report.sections.emm.common import minings


def blocks(study, kind):
    built = [
        block for build in (answer.opening, answer.what_differs, details.details) for block in build(minings(study))
    ]
    return [block for block in walk(built) if isinstance(block, kind)]


def opening(study):
    return " ".join(f"{b.lead} {b.text}" for b in answer.opening(minings(study)) if isinstance(b, Paragraph))


def methods(study):
    return " ".join(paragraph.text for paragraph in answer.methods(minings(study)))


def table(study, name):
    (found,) = [table for table in blocks(study, Table) if table.name == name]
    return [[cell.text for cell in row] for row in found.body()]


def sentences(study):
    return [item for bullets in blocks(study, Bullets) for item in bullets.items]
