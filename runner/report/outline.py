"""Which sections a report has, and in what order."""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from runner.report.agreement import agreement_sections
from runner.report.context import ReportContext
from runner.report.document import Block, Bullets, Details, Document, Paragraph, Section, Table
from runner.report.registry import SectionSpec
from runner.report.sections import curves, datasets, inventory, learners, measures, methods, published, setting
from runner.report.sections.emm.outline import SECTIONS as MINING
from runner.report.sections.provenance import provenance_section
from runner.report.warnings import warnings
from runner.words import capital, count

_MOST_OPEN_REMARKS = 4

_OF_PAPERS: list[SectionSpec] = [
    spec
    for paper in pkgutil.iter_modules(importlib.import_module("runner.papers").__path__, "runner.papers.")
    for spec in importlib.import_module(f"{paper.name}.report").SECTIONS
]
"""A paper joins by having a package in runner/papers whose report.py lists ``SECTIONS``. None is known here by name."""
_LEADING = [spec for spec in _OF_PAPERS if spec.level != "detail" and not spec.on_subgroups]

SECTIONS = [
    setting.SECTION,
    *_LEADING,
    *learners.SECTIONS,
    *measures.SECTIONS,
    *curves.SECTIONS,
    published.SECTION,
    *datasets.SECTIONS,
    *inventory.SECTIONS,
    methods.SECTION,
    *MINING,
    *(spec for spec in _OF_PAPERS if spec not in _LEADING),
]
"""Within each level, the sections come in this order."""


class Opening(Section):
    """A question and its answer, which the terminal shows too."""


def outline(report: ReportContext, files: Iterable[str] = ()) -> Document:
    """Build the whole report. ``files`` names the data files that lie beside it."""
    study = report.study
    specs = [spec for spec in SECTIONS if spec.applies(report)]
    replaced = [spec.replaces for spec in specs]
    at: dict[str, list[Section]] = defaultdict(list)
    for spec in specs:
        if spec not in replaced and (blocks := spec.build(report)):
            at[spec.level].append(
                Section(spec.heading(report), blocks, "detail" if spec.level == "detail" else "short")
            )
    first, *others = at["opening"] or [Section("Results", [Paragraph("There are no results.")])]
    agreement = agreement_sections(study)
    shared = [section for section in agreement if any(isinstance(block, Table) for block in section.blocks)]
    sections = [
        *shared,  # where sources hold the same results, whether they agree comes before all else
        _with_warnings(report, first),
        *(Opening(other.title, other.blocks) for other in others),
        *(section for section in agreement if not shared),
        *at["short"],
        *methods.with_references(report, [block for section in at["methods"] for block in section.blocks]),
        *at["detail"],
        provenance_section(study, files),
    ]
    return Document(study.title, _subtitle(report), sections)


def _with_warnings(report: ReportContext, opening: Section) -> Opening:
    """Put the warnings between the answer and its table, and the study's notes at the end."""
    answer = list(takewhile(lambda block: isinstance(block, Paragraph), opening.blocks))
    warned: list[Block] = [Paragraph(text, "warning") for text in warnings(report)]
    if len(warned) > _MOST_OPEN_REMARKS + 1:
        rest = warned[_MOST_OPEN_REMARKS:]
        warned = [*warned[:_MOST_OPEN_REMARKS], Details(f"{len(rest)} more warnings", rest)]
    notes: list[Block] = [Paragraph(text, "note") for text in report.study.notes]
    if len(notes) > _MOST_OPEN_REMARKS:
        notes = [Details(count(len(notes), "note"), [Bullets(report.study.notes)])]
    return Opening(opening.title, [*answer, *warned, *opening.blocks[len(answer) :], *notes])


def _subtitle(report: ReportContext) -> str:
    study, parts = report.study, []
    if report.compares:
        parts += [
            f"{count(len(study.learners), 'learner')} on {count(len(study.datasets), 'dataset')}",
            report.validation,
        ]
    if study.minings:
        parts.append(f"exceptional model mining on {count(len({each.dataset for each in study.minings}), 'dataset')}")
    return capital(" · ".join(filter(None, parts)))
