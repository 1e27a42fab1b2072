"""Which sections a report has, and in what order."""

import importlib
import pkgutil
from collections.abc import Iterable

from runner import papers
from runner.analysis.comparison import Analysis
from runner.papers.multidn_2008.reuse_tables import multidn_sections, scarce_answers
from runner.report.agreement import agreement_sections
from runner.report.context import ReportContext
from runner.report.document import Block, Bullets, Details, Document, Paragraph, Section
from runner.report.registry import SectionSpec
from runner.report.sections.answer import answer
from runner.report.sections.curves import curve_sections
from runner.report.sections.detail import detail_sections
from runner.report.sections.emm.outline import SECTIONS as EMM_SECTIONS
from runner.report.sections.failures import failure_sections
from runner.report.sections.inventory import caveats, dataset_sections, learner_sections, selection_sections
from runner.report.sections.measures import measure_sections
from runner.report.sections.methods import methods_paragraph, references
from runner.report.sections.provenance import provenance_section
from runner.report.sections.published import published_sections
from runner.report.sections.summary import summary_table, warnings
from runner.study import Study
from runner.words import count

SUMMARY = "Summary"
MOST_OPEN_NOTES = 4


def outline(study: Study, analysis: Analysis, files: Iterable[str] = ()) -> Document:
    """The whole report. ``files`` names the data files that will lie beside it."""
    words = ReportContext(study, analysis)
    classifies = bool(study.learners and study.datasets)
    specs = [spec for spec in (*EMM_SECTIONS, *_papers_sections()) if spec.applies(words)]
    built = [(spec.level, Section(spec.heading(words), spec.build(words))) for spec in specs]
    opening = [block for level, section in built if level == "opening" for block in section.blocks]
    sections = [*agreement_sections(study), _summary(words, classifies, opening)]
    methods = []
    if classifies:
        sections += [
            *failure_sections(words),
            *measure_sections(words),
            *multidn_sections(study, analysis),
            *published_sections(study, analysis),
            *curve_sections(words),
            *selection_sections(words),
            *detail_sections(words),
            *dataset_sections(words),
            *learner_sections(words),
        ]
        methods.append(methods_paragraph(words))
    sections += [section for level, section in built if level in ("short", "detail", "files") and section.blocks]
    methods += [p.text for level, s in built if level == "methods" for p in s.blocks if isinstance(p, Paragraph)]
    if methods:
        cited = references(" ".join(methods))
        blocks: list[Block] = [Paragraph(text) for text in methods]
        sections.append(Section("Methods", blocks + [Section("References", [Bullets(cited)])] * bool(cited)))
    sections.append(provenance_section(study, files))
    return Document(study.title, _subtitle(words, classifies), sections)


def _papers_sections() -> list[SectionSpec]:
    modules = [f"{paper.name}.report" for paper in pkgutil.iter_modules(papers.__path__, "runner.papers.")]
    return [spec for module in modules for spec in importlib.import_module(module).SECTIONS]


def _summary(words: ReportContext, classifies: bool, others: list[Block]) -> Section:
    study = words.study
    opening = [*scarce_answers(words), *answer(words)] if classifies else []
    blocks: list[Block] = [*opening]
    blocks += warnings(words)
    if classifies and (table := summary_table(words)):
        blocks.append(table)
    blocks += others
    unsaid = [text for text in caveats(words) if not any(text in paragraph.text for paragraph in opening)]
    blocks += [Paragraph(text, "note") for text in (*unsaid, *words.analysis.notes)]
    notes: list[Block] = [Paragraph(text, "note") for text in study.notes]
    blocks += [Details(count(len(notes), "note"), notes)] if len(notes) > MOST_OPEN_NOTES else notes
    return Section(SUMMARY, blocks or [Paragraph("There are no results.")])


def _subtitle(words: ReportContext, classifies: bool) -> str:
    study, parts = words.study, []
    if classifies:
        parts += [
            f"{count(len(study.learners), 'learner')} on {count(len(study.datasets), 'dataset')}",
            words.validation,
        ]
    if study.minings:
        parts.append(f"exceptional model mining on {count(len(study.minings), 'dataset')}")
    text = " · ".join(filter(None, parts))
    return text[:1].upper() + text[1:]
