"""What reproduces a run, and the files that come with its report."""

import shlex
from collections.abc import Iterable
from pathlib import PureWindowsPath

from runner import __version__
from runner.report.document import Block, Code, Details, Link, Paragraph, Section, Table, Value
from runner.study import Study

FILES = {
    "results.csv": "a row per fit, with every metric",
    "tests.csv": "a row per statistical test",
    "predictions.csv": "a row per prediction",
    "subgroups.csv": "every ranked subgroup",
    "weka_results.arff": "the results for the Analyse panel of Weka's Experimenter",
}
DIGEST_LENGTH = 16


def provenance_section(study: Study, files: Iterable[str]) -> Section:
    blocks: list[Block] = []
    if study.experiment_text:
        name = PureWindowsPath(study.experiment_name).name or "experiment"
        name += "" if name.lower().endswith(".toml") else ".toml"
        text = (
            f"With arff-runner {__version__}, the same data and the file below, this command gives these results "
            "again. The file, or a default that it leaves in force, fixes every seed. Times vary from run to run."
        )
        command = Code(f"arff-runner run {shlex.quote(name if name[0] != '-' else f'./{name}')}", "sh")
        blocks += [Paragraph(text), command, Details(name, [Code(study.experiment_text, "toml")])]
    else:
        blocks.append(Paragraph(f"This report was made by arff-runner {__version__} from existing results."))
    data: list[list[Value]] = [
        [dataset.name, dataset.digest[:DIGEST_LENGTH], dataset.validation]
        for dataset in study.datasets
        if dataset.digest
    ]
    if data:
        caption = "The start of the hash of each dataset's content as it was used, and its validation."
        blocks.append(
            Details("Data hashes and seeds", [Table("data-hashes", caption, ["Dataset", "Hash", "Validation"], data)])
        )
    versions: dict[str, set[str]] = {}
    for machine in {tuple(fit.machine.items()) for fit in study.fits}:
        for part, version in machine:
            versions.setdefault(part, set()).add(version)
    if versions:
        rows: list[list[Value]] = [[part, "; ".join(sorted(found))] for part, found in sorted(versions.items())]
        caption = "The processors and library versions with which the fits were made."
        blocks.append(Details("Versions", [Table("versions", caption, ["Part", "Version"], rows)]))
    written = set(files)
    links: list[Block] = [Link(name, text) for name, text in FILES.items() if name in written]
    if links:
        folders = Paragraph("Every table is in tables/ as LaTeX, and every figure in figures/ as PDF and SVG.")
        blocks.append(Section("Files", [*links, folders]))
    return Section("Reproducing this report", blocks, "detail")
