"""A report as its reader gets it, and studies whose right answer is plain."""

import re
from dataclasses import replace

from runner.report.context import ReportContext
from runner.report.document import Figure, Paragraph, Table, walk
from runner.report.outline import outline
from runner.study import LearnerInfo


def _words(block):
    if isinstance(block, Paragraph):
        return f"{block.lead} {block.text}"
    if isinstance(block, Table):
        return " ".join([block.caption, block.note, *(cell.text for row in block.body() for cell in row)])
    return block.caption if isinstance(block, Figure) else " ".join(getattr(block, "items", ()))


class Report:
    def __init__(self, study):
        self.context = ReportContext(study)
        self.document = outline(self.context)
        blocks, opening = list(walk(self.document.sections)), list(walk(self.document.sections[:1]))
        self.text, self.short = (" ".join(map(_words, each)) for each in (blocks, walk(self.document.at("short"))))
        self.verdict, self.answer = opening[1].lead, _words(opening[1])
        self.warnings = [each.text for each in opening if isinstance(each, Paragraph) and each.tone == "warning"]
        self.tables = {block.name: block for block in blocks if isinstance(block, Table)}
        self.figures = {block.name.strip(): block for block in blocks if isinstance(block, Figure)}
        assert len(self.tables) == sum(isinstance(block, Table) for block in blocks)
        assert not re.search(r"\b(nan|None|False|inf)\b|np\.|\.\.|\(\)", self.text)

    def rows(self, name):
        table = self.tables[name]
        return {row[0].text: [cell.text + cell.mark for cell in row[1:]] for row in table.body() + table.foot()}

    def column(self, name, heading):
        """A table's cells under a heading, by the first cell of their row."""
        table = self.tables[name]
        return {row[0].text: row[table.columns.index(heading)] for row in table.body()}


def steady(n, *steps):
    """On dataset d, learner i gets 70 + d + steps[i] of 100 rows right."""
    return {f"d{d}": [70 + d + step for step in steps] for d in range(n)}


def fail(study, where, status="failed"):
    error = 'File "/home/ann/mine.py", line 3: ZeroDivisionError'
    broken = {"status": status, "error": error, "predictions": None, "fit_seconds": None}
    study.fits = [replace(fit, **broken) if where(fit) else fit for fit in study.fits]
    return study


def grid(entry, *values):
    return [LearnerInfo(f"{entry} (k={k})", "knn", entry, settings={"k": k}, grid={"k": k}) for k in values]
