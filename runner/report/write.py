"""From a study to its folder of report, tables, figures and data files."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from runner.report.context import ReportContext
from runner.report.document import Document, Paragraph, Table, walk
from runner.report.files.csv_files import csv_files
from runner.report.files.folder import PAGE, replace_files, signature
from runner.report.outline import Opening, outline
from runner.report.render.catalogue import Catalogue
from runner.report.render.latex import format_proof, format_table
from runner.report.render.markdown import format_markdown
from runner.report.render.page import format_page
from runner.report.render.pictures import render
from runner.report.sections.emm.files import emm_files
from runner.study import Study
from runner.weka.export import format_results

PROOF = "tables/all_tables.tex"
"""No table's own file has an underscore in its name."""


@dataclass
class Written:
    path: Path
    """report.html."""
    answer: list[Paragraph]
    """The opening's sentences, warnings and notes."""
    headline: list[Table]
    """The opening's tables."""
    results: pd.DataFrame
    tests: pd.DataFrame
    files: list[Path]


def write_report(study: Study, out: Path) -> Written:
    """Analyse a study and write every output file. Nothing is written until all are made.

    Raises OSError if the folder cannot be written, and InputError if a user's own file is in the way; an earlier report
    is then left whole.
    """
    report = ReportContext(study)
    analysis = report.analysis
    data: dict[str, str | bytes] = {**csv_files(study, analysis)}
    if study.learners and not study.score:
        data["weka_results.arff"] = format_results(study, analysis.results)
    if study.minings:
        data |= emm_files(study)
    document = outline(report, data)
    data |= format_document(document)
    files = replace_files(out, data | {PAGE: f"{data[PAGE]!s}{signature(data)}"})
    summary = list(walk(section for section in document.sections if isinstance(section, Opening)))
    return Written(
        out / PAGE,
        [block for block in summary if isinstance(block, Paragraph)],
        [block for block in summary if isinstance(block, Table)],
        analysis.results,
        analysis.tests,
        files,
    )


def format_document(document: Document) -> dict[str, str | bytes]:
    """The content of each of a document's files, by relative path. The two reports come last."""
    catalogue = Catalogue(document)
    files: dict[str, str | bytes] = {}
    tables = {catalogue[table].name: table for table in catalogue.tables}
    for name, table in tables.items():
        files[f"tables/{name}.tex"] = format_table(table, name)
    if tables:
        files[PROOF] = format_proof(list(tables))
    pictures = {catalogue[figure].name: render(figure, catalogue[figure].name) for figure in catalogue.figures}
    for name, picture in pictures.items():
        files |= {f"figures/{name}.svg": picture.svg, f"figures/{name}.pdf": picture.pdf}
    files |= format_markdown(document, catalogue)
    files[PAGE] = format_page(document, catalogue, pictures)
    return files
