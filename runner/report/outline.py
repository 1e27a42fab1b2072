"""Which sections a report has, and in what order."""

from collections.abc import Iterable

from runner.analysis.comparison import Analysis
from runner.papers.multidn_2008.networks import network_sections
from runner.papers.multidn_2008.reuse_tables import multidn_sections, scarce_answers
from runner.report.agreement import agreement_sections
from runner.report.context import Wording
from runner.report.document import Block, Bullets, Details, Document, Paragraph, Section
from runner.report.sections.answer import answer
from runner.report.sections.curves import curve_sections
from runner.report.sections.detail import detail_sections
from runner.report.sections.emm.results import emm_answer, emm_headline, emm_methods, emm_sections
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
    words = Wording(study, analysis)
    classifies = bool(study.learners and study.datasets)
    sections = [*agreement_sections(study), _summary(words, classifies)]
    methods = []
    if classifies:
        sections += [
            *failure_sections(words),
            *measure_sections(words),
            *multidn_sections(study, analysis),
            *published_sections(study, analysis),
            *curve_sections(words),
            *selection_sections(words),
            *network_sections(words),
            *detail_sections(words),
            *dataset_sections(words),
            *learner_sections(words),
        ]
        methods.append(methods_paragraph(words))
    if study.minings:
        sections += emm_sections(study)
        methods.append(emm_methods(study))
    if methods:
        cited = references(" ".join(methods))
        blocks: list[Block] = [Paragraph(text) for text in methods]
        sections.append(Section("Methods", blocks + [Section("References", [Bullets(cited)])] * bool(cited)))
    sections.append(provenance_section(study, files))
    return Document(study.title, _subtitle(words, classifies), sections)


def _summary(words: Wording, classifies: bool) -> Section:
    study = words.study
    opening = [*scarce_answers(words), *answer(words)] if classifies else []
    blocks: list[Block] = [*opening]
    if study.minings:
        blocks += [Paragraph(sentence) for sentence in emm_answer(study)]
    blocks += warnings(words)
    if classifies and (table := summary_table(words)):
        blocks.append(table)
    if study.minings:
        blocks.append(emm_headline(study))
    unsaid = [text for text in caveats(words) if not any(text in paragraph.text for paragraph in opening)]
    blocks += [Paragraph(text, "note") for text in (*unsaid, *words.analysis.notes)]
    notes: list[Block] = [Paragraph(text, "note") for text in study.notes]
    blocks += [Details(count(len(notes), "note"), notes)] if len(notes) > MOST_OPEN_NOTES else notes
    return Section(SUMMARY, blocks or [Paragraph("There are no results.")])


def _subtitle(words: Wording, classifies: bool) -> str:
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
