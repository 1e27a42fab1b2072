"""Refresh the copies of the shipped reports in reports/, and the picture of the first screen in docs/report.png.

    python scripts/refresh_reports.py [NAME ...] [--stores DIR] [--no-run] [--jobs N]

Each experiment runs into DIR/NAME, which keeps its results for the next time. Its copy is report.html, report.md and
the figures that report.md shows; it links to nothing else. The picture needs playwright and Chromium.
"""

import argparse
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from runner import run_experiment
from runner.experiment.load import load_study
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Link, Section, walk
from runner.report.explorer.data import explorer_data
from runner.report.files.folder import PAGE, replace_files
from runner.report.outline import outline
from runner.report.render.markdown import format_markdown
from runner.report.render.page import format_page
from runner.report.write import Rendering
from runner.study import Study

ROOT = Path(__file__).parents[1]
EXPERIMENTS = {path.stem: path for path in sorted(ROOT.glob("experiments/**/*.toml")) if path.stem != "quickstart"}
PICTURED = "uci_reuse"
SIDE_STUDIES = {"emm_2010_depth3", "emm_2010_edit_distance", "scarce_data", "uci_baselines"}
"""Their copies hold the short report alone."""


def without_links(blocks: Sequence[Block]) -> list[Block]:
    return [
        replace(block, blocks=without_links(block.blocks)) if isinstance(block, Section | Details) else block
        for block in blocks
        if not isinstance(block, Link)
    ]


def write_copy(study: Study, folder: Path) -> None:
    """Write a report's light copy, and remove the other files of an earlier report from its folder."""
    report = ReportContext(study)
    whole = outline(report)
    document = replace(whole, sections=[replace(each, blocks=without_links(each.blocks)) for each in whole.sections])
    rendering, short = Rendering(document), replace(document, sections=document.at("short"))
    catalogue, pictures = rendering.catalogue, rendering.pictures
    markdown = format_markdown(short, catalogue)["report.md"]
    if folder.name in SIDE_STUDIES:
        page = format_page(short, catalogue, pictures, links=False)
        footer = f"**For the details, run the experiment.** This copy and [its page]({PAGE}) hold the short report."
    else:
        page = format_page(document, catalogue, pictures, explorer_data(report), links=False)
        footer = f"**The details are in [{PAGE}]({PAGE}):** download it, and open it in a browser."
    files = {PAGE: page, "report.md": f"{markdown}\n---\n\n{footer}\n"}
    for name in (catalogue[block].name for block in walk(short.sections) if isinstance(block, Figure)):
        files[f"figures/{name}.svg"] = pictures[name].svg
    replace_files(folder, files)


def take_picture(page_file: Path, picture: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
        page.goto(page_file.absolute().as_uri())
        page.screenshot(path=picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(EXPERIMENTS)}")
    parser.add_argument("--stores", type=Path, default=ROOT / "build" / "reports", metavar="DIR")
    parser.add_argument("--no-run", action="store_true", help="use the stored results as they are")
    parser.add_argument("--jobs", type=int, metavar="N")
    args = parser.parse_args()
    if unknown := set(args.names) - set(EXPERIMENTS):
        parser.error(f"there is no experiment {unknown.pop()}")
    for name in args.names or EXPERIMENTS:
        if not args.no_run and (
            failures := run_experiment(EXPERIMENTS[name], args.stores / name, jobs=args.jobs).failures
        ):
            raise SystemExit(f"{name}: {failures[0]}")
        write_copy(load_study(args.stores / name), ROOT / "reports" / name)
        if name == PICTURED:
            take_picture(ROOT / "reports" / name / PAGE, ROOT / "docs" / "report.png")
        print(f"reports/{name} is refreshed.")


if __name__ == "__main__":
    main()
