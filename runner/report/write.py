"""From a study to its folder of report, tables, figures and data files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from runner.report.context import ReportContext
from runner.report.document import Document, Paragraph, Table, walk
from runner.report.explorer.data import explorer_data
from runner.report.files.csv_files import to_csv
from runner.report.files.folder import PAGE, Content, replace_files
from runner.report.files.predictions import predictions_csv
from runner.report.outline import Opening, outline
from runner.report.render.background import Order, draw_later, drawing
from runner.report.render.catalogue import Catalogue
from runner.report.render.latex import format_tables
from runner.report.render.markdown import format_markdown
from runner.report.render.page import format_opening, format_page
from runner.report.render.pictures import Picture
from runner.report.sections.emm.files import emm_files
from runner.study import Study
from runner.weka.export import format_results


@dataclass(kw_only=True)
class Written:
    path: Path
    """report.html."""
    answer: list[Paragraph]
    """The opening's sentences, warnings and notes."""
    headline: list[Table]
    """The opening's tables."""
    opening_html: str
    """The opening with its table and figure, for a notebook."""
    results: pd.DataFrame
    tests: pd.DataFrame
    files: list[Path]


def write_report(study: Study, out: Path, jobs: int = 1) -> Written:
    """Analyse a study and write every output file. No file is replaced until all are written.

    Raises OSError if the folder cannot be written, and InputError if a user's own file is in the way; an earlier report
    is then left whole.
    """
    report = ReportContext(study)
    with drawing(jobs) as order:
        data = _data_files(report)
        rendering = Rendering(outline(report, data), order)
        pages = rendering.files(explorer_data(report))
    files = replace_files(out, {**data, **pages})
    openings = [section for section in rendering.document.sections if isinstance(section, Opening)]
    return Written(
        path=out / PAGE,
        answer=[block for block in walk(openings) if isinstance(block, Paragraph)],
        headline=[block for block in walk(openings) if isinstance(block, Table)],
        opening_html=format_opening(openings, rendering.catalogue, rendering.pictures),
        results=report.analysis.results,
        tests=report.analysis.tests,
        files=files,
    )


def _data_files(report: ReportContext) -> dict[str, Content]:
    study, analysis = report.study, report.analysis
    files: dict[str, Content] = {}
    if study.learners:
        files |= {"results.csv": to_csv(analysis.results), "tests.csv": to_csv(analysis.tests)}
        if study.options.predictions:
            files["predictions.csv"] = predictions_csv(study)
        if not study.score:
            files["weka_results.arff"] = format_results(study, analysis.results)
    if study.minings:
        files |= emm_files(study)
    return files


class Rendering:
    """A document with its blocks numbered and its figures drawn."""

    def __init__(self, document: Document, order: Order = draw_later) -> None:
        self.document, self.catalogue = document, Catalogue(document)
        figures = {self.catalogue[figure].name: figure for figure in self.catalogue.figures}
        self._ordered = {name: order(figure, name) for name, figure in figures.items()}

    @cached_property
    def pictures(self) -> Mapping[str, Picture]:
        return {name: wait() for name, wait in self._ordered.items()}

    def files(self, explorer: Any | None = None) -> dict[str, str | bytes]:
        """Make the content of each of the document's files, by relative path."""
        files: dict[str, str | bytes] = {}
        files |= format_tables({self.catalogue[table].name: table for table in self.catalogue.tables})
        files |= format_markdown(self.document, self.catalogue)
        for name, picture in self.pictures.items():
            files |= {f"figures/{name}.svg": picture.svg, f"figures/{name}.pdf": picture.pdf}
        files[PAGE] = format_page(self.document, self.catalogue, self.pictures, explorer)
        return files
